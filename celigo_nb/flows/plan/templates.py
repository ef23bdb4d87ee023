"""Notes the templates of a step that no record could get through. The engine's parser decides which those are."""

import re
from collections.abc import Iterator
from typing import Any

from celigo_nb.errors import Place, nearest
from celigo_nb.flows.documents.model import MOCKS
from celigo_nb.flows.plan.mappers.criteria import plan_criteria
from celigo_nb.flows.plan.mappers.references import template_at
from celigo_nb.flows.plan.scope import FlowScope, Inspector

_TEMPLATE_KEYS = {
    *("extract", "expression", "whereClause", "traceKeyTemplate", "dataURITemplate"),
    *("relativeURI", "body", "postBody", "value", "query", "queryInsert", "queryUpdate"),
    *("fileName", "fileKey", "directoryPath", "filter", "document", "update"),
}
_NEVER_RENDERED = {
    *MOCKS,
    *("settings", "settingsForm", "configuration", "sampleData", "sampleResponseData", "assistantMetadata"),
    *("map", "default", "hardCodedValue"),
}
_MISSING_HELPER = re.compile(r'Missing helper: "(.*)"')
_TAG = re.compile(r"\{\{.*?}}+", re.DOTALL)
_SLIPS = [
    (r"""(?<=[\w\]])\.?\[(["'])([^\]]*)\1]""", r".[\2]", "A name in brackets has a dot before it, and no quotes"),
    (r"(?<=[\w\]])\[(?=[^\]*]+])", ".[", "A dot comes before a bracket"),
    (r"(?<=[^\W\d]|])\.(\d+)(?=[\s})])", r".[\1]", "A position at the end of a path goes in brackets"),
    (r"^(\{+)\s+", r"\1", "No space follows the opening braces"),
    (r"^(\{\{[^{}]+}})(}+)", r"\1 \2", "A space keeps a tag apart from the brace after it"),
]
"""What to replace in a tag, with what, and the rule that it broke."""


def note_templates(scope: FlowScope, holder: Any, place: Place) -> None:
    for text, where in _templates_in(holder, place):
        if not (problem := scope.inspector.problem_in("template", _as_compiled(text, where))):
            continue
        field = f"`{str(where).removeprefix(f'{where.label}, at ')}`"
        if missing := _MISSING_HELPER.fullmatch(problem):
            advice = _helper_advice(missing[1], scope.inspector)
            scope.note_at("unknown-helper", where, field=field, helper=missing[1], advice=advice)
        else:
            line = re.match(r"Parse error on line (\d+)", problem)
            details = {"line": line[1]} if line else {}
            field += f", on its line {line[1]}," if line and "\n" in text.strip() else ""
            reason, advice = _explained(text, problem, where, scope.inspector)
            scope.note_at("template-broken", where, field=field, reason=reason, advice=advice, **details)


def _templates_in(value: Any, place: Place, key: str = "") -> Iterator[tuple[str, Place]]:
    if isinstance(value, str) and key in _TEMPLATE_KEYS and "{{" in value:
        yield value, place
    elif isinstance(value, list):
        for number, each in enumerate(value):
            yield from _templates_in(each, place.at(number), key)
    elif isinstance(value, dict) and not _is_switched_off(value):
        for name, each in value.items():
            if name not in _NEVER_RENDERED:
                yield from _templates_in(each, place.at(name), name)


def _is_switched_off(fields: dict[str, Any]) -> bool:
    """A draft row, or the rules that a script has taken over from."""
    return fields.get("status") in ("Draft", "Inactive") or fields.get("type") == "script"


def _as_compiled(text: str, place: Place) -> str:
    """Version 1 rows and searches have syntax of their own, which is gone before Handlebars sees them."""
    key = place.path[-1]
    if key in ("expression", "whereClause") and (criteria := plan_criteria({str(key): text}, place)):
        return criteria.template.text
    return template_at(text, {}).text if key == "extract" and "mappings" not in place.path else text


def _helper_advice(name: str, inspector: Inspector) -> str:
    if "." not in name and (match := nearest(name, inspector.helper_names())):
        return f'Did you mean "{match}"?'
    return "The manual lists the helpers. A field whose name has a space goes in brackets, as in record.[First Name]."


def _explained(text: str, problem: str, place: Place, inspector: Inspector) -> tuple[str, str]:
    """The cause and its fix. A rewritten tag is offered only if the engine then takes the whole template."""
    mended: dict[str, str] = {}
    rules: dict[str, None] = {}

    def mend(tag: re.Match[str]) -> str:
        result = tag[0]
        for pattern, replacement, rule in _SLIPS:
            if (changed := re.sub(pattern, replacement, result)) != result and inspector.problem_in("template", result):
                mended[tag[0]] = result = changed
                rules[rule] = None
        return result

    rewritten = _TAG.sub(mend, text)
    if mended and not inspector.problem_in("template", _as_compiled(rewritten, place)):
        return ". ".join(rules), f"Write {' and '.join(mended.values())}."
    opened, closed = (re.findall(rf"\{{\{{~?{mark}\s*(\w+)", text) for mark in "#/")
    if "[*]" in "".join(_TAG.findall(_as_compiled(text, place))):
        return "Handlebars has no [*]", "Read one element, as in record.lines.[0], or walk them all with {{#each}}."
    if name := next((each for each in opened if opened.count(each) > closed.count(each)), None):
        stray = next((", in place of {{/" + x + "}}" for x in closed if closed.count(x) > opened.count(x)), "")
        return f"The block #{name} is never closed", "End it with {{/" + name + "}}" + stray + "."
    reason = re.sub(r"^Parse error on line \d+: | - \d+:\d+$", "", problem.split("\n")[-1]).removesuffix(".")
    if reason.startswith(("Expecting", "Lexical")):
        reason = "A tag is not closed, or holds something that Handlebars cannot read"
    return reason[:1].upper() + reason[1:], "Check its braces, quotes and blocks."

"""Tab completion in the JavaScript of a cell."""

import re
from collections.abc import Iterator
from typing import Any

from celigo_nb.commands.magics.completer import Context, Offer, Offers
from celigo_nb.commands.magics.deferred import current_state
from celigo_nb.commands.magics.flows import celigo_script
from celigo_nb.commands.magics.javascript import NAME, bare_code, declarer_of
from celigo_nb.errors import CeligoError
from celigo_nb.flows.hook_points import HOOK_POINTS, HookPoint, option_meanings, settings_scopes

_CELL = re.compile(r"\s*%%celigo_(?P<magic>script|hook|exercise)(?!\S)(?P<line>.*)\n(?P<body>[\s\S]*)")
_DOT = r"\s*\??\.\s*"
_MEMBER = re.compile(rf"(?:(?<=\.\.\.)|(?<![\w$.]))(?P<owner>{NAME}){_DOT}(?P<settings>settings{_DOT})?\Z")
_TYPED = re.compile(r"(?<![\w$])[\w$]*\Z")
_HOOK_BY_FIELD = {
    **{name: name for name in HOOK_POINTS},
    "responseTransform": "transform",
    "routers": "branching",
    "apis": "handleRequest",
}


def complete_script(context: Context) -> Offers:
    earlier_lines = context.full_text.split("\n")[: context.cursor_line]
    cell = _CELL.fullmatch("\n".join([*earlier_lines, context.text_until_cursor]))
    if cell is None:
        return {"completions": []}
    typed = _TYPED.findall(context.text_until_cursor)[0]
    code = bare_code(cell["body"].removesuffix(typed))
    offers = _fields(code, cell["magic"], cell["line"]) or _words(context.full_text, typed)
    # Front ends show a completion's type beside it, and nothing else that a kernel sends.
    fitting = [Offer(name, type=meaning) for name, meaning in offers.items() if name.startswith(typed)]
    return {
        # IPython falls back on Python's names unless it is given something, so what is typed completes to itself.
        "completions": fitting or [Offer(typed, type="text")],
        "matched_fragment": typed,
        "suppress": True,
        "ordered": True,
    }


def _fields(code: str, magic: str, line: str) -> dict[str, str]:
    """The fields to offer, with their meanings, if the code ends in `options.` or `options.settings.`."""
    member = _MEMBER.search(code)
    if member is None:
        return {}
    owner = member["owner"]
    function = declarer_of(owner, code)
    if not (function.top_level and function.parameters[0] == owner if function else owner == "options"):
        return {}
    points = _points(function.name if function else "", magic, line)
    describe = settings_scopes if member["settings"] else option_meanings
    described = {point.name: describe(point) for point in points}
    fields = dict.fromkeys(field for meanings in described.values() for field in meanings)
    return {field: _meaning(field, described) for field in fields}


def _points(function: str, magic: str, line: str) -> list[HookPoint]:
    """The hook points that a function may be written for: all of them, if nothing tells."""
    if magic == "hook":
        hooks = [word for word in re.findall(r"\w+", line) if word in HOOK_POINTS][:1]
    else:
        try:
            hooks = _hooks_wired_to(celigo_script.parse(line, {})["name"], function)
        except CeligoError:
            hooks = []
    return [HOOK_POINTS[hook] for hook in hooks or _hooks_named_in(function) or HOOK_POINTS]


def _hooks_wired_to(script: str, function: str) -> list[str]:
    store = current_state().store
    documents, ids = store.by_family(), [each["_id"] for each in store.named("scripts", script)]
    wired = {hook for hook, ref in _references(documents) if ref["_scriptId"] in ids and ref["function"] == function}
    return [hook for hook in HOOK_POINTS if hook in wired]


def _hooks_named_in(function: str) -> list[str]:
    """The one hook point that a function's name suggests, if any: `filterPreMap` is a preMap that filters."""
    letters = function.replace("_", "").lower()
    named = [hook for hook in HOOK_POINTS if hook.lower() in letters]
    return sorted(named, key=lambda hook: hook not in ("filter", "transform"))[-1:]


def _references(value: Any, hook: str | None = None) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Each reference to a script's function, with the hook point of the nearest field above it."""
    if isinstance(value, list):
        for member in value:
            yield from _references(member, hook)
    elif isinstance(value, dict):
        if "_scriptId" in value and "function" in value:
            yield hook, value
        for field, member in value.items():
            yield from _references(member, None if field == "hooks" else _HOOK_BY_FIELD.get(field, hook))


def _meaning(field: str, described: dict[str, dict[str, str]]) -> str:
    """What a field of `options` means, with the hooks that have it if most of those in question do not."""
    hooks = [hook for hook, meanings in described.items() if field in meanings]
    meaning = described[hooks[0]][field]
    # The JupyterLab extension knows a meaning by its full stop.
    return f"{meaning}." if 2 * len(hooks) > len(described) else f"{meaning} ({', '.join(hooks)})."


def _words(cell: str, typed: str) -> dict[str, str]:
    body = cell.lstrip().partition("\n")[2]
    return {word: "text" for word in sorted(re.findall(NAME, bare_code(body))) if word != typed}

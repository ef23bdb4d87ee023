"""Notes the rows of a lookup's response mapping that can find nothing, since its results stand under `data`."""

import re

from celigo_nb.flows.plan.mappers.version1 import Rule
from celigo_nb.flows.plan.paths import EVERY
from celigo_nb.flows.plan.scope import FlowScope

_RESPONSE_FIELDS = ("data", "errors", "statusCode", "ignored", "dataURI", "_headers", "headers")
_WITHIN_RESULTS = re.compile(r"(?:\$\.?)?(?:(?:data|_json)\b\.?)?(?:(?:\[[\d*]+]|\d+\b|\*)\.?)?(.*)", re.DOTALL)


def note_lookup_rows(scope: FlowScope, rules: list[Rule]) -> None:
    for rule in rules:
        extract = rule.row.extract or ""
        if not extract or rule.is_template or rule.is_xml or _reads_response(rule):
            continue
        if rule.target[0] == "data" and all(key is EVERY or str(key).isdecimal() for key in rule.target[1:2]):
            written = "".join("[*]" if key is EVERY else f".{key}" for key in rule.target).removeprefix(".")
            scope.note_at("response-mapping-reversed", rule.place, field=extract, path=written)
        else:
            within = _WITHIN_RESULTS.sub(r"\1", extract, count=1)
            start = "data[*]" if EVERY in rule.target and "*" not in within else "data.0"
            scope.note_at("lookup-path-misses-data", rule.place, extract=extract, path=f"{start}.{within}".rstrip("."))


def _reads_response(rule: Rule) -> bool:
    path = rule.path[1:] if rule.path[:1] == ("$",) else rule.path
    match path:
        case ("data", str() as position, *_):
            return position.isdecimal() or position == "length"
    return not path or path[0] in _RESPONSE_FIELDS

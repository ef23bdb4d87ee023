"""Shows what a single hook was given and what it returned."""

import json
from typing import Any, NamedTuple

from celigo_nb.display.blocks import View, clipped, clipped_json
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.redactor import redactor
from celigo_nb.trace.trace import Trace

_MAX_ELEMENTS = 3
_MAX_FIELDS = 60
_MAX_CHARACTERS = 1000
_OWN_OPTIONS = {name for point in HOOK_POINTS.values() for name in point.own_options}


class Call(NamedTuple):
    slot: int
    options: str
    returned: str


def first_call(trace: Trace) -> Call | None:
    calls = trace.details("calls")
    if not trace.plan.show_calls or not (call := next(calls, None)):
        return None
    options = json.loads(call["options"])
    ordered = dict(sorted(redactor.value(options).items(), key=lambda option: option[0] not in _OWN_OPTIONS))
    returned = call.get("returned", "Nothing: it threw.")
    if returned[0] in "[{":
        return Call(call["slot"], _readable(ordered), _readable(redactor.value(json.loads(returned))))
    return Call(call["slot"], _readable(ordered), clipped(returned, _MAX_CHARACTERS))


def add_calls(view: View, trace: Trace) -> None:
    if call := first_call(trace):
        view.heading("options", "of the first call")
        view.code(call.options)
        view.heading("Returned")
        view.code(call.returned)


def _readable(value: Any, indent: str = "") -> str:
    """A line for each top-level field and each record, with long lists cut."""
    if isinstance(value, dict) and value and not indent:
        fields = list(value.items())[:_MAX_FIELDS]
        brackets, lines = "{}", [f"{name}: {_readable(each, '  ')}" for name, each in fields]
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        brackets, lines = "[]", [_one_line(each) for each in value[:_MAX_ELEMENTS]]
    else:
        return _one_line(value)
    lines += [f"… {len(value) - len(lines):,} more"] * (len(value) > len(lines))
    body = ",\n".join(f"{indent}  {line}" for line in lines)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}"


def _one_line(value: Any) -> str:
    return clipped_json(value, _MAX_CHARACTERS)

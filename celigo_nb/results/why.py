"""Why a record met its fate, in plain words. Rules are put to the engine again, test by test."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.masking import masked_text, secrets_in
from celigo_nb.plan.model import (
    Branch,
    Filter,
    ForeignScript,
    HookStage,
    Route,
    Rules,
    Stage,
    Step,
    Submit,
    script_of,
)
from celigo_nb.results.key_search import ids_with_key
from celigo_nb.results.probes import Prober, survey
from celigo_nb.results.rule_words import decide, reasons, tests_in, value_words
from celigo_nb.results.trace import Trace
from celigo_nb.results.way import outcome_at

_MOST_VALUES = 6
_VERBS = {"failed": "Failed", "ignored": "Ignored", "dropped": "Dropped", "unknown": "Lost sight of"}
_ANSWERERS = {"binding": "your function", "mock": "its saved mock", "placeholder": "the placeholder"}
_ABSORPTIONS = {
    "grouped": "Became a row of a group at {}.",
    "no children": "Had no children for {}.",
    "no results": "{} found nothing for it.",
}


class Line(NamedTuple):
    text: str
    slot: int
    is_detail: bool = False


@dataclass
class Story:
    title: str
    lines: list[Line] = field(default_factory=list)


@dataclass
class _Visit:
    """One record at one stage. At a router, all of its copies."""

    slot: int
    text: bytes
    outcome: str
    messages: list[str]
    branches: list[int]
    results: list[bool | str] = field(default_factory=list)
    """Of every test in the stage's rules."""

    @property
    def record(self) -> Any:
        return json.loads(self.text)


def stories(trace: Trace, prober: Prober, key: str) -> list[Story]:
    """One for each record that has the key, and for each group or child that it leads to."""
    visits, keys = _visits(trace, ids_with_key(trace, key))
    _test_rules(trace, prober, [visit for each in visits.values() for visit in each])
    read = {number for number, each in visits.items() if trace.slots[each[0].slot][1].name == "read"}
    told = []
    for number, each in visits.items():
        if number in read:
            which = f" ({sorted(read).index(number) + 1} of {len(read)})" if len(read) > 1 else ""
            title = f"Record {keys[number]}{which}"
        else:
            is_group = trace.slots[each[0].slot][1].name == "group"
            title = "Its group" if is_group else f"{'Its child' if read else 'Record'} {keys[number]}"
        secrets = {secret for visit in each for secret in secrets_in(visit.record)}
        lines = [line for visit in each for line in _lines(trace, visit)]
        told.append(Story(masked_text(title, secrets), [x._replace(text=masked_text(x.text, secrets)) for x in lines]))
    return [story for story in told if story.lines] or told


def _visits(trace: Trace, ids: set[int]) -> tuple[dict[int, list[_Visit]], dict[int, str]]:
    visits: dict[int, list[_Visit]] = defaultdict(list)
    keys: dict[int, str] = {}
    for part in trace.outline.parts_holding(list(ids)):
        segment = trace.segments[part]
        events, records = segment.events(), segment.records()
        keys |= {number: key for number, key in segment.keys().items() if number in ids}
        for position in np.flatnonzero(np.isin(events["id"], list(ids))).tolist():
            slot, _, number, source, result, mark = events[position].tolist()
            is_route = isinstance(trace.slots[slot][1], Route)
            if is_route and source < 0:
                visits[number][-1].branches.append(mark)
                continue
            line = source if source >= 0 else result
            text = records[line] if line >= 0 else b"null"
            visits[number].append(
                _Visit(slot, text, *outcome_at(trace, part, position), [mark] * (is_route and mark >= 0))
            )
    return visits, keys


def _rules_of(stage: Stage) -> list[Rules | None]:
    if isinstance(stage, Route):
        return [each.rules for each in stage.branches]
    return [stage.rules] if isinstance(stage, Filter) else []


def _test_rules(trace: Trace, prober: Prober, visits: list[_Visit]) -> None:
    for slot in {visit.slot for visit in visits}:
        step, stage = trace.slots[slot]
        tests = [test for rules in _rules_of(stage) if rules for test in tests_in(rules.rules)]
        if not tests:
            continue
        # Each test is a branch of a router made for the question.
        branches = [Branch(name="", rules=Rules(rules=["and", test])) for test in tests]
        route = Route(name="", error_source="", script=None, branches=branches, all_matching=True)
        here = [visit for visit in visits if visit.slot == slot]
        for visit, found in zip(here, survey(prober, trace.plan, step, route, [v.text for v in here]), strict=True):
            visit.results = found.verdicts or [str(found.error)] * len(tests)


def _lines(trace: Trace, visit: _Visit) -> Iterator[Line]:
    step, stage = trace.slots[visit.slot]
    if isinstance(stage, Route):
        headline, *details = _routing(trace, step, stage, visit)
        yield from [Line(headline, visit.slot), *(Line(each, visit.slot, is_detail=True) for each in details)]
    elif text := _sentence(trace, step, stage, visit):
        yield Line(text, visit.slot)


def _sentence(trace: Trace, step: Step, stage: Stage, visit: _Visit) -> str | None:
    owner = f"{step.name}'s {stage.name}"
    if isinstance(stage, Filter) and stage.rules and visit.outcome in ("passed", "ignored"):
        because = _because(stage.rules, iter(visit.results), visit, step, owner)
        if visit.outcome == "passed":
            return f"Passed {owner}: {because}."
        onward = " It skipped only this step." if stage.skips_step else ""
        ignored = "A result was ignored" if stage.slot in step.result_slots else "Ignored"
        return f"{ignored} at {step.name}: {because}.{onward}"
    if isinstance(stage, Submit) and visit.outcome == "passed":
        return f"Sent by {step.name}, and accepted by {_ANSWERERS[stage.answer]}."
    if isinstance(stage, ForeignScript) and visit.outcome in ("passed", "added"):
        return f"Written to the output of {step.name}."
    if visit.outcome in _ABSORPTIONS:
        return _ABSORPTIONS[visit.outcome].replace("{}", step.name)
    if visit.outcome not in _VERBS:
        return None
    said = f"{_VERBS[visit.outcome]} at {owner}: {'; '.join(visit.messages).rstrip('.')}."
    if isinstance(stage, Submit) and visit.outcome == "failed":
        return f"{said} That was the answer of {_ANSWERERS[stage.answer]}."
    said += _script_saw(trace, stage, visit)
    if isinstance(stage, HookStage) and step.kind != "lookup" and visit.messages[0].startswith("script_error"):
        said += " A throw fails the whole page, so another record may be the cause: run.diagnose() finds it."
    return said


def _because(rules: Rules, results: Iterator[bool | str], visit: _Visit, step: Step, needer: str) -> str:
    own = [next(results) for _ in tests_in(rules.rules)]
    if error := next((each for each in own if isinstance(each, str)), None):
        return f"its rule fails on this record ({error.partition(';')[0].rstrip('.')})"
    holds, settling = decide(rules.rules, map(bool, own))
    said = reasons(settling, visit.record, step.variables["settings"])
    if holds:
        return "; ".join(dict.fromkeys(each.seen or f"{needer} needs {each.needed}" for each in said))
    return "; ".join(", and ".join(filter(None, [each.seen, f"{needer} needs {each.needed}"])) for each in said)


def _script_saw(trace: Trace, stage: Stage, visit: _Visit) -> str:
    """The function, and the record's values for the fields that it mentions."""
    if (call := script_of(stage)) is None:
        return ""
    record = visit.record if isinstance(visit.record, dict) else {}
    names = [name for name in trace.plan.names_read_by(call) if name in record][:_MOST_VALUES]
    values = " and ".join(value_words(name, record[name]) for name in names)
    return f" The function is {trace.plan.scripts[call.script].name}.{call.function}{values and f', and {values}'}."


def _routing(trace: Trace, step: Step, route: Route, visit: _Visit) -> list[str]:
    """A headline, then a line for each branch that was tried."""
    names = [
        route.branches[number].name + ", which discards it" * (route.branches[number].next is None)
        for number in visit.branches
    ]
    if names:
        headline = f"At {step.name} it went down {' and '.join(names)}."
    elif visit.outcome == "dropped" and not visit.messages[0].startswith("in flight"):
        headline = f"Dropped at {step.name}: no branch took it, and the platform counts nothing for that."
    else:
        headline = f"{_VERBS[visit.outcome]} at {step.name}: {visit.messages[0].partition('; record=')[0].rstrip('.')}."
    if route.script:
        return [headline + _script_saw(trace, route, visit)]
    results, lines = iter(visit.results), [headline]
    for number, branch in enumerate(route.branches if any(_rules_of(route)) else []):
        because = _because(branch.rules, results, visit, step, "it") if branch.rules else "it has no filter"
        if visit.branches and not route.all_matching and number > visit.branches[0]:
            lines.append(f"{branch.name} was not tried, because the first match wins.")
        elif visit.outcome == "failed":
            lines.append(f"{branch.name}: {because}.")
        else:
            lines.append(f"{branch.name} {'matched' if number in visit.branches else 'did not match'}: {because}.")
    return lines

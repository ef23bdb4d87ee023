"""Gathers a run's findings: from its documents, from the engine, and from its records."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from celigo_nb.flows.findings import Finding, finding
from celigo_nb.flows.plan.model import Note, Plan, script_of
from celigo_nb.trace.findings.from_records import data_findings
from celigo_nb.trace.trace import Placed, Trace, finding_at

# Some take a pass over the records, and every display of a run asks again.
_GATHERED: WeakKeyDictionary[Trace, list[Placed]] = WeakKeyDictionary()


def noted(plan: Plan, note: Note, records: int = 0) -> Placed:
    step = plan.steps[note.step]
    return step.intake.slot, finding(note.code, step.name, records, **note.details)


def findings_of(trace: Trace) -> list[Finding]:
    return [each for _, each in placed_findings(trace)]


def placed_findings(trace: Trace) -> list[Placed]:
    if trace not in _GATHERED:
        _GATHERED[trace] = [*_reported(trace), *_reset_scripts(trace), *data_findings(trace)]
    return _GATHERED[trace]


def _reported(trace: Trace) -> Iterator[Placed]:
    plan = trace.plan
    for note in plan.notes:
        tally = trace.tallies[plan.steps[note.step].intake.slot]
        yield noted(plan, note, tally["input" if note.branch is None else note.branch])
    for code, by_slot in trace.state.get("findings", {}).items():
        for slot, records in by_slot.items():
            example = trace.state.get("examples", {}).get(f"{code} {slot}", "")
            yield finding_at(trace, int(slot), code, records, example=example)
    for number, records, example in trace.unsafe_integers:
        if records:
            yield finding_at(trace, plan.steps[number].intake.slot, "unsafe-integer", records, example=example)


def _reset_scripts(trace: Trace) -> Iterator[Placed]:
    seen = set()
    for _, stage in trace.slots if trace.restarts else []:
        if (call := script_of(stage)) and call.script not in seen:
            seen.add(call.script)
            script, records = trace.plan.scripts[call.script], trace.tallies[stage.slot]["input"]
            if script.keeps_state:
                yield finding_at(trace, stage.slot, "script-state-reset", records, script=script.name)

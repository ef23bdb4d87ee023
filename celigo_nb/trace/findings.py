"""Gathers a run's findings: from its documents, from the engine, and from its records. See flows/findings.py."""

from collections import Counter
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from celigo_nb.flows.cells.condition_text import path_text
from celigo_nb.flows.findings import Finding, finding
from celigo_nb.flows.plan.model import Branch, Note, Plan, Route, has_stand_in, script_of
from celigo_nb.trace.files import written_files
from celigo_nb.trace.missing_fields import missing_fields, unfound_reads
from celigo_nb.trace.trace import UNKNOWN_KEY, StageFinding, Trace, finding_at
from celigo_nb.trace.unread_fields import unread_fields

# Some take a pass over the records, and every display of a run asks again.
_GATHERED: WeakKeyDictionary[Trace, list[StageFinding]] = WeakKeyDictionary()
_MAX_KEYS_NAMED = 3
_BOOLEAN_AS_TEXT = "boolean-compared-as-text"


def noted(plan: Plan, note: Note, records: int = 0) -> StageFinding:
    """The finding for a note that was made while the flow was planned, or while a file was read."""
    return _slot_of(plan, note), finding(note.code, plan.steps[note.step].name, records, **note.details)


def _slot_of(plan: Plan, note: Note) -> int:
    """The stage whose wiring the note is about, or else its step's first."""
    step = plan.steps[note.step]
    if note.code == "python-stand-in":
        return next(stage.slot for stage in step.stages if has_stand_in(stage) and stage.name == note.details["hook"])
    wired = (stage for stage in step.stages if (call := script_of(stage)) and call.place == note.details.get("place"))
    return next(wired, step.first_stage).slot


def findings_of(trace: Trace) -> list[Finding]:
    return [each for _, each in stage_findings(trace)]


def stage_findings(trace: Trace) -> list[StageFinding]:
    if trace not in _GATHERED:
        _GATHERED[trace] = [*_reported(trace), *_reset_scripts(trace), *_from_records(trace)]
    return _GATHERED[trace]


def _reported(trace: Trace) -> Iterator[StageFinding]:
    plan = trace.plan
    for note in plan.notes:
        tally = trace.tallies[_slot_of(plan, note)]
        yield noted(plan, note, tally["input" if note.branch is None else note.branch])
    for code, by_slot in trace.state.get("findings", {}).items():
        for slot, records in by_slot.items():
            example = trace.state.get("examples", {}).get(f"{code} {slot}", "")
            yield finding_at(trace, int(slot), code, records, example=example)
    for number, records, example in trace.unsafe_integers:
        if records:
            yield finding_at(trace, plan.steps[number].first_stage.slot, "unsafe-integer", records, example=example)


def _reset_scripts(trace: Trace) -> Iterator[StageFinding]:
    seen = set()
    for _, stage in trace.slots if trace.restarts else []:
        if (call := script_of(stage)) and call.script not in seen:
            seen.add(call.script)
            script, records = trace.plan.scripts[call.script], trace.tallies[stage.slot]["input"]
            if script.keeps_state:
                yield finding_at(trace, stage.slot, "script-state-reset", records, script=script.name)


def _from_records(trace: Trace) -> Iterator[StageFinding]:
    yield from missing_fields(trace)
    yield from unread_fields(trace)
    yield from (found for found, _ in _mixups(trace))
    # A run of only some records has not shown what its branches would take, and a single hook's are made up.
    plan = trace.plan
    if trace.status == "completed" and not (plan.show_calls or plan.retry or plan.only or plan.trial):
        yield from _idle_branches(trace)
    yield from _duplicate_keys(trace)
    yield from _repeated_file_names(trace)


def finding_conditions(trace: Trace) -> dict[StageFinding, str]:
    """For some findings, the condition that picks their records from their stage's input."""
    return dict(_mixups(trace))


def boolean_remark(trace: Trace) -> str | None:
    """Says, with its fix, that a probe's rule compared a boolean with text that it never equals."""
    found = (each for (_, each), _ in _mixups(trace) if each.code == _BOOLEAN_AS_TEXT)
    return next((f"{each.message} {each.fix}" for each in found), None)


def _mixups(trace: Trace) -> Iterator[tuple[StageFinding, str]]:
    """Rules that took text for a number, or a missing number for 0: see pipeline/rules/mixups.ts."""
    for seen in trace.state.get("mixups", {}).values():
        slot, records, field = seen["slot"], seen["records"], path_text(seen["field"])
        if seen["kind"] == "zero":
            # A field that no record has is misspelt, and has a finding of its own.
            unfound = unfound_reads(trace, trace.slots[slot][1]).values()
            if not any(read.path == tuple(seen["field"]) for read in unfound):
                yield finding_at(trace, slot, "missing-number-matched", records, field=field), ""
            continue
        if seen["kind"] == "boolean":
            text = seen["other"]
            yield finding_at(trace, slot, _BOOLEAN_AS_TEXT, records, field=field, text=text, value=text.title()), ""
            continue
        value, other = ("text" if slot in trace.private_slots else f'"{seen.get(key)}"' for key in ("value", "other"))
        if seen["kind"] == "order":
            problem = f'orders "{field}" as text, by character, so {value} sorts wrongly against {other}'
            advice = "Compare it as a number: write the value without quotes, or wrap the field in number."
        else:
            problem = f'reads "{field}" as a number, but it holds {value}, which is none'
            advice = "Clean the field in a transform first, or compare it as text."
        # A router may not try every branch's rule on every record.
        is_known = seen["kind"] == "text" and not isinstance(trace.slots[slot][1], Route)
        where = f"not ({field} >= 0 or {field} < 0)" if is_known else ""
        yield finding_at(trace, slot, "text-compared-as-number", records, problem=problem, advice=advice), where


def _shadowed_advice(branch: Branch, earlier: Branch) -> str:
    if earlier.rules:
        return f'Move "{branch.name}" above "{earlier.name}", or narrow the filter of "{earlier.name}".'
    # Moving one branch with no filter above another would only swap them.
    fix = f'Move "{branch.name}" above it' if branch.rules else "Give it one"
    return f'"{earlier.name}" has no filter, so it takes everything. {fix}.'


def _idle_branches(trace: Trace) -> Iterator[StageFinding]:
    for _, stage in trace.slots:
        taken = trace.tallies[stage.slot]
        if not isinstance(stage, Route) or not taken["input"]:
            continue
        for number, branch in enumerate(stage.branches):
            if taken[number]:
                continue
            if shadow := trace.state["shadows"].get(f"{stage.slot} {number}"):
                earlier = stage.branches[shadow["by"]]
                by, name, advice = earlier.name, branch.name, _shadowed_advice(branch, earlier)
                records = shadow["records"]
                yield finding_at(trace, stage.slot, "shadowed-branch", records, branch=name, by=by, advice=advice)
            elif branch.next is not None and (branch.rules or stage.script):
                yield finding_at(trace, stage.slot, "empty-branch", 0, branch=branch.name)


def _duplicate_keys(trace: Trace) -> Iterator[StageFinding]:
    suspect = set(trace.segment_index.parts_holding(trace.key_index.sharing_a_key()))
    for step in trace.plan.steps:
        slot = step.exit.slot
        if step.kind != "source" or not (parts := sorted(suspect.intersection(trace.segment_index.parts_at([slot])))):
            continue
        ids, hashes, homes = np.concatenate([_keyed_at(trace, part, slot) for part in parts], axis=1)
        # By id, so that the copies that a hook makes of one record are no duplicates.
        once = np.sort(np.unique(ids, return_index=True)[1])
        once = once[hashes[once] != hash(UNKNOWN_KEY)]
        _, firsts, counts = np.unique(hashes[once], return_index=True, return_counts=True)
        if records := int(counts[counts > 1].sum()):
            first = once[np.sort(firsts[counts > 1])[:_MAX_KEYS_NAMED]]
            named = ", ".join(f'"{trace.segments[homes[at]].keys()[ids[at]]}"' for at in first)
            such_as = "" if slot in trace.private_slots else f", such as {named}"
            last = (trace.shown_stages(step) or [step.first_stage])[-1]
            yield finding_at(trace, last.slot, "duplicate-trace-keys", records, such_as=such_as)


def _keyed_at(trace: Trace, part: int, slot: int) -> NDArray[np.int64]:
    """A row each for the ids of a segment's records at a stage, the hashes of their keys, and the segment's number."""
    segment = trace.segments[part]
    events = segment.events()
    ids = np.unique(events["id"][events["slot"] == slot])
    return np.stack([ids, segment.key_hashes(ids), np.full(len(ids), part)])


def _repeated_file_names(trace: Trace) -> Iterator[StageFinding]:
    """Counts the records in files that a later one of the same step would overwrite."""
    latest: dict[tuple[int, str], int] = {}
    overwritten: Counter[int] = Counter()
    for name, stage, number in written_files(trace):
        overwritten[stage.slot] += latest.get((stage.slot, name), 0)
        latest[stage.slot, name] = trace.tallies[stage.slot][number]
    for slot, records in (+overwritten).items():
        yield finding_at(trace, trace.slots[slot][0].first_stage.slot, "file-name-repeated", records)

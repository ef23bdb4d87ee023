"""Finds fields that a stage reads and no record has, and what was probably meant."""

import json
from collections.abc import Iterator
from itertools import count, islice
from typing import Any, NamedTuple

from celigo_nb.errors import nearest
from celigo_nb.hook_points import HOOK_POINTS
from celigo_nb.plan.model import PostMap, PreMap, Stage, Step, Submit, script_of
from celigo_nb.plan.reads import FieldRead, reads_of
from celigo_nb.results.json_text import parsed
from celigo_nb.results.records import RecordSequence, Selection, Side
from celigo_nb.results.trace import Trace

_SAMPLE = 200
_FIRST_PART, _LATER_PARTS = slice(1), slice(1, None)
_MOST_KNOWN_PATHS = 3000
_MOST_SPELLINGS_COMPARED = 50_000
"""At one stage. Each missing field is compared with every known path."""
_OPTION_NAMES = {name for point in HOOK_POINTS.values() if point.in_flow for name in point.own_options} | {"length"}
_GIVEN_THE_RECORD = ("transform", "filter", "inputFilter", "route", "preMap", "postResponseMap")


class MissingField(NamedTuple):
    slot: int
    field: str
    advice: str
    set_by: tuple[str, str] | None = None
    """The earlier step and hook that set it, for its own request only."""


def _has_path(value: Any, path: tuple[str | None, ...], enters_arrays: bool) -> bool:
    if not path:
        return True
    key, rest = path[0], path[1:]
    if isinstance(value, dict):
        members = list(value.values()) if key is None else [value[key]] if key in value else []
    elif not isinstance(value, list):
        return key == "length" and isinstance(value, str)
    elif key is None or key.lstrip("-").isdecimal():
        members = value
    else:
        return key == "length" or (enters_arrays and any(_has_path(each, path, True) for each in value))
    return any(_has_path(member, rest, enters_arrays) for member in members)


def _reaches(record: Any, read: FieldRead) -> bool:
    whole = read.whole_name is not None and _has_path(record, (read.whole_name,), True)
    return whole or _has_path(record, read.path, read.enters_arrays)


def _unread(trace: Trace, stage: Stage, reads: list[FieldRead], parts: slice) -> list[FieldRead]:
    """Reads on only while a field is still missing, and parses only records that mention its name."""
    waiting, selection = {read: _needle(read) for read in reads}, Selection(stage.slot, "input")
    for part in selection.spread(trace).parts[parts].tolist() if waiting else []:
        if not (segment := trace.segments[part]).mentions(list(waiting.values())):
            continue
        texts = selection.texts(segment)
        waiting = {
            read: needle
            for read, needle in waiting.items()
            if not any(_reaches(parsed(text), read) for text in texts if needle in text)
        }
        if not waiting:
            break
    return list(waiting)


def _needle(read: FieldRead) -> bytes:
    names = [key for key in read.path if key and key != "length" and not key.lstrip("-").isdecimal()]
    return json.dumps(names[-1], ensure_ascii=False)[1:].encode(errors="replace") if names else b""


def _paths_in(value: Any, path: tuple[str | None, ...] = ()) -> Iterator[tuple[str | None, ...]]:
    members = value.items() if isinstance(value, dict) else [(None, each) for each in value[:3]]
    for key, member in members:
        yield (*path, key)
        if isinstance(member, dict | list) and len(path) < 6:
            yield from _paths_in(member, (*path, key))


def _known_paths(sample: list[Any]) -> dict[str, tuple[str | None, ...]]:
    paths = dict.fromkeys(islice((path for each in sample for path in _paths_in(each)), _MOST_KNOWN_PATHS * 20))
    return {str(FieldRead(path)): path for path in islice(paths, _MOST_KNOWN_PATHS)}


def _advice(read: FieldRead, known: dict[str, tuple[str | None, ...]], *, spelling: bool) -> str | None:
    name = str(read)
    if name in known and len(known[name]) < len(read.path):
        return f'The dots are part of one field\'s name: write ["{name}"], or `{name}` in a condition.'
    # The same name at another depth is as likely a slip as a near spelling.
    elsewhere = next((each for each, path in known.items() if path[-1] == read.path[-1] is not None), None)
    match = (nearest(name, known, 0.85) or elsewhere or nearest(name, known, 0.7)) if spelling else elsewhere
    return match and f'Did you mean "{match}"?'


def _upstream(trace: Trace, target: int) -> list[Step]:
    steps, leading = trace.plan.steps, {target}
    for number in range(target - 1, -1, -1):
        if leading.intersection(steps[number].successors):
            leading.add(number)
    return [steps[number] for number in sorted(leading - {target})]


def _set_for_requests(trace: Trace, steps: list[Step]) -> dict[tuple[str | None, ...], tuple[str, str]]:
    """The paths that `preMap` and `postMap` add, with the step and hook."""
    added: dict[tuple[str | None, ...], tuple[str, str]] = {}
    for step in steps:
        for stage in step.stages:
            if isinstance(stage, PreMap | PostMap):
                before, after = (
                    {path for record in _records(trace, stage, side)[:_SAMPLE] for path in _paths_in(record)}
                    for side in ("input", "output")
                )
                added |= dict.fromkeys(after - before, (step.name, stage.name))
    return added


def _records(trace: Trace, stage: Stage, side: Side = "input") -> RecordSequence:
    return RecordSequence(trace, Selection(stage.slot, side))


def _script_reads(trace: Trace, stage: Stage) -> list[str]:
    call = script_of(stage)
    if call is None or stage.name not in _GIVEN_THE_RECORD:
        return []
    return [name for name in trace.plan.names_read_by(call) if name not in _OPTION_NAMES]


def missing_fields(trace: Trace) -> Iterator[MissingField]:
    for number, step in enumerate(trace.plan.steps):
        earlier = _upstream(trace, number)
        for stage in step.stages:
            if trace.tallies[stage.slot]["input"]:
                yield from _missing_at(trace, stage, earlier)
            if isinstance(stage, Submit):
                earlier = [*earlier, step]


def _missing_at(trace: Trace, stage: Stage, earlier: list[Step]) -> Iterator[MissingField]:
    records, in_script = _records(trace, stage), _script_reads(trace, stage)
    unread = _unread(trace, stage, list(reads_of(stage)), _FIRST_PART)
    if not unread and not in_script:
        return
    not_carried = _set_for_requests(trace, earlier)
    # A script reads much that is no field, so only what an earlier hook set counts against it.
    set_earlier = [FieldRead((name,)) for name in in_script if (name,) in not_carried]
    suspected: dict[FieldRead, MissingField] = {}
    known = _known_paths(records[:_SAMPLE]) if unread else {}
    compared = count(step=len(known))
    for read in unread + _unread(trace, stage, set_earlier, _FIRST_PART):
        if read.path in not_carried:
            suspected[read] = MissingField(stage.slot, str(read), "", not_carried[read.path])
        elif (advice := _advice(read, known, spelling=next(compared) < _MOST_SPELLINGS_COMPARED)) or not read.optional:
            suspected[read] = MissingField(stage.slot, str(read), advice or "Check the path against the stage's input.")
    # Only what would be reported is worth a search through the rest of the run.
    yield from {str(read): suspected[read] for read in _unread(trace, stage, list(suspected), _LATER_PARTS)}.values()

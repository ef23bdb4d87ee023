"""Findings on the paths that the engine found in no record: see pipeline/field-watch.ts."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from celigo_nb.data.encode import parse_json
from celigo_nb.data.values import field_value
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.mapper_model import Reference
from celigo_nb.flows.plan.model import FieldRead, PostMap, PreMap, ResponseMapping, Stage, Step, Submit, script_of
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.trace.path_advice import KnownPaths, ListedPath, advice, field_name, path_in_record
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import StageFinding, Trace, finding_at

_SAMPLE_RECORDS = 200
_POSITIONS = ("0", "1", "2")
"""The elements of an array that are tried for a wildcard."""
_MAX_SPELLINGS_COMPARED = 50_000
"""At one stage. Each missing field is compared with every known path."""
_OPTION_NAMES = {name for point in HOOK_POINTS.values() if point.in_flow for name in point.own_options} | {"length"}
_GIVEN_THE_RECORD = ("transform", "filter", "inputFilter", "route", "preMap", "postResponseMap")


def missing_fields(trace: Trace) -> Iterator[StageFinding]:
    """The findings `unknown-field`, `unknown-setting` and `change-not-carried`."""
    listed = _listed_paths(trace)
    for number, step in enumerate(trace.plan.steps):
        earlier = _upstream(trace, number)
        for stage in step.stages:
            if trace.tallies[stage.slot]["input"]:
                # A path that is read twice is reported once.
                yield from dict.fromkeys(_missing_at(trace, stage, earlier, listed))
            if isinstance(stage, Submit):
                earlier = [*earlier, step]


def unfound_reads(trace: Trace, stage: Stage) -> dict[int, FieldRead]:
    """The stage's reads that found nothing in any record, by their position."""
    watched = trace.state.get("reads", {}).get(str(stage.slot))
    return {at: stage.reads[at] for at in watched["missing"]} if watched else {}


def first_unknown_path(trace: Trace, stage: Stage) -> str | None:
    """A remark, with its fix, on the first path of a probe's stage that found nothing."""
    for read, fix in unknown_paths(trace, stage):
        lacking = "The step has no" if path_in_record(read) is None else "No record has the field"
        return f"{lacking} {field_name(read)}. {fix}"
    return None


def unknown_paths(trace: Trace, stage: Stage) -> Iterator[tuple[FieldRead, str]]:
    """Each path of a probe's stage that found nothing, with its fix."""
    for (_, at), known in sorted(_listed_paths(trace).items()):
        if fix := advice(stage.reads[at], known, spelling=True):
            yield stage.reads[at], fix


def _listed_paths(trace: Trace) -> dict[tuple[int, int], KnownPaths]:
    """By slot and read: the paths that were there instead. A row of an array that was always empty has no entry."""
    unfound = {stage.slot: unfound_reads(trace, stage).keys() for _, stage in trace.slots}
    pages: dict[tuple[int, int], list[int]] = defaultdict(list)
    answers = trace.details("answers") if any(unfound.values()) else []
    listings = [each for _, each in answers if isinstance(each, dict)]
    for number, listing in enumerate(listings):
        for at in unfound[listing["slot"]] & set(listing["reads"]):
            pages[listing["slot"], at].append(number)
    shared: dict[tuple[int, ...], KnownPaths] = {}
    for numbers in set(map(tuple, pages.values())):
        paths: list[ListedPath] = [tuple(path) for number in numbers for path in listings[number]["paths"]]
        shared[numbers] = KnownPaths(paths)
    return {read: shared[tuple(numbers)] for read, numbers in pages.items()}


def _missing_at(
    trace: Trace, stage: Stage, earlier: list[Step], listed: dict[tuple[int, int], KnownPaths]
) -> Iterator[StageFinding]:
    slot, in_script = stage.slot, _script_reads(trace, stage)
    unfound = [(read, listed[slot, at]) for at, read in unfound_reads(trace, stage).items() if (slot, at) in listed]
    if not unfound and not in_script:
        return
    hooks = list(_map_hooks(trace, earlier))
    records = trace.state["reads"][str(slot)]["records"] if unfound else trace.tallies[slot]["input"]

    def not_carried(field: str, path: FieldPath) -> StageFinding | None:
        hook = next((each for each in reversed(hooks) if each.adds(path)), None)
        return hook and finding_at(
            trace, slot, "change-not-carried", records, field=field, by=hook.step, hook=hook.name
        )

    compared = count()
    for read, known in unfound:
        path = path_in_record(read)
        if path is not None and (found := not_carried(field_name(read), path)):
            yield found
        elif path is not None and (written := _response_mapped(earlier, path)):
            by, source = written
            # While no record fails there are no errors to map, which is as it should be.
            if source[:1] != ("errors",) or trace.counts()[by]["errors"]:
                cause = f'The response mapping of "{by}" takes it from "{".".join(source)}", which no response has.'
                yield finding_at(trace, slot, "unknown-field", records, field=field_name(read), advice=cause)
        elif fix := advice(read, known, spelling=next(compared) * len(known) < _MAX_SPELLINGS_COMPARED):
            code = "unknown-setting" if path is None else "unknown-field"
            yield finding_at(trace, slot, code, records, field=field_name(read), advice=fix)
    # A script reads much that is no field, so only what an earlier hook set counts against it.
    for name in in_script:
        if (found := not_carried(name, (name,))) and not _any_record_has(trace, stage, name):
            yield found


def _response_mapped(steps: list[Step], path: FieldPath) -> tuple[str, tuple[str, ...]] | None:
    """The latest of these steps whose response mapping writes the field, and the response's path that it reads."""
    for step in reversed(steps):
        shapes = (stage.merge.shape for stage in step.stages if isinstance(stage, ResponseMapping))
        for row in (row for shape in shapes for row in shape.fields):
            if tuple(map(str, row.target)) == tuple(path) and isinstance(row.source, Reference):
                return step.name, tuple(key or "*" for key in row.source.path)
    return None


def _any_record_has(trace: Trace, stage: Stage, name: str) -> bool:
    """Whether a script would find this top-level field. Only records that mention its name are parsed."""
    needle, selection = json.dumps(name, ensure_ascii=False).encode(errors="replace"), Selection(stage.slot, "input")
    segments = (trace.segments[part] for part in selection.row_index(trace).parts.tolist())
    texts = (text for segment in segments for text in selection.texts(segment))
    return any_has((parse_json(text) for text in texts if needle in text), (name,))


def _upstream(trace: Trace, target: int) -> list[Step]:
    """The steps that lead to the one with this number."""
    steps, leading = trace.plan.steps, {target}
    for number in range(target - 1, -1, -1):
        if leading.intersection(steps[number].successors):
            leading.add(number)
    return [steps[number] for number in sorted(leading - {target})]


class _MapHook(NamedTuple):
    """A `preMap` or `postMap`, with its first records. What it sets reaches only its own step's request."""

    step: str
    name: str
    before: list[Any]
    after: list[Any]

    def adds(self, path: FieldPath) -> bool:
        return any_has(self.after, path) and not any_has(self.before, path)


def _map_hooks(trace: Trace, steps: list[Step]) -> Iterator[_MapHook]:
    for step in steps:
        for stage in step.stages:
            if isinstance(stage, PreMap | PostMap):
                before = RecordSequence(trace, Selection(stage.slot, "input"))
                after = RecordSequence(trace, Selection(stage.slot, "output"))
                yield _MapHook(step.name, stage.name, before[:_SAMPLE_RECORDS], after[:_SAMPLE_RECORDS])


def any_has(records: Iterable[Any], path: FieldPath) -> bool:
    paths = {tuple(position if key is EVERY else key for key in path) for position in _POSITIONS}
    return any(field_value(record, keys, ...) is not ... for record in records for keys in paths)


def _script_reads(trace: Trace, stage: Stage) -> list[str]:
    """The names that the stage's script reads, which may be fields of the record."""
    call = script_of(stage)
    if call is None or stage.name not in _GIVEN_THE_RECORD:
        return []
    return [name for name in trace.plan.names_read_by(call) if name not in _OPTION_NAMES]

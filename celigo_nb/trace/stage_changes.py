"""What a stage did to its records' fields: `changes.py` for all of them at once, a column at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from celigo_nb.collector import collector_paused
from celigo_nb.data.columns import Column, Columns, Numbers, columns_of, json_type
from celigo_nb.data.encode import parse_json
from celigo_nb.data.path_texts import path_label
from celigo_nb.flows.plan.model import FanOut, Group, PreSaveResults, Route
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.trace.changes import reshapes
from celigo_nb.trace.records import Selection
from celigo_nb.trace.trace import Trace

Kind = Literal["added", "removed", "retyped", "changed"]

_KINDS: tuple[Kind, ...] = ("added", "removed", "retyped", "changed")
_CONTAINERS = ("array", "object")
_NONE = np.empty(0, np.intp)


class FieldChange(NamedTuple):
    field: str
    change: Kind
    records: int
    before: str | None
    """This and `after` list JSON types."""
    after: str | None
    trace_key: str | None
    """That of the first such record."""


@dataclass
class _Count:
    key: str | None
    event: tuple[int, int]
    records: int = 0
    before: set[str] = field(default_factory=set)
    after: set[str] = field(default_factory=set)


class StageChanges:
    """Compares each record that came out of a stage with itself as it went in. Arrays are compared by position."""

    def __init__(self, trace: Trace, slot: int) -> None:
        stage = trace.slots[slot][1]
        self.applies = reshapes(stage) and not isinstance(stage, FanOut | Group | PreSaveResults)
        """False where what comes out is another thing than what went in, such as a request, a child or a group."""
        self.compared = self.altered = 0
        self._counts: dict[tuple[FieldPath, Kind], _Count] = {}
        selection = Selection(slot, "output")
        for part in selection.row_index(trace).parts.tolist() if self.applies else ():
            self._add_segment(trace, part, selection)
        is_counted = self.applies and not isinstance(stage, Route)
        self.unpaired = trace.tallies[slot]["output"] - self.compared if is_counted else 0
        """Records that came out, and are known to be none of those that went in."""

    def rows(self) -> list[tuple[FieldChange, tuple[int, int]]]:
        """Each with the segment and position of its first record's event."""
        rows = []
        for (path, kind), count in sorted(
            self._counts.items(), key=lambda each: (_KINDS.index(each[0][1]), -each[1].records)
        ):
            before, after = (", ".join(sorted(types)) or None for types in (count.before, count.after))
            rows.append((FieldChange(path_label(path), kind, count.records, before, after, count.key), count.event))
        return rows

    @collector_paused()
    def _add_segment(self, trace: Trace, part: int, selection: Selection) -> None:
        segment = trace.segments[part]
        events = segment.events()
        positions = selection.positions(events)
        positions = positions[events["input"][positions] >= 0]
        self.compared += len(positions)
        positions = positions[events["input"][positions] != events["output"][positions]]
        if not len(positions):
            return
        texts, keys, altered = segment.records(), segment.keys(), np.zeros(len(positions), bool)
        sides = ([texts[line] for line in events[side][positions].tolist()] for side in ("input", "output"))
        before, after = (columns_of(parse_json(b"[" + b",".join(side) + b"]")) for side in sides)
        for path, kind, records, old_types, new_types in _differences(before, after):
            first = int(positions[records[0]])
            count = self._counts.setdefault((path, kind), _Count(keys.get(int(events["id"][first])), (part, first)))
            count.records += len(records)
            count.before |= old_types
            count.after |= new_types
            altered[records] = True
        self.altered += int(altered.sum())


def _differences(before: Columns, after: Columns) -> Iterator[tuple[FieldPath, Kind, Numbers, set[str], set[str]]]:
    """For each path and kind of change: the records that have it, and the types on each side."""
    places: dict[FieldPath, list[Numbers]] = {}
    # The entries that are, or are inside, an object that became an array or the reverse. That one row says it all.
    recast: dict[FieldPath, list[Any]] = {}
    for path in after | before:
        old, new = (side.get(path) or Column(path, [], _NONE, _NONE, _NONE) for side in (before, after))
        places[path] = _places([old, new], places[path[:-1]]) if path else [old.records, new.records]
        _, was, now = np.intersect1d(places[path][0], places[path][1], assume_unique=True, return_indices=True)
        old_types, new_types = (np.array(list(map(json_type, each.values)), str)[each.codes] for each in (old, new))
        retyped = old_types[was] != new_types[now]
        changed = ~retyped & (_scalars(old)[was] != _scalars(new)[now])
        recast[path] = [
            recast[path[:-1]][side][each.parents] if path else np.zeros(len(each), bool)
            for side, each in enumerate((old, new))
        ]
        turned = retyped & np.isin(old_types[was], _CONTAINERS) & np.isin(new_types[now], _CONTAINERS)
        recast[path][0][was[turned]] = recast[path][1][now[turned]] = True
        entries = [
            (_NONE, np.setdiff1d(np.flatnonzero(~recast[path][1]), now, assume_unique=True)),
            (np.setdiff1d(np.flatnonzero(~recast[path][0]), was, assume_unique=True), _NONE),
            (was[retyped], now[retyped]),
            (was[changed], now[changed]),
        ]
        for kind, (went, came) in zip(_KINDS, entries, strict=True):
            if len(records := np.union1d(old.records[went], new.records[came])):
                yield path, kind, records, set(old_types[went].tolist()), set(new_types[came].tolist())


def _places(columns: list[Column], parents: list[Numbers]) -> list[Numbers]:
    """Numbers the entries of both sides, so that those at the same place in the same record get the same number."""
    places = [own[column.parents] for column, own in zip(columns, parents, strict=True)]
    if columns[0].path[-1] is not EVERY:
        return places
    positions = np.concatenate([np.arange(len(each)) - each.parents.searchsorted(each.parents) for each in columns])
    numbers = np.unique(np.concatenate(places) * (positions.max() + 1) + positions, return_inverse=True)[1]
    return np.split(numbers, [len(columns[0])])


def _scalars(column: Column) -> Any:
    """Each entry's value. Objects and arrays are all alike here, since their members have columns of their own."""
    values = (None if isinstance(each, tuple) else each for each in column.values)
    return np.fromiter(values, object, len(column.values))[column.codes]

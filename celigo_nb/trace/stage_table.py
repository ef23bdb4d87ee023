"""One of a stage's tables. Turning its pages opens only the segments that hold them."""

import json
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from celigo_nb.data.frames import as_fields, records_frame
from celigo_nb.data.values import sorted_by_value
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.reasons import reason_text
from celigo_nb.trace.clauses import ClauseGroup
from celigo_nb.trace.error_groups import group_rows
from celigo_nb.trace.records import Selection, parts_of_page
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.storage.segment import error_hash
from celigo_nb.trace.storage.segment_index import RowIndex
from celigo_nb.trace.tables import log_rows, names_at, retry_data_of
from celigo_nb.trace.trace import Trace

Tab = Literal["input", "output", "ignored", "errors", "dropped", "logs"]

OUTCOMES = {"ignored": "ignored", "errors": "failed", "dropped": "dropped"}

KEY_COLUMN = "trace_key"

_NUMBER_BYTES = 8


class Row(NamedTuple):
    part: int
    """Its segment's number."""
    position: int
    """Among the segment's events or verdicts, or among the stage's log lines."""
    key: str | None
    content: bytes | dict[str, Any]
    """A record as JSON text, or the row's own fields."""

    @property
    def fields(self) -> dict[str, Any]:
        fields = as_fields(json.loads(self.content)) if isinstance(self.content, bytes) else self.content
        return _renamed(fields, [KEY_COLUMN])


@dataclass(frozen=True)
class Query:
    """Which of a stage's tables is wanted, and how it is filtered and sorted."""

    slot: int
    tab: Tab
    page: int | None = None
    search: str = ""
    sort: str | None = None
    descending: bool = False
    message: str | None = None
    """Only errors that say this."""
    group: int | None = None
    """Only the errors of the group at this position in `error_groups`."""
    clause: ClauseGroup | None = None
    """Only the ignored records that this clause stopped."""

    def __post_init__(self) -> None:
        if self.tab not in get_args(Tab):
            raise CeligoError(f'A stage has no table "{self.tab}". {suggest(str(self.tab), get_args(Tab))}')


class StageTable:
    def __init__(self, trace: Trace, query: Query) -> None:
        self._trace, self.query = trace, query
        self._selection = Selection(query.slot, "input" if query.tab == "input" else "output", page=query.page)

    def __len__(self) -> int:
        return self.unfiltered if self._order is None else len(self._order) // _NUMBER_BYTES

    @property
    def unfiltered(self) -> int:
        """How many rows there are before the search."""
        return self._row_index.total

    def window(self, offset: int, limit: int) -> list[Row]:
        numbers = range(len(self))[offset : offset + limit]
        wanted = list(numbers)
        if wanted and self._order is not None:
            wanted = array("q", self._order.read(numbers.start * _NUMBER_BYTES, numbers.stop * _NUMBER_BYTES)).tolist()
        located = [self._row_index.locate(number) for number in wanted]
        found: dict[tuple[int, int], Row] = {}
        for part, group in groupby(sorted(located), lambda each: each[0]):
            here = list(group)
            found.update(zip(here, self._rows_in(part, [place for _, place in here]), strict=True))
        return [found[each] for each in located]

    def rows(self) -> list[Row]:
        return self.window(0, len(self))

    def frame(self) -> pd.DataFrame:
        rows = self.rows()
        frame = records_frame([row.fields for row in rows])
        if self.query.tab != "logs":
            frame.insert(0, KEY_COLUMN, pd.Series([row.key for row in rows], dtype=object))
        return frame

    def row_number(self, part: int, position: int) -> int:
        """Which row of the input or output an event is, before any search or sort."""
        earlier = self._selection.positions(self._trace.segments[part].events()).searchsorted(position)
        return int(self._row_index.starts[self._row_index.parts.searchsorted(part)] + earlier)

    @cached_property
    def _group_hashes(self) -> set[int]:
        return set() if self.query.group is None else set(group_rows(self._trace, self.query.group)["hash"].tolist())

    @cached_property
    def _row_index(self) -> RowIndex:
        query, index = self.query, self._trace.segment_index
        if query.tab == "logs":
            return RowIndex.of([0], [len(self._log_lines())])
        if query.tab not in OUTCOMES:
            return self._selection.row_index(self._trace)
        tallies = index.tallies[query.slot]
        if query.page is not None:
            parts = self._parts_with_verdicts_of(query.page)
        elif query.clause:
            return RowIndex.of(list(query.clause.places), list(map(len, query.clause.places.values())))
        elif query.message is not None:
            parts = index.parts_at([query.slot], OUTCOMES[query.tab])
        elif query.group is None:
            return RowIndex.of(tallies["part"], tallies[OUTCOMES[query.tab]])
        else:
            errors = group_rows(self._trace, query.group)
            parts = np.unique(errors["part"]).tolist()
            if not parts or not self._verdicts_in(parts[0]):
                # The group is another table's.
                parts = []
            elif len(self._group_hashes) == 1:
                return RowIndex.of(errors["part"], errors["count"])
        return RowIndex.of(parts, [len(self._verdicts_in(part)) for part in parts])

    def _parts_with_verdicts_of(self, page: int) -> list[int]:
        """The segments with verdicts on this page's records. A verdict can be segments after its event."""
        trace, slot = self._trace, self.query.slot
        ids = [np.empty(0, np.int32)]
        for part in parts_of_page(trace.segment_index.tallies[slot], page):
            events = trace.segments[part].events()
            ids.append(events["id"][(events["slot"] == slot) & (events["page"] == page)])
        holding = set(trace.segment_index.parts_holding(np.concatenate(ids)))
        return sorted(holding.intersection(trace.segment_index.parts_at([slot], OUTCOMES[self.query.tab])))

    @cached_property
    def _order(self) -> StoredBytes | None:
        """Row numbers after searching and sorting, which have to read every row once."""
        query = self.query
        if not query.search and query.sort is None:
            return None
        needle = query.search.casefold()
        rows = (row for part in self._row_index.parts.tolist() for row in self._rows_in(part))
        found = ((number, row) for number, row in enumerate(rows) if not needle or _mentions(row, needle))
        if query.sort is None:
            return StoredBytes(array("q", (number for number, _ in found)).tobytes())
        pairs = ((number, row.fields.get(query.sort)) for number, row in found)
        return StoredBytes(array("q", sorted_by_value(pairs, descending=query.descending)).tobytes())

    def _rows_in(self, part: int, places: list[int] | None = None) -> list[Row]:
        """All of the part's rows, or those at `places`."""
        if self.query.tab == "logs":
            return _picked(self._log_lines(), places)
        if self.query.tab in OUTCOMES:
            verdicts = _picked(self._verdicts_in(part), places)
            return [Row(part, at, verdict["key"], _verdict_fields(self._trace, verdict)) for at, verdict in verdicts]
        segment = self._trace.segments[part]
        events, records, keys = segment.events(), segment.records(), segment.keys()
        positions = _picked(self._selection.positions(events).tolist(), places)
        chosen = zip(positions, events[positions][["id", self._selection.side]].tolist(), strict=True)
        return [Row(part, position, keys.get(record_id), records[line]) for position, (record_id, line) in chosen]

    def _verdicts_in(self, part: int) -> list[tuple[int, dict[str, Any]]]:
        query = self.query
        return [
            (position, verdict)
            for position, verdict in enumerate(self._trace.segments[part].details("verdicts"))
            if (verdict["slot"], verdict["outcome"]) == (query.slot, OUTCOMES[query.tab])
            if query.page in (None, verdict["page"])
            if self._has_wanted_error(verdict)
            if not query.clause or position in query.clause.places.get(part, ())
        ]

    def _has_wanted_error(self, verdict: dict[str, Any]) -> bool:
        query = self.query
        return (query.message is None and query.group is None) or any(
            query.message in (None, error["message"])
            and (query.group is None or error_hash(query.slot, error) in self._group_hashes)
            for error in verdict.get("errors", [])
        )

    def _log_lines(self) -> list[Row]:
        here = names_at(self._trace, self.query.slot)
        lines = (line for line in log_rows(self._trace) if line[:2] == here)
        shown = ("level", "message", "location", "page")
        return [
            Row(0, n, line.trace_key, {name: value for name in shown if (value := getattr(line, name)) is not None})
            for n, line in enumerate(lines)
        ]


def _picked(items: list[Any], places: list[int] | None) -> list[Any]:
    return items if places is None else [items[place] for place in places]


def _verdict_fields(trace: Trace, verdict: dict[str, Any]) -> dict[str, Any]:
    """Why the record stopped, then the record's own fields."""
    if errors := verdict.get("errors"):
        own = {name: "; ".join(error[name] for error in errors) for name in ("code", "message")}
    else:
        own = {"reason": reason_text(verdict)}
    record = retry_data_of(trace, verdict)
    fields = {} if record is None else as_fields(record)
    return own | _renamed(fields, own)


def _renamed(fields: dict[str, Any], taken: Iterable[str]) -> dict[str, Any]:
    """A field with the name of one of the table's own columns becomes `record.NAME`."""
    for name in taken:
        if name in fields:
            free = name
            while free in fields:
                free = f"record.{free}"
            fields = {free if each == name else each: value for each, value in fields.items()}
    return fields


def _mentions(row: Row, needle: str) -> bool:
    """Whether the row's key or any of its values holds the text. Field names do not count."""
    if needle in (row.key or "").casefold():
        return True
    if isinstance(row.content, bytes) and b"\\" not in row.content and needle not in row.content.decode().casefold():
        return False
    waiting: list[Any] = [row.fields]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif needle in (value if isinstance(value, str) else json.dumps(value)).casefold():
            return True
    return False

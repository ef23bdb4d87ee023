"""One of a stage's tables. Turning its pages opens only the segments that hold them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple, Protocol, get_args

import numpy as np

from celigo_nb.data.encode import parse_json
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.reasons import reason_text
from celigo_nb.trace.clauses import ClauseGroup
from celigo_nb.trace.error_groups import group_rows
from celigo_nb.trace.records import Selection, Side, parts_of_page
from celigo_nb.trace.storage.segment import error_hash
from celigo_nb.trace.storage.segment_index import RowIndex
from celigo_nb.trace.tables import log_rows, names_at, skips_retries
from celigo_nb.trace.trace import Trace

Tab = Literal["input", "output", "ignored", "errors", "dropped", "logs"]

OUTCOMES = {"ignored": "ignored", "errors": "failed", "dropped": "dropped"}

KEY_COLUMN = "trace_key"


class Row(NamedTuple):
    part: int
    """Its segment's number."""
    position: int
    """Among the segment's events or verdicts, or among the stage's log lines."""
    key: str | None
    content: bytes | None
    """Its record as JSON text, if it has one."""
    own: dict[str, Any]
    """What the table adds, such as why the record stopped."""

    @property
    def record(self) -> Any:
        return json.loads(self.content or "{}")


class RowSource(Protocol):
    def __len__(self) -> int: ...

    def at(self, numbers: Sequence[int]) -> list[Row]: ...

    def batches(self) -> Iterator[list[Row]]: ...

    def records(self) -> Iterator[list[Any]]:
        """The `record` of every row, in batches."""


@dataclass(frozen=True)
class Query:
    """Which of a stage's tables is wanted."""

    slot: int
    tab: Tab
    page: int | None = None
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
    """The rows of a query or, if it is given, only those of a `selection` from the same stage."""

    def __init__(self, trace: Trace, query: Query, selection: Selection | None = None) -> None:
        self.trace, self.query = trace, query
        side: Side = "input" if query.tab == "input" else "output"
        self._selection = selection or Selection(query.slot, side, page=query.page)

    def __len__(self) -> int:
        return self._row_index.total

    def window(self, offset: int, limit: int) -> list[Row]:
        return self.at(range(len(self))[offset : offset + limit])

    def at(self, numbers: Sequence[int]) -> list[Row]:
        located = [self._row_index.locate(number) for number in numbers]
        found: dict[tuple[int, int], Row] = {}
        for part, group in groupby(sorted(located), lambda each: each[0]):
            here = list(group)
            found.update(zip(here, self._rows_in(part, [place for _, place in here]), strict=True))
        return [found[each] for each in located]

    def rows(self) -> list[Row]:
        return self.window(0, len(self))

    def batches(self) -> Iterator[list[Row]]:
        return map(self._rows_in, self._row_index.parts.tolist())

    def records(self) -> Iterator[list[Any]]:
        for part in self._row_index.parts.tolist():
            if self.query.tab in ("input", "output"):
                texts = self._selection.texts(self.trace.segments[part])
            else:
                texts = [row.content or b"{}" for row in self._rows_in(part)]
            yield parse_json(b"[" + b",".join(texts) + b"]")

    def row_number(self, part: int, position: int) -> int:
        """Which row of the input or output an event is."""
        earlier = self._selection.positions(self.trace.segments[part].events()).searchsorted(position)
        return int(self._row_index.starts[self._row_index.parts.searchsorted(part)] + earlier)

    @cached_property
    def _group_hashes(self) -> set[int]:
        return set() if self.query.group is None else set(group_rows(self.trace, self.query.group)["hash"].tolist())

    @cached_property
    def _row_index(self) -> RowIndex:
        query, index = self.query, self.trace.segment_index
        if query.tab == "logs":
            return RowIndex.of([0], [len(self._log_lines())])
        if query.tab not in OUTCOMES:
            return self._selection.row_index(self.trace)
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
            errors = group_rows(self.trace, query.group)
            parts = np.unique(errors["part"]).tolist()
            if not parts or not self._verdicts_in(parts[0]):
                # The group is another table's.
                parts = []
            elif len(self._group_hashes) == 1:
                return RowIndex.of(errors["part"], errors["count"])
        return RowIndex.of(parts, [len(self._verdicts_in(part)) for part in parts])

    def _parts_with_verdicts_of(self, page: int) -> list[int]:
        """The segments with verdicts on this page's records. A verdict can be segments after its event."""
        trace, slot = self.trace, self.query.slot
        ids = [np.empty(0, np.int32)]
        for part in parts_of_page(trace.segment_index.tallies[slot], page):
            events = trace.segments[part].events()
            ids.append(events["id"][(events["slot"] == slot) & (events["page"] == page)])
        holding = set(trace.segment_index.parts_holding(np.concatenate(ids)))
        return sorted(holding.intersection(trace.segment_index.parts_at([slot], OUTCOMES[self.query.tab])))

    def _rows_in(self, part: int, places: list[int] | None = None) -> list[Row]:
        """All of the part's rows, or those at `places`."""
        if self.query.tab == "logs":
            return _picked(self._log_lines(), places)
        if self.query.tab in OUTCOMES:
            verdicts = _picked(self._verdicts_in(part), places)
            return [_verdict_row(self.trace, part, at, verdict) for at, verdict in verdicts]
        segment = self.trace.segments[part]
        events, records, keys = segment.events(), segment.records(), segment.keys()
        positions = _picked(self._selection.positions_in(segment, events).tolist(), places)
        chosen = zip(positions, events[positions][["id", self._selection.side]].tolist(), strict=True)
        return [Row(part, at, keys.get(record_id), records[line], {}) for at, (record_id, line) in chosen]

    def _verdicts_in(self, part: int) -> list[tuple[int, dict[str, Any]]]:
        query = self.query
        return [
            (position, verdict)
            for position, verdict in enumerate(self.trace.segments[part].details("verdicts"))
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
        here = names_at(self.trace, self.query.slot)
        lines = (line for line in log_rows(self.trace) if line[:2] == here)
        shown = ("level", "message", "location", "page")
        return [
            Row(0, n, line.trace_key, None, {name: it for name in shown if (it := getattr(line, name)) is not None})
            for n, line in enumerate(lines)
        ]


def _picked(items: list[Any], places: list[int] | None) -> list[Any]:
    return items if places is None else [items[place] for place in places]


def _verdict_row(trace: Trace, part: int, position: int, verdict: dict[str, Any]) -> Row:
    if errors := verdict.get("errors"):
        own = {name: "; ".join(error[name] for error in errors) for name in ("code", "message")}
    else:
        own = {"reason": reason_text(verdict)}
    text = "null" if skips_retries(trace, verdict) else verdict.get("record", "null")
    return Row(part, position, verdict["key"], None if text == "null" else text.encode(errors="replace"), own)

"""One of a stage's tables. Turning its pages opens only the segments that hold them."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, NamedTuple, get_args

import pandas as pd

from celigo_nb.data.frames import as_fields, records_frame
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.results.records import Selection
from celigo_nb.results.tables import log_rows, names_at, record_of
from celigo_nb.results.trace import Trace

Tab = Literal["input", "output", "ignored", "errors", "dropped", "logs"]

OUTCOMES = {"ignored": "ignored", "errors": "failed", "dropped": "dropped"}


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
        return as_fields(json.loads(self.content)) if isinstance(self.content, bytes) else self.content


@dataclass(frozen=True)
class Query:
    slot: int
    tab: Tab
    page: int | None = None
    search: str = ""
    sort: str | None = None
    descending: bool = False
    message: str | None = None
    """Only errors that say this."""

    def __post_init__(self) -> None:
        if self.tab not in get_args(Tab):
            raise CeligoError(f'A stage has no table "{self.tab}". {suggest(str(self.tab), get_args(Tab))}')


class StageTable:
    def __init__(self, trace: Trace, query: Query) -> None:
        self._trace, self.query = trace, query
        self._selection = Selection(query.slot, "input" if query.tab == "input" else "output", page=query.page)

    def __len__(self) -> int:
        return self.unfiltered if self._order is None else len(self._order)

    @property
    def unfiltered(self) -> int:
        """How many rows there are before the search."""
        return self._starts[-1]

    def window(self, offset: int, limit: int) -> list[Row]:
        numbers = range(len(self))[offset : offset + limit]
        wanted = list(numbers) if self._order is None else [self._order[number] for number in numbers]
        found: dict[int, Row] = {}
        opened, rows = -1, list[Row]()
        for number in sorted(wanted):
            if (part := bisect_right(self._starts, number) - 1) != opened:
                opened, rows = part, self._rows_in(part)
            found[number] = rows[number - self._starts[part]]
        return [found[number] for number in wanted]

    def frame(self) -> pd.DataFrame:
        return records_frame([row.fields for row in self.window(0, len(self))])

    @cached_property
    def _starts(self) -> list[int]:
        parts = range(1 if self.query.tab == "logs" else len(self._trace.segments))
        return [0, *accumulate(map(self._count_in, parts))]

    @cached_property
    def _order(self) -> list[int] | None:
        """Row numbers after searching and sorting, which have to read every row once."""
        query = self.query
        if not query.search and query.sort is None:
            return None
        needle = query.search.casefold()
        rows = (row for part in range(len(self._starts) - 1) if self._holds_rows(part) for row in self._rows_in(part))
        kept = [
            (number, None if query.sort is None else _rank(row.fields.get(query.sort)))
            for number, row in enumerate(rows)
            if not needle or _mentions(row, needle)
        ]
        ranked = sorted(((rank, n) for n, rank in kept if rank), key=lambda pair: pair[0], reverse=query.descending)
        return [number for _, number in ranked] + [number for number, rank in kept if not rank]

    def _holds_rows(self, part: int) -> bool:
        return self._starts[part + 1] > self._starts[part]

    def _count_in(self, part: int) -> int:
        query = self.query
        if query.tab == "logs":
            return len(self._log_lines)
        segment = self._trace.segments[part]
        if query.tab not in OUTCOMES:
            return self._selection.count(segment)
        count: int = getattr(segment.tallies.get(query.slot), OUTCOMES[query.tab], 0)
        return len(self._rows_in(part)) if count and (query.page, query.message) != (None, None) else count

    def _rows_in(self, part: int) -> list[Row]:
        if self.query.tab == "logs":
            return self._log_lines
        if self.query.tab in OUTCOMES:
            return list(self._verdict_rows(part))
        segment = self._trace.segments[part]
        events, records, keys = segment.events(), segment.records(), segment.keys()
        positions = self._selection.positions(events)
        chosen = zip(positions.tolist(), events[positions][["id", self._selection.side]].tolist(), strict=True)
        return [Row(part, position, keys.get(record_id), records[line]) for position, (record_id, line) in chosen]

    def _verdict_rows(self, part: int) -> Iterator[Row]:
        query = self.query
        for position, verdict in enumerate(self._trace.segments[part].details("verdicts")):
            errors = verdict.get("errors", [])
            if (
                (verdict["slot"], verdict["outcome"]) == (query.slot, OUTCOMES[query.tab])
                and query.page in (None, verdict["page"])
                and (query.message is None or any(error["message"] == query.message for error in errors))
            ):
                yield Row(part, position, verdict["key"], _verdict_fields(verdict))

    @cached_property
    def _log_lines(self) -> list[Row]:
        here = names_at(self._trace, self.query.slot)
        lines = (line for line in log_rows(self._trace) if line[:2] == here)
        return [Row(0, n, None, {"level": line.level, "message": line.message}) for n, line in enumerate(lines)]


def _verdict_fields(verdict: dict[str, Any]) -> dict[str, Any]:
    """Why the record stopped, then the record's own fields."""
    if errors := verdict.get("errors"):
        own = {name: "; ".join(error[name] for error in errors) for name in ("code", "message")}
    else:
        own = {"reason": verdict["reason"]}
    record = record_of(verdict)
    fields = {} if record is None else as_fields(record)
    return own | {f"record.{name}" if name in own else name: value for name, value in fields.items()}


def _mentions(row: Row, needle: str) -> bool:
    """Values count, and field names do not."""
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


def _rank(value: Any) -> tuple[int, Any] | None:
    """Numbers, then text, then the rest. Rows without a value come last either way."""
    if value is None:
        return None
    if isinstance(value, int | float):
        return 0, value
    return (1, value.casefold()) if isinstance(value, str) else (2, json.dumps(value))

"""An account's errors: those that a pull brought, and what became of each when it was retried here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

from celigo_nb.data.redacted_tables import withholding
from celigo_nb.display.blocks import Cell, Report, Row, Tone, View, clipped, counted
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.trace.tables import as_frame

Result = Literal[
    "reproduced", "mended", "fails differently", "fails later", "left out", "not reproduced", "not retried"
]
Mask = Callable[[str], str]
"""Hides the values of pulled records in a message."""

_TONES: dict[Result, Tone] = {"reproduced": "error", "mended": "good", "not retried": "quiet"}
_MAX_GROUPS = 20
_MAX_IDS = 5
_MAX_MESSAGE = 300
_PRIVATE = "The records are private, so a notebook saves none, and their values are masked in messages."


class PulledRow(NamedTuple):
    error_id: int
    account_error_id: str
    step: str
    source: str
    code: str
    message: str
    occurred_at: str | None
    trace_key: str | None
    retry_data: Any
    why_no_data: str | None


class PulledErrors(Report):
    """The open errors that have been pulled for a `flow`. `ws.retry` and `ws.resolve` take it.

    Attributes:
        read, total: how many errors this pull read, and how many are open in the account.

    Example:
        ws.pull_errors("order_sync").read
    """

    def __init__(self, flow: str, rows: list[PulledRow], mask: Mask, read: int, total: int, notes: list[str]) -> None:
        self.flow, self.read, self.total = flow, read, total
        self._rows, self._mask, self._notes = rows, mask, notes

    @property
    def df(self) -> pd.DataFrame:
        """A row for each error, with its exact `message` and `retry_data`, as in `ws.pull_errors("order_sync").df`."""
        return as_frame(PulledRow, self._rows)

    def _view(self) -> View:
        view = View()
        view.line("Pulled", f"{self.read:,} of {counted(self.total, 'open error')} of", Cell(self.flow, "strong"))
        for note in self._notes:
            view.line(note)
        groups: dict[tuple[str, ...], list[PulledRow]] = defaultdict(list)
        for row in self._rows:
            groups[row.step, row.source, self._mask(row.code), self._mask(row.message)].append(row)
        if not groups:
            return view
        table: list[Row] = []
        for texts, rows in _largest(groups):
            with_data = sum(row.retry_data is not None for row in rows)
            records = Cell(with_data, "plain" if with_data == len(rows) else "warning")
            table.append([len(rows), records, *(clipped(text, _MAX_MESSAGE) for text in texts), _ids(rows)])
        view.table(["Errors", "Records", "Step", "Source", "Code", "Message", "error_id"], table)
        _note_unlisted(view, len(groups))
        for reason, count in Counter(row.why_no_data for row in self._rows if row.why_no_data).items():
            view.line(Cell(f"No retry data for {counted(count, 'error')}.", "warning"), reason)
        view.note(f"{_PRIVATE} Ask for them with .df.")
        return view


class ReproductionRow(NamedTuple):
    error_id: int
    step: str
    trace_key: str | None
    result: Result
    account_message: str
    message: str | None
    location: str | None
    why: str | None


class Reproduction(NamedTuple):
    """What a retry made of each pulled error."""

    rows: Sequence[ReproductionRow] = ()
    mask: Mask = str

    def frame(self) -> pd.DataFrame:
        return as_frame(ReproductionRow, self.rows)

    def view(self) -> View:
        view = View()
        if not self.rows:
            view.line("This run retried no error that was pulled from an account.")
            return view
        totals = Counter(row.result for row in self.rows).most_common()
        results = ", ".join(f"{count:,} {result}" for result, count in totals)
        view.line(Cell(f"{counted(len(self.rows), 'error')} from the account:", "strong"), results)
        groups: dict[tuple[str, ...], list[ReproductionRow]] = defaultdict(list)
        for row in self.rows:
            messages = self.mask(row.account_message), self.mask(row.message or "")
            groups[row.step, row.result, *messages, row.location or "", row.why or ""].append(row)
        for (step, _, theirs, ours, location, why), rows in _largest(groups):
            result = Cell(f"{len(rows):,} {rows[0].result}", _TONES.get(rows[0].result, "warning"))
            here = clipped(ours, _MAX_MESSAGE) + f" ({location})" * bool(location)
            lines = [f"Account: {clipped(theirs, _MAX_MESSAGE)}", f"Here:    {here}" * bool(here), why]
            view.notice([result, f"at {step}", Cell(f"(error_id {_ids(rows)})", "quiet")], *filter(None, lines))
        _note_unlisted(view, len(groups))
        view.note(f"{_PRIVATE} run.reproduction has a row for each error.")
        return view


def without_pulled_records(errors: pd.DataFrame, pulls: set[int], mask: Mask) -> pd.DataFrame:
    """`open_errors()`, which displays without its keys and records while it holds some of the runs `pulls`."""

    def view() -> View:
        shown, rows = View(), []
        for error in errors.head(_MAX_GROUPS).to_dict("records"):
            origin = "the account" if error["run"] in pulls else f"run {error['run']}"
            said = (clipped(mask(error[name]), _MAX_MESSAGE) for name in ("code", "message"))
            rows.append([str(error["error_id"]), error["flow"], origin, error["step"], *said])
        shown.table(["error_id", "Flow", "From", "Step", "Code", "Message"], rows)
        shown.note(f"Showing {len(rows)} of {counted(len(errors), 'error')}. {_PRIVATE} Ask for them by column.")
        return shown

    return withholding(FrameWithView.of(errors, view, labels=1), ["trace_key", "message", "retry_data"])


def _largest(groups: dict[tuple[str, ...], list[Any]]) -> Iterable[tuple[tuple[str, ...], list[Any]]]:
    """The largest groups, step by step. A group's first text is its step."""
    largest = sorted(groups.items(), key=lambda group: -len(group[1]))[:_MAX_GROUPS]
    steps = list(dict.fromkeys(texts[0] for texts, _ in largest))
    return sorted(largest, key=lambda group: steps.index(group[0][0]))


def _note_unlisted(view: View, kinds: int) -> None:
    if kinds > _MAX_GROUPS:
        view.note(f"Showing {_MAX_GROUPS} of {kinds:,} kinds.")


def _ids(rows: Sequence[PulledRow | ReproductionRow]) -> str:
    return ", ".join([str(row.error_id) for row in rows[:_MAX_IDS]] + ["…"] * (len(rows) > _MAX_IDS))

"""A run's records as users get them: `Records`, and those of one stage."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from celigo_nb.data.frames import as_fields
from celigo_nb.data.redacted_tables import withholding
from celigo_nb.display.blocks import WITHHELD, Cell, View, clipped, clipped_json, counted
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.display.notebook import LiveReport
from celigo_nb.display.profile.report import Profile, profile
from celigo_nb.display.protocol import AboutRecords
from celigo_nb.display.stage_changes import changes_view
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.redactor import redactor
from celigo_nb.trace.clauses import ClauseGroup, clause_groups
from celigo_nb.trace.element_rows import keys_in
from celigo_nb.trace.matching import Matcher, RuleEngine
from celigo_nb.trace.record_table import RecordTable, TableOptions
from celigo_nb.trace.records import RecordSequence, Selection, fields_of
from celigo_nb.trace.stage_changes import FieldChange, StageChanges
from celigo_nb.trace.stage_table import Query, StageTable, Tab
from celigo_nb.trace.tables import as_frame, names_at
from celigo_nb.trace.trace import Trace

_MAX_ROWS = 10
_MAX_COLUMNS = 20
_MAX_CHARACTERS = 60
_MIN_MEMBER_CHARACTERS = 8


class Records(RecordSequence, LiveReport):
    """A lazy sequence of exact JSON records. Each read gives new objects, so changing one changes nothing in the run.

    Example:
        records = run.sent("erp")
        records[0], len(records), records.df
    """

    def __init__(self, trace: Trace, selection: Selection, title: str, engine: RuleEngine) -> None:
        super().__init__(trace, selection, title)
        self._engine = engine
        self._remark: str | None = None

    def where(self, condition: str | list[Any]) -> Self:
        """The records that the platform's filter would keep. Their display says if it fails any, or a field is unknown.

        Args:
            condition: as a filter is written in a flow cell, or the platform's rules as a list.

        Example:
            run.output("shop").where("total > 100").df
        """
        trace, selection = self._trace, self._selection
        matcher = Matcher(self._engine, trace, selection.slot, fields_of(trace, selection))
        found = matcher.match(condition)
        narrowed = self._narrowed(selection.keeping(trace, found.kept), f"where {condition}")
        narrowed._remark = found.remark or matcher.unknown_field(condition) or self._remark  # noqa: SLF001
        return narrowed

    def profile(self, *, key: str | None = None) -> Profile:
        """What they hold at each path, and what would trip a flow, as in `run.sent().profile()`.

        Args:
            key: the field that should differ in every record, if it is not the platform's default, such as `id`.
        """
        return profile(self, key=key)

    def explode(self, path: str) -> pd.DataFrame:
        """A row for each element of an array, with its record's `trace_key`. A lone value counts as one element.

        Args:
            path: the array, such as `lines` or `lines[*].taxes`.

        Example:
            run.output("shop").explode("lines")
        """
        keys_in(path)
        return self.table(explode=path)

    def table(
        self,
        *,
        where: str = "",
        explode: str | None = None,
        element_where: str = "",
        expand: Sequence[str] = (),
        search: str = "",
        sort: str | None = None,
        descending: bool = False,
    ) -> pd.DataFrame:
        """The records as their live table shows them, with their `trace_key`.

        Args:
            where: keep the records that a filter with this condition would keep.
            explode: the path of an array, whose elements become the rows.
            element_where: keep the elements that meet this condition.
            expand: the paths of objects whose fields become columns.
            search: keep the rows with this text in a value or the trace key, in any case.
            sort: the column to sort by.
            descending: sort from the largest down.

        Example:
            run.output("shop").table(where="id > 1010", sort="placedAt")
        """
        rows = StageTable(self._trace, Query(self._selection.slot, self._selection.side), self._selection)
        options = TableOptions(where, explode, element_where, expand, search, sort, descending)
        return RecordTable(rows, self._engine).frame(options)

    def _has_live_view(self) -> bool:
        return bool(self)

    def _live_view(self) -> Any:
        from celigo_nb.display.explorer.widget import RecordsTable

        about = AboutRecords(self.title, self._remark, len(self), self._selection.slot, self._selection.side)
        return RecordsTable(self, self._trace, self._engine, self._selection, about)

    def _view(self) -> View:
        view = View()
        view.line(Cell(counted(len(self), "record"), "strong"), self.title)
        if self._remark:
            view.notice([self._remark])
        add_records(view, self, _MAX_ROWS)
        return view


def add_records(view: View, records: RecordSequence, most: int) -> None:
    """Adds a table of the first `most` records."""
    if not records:
        return
    if records.from_private_mock:
        view.note(f"{WITHHELD} Ask for them with .df.")
        return
    # A cell alone no longer says which field it came from, so secret fields are masked here.
    rows = [as_fields(redactor.value(record)) for record in records[:most]]
    fields = list(dict.fromkeys(name for row in rows for name in row))
    if shown := fields[:_MAX_COLUMNS]:
        cells = [[_cell(row[name]) if name in row else "" for name in shown] for row in rows]
        view.table([clipped(name, _MAX_CHARACTERS) for name in shown], cells, wraps=False)
    limits = [f"{len(rows)} of {len(records):,} records"] if len(rows) < len(records) else []
    limits += [f"{len(shown)} of {len(fields):,} fields"] if len(shown) < len(fields) else []
    if limits:
        view.note(f"Showing {' and '.join(limits)}; .df has them all.")


def _cell(value: Any) -> Cell:
    if isinstance(value, str) and value:
        return Cell(clipped(value, _MAX_CHARACTERS))
    return Cell(_outline(value, _MAX_CHARACTERS), "quiet" if value in (None, "") else "plain")


def _outline(value: Any, room: int) -> str:
    """JSON that fits the room. Where it is too long it is cut between members, and says how many are left out."""
    if not value or not isinstance(value, dict | list) or len(json.dumps(value, ensure_ascii=False)) <= room:
        return clipped_json(value, max(room, _MIN_MEMBER_CHARACTERS))
    is_object = isinstance(value, dict)
    names = (f"{clipped_json(key, room)}: " if is_object else "" for key in value)
    shown: list[str] = []
    room -= len(f"[, +{len(value):,} more]") if len(value) > 1 else len("[]")
    for name, member in zip(names, value.values() if isinstance(value, dict) else value, strict=True):
        if room - len(name) < _MIN_MEMBER_CHARACTERS:
            break
        part = name + _outline(member, room - len(name))
        # Only the first member may be cut.
        if shown and part != name + json.dumps(member, ensure_ascii=False):
            break
        shown.append(part)
        room -= len(part) + len(", ")
    if left_out := len(value) - len(shown):
        shown.append(f"+{left_out:,} more" if shown else "…")
    return ("{%s}" if is_object else "[%s]") % ", ".join(shown)


@dataclass(frozen=True, repr=False)
class StageRecords:
    """The records at one stage of a run, as in `run.stage("erp", "mapping")`."""

    _trace: Trace
    _slot: int
    _engine: RuleEngine

    @property
    def input(self) -> Records:
        """The records that went into the stage, as in `run.stage("erp", "mapping").input.df`."""
        return Records(self._trace, Selection(self._slot, "input"), f"into {self._title}", self._engine)

    @property
    def output(self) -> Records:
        """The records that came out of the stage, as in `run.stage("erp", "mapping").output.df`."""
        return Records(self._trace, Selection(self._slot, "output"), f"out of {self._title}", self._engine)

    @property
    def changes(self) -> pd.DataFrame:
        """The fields that the stage added, removed, retyped or changed, as in `run.stage("erp", "mapping").changes`."""
        found = StageChanges(self._trace, self._slot)
        table, is_private = as_frame(FieldChange, (row for row, _ in found.rows())), self.output.from_private_mock
        view = changes_view(found, self._title, WITHHELD if is_private else None)
        shown = FrameWithView.of(table, lambda: view, labels=table.shape[1])
        return withholding(shown, ["field", "trace_key"] * is_private)

    def table(
        self,
        name: Tab,
        *,
        page: int | None = None,
        where: str = "",
        explode: str | None = None,
        element_where: str = "",
        expand: Sequence[str] = (),
        search: str = "",
        sort: str | None = None,
        descending: bool = False,
        message: str | None = None,
        group: int | None = None,
        clause: str | None = None,
    ) -> pd.DataFrame:
        """One of the stage's tables, as the explorer shows it.

        Args:
            name: `input`, `output`, `ignored`, `errors`, `dropped` or `logs`.
            page: keep the records of this page, counted from 0.
            where: keep the records that a filter with this condition would keep.
            explode: the path of an array, whose elements become the rows.
            element_where: keep the elements that meet this condition.
            expand: the paths of objects whose fields become columns.
            search: keep the rows with this text in a value or the trace key, in any case.
            sort: the column to sort by.
            descending: sort from the largest down.
            message: keep the errors with exactly this message.
            group: keep the errors of this line in the explorer's list, counted from 0.
            clause: keep the ignored records that this clause stopped, as `run.ignored` has it.

        Example:
            run.stage("shop", "read").table("output", sort="id", descending=True)
        """
        stopped = None if clause is None else self._stopped_by(clause, name)
        rows = StageTable(self._trace, Query(self._slot, name, page, message, group, clause=stopped))
        options = TableOptions(where, explode, element_where, expand, search, sort, descending)
        return RecordTable(rows, self._engine).frame(options)

    def _stopped_by(self, clause: str, table: Tab) -> ClauseGroup:
        if table != "ignored":
            raise CeligoError(f'clause narrows the table "ignored", not "{table}".')
        groups = {each.text: each for each in clause_groups(self._trace, self._engine.run_plan, self._slot)}
        if clause not in groups:
            raise CeligoError(f"No record was ignored here by the clause {clause}. {suggest(str(clause), groups)}")
        return groups[clause]

    @property
    def _title(self) -> str:
        step, stage = names_at(self._trace, self._slot)
        return f"{stage} of {step}"

    def __repr__(self) -> str:
        return f"<{self._title}: {len(self.input):,} records in .input and {len(self.output):,} in .output>"

"""Answers the questions about a table: a page of its rows, and the summaries of its columns."""

import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from celigo_nb.collector import collector_paused
from celigo_nb.data.frames import as_fields
from celigo_nb.data.path_texts import path_label
from celigo_nb.display import protocol
from celigo_nb.display.explorer.column_summaries import WholeColumn, needs_parentheses, whole_column
from celigo_nb.display.explorer.expressions import literal, option_arguments, run_expression, subject_arguments
from celigo_nb.display.explorer.values import MAX_COLUMNS, nested_cell
from celigo_nb.flows.cells.yaml_writing import for_cell
from celigo_nb.flows.plan.model import HookStage, ResponseMapping, Transform
from celigo_nb.redactor import redactor
from celigo_nb.trace.clauses import ClauseGroup
from celigo_nb.trace.matching import Mask, RuleEngine
from celigo_nb.trace.patterns import Subject, compared_records
from celigo_nb.trace.record_table import RecordTable, TableColumn, TableOptions
from celigo_nb.trace.records import Selection
from celigo_nb.trace.stage_table import OUTCOMES, Query, Row, StageTable
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace

_ADDING_FIELDS = HookStage | Transform | ResponseMapping
_MAX_ROWS = 100
_MAX_ROWS_READ_AT_ONCE = 2000
_TURN_SECONDS = 0.15
"""How long summaries may keep the kernel from other questions."""


@dataclass
class _OpenTable:
    table: RecordTable
    among: protocol.PatternSource | None
    columns: dict[object, WholeColumn] = field(default_factory=dict)
    work: tuple[object, Iterator[int]] | None = None
    """The summaries that are being made, and what they are for."""


_recent: deque[_OpenTable] = deque(maxlen=2)
"""A table's columns can be large, so only the last that were asked about, in any output, keep theirs."""


class TableAnswers:
    """`python_for` writes the Python for a table. With a `selection`, the only table is that of its records."""

    def __init__(
        self,
        trace: Trace,
        engine: RuleEngine,
        python_for: Callable[[Query, TableOptions], str],
        clauses_at: Callable[[int], Sequence[ClauseGroup]] = lambda _: (),
        selection: Selection | None = None,
        run: object = None,
    ) -> None:
        self._trace, self._engine, self._python_for, self._selection = trace, engine, python_for, selection
        self._clauses_at, self._run = clauses_at, run
        self._last: Callable[[], _OpenTable | None] = lambda: None
        self._fields_by_slot: dict[int, set[str]] = {}

    def table(self, question: protocol.TableQuestion) -> protocol.Table:
        whole, options = self._open(question).table, _options(question)
        table, (kept, remark), query = whole.shown(options), whole.kept(options), whole.stage.query
        numbers, offset = table.numbers(options, kept), question["offset"]
        window = table.rows.at([int(each) for each in numbers[offset : offset + min(question["limit"], _MAX_ROWS)]])
        columns, count = self._columns(table, question, window)
        among, options = question.get("among"), _in_effect(table, options)
        return protocol.Table(
            where_for_cell=for_cell(options.where),
            element_where_for_cell=for_cell(options.element_where),
            columns=[column.name for column in columns],
            paths=[None if column.is_own else path_label(column.keys) for column in columns],
            column_count=count,
            rows=[_table_row(row, columns, is_secret=table.is_secret) for row in window],
            total=len(numbers),
            unfiltered=len(table.rows),
            remark=remark,
            pages=None if query.tab == "logs" or self._selection or among else self._pages(query.slot),
            expression=self._python_among(among, query, options) if among else self._python_for(query, options),
        )

    def _python_among(self, among: protocol.PatternSource, query: Query, options: TableOptions) -> str:
        subject = subject_arguments(subject_of(self._trace, among["question"]))
        source = literal(names_at(self._trace, query.slot)[0])
        records = f"{run_expression(self._run)}.pattern_records({subject}, source={source})"
        return f"{records}.table({', '.join(option_arguments(options))})"

    @collector_paused()
    def summaries(self, question: protocol.TableQuestion) -> protocol.Summaries | protocol.RowsRead:
        """Works for a moment only, so that a large table stays usable. The view asks until the work is done."""
        opened, options = self._open(question), _options(question)
        table = opened.table.shown(options)
        purpose = options.explode, options.expanded, question.get("columnOffset", 0), redactor.harmless_names
        if opened.work is None or opened.work[0] != purpose:
            opened.work = purpose, self._summarizing(opened, table, question)
        due = time.monotonic() + _TURN_SECONDS
        for done in opened.work[1]:
            if time.monotonic() > due:
                return protocol.RowsRead(done, len(table.rows))

        @cache
        def kept_by(condition: str) -> Mask | None:
            changed = (
                replace(options, element_where=condition) if options.explode else replace(options, where=condition)
            )
            return opened.table.kept(changed)[0]

        columns, count = self._columns(table, question)
        condition = options.element_where if options.explode else options.where
        narrowed = [_whole(opened, table, each, options).narrowed(condition, kept_by) for each in columns]
        return protocol.Summaries(narrowed, count, needs_parentheses(condition))

    def _summarizing(self, opened: _OpenTable, table: RecordTable, question: protocol.TableQuestion) -> Iterator[int]:
        options, first = _options(question), table.rows.at(range(len(table.rows))[:_MAX_ROWS])
        yield from table.reading(self._columns(table, question, first)[0], options)
        # Reading may have found columns that the first rows lack.
        columns, _ = self._columns(table, question)
        yield from table.reading(columns, options)
        for column in columns:
            _whole(opened, table, column, options)
            yield len(table.rows)

    def _open(self, question: protocol.TableQuestion) -> _OpenTable:
        tab = question["tab"]
        page, group = None if tab == "logs" else question.get("page"), question.get("group")
        clause = self._clauses_at(question["slot"])[question["clause"]] if "clause" in question else None
        query = Query(question["slot"], tab, page=page, group=group if tab == "errors" else None, clause=clause)
        opened, among = self._last(), question.get("among")
        if opened is None or opened.table.stage.query != query or opened.among != among:
            selection = self._selection
            if among:
                selection = compared_records(self._trace, subject_of(self._trace, among["question"]))[among["source"]]
            opened = _OpenTable(RecordTable(StageTable(self._trace, query, selection), self._engine), among)
            self._last = weakref.ref(opened)
        if not (_recent and _recent[-1] is opened):
            _recent.append(opened)
        return opened

    def _columns(
        self, table: RecordTable, question: protocol.TableQuestion, sample: list[Row] | None = None
    ) -> tuple[list[TableColumn], int]:
        """Those in sight, and how many there are. A large table goes by the `sample` until all rows have been read."""
        options, slot = _options(question), question["slot"]
        columns = table.columns(options, sample if len(table.rows) > _MAX_ROWS_READ_AT_ONCE else None)
        adds_fields = question["tab"] == "output" and isinstance(self._trace.slots[slot][1], _ADDING_FIELDS)
        if adds_fields and not options.explode and not self._selection:
            # What the stage added would otherwise be out of sight, on the right.
            columns.sort(key=lambda column: column.keys[0] in self._input_fields(slot))
        return columns[question.get("columnOffset", 0) :][:MAX_COLUMNS], len(columns)

    def _input_fields(self, slot: int) -> set[str]:
        if slot not in self._fields_by_slot:
            first = StageTable(self._trace, Query(slot, "input")).window(0, _MAX_ROWS)
            self._fields_by_slot[slot] = {name for row in first for name in as_fields(row.record)}
        return self._fields_by_slot[slot]

    def _pages(self, slot: int) -> tuple[int, int] | None:
        tallies = self._trace.segment_index.tallies[slot]
        seen = tallies["last_page"] >= 0
        return (int(tallies["first_page"][seen].min()), int(tallies["last_page"].max())) if seen.any() else None


def subject_of(trace: Trace, question: protocol.PatternsQuestion) -> Subject:
    step, stage = names_at(trace, question["slot"])
    return Subject(OUTCOMES[question["tab"]], step, stage, question.get("group"))


def _options(question: protocol.TableQuestion) -> TableOptions:
    sort = question.get("sort")
    return TableOptions(
        where=question.get("where", ""),
        explode=question.get("explode"),
        element_where=question.get("elementWhere", ""),
        expand=question.get("expand", []),
        search=question.get("search", "").strip(),
        sort=sort["column"] if sort else None,
        descending=bool(sort and sort.get("descending")),
    )


def _in_effect(table: RecordTable, options: TableOptions) -> TableOptions:
    """The view may still sort by, or open, a column that another page had. In Python that would be refused."""
    if options.sort and options.sort not in (each.name for each in table.columns(options)):
        options = replace(options, sort=None)
    if options.expand and len(table.rows) <= _MAX_ROWS_READ_AT_ONCE:
        options = replace(options, expand=[path for path in options.expand if not table.lacks_field(path)])
    return options


def _whole(opened: _OpenTable, table: RecordTable, column: TableColumn, options: TableOptions) -> WholeColumn:
    key = options.explode, column, redactor.harmless_names
    if key not in opened.columns:
        opened.columns[key] = whole_column(table, column)
    return opened.columns[key]


def _table_row(row: Row, columns: list[TableColumn], *, is_secret: bool) -> protocol.TableRow:
    fields = as_fields(row.record)
    cells = [nested_cell(row.own if each.is_own else fields, each.keys, is_secret=is_secret) for each in columns]
    return protocol.TableRow(f"{row.part}:{row.position}", row.key, cells)

"""A table of records as users work on it: narrowed, searched, sorted, and with its nested fields opened."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from celigo_nb.collector import collector_paused
from celigo_nb.data.columns import Container, Numbers
from celigo_nb.data.field_values import FieldValues, Keys, RecordFields
from celigo_nb.data.frames import as_fields, records_frame
from celigo_nb.data.path_texts import path_label
from celigo_nb.data.redacted_tables import RedactedFrame, withholding
from celigo_nb.data.summaries import ABSENT
from celigo_nb.data.values import sorted_by_value
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import LABEL_FIELDS, LABELED_FIELDS
from celigo_nb.trace.element_rows import ElementRows, keys_in
from celigo_nb.trace.matching import Mask, Matcher, RuleEngine
from celigo_nb.trace.stage_table import KEY_COLUMN, Row, RowSource, StageTable
from celigo_nb.trace.tables import NO_RECORD_DATA


@dataclass(frozen=True)
class TableOptions:
    """As the arguments of `Records.table`."""

    where: str = ""
    explode: str | None = None
    element_where: str = ""
    expand: Sequence[str] = ()
    search: str = ""
    sort: str | None = None
    descending: bool = False

    @property
    def expanded(self) -> list[Keys]:
        """The keys of the objects whose fields are columns, those that lead to them included."""
        paths = [self.expand] if isinstance(self.expand, str) else self.expand
        every = [tuple("*" if key is None else key for key in keys_in(path)) for path in paths]
        return list(dict.fromkeys(keys[:end] for keys in every for end in range(1, len(keys) + 1)))


class TableColumn(NamedTuple):
    name: str
    keys: Keys
    is_own: bool = False
    """It is one of the table's own, such as an error's message, and no field of the record."""

    def value_in(self, own: dict[str, Any], fields: dict[str, Any]) -> Any:
        value: Any = own if self.is_own else fields
        for key in self.keys:
            value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
        return value


_KEY = TableColumn(KEY_COLUMN, (KEY_COLUMN,), is_own=True)


class RecordTable:
    """The rows of a stage's table, or the elements in them. It keeps what it has read for the next question."""

    def __init__(self, stage: StageTable, engine: RuleEngine, elements: ElementRows | None = None) -> None:
        self.stage, self._engine, self._elements = stage, engine, elements
        self.rows: RowSource = stage if elements is None else elements
        rows, has_own = self.rows, stage.query.tab not in ("input", "output")
        self.fields = RecordFields(rows.records, len(rows))
        own = (lambda: ([row.own for row in batch] for batch in rows.batches())) if has_own else list
        self._own_fields = RecordFields(own, len(rows))
        self._matcher = Matcher(engine, stage.trace, stage.query.slot, self.fields)
        self.is_private = stage.query.slot in stage.trace.private_slots
        self.is_secret = elements is not None and redactor.is_secret(path_label(elements.keys))
        """Whether its rows are the elements of a secret, which their own fields no longer tell."""
        self._exploded: tuple[str, RecordTable] | None = None
        self._found: tuple[str, Mask] | None = None
        self._sorted: tuple[tuple[TableColumn, bool], Numbers] | None = None

    def shown(self, options: TableOptions) -> "RecordTable":
        """This table or, if the options explode it, that of the elements."""
        if options.explode is None:
            return self
        if self._exploded is None or self._exploded[0] != options.explode:
            elements = ElementRows(self.rows, options.explode)
            self._exploded = options.explode, RecordTable(self.stage, self._engine, elements)
        return self._exploded[1]

    def kept(self, options: TableOptions) -> tuple[Mask | None, str | None]:
        """Which rows of `shown` are left, or None for all; and a remark on a condition that goes wrong."""
        if options.element_where and options.explode is None:
            raise CeligoError("element_where tests the elements of an array, so name one with explode.")
        table, masks, remark = self.shown(options), [], None
        for tested, condition in ((self, options.where), (table, options.element_where)):
            if condition:
                found = tested._matcher.match(condition)  # noqa: SLF001
                masks.append(found.kept if tested is table else found.kept[table.owners])
                remark = remark or found.remark or tested.unknown_field(condition)
        if needle := _spaced(options.search):
            masks.append(table.mentioning(needle))
        return np.logical_and.reduce(masks) if masks else None, remark

    def unknown_field(self, condition: str) -> str | None:
        self._own_fields.read([], [()])
        return self._matcher.unknown_field(condition, [KEY_COLUMN, *self._own_fields.names[()]])

    @property
    def owners(self) -> Numbers:
        """For each row, the number of its record's row in the stage's table."""
        return np.arange(len(self.rows)) if self._elements is None else self._elements.owners

    def numbers(self, options: TableOptions, kept: Mask | None) -> Sequence[int] | Numbers:
        """The numbers of the kept rows, in the order to show them."""
        column = options.sort and next((each for each in self.columns(options) if each.name == options.sort), None)
        column = _KEY if options.sort == KEY_COLUMN else column
        if not column:
            return range(len(self.rows)) if kept is None else np.flatnonzero(kept)
        if self._sorted is None or self._sorted[0] != (column, options.descending):
            order = _order(self.values(column), descending=options.descending)
            self._sorted = (column, options.descending), order
        return self._sorted[1] if kept is None else self._sorted[1][kept[self._sorted[1]]]

    def mentioning(self, needle: str) -> Mask:
        if self._found is None or self._found[0] != needle:
            rows = chain.from_iterable(self.rows.batches())
            self._found = needle, np.fromiter((_mentions(row, needle) for row in rows), bool)
        return self._found[1]

    def columns(self, options: TableOptions, sample: list[Row] | None = None) -> list[TableColumn]:
        """The columns of all rows. If those are yet to be read, a `sample` of the rows can stand in."""
        objects, fields, own = [(), *options.expanded], self.fields, self._own_fields
        if sample is not None and not (own.names and all(each in fields.names for each in objects)):
            fields = RecordFields(lambda: [[row.record for row in sample]], len(sample))
            own = RecordFields(lambda: [[row.own for row in sample]], len(sample))
        fields.read([], objects)
        own.read([], [()])

        def opened(parent: Keys) -> Iterator[Keys]:
            for keys in ((*parent, name) for name in fields.names[parent]):
                has_columns = keys in objects and fields.names[keys]
                # Where some records have a plain value in place of the object, that keeps its column.
                if not has_columns or keys in fields.mixed:
                    yield keys
                if has_columns:
                    yield from opened(keys)

        columns = {name: TableColumn(name, (name,), is_own=True) for name in own.names[()]}
        plain = {name for name in fields.names[()] if name not in columns and name != KEY_COLUMN}
        for keys in opened(()):
            name = path_label(keys) if keys[1:] else keys[0]
            while name in columns or name == KEY_COLUMN or (name in plain and keys != (name,)):
                name = f"record.{name}"
            columns[name] = TableColumn(name, keys)
        return list(columns.values())

    def reading(self, columns: list[TableColumn], options: TableOptions) -> Iterator[int]:
        """Reads these columns, and the names of all, in short turns. Each gives the number of rows read."""
        paths = [(), *(column.keys for column in columns if not column.is_own)]
        yield from self.fields.reading(paths, [(), *options.expanded])
        yield from self._own_fields.reading([column.keys for column in columns if column.is_own], [()])

    def keys_read(self, column: TableColumn) -> Keys:
        """Where a condition finds a column. The column `rows` of grouped records is the record itself."""
        if column.keys == ("rows",):
            records = self.fields.read([()])[0].values
            if not any(type(each) is Container and each.type == "object" for each in records):
                return ()
        return column.keys

    def values(self, column: TableColumn) -> FieldValues:
        if column is _KEY:
            keys = [{KEY_COLUMN: row.key} for batch in self.rows.batches() for row in batch]
            return RecordFields(lambda: [keys], len(keys)).read([column.keys])[0]
        if column.is_own:
            return self._own_fields.read([column.keys])[0]
        return self.fields.read([self.keys_read(column)])[0]

    def holds_secrets(self, column: TableColumn) -> bool:
        """By its name or, as for a header's `value`, by the name that stands beside it in any record."""
        keys = column.keys
        beside = [(*keys[:at], label) for at, key in enumerate(keys) if key in LABELED_FIELDS for label in LABEL_FIELDS]
        names = [*keys, *(name for each in self.fields.read(beside) for name in each.values if isinstance(name, str))]
        return self.is_secret or any(map(redactor.is_secret, names))

    @collector_paused()
    def frame(self, options: TableOptions) -> pd.DataFrame:
        table, (kept, _) = self.shown(options), self.kept(options)
        columns = table.columns(options)
        if options.explode is not None and not len(table.rows) and (problem := self.lacks_field(options.explode)):
            raise CeligoError(problem)
        for path in [options.expand] if isinstance(options.expand, str) else options.expand:
            if problem := table.lacks_field(path):
                raise CeligoError(problem)
        names = [KEY_COLUMN, *(column.name for column in columns)]
        if options.sort and len(table.rows) and options.sort not in names:
            advice = "" if self.is_private else suggest(str(options.sort), names)
            raise CeligoError(f'The table has no column "{options.sort}" to sort by. {advice}'.strip())
        rows = table.rows.at(np.asarray(table.numbers(options, kept), np.intp).tolist())
        contents = ((row.own, as_fields(row.record)) for row in rows)
        cells = ([(column.name, column.value_in(*each)) for column in columns] for each in contents)
        frame = records_frame([{name: value for name, value in row if value is not ABSENT} for row in cells])
        frame = RedactedFrame(frame.reindex(columns=[column.name for column in columns]))
        if self.stage.query.tab != "logs":
            frame.insert(0, KEY_COLUMN, pd.Series([row.key for row in rows], dtype=object))
        if self.is_private:
            harmless = {column.name for column in columns if column.is_own} & NO_RECORD_DATA
            return withholding(frame, set(frame.columns) - harmless)
        # A frame masks a column by its name, which for these no longer tells.
        apart = (each for each in columns if table.is_secret or (each.keys[1:] and not redactor.is_secret(each.name)))
        hidden = [each.name for each in apart if table.holds_secrets(each)]
        return withholding(frame, hidden) if hidden else frame

    def lacks_field(self, path: str) -> str | None:
        """Says so if no record has the path, as a typo would otherwise look like empty arrays or objects."""
        keys = keys_in(path)
        leading = tuple(key for key in keys[: keys.index(None) if None in keys else None] if key is not None)
        self.fields.read([], [leading[:end] for end in range(len(leading) + 1)])
        for end, key in enumerate(leading if len(self.rows) else ()):
            names = self.fields.names[leading[:end]]
            if key not in names and path not in names and not key.isdecimal():
                advice = "To enter an array, write [*] after its name." if end and not names else ""
                advice = advice or ("" if self.is_private else suggest(key, names))
                return f'No record has the field "{path}". {advice}'.strip()
        return None


def _order(column: FieldValues, *, descending: bool) -> Numbers:
    pairs = ((at, value) for at, value in enumerate(column.values) if value is not ABSENT and value is not None)
    ranked = sorted_by_value(pairs, descending=descending)
    ranks = np.full(len(column.values), len(ranked))
    ranks[ranked] = np.arange(len(ranked))
    return np.argsort(ranks[column.codes], kind="stable")


def _spaced(text: str) -> str:
    """In one case, with no spaces round it and single ones inside."""
    return " ".join(text.casefold().split())


def _mentions(row: Row, needle: str) -> bool:
    """Whether the row's key or any of its values holds the text. Field names do not count."""
    waiting: list[Any] = [row.key or "", row.own]
    if row.content and (b"\\" in row.content or needle.partition(" ")[0] in row.content.decode().casefold()):
        waiting.append(row.record)
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif needle in _spaced(value if isinstance(value, str) else json.dumps(value)):
            return True
    return False

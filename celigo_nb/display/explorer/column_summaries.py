"""The summaries above a table's columns, and what a click on one of their bars does to its condition."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.data.columns import Container
from celigo_nb.data.path_texts import as_condition
from celigo_nb.data.summaries import ABSENT, ColumnSummary, summarize
from celigo_nb.display.protocol import ChosenBar, SummarizedColumn
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.trace.matching import Mask, clauses_of
from celigo_nb.trace.record_table import RecordTable, TableColumn


class WholeColumn(NamedTuple):
    """A column's summary from all rows, which no condition changes."""

    name: str
    summary: ColumnSummary
    bar_of_row: NDArray[np.uint8]
    containers: list[str]

    def narrowed(self, condition: str, kept_by: Callable[[str], Mask | None]) -> SummarizedColumn:
        """A click puts its bar in place of the column's chosen one, so the counts leave that one's clauses out."""
        chosen = _chosen_bar(self.summary, condition)
        kept = kept_by(condition[: chosen.start] + condition[chosen.end :] if chosen else condition)
        counts = None if kept is None else np.bincount(self.bar_of_row[kept], minlength=len(self.summary.bars)).tolist()
        return SummarizedColumn(self.name, self.summary, counts, chosen, self.containers)


def whole_column(table: RecordTable, column: TableColumn) -> WholeColumn:
    found, keys = table.values(column), table.keys_read(column)
    containers = sorted({each.type for each in found.values if type(each) is Container})
    hidden = table.is_private or table.holds_secrets(column)
    has_only_arrays = containers == ["array"] and all(
        type(each) is Container or each in (ABSENT, None, "") for each in found.values
    )
    by_length = has_only_arrays and not hidden and not column.is_own
    if by_length:
        found, keys = table.fields.lengths(keys), (*keys, "length")
    field = as_condition(keys) if keys and not column.is_own else None
    summary, bar_of_value = summarize(found.values, found.counts(), field, hidden=hidden)
    if by_length:
        _word_as_lengths(summary)
    return WholeColumn(column.name, summary, bar_of_value.astype(np.uint8)[found.codes], containers)


def _word_as_lengths(summary: ColumnSummary) -> None:
    for bar in summary.bars:
        if bar.role in ("value", "range"):
            bar.label += " item" if bar.label == "1" else " items"
        elif bar.role == "blank":
            bar.label = "no array"
    if summary.axis:
        summary.axis = summary.axis[0], f"{summary.axis[1]} items"


def needs_parentheses(condition: str) -> bool:
    """Whether an `and` after the condition would bind to its last part alone."""
    return bool(condition.strip()) and not _is_made_of(f"{condition} and a == 1", condition, "a == 1")


def _chosen_bar(summary: ColumnSummary, condition: str) -> ChosenBar | None:
    """The bar whose condition is a part of this one, with the stretch of text that says it."""
    bars = [(at, bar.condition) for at, bar in enumerate(summary.bars) if bar.condition and bar.condition in condition]
    for at, part in sorted(bars, key=lambda each: -len(each[1])):
        for piece in (f" and {part}", f"{part} and ", part):
            before, found, after = condition.partition(piece)
            if found and _is_made_of(condition, before + after, part):
                return ChosenBar(at, len(before), len(before) + len(piece))
    return None


def _is_made_of(whole: str, *parts: str) -> bool:
    def clauses(text: str) -> Counter[str]:
        return Counter(map(json.dumps, clauses_of(parse_condition(text)) if text.strip() else []))

    with suppress(ConditionError):
        return clauses(whole) == sum(map(clauses, parts), Counter())
    return False

"""DataFrames, Series and lists that hold exact values, and display them redacted."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from celigo_nb.redactor import redactor
from celigo_nb.secret_names import label_of

_PRIVATE_COLUMNS = "private_columns"


class RedactedFrame(pd.DataFrame):
    """What is derived from it, such as `.head()` or a column, displays redacted too."""

    @property
    def _constructor(self) -> "type[RedactedFrame]":
        return RedactedFrame

    @property
    def _constructor_sliced(self) -> "type[RedactedSeries]":
        return RedactedSeries

    def __repr__(self) -> str:
        return repr(_redacted(self))

    def _repr_html_(self) -> str | None:
        return _redacted(self)._repr_html_()  # type: ignore[operator,no-any-return]

    def _display_(self) -> Any:
        """What marimo shows. It would read a table's or a list's own values, and lets the user page through all."""
        return _redacted(self, whole=True)

    def to_string(self, *arguments: Any, **options: Any) -> Any:
        return _redacted(self, whole=True).to_string(*arguments, **options)

    def to_html(self, *arguments: Any, **options: Any) -> Any:
        return _redacted(self, whole=True).to_html(*arguments, **options)

    def to_markdown(self, *arguments: Any, **options: Any) -> Any:
        return _redacted(self, whole=True).to_markdown(*arguments, **options)

    @property
    def style(self) -> Any:
        return _redacted(self, whole=True).style


class RedactedSeries(pd.Series):
    @property
    def _constructor(self) -> "Callable[..., RedactedSeries]":
        return RedactedSeries

    @property
    def _constructor_expanddim(self) -> type[RedactedFrame]:
        return RedactedFrame

    def value_counts(self, *arguments: Any, **options: Any) -> Any:
        # Here pandas does not ask `_constructor`.
        return RedactedSeries(super().value_counts(*arguments, **options))

    def __repr__(self) -> str:
        return repr(self._shown(whole=False))

    def _display_(self) -> Any:
        return self._shown(whole=True)

    def to_string(self, *arguments: Any, **options: Any) -> Any:
        return self._shown(whole=True).to_string(*arguments, **options)

    def to_markdown(self, *arguments: Any, **options: Any) -> Any:
        return self._shown(whole=True).to_markdown(*arguments, **options)

    def _shown(self, *, whole: bool) -> "pd.Series[Any]":
        shown = _redacted(withholding(self.to_frame(str(self.name)), ()), whole=whole).iloc[:, 0]
        return shown.rename(redactor.plain_value(self.name))


def withholding(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """Has a table, and those derived from it, display these columns as private. A column taken alone still shows."""
    table.attrs[_PRIVATE_COLUMNS] = tuple(columns)
    return table


class RedactedList(list[Any]):
    def __repr__(self) -> str:
        return repr(self._display_())

    def _display_(self) -> Any:
        return redactor.value(list(self))


def _redacted(table: pd.DataFrame, *, whole: bool = False) -> pd.DataFrame:
    """A plain copy, masked in the rows that pandas displays or, with `whole`, in all."""
    count = len(table)
    most = count if whole else pd.get_option("display.max_rows") or count
    visible = sorted({*range(min(most, count)), *range(max(count - most, 0), count)})
    shown = pd.DataFrame(table).copy(deep=False)
    names = [str(name) for name in table.columns]
    rows = shown.iloc[visible].to_numpy(object).tolist()
    records = [dict(zip(names, row, strict=True)) for row in rows]
    redactor.learn(records)
    for at, name in enumerate(names):
        cells = [(row[at], label_of(record, name)) for row, record in zip(rows, records, strict=True)]
        if name in table.attrs.get(_PRIVATE_COLUMNS, ()):
            shown.isetitem(at, np.full(count, "(private)", object))
        elif (column := _masked(shown.iloc[:, at], visible, cells)) is not None:
            shown.isetitem(at, column)
    shown.index = _redacted_index(table.index, visible)
    shown.columns = _redacted_index(table.columns, list(range(len(names))))
    return shown


def _redacted_index(index: "pd.Index[Any]", visible: list[int]) -> "pd.Index[Any]":
    labels = _masked(index, visible, [(each, "") for each in index[visible]])
    return index if labels is None else pd.Index(labels.tolist()).set_names(index.names)


def _masked(values: Any, positions: list[int], cells: list[tuple[Any, str]]) -> "np.ndarray[Any, Any] | None":
    """A copy of `values` with masks, or None if none is needed. `cells` has the value and path at each position."""
    copy = None
    for position, (value, path) in zip(positions, cells, strict=True):
        if pd.api.types.is_scalar(value) and pd.isna(value):
            continue
        shown = tuple(redactor.value(list(value))) if isinstance(value, tuple) else redactor.value(value, path)
        if shown is not value and (isinstance(value, np.ndarray) or shown != value):
            copy = values.to_numpy(object, copy=True) if copy is None else copy
            copy[position] = shown
    return copy

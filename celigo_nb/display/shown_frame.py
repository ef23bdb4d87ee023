"""A DataFrame with a display of its own."""

from collections.abc import Callable
from typing import Self

import pandas as pd

from celigo_nb.data.redacted_tables import RedactedFrame
from celigo_nb.display.blocks import View


class ShownFrame(RedactedFrame):
    """What is derived from it displays as an ordinary table, and so does it once changed in place."""

    _own_view: Callable[[], View | None] | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, view: Callable[[], View], labels: int) -> Self:
        """The first `labels` columns tell whether it is still the table that `view` shows."""
        frame, columns, rows = cls(table), list(table.columns), table.iloc[:, :labels].to_numpy().tolist()

        def intact_view() -> View | None:
            return (
                view()
                if list(frame.columns) == columns and frame.iloc[:, :labels].to_numpy().tolist() == rows
                else None
            )

        frame._own_view = intact_view
        return frame

    def __repr__(self) -> str:
        view = self._own_view() if self._own_view else None
        return view.text() if view else super().__repr__()

    def _repr_html_(self) -> str | None:
        view = self._own_view() if self._own_view else None
        return view.html() if view else super()._repr_html_()

"""A table with a display of its own."""

from collections.abc import Callable
from typing import Any, Self

import pandas as pd

from celigo_nb.data.redacted_tables import RedactedFrame
from celigo_nb.display.blocks import View


class FrameWithView(RedactedFrame):
    """A DataFrame that displays as a static view. Once changed, it displays as a table, as all derived from it do."""

    _own_view: Callable[[], View | None] = staticmethod(lambda: None)

    @classmethod
    def of(cls, table: pd.DataFrame, view: Callable[[], View], labels: int) -> Self:
        """The column names and the first `labels` columns tell whether it is still the table that `view` shows."""

        def outline(frame: pd.DataFrame) -> object:
            return list(frame.columns), frame.iloc[:, :labels].to_numpy().tolist()

        frame, original = cls(table), outline(table)
        frame._own_view = lambda: view() if outline(frame) == original else None
        return frame

    def __repr__(self) -> str:
        return view.text() if (view := self._own_view()) else super().__repr__()

    def _display_(self) -> Any:
        return self._own_view() or super()._display_()

    def _repr_html_(self) -> str | None:
        return view.html() if (view := self._own_view()) else super()._repr_html_()

"""One stage of a run."""

from dataclasses import dataclass

import pandas as pd

from celigo_nb.data.redacted_tables import RedactedFrame
from celigo_nb.display.records import Records
from celigo_nb.trace.records import Selection
from celigo_nb.trace.stage_table import Query, StageTable, Tab
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace


@dataclass(frozen=True, repr=False)
class StageRecords:
    _trace: Trace
    _slot: int

    @property
    def input(self) -> Records:
        return Records(self._trace, Selection(self._slot, "input"), f"into {self._title}")

    @property
    def output(self) -> Records:
        return Records(self._trace, Selection(self._slot, "output"), f"out of {self._title}")

    def table(
        self,
        name: Tab,
        *,
        page: int | None = None,
        search: str = "",
        sort: str | None = None,
        descending: bool = False,
        message: str | None = None,
        group: int | None = None,
    ) -> pd.DataFrame:
        """A table as the explorer shows it: `input`, `output`, `ignored`, `errors`, `dropped` or `logs`.

        `message` keeps the errors that say it, and `group` those of one line in the explorer's list, counted from 0.
        """
        query = Query(self._slot, name, page, search, sort, descending, message, group)
        return RedactedFrame(StageTable(self._trace, query).frame())

    @property
    def _title(self) -> str:
        step, stage = names_at(self._trace, self._slot)
        return f"{stage} of {step}"

    def __repr__(self) -> str:
        return f"<{self._title}: {len(self.input):,} records in .input and {len(self.output):,} in .output>"

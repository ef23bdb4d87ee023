"""`profile` and its result."""

from typing import Any

import pandas as pd

from celigo_nb.data.profiling.batches import batches_of, of_texts
from celigo_nb.data.profiling.survey import MAX_FIELDS, MAX_PATHS, Survey
from celigo_nb.data.profiling.tally import MAX_VALUES
from celigo_nb.data.profiling.traps import traps_in
from celigo_nb.data.redacted_tables import RedactedFrame, withholding
from celigo_nb.data.sources import is_from_private_mock
from celigo_nb.display.blocks import WITHHELD, Cell, Row, View, clipped, counted
from celigo_nb.display.notebook import LiveReport
from celigo_nb.display.profile import figures
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.findings import finding
from celigo_nb.trace.records import RecordSequence

_MAX_TRAPS = 20
_MAX_PATHS = 100
_MAX_LABEL = 80
_MAX_NAMED = 3


class Profile(LiveReport):
    """What records hold at each path, and what in them would trip a flow."""

    def __init__(self, survey: Survey, notices: list[str], *, private: bool) -> None:
        self._survey, self._notices, self._private = survey, notices, private
        self._traps = traps_in(survey)

    @property
    def df(self) -> pd.DataFrame:
        """A row for each path, with secrets masked, as in `profile(orders).df.loc["lines[*].sku"]`."""
        tallies = self._survey.in_order()
        rows = [figures.figures(self._survey, tally) for tally in tallies]
        index = pd.Index([figures.label(tally.path) for tally in tallies], dtype=object, name="path")
        table = RedactedFrame(rows, index, list(figures.Figures._fields), dtype=object)
        counts = dict.fromkeys(["present", "absent", "null", "empty", "distinct"], int)
        return withholding(table.astype(counts | {"estimated": bool}), ["min", "max", "top"] * self._private)

    @property
    def traps(self) -> pd.DataFrame:
        """What would trip a filter or a mapping, the worst first, as in `profile(orders).traps`."""
        rows = [(each.code, figures.label(each.path), each.records, figures.message(each)) for each in self._traps]
        return RedactedFrame(rows, columns=["code", "path", "records", "message"])

    def examples(self, trap: int) -> list[Any]:
        """A few records that show a trap, with secrets masked. The last may be an ordinary one, to compare with.

        Args:
            trap: its row in `traps`.

        Example:
            profile(orders).examples(0)
        """
        if self._private:
            raise CeligoError(f"{WITHHELD} Ask the records for them.")
        if trap not in range(len(self._traps)):
            raise CeligoError(f"There is no trap {trap!r}: this profile has {len(self._traps)}, numbered from 0.")
        return [figures.example_record(each) for each in self._traps[trap].examples]

    def _notes(self) -> list[str]:
        survey, notes = self._survey, list(self._notices)
        if not all(tally.is_exact for tally in survey.tallies.values()):
            notes.append(
                f"~ marks an estimate: a path keeps at most {MAX_VALUES:,} distinct values. There, top values may "
                "have come more often, and later case variants are missed."
            )
        if not survey.trace_keys.is_complete:
            notes.append("There are too many trace keys to keep, so only a share was checked for repeats.")
        if survey.keyed:
            notes.append(f"The keys of {_named(survey.keyed)} look like ids, so [*] stands for any of them.")
        if survey.cut_short:
            limits = f"{MAX_PATHS:,} paths, and {MAX_FIELDS:,} fields of one object"
            notes.append(f"Some paths under {_named(survey.cut_short)} are left out: a profile holds {limits}.")
        return notes

    def _view(self) -> View:
        survey, view, tallies = self._survey, View(), self._survey.in_order()
        traps = Cell(counted(len(self._traps), "trap"), "warning") if self._traps else Cell("no traps", "good")
        view.line(Cell(f"{counted(survey.records, 'record')},", "strong"), f"{counted(len(tallies), 'path')},", traps)
        if self._private:
            view.note(f"{WITHHELD} Ask for the figures with .df and .traps.")
            return view
        for trap in self._traps[:_MAX_TRAPS]:
            path = clipped(figures.label(trap.path), _MAX_LABEL)
            examples = (
                f"{figures.example_value(survey, trap, each)} in {figures.example_name(survey, each)}"
                for each in trap.examples
            )
            title = [Cell(trap.code, "warning"), Cell(path, "strong"), Cell(f"({figures.records_text(trap)})", "quiet")]
            view.notice(title, figures.message(trap), *[f"For example: {', '.join(examples)}."] * bool(trap.examples))
        if len(self._traps) > _MAX_TRAPS:
            view.note(f"Showing {_MAX_TRAPS} of {len(self._traps):,} traps; .traps has them all.")
        rows: list[Row] = []
        for tally in tallies[:_MAX_PATHS]:
            row = figures.figures(survey, tally)
            gaps = [count or "" for count in (row.absent, row.null, row.empty)]
            path = clipped(figures.label(tally.path), _MAX_LABEL)
            distinct = figures.distinct_text(row) if row.estimated else row.distinct or ""
            rows.append([path, figures.types_text(row), *gaps, distinct, figures.values_text(row, tally)])
        if rows:
            view.table(["Path", "Type", "Absent", "Null", "Empty", "Distinct", "Values"], rows)
        if len(tallies) > _MAX_PATHS:
            view.note(f"Showing {_MAX_PATHS} of {len(tallies):,} paths; .df has them all.")
        for note in self._notes():
            view.note(note)
        return view

    def _has_live_view(self) -> bool:
        return not self._private

    def _live_view(self) -> Any:
        from celigo_nb.display.profile.widget import ProfileWidget

        return ProfileWidget(self, self._survey, self._traps, self._notes())


def _named(paths: set[Any]) -> str:
    labels = sorted(clipped(figures.label(path), _MAX_LABEL) for path in paths)
    return ", ".join(labels[:_MAX_NAMED]) + f" and {len(labels) - _MAX_NAMED:,} more" * (len(labels) > _MAX_NAMED)


def profile(data: Any, *, key: str | None = None) -> Profile:
    """Says what records hold at each path, arrays included, and what in them would trip a flow.

    Args:
        data: anything that a source takes: a DataFrame, records, a file's path or another table. It is read once.
        key: the field that should differ in every record, if it is not the platform's default, such as `id`.

    Example:
        profile(orders).traps
    """
    if key is not None and not isinstance(key, str):
        raise CeligoError(f'key is the name of one field, as in key="orderNumber", not a {type(key).__name__}.')
    notices: dict[str, str] = {}

    def notice(code: str, **details: str) -> None:
        found = finding(code, "", 0, **details)
        notices.setdefault(code, f"{found.message} {found.fix}")

    survey = Survey(of_texts(data.texts()) if isinstance(data, RecordSequence) else batches_of(data, notice), key)
    fields = [path[-1] for path in survey.tallies if path and path[:-1] in ((), (None,)) and path[-1]]
    if key is not None and survey.records and key not in fields:
        raise CeligoError(f'No record has the field "{key}". {suggest(key, fields)}')
    return Profile(survey, list(notices.values()), private=is_from_private_mock(data))

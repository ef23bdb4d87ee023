"""`Records`: a run's records, with their static view."""

from typing import Any

from celigo_nb.data.frames import as_fields
from celigo_nb.display.blocks import Cell, View, clipped, clipped_json, counted
from celigo_nb.display.report import Report
from celigo_nb.redactor import redactor
from celigo_nb.trace.records import RecordSequence

WITHHELD = "Not shown, because a saved mock may hold secrets."

_MAX_ROWS = 10
_MAX_COLUMNS = 20
_MAX_CHARACTERS = 60


class Records(RecordSequence, Report):
    """Exact JSON records. Each read gives new objects, so changing one changes nothing in the run."""

    def _view(self) -> View:
        view = View()
        view.line(Cell(counted(len(self), "record"), "strong"), self.title)
        add_records(view, self, _MAX_ROWS)
        return view


def add_records(view: View, records: RecordSequence, most: int) -> None:
    if not records:
        return
    if records.from_private_mock:
        view.line(Cell(f"{WITHHELD} Ask for them with .df.", "quiet"))
        return
    rows = [as_fields(redactor.value(record)) for record in records[:most]]
    fields = list(dict.fromkeys(name for row in rows for name in row))
    shown = fields[:_MAX_COLUMNS]
    cells = [[_cell(row[name]) if name in row else "" for name in shown] for row in rows]
    if shown:
        view.table([clipped(name, _MAX_CHARACTERS) for name in shown], cells)
    limits = [f"{len(rows)} of {len(records):,} records"] if len(rows) < len(records) else []
    limits += [f"{len(shown)} of {len(fields):,} fields"] if len(shown) < len(fields) else []
    if limits:
        view.line(Cell(f"Showing {' and '.join(limits)}; .df has them all.", "quiet"))


def _cell(value: Any) -> Cell:
    if isinstance(value, str) and value:
        return Cell(clipped(value, _MAX_CHARACTERS))
    text = clipped_json(value, _MAX_CHARACTERS)
    return Cell(text, "quiet" if value in (None, "") else "plain")

"""Reads the first visible sheet of an XLSX workbook."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree
from openpyxl.utils import get_column_letter
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from celigo_nb.data.readers.number_formats import padded, shows_date, shows_time
from celigo_nb.data.readers.source_file import SourceFile
from celigo_nb.data.readers.tables import Layout, Row, filled_rows, table_records
from celigo_nb.data.readers.workbook_parts import Position, Sheet, SheetDetails, WorkbookParts

MAX_CELLS = 32_000_000
"""calamine takes 32 bytes for each cell of a sheet's area, filled or not, and ends the process if it cannot."""

_TITLE_ADVICE = "Delete the rows above the header: the platform cannot skip rows of a sheet."
# A leading zero shows that the text is meant as a code.
_NUMBER_TEXT = re.compile(r"\s*[-+]?[$€£]?(?!0\d)\d[\d.,'\s\uff0c\uff0e]*[%€]?\s*")
_DATE_TEXT = re.compile(r"\s*\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}([ T][\d:.]+)?\s*")
_MIXTURES = (
    ("a number", "a number stored as text"),
    ("a date", "a date stored as text"),
    ("a date", "a number"),
)


def read(file: SourceFile) -> Iterator[dict[str, Any]]:
    settings = file.settings.xlsx
    has_header = not settings or settings.has_header_row is not False
    stated = file.settings.type == "xlsx" or settings is not None
    rows = _checked_types(file, filled_rows(_rows(file)), has_header)
    return table_records(file, rows, Layout(has_header, stated, _TITLE_ADVICE, is_sheet=True))


def _address(position: Position) -> str:
    return f"{get_column_letter(position[1])}{position[0]}"


def _load(file: SourceFile) -> tuple[CalamineSheet, SheetDetails]:
    content = file.whole_bytes()
    if not content:
        raise file.refusal("It is empty. Export or save the workbook again.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            file.check_whole(sum(part.file_size for part in archive.infolist()))
            parts = WorkbookParts(archive)
            sheet = _first_sheet(file, parts)
            details = parts.details(sheet)
        if details.lowest[0] * details.rightmost[1] > MAX_CELLS:
            corners = " and ".join(dict.fromkeys(map(_address, (details.lowest, details.rightmost))))
            raise file.refusal(
                f"Its sheet reaches {corners}, an area over the limit of {MAX_CELLS:,} cells. Delete any stray cell, "
                "or split the sheet."
            )
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            return book.get_sheet_by_name(sheet.name, load_merged_cells=True), details
    except (zipfile.BadZipFile, etree.XMLSyntaxError, CalamineError, LookupError, ValueError, TypeError, RuntimeError):
        # These errors' own messages can quote a cell.
        raise file.refusal(
            "It is not a readable XLSX workbook: it is damaged, has a password, or is of another format, such as .xls. "
            "Save it as .xlsx, without a password."
        ) from None


def _first_sheet(file: SourceFile, parts: WorkbookParts) -> Sheet:
    at = next((at for at, sheet in enumerate(parts.sheets) if not sheet.hidden), None)
    if at is None:
        raise file.refusal("It has no visible sheet. Unhide the sheet with the records.")
    # Hidden sheets further on tend to hold the choices of drop-down lists. One in front may be what the platform reads.
    others = parts.sheets[:at] + [sheet for sheet in parts.sheets[at + 1 :] if not sheet.hidden]
    if unread := [f'"{sheet.name}"' + " (hidden)" * sheet.hidden for sheet in others if parts.has_data(sheet)]:
        file.notice("sheets-not-read", file=file.label, sheet=parts.sheets[at].name, others=", ".join(unread))
    return parts.sheets[at]


def _rows(file: SourceFile) -> Iterator[tuple[int, list[Any]]]:
    sheet, details = _load(file)
    if details.unsaved_formula:
        reason = "Its formula has no saved result. Open the file in a spreadsheet program and save it."
        raise file.refusal(reason, f"cell {_address(details.unsaved_formula)}")
    if details.zero_formula:
        file.notice("formula-not-calculated", file=file.label, cell=_address(details.zero_formula))
    if hidden := details.hidden_rows:
        file.notice("hidden-rows-read", file=file.label, count=f"{len(hidden):,}", row=str(hidden[0]))
    if merged := sorted(sheet.merged_cell_ranges):
        cells = ":".join(_address((row + 1, column + 1)) for row, column in merged[0])
        file.notice("merged-cells", file=file.label, count=f"{len(merged):,}", cells=cells)
    if not sheet.end:
        return
    values = _Values(file, details)
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1):
        # calamine leaves out the empty columns on the left.
        row = [None] * (sheet.end[1] + 1 - len(row)) + row
        yield number, [values.of(cell, number, column) for column, cell in enumerate(row, 1)]


class _Values:
    """Turns calamine's cells into a record's values, and reports the first doubtful cell of each kind in a column."""

    def __init__(self, file: SourceFile, details: SheetDetails) -> None:
        self._file, self._details = file, details
        self._reported: set[tuple[str, int]] = set()

    def of(self, cell: Any, row: int, column: int) -> Any:
        if cell is None or isinstance(cell, str | bool):
            return cell
        if isinstance(cell, CellError):
            self._report("error-cells", row, column, error=cell.value)
            return cell.value
        code = self._details.formats[column].get(row)
        stored = self._details.numbers.get((row, column))
        if code and (shows_date(code) or shows_time(code)) and not isinstance(cell, dt.timedelta):
            if stored or isinstance(cell, float):
                cell = self._moment(stored or cell, row, column)
                return cell if shows_time(code) or cell.time() != dt.time() else cell.date()
            # calamine gives a date for midnight, which would leave one column with two spellings.
            return dt.datetime.combine(cell, dt.time()) if type(cell) is dt.date and shows_time(code) else cell
        if isinstance(cell, float) and cell.is_integer() and (stored or abs(cell) < 2**53):
            cell = int(stored or cell)
            if code and (text := padded(cell, code)):
                self._report("zero-padded-numbers", row, column, format=code)
                return text
        return cell

    def _moment(self, days: float, row: int, column: int) -> dt.datetime:
        """The date for a number of days, where calamine gives none, as before 1900."""
        try:
            return self._details.epoch + dt.timedelta(milliseconds=round(days * 86_400_000))
        except OverflowError:
            reason = "It is formatted as a date, but its number is too large for one. Change its format."
            raise self._file.refusal(reason, f"cell {_address((row, column))}") from None

    def _report(self, code: str, row: int, column: int, **details: str) -> None:
        if (code, column) not in self._reported:
            self._reported.add((code, column))
            self._file.notice(code, file=self._file.label, cell=_address((row, column)), **details)


def _kind(value: Any) -> str | None:
    if isinstance(value, str):
        if _DATE_TEXT.fullmatch(value):
            return "a date stored as text"
        return "a number stored as text" if _NUMBER_TEXT.fullmatch(value) else None
    return "a date" if isinstance(value, dt.date) else "a number" if type(value) in (int, float) else None


def _checked_types(file: SourceFile, rows: Iterator[Row], has_header: bool) -> Iterator[Row]:
    """Passes the rows on, and reports a column whose cells look alike but arrive as different types."""
    if has_header and (header := next(rows, None)):
        yield header
    first_cells: dict[tuple[int, str], str] = {}
    for row in rows:
        for column, kind in enumerate(map(_kind, row.cells), 1):
            if kind and (column, kind) not in first_cells:
                first_cells[column, kind] = _address((row.number, column))
                for pair in _MIXTURES:
                    if kind in pair and all((column, each) in first_cells for each in pair):
                        described = ", but ".join(f"{first_cells[column, each]} is {each}" for each in pair)
                        file.notice("mixed-cell-types", file=file.label, cells=described)
        yield row

"""Reads the first sheet of an XLSX workbook."""

import datetime as dt
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.styles.numbers import is_datetime

from celigo_nb.errors import DataError
from celigo_nb.files.readers.source_file import SourceFile
from celigo_nb.files.readers.tables import Layout, Row, filled_rows, table_records

_TITLE_ADVICE = "Delete the rows above the header: the platform cannot skip rows of a sheet."


def read(file: SourceFile) -> Iterator[dict[str, Any]]:
    settings = file.settings.xlsx
    has_header = not settings or settings.has_header_row is not False
    stated = file.settings.type == "xlsx" or settings is not None
    return table_records(file, filled_rows(_rows(file)), Layout(has_header, stated, _TITLE_ADVICE, is_sheet=True))


def _sheets(content: bytes, *, computed: bool) -> list[Any]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
    sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        # Many programs state a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
    return sheets


def _rows(file: SourceFile) -> Iterator[Row]:
    content = file.whole_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            file.check_whole(sum(part.file_size for part in parts.infolist()))
        sheet, *others = _sheets(content, computed=True)
        if unread := [f'"{each.title}"' for each in others if any(map(any, each.iter_rows(values_only=True)))]:
            file.notice("sheets-not-read", file=file.label, sheet=sheet.title, others=", ".join(unread))
        as_written = _sheets(content, computed=False)[0]
        for number, (cells, written) in enumerate(zip(sheet.iter_rows(), as_written.iter_rows(), strict=True), 1):
            yield number, [_value(file, *pair) for pair in zip(cells, written, strict=True)]
    except DataError:
        raise
    except Exception as error:
        # openpyxl has no error of its own for a damaged workbook.
        advice = "Save it as .xlsx, without a password; .xls is not read"
        raise file.refusal(f"It is not a readable XLSX workbook ({error}). {advice}.") from None


def _value(file: SourceFile, cell: Any, written: Any) -> Any:
    if cell.value is None and written.data_type == "f" and cell.data_type == "n":
        reason = "Its formula has no saved result. Open the file in a spreadsheet program and save it."
        raise file.refusal(reason, f"cell {written.coordinate}")
    if isinstance(cell.value, dt.datetime) and cell.value.time() == dt.time():
        return cell.value.date() if is_datetime(cell.number_format.lower()) == "date" else cell.value
    return cell.value

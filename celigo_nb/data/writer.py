"""Writes what a file import was sent as CSV, JSON or XLSX, in memory."""

import io
import json
import re
from collections.abc import Iterable
from typing import Any

from celigo_nb.data.values import as_text
from celigo_nb.errors import DataError
from celigo_nb.flows.plan.model import FileFormat

_MAX_EXACT_IN_EXCEL = 10**15


def file_bytes(name: str, records: list[Any], form: FileFormat) -> bytes:
    if form.type == "xlsx":
        return _workbook(name, records, form)
    text = _csv(records, form) if form.type == "csv" else json.dumps(records, ensure_ascii=False, separators=(",", ":"))
    try:
        return text.encode(form.encoding)
    except UnicodeEncodeError as error:
        character = ascii(text[error.start])
        raise DataError(f'File "{name}" holds {character}, which {form.encoding} cannot write.') from None


def _csv(records: list[Any], form: FileFormat) -> str:
    # Written out here because the csv module takes no delimiter of several characters.
    needs_quotes = re.compile("|".join(map(re.escape, [form.column_delimiter, form.row_delimiter, '"', "\n", "\r"])))

    def field(value: Any) -> str:
        text = "" if value is None else as_text(value)
        if form.replace_tab_with_space:
            text = text.replace("\t", " ")
        if form.replace_newline_with_space:
            text = re.sub(r"\r\n|\r|\n", " ", text)
        return '"' + text.replace('"', '""') + '"' if form.wrap_with_quotes or needs_quotes.search(text) else text

    columns, rows = _table(records)
    # A line of one empty field would read back as no record at all.
    lines = [form.column_delimiter.join(map(field, row)) or '""' for row in [columns] * form.include_header + rows]
    return form.row_delimiter.join(lines) + form.row_delimiter * (not form.truncate_last_row_delimiter)


def _workbook(name: str, records: list[Any], form: FileFormat) -> bytes:
    from xlsxwriter import Workbook

    columns, rows = _table(records)
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([columns] * form.include_header + rows):
            for column, value in enumerate(row):
                if value is not None and _write_cell(sheet, number, column, value) < 0:
                    raise DataError(
                        f'File "{name}", row {number + 1}, column "{columns[column]}": a worksheet holds '
                        "1,048,576 rows, 16,384 columns and 32,767 characters a cell at most."
                    )
    return content.getvalue()


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> int:
    """Writes by the value's own type, so that text starting with = never becomes a formula."""
    if isinstance(value, bool):
        return int(sheet.write_boolean(row, column, value))
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _MAX_EXACT_IN_EXCEL):
        return int(sheet.write_number(row, column, value))
    return int(sheet.write_string(row, column, as_text(value).encode(errors="replace").decode()))


def _table(records: Iterable[Any]) -> tuple[list[str], list[list[Any]]]:
    """The columns, in the order that they first appear, and the rows. An array of rows gives a line for each."""
    lines = [line for record in records for line in (record if isinstance(record, list) else [record])]
    rows = [line if isinstance(line, dict) else {"value": line} for line in lines]
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return columns, [[row.get(name) for name in columns] for row in rows]

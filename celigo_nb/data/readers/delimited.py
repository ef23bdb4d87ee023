"""Reads CSV and other delimited text, and detects the delimiter where the export states none."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from celigo_nb.data.readers.source_file import MAX_LINE_CHARACTERS, SourceFile
from celigo_nb.data.readers.tables import SAMPLE_ROWS, Layout, Row, filled_rows, table_records, used_width
from celigo_nb.flows.plan.file_settings import CsvSettings

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 100
_TITLE_ADVICE = "If there are lines above the header, set file.csv.rowsToSkip to their number, or delete them."
# csv takes a delimiter of one character, and the usual line ends. Lone surrogates, which no decoded text holds,
# stand in for the rest.
_DELIMITER, _RETURN, _NEWLINE = "\ud800", "\ud801", "\ud802"
_USUAL_DELIMITERS = (",", ";", "\t", "|")
_DECIMAL_COMMA = re.compile(r"\D*\d[\d. \xa0]*,\d+\D*")


def read(file: SourceFile) -> Iterator[dict[str, Any]]:
    stated = file.settings.type == "csv" or file.settings.csv is not None
    settings = file.settings.csv or CsvSettings()
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    with file.text() as text:
        skipped = max(settings.rows_to_skip or 0, 0)
        lines = _lines_ending(file, text, settings.row_delimiter) if settings.row_delimiter else file.lines(text)
        sample = list(islice(lines, skipped, skipped + _SAMPLE_LINES))
        hint = _EXCEL_HINT.fullmatch(sample[0] if sample else "")
        if hint and stated:
            advice = f"Set file.csv.rowsToSkip to {skipped + 1}, and columnDelimiter to {_quoted(hint[1])}."
            raise file.refusal(f"It is Excel's note of the delimiter, and not a row. {advice}", skipped + 1)
        if hint:
            delimiter, sample, skipped = hint[1], sample[1:], 1
        else:
            delimiter = (settings.column_delimiter or ",") if stated else _detected(file, sample, skipped)
        reported = stated and _check_stated(file, sample, skipped, delimiter)
        if not settings.trim_spaces and _is_padded(sample, delimiter):
            if stated:
                problem = "a space follows each delimiter, and stays in the values"
                file.misfit(problem, "Set file.csv.trimSpaces to true.")
            else:
                settings = CsvSettings(trim_spaces=True)
        rows = filled_rows(_rows(file, chain(sample, lines), skipped, delimiter, settings))
        first = list(islice(rows, SAMPLE_ROWS))
        layout = Layout(settings.has_header_row is not False, stated, _TITLE_ADVICE)
        if not reported and (other := _other_delimiter(first, delimiter)):
            problem = f"split at {delimiter!r} it starts with one column, which is full of {other!r}"
            advice = f"Set file.csv.columnDelimiter to {_quoted(other)}."
            if not stated or any(len(row.cells) > 1 for row in first):
                raise file.refusal(f"{problem.capitalize()}. {advice}", first[0].number)
            file.misfit(problem, advice)
        yield from table_records(file, chain(first, rows), layout)


def _quoted(delimiter: str) -> str:
    return '"' + delimiter.encode("unicode_escape").decode() + '"'


def _detected(file: SourceFile, sample: list[str], skipped: int) -> str:
    likely = _likely_delimiters(sample)
    if len(likely) > 1:
        choices = " or ".join(map(_quoted, likely))
        raise file.refusal(f"It can be split at {choices}. Set file.csv.columnDelimiter to the right one.", skipped + 1)
    return likely[0] if likely else _guessed_delimiter(sample) or ("\t" if file.name.lower().endswith(".tsv") else ",")


def _check_stated(file: SourceFile, sample: list[str], skipped: int, delimiter: str) -> bool:
    """Reports a stated delimiter where another splits the file better. Gives whether it did."""
    likely = _likely_delimiters(sample) if delimiter in _USUAL_DELIMITERS else []
    if not likely or delimiter in likely:
        return False
    problem = f"its columns are separated by {_quoted(likely[0])}, not by {_quoted(delimiter)}"
    advice = f"Set file.csv.columnDelimiter to {_quoted(likely[0])}."
    if not _split_evenly(sample, delimiter):
        raise file.refusal(f"{problem.capitalize()}. {advice}", skipped + 1)
    file.misfit(problem, advice)
    return True


def _is_padded(sample: list[str], delimiter: str) -> bool:
    """Whether the header is typed as `id, name, city`."""
    header = next(filter(str.strip, sample), "").rstrip(f"{delimiter} \r\n")
    return header.count(delimiter) == header.count(f"{delimiter} ") > 0


def _other_delimiter(first: list[Row], delimiter: str) -> str | None:
    """Another of the usual delimiters, if the table has one column and that is full of it."""
    if not first or len(first[0].cells) > 1:
        return None
    lines = [delimiter.join(row.cells) for row in first]
    # A title may stand above the rows that hold it.
    lower = lines[len(lines) // 2 :] if len(lines) > 3 and delimiter not in "".join(lines) else lines
    others = (each for each in _USUAL_DELIMITERS if each != delimiter)
    return next((each for each in others if all(each in line for line in lower)), None)


def _lines_ending(file: SourceFile, text: IO[str], ending: str) -> Iterator[str]:
    """Lines that end at the stated row delimiter, and nowhere else."""
    rest, checked = "", False
    while True:
        piece = text.read(1 << 16)
        *lines, rest = (rest + piece).split(ending)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise file.refusal(f"It has no {_quoted(ending)} to end a row. Check file.csv.rowDelimiter.")
        for line in lines if piece else filter(None, [rest]):
            if not checked and line.count('"') % 2 == 0 and re.search("[\r\n]", re.sub('"[^"]*"', "", line)):
                file.misfit(f"its lines do not end in {_quoted(ending)}", "Correct or remove file.csv.rowDelimiter.")
            checked = True
            yield line.replace("\r", _RETURN).replace("\n", _NEWLINE) + "\n"
        if not piece:
            return


def _rows(
    file: SourceFile, lines: Iterable[str], skipped: int, delimiter: str, settings: CsvSettings
) -> Iterator[tuple[int, list[str]]]:
    stand_ins = {_RETURN: "\r", _NEWLINE: "\n", "\n": settings.row_delimiter} if settings.row_delimiter else {}
    character = delimiter
    if len(delimiter) > 1 or delimiter in '"\r\n':
        character, stand_ins[_DELIMITER] = _DELIMITER, delimiter
        lines = (line.replace(delimiter, _DELIMITER) for line in lines)
    restore = str.maketrans(stand_ins)
    unquoted = settings.disable_quote_and_strip_enclosing_quotes
    reader = csv.reader(
        lines,
        delimiter=character,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=bool(settings.trim_spaces) and character != " ",
        strict=True,
    )
    number = skipped + 1
    try:
        for cells in reader:
            if restore:
                cells = [cell.translate(restore) for cell in cells]
            if settings.trim_spaces:
                cells = [cell.strip() for cell in cells]
            if unquoted:
                cells = [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]
            yield number, cells
            number = skipped + reader.line_num + 1
    except csv.Error:
        raise file.refusal(
            f"A quoted value is not closed, or is not followed by {_quoted(delimiter)} or the row's end. Double each "
            "quote inside a value, or check columnDelimiter, rowDelimiter and disableQuoteAndStripEnclosingQuotes in "
            "file.csv.",
            number,
        ) from None


def _split_evenly(sample: list[str], delimiter: str) -> list[list[str]]:
    """The sample's rows, or none if this delimiter leaves them ragged or breaks their quoting."""
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(filter(used_width, reader))
    except csv.Error:
        # The sample may end inside a quoted value.
        if reader.line_num < len(sample):
            return []
    return rows if all(used_width(row) <= len(rows[0]) and len(row) >= used_width(rows[0]) for row in rows) else []


def _likely_delimiters(sample: list[str]) -> list[str]:
    """One delimiter if the sample is clear, several if it is ambiguous, and none if it is no even table."""
    tables = {each: rows for each in _USUAL_DELIMITERS if (rows := _split_evenly(sample, each)) and len(rows[0]) > 1}
    if "\t" in tables and used_width(tables["\t"][0]) > 1:
        return ["\t"]
    if "," in tables and any(_commas_are_text(rows) for each, rows in tables.items() if each != ","):
        del tables[","]
    widest = max((used_width(rows[0]) for rows in tables.values()), default=0)
    # A comma in names and values is too common for the number of columns to speak against a semicolon.
    return [
        each
        for each, rows in tables.items()
        if used_width(rows[0]) == widest or (each == ";" and used_width(rows[0]) > 1)
    ]


def _commas_are_text(rows: list[list[str]]) -> bool:
    """Whether the commas within these cells are punctuation or decimal marks."""
    header = "".join(rows[0])
    if used_width(rows[0]) > 1 and header.count(",") == header.count(", "):
        return True
    cells = [cell for row in rows[1:] or rows for cell in row if "," in cell]
    return used_width(rows[0]) > 1 and all(map(_DECIMAL_COMMA.fullmatch, cells))


def _guessed_delimiter(sample: list[str]) -> str | None:
    """CleverCSV's guess, for a sample that is no even table, such as one with a title or a ragged row."""
    from clevercsv import Detector

    # Rows of nothing but separators, and separators that end a line, say little and mislead the detector.
    text = "\n".join(filter(None, (line.rstrip("".join(_USUAL_DELIMITERS) + "\r\n") for line in sample)))
    # It refuses a NUL, which fixed-width exports leave in values.
    text = text[:20_000].replace("\0", "")
    dialect = Detector().detect(text, delimiters=list(_USUAL_DELIMITERS)) if text else None
    return dialect.delimiter if dialect else None

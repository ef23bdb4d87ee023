"""Finds which of the usual delimiters splits the first lines of a CSV file into a table."""

import csv
import re

from celigo_nb.data.readers.tables import used_width

USUAL_DELIMITERS = (",", ";", "\t", "|")
_DECIMAL_COMMA = re.compile(r"\D*\d[\d. \xa0]*,\d+\D*")


def split_evenly(sample: list[str], delimiter: str) -> list[list[str]]:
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


def likely_delimiters(sample: list[str]) -> list[str]:
    """One delimiter if the sample is clear, several if it is ambiguous, and none if it is no even table."""
    tables = {each: rows for each in USUAL_DELIMITERS if (rows := split_evenly(sample, each)) and len(rows[0]) > 1}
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


def guessed_delimiter(sample: list[str]) -> str | None:
    """For a sample that is no even table, such as one with a title or a ragged row."""
    from clevercsv import Detector

    # Rows of nothing but separators, and separators that end a line, say little and mislead the detector.
    text = "\n".join(filter(None, (line.rstrip("".join(USUAL_DELIMITERS) + "\r\n") for line in sample)))
    # It refuses a NUL, which fixed-width exports leave in values.
    text = text[:20_000].replace("\0", "")
    dialect = Detector().detect(text, delimiters=list(USUAL_DELIMITERS)) if text else None
    return dialect.delimiter if dialect else None

"""Turns the rows of a CSV file or a sheet into records, by their header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, takewhile
from typing import Any, NamedTuple

from celigo_nb.data.readers.headers import (
    column_patterns,
    continues_header,
    fits,
    holds_names,
    holds_units,
    holds_values,
)
from celigo_nb.data.readers.source_file import SourceFile

SAMPLE_ROWS = 20
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(#|//)\s*\S")


class Row(NamedTuple):
    number: int
    """Its line in the file, or its row in the sheet."""
    cells: list[Any]
    after_blank: bool


class Layout(NamedTuple):
    """How a table's rows are to be read, and what messages advise about it."""

    has_header: bool
    stated: bool
    """Whether the export has settings for the format. Those are followed even where they do not fit."""
    title_advice: str
    is_sheet: bool = False
    """A sheet leaves out a row's last empty cells, so that its rows are never ragged."""

    def place(self, number: int) -> str:
        return f"{'row' if self.is_sheet else 'line'} {number}"


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled_rows(rows: Iterable[tuple[int, list[Any]]]) -> Iterator[Row]:
    after_blank = False
    for number, cells in rows:
        if not (blank := all(map(is_blank, cells))):
            yield Row(number, cells, after_blank)
        after_blank = blank


def table_records(file: SourceFile, rows: Iterator[Row], layout: Layout) -> Iterator[dict[str, Any]]:
    first = list(islice(rows, SAMPLE_ROWS))
    if not first:
        return
    top = first[0].cells
    widest = max(used_width(row.cells) for row in first)
    width = widest if layout.is_sheet else len(top)
    header = top if layout.has_header else [None] * len(top)
    if layout.has_header:
        _check_header(file, first, layout)
        # Separators at the end of every line make no column.
        width = min(width, widest)
    names = _names(header, width)
    margins = [] if layout.stated else [name for at, name in enumerate(names) if _is_unused(first, at)]
    if layout.stated and layout.has_header and _is_unused(first, 0):
        file.misfit(f"its first column is empty, and was read as the field {names[0]}", "Delete that column.")
    for number, cells, _ in _checked_rows(file, first, rows, layout):
        if len(cells) != width:
            used = used_width(cells)
            if not layout.is_sheet and (used > len(top) or len(cells) < width):
                raise file.refusal(
                    f"This row has {len(cells)} values, but line {first[0].number} has {len(top)}. Put quotes round a "
                    f"value that holds the delimiter, and give each row every column. {layout.title_advice}",
                    number,
                )
            cells = cells[: max(used, width)] + [None] * (width - len(cells))
        record = dict(zip(names if len(cells) == width else _names(header, len(cells)), cells, strict=True))
        for name in margins:
            if is_blank(record[name]):
                del record[name]
        yield record


def _checked_rows(file: SourceFile, first: list[Row], rest: Iterator[Row], layout: Layout) -> Iterator[Row]:
    """The rows under the header. Reports the first repeat of the header, the first footer, and a total at the end."""
    body = first[layout.has_header :]
    header = first[0].cells if layout.has_header and used_width(first[0].cells) > 1 else None
    opening = [*body[:1], *takewhile(lambda row: not row.after_blank, body[1:])]
    patterns = column_patterns([row.cells for row in opening])
    # In a file with a blank line after every row, one more means nothing.
    seeks_footer, seeks_header = not all(row.after_blank for row in first[1:]), True
    for row in chain(body, rest):
        if row.cells == header:
            if seeks_header:
                _report_row(file, layout, row, "repeats the header")
            seeks_header = False
        elif row.after_blank and seeks_footer and row is not body[0] and not fits(row.cells, patterns):
            if not _check_total(file, row):
                _report_row(file, layout, row, "follows a blank line, and may be a footer or another table's header")
            seeks_footer = False
        yield row
    if len(first) > 2:
        _check_total(file, row)


def _report_row(file: SourceFile, layout: Layout, row: Row, problem: str) -> None:
    file.notice("header-row-read", file=file.label, place=layout.place(row.number), problem=problem)


def _check_total(file: SourceFile, row: Row) -> bool:
    """Reports a row that starts with "Total". Gives whether it did."""
    label = next(str(cell).strip() for cell in row.cells if not is_blank(cell))
    if is_total := bool(_TOTAL.fullmatch(label)):
        file.notice("total-row-read", file=file.label, row=str(row.number), label=label)
    return is_total


def used_width(cells: list[Any]) -> int:
    """How many cells there are, up to the last filled one."""
    return next((at for at in range(len(cells), 0, -1) if not is_blank(cells[at - 1])), 0)


def _is_unused(first: list[Row], column: int) -> bool:
    return all(column >= len(row.cells) or is_blank(row.cells[column]) for row in first)


def _filled(cells: list[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _names(header: list[Any], width: int) -> list[str]:
    names: dict[str, None] = {}
    for at, cell in enumerate(islice(chain(header, [None] * width), width), 1):
        name = wanted = f"Column{at}" if is_blank(cell) else str(cell).strip()
        repeats = 0
        while name in names:
            repeats += 1
            name = f"{wanted}_{repeats}"
        names[name] = None
    return list(names)


def _check_header(file: SourceFile, first: list[Row], layout: Layout) -> None:
    """Refuses a first row that is plainly no header. With settings, or in doubt, it is only reported."""
    top, *below = (row.cells for row in first)
    place, advice = layout.place(first[0].number), layout.title_advice
    fullest = max(first, key=lambda row: _filled(row.cells))
    uncommented = list(dropwhile(lambda cells: _COMMENT.match(str(cells[0])), [top, *below]))
    if _is_title(first, first.index(fullest)):
        problem = (
            f"looks like a title and not a header, since it fills {_filled(top)} of the "
            f"{_filled(fullest.cells)} columns of {layout.place(fullest.number)}"
        )
        advice, certain = f"{advice} Otherwise name every column.", True
    elif 1 < len(uncommented) < len(first) and holds_values(uncommented[0], uncommented[1:]) == "no":
        problem, certain = "looks like a comment and not a header", holds_names(uncommented[0], uncommented[1:])
    elif (verdict := holds_values(top, below)) != "no":
        problem = "looks like a record and not a header, and as the header it gives no record"
        setting = f"file.{'xlsx' if layout.is_sheet else 'csv'}.hasHeaderRow"
        advice = f"Add a header, or set {setting} to false."
        advice += " If it is the header, set that to true." * (not layout.stated)
        certain = verdict == "yes"
    else:
        if below and holds_units(below[0], below[1:]):
            _report_row(
                file, layout, first[1], "looks like more of the header, such as the units of the numbers below it"
            )
        elif below and continues_header(top, below[0], below[1:]):
            _report_row(file, layout, first[1], "looks like a second header row")
        return
    if certain and not layout.stated:
        raise file.refusal(f"It {problem}. {advice}", place)
    file.misfit(f"{place} {problem}", advice)


def _is_title(first: list[Row], fullest: int) -> bool:
    """Whether the first row, which may fill less than the row at `fullest`, stands above the header."""
    rows = [row.cells for row in first]
    top, full, below = rows[0], rows[fullest], rows[fullest + 1 :]
    is_short = used_width(top) < used_width(full)
    if _filled(top) == used_width(full) - 1 and (
        # A table saved with its index has no name for its first column. Notes beside a table have none for its last.
        not is_short or (len(top) >= used_width(full) and holds_names(top, rows[1:]))
    ):
        return False
    if 2 * _filled(top) <= _filled(full):
        return _filled(top) < used_width(full) - 1 or len(top) < len(full) or holds_values(full, below) != "yes"
    is_set_apart = is_short and first[1].after_blank and not any(row.after_blank for row in first[2:])
    return is_short and not holds_names(top, rows[1:]) and (holds_names(full, below) or is_set_apart)

"""Turns the rows of a CSV file or a sheet into records, by their header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from celigo_nb.data.readers.headers import holds_names, holds_units, holds_values
from celigo_nb.data.readers.source_file import SourceFile

Row = tuple[int, list[Any]]
"""Its number in the file, and its cells."""

ROWS_LOOKED_AT = 20
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


class Layout(NamedTuple):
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


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row[1])))


def table_records(file: SourceFile, rows: Iterator[Row], layout: Layout) -> Iterator[dict[str, Any]]:
    first = list(islice(rows, ROWS_LOOKED_AT))
    if not first:
        return
    top_number, top = first[0]
    widest = max(used_width(cells) for _, cells in first)
    if layout.has_header:
        _check_header(file, first, layout)
    header = top if layout.has_header else [None] * len(top)
    width = widest if layout.is_sheet else len(top)
    if layout.has_header:
        # Separators at the end of every line make no column.
        width = min(width, widest)
    names = _names(header, width)
    margins = [] if layout.stated else [name for at, name in enumerate(names) if _is_unused(first, at)]
    if layout.stated and layout.has_header and _is_unused(first, 0):
        file.misfit(f"its first column is empty, and was read as the field {names[0]}", "Delete that column.")
    repeated = False
    for number, cells in chain(first[layout.has_header :], rows):
        if cells == header and width > 1 and not repeated:
            repeated = True
            file.notice("header-row-read", file=file.label, place=layout.place(number), problem="repeats the header")
        if len(cells) != width:
            used = used_width(cells)
            if not layout.is_sheet and (used > len(top) or len(cells) < width):
                raise file.refusal(
                    f"This row has {len(cells)} values, but line {top_number} has {len(top)}. Put quotes round a "
                    f"value that holds the delimiter, and give each row every column. {layout.title_advice}",
                    number,
                )
            cells = cells[: max(used, width)] + [None] * (width - len(cells))
        record = dict(zip(names if len(cells) == width else _names(header, len(cells)), cells, strict=True))
        for name in margins:
            if is_blank(record[name]):
                del record[name]
        yield record
    if len(first) > 2:
        _check_total(file, number, cells)


def _check_total(file: SourceFile, number: int, last: list[Any]) -> None:
    label = next((cell for cell in last if not is_blank(cell)), None)
    if isinstance(label, str) and _TOTAL.fullmatch(label.strip()):
        file.notice("total-row-read", file=file.label, row=str(number), label=label.strip())


def used_width(cells: list[Any]) -> int:
    """How many cells there are, up to the last filled one."""
    return next((at for at in range(len(cells), 0, -1) if not is_blank(cells[at - 1])), 0)


def _is_unused(first: list[Row], column: int) -> bool:
    return all(column >= len(cells) or is_blank(cells[column]) for _, cells in first)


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
    number = first[0][0]
    top, *below = (cells for _, cells in first)
    place = layout.place(number)
    fullest = max(range(len(first)), key=lambda at: _filled(first[at][1]))
    if _is_title(first, fullest):
        problem = (
            f"{place} looks like a title and not a header, since it fills {_filled(top)} of the "
            f"{_filled(first[fullest][1])} columns of {layout.place(first[fullest][0])}"
        )
        advice, certain = f"{layout.title_advice} Otherwise name every column.", True
    elif (verdict := holds_values(top, below)) != "no":
        problem = f"{place} looks like a record and not a header, and as the header it gives no record"
        setting = f"file.{'xlsx' if layout.is_sheet else 'csv'}.hasHeaderRow"
        advice = f"Add a header, or set {setting} to false."
        advice += " If it is the header, set that to true." * (not layout.stated)
        certain = verdict == "yes"
    else:
        if below and holds_units(below[0], below[1:]):
            problem = "looks like more of the header, such as the units of the numbers below it"
            file.notice("header-row-read", file=file.label, place=layout.place(first[1][0]), problem=problem)
        return
    if certain and not layout.stated:
        raise file.refusal(f"{problem.replace(place, 'It', 1)}. {advice}", place)
    file.misfit(problem, advice)


def _is_title(first: list[Row], fullest: int) -> bool:
    """Whether the first row, which may fill less than the row at `fullest`, stands above the header."""
    rows = [cells for _, cells in first]
    top, full, below = rows[0], rows[fullest], rows[fullest + 1 :]
    is_short = used_width(top) < used_width(full)
    if _filled(top) == used_width(full) - 1 and (
        # A table saved with its index has no name for its first column. Notes beside a table have none for its last.
        not is_short or (len(top) >= used_width(full) and holds_names(top, rows[1:]))
    ):
        return False
    if 2 * _filled(top) <= _filled(full):
        return _filled(top) < used_width(full) - 1 or len(top) < len(full) or holds_values(full, below) != "yes"
    is_set_apart = is_short and first[1][0] > first[0][0] + 1 and first[-1][0] - first[1][0] == len(first) - 2
    return is_short and not holds_names(top, rows[1:]) and (holds_names(full, below) or is_set_apart)

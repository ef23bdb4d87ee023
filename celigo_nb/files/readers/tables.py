"""Turns the rows of a CSV file or a sheet into records, by their header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from celigo_nb.files.readers.source_file import SourceFile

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


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row[1])))


def table_records(file: SourceFile, rows: Iterator[Row], layout: Layout) -> Iterator[dict[str, Any]]:
    first = list(islice(rows, ROWS_LOOKED_AT))
    if not first:
        return
    top_number, top = first[0]
    widest = max(_width(cells) for _, cells in first)
    if layout.has_header:
        _check_title(file, first, layout)
    header = top if layout.has_header else [None] * len(top)
    width = widest if layout.is_sheet else len(top)
    if layout.has_header:
        # Separators at the end of every line make no column.
        width = min(width, widest)
    names = _names(header, width)
    margins = [] if layout.stated else [name for at, name in enumerate(names) if _is_unused(first, at)]
    for number, cells in chain(first[layout.has_header :], rows):
        if len(cells) != width:
            used = _width(cells)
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


def _width(cells: list[Any]) -> int:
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


def _check_title(file: SourceFile, first: list[Row], layout: Layout) -> None:
    """A title is a first row that fills far less than one below it."""
    number, top = first[0]
    fullest_number, fullest = max(first, key=lambda row: _filled(row[1]))
    is_sparse = 2 * _filled(top) <= _filled(fullest)
    is_short = _width(top) < _width(fullest)
    # A table saved with its index has no name for its first column.
    only_lacks_first = _filled(top) == _width(fullest) - 1 and not is_short
    if only_lacks_first or not (is_sparse or (is_short and len(top) >= _width(fullest) and not layout.stated)):
        return
    unit = "row" if layout.is_sheet else "line"
    problem = (
        f'"{str(next(cell for cell in top if not is_blank(cell)))[:40]}" looks like a title and not a header, '
        f"since {unit} {number} fills {_filled(top)} of the {_filled(fullest)} columns of {unit} {fullest_number}"
    )
    if layout.stated:
        file.misfit(problem, layout.title_advice)
    else:
        raise file.refusal(f"{problem}. {layout.title_advice} Otherwise name every column.", f"{unit} {number}")

"""Reads from a workbook's XML what calamine does not tell: number formats, formulas and hidden rows."""

import datetime as dt
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from celigo_nb.data.readers.number_formats import changes_value

Position = tuple[int, int]
"""A cell's row and column, from 1."""

_MAX_EXACT_DIGITS = 15
_TRUE = ("1", "true")


class Sheet(NamedTuple):
    name: str
    part: str
    hidden: bool


@dataclass
class SheetDetails:
    epoch: dt.datetime
    """The day that dates are counted from."""
    formats: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """The number formats that change a value, by column and then row."""
    numbers: dict[Position, int | float] = field(default_factory=dict)
    """What calamine would lose: long whole numbers, and negative numbers formatted as dates."""
    hidden_rows: list[int] = field(default_factory=list)
    unsaved_formula: Position | None = None
    zero_formula: Position | None = None
    """The first formula whose result may be only the 0 that a library writes in place of one."""
    lowest: Position = (0, 0)
    rightmost: Position = (0, 0)


class WorkbookParts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        book = self._root("xl/workbook.xml")
        parts = {
            each.get("Id"): posixpath.normpath(posixpath.join("/xl", each.get("Target")))[1:]
            for each in self._root("xl/_rels/workbook.xml.rels").iter("{*}Relationship")
            if each.get("Type", "").endswith("/worksheet")
        }
        self.sheets = [
            Sheet(each.get("name"), parts[value], each.get("state", "visible") != "visible")
            for each in book.iterfind("{*}sheets/{*}sheet")
            for name, value in each.items()
            if name.endswith("}id") and value in parts
        ]
        self._uncalculated = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iter("{*}calcPr"))
        from_1904 = any(each.get("date1904") in _TRUE for each in book.iter("{*}workbookPr"))
        self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        self._formats = self._number_formats() if "xl/styles.xml" in self._names else {}

    def has_data(self, sheet: Sheet) -> bool:
        return any(text.strip() for row in self._rows(sheet) for text in row.itertext())

    def details(self, sheet: Sheet) -> SheetDetails:
        details = SheetDetails(self._epoch)
        number = 0
        for row in self._rows(sheet):
            number = int(row.get("r") or number + 1)
            namespace = row.tag.removesuffix("row")
            formula_tag, value_tag = f"{namespace}f", f"{namespace}v"
            column = last_filled = 0
            for cell in row:
                address = cell.get("r")
                column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
                if not len(cell):
                    continue
                last_filled = column
                kind, first = cell.get("t", "n"), cell[0]
                if kind != "n":
                    if first.tag == formula_tag and len(cell) == 1:
                        details.unsaved_formula = details.unsaved_formula or (number, column)
                    continue
                text = (first.text if first.tag == value_tag else cell.findtext(value_tag)) or ""
                if first.tag == formula_tag:
                    if not text:
                        details.unsaved_formula = details.unsaved_formula or (number, column)
                    elif text == "0" and self._uncalculated:
                        details.zero_formula = details.zero_formula or (number, column)
                if code := self._formats.get(cell.get("s", "0")):
                    details.formats[column][number] = code
                if len(text) > _MAX_EXACT_DIGITS and text.removeprefix("-").isdecimal():
                    details.numbers[number, column] = int(text)
                elif code and text.startswith("-"):
                    details.numbers[number, column] = float(text)
            if last_filled:
                details.lowest = max(details.lowest, (number, last_filled))
                if last_filled > details.rightmost[1]:
                    details.rightmost = (number, last_filled)
                if row.get("hidden") in _TRUE:
                    details.hidden_rows.append(number)
        return details

    def _number_formats(self) -> dict[str, str]:
        """The formats that change a value, by the number of a cell's style."""
        styles = self._root("xl/styles.xml")
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILTIN_FORMATS | {int(each.get("numFmtId")): each.get("formatCode", "") for each in own}
        used = (codes.get(int(each.get("numFmtId", 0)), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(number): code for number, code in enumerate(used) if changes_value(code)}

    def _root(self, part: str) -> Any:
        return etree.fromstring(self._archive.read(self._names[part]), etree.XMLParser(resolve_entities=False))

    def _rows(self, sheet: Sheet) -> Iterator[Any]:
        with self._archive.open(self._names[sheet.part.lower()]) as stream:
            for _, row in etree.iterparse(stream, tag="{*}row", resolve_entities=False):
                yield row
                row.clear()
                if row.getprevious() is not None and (parent := row.getparent()) is not None:
                    del parent[0]

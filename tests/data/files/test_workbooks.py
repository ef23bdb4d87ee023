import datetime as dt
import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import DataError
from tests.support.flows import codes, ids
from tests.support.fuzzing import seeded


def book(rows, change=lambda sheet: None, **formats):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell, code in formats.items():
        workbook.active[cell].number_format = code
    change(workbook.active)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def written(rows, **options):
    """By another library, which shares its strings and escapes them as Excel does."""
    with xlsxwriter.Workbook(content := io.BytesIO(), {"default_date_format": "yyyy-mm-dd", **options}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def edited(content, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name).decode()))
    return result.getvalue()


def said(run):
    return " ".join(run.findings["message"])


TEXT = st.lists(st.sampled_from(["a", "\r\n", "\t", " ", "_x000D_", "\x01", "é", "😀", "&"]), max_size=4).map(
    lambda parts: "t".join(["", *parts]) + "t "
)
VALUE = TEXT | st.booleans() | st.integers(-(10**14), 10**14) | st.dates(dt.date(1904, 1, 2)) | st.just(-0.125)


@seeded(30)
@given(st.lists(VALUE, min_size=1, max_size=8), st.booleans())
def test_what_was_written_is_read(read, values, from_1904):
    run = read("in.xlsx", written([[each] for each in values], date_1904=from_1904), xlsx={"hasHeaderRow": False})
    expected = [each.isoformat() if isinstance(each, dt.date) else each for each in values]
    assert [repr(record["Column1"]) for record in run.sent()] == list(map(repr, expected))


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (501, "00000", "00501"),
        (1234567, "00000", "1234567"),
        (0, "000", "000"),
        (5010001, r"00000\-0000", "00501-0001"),
        (501, r"[<=99999]00000;00000\-0000", "00501"),
        (21081234, r"[<=99999]00000;00000\-0000", "02108-1234"),
        (42, '"INV-"0000', "INV-0042"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    ],
)
def test_leading_zeros_from_a_format_are_kept(read, number, code, text):
    run = read("in.xlsx", book([["n"], [number], [number]], A2=code, A3=code))
    assert (list(run.sent()), list(run.findings["code"])) == ([{"n": text}] * 2, ["zero-padded-numbers"])
    assert "A2" in said(run)


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.25, "0%", 0.25),
        (1, "00%", 1),
        (1.005, "0.00", 1.005),
        (5, "0", 5),
        (-5, '#,##0.00 "USD";[Red]-#,##0.00 "USD"', -5),
        (5, '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)', 5),
        (5, '0 "days"', 5),
        (45325, "dd/mm/yyyy", "2024-02-03"),
        (45325, "[$-F800]dddd, mmmm dd, yyyy", "2024-02-03"),
        (45325, "yyyy-mm-dd hh:mm", "2024-02-03T00:00:00.000"),
        (45325.5, "yyyy-mm-dd", "2024-02-03T12:00:00.000"),
        (2958465, "yyyy-mm-dd", "9999-12-31"),
        (-5, "yyyy-mm-dd", "1899-12-25"),
        (0.5, "h:mm", "12:00:00"),
        (1.25, "[h]:mm", "P1DT6H0M0S"),
    ],
)
def test_other_formats_give_the_stored_value(read, value, code, expected):
    run = read("in.xlsx", book([["id"], [value]], A2=code))
    assert (repr(ids(run.sent())), codes(run)) == (repr([expected]), set())


def test_a_long_whole_number_keeps_every_digit(read):
    run = read("in.xlsx", edited(book([["id"], [7]]), "<v>7</v>", "<v>9007199254740993</v>"))
    assert (ids(run.sent()), codes(run)) == (["9007199254740993"], {"unsafe-integer"})


def test_a_table_away_from_the_corner_and_cells_without_addresses(read):
    content = book([[], [None, None, "id"], [None, None, 7]], C3="000")
    assert list(read("in.xlsx", content).sent()) == [{"id": "007"}]
    assert "first column is empty" in said(read("in.xlsx", content, type="xlsx"))
    content = edited(book([["a", "id"], [1, 7]], B2="000"), r' r="[A-Z]*\d+"', "")
    assert list(read("in.xlsx", content).sent()) == [{"a": 1, "id": "007"}]


def hide_row(sheet):
    sheet.row_dimensions[3].hidden = True


@pytest.mark.parametrize(
    ("content", "values", "code", "place"),
    [
        (
            book([["id", "b"], [1, "x"], [None, "y"]], lambda s: s.merge_cells("A2:A3")),
            [1, None],
            "merged-cells",
            "A2:A3",
        ),
        (book([["id"], [1], ["#DIV/0!"]]), [1, "#DIV/0!"], "error-cells", "A3"),
        (book([["id"], [1], [2]], hide_row), [1, 2], "hidden-rows-read", "row 3"),
        (book([["id"], [1], ["1,234.5"]]), [1, "1,234.5"], "mixed-cell-types", "A3"),
        (book([["id"], [dt.date(2024, 2, 3)], ["3/2/2024"]]), ["2024-02-03", "3/2/2024"], "mixed-cell-types", "A3"),
        (book([["id"], [dt.date(2024, 2, 3)], [45325]]), ["2024-02-03", 45325], "mixed-cell-types", "A3"),
        (written([["id"], ["=2*3"]]), [0], "formula-not-calculated", "A2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_cells_that_arrive_otherwise_than_they_look_are_named(read, content, values, code, place):
    run = read("in.xlsx", content)
    assert (ids(run.sent()), codes(run)) == (values, {code})
    assert place in said(run)


@pytest.mark.parametrize(("position", "found"), [(0, {"sheets-not-read"}), (1, set())])
def test_a_hidden_sheet_is_named_if_it_comes_first(read, position, found):
    def add_hidden(sheet):
        hidden = sheet.parent.create_sheet("Old", position)
        hidden.append(["stale"])
        hidden.sheet_state = "hidden"
        sheet.parent.active = sheet

    run = read("in.xlsx", book([["id"], [1]], add_hidden))
    assert (ids(run.sent()), codes(run)) == ([1], found)


def test_an_empty_sheet_has_no_records(read):
    assert list(read("in.xlsx", book([])).sent()) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (book([["id"], [1]], lambda sheet: sheet.cell(1_000_000, 16_000, "x")), "WQJ1000000.*stray cell"),
        (book([["id"], [10**10]], A2="yyyy-mm-dd"), "cell A2.*too large"),
        (edited(book([["id"], ["=B1"]]), r'"A2"><f>B1</f><v ?/?>(</v>)?', '"A2" t="str"><f>B1</f>'), "A2.*no saved"),
        (edited(book([["id"], [1]]), "</sheetData>", ""), "not a readable XLSX"),
        (book([[1001, "paid"], [1002, "open"]]), r"row 1.*file\.xlsx\.hasHeaderRow"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_with_no_clear_reading_is_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read("in.xlsx", content)


@pytest.mark.parametrize(
    ("rows", "place"),
    [
        ([["Order", "Ship", "Ship"], ["id", "city", "zip"], [1, "Nice", "06000"]], "row 2 looks like a second header"),
        ([["id", "name"], [1, "a"], [2, "b"], [], ["Printed by", "bob"]], "row 5 follows a blank line"),
    ],
)
def test_a_second_header_or_a_footer_is_reported(read, rows, place):
    run = read("in.xlsx", book(rows))
    assert (codes(run), place in said(run)) == ({"header-row-read"}, True)

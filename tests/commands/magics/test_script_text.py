"""A script that goes through a cell keeps every line that was not edited, byte for byte."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb.flows.cells.line_ends import with_unedited_lines
from tests.support.fuzzing import seeded

LINES = ["", "  function go(o) {", "  \t", "  const a = [", "... [1]", "  ].length", "  >>> 0", "  return 1 ", "}"]


def as_an_editor_shows(text):
    return re.sub(r"\r\n?", "\n", text)


@pytest.mark.parametrize("last", ["", "\r\n", "\n  \n"])
@pytest.mark.parametrize("ends", [["\r\n"], ["\n"], ["\r"], ["\r\n", "\n", "\r\n"]])
def test_only_the_edited_line_changes(shell, current_ws, ends, last):
    code = "".join(line + ends[at % len(ends)] for at, line in enumerate(LINES)).rstrip() + last
    current_ws.add({"scripts": [{"name": "s", "content": code}]})
    shell.run_cell("%celigo_edit s").raise_error()
    cell = as_an_editor_shows(shell.rl_next_input)
    for old, new in [("", ""), ("return 1", "return 2"), ("  function", "function"), ("\n}", "\n} // end")]:
        cell, code = cell.replace(old, new), code.replace(old.lstrip("\n"), new.lstrip("\n"))
        shell.run_cell(cell).raise_error()
        assert current_ws.documents()["scripts"][0]["content"] == code


def test_a_new_script_is_stored_as_typed(shell, current_ws):
    code = "function go() {\n  return `a\n   \n>>> b\n... c`\n}\n"
    shell.run_cell(f"%%celigo_script s\n{code}").raise_error()
    assert current_ws.documents()["scripts"][0]["content"] == code


def test_a_new_line_ends_as_the_others_do():
    assert with_unedited_lines("a\r\n \r\nb", "a\n\nnew\nb\nlast\n") == "a\r\n \r\nnew\r\nb\r\nlast"


@seeded(200)
@given(st.lists(st.tuples(st.sampled_from(["{}", " {} ", " ", ""]), st.sampled_from(["\n", "\r\n"]), st.booleans())))
def test_any_unedited_line_survives(lines):
    earlier = [f"{text.format(at)}{end}" for at, (text, end, _) in enumerate(lines)]
    changed = {at for at, (text, _, edit) in enumerate(lines) if edit and text.strip()}
    typed = [
        f"edited {at}\n" if at in changed else f"{each.rstrip() and each.rstrip(chr(13) + chr(10))}\n"
        for at, each in enumerate(earlier)
    ]
    result = with_unedited_lines("".join(earlier), "".join(typed)).splitlines(keepends=True)
    assert [each.rstrip() for each in result] == [each.rstrip() for each in typed]
    assert [each for at, each in enumerate(result) if at not in changed] == [
        each for at, each in enumerate(earlier) if at not in changed
    ]

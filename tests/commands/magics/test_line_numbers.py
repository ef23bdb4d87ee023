"""Every cell magic numbers lines as the editor does, and Python counts from its string."""

import pytest

from celigo_nb import DocumentError

THROWS = "function preMap(options) {\n  console.log('here')\n  throw new Error('no')\n}"
FLOW = """%%celigo_flow sync
pageGenerators:
  - export:
      name: shop
pageProcessors:
  - import:
      name: erp

      filter: id > 0
      hooks:
        preMap: code.preMap
      mappings:
        ref: $.id
    responseMapping:
      erpId: id"""


def refusal(shell, cell):
    error = shell.run_cell(cell).error_in_exec
    assert isinstance(error, DocumentError), error
    return error


@pytest.mark.parametrize("above", ["", "\n\n"])
@pytest.mark.parametrize(
    "cell",
    [
        "%%celigo_script code\nconst a = 1\nconst = 2",
        "%%celigo_hook preMap orders\nconst a = 1\nconst = 2",
        "%%js_mapper step orders\nconst a = 1\nconst = 2",
        "%%script_snap step orders\nconst a = 1\nconst = 2",
        "%%script_snap step orders --language python\na = 1\n= 2",
        "%%celigo_flow sync\npageGenerators:\n  - export: {name: shop, pageSise: 2}",
        "%%celigo_flow sync\npageGenerators:\n  - export: {name: shop, pageSize: many}",
    ],
)
def test_a_refusal_has_the_editors_line(shell, above, cell):
    error, line = refusal(shell, above + cell), 3 + len(above)
    assert error.line == line
    assert f"{line} | {cell.splitlines()[2]}" in str(error)


def test_errors_logs_and_listings_have_the_editors_lines(shell, current_ws):
    shell.run_cell(f"%%celigo_script code\n{THROWS}").raise_error()
    shell.run_cell(FLOW).raise_error()
    for cell in ("%celigo_run sync orders", f"%%celigo_hook preMap orders\n{THROWS}"):
        run = shell.run_cell(cell).result
        assert (run.logs["location"][0][-2:], run.errors["location"][0][-2:]) == (":3", ":4")
        assert run.debug("1").error.line == 4
        assert list(run.coverage().df["line"]) == [3, 4]
    assert current_ws.documents()["scripts"][0]["content"] == THROWS + "\n"
    current_ws.define_script("code", THROWS)
    assert current_ws.run("sync", [{"id": 1}]).errors["location"][0] == "code:3"


def test_lint_has_the_editors_line(shell, current_ws):
    shell.run_cell("%%celigo_script code\nconst f = () =>\n  nowhere").raise_error()
    assert list(current_ws.lint().df["place"]) == ['script "code", line 3']


@pytest.mark.parametrize("slip", [":", " "])
@pytest.mark.parametrize("number", [n for n, line in enumerate(FLOW.splitlines(), 1) if ":" in line])
def test_a_slip_at_a_colon_blames_its_own_line_and_mends_it(shell, number, slip):
    shell.run_cell(f"%%celigo_script code\n{THROWS}").raise_error()
    lines = FLOW.splitlines()
    right = lines[number - 1]
    lines[number - 1] = right.removesuffix(":").replace(": ", slip)
    error = refusal(shell, "\n".join(lines))
    assert error.line == number
    assert f"Write:\n    {right.strip()}\n" in str(error)

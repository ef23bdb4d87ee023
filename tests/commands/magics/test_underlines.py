"""What the kernel tells the editor to underline."""

import pytest

import celigo_nb
from celigo_nb.commands.magics.editor.mistakes import MAX_LENGTH, mistakes_in
from celigo_nb.redactor import redactor

FLOW = "%%celigo_flow sync\npageGenerators:\n  - export:\n      name: shop\n"
LOOKUP = FLOW + "pageProcessors:\n  - lookup: {name: crm}\n"


@pytest.mark.parametrize(
    ("cell", "line", "words"),
    [
        (FLOW + "      pageSise: 5", 5, 'Did you mean "pageSize"?'),
        ("\n" + FLOW + "      pageSize: many", 6, "Expected int"),
        (FLOW + "      filter: total >", 5, "Cannot read this condition"),
        (FLOW + "      hooks: {preSavePage: nope.f}", 5, 'There is no script "nope"'),
        ("%%celigo_flow\nname: a", 1, "NAME is missing"),
        ("%%celigo_script s\nconst a = 1\nconst = 2", 3, "Unexpected token"),
        ("%%celigo_hook preMap orders\nfunction f( {\n]", 3, "Unexpected token"),
    ],
)
def test_an_error_is_the_magics_own(shell, cell, line, words):
    (mistake,) = mistakes_in(cell)
    assert mistake[:2] == (line, "error")
    assert words in mistake.message
    assert mistake.message in str(shell.run_cell(cell, store_history=True).error_in_exec)


@pytest.mark.parametrize(
    ("cell", "line", "words"),
    [
        (LOOKUP, 6, "responseMapping"),
        (FLOW + "      filter: n > 5 and n < 2\npageProcessors: [import: {name: a}]", 5, "No record can pass"),
        ("%%celigo_script s\nfunction f(order) {\n  return ordr\n}", 3, 'Did you mean "order"?'),
        ("%%celigo_hook preMap later\n\nfunction preMap() { fetch() }", 3, '"fetch" is not defined'),
        (FLOW + "#" * MAX_LENGTH, 1, "only when it is run"),
    ],
    ids=["flow", "filter", "script", "hook", "long"],
)
def test_lints_problems_are_warnings(shell, cell, line, words):
    (mistake,) = mistakes_in(cell)
    assert mistake[:2] == (line, "warning")
    assert words in mistake.message


@pytest.mark.parametrize(
    "cell",
    [LOOKUP.replace("lookup", "import"), "%%celigo_flow sync\n\n", "x = (", "%%celigo_script s\nfunction f() {}"],
)
def test_nothing_is_wrong(shell, cell):
    assert mistakes_in(cell) == []


def test_asking_changes_nothing(shell):
    shell.run_cell(FLOW).raise_error()
    before = celigo_nb.current().documents()
    for cell in (LOOKUP, FLOW + "      settings: {password: wholesale77}", "%%celigo_script s\nfunction f() {}"):
        mistakes_in(cell)
    assert celigo_nb.current().documents() == before
    assert redactor.text("wholesale77") == "wholesale77"


def test_a_message_holds_no_secret(shell):
    shell.run_cell(FLOW + "      settings: {password: Zx81kq7Lm2}").raise_error()
    (mistake,) = mistakes_in(FLOW + "      transform: Zx81kq7Lm2.f")
    assert "Zx81kq7Lm2" not in mistake.message


@pytest.mark.parametrize(
    ("rest", "line"),
    [
        ('      # Not skus.\n      filter: skus == "s1"\npageProcessors: [import: {name: erp}]', 6),
        ("pageProcessors:\n- import:\n    name: erp\n    mappings:\n      skus: $.id\n      b: $.skus", 10),
    ],
)
def test_after_a_run_a_misspelt_field_is_underlined(shell, rest, line):
    assert mistakes_in(FLOW + rest) == []
    shell.run_cell(FLOW + "pageProcessors: [import: {name: erp}]").raise_error()
    shell.run_cell("run = %celigo_run sync orders").raise_error()
    (mistake,) = mistakes_in(FLOW + rest)
    assert mistake[:2] == (line, "warning") and 'sku"?' in mistake.message
    assert mistakes_in(FLOW + rest.replace("skus", "sku")) == []
    assert mistakes_in(FLOW + rest.replace("skus", "added_since")) == []

"""A magic that writes a cell does not write another at each Run All, and loses none of the user's code."""

import pytest


@pytest.fixture
def written(shell, monkeypatch):
    """Runs a cell as a front end does. Gives the text that the magic wrote, and whether it replaces that cell."""
    payloads = []
    monkeypatch.setattr(shell, "set_next_input", lambda text, replace=False: payloads.append((text, replace)))
    shell.run_cell("%%celigo_script s\nfunction f() {}").raise_error()

    def run(cell):
        payloads.clear()
        shell.run_cell(cell, store_history=True).raise_error()
        return payloads[0] if payloads else None

    return run


@pytest.mark.parametrize(
    "cell", ["%celigo_edit s", "\n%celigo_stub preMap  # to start\n", "%celigo_exercise add-total"]
)
def test_a_magic_that_stands_alone_becomes_the_cell(written, cell, capsys):
    text, replaces = written(cell)
    assert text.startswith("%%celigo_") and replaces
    assert written(text) is None
    assert "The new cell" not in capsys.readouterr().out


@pytest.mark.parametrize("cell", ["a = 1\n%celigo_edit s", "%celigo_edit s\n# mine", "a = %celigo_edit s"])
def test_a_cell_with_more_in_it_stays_and_says_how_to_avoid_copies(written, cell, capsys):
    assert written(cell) == ("%%celigo_script s\nfunction f() {}\n", False)
    assert "Take %celigo_edit out of this one" in capsys.readouterr().out


def test_a_cell_that_runs_another_is_not_replaced(written):
    assert written("%%capture\n%celigo_edit s")[1] is False

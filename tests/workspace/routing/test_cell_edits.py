"""Apply brings a notebook's cells up to the flow, so that Run All gives it, and overwrites nothing that was typed."""

import random

import msgspec
import pytest

import celigo_nb
from celigo_nb import CeligoError
from celigo_nb.workspace.routing.widget import Answers

SETUP = "%load_ext celigo_nb\norders = [{'id': n} for n in range(1, 6)]\nfake = lambda record: {'id': 1}"
FLOW = """%%celigo_flow "f"  # ours
# Agreed with finance.
pageGenerators:
  - export: {name: shop}
pageProcessors:
  - import: {name: first}
  - import: {name: erp}"""
ROUTE = "run = %celigo_run f orders erp=fake\nlab = %celigo_route run erp"
BIG = {"Big": "id > 3", "Everything else": None}
SCRIPT = "function branching({ record }) { return [record.id % 2] }"


class Notebook:
    """Does to a list of cells what the JupyterLab extension does to a notebook."""

    def __init__(self, shell):
        self.shell, self.cells = shell, [SETUP, FLOW, ROUTE]

    @property
    def lab(self):
        return self.shell.user_ns["lab"]

    def run(self, *cells):
        for cell in cells or self.cells:
            self.shell.run_cell(cell).raise_error()

    def apply(self, *, editable=True, read_only=False):
        cells = [{"source": each, "editable": editable} for each in self.cells]
        position = next(at for at, each in enumerate(self.cells) if "%celigo_route" in each)
        notebook = {"cells": cells, "labPosition": position, "readOnly": read_only}
        state = self.lab._state
        status = Answers(state).apply({"draft": msgspec.to_builtins(state.draft), "notebook": notebook})
        for edit in sorted(status.edits, key=lambda each: each.is_new):
            self.cells[edit.position : edit.position + (not edit.is_new)] = [edit.source]
        return status

    def assert_run_all_gives_the_flow(self):
        ws, counts = celigo_nb.current(), self.lab.counts["records"].to_dict()
        flows = ws.documents()["flows"]
        ws._state.live_store.replace(type(ws._state.store)())
        self.run()
        assert ws.documents()["flows"] == flows
        assert self.lab.counts["in_run"].to_dict() == counts


@pytest.fixture
def notebook(bare_shell, ws):
    notebook = Notebook(bare_shell)
    notebook.run()
    notebook.lab.set_branches(BIG)
    return notebook


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("step", ["", "first", "erp"])
def test_run_all_gives_the_applied_flow(notebook, step, line_end):
    notebook.cells[1:] = [FLOW.replace("\n", line_end), ROUTE.removesuffix("erp") + step]
    notebook.run()
    notebook.lab.set_branches(BIG)
    assert len(notebook.apply().edits) == 1
    assert notebook.cells[1].split(line_end)[:4] == FLOW.split("\n")[:4]
    assert notebook.cells[1].count("\n") == notebook.cells[1].count(line_end)
    assert notebook.apply().edits == []
    notebook.assert_run_all_gives_the_flow()
    assert notebook.lab.branches == BIG | {"Everything else": ""}


def test_a_script_gets_one_cell_above_the_flow_however_often_it_is_applied(notebook):
    for code in (SCRIPT.replace("2", "1"), SCRIPT):
        notebook.lab.set_script(code)
        notebook.apply()
        assert notebook.cells[1] == f"%%celigo_script router_branching\n{code}" and len(notebook.cells) == 4
    notebook.assert_run_all_gives_the_flow()
    notebook.cells[1] += "\n// To do"
    notebook.lab.set_script(SCRIPT.replace("2", "1"))
    assert 'script "router_branching" has been edited' in notebook.apply().obstacle


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_applying_undoing_and_reopening_ends_in_cells_that_give_the_flow(notebook, seed):
    rng = random.Random(seed)
    for _ in range(5):
        names = rng.sample(["A", "b: c", "erp", "é"], rng.randint(1, 3))
        notebook.lab.set_branches({name: f"id > {rng.randint(0, 5)}" for name in names} | {"Everything else": None})
        if rng.random() < 0.4:
            notebook.lab.set_script(SCRIPT.replace("2", str(rng.randint(1, 2))))
        before = notebook.cells.copy()
        assert notebook.apply().obstacle is None
        if rng.random() < 0.4:
            notebook.cells = before
        if rng.random() < 0.4:
            notebook.run("lab = %celigo_route run erp")
    assert notebook.apply().obstacle is None
    notebook.assert_run_all_gives_the_flow()


@pytest.mark.parametrize(
    ("cells", "options", "reason"),
    [
        ([FLOW + "  # to do"], {}, "edited since it ran"),
        ([], {}, "No cell of this notebook"),
        ([FLOW.replace('"f"', "g")], {}, "No cell of this notebook"),
        ([FLOW, FLOW.replace("first", "other")], {}, "A second cell"),
        ([FLOW], {"editable": False}, 'flow "f" is read-only'),
        ([FLOW], {"read_only": True}, "notebook is read-only"),
    ],
)
def test_where_no_edit_is_safe_it_gives_the_text_and_the_reason(notebook, cells, options, reason):
    notebook.cells[1:2] = cells
    notebook.lab.set_script(SCRIPT)
    status = notebook.apply(**options)
    assert reason in status.obstacle and not status.edits
    assert "name: Big" in status.applied.cell and SCRIPT in status.applied.script_cell


def test_of_several_cells_it_edits_the_last_above_the_lab(notebook):
    notebook.cells = [SETUP, FLOW, FLOW, ROUTE, FLOW]
    status = notebook.apply()
    assert [each.position for each in status.edits] == [2]
    assert "further down" in status.cautions[0]


def test_a_flow_that_was_replaced_from_python_leaves_its_old_cell_alone(notebook, ws):
    ws.add(ws.documents())
    assert "did not come from its cell" in notebook.apply().obstacle


def test_a_typed_credential_stays_and_a_loaded_one_gets_no_cell(notebook, ws):
    header = "http: {method: POST, headers: [{name: Authorization, value: Bearer abcdef0123456789}]}"
    notebook.cells[1] = FLOW.replace("name: erp", f"name: erp, {header}")
    notebook.run()
    notebook.lab.set_branches(BIG)
    notebook.apply()
    assert header in notebook.cells[1] and "name: Big" in notebook.cells[1]
    notebook.lab.set_script(f'const password = "hunter2-0123456789"\n{SCRIPT}')
    assert "holds a credential" in notebook.apply().obstacle


def test_a_line_that_names_a_removed_step_is_pointed_out(notebook):
    notebook.lab.set_branches({"Big": None})
    (caution,) = notebook.apply().cautions
    assert caution.endswith("run = %celigo_run f orders erp=fake")


def test_a_run_that_starts_behind_the_new_router_is_pointed_out(notebook):
    notebook.run(ROUTE.replace("erp=fake", "--from erp"))
    assert notebook.apply().cautions[0].endswith('Start it at "router".')
    notebook.cells[2] = ROUTE.replace("erp=fake", "--from router")
    notebook.assert_run_all_gives_the_flow()


def test_a_new_import_does_not_take_the_binding_of_a_connection(notebook, ws):
    ws.add({"connections": [{"name": "Big"}]})
    notebook.lab.carry_over()
    assert "import: {name: Big 2}" in notebook.lab.apply().cell


def test_a_new_view_knows_what_was_applied(notebook):
    answers = Answers(notebook.lab._state)
    assert answers.status({}).draft is None
    notebook.lab.apply()
    assert answers.status({}).draft == answers.open({}).draft
    assert "JupyterLab" in answers.status({}).obstacle


def test_a_second_lab_carries_its_edits_over_or_starts_again(notebook, ws):
    second, third = (ws.route(ws.last_run, "erp") for _ in range(2))
    second.set_branches({"Small": "id < 2", "Everything else": None})
    third.set_condition("Everything else", "id > 1")
    notebook.apply()
    with pytest.raises(CeligoError, match=r"lab\.carry_over\(\)"):
        second.apply()
    second.carry_over()
    assert second.branches == {"Small": "id < 2", "Big": "id > 3", "Everything else": ""}
    notebook.shell.user_ns["lab"] = second
    notebook.apply()
    third.start_again()
    assert third.branches == second.branches
    notebook.assert_run_all_gives_the_flow()


def test_carrying_over_keeps_what_only_the_other_lab_changed(notebook, ws):
    notebook.lab.set_branches({"A": "id == 1", "B": "id == 2", "C": "id == 3", "Everything else": None})
    notebook.apply()
    notebook.run()
    mine, theirs = notebook.lab, ws.route(ws.last_run)
    mine.expect({"1": "A"})
    mine.rename("A", "One")
    mine.set_condition("Everything else", "id > 4")
    theirs.set_branches({"B": "id == 4", "A": "id <= 1", "Everything else": "id > 0"})
    theirs.set_mode(all_matching=True)
    theirs.apply()
    mine.carry_over()
    assert list(mine.branches.items()) == [("B", "id == 4"), ("One", "id <= 1"), ("Everything else", "id > 4")]
    assert list(mine.mismatches["expected"]) == []
    assert "all_matching_branches" in mine.apply().cell
    assert len(ws.run("f", [{"id": 1}]).sent("A")) == 1

"""From Python, a script step writes to a workspace only if it is given one."""

import pytest

from celigo_nb import CeligoError, Exercise, JsMapper, ScriptSnap, samples
from celigo_nb.workspace.workspace import workspace_state
from tests.support.flows import rows
from tests.support.timing import SHORT_LIMIT

SNAP = "var hook = {execute() {}}"


def run_id(**settings):
    return JsMapper("return [{id: TaskRunID}]", name="m", checkpoint="id", **settings).run().output()[0]["id"]


def test_steps_exercises_and_samples_leave_the_notebooks_workspace_as_it_was(current_ws, tmp_path):
    own = current_ws.run_hook("filter", "const filter = () => true", rows(1))
    before = repr(vars(workspace_state(current_ws)))
    run_id()
    ScriptSnap(SNAP).run(rows(1))
    assert Exercise("e", hook="filter", solution="const f = () => true", data=rows(1)).check("const g = () => true")
    samples.download(tmp_path)
    assert current_ws.last_run is own
    assert repr(vars(workspace_state(current_ws))) == before


def test_a_mapper_in_python_does_not_move_the_checkpoint_of_the_workspaces(current_ws):
    assert [run_id(workspace=current_ws), run_id(), run_id(), run_id(workspace=current_ws)] == [1, 1, 2, 2]
    current_ws.reset()
    assert [run_id(workspace=current_ws), run_id()] == [1, 1]


def test_a_step_keeps_its_last_run_and_so_does_a_workspace_that_it_is_given(current_ws):
    alone, given = ScriptSnap(SNAP), ScriptSnap(SNAP, workspace=current_ws)
    assert alone.last_run is None
    kept, own = given.run(), alone.run()
    assert (given.last_run, current_ws.last_run, alone.last_run) == (kept, kept, own)
    with pytest.raises(CeligoError, match="workspace is a Workspace"):
        JsMapper("", workspace="mine")


def test_the_limits_are_still_the_notebooks(current_ws):
    mapper = JsMapper("while (true);")
    current_ws.time_limit = SHORT_LIMIT / 2
    assert mapper._limits().seconds == SHORT_LIMIT / 2
    assert "time limit" in mapper.run().errors["message"].iloc[0]

import pytest

from celigo_nb import CeligoError
from celigo_nb.course.catalog import COURSE
from celigo_nb.flows.hook_points import HOOK_POINTS, LANES
from tests.support.flows import define, into, linear, rows


def test_an_exercise_is_listed_written_checked_and_solved(shell):
    assert all(name in repr(shell.run_line_magic("celigo_exercise", "")) for name in COURSE)
    shell.run_line_magic("celigo_exercise", "skip-unpaid")
    unsolved = shell.run_cell(shell.rl_next_input)
    assert unsolved.success and not unsolved.result.passed
    solution = COURSE["skip-unpaid"].solution
    assert solution.split("\n")[1] in repr(shell.run_line_magic("celigo_exercise", "skip-unpaid --solution"))
    assert solution.split("\n")[1].strip() not in repr(unsolved.result)
    assert shell.run_cell_magic("celigo_exercise", "skip-unpaid", solution).passed
    with pytest.raises(CeligoError, match='Did you mean "skip-unpaid"'):
        shell.run_line_magic("celigo_exercise", "skip-unpayed")


def test_a_trainers_exercise_is_found_among_the_variables(shell):
    shell.run_cell(
        "from celigo_nb import Exercise\n"
        "mine = Exercise('odd ones', hook='filter', solution='const f = o => o.record.id % 2', data=orders)"
    ).raise_error()
    assert shell.run_cell_magic("celigo_exercise", '"odd ones"', "const g = ({ record }) => record.id != 2").passed


def test_the_hook_map_says_all_that_the_description_does(shell):
    text = " ".join(repr(shell.run_line_magic("celigo_hooks", "")).split())
    for point in HOOK_POINTS.values():
        assert all(each in text for each in [f"[{point.name}]", point.returns, point.throw_fails, *point.wishes])
    assert "retryDataKey" in repr(shell.run_line_magic("celigo_hooks", "preSavePage"))


def test_the_lanes_are_in_the_order_that_the_engine_runs(ws):
    def hooks(*names):
        return dict.fromkeys(names, "s.f")

    source = {"transform": "s.f", "filter": "s.f", "hooks": hooks("preSavePage", "preParse")}
    erp = {
        "filter": "s.f",
        "file": {"type": "json"},
        "hooks": hooks("postAggregate", "postSubmit", "postMap", "preMap"),
    }
    define(ws, linear(source, into("erp", {"hooks": hooks("postResponseMap")}, **erp)), "function f() {}")
    planned = [name for name in ws.run("f", rows(0)).stages["stage"] if name in HOOK_POINTS]
    assert planned == [name for name in (*LANES["Export"], *LANES["Import"]) if name in HOOK_POINTS]

import pytest

from tests.support.flows import assert_balanced, branched, by_script, define, ids, into, rows


def routed(ws, branches, script="", mode="first", more=()):
    how = by_script("s.route") if script else {}
    flow = branched(branches, *more, routeRecordsTo=f"{mode}_matching_branch{'es' * (mode == 'all')}", **how)
    run = define(ws, flow, f"function route(o) {{ {script} }}").run("f", rows(3))
    assert_balanced(run)
    return run


def branch(name, **fields):
    return {"name": name.upper(), "pageProcessors": [into(name)], **fields}


@pytest.mark.parametrize("result", ["[2]", "[-1]", "['0']", "0", "undefined", "[0.5]"])
def test_an_index_with_no_branch_fails_its_record(ws, result):
    run = routed(ws, [branch("a"), branch("b")], f"return o.record.id === 2 ? {result} : [1]")
    assert (ids(run.sent("b")), list(run.errors["code"])) == ([1, 3], ["invalid_script_routing"])


def test_a_branching_script_cannot_edit_its_record(ws):
    assert routed(ws, [branch("a")], "o.record.id = 0; return [0]").sent("a") == rows(3)


def test_copies_that_rejoin_pass_the_shared_step_once_each(ws):
    join = {"id": "join", "branches": [branch("c")]}
    branches = [branch("a", nextRouterId="join"), branch("b", inputFilter="id == 2", nextRouterId="join")]
    run = routed(ws, branches, mode="all", more=[join])
    assert ids(run.sent("c")) == [1, 2, 3, 2]
    assert run.routes.values.tolist() == [["r", "A", 3], ["r", "B", 1], ["join", "C", 4]]
    assert list(run.trace(2)["step"]).count("c") == 2


def test_a_discarding_branch_drops_only_its_own_copy(ws):
    run = routed(ws, [{"name": "Bin", "inputFilter": "id == 1"}, branch("a")], mode="all")
    assert (ids(run.sent("a")), ids(run.dropped["record"])) == ([1, 2, 3], [1])


def test_a_step_that_nothing_reaches_has_a_row_of_zeros(ws):
    run = routed(ws, [branch("a")], more=[{"id": "orphan", "branches": [branch("b")]}])
    assert (list(run.counts.index), run.counts.loc["b"].sum()) == (["src", "a", "b"], 0)

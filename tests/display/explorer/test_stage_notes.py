"""What the explorer says of a stage that makes more or fewer records."""

from tests.support.explorer import overview_of
from tests.support.flows import branched, define, into, linear, rows


def notes_of(run):
    steps = overview_of(run)["steps"]
    return {(step["name"], each["name"]): each["notes"] for step in steps for each in step["stages"] if each["notes"]}


def test_a_lookups_misses_are_not_hidden_by_its_other_results(ws):
    data = {"src": rows(3), "crm": lambda record: rows(3) if record["id"] == 1 else []}
    run = define(ws, linear(None, {"lookup": {"name": "crm"}})).run("f", data)
    assert notes_of(run) == {("crm", "read"): ["2 with no results", "2 more results"]}


def test_children_and_batches(ws):
    http = {"method": ["POST"], "relativeURI": ["/"], "batchSize": 5}
    flow = linear(None, into("dst", oneToMany=True, pathToMany="lines", http=http))
    run = define(ws, flow).run("f", [{"lines": rows(3)}, {"lines": []}])
    assert notes_of(run) == {
        ("dst", "oneToMany"): ["1 with no children", "2 more children"],
        ("dst", "request"): ["2 batched"],
    }


def test_groups(ws):
    run = define(ws, linear({"groupByFields": ["k"]})).run("f", [{"k": 1}, {"k": 1}, {"k": 2}])
    assert notes_of(run) == {("src", "group"): ["3 grouped", "2 groups"]}


def test_copies(ws):
    branches = [{"name": name, "pageProcessors": [into(name)]} for name in "ab"]
    run = define(ws, branched(branches, routeRecordsTo="all_matching_branches")).run("f", rows(2))
    assert notes_of(run) == {("r", "route"): ["2 more copies"]}


def test_data_beside_errors(ws):
    run = ws.run_hook("preMap", "const preMap = o => o.data.map(data => ({ data, errors: ['no'] }))", rows(1))
    assert notes_of(run) == {("step", "preMap"): ["1 both passed and failed"]}

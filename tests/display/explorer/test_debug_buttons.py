"""Each Debug button opens the call that it stands beside."""

from celigo_nb import Response
from tests.support.explorer import overview_of
from tests.support.flows import define, into, linear, rows

SCRIPT = """function preMap(options) {
  return options.data.map(record => {
    const n = record.n
    return { data: { n: n.toFixed() } }
  })
}"""


def ask(run, name, **question):
    replies = []
    run._explorer.send = replies.append
    run._explorer._reply(None, {"ask": name, **question}, None)
    assert "error" not in replies[0], replies[0]
    return replies[0]["answer"]


def run_on(ws, records, responses=None, **fields):
    flow = linear(None, into("dst", hooks={"preMap": "s.preMap"}, **fields))
    return define(ws, flow, SCRIPT).run("f", records, responses)


def hook_slot(run):
    (slot,) = (stage["slot"] for step in overview_of(run)["steps"] for stage in step["stages"] if stage["hasScript"])
    return slot


def n_of(opened):
    return [value["text"] for value in opened["model"]["lines"][2]["values"] if value["name"] == "n"]


def test_each_child_of_a_record_opens_its_own_call(ws):
    run = run_on(ws, [{"id": 1, "lines": [{"n": 5}, {"n": 6}, {"n": 7}]}], oneToMany=True, pathToMany="lines")
    place = {"slot": hook_slot(run), "tab": "input"}
    found = ask(run, "table", **place, offset=0, limit=9)["rows"]
    opened = [ask(run, "opened", row={**place, "row": row["row"]}) for row in found]
    assert [n_of(each) for each in opened] == [["5"], ["6"], ["7"]]
    assert list(eval(opened[2]["expression"]).values.query("name == 'n'")["value"]) == [7]


def test_each_failed_child_opens_its_own_call(ws):
    run = run_on(ws, [{"id": 1, "lines": [{"n": 5}, {"n": None}]}], oneToMany=True, pathToMany="lines")
    place = {"slot": hook_slot(run), "tab": "errors"}
    found = ask(run, "table", **place, offset=0, limit=9)["rows"]
    assert [n_of(ask(run, "opened", row={**place, "row": row["row"]})) for row in found] == [["5"], ["null"]]


def test_an_automatic_retry_opens_its_own_call(ws):
    run = run_on(ws, [{"id": 1, "n": 5}], {"dst": lambda _: Response(503)})
    visits = [line["visit"] for line in ask(run, "path", key="1")["lines"] if line["visit"]]
    places = [{**visit, "tab": "output"} for visit in visits if visit["stage"] == "preMap"]
    assert [ask(run, "opened", row=place)["model"]["hook"]["index"] for place in places] == list(range(len(places)))


def test_an_error_and_a_hook_open_the_record_that_failed_the_page(ws):
    run = run_on(ws, [record | {"n": None if record["id"] == 8 else 1} for record in rows(9)])
    for place in ({"group": 0}, {"slot": hook_slot(run)}):
        assert ask(run, "opened", **place, culprit=True)["model"]["key"] == "8"

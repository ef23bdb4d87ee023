"""`run.outcomes` has a row for each source record, where the user's own rows are."""

import pandas as pd
import pytest

from celigo_nb import JsMapper, Response
from celigo_nb.commands.cli import main
from tests.support.flows import branched, define, into, linear, rows


def refusing(*numbers, field="id"):
    return lambda record: Response(422, errors=["no"]) if record[field] in numbers else {"id": "x"}


def branch(name, condition, *steps):
    return {"name": name, "inputFilter": condition, "pageProcessors": [into(each) for each in steps]}


def test_each_outcome_says_where_and_why(ws):
    flow = branched([branch("Small", "id < 4", "dst"), branch("Bin", "id == 5")])
    flow["pageGenerators"][0]["export"]["filter"] = "id > 1"
    frame = pd.DataFrame(rows(5), index=list("edcba"))
    run = define(ws, flow).run("f", frame, {"dst": refusing(3)})
    assert list(run.outcomes.index) == list("edcba")
    assert run.outcomes.drop(columns="reason").values.tolist() == [
        ["1", "ignored", "src", "filter", None],
        ["2", "delivered", "dst", "submit", "Small"],
        ["3", "failed", "dst", "submit", "Small"],
        ["4", "dropped", "r", "route", None],
        ["5", "dropped", "r", "route", "Bin"],
    ]
    assert run.outcomes["reason"]["b"] == "no branch matched" and run.outcomes["reason"]["c"].endswith("no")


@pytest.mark.parametrize(
    "index", [pd.Index([7, 7, 3]), pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2)], names=["x", "y"])]
)
def test_repeated_labels_and_keys_stay_apart_whatever_becomes_of_the_frame(ws, index):
    frame = pd.DataFrame({"id": [1, 1, None], "n": [1, 2, 3]}, index=index.copy())
    run = define(ws, linear()).run("f", frame, {"dst": refusing(2, field="n")})
    assert list(frame.assign(**run.outcomes)["outcome"]) == ["delivered", "failed", "delivered"]
    frame.index.names = ["other"] + ["more"] * (index.nlevels - 1)
    frame.index = frame.index[::-1]
    pd.testing.assert_index_equal(run.outcomes.index, index)


def test_rows_share_the_outcome_of_their_group(ws):
    data = [{"id": n, "g": n // 2} for n in range(5)]
    respond = {"dst": lambda group: Response(422) if group[0]["g"] == 1 else {"id": "x"}}
    run = define(ws, linear({"groupByFields": ["g"], "pageSize": 1})).run("f", data, respond)
    assert list(run.outcomes["outcome"]) == ["delivered", "delivered", "failed", "failed", "delivered"]
    assert list(run.outcomes["trace_key"]) == list("01234")


def test_one_failed_child_or_copy_fails_the_record(ws):
    flow = branched([branch("A", "id > 0", "a"), branch("B", "id > 0")], routeRecordsTo="all_matching_branches")
    flow["routers"][0]["branches"][1]["pageProcessors"] = [into("b", oneToMany=True, pathToMany="kids")]
    data = [{"id": 1, "kids": [{"id": 8}, {"id": 9}]}, {"id": 2, "kids": [{"id": 8}]}]
    found = define(ws, flow).run("f", data, {"b": refusing(9)}).outcomes
    assert found[["outcome", "step", "branch"]].values.tolist() == [["failed", "b", "B"], ["delivered", "a", "A"]]


def test_records_are_followed_through_a_hook_that_reorders_adds_and_hides_them(ws):
    script = """
    function shuffle(o) { return { data: [{ id: 99 }, ...o.data.filter(r => r.id !== 2).reverse()] } }
    function merge(o) { return { data: [{ all: o.data.length }] } }
    """
    run = define(ws, linear({"hooks": {"preSavePage": "s.shuffle"}}), script).run("f", rows(3), {"dst": refusing(1)})
    assert list(run.outcomes["outcome"]) == ["failed", "dropped", "delivered"]
    run = define(ws, linear({"hooks": {"preSavePage": "s.merge"}})).run("f", rows(2))
    assert list(run.outcomes["outcome"]) == ["unknown", "unknown"]


def test_an_error_that_post_submit_has_ignored_is_no_delivery(ws):
    script = (
        "function calm(o) { return o.responseData.map(r => r.errors.length ? { ...r, errors: [], ignored: true } : r) }"
    )
    define(ws, linear(None, into("dst", hooks={"postSubmit": "s.calm"})), script)
    assert list(ws.run("f", rows(2), {"dst": refusing(1)}).outcomes["outcome"]) == ["ignored", "delivered"]


def test_an_automatic_retry_has_the_last_word(ws):
    statuses = {1: [503, 503, 200], 2: [503, 422], 3: [422], 4: [200]}
    run = define(ws, linear()).run("f", rows(4), {"dst": lambda record: Response(statuses[record["id"]].pop(0))})
    assert list(run.outcomes["outcome"]) == ["delivered", "failed", "failed", "delivered"]
    assert run.retries[0].outcomes["trace_key"].tolist() == ["1", "2"]


def test_rows_that_were_never_read_keep_their_place(ws):
    frame = pd.DataFrame({"id": [1, 2, 3], "done": [True, False, False]}, index=[5, 5, 5])
    run = define(ws, linear({"type": "once", "once": {"booleanField": "done"}})).run("f", frame)
    assert run.outcomes[["trace_key", "outcome"]].values.tolist()[:2] == [[None, "unread"], ["2", "delivered"]]
    run = ws.run("f", frame.assign(done=False), only=[2])
    assert list(run.outcomes["outcome"]) == ["ignored", "delivered", "ignored"]
    run = define(ws, linear({"pageSize": 2, "type": "all"})).run("f", frame, test=True)
    assert list(frame.assign(**run.outcomes)["outcome"]) == ["delivered", "delivered", "unread"]


def test_the_index_comes_from_functions_chunks_and_a_later_start(ws):
    frame = pd.DataFrame(rows(3), index=list("abc"))
    define(ws, linear())
    for run in (ws.run("f", lambda _: iter([frame[:1], frame[1:]])), ws.run("f", frame, start="dst")):
        assert run.outcomes["outcome"].to_dict() == dict.fromkeys("abc", "delivered")
    assert ws.run("f", frame[:0]).outcomes.shape == (0, 6)


def test_several_sources_are_told_apart_by_name(ws):
    flow = linear()
    flow["pageGenerators"].append({"export": {"name": "other"}})
    frame = pd.DataFrame({"id": [8, 9]}, index=["x", "y"])
    run = define(ws, flow).run("f", {"src": rows(1), "other": frame}, {"dst": refusing(9)})
    assert list(frame.join(run.outcomes.loc["other"])["outcome"]) == ["delivered", "failed"]
    assert len(run.outcomes) == 3


def test_a_source_alone_passes_its_records_and_lint_wants_more(ws):
    ws.define_flow("f", "pageGenerators: [export: {name: src, filter: id > 1}]")
    run = ws.run("f", rows(2))
    assert run.outcomes[["outcome", "stage"]].values.tolist() == [["ignored", "filter"], ["passed", "filter"]]
    assert list(run.output()) == [{"id": 2}] and "src" in repr(run) + repr(ws.describe("f"))
    assert "the platform needs pageProcessors" in " ".join(repr(ws.lint()).split())


def test_a_source_alone_is_pinned_and_replayed(ws, tmp_path):
    ws.define_flow("f", "pageGenerators: [export: {name: src, filter: id > 1}]")
    ws.run("f", rows(2)).pin(tmp_path / "case.json")
    ws.save(tmp_path / "flows")
    assert main(["test", str(tmp_path / "flows"), str(tmp_path / "case.json")]) == 0


def test_a_webhooks_records_have_the_label_of_their_request(ws):
    frame = pd.DataFrame({"items": [rows(2), [{"id": 3}]]}, index=["a", "b"])
    define(ws, linear({"type": "webhook", "webhook": {"pathToRecords": "items"}}))
    found = ws.run("f", frame, {"dst": refusing(2)}).outcomes["outcome"]
    assert list(found.items()) == [("a", "delivered"), ("a", "failed"), ("b", "delivered")]


def test_another_platforms_script_has_outcomes_too():
    script = "if (inputData[0].id === 2) throw new Error('no'); return inputData"
    found = JsMapper(script).run(pd.DataFrame(rows(3), index=list("abc"))).outcomes
    assert found["outcome"].to_dict() == {"a": "passed", "b": "failed", "c": "dropped"}

"""A retry sends nothing that another run delivered, and only the same record closes an error."""

import json

import pandas as pd
import pytest

from celigo_nb import CeligoError, Response
from celigo_nb.display.run import run_json
from celigo_nb.workspace.retry_button import retry_answers
from tests.support.flows import branched, by_script, define, into, linear, rows

A, B, C = ({"order": name} for name in "ABC")
MANUAL = {"autoResolveMatchingTraceKeys": False}
MANY = {"oneToMany": True, "pathToMany": "lines"}


def refuse(_):
    return Response(422)


def accept(_):
    return {}


def interrupt(_):
    raise KeyboardInterrupt


def still_open(ws, flow="f"):
    return ws.open_errors(flow)[["retry_data", "needs_resend"]].values.tolist()


@pytest.mark.parametrize("first_key", [None, "order"])
@pytest.mark.parametrize("second_key", [None, "order"])
def test_content_closes_an_error_wherever_its_row_is(ws, first_key, second_key):
    define(ws, linear()).run("f", [A, B], {"dst": refuse}, key=first_key)
    ws.run("f", [C, A], key=second_key)
    assert still_open(ws) == [[B, False]]


def test_a_record_is_itself_in_a_data_frame(ws):
    define(ws, linear()).run("f", [{"order": "A", "qty": 1}, {"order": "B"}], {"dst": refuse})
    ws.run("f", pd.DataFrame({"qty": [None, 1.0], "order": ["B", "A"]}))
    assert still_open(ws) == []


def test_a_row_number_closes_no_key_that_looks_like_one(ws):
    define(ws, linear()).run("f", [{"id": "#1"}, {"note": "#2"}], {"dst": refuse})
    ws.run("f", [A, {"note": "#2", "other": 1}])
    assert still_open(ws) == [[{"id": "#1"}, False], [{"note": "#2"}, False]]


def test_keys_with_one_hash_are_told_apart(ws, monkeypatch):
    monkeypatch.setattr("celigo_nb.trace.storage.key_index.hash", lambda _: 7, raising=False)
    define(ws, linear()).run("f", rows(3), {"dst": refuse})
    ws.run("f", [{"id": 2}, {"id": 9}])
    assert still_open(ws) == [[{"id": 1}, False], [{"id": 3}, False]]
    assert ws.retry("f", keys=3, responses={"dst": accept}).sent() == [{"id": 3}]


@pytest.mark.parametrize(("first_key", "second_key"), [(None, "order"), ("order", None)])
def test_a_changed_record_is_known_by_either_runs_key(ws, first_key, second_key):
    define(ws, linear()).run("f", [A, B], {"dst": refuse}, key=first_key)
    ws.run("f", [A | {"email": "a@example.com"}], key=second_key)
    assert still_open(ws) == [[A, True], [B, False]]


def test_a_changed_record_is_known_by_what_was_sent(ws):
    define(ws, linear(None, into("dst", mappings={"no": {"extract": "$.order"}})))
    ws.run("f", [A | {"at": 1}, B], {"dst": refuse})
    ws.run("f", [A | {"at": 2}])
    assert list(ws.open_errors()["needs_resend"]) == [True, False]


def test_records_with_different_keys_are_different_however_alike_they_become(ws):
    define(ws, linear({"transform": "s.shape"}), "function shape() { return { qty: 1 } }")
    ws.run("f", [{"id": 1}], {"dst": refuse})
    ws.run("f", [{"id": 2}])
    assert still_open(ws) == [[{"qty": 1}, False]]


@pytest.mark.parametrize(("settings", "left"), [({}, []), (MANUAL, [[{"id": "old A"}, True]])])
def test_a_record_is_known_when_its_transform_gives_it_another_key(ws, settings, left):
    script = "const shape = o => ({ id: 'old ' + o.record.order })"
    define(ws, linear({"transform": "s.shape"}) | settings, script).run("f", [A], {"dst": refuse})
    ws.define_script("s", script.replace("old", "new"))
    ws.run("f", [A])
    assert still_open(ws) == left


def test_a_record_ignored_at_its_step_and_delivered_further_on_needs_consent(ws):
    define(ws, linear(None, into("dst", filter="s.keep"), "next"), "const keep = () => true")
    old = ws.run("f", [A, B], {"dst": refuse})
    ws.define_script("s", "const keep = () => false")
    ws.run("f", [A])
    ws.define_script("s", "const keep = () => true")
    with pytest.raises(CeligoError, match=r'already sent to "next" by a later run or retry \(trace key #1\)'):
        ws.retry(old)
    assert ws.retry(old, responses={"dst": accept}, resend=True).sent("next") == [A, B]


def test_a_delivery_on_another_branch_is_no_risk(ws):
    branches = [{"name": name, "pageProcessors": [into(name)]} for name in "ab"]
    define(ws, branched(branches, **by_script("s.pick")), "const pick = () => [0]").run("f", [A], {"a": refuse})
    ws.define_script("s", "const pick = () => [1]")
    ws.run("f", [A])
    assert still_open(ws) == [[A, False]]


def test_an_interrupted_run_may_have_delivered_what_it_had_sent(ws):
    define(ws, linear()).run("f", [A, B], {"dst": refuse})
    with pytest.raises(KeyboardInterrupt):
        ws.run("f", [A, B], {"dst": interrupt})
    assert still_open(ws) == [[A, True], [B, False]]


def test_an_interrupted_retry_keeps_what_it_had_not_taken_all_the_way(ws):
    failed = define(ws, linear({"transform": "s.shape"}), "function shape() { throw 1 }").run("f", [A, B])
    ws.define_script("s", "const shape = o => o.record")
    with pytest.raises(KeyboardInterrupt):
        ws.retry(failed, responses={"dst": interrupt})
    assert still_open(ws) == [[A, True], [B, False]]


def test_equal_records_are_each_retried_and_each_closed(ws):
    failed = define(ws, linear()).run("f", [A, A, A], {"dst": refuse})
    ws.retry(ws.open_errors().head(1), responses={"dst": accept})
    assert still_open(ws) == [[A, False]] * 2
    ws.run("f", [A])
    assert still_open(ws) == [[A, True]]
    assert ws.retry(failed, resend=True).sent() == [A]


def test_a_record_that_failed_in_two_runs_is_retried_once(ws):
    define(ws, linear() | MANUAL)
    old, _ = (ws.run("f", [A], {"dst": refuse}) for _ in range(2))
    with pytest.raises(CeligoError, match="more than one of these runs"):
        ws.retry("f")
    ws.retry(old, responses={"dst": accept})
    assert still_open(ws) == [[A, True]]


def test_a_retry_that_fails_takes_back_no_delivery(ws):
    define(ws, linear(None, into("dst", hooks={"postSubmit": "s.hook"})), "function hook() { throw 1 }")
    failed = ws.run("f", [A])
    ws.define_script("s", "const hook = o => o.responseData")
    assert ws.retry(failed, responses={"dst": lambda _: Response(503)}, resend=True).retries == []
    assert still_open(ws) == [[A, True]]


def test_an_edit_that_makes_a_delivered_record_needs_consent(ws):
    old = define(ws, linear()).run("f", [A], {"dst": refuse})
    ws.run("f", [A | {"fixed": True}])
    assert still_open(ws) == [[A, False]]
    with pytest.raises(CeligoError, match="resend=True"):
        ws.retry(old, edit=lambda record: record | {"fixed": True})


def test_a_row_is_known_in_another_group(ws):
    lines = [{"id": number, "g": 1} for number in range(3)]
    define(ws, linear({"groupByFields": ["g"]})).run("f", lines[:2], {"dst": refuse})
    ws.run("f", [lines[1] | {"changed": True}, lines[2]])
    assert still_open(ws) == [[lines[:2], True]]


def test_a_child_is_known_in_a_record_that_has_changed(ws):
    define(ws, linear(None, into("dst", **MANY))).run("f", [A | {"lines": [{"sku": 1}]}], {"dst": refuse})
    ws.run("f", [A | {"lines": [{"sku": 2}, {"sku": 1}]}])
    assert list(ws.open_errors()["needs_resend"]) == [True]


def test_a_record_is_not_retried_whole_once_some_children_were_delivered(ws):
    step = into("dst", {"hooks": {"postResponseMap": "s.hook"}}, filter="s.keep", **MANY)
    define(ws, linear(None, step), "const keep = () => true; function hook() { throw 1 }")
    failed = ws.run("f", [A | {"lines": rows(2)}], {"dst": lambda line: Response(422 if line["id"] == 2 else 200)})
    ws.define_script("s", "const keep = () => false; function hook() { throw 1 }")
    ws.retry(failed)
    assert ws.open_errors()[["stage", "needs_resend"]].values.tolist() == [["postResponseMap", True]]


def test_a_step_moved_behind_the_failed_one_has_the_record_already(ws):
    failed = define(ws, linear(None, "first", "dst")).run("f", [A], {"dst": refuse})
    with pytest.raises(CeligoError, match='already sent to "first" by its own run'):
        define(ws, linear(None, "dst", "first")).retry(failed)


@pytest.mark.parametrize("answer", [refuse, accept], ids=["refused", "written without its id"])
def test_resending_a_record_that_went_on_leaves_one_copy_to_retry(ws, answer):
    first = into("first", {"proceedOnFailure": True}, http={"response": {"resourceIdPath": ["id"]}})
    define(ws, linear(None, first, "dst")).run("f", [A], {"first": answer, "dst": refuse})
    ws.retry("f", responses={"first": lambda _: {"id": 1}}, resend=True)
    errors = ws.open_errors()
    assert sorted(errors[["step", "needs_resend"]].values.tolist()) == [["dst", False], ["dst", True]]
    with pytest.raises(CeligoError, match='another copy on its way to "dst"'):
        ws.retry("f")
    assert ws.retry(errors[~errors["needs_resend"]], responses={"dst": accept}).sent("dst") == [A]


def test_resending_a_record_of_an_interrupted_retry_leaves_one_copy_to_retry(ws):
    define(ws, linear(None, "first", "dst")).run("f", [A, B], {"first": refuse})
    define(ws, linear(None, "first", into("dst", {"proceedOnFailure": True}), "last"))
    with pytest.raises(KeyboardInterrupt):
        ws.retry("f", responses={"first": accept, "dst": refuse, "last": interrupt})
    ws.retry("f", step="first", responses={"first": accept, "dst": accept, "last": refuse}, resend=True)
    assert ws.open_errors()["needs_resend"].all()


@pytest.mark.parametrize("dst", [accept, refuse])
def test_a_record_that_failed_on_two_branches_is_sent_once_when_they_become_one(ws, dst):
    branches = [{"name": name, "pageProcessors": [into(name)]} for name in ("first", "dst")]
    define(ws, branched(branches, routeRecordsTo="all_matching_branches"))
    ws.run("f", [A, B], {"first": refuse, "dst": lambda record: Response(422 if record == A else 200)})
    assert not ws.open_errors()["needs_resend"].any()
    define(ws, linear(None, "first", "dst"))
    assert still_open(ws) == [[A, True], [B, True], [A, False]]
    ws.retry("f", step="first", responses={"first": accept, "dst": dst}, resend=True)
    assert [needs_resend for data, needs_resend in still_open(ws) if data == A] == (
        [True] if dst is accept else [False, True]
    )


def test_a_record_that_presavepage_reported_and_kept_needs_consent(ws):
    script = """
        const report = retryData => ({ retryData, errors: [{ code: 'odd', message: 'odd' }] })
        const hook = o => ({ data: [o.data[0]], newErrorsAndRetryData: o.data.map(report) })"""
    define(ws, linear({"hooks": {"preSavePage": "s.hook"}}), script).run("f", [A, B])
    assert still_open(ws) == [[A, True], [B, False]]


def test_a_next_flow_that_shares_the_import_delivers_for_it(ws):
    def flow(name, **fields):
        steps = [{"type": "import", "_importId": "dst"}]
        return {"_id": name, "pageGenerators": [{"_exportId": f"{name} src"}], "pageProcessors": steps, **fields}

    exports = [{"_id": f"{name} src"} for name in "fg"]
    ws.add({"exports": exports, "imports": [{"_id": "dst"}], "flows": [flow("f", _runNextFlowIds=["g"]), flow("g")]})
    answers = iter([422, 422, 200, 200])
    data = {"f src": [A, {"id": 1}], "g src": [A, {"id": 1, "another": "kind of record"}]}
    ws.run("f", data, {"dst": lambda _: Response(next(answers))})
    assert still_open(ws) == [[A, True], [{"id": 1}, False]]


def test_deliveries_are_kept_only_while_an_error_could_repeat_them(ws):
    define(ws, linear()).run("f", [A])
    assert ws._state.errors.deliveries == []
    failed = ws.run("f", [B], {"dst": refuse})
    ws.run("f", [A])
    assert len(ws._state.errors.deliveries) == 1
    ws.resolve(failed)
    assert ws._state.errors.deliveries == []


def test_the_button_sends_the_safe_records_and_names_the_rest(ws):
    answers = iter([422, 422, 200])
    old = define(ws, linear() | MANUAL).run("f", rows(2), {"dst": lambda _: Response(next(answers))})
    button = retry_answers(old._state, repr)
    assert button["retryPreview"]({}).risks == []
    ws.run("f", rows(1))
    with pytest.raises(CeligoError, match="since that was shown"):
        button["retry"]({"resend": True})
    preview = button["retryPreview"]({})
    assert (preview.safe, preview.records) == (1, 2)
    assert preview.risks == ['1 record already sent to "dst" by a later run or retry (trace key 1)']
    assert (button["retry"]({"resend": False}).open, ws.last_run.sent()) == (1, [{"id": 2}])


def test_skip_retries_shows_no_retry_data(ws):
    sources = [{"export": {"name": "a"}, "skipRetries": True}, {"export": {"name": "b"}}]
    run = define(ws, linear() | {"pageGenerators": sources}).run("f", {"a": [A], "b": [B]}, {"dst": refuse})
    assert list(run.errors["retry_data"]) == [None, B]
    assert json.dumps(A) not in json.dumps(run_json(run._state.trace))


@pytest.mark.parametrize("key", [None, "order"])
@pytest.mark.parametrize("dtype", [None, str])
def test_a_file_that_is_read_again_with_pandas_has_the_same_records(ws, tmp_path, key, dtype):
    path = tmp_path / "orders.csv"
    path.write_text("order,zip,qty,price,gift\n001,00501,2,1.50,TRUE\n002,00502,,2,FALSE\n")
    define(ws, linear()).run("f", path, {"dst": refuse}, key=key)
    ws.run("f", pd.read_csv(path, dtype=dtype), {"dst": accept}, key=key)
    assert all(needs_resend for _, needs_resend in still_open(ws))


def test_a_run_says_when_it_resolves_errors_without_their_responder(ws):
    define(ws, linear()).run("f", [A, B], {"dst": refuse})
    assert ws.run("f", [A], {"dst": accept}).findings.empty
    assert ws.run("f", [C]).findings.empty
    assert ws.run("f", [B]).findings["code"].tolist() == ["resolved-without-responder"]


def test_an_edit_that_raises_names_its_record_and_retries_nothing(ws):
    run = define(ws, linear()).run("f", rows(2), {"dst": refuse})
    with pytest.raises(CeligoError, match=r"error_id 1, so nothing was retried\. KeyError: 'missing'"):
        ws.retry(run, edit=lambda record: record["missing"])
    assert len(still_open(ws)) == 2

"""Runs that start at a step."""

import json

import pytest

from celigo_nb import CeligoError, Response
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from celigo_nb.workspace.workspace import workspace_state
from tests.support.flows import assert_balanced, branched, codes, counts, define, ids, into, linear, rows

FIND = {"lookup": {"name": "find"}, "responseMapping": {"name": "data.0.name"}}
CHAIN = linear({"filter": "id > 100", "pageSize": 2}, FIND, into("erp", mappings={"no": "$.id"}), "log")
FORK = branched(
    [
        {"name": "Big", "inputFilter": "id > 2", "pageProcessors": [into("big")]},
        {"name": "Rest", "pageProcessors": [into("rest")]},
    ]
)


def replayed(ws, run, folder):
    return replay(read_case(run.pin(folder / "case.json")), workspace_state(ws))


def test_earlier_steps_do_not_run_and_need_no_binding(ws):
    run = define(ws, CHAIN).run("f", rows(3), start="erp")
    assert run.sent("erp") == [{"no": "1"}, {"no": "2"}, {"no": "3"}]
    assert run.counts["success"].to_dict() == {"src": 0, "find": 0, "erp": 3, "log": 3}
    assert (run.counts.loc["erp", "pages"], codes(run)) == (2, set())
    assert list(run.trace(2)["step"].unique()) == ["given data", "erp", "log"]
    assert "Sent by erp" in str(run.why(2))
    assert 'The data entered at "erp"' in repr(run)
    assert_balanced(run)


def test_a_lookup_keeps_its_binding_when_the_run_starts_there(ws):
    run = define(ws, CHAIN).run("f", {"src": rows(1), "find": lambda _: [{"name": "Ada"}]}, start="find")
    assert run.sent("log") == [{"id": 1, "name": "Ada"}]


def test_a_run_starts_at_a_router_and_the_lab_has_its_records(ws):
    run = define(ws, FORK).run("f", rows(3), start="r")
    assert (ids(run.sent("big")), ids(run.sent("rest"))) == ([3], [1, 2])
    assert "Big" in repr(ws.route(run))
    with pytest.raises(CeligoError, match='no record reached "r"'):
        ws.route(ws.run("f", rows(3), start="big"))


@pytest.mark.parametrize("record", [{"id": 7, "lines": [{"n": 1}]}, [{"id": 7}, {"id": 8}]])
def test_retry_data_is_one_record(ws, tmp_path, record):
    envelope = {"data": record, "stage": "page_processor_import", "oneToMany": False}
    (tmp_path / "retry.json").write_text(json.dumps(envelope))
    define(ws, CHAIN)
    for given in (envelope, tmp_path / "retry.json"):
        assert ws.run("f", given, start="log").sent("log") == [record]
    with pytest.raises(CeligoError, match="start="):
        ws.run("f", envelope)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (rows(1), {"start": "epr"}, 'no step or router "epr".*"erp"'),
        (None, {"start": "erp"}, "needs one set of records"),
        (rows(1), {"start": 3}, "name or id"),
        (rows(1), {"start": "erp", "sources": "src"}, "cannot go with sources"),
    ],
)
def test_a_bad_start_is_refused(ws, data, options, words):
    with pytest.raises(CeligoError, match=words):
        define(ws, CHAIN).run("f", data, **options)


def test_its_errors_are_retried_by_hand_and_automatically(ws):
    answers = iter([Response(503), Response(422), {"id": 1}])
    run = define(ws, CHAIN).run("f", rows(1), {"erp": lambda _: next(answers)}, start="erp")
    assert "automatic retry 1" in str(run.why(1))
    again = ws.retry("f")
    assert (counts(again, "log"), codes(again), len(ws.open_errors())) == ((1, 0, 0), set(), 0)


@pytest.mark.parametrize(("flow", "start"), [(CHAIN, "erp"), (CHAIN, "src"), (FORK, "r"), (FORK, "rest")])
def test_it_is_pinned_and_replayed(ws, tmp_path, flow, start):
    assert replayed(ws, define(ws, flow).run("f", rows(3), start=start), tmp_path) == []


def test_a_replay_finds_what_changed_after_the_start(ws, tmp_path):
    case = read_case(define(ws, CHAIN).run("f", rows(3), start="erp").pin(tmp_path / "case.json"))
    define(ws, linear(None, FIND, into("erp", mappings={"number": "$.id"}), "log"))
    assert replay(case, workspace_state(ws))


def test_it_is_compared_with_a_whole_run_from_its_start_on(ws):
    whole = define(ws, linear(None, "first", "erp")).run("f", rows(2))
    assert whole.compare(ws.run("f", rows(2), start="erp")).df.empty
    changed = whole.compare(ws.run("f", [{"id": 1}, {"id": 2, "n": 5}], start="erp"))
    assert changed.df[["trace_key", "step", "field"]].to_numpy().tolist() == [["2", "erp", "n"]]
    assert (changed.added_steps, changed.removed_steps) == ([], [])


@pytest.mark.parametrize(("before", "encoding"), [(0, "utf-8"), (5000, "utf-8-sig"), (0, "utf-16")])
def test_a_file_with_a_list_of_retry_data_gives_each_record(ws, tmp_path, before, encoding):
    path = tmp_path / "failed.json"
    failed = [{"traceKey": "k" * before, "data": {"id": n}, "stage": "page_processor_import"} for n in (1, 2)]
    path.write_text(json.dumps(failed), encoding)
    assert define(ws, linear()).run("f", path, start="dst").sent() == [{"id": 1}, {"id": 2}]

"""A webhook's requests: how they become records and pages."""

import random

import pytest

from celigo_nb import DataError
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from tests.support.flows import assert_balanced, codes, define, ids, linear, rows
from tests.support.timing import SHORT_LIMIT

A, B, C = rows(3)


def listening(ws, script=None, webhook=None, **fields):
    return define(ws, linear({"type": "webhook", "webhook": webhook or {}, **fields}), script)


def pages(run):
    return [list(run.stage("dst", "submit").input.page(number)) for number in range(run.counts.loc["src", "pages"])]


@pytest.mark.parametrize(
    ("path", "body", "records"),
    [
        ("", [A, B], [A, B]),
        ("", [[A, B]], [[A, B]]),
        ("", [], []),
        ("body.bills", {"body": {"bills": [A, B]}}, [A, B]),
        ("$.events[*]", {"events": [A, B]}, [A, B]),
        ("days[*].events", {"days": [{"events": [A]}, {}, {"events": [B, C]}]}, [A, B, C]),
        ("event", {"event": A}, [A]),
        ("events", {"events": []}, []),
    ],
)
def test_the_records_of_a_request(ws, path, body, records):
    run = listening(ws, webhook={"pathToRecords": path}).run("f", [body])
    assert (list(run.sent()), codes(run)) == (records, set())


@pytest.mark.parametrize("path", ["evnts", "note", "events[?(@.id)]"])
def test_a_path_that_finds_no_records_gives_the_whole_body_and_a_finding(ws, path):
    body = {"note": "x", "events": [A]}
    run = listening(ws, webhook={"pathToRecords": path, "includeParentData": True}).run("f", [body])
    assert (list(run.sent()), codes(run)) == ([body], {"records-path-unmatched"})


def test_parent_data_is_the_rest_of_the_body(ws):
    listening(ws, webhook={"pathToRecords": "body.bills", "includeParentData": True})
    run = ws.run("f", [{"shop": "eu", "body": {"day": 1, "bills": [A, B]}}], key="id")
    assert list(run.sent()) == [each | {"_PARENT": {"shop": "eu", "body": {"day": 1}}} for each in (A, B)]
    assert "dst" in repr(run.why(2))


def test_an_element_that_is_no_record_is_refused_with_its_place(ws):
    with pytest.raises(DataError, match=r"request 2, at events\.1: a record is"):
        listening(ws, webhook={"pathToRecords": "events"}).run("f", [{"events": [A]}, {"events": [B, 5]}])


@pytest.mark.parametrize("seed", range(5))
def test_no_page_or_group_spans_requests_or_pages(ws, seed):
    pick = random.Random(seed)
    size = pick.choice([1, 2, 5])
    requests = [[{"id": f"{at}\t{n}", "g": 1} for n in range(pick.randrange(8))] for at in range(pick.choice([9, 700]))]
    run = listening(ws, pageSize=size, groupByFields=["g"]).run("f", requests)
    expected = [each[start : start + size] for each in requests for start in range(0, len(each), size)]
    assert (list(run.sent()), run.counts.loc["src", "pages"]) == (expected, len(expected))
    assert_balanced(run)


def test_a_page_is_not_filled_up_after_the_filter(ws):
    assert pages(listening(ws, pageSize=2, filter="id != 1").run("f", [[A, B, C]])) == [[B], [C]]


def test_a_test_run_reads_the_first_page_of_the_first_request(ws):
    assert list(listening(ws, pageSize=2).run("f", [[A, B, C], C], test=True).sent()) == [A, B]


def test_a_mock_holds_records(ws):
    listening(ws, webhook={"pathToRecords": "events"}, mockOutput={"page_of_records": [{"record": A}, {"record": B}]})
    assert pages(ws.run("f")) == [[A, B]]


def test_a_case_keeps_the_bodies_and_notices_another_path(ws, tmp_path):
    bodies = [{"new": [A, B], "old": [C]}, {"new": [], "old": []}, {"new": [C], "old": []}]
    case = read_case(listening(ws, webhook={"pathToRecords": "new"}).run("f", iter(bodies)).pin(tmp_path / "case.json"))
    assert (case.inputs, replay(case, ws._state)) == ({"src": bodies}, [])
    listening(ws, webhook={"pathToRecords": "old"})
    assert replay(case, ws._state)


def test_a_lost_worker_costs_one_page_and_its_retry_splits_nothing(ws):
    ws.time_limit = SHORT_LIMIT
    hanging = "function save(o) { while (o.data[0].id === 2); return o }"
    listening(ws, hanging, {"pathToRecords": "events"}, hooks={"preSavePage": "s.save"})
    run = ws.run("f", [{"events": [A]}, {"events": [B, C]}, {"events": [{"id": 4}]}])
    assert ids(run.sent()) == [1, 4]
    ws.define_script("s", "const save = o => o")
    assert list(ws.retry(run).sent()) == [B, C]

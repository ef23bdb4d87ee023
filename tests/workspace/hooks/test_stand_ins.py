"""A Python function in place of a page hook."""

import json
import signal
import time

import numpy as np
import pandas as pd
import pytest

from celigo_nb import CeligoError, Response
from tests.support.disturbances import workers
from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear, rows

AWKWARD = [
    {"id": 1, "qty": 3, "zip": "00501", "ok": True, "price": 0.1, "lines": [{"n": 1}], "mixed": 1},
    {"zip": None, "id": 2, "qty": None, "price": 2, "mixed": True, "_row": "own", "__proto__": {"a": 1}},
    {"id": 3, "big": 1e20, "text": "\ud83d", "lines": [], "mixed": "1", "": 0},
]
RATES = pd.DataFrame({"id": [1, 3], "rate": [10, 30]})


def run_with(ws, function, records, hook="dst.preMap", source=None):
    run = define(ws, linear(source)).run("f", records, hooks={hook: function})
    assert_balanced(run)
    return run


def same(page):
    return page


class Counted:
    def __init__(self, function=same):
        self.pages, self._function = [], function

    def __call__(self, page):
        self.pages.append(list(page["id"]))
        return self._function(page)


@pytest.mark.parametrize("hook", ["src.preSavePage", "dst.preMap", "dst.postMap", "dst.postResponseMap"])
@pytest.mark.parametrize(
    "function",
    [
        same,
        lambda page: page.astype({"qty": float, "zip": "category", "price": "float32", "ok": object}),
        lambda page: page.astype(object).where(page.notna(), None),
        lambda page: page.reset_index(),
        lambda page: page.reset_index(drop=True),
        lambda page: pd.DataFrame(page.to_dict("records"), dtype=object),
    ],
)
def test_cells_that_did_not_change_keep_their_json(ws, hook, function):
    run = run_with(ws, function, AWKWARD, hook)
    stage = run.stage(*hook.split("."))
    # As text, so that the order of fields counts, and true differs from 1. JavaScript has one kind of number.
    returned = [json.loads(text, parse_int=float) for text in stage.output.texts()]
    assert json.dumps(returned) == json.dumps(json.loads(json.dumps(AWKWARD), parse_int=float))
    assert counts(run, "dst") == (3, 0, 0)


def test_what_a_function_can_change(ws):
    def change(page):
        page.loc[0, "lines"].append(np.int64(2))
        page.loc[page["id"] == 2, "flag"] = True
        page.loc[0, "qty"] = pd.NA
        return page.drop(columns="zip").assign(note=None, day=pd.Timestamp("2026-03-01", tz="UTC"))

    records = [{"id": 1, "qty": 3, "zip": "1", "lines": [1e20]}, {"id": 2}]
    new = {"note": None, "day": "2026-03-01T00:00:00.000Z"}
    expected = [{"id": 1, "qty": None, "lines": [10**20, 2], **new}, {"id": 2, "flag": True, **new}]
    assert json.dumps(list(run_with(ws, change, records).sent())) == json.dumps(expected)


def test_the_order_of_columns_is_that_of_the_fields(ws):
    (sent,) = run_with(ws, lambda page: page[["b", "id"]], [{"id": 1, "b": 2}]).sent()
    assert list(sent) == ["b", "id"]


@pytest.mark.parametrize(("hook", "order"), [("src.preSavePage", [3, 1]), ("dst.preMap", [1, 3])])
def test_rows_are_matched_by_index(ws, hook, order):
    run = run_with(ws, lambda page: page.loc[[2, 0]].assign(id=lambda kept: kept["id"] * 10), rows(3), hook)
    assert ids(run.sent()) == [each * 10 for each in order]
    assert [*run.ignored["trace_key"], *run.dropped["trace_key"]] == ["2"]
    assert "accepted" in str(run.why(3))
    assert "left its row out" in str(run.why(2))


def test_post_response_map_cannot_leave_a_record_out(ws):
    run = run_with(ws, lambda page: page[1:], rows(3), "dst.postResponseMap")
    assert counts(run, "dst") == (0, 0, 3)
    assert "Expected 3, got 2" in run.errors["message"][0]


def test_pre_save_page_can_split_and_add_records(ws):
    def split(page):
        return pd.concat([page.explode("sku"), pd.DataFrame({"id": [9]}, index=[99])])

    run = run_with(ws, split, [{"id": 1, "sku": ["a", "b"]}, {"id": 2, "sku": ["c"]}], "src.preSavePage")
    assert list(run.sent()) == [{"id": 1, "sku": "a"}, {"id": 1, "sku": "b"}, {"id": 2, "sku": "c"}, {"id": 9}]
    assert run.dropped.empty


def test_pre_save_page_can_replace_its_records(ws):
    run = run_with(ws, lambda page: pd.DataFrame({"sum": [page["id"].sum()], "_row": None}), rows(3), "src.preSavePage")
    assert (list(run.sent()), len(run.dropped)) == ([{"sum": 6}], 3)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda page: page.merge(RATES, how="left"), [{"id": 1, "rate": 10}, {"id": 2}, {"id": 3, "rate": 30}]),
        (lambda page: page.reset_index().merge(RATES), [{"id": 1, "rate": 10}, {"id": 3, "rate": 30}]),
        (lambda page: page.set_index("id"), rows(3)),
        (lambda page: page.iloc[:0], []),
        (lambda _: pd.DataFrame(), []),
    ],
)
def test_a_new_index_serves_where_it_is_sure(ws, function, expected):
    run = run_with(ws, function, rows(3))
    assert list(run.sent()) == expected
    assert set(run.ignored["trace_key"]) == {"1", "2", "3"} - set(map(str, ids(expected)))


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda _: None, "returned None. Return the page's DataFrame"),
        (lambda page: page["id"] > 1, "type Series"),
        (lambda page: page.to_dict("records"), "type list"),
        (lambda page: page[1:].reset_index(drop=True), "lost the page's index"),
        (lambda page: page.sort_values("id", ascending=False, ignore_index=True), "lost the page's index"),
        (lambda page: page.merge(RATES), "lost the page's index"),
        (lambda page: page.set_axis(["a", "b", "c"]), "lost the page's index"),
        (lambda page: pd.concat([page, page[:1]]), "index label 0 on 2 rows"),
        (lambda page: page.rename(index={2: 7}), "new index label in row 3"),
        (lambda page: pd.concat([page, page], axis=1), '2 columns are named "id"'),
        (lambda page: page.assign(ratio=page["id"] / 0), "ratio: JSON has no infinity"),
    ],
)
def test_a_result_that_cannot_be_read_fails_the_page(ws, function, words):
    run = run_with(ws, function, rows(3))
    assert counts(run, "dst") == (0, 0, 3)
    assert set(run.errors["code"]) == {"invalid_extension_response"}
    assert words in run.errors["message"][0]


def test_a_group_is_in_the_column_rows(ws):
    records, source = [{"id": 1, "g": 1}, {"id": 2, "g": 1}], {"groupByFields": ["g"]}
    first = run_with(ws, lambda page: page.assign(rows=page["rows"].str[:1]), records, source=source)
    assert list(first.sent()) == [records[:1]]
    assert (
        "a group is an array" in run_with(ws, lambda page: page.assign(a=1), records, source=source).errors.message[0]
    )


def test_a_whole_number_too_long_for_javascript_is_reported(ws):
    run = run_with(ws, lambda page: page.assign(big=2**60), rows(1))
    assert (run.sent()[0]["big"], "unsafe-integer" in codes(run)) == (str(2**60), True)


def test_an_exception_fails_its_page_and_no_question_calls_again(ws):
    def helper(page):
        return page["total"]

    def add_tax(page):
        return helper(page) if 2 in page["id"].to_numpy() else page

    counted = Counted(add_tax)
    assert counts(run_with(ws, counted, rows(3), source={"pageSize": 2}), "dst") == (1, 0, 2)
    for key in (1, 2, 3):
        repr(ws.last_run.trace(key)), repr(ws.last_run.why(key))
    repr(ws.last_run), repr(ws.last_run.diagnose()), ws.last_run.culprits()
    assert counted.pages == [[1, 2], [3]]

    run = run_with(ws, add_tax, rows(2))
    error, (inner, outer) = run.errors.iloc[0], (each.__code__.co_firstlineno + 1 for each in (helper, add_tax))
    assert list(error[["code", "message", "location"]]) == ["script_error", "KeyError: 'total'", f"add_tax:{outer}"]
    assert error["stack"].splitlines() == [
        f"at helper (test_stand_ins.py:{inner})",
        f"at add_tax (test_stand_ins.py:{outer})",
    ]
    assert "Python stand-in" in str(run.why(1))


def test_it_replaces_the_wired_function_for_one_run(ws):
    define(ws, linear(None, into("dst", hooks={"preMap": "s.skip"})), "const skip = o => o.data.map(() => ({}))")
    run = ws.run("f", rows(2), hooks={"dst.preMap": same}, test=True)
    assert run.findings[["code", "step", "records"]].to_numpy().tolist() == [["python-stand-in", "dst", 2]]
    assert (counts(run, "dst"), counts(ws.run("f", rows(2)), "dst")) == ((2, 0, 0), (0, 2, 0))


def test_a_lookup_calls_it_for_each_record_that_has_results(ws):
    counted = Counted(lambda page: page[:1])
    define(ws, linear(None, {"lookup": {"name": "find"}, "responseMapping": {"found": "data"}}))
    data = {"src": rows(3), "find": lambda record: rows(2) if record["id"] < 3 else []}
    run = ws.run("f", data, hooks={"find.preSavePage": counted})
    assert [each.get("found") for each in run.output()][:2] == [rows(1), rows(1)]
    assert counted.pages == [[1, 2], [1, 2]]


def test_a_lost_worker_costs_no_second_call(ws):
    def kill(page):
        if page["id"][0] in (1, 5):
            for worker in workers():
                worker.kill()
        return page.assign(seen=True)

    counted = Counted(kill)
    run = run_with(ws, counted, rows(6), source={"pageSize": 2})
    assert counted.pages == [[1, 2], [3, 4], [5, 6]]
    assert list(run.sent()) == [each | {"seen": True} for each in rows(6)]


def test_its_time_is_outside_the_limit(ws):
    ws.time_limit = 0.1
    assert counts(run_with(ws, lambda page: time.sleep(0.3) or page, rows(1)), "dst") == (1, 0, 0)


def test_an_interrupt_in_it_accounts_for_every_record(ws):
    with pytest.raises(KeyboardInterrupt):
        run_with(ws, lambda _: signal.raise_signal(signal.SIGINT), rows(3))
    assert (ws.last_run.status, len(ws.last_run.dropped)) == ("canceled", 3)


def test_only_and_start_call_it_once(ws):
    saved, mapped = Counted(), Counted()
    hooks = {"src.preSavePage": saved, "dst.preMap": mapped}
    define(ws, linear()).run("f", rows(3), hooks=hooks, only=[2])
    ws.run("f", rows(1), hooks=hooks, start="dst")
    assert (saved.pages, mapped.pages) == ([[2]], [[2], [1]])


def test_retries_and_reruns_keep_it_until_told_otherwise(ws):
    refuse = {"dst": lambda _: Response(422)}
    run = define(ws, linear()).run("f", rows(1), refuse, hooks={"dst.preMap": lambda page: page.assign(v=1)})
    assert list(run.rerun(1).sent()) == list(ws.retry("f").sent()) == [{"id": 1, "v": 1}]
    assert list(ws.retry("f", hooks={"dst.preMap": lambda page: page.assign(v=2)}).sent()) == [{"id": 1, "v": 2}]
    assert list(ws.retry("f").sent()) == [{"id": 1, "v": 2}]
    assert list(ws.retry("f", hooks={"dst.preMap": None}).sent()) == list(ws.retry("f").sent()) == rows(1)


def test_a_page_that_it_failed_at_the_source_is_retried_through_it(ws):
    run = run_with(ws, lambda page: page["no"], rows(2), "src.preSavePage")
    assert ids(ws.retry(run, hooks={"src.preSavePage": lambda page: page[1:]}).sent()) == [2]
    assert ws.open_errors().empty


def test_a_next_flow_gets_it(ws):
    ws.define_flow("g", "pageGenerators: [{export: {name: later}}]\npageProcessors: [{import: {name: last}}]")
    define(ws, linear() | {"_runNextFlowIds": [ws.documents()["flows"][0]["_id"]]})
    run = ws.run("f", {"src": rows(1), "later": rows(2)}, hooks={"last.preMap": lambda page: page[1:]})
    assert ids(run.next[0].sent()) == [2]


def test_pin_says_why_it_refuses(ws, tmp_path):
    with pytest.raises(CeligoError, match='preMap of "dst" ran as a Python stand-in'):
        run_with(ws, same, rows(1)).pin(tmp_path / "case.json")


@pytest.mark.parametrize(
    ("hooks", "words"),
    [
        (same, "hooks takes a function for each step and hook"),
        ({"preMap": same}, 'as in "erp.preMap"'),
        ({3: same}, 'as in "erp.preMap"'),
        ({"dst.postSubmit": same}, "Those are preSavePage, preMap, postMap, postResponseMap"),
        ({"dts.preMap": same}, 'no step "dts".*Did you mean "dst"'),
        ({"src.preMap": same}, 'The source "src" has no preMap.*its preSavePage'),
        ({"src.postResponseMap": same}, 'The source "src" has no postResponseMap'),
        ({"dst.preSavePage": same}, 'The import "dst" has no preSavePage'),
        ({"dst.preMap": "s.preMap"}, "must be a Python function, not str"),
        ({"dst.preMap": None}, "must be a Python function"),
    ],
)
def test_a_wrong_stand_in_is_refused(ws, hooks, words):
    with pytest.raises(CeligoError, match=words):
        define(ws, linear()).run("f", rows(1), hooks=hooks)


def test_debug_and_coverage_look_at_the_scripts_round_it(ws):
    script = "function after(o) {\nconst first = o.postMapData[0].v\nreturn o.postMapData.map(data => ({ data }))\n}"
    define(ws, linear(None, into("dst", hooks={"postMap": "s.after"})), script)
    counted = Counted(lambda page: page.assign(v=7))
    run = ws.run("f", rows(2), hooks={"dst.preMap": counted})
    assert "first" in set(run.debug(1).values["name"])
    assert set(run.coverage().df["script"]) == {"s"}
    with pytest.raises(CeligoError, match="Python stand-in"):
        run.debug(1, "dst", "preMap")
    assert counted.pages == [[1, 2]]
    with pytest.raises(CeligoError, match="Python stand-in"):
        run_with(ws, same, rows(1)).debug(1)

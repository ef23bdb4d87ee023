"""Reading, transform, filter, paging and preSavePage."""

import pytest

from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear, rows

MB = 1024 * 1024


def saved(ws, body, records, *steps, key=None, **source):
    script = f"""function hook(o) {{ {body} }}
    function transform(o) {{ if (o.record.bad) throw new Error('bad'); return o.record }}"""
    run = define(ws, linear({"hooks": {"preSavePage": "s.hook"}, **source}, *steps), script).run("f", records, key=key)
    assert_balanced(run)
    return run


def test_pages_fill_across_batches(ws):
    run = saved(ws, "o.data.forEach(r => r.page = o.pageIndex); return o", rows(2500), pageSize=7, filter="id % 3 > 0")
    assert [record["page"] for record in run.sent()] == [position // 7 for position in range(1667)]
    assert run.counts["pages"].tolist() == [239, 239]


@pytest.mark.parametrize(
    ("text", "sizes"), [("x" * 2 * MB, [2, 2, 1]), ("é" * MB, [2, 2, 1]), ("x" * (MB - 99), [5])], ids="abc"
)
def test_a_page_is_cut_early_at_five_megabytes(ws, text, sizes):
    run = define(ws, linear()).run("f", [{"text": text}] * 5)
    assert [len(run.sent().page(page)) for page in range(len(sizes))] == sizes


def test_a_record_that_grows_too_large_fails_where_it_grew(ws):
    run = saved(ws, "o.data[0].text = '€'.repeat(2e6); return o", rows(2))
    assert run.errors[["stage", "code", "retry_data"]].values.tolist() == [
        ["preSavePage", "record_too_large", {"id": 1}]
    ]
    assert ids(run.sent()) == [2]


def test_a_filter_cannot_edit_its_record(ws):
    run = define(ws, linear({"filter": "s.f"}), "function f(o) { o.record.id = 9; return true }").run("f", rows(1))
    assert run.sent() == rows(1)


def test_a_transform_that_returns_nothing_fails_its_record(ws):
    run = define(ws, linear({"transform": "s.t"}), "function t(o) { if (o.record.id > 1) return o.record }").run(
        "f", rows(2)
    )
    assert (counts(run, "src"), list(run.errors["code"])) == ((1, 0, 1), ["invalid_extension_response"])


def test_a_transform_can_supply_the_trace_key(ws):
    run = define(ws, linear({"transform": "s.t", "filter": "id == 0"}), "const t = o => ({ id: o.record.no })").run(
        "f", [{"no": 8}]
    )
    assert list(run.ignored["trace_key"]) == ["8"]


FAIL_ALL = into("dst", mappings={"x": {"extract": "$.none", "conditional": {"when": "fail_record_when_empty"}}})
KEYLESS = [{"n": 1}, {"n": 2}, {"n": 3}]


@pytest.mark.parametrize(
    ("records", "data", "keys", "dropped", "added"),
    [
        (KEYLESS, "o.data.reverse().slice(1)", ["#2", "#1"], ["#3"], 0),
        (rows(3), "o.data.map(r => ({ ...r })).reverse().slice(1)", ["2", "1"], ["3"], 0),
        (rows(2), "o.data.flatMap(r => [{ ...r }, { ...r }])", ["1", "1", "2", "2"], [], 2),
        (rows(2), "[o.data[0], { id: 9 }]", ["1", "9"], ["2"], 1),
        (KEYLESS, "o.data.map(r => ({ ...r }))", ["unknown"] * 3, [], 0),
        (KEYLESS, "o.data.slice(1).map(r => ({ ...r }))", ["unknown"] * 2, ["unknown"], 0),
        (KEYLESS, "[o.data[0], { ...o.data[1] }, o.data[2]]", ["#1", "unknown", "#3"], [], 0),
        (rows(2), "o.data.map(r => ({ id: 'X' + r.id }))", ["X1", "X2"], [], 0),
        ([{"id": 1}, {"id": 1}], "[{ id: 1 }]", ["1"], ["unknown"], 0),
    ],
)
def test_records_are_followed_by_identity_then_key_and_never_by_position(ws, records, data, keys, dropped, added):
    run = saved(ws, f"return {{ data: {data} }}", records, FAIL_ALL)
    assert (list(run.errors["trace_key"]), list(run.dropped["trace_key"])) == (keys, dropped)
    assert run.stages["added"].sum() == added


def test_a_chosen_key_follows_rebuilt_records(ws):
    run = saved(ws, "return { data: o.data.slice(1).map(r => ({ ...r })) }", KEYLESS, key="n")
    assert list(run.dropped["record"]) == [{"n": 1}]


def test_a_record_that_cannot_be_followed_ends_its_trace_as_unknown(ws):
    run = saved(ws, "return { data: o.data.map(r => ({ ...r })) }", KEYLESS)
    assert list(run.trace("#2")["outcome"]) == ["passed", "unknown"]


BAD_SECOND = [{"id": 1}, {"id": 2, "bad": True}]


def test_the_hook_sees_and_can_reword_the_pages_errors(ws):
    body = "for (const e of o.errors) e.message += ' in ' + o.retryData[e.retryDataKey].data.id; return o"
    run = saved(ws, body, BAD_SECOND, transform="s.transform")
    assert run.errors[["stage", "message", "location"]].values.tolist() == [["transform", "Error: bad in 2", "s:2"]]


def test_an_error_that_the_hook_leaves_out_becomes_a_dropped_record(ws):
    run = saved(ws, "return { data: o.data, errors: [] }", BAD_SECOND, transform="s.transform")
    assert (counts(run, "src"), ids(run.dropped["record"])) == ((1, 0, 0), [2])


def test_an_error_that_the_hook_makes_up_has_no_retry_data(ws):
    run = saved(ws, "o.errors.push({ code: 'late', message: 'm' }); return o", rows(1))
    assert run.errors[["source", "retry_data"]].values.tolist() == [["pre_save_page_hook", None]]


def test_records_read_before_an_abort_are_accounted_for(ws):
    run = saved(ws, "return { ...o, abort: true }", rows(5000), pageSize=3, filter="id > 1")
    assert (ids(run.sent()), ids(run.dropped["record"])) == ([2, 3, 4], [5, 6])
    assert "6 of 5,000 read" in repr(run)


def test_an_abort_stops_reading_an_endless_source(ws):
    assert len(saved(ws, "return { ...o, abort: true }", iter(lambda: {"id": 1}, None)).sent()) == 20


@pytest.mark.parametrize("result", ["undefined", "'text'", "{ data: 5 }"])
def test_a_result_that_is_no_page_fails_the_page(ws, result):
    run = saved(ws, f"return {result}", rows(2))
    assert (list(run.errors["code"]), codes(run)) == (["invalid_extension_response"] * 2, set())


def test_a_source_that_raises_fails_the_run_and_keeps_what_it_gave(ws):
    def records():
        yield from rows(3)
        raise OSError("connection lost")

    run = define(ws, linear()).run("f", records())
    assert (run.status, ids(run.sent()), list(run.errors["message"])) == (
        "failed",
        [1, 2, 3],
        ["OSError: connection lost"],
    )


def test_each_source_numbers_its_own_pages(ws):
    export = {"pageSize": 2, "hooks": {"preSavePage": "s.hook"}}
    flow = linear() | {"pageGenerators": [{"export": {"name": name, **export}} for name in "ab"]}
    define(ws, flow, "function hook(o) { o.data.forEach(r => r.page = o.pageIndex); return o }")
    run = ws.run("f", {"a": rows(3), "b": rows(1)})
    assert [record["page"] for record in run.sent()] == [0, 0, 1, 0]
    assert run.counts["pages"].tolist() == [2, 1, 3]


def test_a_huge_page_is_not_saved_again_and_again_while_it_fills(ws):
    run = define(ws, linear({"pageSize": 10**7})).run("f", rows(30_000))
    assert (run.counts["pages"].tolist(), len(run._state.trace.segments) < 10) == ([1, 1], True)

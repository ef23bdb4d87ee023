import pandas as pd
import pytest

from celigo_nb import DataError, Lookup, Response
from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear, rows
from tests.support.timing import SHORT_LIMIT

STOCK = pd.DataFrame({"order": [1.0, 1.0, 2.0, None], "bin": ["a", "b", "c", "d"]})
BY_ORDER = Lookup(STOCK, on={"id": "order"})


def looked_up(ws, binding=BY_ORDER, script=None, entry=None, records=None, **fields):
    step = {"lookup": {"name": "bins", **fields}, "responseMapping": {"bins": "data"}, **(entry or {})}
    data = {"src": records or rows(3)} | ({} if binding is None else {"bins": binding})
    run = define(ws, linear(None, step, "dst"), script).run("f", data)
    assert_balanced(run)
    return run


def bins(run):
    return ["".join(each["bin"] for each in record.get("bins", [{"bin": "-"}])) for record in run.sent()]


@pytest.mark.parametrize(
    ("on", "record", "found"),
    [
        ({"id": "order"}, {"id": "1"}, ["a", "b"]),
        ({"id": "order"}, {"id": "01"}, []),
        ({"id": "order"}, {"id": None}, []),
        ({"id": "order"}, [{"id": 2}], ["c"]),
        ({"a.b": "order"}, {"a.b": 2, "a": {"b": 1}}, ["c"]),
        ({"a[0].b": "order", "bin": "bin"}, {"a": [{"b": 1}], "bin": "b"}, ["b"]),
        ("bin", {"bin": "d"}, ["d"]),
    ],
)
def test_a_table_matches_keys_as_text(on, record, found):
    assert [row["bin"] for row in Lookup(STOCK, on)(record)] == found


def test_a_table_can_match_on_its_index_and_is_copied_at_once():
    table = STOCK.set_index("bin")
    lookup = Lookup(table, "bin")
    table["order"] = 9
    assert lookup({"bin": "c"}) == [{"bin": "c", "order": 2}]


def test_mistaken_bindings_are_refused(ws):
    with pytest.raises(DataError, match='Did you mean "order"'):
        Lookup(STOCK, on={"id": "ordr"})
    with pytest.raises(DataError, match=r"takes a function or Lookup\("):
        looked_up(ws, STOCK)
    with pytest.raises(DataError, match="a source"):
        define(ws, linear()).run("f", BY_ORDER)


@pytest.mark.parametrize(
    "returned", [[{"bin": "x"}], {"bin": "x"}, pd.DataFrame({"bin": ["x"]}), pd.Series({"bin": "x"})]
)
def test_a_function_can_return_records_in_any_usual_form(ws, returned):
    assert bins(looked_up(ws, lambda record: returned if record["id"] == 2 else None)) == ["", "x", ""]


@pytest.mark.parametrize(
    "answer", [lambda: 1 / 0, lambda: Response(503), lambda: "text", lambda: [{"big": "x" * 3_000_000}] * 2]
)
def test_a_failing_lookup_fails_its_record_only(ws, answer):
    run = looked_up(ws, lambda record: answer() if record["id"] == 2 else [])
    assert (ids(run.sent()), counts(run, "bins"), list(run.errors["retry_data"])) == ([1, 3], (2, 0, 1), [{"id": 2}])


def test_results_are_transformed_and_filtered_and_the_step_counts_records(ws):
    script = "const upper = o => ({ bin: o.record.bin.toUpperCase() })"
    run = looked_up(ws, script=script, transform="s.upper", filter='bin != "A"')
    assert (bins(run), counts(run, "bins"), codes(run)) == (["B", "C", ""], (3, 0, 0), set())
    assert run.ignored[["trace_key", "record"]].values.tolist() == [["1", {"bin": "A"}]]
    assert list(run.trace(3)["outcome"]) == ["passed", "no results", "passed", "passed"]


@pytest.mark.parametrize("proceed", [False, True])
def test_a_result_that_fails_fails_its_record(ws, proceed):
    script = "function t(o) { if (o.record.bin === 'b') throw 'no'; return o.record }"
    run = looked_up(ws, script=script, transform="s.t", entry={"proceedOnFailure": proceed})
    assert (bins(run), counts(run, "bins")) == (["-"] * proceed + ["c", ""], (2, 0, 1))
    assert list(run.errors["retry_data"]) == [{"id": 1}]


def test_results_are_grouped_within_each_record(ws):
    run = looked_up(ws, lambda record: [{"k": 1}, {"k": 1}], groupByFields=["k"], records=rows(2))
    assert [record["bins"] for record in run.sent()] == [[[{"k": 1}, {"k": 1}]]] * 2


def test_presavepage_can_make_no_match_an_error(ws):
    script = """const need = o => ({ data: o.data, errors: o.errors,
      newErrorsAndRetryData: o.data.length ? [] : [{ retryData: {}, errors: [{ code: 'none' }] }] })"""
    run = looked_up(ws, script=script, hooks={"preSavePage": "s.need"})
    assert (bins(run), run.errors[["code", "retry_data"]].values.tolist()) == (["ab", "c"], [["none", {"id": 3}]])
    assert run.dropped.empty


def test_a_presavepage_throw_fails_one_record_once(ws):
    run = looked_up(
        ws, script="function f(o) { if (o.data.length > 1) throw 1; return o }", hooks={"preSavePage": "s.f"}
    )
    assert (bins(run), list(run.errors["trace_key"])) == (["c", ""], ["1"])


def test_a_success_path_makes_no_match_an_error(ws):
    run = looked_up(ws, http={"response": {"successPath": "results.0.id"}})
    assert (bins(run), list(run.errors["code"])) == (["ab", "c"], ["response_failure"])


def test_postresponsemap_gets_the_results_without_a_mapping(ws):
    script = "const f = o => o.responseData.map(each => ({ n: each.data.length + each.errors.length }))"
    run = looked_up(
        ws, script=script, entry={"responseMapping": {}, "hooks": {"postResponseMap": "s.f"}}, inputFilter="id != 2"
    )
    assert (run.sent(), codes(run)) == ([{"n": 2}, {"n": 0}, {"n": 0}], set())


def test_a_mock_answers_every_record_and_says_so(ws):
    run = looked_up(ws, None, mockOutput={"page_of_records": [{"record": {"bin": "m"}}]})
    assert (bins(run), run.findings[["code", "records"]].values.tolist()) == (["m"] * 3, [["mock-used", 3]])


def test_an_unbound_lookup_finds_nothing_and_says_so(ws):
    run = looked_up(ws, None)
    assert (bins(run), codes(run)) == ([""] * 3, {"lookup-unbound"})
    assert '"bins"' in run.findings["message"][0]


def test_a_function_sees_each_record_once_across_a_restart(ws):
    ws.time_limit, seen = SHORT_LIMIT, []
    script = "function f(o) { while (o.data[0].id === 25); return o }"
    run = looked_up(
        ws, lambda record: seen.append(record) or [record], script, records=rows(60), hooks={"preSavePage": "s.f"}
    )
    assert (seen, counts(run, "bins")) == (rows(60), (40, 0, 20))


def test_an_interrupt_marks_the_records_being_looked_up(ws):
    def interrupt(record):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        looked_up(ws, interrupt)
    assert ids(ws.last_run.dropped["record"]) == [1, 2, 3]
    assert_balanced(ws.last_run)


def test_a_live_lookup_is_asked_once_a_record_wherever_it_is_used(ws):
    seen = []
    http = {
        "method": ["PUT", "POST"],
        "relativeURI": ["/o/{{lookup.known}}", "/o"],
        "requestType": ["UPDATE", "CREATE"],
        "existingLookupName": "known",
        "lookups": [{"name": "known", "method": "GET", "relativeURI": "/find", "extract": "id"}],
    }
    define(ws, linear(None, into("dst", http=http)))
    run = ws.run("f", {"src": rows(2), "known": lambda r: seen.append(r) or [{"id": "K"}] * (r["id"] == 1)})
    assert [(each["method"], each["uri"]) for each in run.stage("dst", "request").output] == [
        ("PUT", "/o/K"),
        ("POST", "/o"),
    ]
    assert (seen, codes(run), codes(ws.run("f", rows(1)))) == (rows(2), set(), {"lookup-unbound"})

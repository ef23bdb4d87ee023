import pandas as pd
import pytest

from celigo_nb import CeligoError, Lookup, Response, samples
from celigo_nb.commands.cli import main
from celigo_nb.display.explorer.answers import Answers
from tests.support.account import account_with, error
from tests.support.flows import assert_balanced, branched, by_script, define, ids, into, linear, rows

THROWS = "const preMap = o => o.data.map(data => { if (data.id === 1) throw new Error('No'); return { data } })"
PASSES = "function preMap(o) { return o.data.map(data => ({ data })) }"
HOOKED = linear(None, into("a", hooks={"preMap": "s.preMap"}), "b")


def pull(ws, **errors):
    return ws.pull_errors("f", account=account_with(ws, **errors))


def results(run):
    assert_balanced(run)
    return list(run.reproduction["result"])


def refuse(_):
    return Response(422, errors=["Closed"])


def test_errors_reproduce_are_mended_and_stay_open(ws):
    pull(define(ws, HOOKED, THROWS), a=[error(1), error(2), error(3, "Closed", "application")])
    before = ws.open_errors().to_dict()
    run = ws.retry("f")
    # The throw fails its page, which the refused record was not on.
    assert results(run) == ["reproduced", "reproduced", "not reproduced"]
    assert 'responses={"a": ...}' in run.reproduction["why"][2] and "(s:1)" in repr(run)
    assert results(ws.retry("f", responses={"a": refuse})) == ["reproduced"] * 3
    ws.define_script("s", PASSES)
    assert results(ws.retry(run)) == ["fails differently", "fails differently", "reproduced"]
    for _ in range(2):
        run = ws.retry("f", responses={"a": lambda _: {}})
        assert results(run) == ["mended"] * 3 and ids(run.sent("b")) == [1, 2, 3]
    assert results(ws.retry("f", responses={"b": refuse})) == ["fails later"] * 3
    ws.run("f", rows(3))
    assert ws.open_errors().to_dict() == before
    assert ws.resolve("f", keys=[2]) == 1 and len(ws.retry("f").reproduction) == 2
    ws.reset()
    assert ws.open_errors().empty


@pytest.mark.parametrize(
    ("script", "result"),
    [
        ("const preMap = o => o.data.map(r => ({}))", "left out"),
        ("const preMap = o => { throw new Error('Worse') }", "fails differently"),
    ],
)
def test_losing_a_record_or_failing_it_anew_is_no_mending(ws, script, result):
    pull(define(ws, HOOKED, THROWS), a=[error(1, "The platform's own wording")])
    assert results(ws.retry("f")) == ["reproduced"]
    ws.define_script("s", script)
    assert results(ws.retry("f")) == [result]


def test_a_record_retried_without_its_page_says_so(ws):
    pull(define(ws, HOOKED, THROWS), a=[error(1), error(2)])
    assert "whole page" in ws.retry("f", keys=[2]).reproduction["why"][0]


def test_a_record_with_two_errors_stays_on_the_page_that_a_hook_failed(ws):
    errors = [error(1), error(2, "Closed", "application"), error(2, errorId="its second")]
    pull(define(ws, HOOKED, THROWS), a=errors)
    assert results(ws.retry("f")) == ["reproduced", "fails differently", "reproduced"]


def test_an_edit_of_the_record_holds_for_one_retry(ws):
    pulled = pull(define(ws, HOOKED, THROWS), a=[error(1)])
    runs = [ws.retry(pulled), ws.retry(pulled, edit=lambda _: {"id": 5}), ws.retry(pulled)]
    assert list(map(results, runs)) == [["reproduced"], ["mended"], ["reproduced"]]


def test_a_lookup_is_bound_with_data(ws):
    script = "const check = o => o.postResponseMapData.map(r => { if (r.held) throw new Error('Held'); return r })"
    entry = {"lookup": {"name": "find"}, "responseMapping": {"held": "data[0].held"}}
    define(ws, linear(None, entry | {"hooks": {"postResponseMap": "s.check"}}, "a"), script)
    pull(ws, find=[error(1, "Held", "post_response_map_hook")])
    assert 'data={"find": ...}' in ws.retry("f").reproduction["why"][0]
    assert results(ws.retry("f", data={"find": Lookup(pd.DataFrame([{"id": 1, "held": True}]), on="id")})) == [
        "reproduced"
    ]
    assert results(ws.retry("f")) == ["reproduced"]
    for data in ({"src": rows(1)}, rows(1)):
        with pytest.raises(CeligoError, match="reads no source"):
            ws.retry("f", data=data)


def test_an_ordinary_retry_takes_another_lookup(ws):
    run = define(ws, linear(None, {"lookup": {"name": "find"}}, "a")).run("f", {"src": rows(1), "find": refuse})
    assert ids(ws.retry(run, data={"find": lambda _: []}).sent()) == [1] and ws.open_errors().empty


def test_records_enter_at_a_source_a_router_or_nowhere(ws):
    script = """
    const transform = o => { if (o.record.id < 3) throw new Error('Bent'); return o.record }
    const save = o => { if (o.data[0].id === 2) throw new Error('Unsaved'); return o }
    const route = o => { throw new Error('Lost') }"""
    flow = branched([{"pageProcessors": [into("a")]}], **by_script("s.route"))
    flow["pageGenerators"] = linear({"transform": "s.transform", "hooks": {"preSavePage": "s.save"}})["pageGenerators"]
    sourced = [error(1, "Bent", "transformation"), error(2, "Unsaved", "pre_save_page_hook")]
    pull(define(ws, flow, script), gone=[error(4)], src=[*sourced, error(3, "Lost", "JavaScript(router)")])
    run = ws.retry("f")
    assert results(run) == ["not retried", *["reproduced"] * 3]
    assert list(run.reproduction["step"]) == ["gone", "src", "src", "r"]


def test_a_replay_does_not_let_an_ordinary_error_be_sent_twice(ws):
    run = define(ws, linear()).run("f", rows(2), {"dst": refuse})
    pulled = pull(ws, dst=[error(1, traceKey="the account's key", data={"id": 1, "merged": True})])
    with pytest.raises(CeligoError, match="Some of these errors were pulled"):
        ws.retry("f")
    ws.retry(pulled)
    assert list(ws.open_errors()["needs_resend"]) == [True, False, False]
    with pytest.raises(CeligoError, match="twice"):
        ws.retry(run)


def test_an_interrupted_retry_claims_nothing(ws):
    def interrupt(_):
        raise KeyboardInterrupt

    pull(define(ws, linear()), dst=[error(1)])
    with pytest.raises(KeyboardInterrupt):
        ws.retry("f", responses={"dst": interrupt})
    assert results(ws.last_run) == ["not retried"] and results(ws.retry("f")) == ["not reproduced"]


def test_messages_are_grouped_without_the_values_that_they_quote(ws):
    errors = [error(n, f"No mail for ANN{n}@x.io in order {n}", data={"to": f"ann{n}@x.io"}) for n in (1041, 1042)]
    shown = repr(pull(define(ws, linear()), dst=errors))
    assert shown.count("No mail for ****** in order ******") == 1


def test_pulled_records_are_pinned_only_when_allowed(ws, tmp_path, capsys):
    pull(define(ws, HOOKED, PASSES), a=[error(1, data={"id": 1, "name": "Ann Other"})], b=[error(2)])
    run, case = ws.retry("f", responses={"b": refuse}), tmp_path / "case.json"
    with pytest.raises(CeligoError, match="pulled from an account"):
        run.pin(case)
    assert not case.exists()
    ws.save(tmp_path / "flow")
    assert main(["test", str(run.pin(case, allow_secrets=True))]) == 0
    ws.define_script("s", "const preMap = o => { throw new Error(o.data[0].name) }")
    ws.save(tmp_path / "flow")
    assert main(["test", str(case)]) == 1
    printed = capsys.readouterr().out
    assert "s:1" in printed and "Ann" not in printed.replace("o.data[0].name", "")


def test_an_ordinary_retry_of_children_is_pinned(ws, tmp_path):
    define(ws, linear(None, into("a", oneToMany=True, pathToMany="lines"), "b"))
    run = ws.run(
        "f", [{"id": 1, "lines": [{"n": 1}, {"n": 2}]}], {"a": lambda line: refuse(0) if line["n"] == 2 else {}}
    )
    retried = ws.retry(run, responses={"a": lambda _: {}}, resend=True)
    ws.save(tmp_path / "flow")
    assert [line["n"] for line in retried.sent("a")] == [2] and main(
        ["test", str(retried.pin(tmp_path / "case.json"))]
    ) == 0


def test_a_pulled_record_stays_private_when_it_runs_again(ws, tmp_path):
    pull(define(ws, linear()), dst=[error(1, data={"id": 1, "name": "Ann Other"})])
    again = ws.retry("f").rerun(1, responses={"dst": refuse})
    for run in (again, ws.retry(again)):
        assert run.sent()[0]["name"] == "Ann Other" and "Ann" not in repr(run)
        with pytest.raises(CeligoError, match="pulled record"):
            run.pin(tmp_path / "case.json")


@pytest.mark.parametrize("options", [{"start": "a"}, {"only": [2]}, {"settings": {"flow": {"n": 1}}}])
def test_the_retry_of_any_kind_of_run_is_pinned(ws, tmp_path, options):
    run = define(ws, HOOKED, PASSES).run("f", rows(3), {"b": refuse}, **options)
    ws.save(tmp_path / "flow")
    assert main(["test", str(ws.retry(run).pin(tmp_path / "case.json"))]) == 0


def test_a_lost_worker_fails_only_its_own_page(ws):
    ws.time_limit = 0.3
    define(ws, HOOKED, "const preMap = o => o.data.map(data => { while (data.id === 1); return { data } })")
    pull(ws, a=[error(1, "Out of time"), error(2)])
    assert results(ws.retry("f")) == ["reproduced", "not reproduced"]


def sample_retry(ws):
    account = samples.account()
    ws.pull("Shop", account=account)
    ws.pull_errors("Order sync", account=account)
    return ws.retry("Order sync", responses={"ERP": samples.erp})


def test_no_table_of_a_retry_displays_a_pulled_record(ws):
    run = sample_retry(ws)
    tables = [run.errors, run.errors.head(), run.responses("ERP"), run.reproduction.head(), ws.open_errors().head()]
    key, record = run.errors.loc[0, ["trace_key", "retry_data"]]
    with pd.option_context("display.max_colwidth", None):
        shown = "".join(repr(table) + table._repr_html_() + table.to_string() for table in tables)
    assert "(private)" in shown and key not in shown and record["placedAt"] not in shown
    assert key in repr(run.errors["trace_key"])


def test_the_reproduction_goes_stale_with_its_run_and_the_explorer_offers_no_retry(ws):
    run = sample_retry(ws)
    assert "Stale" not in repr(run.reproduction)
    assert not Answers(run, run._state.trace, run._state.rule_engine).errors({}).retriable
    ws.define_script("orders", "function preMap() { throw new Error('broken') }")
    assert "Stale" in repr(run.reproduction)

import gc
import weakref

import pytest

from celigo_nb import CeligoError, Response
from tests.support.flows import assert_balanced, branched, by_script, counts, define, ids, into, linear, rows

THROWS = "function hook() { throw new Error('bug') }"
MANY = {"oneToMany": True, "pathToMany": "lines"}


def refusing(*refused, status=422):
    return lambda record: Response(status) if record["id"] in refused else {"id": f"x{record['id']}"}


def flaky(failures, answer):
    """A responder that gives `answer` to its first calls, and the list of what it was sent."""
    calls = []
    return lambda record: calls.append(record) or (answer if len(calls) <= failures else {}), calls


def open_keys(ws):
    return list(ws.open_errors("f")["trace_key"])


def retried(ws, *errors, **options):
    run = ws.retry(*errors, **options)
    assert_balanced(run)
    assert repr(run)
    return run


def test_a_retry_starts_at_the_failed_step_and_leaves_the_first_run_alone(ws):
    define(ws, linear({"pageSize": 2}, "first", into("dst", hooks={"preMap": "s.hook"}), "next"), THROWS)
    seen = []
    failed = ws.run("f", [{"n": n} for n in range(5)], {"next": seen.append})
    ws.define_script("s", "function hook(o) { return o.data.map(data => ({ data })) }")
    run = retried(ws, failed)
    assert run.counts[["success", "pages"]].values.tolist() == [[0, 0], [0, 0], [5, 3], [5, 3]]
    assert (len(seen), open_keys(ws), len(failed.errors)) == (5, [], 5)
    assert list(run.trace("#4")["record"])[-1] == {"n": 3}
    assert "5 retried" in repr(run)
    with pytest.raises(CeligoError, match="no open error"):
        ws.retry(failed)


def test_some_are_retried_with_edited_data_under_their_own_keys(ws):
    failed = define(ws, linear()).run("f", rows(4), {"dst": refusing(1, 2, 3, 4)})
    run = retried(ws, failed, keys=[1], edit=lambda record: record | {"id": 10})
    assert (ids(run.sent()), list(run.trace(1)["step"])) == ([10], ["dst"])
    table = ws.open_errors().head(2)
    table["retry_data"][0]["id"] = 20
    assert ids(retried(ws, table).sent()) == [20, 3]
    assert open_keys(ws) == ["4", "3"]
    with pytest.raises(CeligoError, match="not open"):
        ws.retry(table)
    assert (ws.resolve("f", keys=4), open_keys(ws)) == (1, ["3"])
    assert counts(retried(ws, "f", responses={"dst": refusing()}), "dst") == (1, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keys": 9}, "trace key"),
        ({"step": "dts"}, "dst"),
        ({"edit": lambda _: None}, "retry data"),
        ({"edit": 1}, "function"),
    ],
)
def test_a_mistaken_retry_leaves_the_errors_open(ws, options, message):
    failed = define(ws, linear()).run("f", rows(1), {"dst": refusing(1)})
    with pytest.raises(CeligoError, match=message):
        ws.retry(failed, **options)
    assert open_keys(ws) == ["1"]


def test_a_record_with_several_errors_is_retried_once(ws):
    failed = define(ws, linear()).run("f", rows(1) * 2, {"dst": lambda _: Response(422, errors=["a", "b"])})
    assert (len(open_keys(ws)), ids(retried(ws, failed).sent()), len(open_keys(ws))) == (4, [1, 1], 4)


@pytest.mark.parametrize(
    ("step", "script"),
    [
        (into("dst", hooks={"postSubmit": "s.hook"}), THROWS),
        (into("dst", hooks={"preMap": "s.hook"}), "function hook(o) { return [{ data: o.data[0], errors: ['e'] }] }"),
        (into("dst", {"proceedOnFailure": True}, hooks={"preMap": "s.hook"}), THROWS),
    ],
)
def test_what_might_be_written_twice_needs_consent(ws, step, script):
    failed = define(ws, linear(None, step, "next"), script).run("f", rows(1))
    assert list(ws.open_errors()["needs_resend"]) == [True]
    with pytest.raises(CeligoError, match="resend=True"):
        ws.retry(failed)
    assert counts(retried(ws, failed, resend=True), "dst") == (0, 0, 1)


def test_source_errors_pass_no_stage_twice(ws):
    script = """
        function shape({ record }) { if (record.id === BAD) throw 'no'; return { ...record, n: (record.n ?? 0) + 1 } }
        function save(o) { if (BAD && o.data.length) throw 'no'; return { ...o, abort: !BAD } }"""
    source = {"pageSize": 1, "transform": "s.shape", "hooks": {"preSavePage": "s.save"}}
    failed = define(ws, linear(source), script.replace("BAD", "1")).run("f", rows(3))
    assert sorted(ws.open_errors()["stage"]) == ["preSavePage", "preSavePage", "transform"]
    ws.define_script("s", script.replace("BAD", "0"))
    assert retried(ws, failed).sent() == [{"id": id, "n": 1} for id in (1, 2, 3)]


def test_a_group_is_retried_whole(ws):
    failed = define(ws, linear({"groupByFields": ["id"], "transform": "s.hook"}), THROWS).run("f", rows(1) * 2)
    ws.define_script("s", "function hook({ record }) { return record }")
    assert retried(ws, failed).sent() == [rows(1) * 2]


def test_a_router_routes_again(ws):
    branches = [{"name": name, "pageProcessors": [into(name)]} for name in "ab"]
    failed = define(ws, branched(branches, **by_script("s.hook")), THROWS).run("f", rows(2))
    ws.define_script("s", "function hook({ record }) { return [record.id - 1] }")
    run = retried(ws, failed)
    assert (ids(run.sent("a")), ids(run.sent("b"))) == ([1], [2])
    assert "b" in repr(run.why(2))


def test_a_lookup_whose_results_failed_is_asked_once(ws):
    lookup = {"lookup": {"name": "crm", "transform": "s.hook"}, "responseMapping": {"tier": "data.1.tier"}}
    find, calls = lambda record: calls.append(record) or [{"tier": 1}, {"tier": 2}], []
    failed = define(ws, linear(None, lookup, "dst"), THROWS).run("f", {"src": rows(1), "crm": find})
    ws.define_script("s", "function hook({ record }) { return record }")
    assert (len(open_keys(ws)), list(retried(ws, failed).sent()), len(calls)) == (2, [{"id": 1, "tier": 2}], 2)


def test_only_failed_children_are_sent_again_and_their_record_goes_on_whole(ws):
    define(ws, linear(None, into("dst", {"responseMapping": {"made": "id"}}, **MANY), "next"))
    failed = ws.run("f", [{"id": 9, "lines": rows(3)}], {"dst": refusing(2, 3)})
    assert ids(retried(ws, failed, responses={"dst": refusing(3)}).sent("dst")) == [2, 3]
    run = retried(ws, failed, edit=lambda child: child | {"id": 4})
    assert run.sent("dst") == [{"id": 4, "_PARENT": {"id": 9}}]
    assert run.sent("next") == [{"id": 9, "lines": [{"id": id, "made": f"x{id}"} for id in (1, 2, 4)]}]


def test_skip_retries_keeps_no_data_for_that_source(ws):
    sources = [{"export": {"name": "a"}, "skipRetries": True}, {"export": {"name": "b"}}]
    sources.append({"export": {"name": "c", "skipRetries": True}})
    define(ws, linear() | {"pageGenerators": sources})
    failed = ws.run("f", {name: [{"id": name}] for name in "abc"}, {"dst": refusing(*"abc")})
    assert list(ws.open_errors()["retry_data"]) == [None, {"id": "b"}, None]
    run = retried(ws, failed, responses={"dst": refusing()})
    assert (ids(run.sent()), open_keys(ws)) == (["b"], ["a", "c"])
    assert "want of retry data: 2 records" in repr(run)
    with pytest.raises(CeligoError, match="skipRetries"):
        ws.retry(failed)


@pytest.mark.parametrize(("resolving", "left"), [(True, ["3", "4", "2"]), (False, ["1", "2", "3", "4", "2"])])
def test_a_later_success_or_error_resolves_its_key(ws, resolving, left):
    define(ws, linear(None, into("dst", filter='skip != "yes"')) | {"autoResolveMatchingTraceKeys": resolving})
    ws.run("f", rows(4), {"dst": refusing(1, 2, 3, 4)})
    ws.run("f", [*rows(2), {"id": 3, "skip": "yes"}], {"dst": refusing(2)})
    assert open_keys(ws) == left
    with pytest.raises(CeligoError, match="different bindings"):
        ws.retry("f")


def test_row_numbers_resolve_nothing(ws):
    define(ws, linear()).run("f", [{"n": 1}, {"id": "#2"}], {"dst": lambda _: Response(422)})
    ws.run("f", [{"n": 2}, {"id": "#2"}])
    assert open_keys(ws) == ["#1"]


@pytest.mark.parametrize(
    ("answer", "failures", "attempts", "left"),
    [
        (Response(503), 2, 2, 0),
        (Response(504, errors=[{"code": "slow"}]), 9, 4, 1),
        (Response(400, errors=[{"code": "lock", "classification": "intermittent"}]), 1, 1, 0),
        (Response(503, errors=[{"code": "bad", "classification": "value"}]), 1, 0, 1),
        (Response(500), 1, 0, 1),
    ],
)
def test_intermittent_errors_retry_by_themselves(ws, answer, failures, attempts, left):
    responder, calls = flaky(failures, answer)
    run = define(ws, linear()).run("f", rows(1), {"dst": responder})
    assert (len(run.retries), len(calls), len(open_keys(ws))) == (attempts, attempts + 1, left)
    assert (counts(run, "dst"), "run.retries" in repr(run)) == ((0, 0, 1), attempts > 0)
    assert ws.last_run is run


def test_an_intermittent_lookup_is_asked_again(ws):
    find, calls = flaky(1, Response(503))
    run = define(ws, linear(None, {"lookup": {"name": "crm"}}, "dst")).run("f", {"src": rows(1), "crm": find})
    assert (len(calls), ids(run.retries[0].sent())) == (2, [1])


@pytest.mark.parametrize(
    "flow",
    [linear() | {"autoResolveMatchingTraceKeys": False}, linear(None, into("dst", {"proceedOnFailure": True}), "next")],
)
def test_no_automatic_retry_when_it_is_off_or_would_resend(ws, flow):
    run = define(ws, flow).run("f", rows(1), {"dst": refusing(1, status=503)})
    assert (run.retries, open_keys(ws)) == ([], ["1"])


def test_an_interrupted_retry_loses_no_error(ws):
    def interrupt(record):
        if record["id"] == 2:
            raise KeyboardInterrupt

    failed = define(ws, linear({"pageSize": 1})).run("f", rows(3), {"dst": refusing(1, 2, 3)})
    with pytest.raises(KeyboardInterrupt):
        ws.retry(failed, responses={"dst": interrupt})
    assert_balanced(ws.last_run)
    assert ws.open_errors()[["trace_key", "needs_resend"]].values.tolist() == [["2", True], ["3", False]]


def test_a_test_run_neither_opens_nor_resolves_errors(ws):
    define(ws, linear(None, "dst", into("next", hooks={"preMap": "s.hook"})), THROWS)
    ws.run("f", rows(1), {"dst": refusing(1)})
    test = ws.run("f", rows(1), test=True)
    assert (len(test.errors), list(ws.open_errors()["step"])) == (1, ["dst"])
    with pytest.raises(CeligoError, match="keeps no open errors"):
        ws.retry(test)


def test_a_retry_sees_the_clock_and_window_of_its_run(ws):
    source = {"type": "delta", "delta": {"startDate": "2026-03-01T00:00:00Z"}, "hooks": {"preSavePage": "s.hook"}}
    failed = define(ws, linear(source), THROWS).run("f", lambda _: rows(1), now="2026-03-02T00:00Z")
    ws.define_script("s", "function hook(o) { return { data: [{ from: o.lastExportDateTime, now: new Date() }] } }")
    assert retried(ws, failed).sent() == [{"from": "2026-03-01T00:00:00.000Z", "now": "2026-03-02T00:00:00.000Z"}]


def test_a_retry_keeps_the_bindings_of_steps_that_scripts_run(ws):
    ws.add({"exports": [{"_id": "e1", "name": "rates"}]})
    failed = define(ws, linear(None, into("dst", hooks={"preMap": "s.hook"})), THROWS).run(
        "f", {"src": rows(1), "rates": [{"rate": 3}]}
    )
    fixed = (
        "import { exports } from 'integrator-api'\nfunction hook() { return [{ data: exports.run({ _id: 'e1' }) }] }"
    )
    ws.define_script("s", fixed)
    assert retried(ws, failed).sent()[0]["data"] == [{"rate": 3}]


@pytest.mark.parametrize(("resolving", "attempts"), [(True, 4), (False, 0)])
def test_an_instance_retries_as_its_abstract_flow_says(ws, resolving, attempts):
    (flow,) = define(ws, linear()).documents()["flows"]
    router = {"id": "r", "branches": [{"name": "all", "pageProcessors": flow.pop("pageProcessors")}]}
    abstract = flow | {"isAbstract": True, "routers": [router], "autoResolveMatchingTraceKeys": resolving}
    ws.add({"flows": [abstract, {"_id": "i", "name": "i", "_abstractFlowId": flow["_id"], "_integrationId": "a" * 24}]})
    assert len(ws.run("i", rows(1), {"dst": refusing(1, status=503)}).retries) == attempts
    assert counts(retried(ws, "i", responses={"dst": refusing()}), "dst") == (1, 0, 0)


def test_a_step_that_has_gone_is_named(ws):
    failed = define(ws, linear()).run("f", rows(1), {"dst": refusing(1)})
    with pytest.raises(CeligoError, match='no longer has the step "dst"'):
        define(ws, linear(None, "other")).retry(failed)


def test_open_errors_are_small_and_outlive_their_run(ws):
    define(ws, linear({"pageSize": 500}, into("dst", hooks={"preMap": "s.hook"})), THROWS)
    run = weakref.ref(ws.run("f", rows(5000)))
    ws.run_hook("preMap", THROWS, rows(1))
    gc.collect()
    (job,) = ws._state.errors.jobs
    assert (run(), list(job.data.values())) == (None, [()])
    assert sum(map(len, job.packs)) < 20 * 5000
    assert counts(retried(ws, "f"), "dst") == (0, 0, 5000)
    ws.reset()
    assert ws.open_errors().empty


def test_a_source_s_request_is_not_taken_for_its_last_record(ws):
    define(ws, linear({"http": {"relativeURI": "/orders"}}))
    ws.run("f", [{"n": 1}, {"n": 2}], {"dst": lambda record: Response(422) if record["n"] == 2 else {}})
    ws.run("f", [{"n": 3}, {"n": 4}], {"dst": lambda record: {}})
    assert list(ws.open_errors()["retry_data"]) == [{"n": 2}]
    ws.run("f", [{"n": 2}, {"n": 5}], {"dst": lambda record: {}})
    assert ws.open_errors().empty

"""What scripts can do through `integrator-api`."""

import json

import pytest

from celigo_nb import CeligoError, Response
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.integrator.api import MAX_DEPTH, TOO_DEEP
from celigo_nb.workspace.replaying import replay
from tests.support.flows import assert_balanced, codes, define, into, linear, rows
from tests.support.timing import SHORT_LIMIT

CACHE, RATES, AUDIT, OTHER = "c" * 24, "e" * 24, "d" * 24, "f" * 24
HEAD = f"""import api from 'integrator-api'
const [CACHE, RATES, AUDIT, OTHER] = {json.dumps([CACHE, RATES, AUDIT, OTHER])}
"""


@pytest.fixture
def ws(ws):
    other = {"_id": OTHER, "name": "other", "pageGenerators": [{"_exportId": RATES}]}
    ws.add(
        {
            "lookupcaches": [{"_id": CACHE, "name": "seen"}],
            "exports": [{"_id": RATES, "name": "rates", "pageSize": 1}],
            "imports": [{"_id": AUDIT, "name": "audit"}],
            "flows": [other | {"pageProcessors": [{"type": "import", "_importId": AUDIT}]}],
        }
    )
    return ws


def with_hook(ws, body, **source):
    code = f"""{HEAD}function go(o) {{
      const at = {{resourceType: 'exports', _id: o._exportId, key: 'k'}}
      return {{ data: [{{ value: (() => {{ {body} }})() }}], errors: [] }} }}"""
    return define(ws, linear({"hooks": {"preSavePage": "s.go"}, **source}), code)


def run_of(ws, body, data=None, responses=None):
    return with_hook(ws, body).run("f", {"src": rows(1), **(data or {})}, responses)


def value_of(run):
    assert run.errors.empty, run.errors["message"][0]
    return run.sent()[0].get("value")


def test_an_export_runs_with_the_runs_bindings_and_the_call_is_listed(ws):
    run = run_of(ws, "return api.exports.run({_id: RATES}).data", {"rates": rows(3)})
    assert value_of(run) == rows(3) and ws.last_run is run
    (call,) = run.api_calls.itertuples()
    assert (call.step, call.stage, call.call, call.options) == ("src", "preSavePage", "exports.run", {"_id": RATES})
    assert call.run.counts.loc["rates", "pages"] == 3 and "rates" in repr(call.run)


def test_an_import_answers_for_every_record(ws):
    ws.define_script(
        "a", "function f(o) { return o.data.map(r => r.id < 3 ? {data: r} : r.id < 4 ? {} : {errors: 'x'}) }"
    )
    hooks = {"preMap": {"_scriptId": ws.documents()["scripts"][0]["_id"], "function": "f"}}
    ws.add({"imports": [{"_id": AUDIT, "name": "audit", "hooks": hooks}]})
    answer = {"audit": lambda record: {"id": "A"} if record["id"] == 1 else Response(409, errors=["taken"])}
    run = run_of(ws, f"return api.imports.run({{_id: AUDIT, data: {rows(4)}}})", responses=answer)
    seen = [(each["statusCode"], each.get("id"), each["ignored"], len(each["errors"])) for each in value_of(run)]
    assert seen == [(200, "A", False, 0), (409, None, False, 1), (200, None, True, 0), (422, None, False, 1)]
    assert_balanced(run.api_calls["run"][0])


def test_a_flow_runs_to_its_end(ws):
    sent = []
    run = run_of(ws, "api.flows.run({_id: OTHER})", {"rates": rows(2)}, {"audit": sent.append})
    assert sent == rows(2) == list(run.api_calls["run"][0].sent())


@pytest.mark.parametrize("call", ["exports.run({_id: o._exportId})", "flows.run({_id: o._flowId})"])
def test_a_script_that_runs_itself_meets_the_depth_limit(ws, call):
    run = with_hook(ws, f"api.{call}", pageSize=1).run("f", rows(2))
    assert list(run.errors["message"]) == [f"Error: {TOO_DEEP}"] * 2
    depth = 0
    while run := run.api_calls["run"][0]:
        depth += 1
    assert depth == MAX_DEPTH


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("api.connections.get('x')", "Access restricted"),
        ("api.accesstokens.find()", "Access restricted"),
        ("api.exports.runVirtual({_id: RATES})", "takes { export }: a document with a _connectionId"),
        ("api.exports.runVirtual({export: {_connectionId: 'x'}})", "connection: x doesn't belong"),
        ("api.exports.runWithPaging({_id: RATES})", "exports.runWithPaging() is not simulated"),
        ("api.lookupcaches.getdata({})", "Did you mean lookupcaches.getData()?"),
        ("api.exports.run(RATES)", "takes an object"),
        ("api.exports.run({_id: 'rates'})", f"That is the name of {RATES}"),
        ("api.exports.run({_id: RATES})", '"rates" has no data'),
        ("api.imports.run({_id: AUDIT, data: [1]})", "array of records"),
        (
            "api.lookupcaches.putData({_id: CACHE, data: [{key: 'a', value: 1}, {key: 'b', value: []}]})",
            "invalid_value",
        ),
        ("api.lookupcaches.putData({_id: CACHE, data: [{key: '', value: 1}]})", "cache_dynamodb_invalid_key"),
        ("api.lookupcaches.getData({_id: CACHE, keys: Array(1001).fill('a')})", "at most 1,000"),
        ("api.state.getForResource(at)", "State not found for key."),
        ("api.state.deleteForResource(at)", "State not found for key."),
        ("api.state.putForResource({...at, value: {}})", "Error response from API."),
        ("api.state.getForResource({...at, resourceType: 'flows'})", "resourceType"),
        ("for (const key of 'abcdefghijk') api.state.putForResource({...at, key, value: [1]})", "limit_reached"),
    ],
)
def test_a_bad_call_throws_at_its_line(ws, body, words):
    (error,) = run_of(ws, body).errors.itertuples()
    assert words in error.message and error.location == "s:5"
    assert ws.cache("seen").empty


def test_a_test_run_writes_state_and_calls_no_responder(ws):
    sent = []
    with_hook(ws, "api.state.putForResource({...at, value: api.imports.run({_id: AUDIT, data: [{}]})})")
    run = ws.run("f", rows(1), {"audit": sent.append}, test=True)
    assert (sent, len(ws.state())) == ([], 1) and "not-simulated" in codes(run)


def test_a_nested_step_shares_the_fixed_clock(ws):
    ws.add({"exports": [{"_id": RATES, "name": "rates", "type": "delta"}]})
    with_hook(ws, "return api.exports.run({_id: RATES}).data")
    data = {"src": rows(1), "rates": lambda window: [{"year": window.end.year}]}
    assert value_of(ws.run("f", data, now="2020-05-01T00:00Z")) == [{"year": 2020}]


def test_an_iterator_is_not_used_up_by_a_script(ws):
    assert "iterator" in run_of(ws, "api.exports.run({_id: RATES})", {"rates": iter(rows(1))}).errors["message"][0]


def test_another_integration_is_out_of_reach(ws):
    ws.add({"flows": [ws.documents()["flows"][0] | {"_integrationId": "b" * 24}]})
    message = run_of(ws, "api.exports.run({_id: RATES})", {"rates": rows(1)}).errors["message"][0]
    assert message == f"Error: export: {RATES} doesn't belong to this integration. Check and use the correct export."


def test_a_cache_is_written_read_and_emptied(ws):
    ws.fill_cache("seen", {"a1": 1, "b": 2})
    body = """api.lookupcaches.putData({_id: CACHE, data: [{key: 'a2', value: {n: 3}}]})
      api.lookupcaches.deleteData({_id: CACHE, keys: ['b', 'absent']})
      return [{startsWith: 'a'}, {keys: ['b']}].flatMap(how => api.lookupcaches.getData({_id: CACHE, ...how}).data)"""
    *hits, miss = value_of(run_of(ws, body))
    assert hits == [{"key": "a1", "value": 1}, {"key": "a2", "value": {"n": 3}}] == ws.cache("seen").to_dict("records")
    assert "does not match any entry" in miss["error"]["message"]
    run_of(ws, "api.lookupcaches.purgeData({_id: CACHE})")
    assert ws.cache("seen").empty


def test_a_later_run_looks_up_what_a_script_cached(ws):
    code = HEAD + "function go() { return api.lookupcaches.putData({_id: CACHE, data: [{key: '1', value: 'one'}]}) }"
    lookups = [{"name": "words", "_lookupCacheId": CACHE, "allowFailures": True, "default": "none"}]
    mappings = {"word": {"extract": "$.id", "lookupName": "words"}}
    define(ws, linear({"filter": "s.go"}, into("dst", lookups=lookups, mappings=mappings)), code)
    first, second = ws.run("f", rows(1)), ws.run("f", rows(1))
    assert (first.sent()[0], second.sent()[0]) == ({"word": "none"}, {"word": "one"})
    assert "not-simulated" in codes(first)


def test_state_lasts_until_it_is_forgotten(ws):
    run_of(ws, "api.state.putForResource({...at, value: {n: 1}})")
    assert value_of(run_of(ws, "return [api.state.getKeysForResource(at), api.state.getForResource(at)]")) == [
        {"keys": ["k"]},
        {"n": 1},
    ]
    assert ws.state().values.tolist() == [["exports", "src", "k", {"n": 1}]]
    ws.reset()
    assert ws.state().empty


def test_a_replay_after_a_lost_worker_repeats_no_write(ws):
    code = f"""{HEAD}function write(o) {{
      for (const n of [1, 1, Math.random()]) api.imports.run({{_id: AUDIT, data: [{{n}}]}})
      return o.responseData }}"""
    ws.define_script("hang", "function forever() { for (;;); }")
    step = into("dst", {"hooks": {"postResponseMap": "hang.forever"}}, hooks={"postSubmit": "s.write"})
    sent = []
    ws.time_limit = SHORT_LIMIT
    run = define(ws, linear(None, step), code).run("f", rows(1), {"audit": sent.append})
    assert run._state.trace.restarts == 1 and list(run.errors["stage"]) == ["postResponseMap"]
    assert len(sent) == len(run.api_calls) == 3


def test_diagnosing_writes_nothing(ws):
    code = f"""{HEAD}function go(o) {{
      api.lookupcaches.putData({{_id: CACHE, data: [{{key: 'size', value: o.data.length}}]}})
      api.imports.run({{_id: AUDIT, data: o.data}})
      if (o.data.some(record => record.id === 2)) throw new Error('two')
      return o.data.map(data => ({{ data }})) }}"""
    sent = []
    run = define(ws, linear(None, into("dst", hooks={"preMap": "s.go"})), code).run(
        "f", rows(3), {"audit": sent.append}
    )
    assert "page-failed-by-one-record" in set(run.diagnose()["code"])
    assert sent == rows(3) and list(ws.cache("seen")["value"]) == [3]


def test_a_pinned_run_replays_from_its_recorded_calls(ws, tmp_path):
    body = "api.state.putForResource({...at, value: [1]}); return api.exports.run({_id: RATES}).data"
    run = run_of(ws, body, {"rates": rows(2)})
    ws.forget_state()
    assert replay(read_case(run.pin(tmp_path / "case.json")), ws._state) == []
    assert ws.state().empty
    with pytest.raises(CeligoError, match="no flow to replay"):
        run.api_calls["run"][1].pin(tmp_path / "nested.json")


def test_a_single_hook_works_on_a_copy_of_the_caches(ws):
    ws.fill_cache("seen", {"a": 1})
    code = f"""{HEAD}function transform() {{
      const [entry] = api.lookupcaches.getData({{_id: CACHE}}).data
      api.lookupcaches.purgeData({{_id: CACHE}})
      return entry }}"""
    assert list(ws.run_hook("transform", code, rows(1)).sent()) == ws.cache("seen").to_dict("records") != []


def test_a_caught_call_that_is_not_simulated_still_gives_a_finding(ws):
    run = run_of(ws, "try { api.jobs.cancel({}) } catch { return 'went on' }")
    assert value_of(run) == "went on"
    assert "jobs.cancel() is not simulated" in run.findings["message"][0]


def in_integration(ws, body, **registered):
    with_hook(ws, body).add(
        {"connections": [{"_id": "k", "name": "bank"}], "integrations": [{"_id": "i", **registered}]}
    )
    ws.add({"flows": [ws.documents()["flows"][-1] | {"_integrationId": "i"}]})
    return ws


@pytest.mark.parametrize(
    ("key", "body", "own"),
    [
        ("_registeredLookupCacheIds", "api.lookupcaches.purgeData({_id: CACHE})", CACHE),
        ("_registeredConnectionIds", "api.exports.runVirtual({export: {_connectionId: 'k'}})", "k"),
    ],
)
def test_an_integration_reaches_only_what_it_registers(ws, key, body, own):
    data = {"src": rows(1), "bank": []}
    assert in_integration(ws, body, **{key: [own]}).run("f", data).errors.empty
    (message,) = in_integration(ws, body, **{key: []}).run("f", data).errors["message"]
    assert f"{own} doesn't belong to this integration" in message


def test_a_virtual_export_runs_its_own_stages_even_in_a_test_run(ws, tmp_path):
    export = {"_connectionId": "k", "filter": {"rules": ["greaterthan", ["number", ["extract", "id"]], 1]}}
    in_integration(ws, f"return api.exports.runVirtual({json.dumps({'export': export})}).data")
    run = ws.run("f", {"src": rows(1), "bank": rows(3)}, test=True)
    assert value_of(run) == rows(3)[1:]
    assert replay(read_case(run.pin(tmp_path / "case.json")), ws._state) == []
    assert '"bank" has no data' in ws.run("f", rows(1)).errors["message"][0]


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (4, [2, 2]), (5, [2, 2, 1])])
def test_a_virtual_export_is_read_once_and_given_a_page_at_a_time(ws, count, sizes):
    body = """const pages = []
      for (let pagedExportState; !pagedExportState?.done; ) {
        const page = api.exports.runVirtualWithPaging({export: {_connectionId: 'k', pageSize: 2}, pagedExportState})
        pages.push(page.data)
        pagedExportState = page.pagedExportState
      }
      return pages"""
    asked = []
    pages = value_of(
        in_integration(ws, body).run("f", {"src": rows(1), "bank": lambda _: asked.append(1) or rows(count)})
    )
    assert ([len(page) for page in pages], [each for page in pages for each in page], asked) == (
        sizes,
        rows(count),
        [1],
    )


def test_a_retry_keeps_the_bindings_of_a_connection(ws):
    body = """const {data} = api.exports.runVirtual({export: {_connectionId: 'k'}})
      const [{statusCode, id}] = api.imports.runVirtual({import: {_connectionId: 'k'}, data})
      if (statusCode !== 200) throw 'refused'
      return id"""
    answers = iter([Response(422), {"id": "second"}])
    in_integration(ws, body).run("f", {"src": rows(1), "bank": rows(1)}, {"bank": lambda _: next(answers)})
    assert value_of(ws.retry(ws.last_run)) == "second"


def test_lint_reminds_of_a_standalone_flow_that_runs_a_step(ws):
    def reminded(workspace):
        return "standalone-script-call" in set(workspace.lint("f").df["code"])

    assert reminded(with_hook(ws, "api.exports.run({_id: RATES})"))
    assert not reminded(with_hook(ws, "api.flows.run({_id: OTHER})"))
    assert not reminded(in_integration(ws, "api.exports.run({_id: RATES})"))

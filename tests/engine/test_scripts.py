"""The world that a script lives in."""

import json

import pytest

from celigo_nb import Response, ScriptError
from celigo_nb.flows.hook_points import HOOK_POINTS
from tests.support.flows import codes, define, into, linear, rows


def value_of(ws, expression, head=""):
    run = ws.run_hook("transform", f"{head}\nfunction transform() {{ return {{ value: {expression} }} }}", rows(1))
    assert run.errors.empty, run.errors["message"][0]
    return run.sent()[0]["value"]


@pytest.mark.parametrize("point", HOOK_POINTS.values(), ids=HOOK_POINTS)
def test_options_are_the_ones_described(ws, point):
    code = f"function hook(options) {{ console.log(Object.keys(options)); {point.example} }}"
    run = ws.run_hook(point.name, code, rows(1))
    assert set(json.loads(run.logs["message"][0])) == {*point.own_options, *point.shared_options}
    assert run.errors.empty


@pytest.mark.parametrize("point", HOOK_POINTS.values(), ids=HOOK_POINTS)
def test_a_throw_fails_what_is_described(ws, point):
    code = f"let calls = 0\nfunction hook(options) {{\n if (!calls++) throw new RangeError('no')\n {point.example} }}"
    errors = ws.run_hook(point.name, code, rows(4), page_size=3).errors
    assert len(errors) == (3 if point.throw_fails.startswith("the page") else 1)
    assert errors[["code", "source", "message", "location"]].values[0].tolist() == [
        "script_error",
        point.error_source,
        "RangeError: no",
        "hook:3",
    ]


@pytest.mark.parametrize("name", ["require", "process", "fetch", "setTimeout", "bundle", "start", "module"])
def test_there_is_no_way_out(ws, name):
    assert value_of(ws, f"typeof {name}") == "undefined"


@pytest.mark.parametrize(
    "head",
    [
        "import lib from 'dayjs'",
        "import * as lib from 'dayjs';",
        "import {\n dayjs as lib\n} from 'dayjs'",
        "'use strict'\nimport { default as lib } from \"dayjs@1.11.0\"",
    ],
)
def test_ways_to_import(ws, head):
    assert value_of(ws, "lib('2026-01-31T23:00:00').add(1, 'month').toISOString()", head) == "2026-02-28T23:00:00.000Z"


def test_sjcl_can_encrypt(ws):
    assert value_of(ws, "sjcl.decrypt('key', sjcl.encrypt('key', 'text'))", "import sjcl from 'sjcl'") == "text"


@pytest.mark.parametrize(
    "code",
    [
        "export const go = o => true",
        "export default function go() { return true }",
        "function inner() { return true }\nexport { inner as go }",
        "go = function () { return true }",
        "const text = `\nimport x from 'y'`\nfunction go() { return text.includes('import') } // end",
    ],
)
def test_ways_to_declare_a_function(ws, code):
    assert len(define(ws, linear({"filter": "s.go"}), code).run("f", rows(1)).sent()) == 1


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("function a() {}\nlet x = ;", "line 2: SyntaxError"),
        ("function a() {\n\n", "line 1: SyntaxError"),
        ("\nimport d from 'daysj'", 'line 2: Cannot find module daysj. Did you mean "dayjs"?'),
        ("const d = require('dayjs')", "require() is not available"),
        ("function a() { import('dayjs') }", "import() is not available"),
        ("(" * 50_000, "line 1"),
    ],
    ids=range(6),
)
def test_a_script_that_cannot_load_is_refused_and_the_earlier_one_stays(ws, code, words):
    ws.define_script("s", "function good() {}")
    with pytest.raises(ScriptError) as refusal:
        ws.define_script("s", code)
    assert words in str(refusal.value)
    assert ws.documents()["scripts"][0]["content"] == "function good() {}"


def test_undeclared_variables_belong_to_one_hook(ws):
    script = "function count(o) { n = (globalThis.n ?? 0) + 1; return [{ data: { n } }] }"
    hooks = {"preMap": "s.count"}
    run = define(ws, linear({"pageSize": 1}, into("a", hooks=hooks), into("b", hooks=hooks)), script).run("f", rows(2))
    assert run.sent("a") == run.sent("b") == [{"n": 1}, {"n": 2}]


def test_settings_are_fresh_for_each_call(ws):
    run = ws.run_hook("transform", "const t = o => ({ n: o.settings.flow.n++ })", rows(2), settings={"flow": {"n": 1}})
    assert run.sent() == [{"n": 1}, {"n": 1}]


def test_additions_to_built_ins_leave_the_engine_alone(ws):
    head = "Object.prototype.extra = 1; Array.prototype.last = function () { return this.at(-1) }; JSON.parse = 0"
    assert value_of(ws, "[1, 2].last()", head) == 2


def test_an_async_hook_is_an_error_not_a_dropped_page(ws):
    run = ws.run_hook("preSavePage", "async function preSavePage(o) { return o }", rows(1))
    assert "cannot be async" in run.errors["message"][0]


def test_console_levels_and_values(ws):
    code = """function filter() { const loop = {}; loop.loop = loop
      console.log('a', 1, { b: [null] }); console.info(undefined);
      console.debug(loop); console.error(new Error('x')) }"""
    assert ws.run_hook("filter", code, rows(1)).logs[["level", "message"]].values.tolist() == [
        ["INFO", 'a 1 {"b":[null]}'],
        ["INFO", "undefined"],
        ["DEBUG", '{"loop":[Circular]}'],
        ["ERROR", "Error: x"],
    ]


def test_logs_are_capped_and_say_so(ws):
    logs = ws.run_hook("filter", "function filter() { console.log('x'.repeat(1e5)) }", rows(1200)).logs["message"]
    assert (len(logs), logs.iloc[-1].split()[0]) == (1001, "200")
    assert len(logs[0]) < 2100


def test_settings_come_from_every_scope(ws):
    flow = linear({"filter": "s.f", "_connectionId": "c", "settings": {"n": 6}})
    ws.add(
        {
            "integrations": [{"_id": "i", "settings": {"n": 1}, "flowGroupings": [{"_id": "g", "settings": {"n": 2}}]}],
            "connections": [{"_id": "c", "settings": {"n": 4}, "http": {"_iClientId": "k"}}],
            "iclients": [{"_id": "k", "settings": {"n": 5}}],
        }
    )
    flow |= {"_integrationId": "i", "_flowGroupingId": "g", "settings": {"n": 3}}
    logged = define(ws, flow, "function f(o) { console.log(o.settings) }").run("f", rows(1)).logs["message"][0]
    scopes = ["integration", "flowGrouping", "flow", "connection", "iClient", "export"]
    assert json.loads(logged) == {scope: {"n": number} for number, scope in enumerate(scopes, 1)}


def test_a_record_too_deep_to_read_back_fails(ws):
    code = """function transform({ record }) {
      let made = { text: '[{'.repeat(600), wide: Array(600).fill([]) }
      for (let level = 0; level < record.id * 300; level++) made = { made }
      return made }"""
    run = ws.run_hook("transform", code, rows(2))
    assert (len(run.sent().df), list(run.errors["message"])) == (1, ["A record is nested more than 500 deep."])


@pytest.mark.parametrize(
    "value",
    [
        "-0",
        "[NaN, undefined, , () => 1]",
        "{ gone: undefined, at: new Date(0), [Symbol()]: 1 }",
        "{ toJSON: () => 'own' }",
        "JSON.parse('{\"__proto__\": 1}')",
        "Object.create({ inherited: 1 })",
        "[shared, shared]",
        "shared",
    ],
)
def test_the_next_stage_gets_what_json_would_give_whatever_the_script_keeps(ws, value):
    script = f"""const shared = {{ calls: 0 }}
    function make() {{ shared.calls++; return {{ value: {value} }} }}
    const describe = value => value instanceof Object
      ? Reflect.ownKeys(value).map(key => [String(key), describe(value[key])])
      : Object.is(value, -0) ? '-0' : String(value)
    const look = ({{ data }}) => ({{ data: data.map(record => {{
      if (record.value[0] === record.value[1] && record.value[0] instanceof Object) throw 'one object twice'
      return {{ seen: describe(record) }}
    }}) }})
    const parsed = () => Object.assign(Object.create(null), JSON.parse(JSON.stringify(make())))"""
    direct, by_json = (
        define(ws, linear({"transform": f"s.{name}", "hooks": {"preSavePage": "s.look"}}), script)
        .run("f", rows(2))
        .sent()
        for name in ("make", "parsed")
    )
    assert len(direct) == 2 and direct == by_json


RETURNING_ERRORS = {
    "preMap": "o.data.map(() => ({ errors }))",
    "postMap": "o.postMapData.map(() => ({ errors }))",
    "postSubmit": "o.responseData.map(response => ({ ...response, errors }))",
    "preSavePage": "({ data: [], newErrorsAndRetryData: o.data.map(retryData => ({ retryData, errors })) })",
}
SHAPE_FINDINGS = {"error-without-message", "errors-not-a-list-of-objects"}


@pytest.mark.parametrize("hook", RETURNING_ERRORS)
@pytest.mark.parametrize(
    ("errors", "message", "finding"),
    [
        ("[new Error('boom')]", "", "error-without-message"),
        ("new Error('boom')", "", "error-without-message"),
        ("[{ code: 'a', message: new Error('boom') }]", "{}", "error-without-message"),
        ("[{ code: 'a', msg: 'boom' }]", "", "error-without-message"),
        ("[Object.assign(new Error('boom'), { code: 'a' })]", "", "error-without-message"),
        ("[{ code: 'a' }]", "", None),
        ("['boom']", "boom", "errors-not-a-list-of-objects"),
        ("'boom'", "boom", "errors-not-a-list-of-objects"),
        ("{ code: 'a', message: 'boom' }", "boom", "errors-not-a-list-of-objects"),
        ("[{ code: 'a', message: new Error('boom').message }]", "boom", None),
    ],
)
def test_errors_of_another_shape_fail_the_record_and_get_a_finding(ws, hook, errors, message, finding):
    run = ws.run_hook(hook, f"const errors = {errors}; const {hook} = o => {RETURNING_ERRORS[hook]}", rows(2))
    assert list(run.errors["message"]) == [message] * 2
    found = run.findings[run.findings["code"].isin(SHAPE_FINDINGS)]
    assert [(row.code, row.records, "boom" in row.message) for row in found.itertuples()] == [
        (finding, 2, True)
    ] * bool(finding)


@pytest.mark.parametrize(
    ("field", "finding"), [("errors", "error-without-message"), ("newErrorsAndRetryData", "new-error-without-errors")]
)
def test_a_caught_error_in_the_lists_of_presavepage_gets_a_finding(ws, field, finding):
    run = ws.run_hook("preSavePage", f"const f = o => ({{ data: o.data, {field}: [new Error('boom')] }})", rows(1))
    assert finding in codes(run) and "Error: boom" in " ".join(run.findings["message"])


def test_a_destinations_error_without_a_message_is_not_blamed_on_postsubmit(ws):
    code = "const f = o => o.responseData"
    run = ws.run_hook("postSubmit", code, rows(1), responses=lambda _: Response(422, errors=[{"code": "a"}]))
    assert list(run.errors["code"]) == ["a"] and not SHAPE_FINDINGS & codes(run)

"""What scripts log, and where their log lines and errors say that they came from."""

import re

import pytest

from tests.support.flows import branched, by_script, codes, define, into, linear, rows


def logged(ws, body):
    run = ws.run_hook("filter", f"function filter() {{ {body}; return true }}", rows(1))
    assert run.errors.empty
    return list(run.logs["message"])


def test_values_that_json_would_lose_log_readably(ws):
    shown = {
        "new Map([['k', new Set([1, 'a'])]])": 'Map(1) {"k":Set(2) [1,"a"]}',
        "new Date(0)": "1970-01-01T00:00:00.000Z",
        "[new Date(0), new Date(NaN)]": '["1970-01-01T00:00:00.000Z",Invalid Date]',
        "({ e: new TypeError('no', { cause: 4 }) })": '{"e":TypeError: no {"cause":4}}',
        "[1n, NaN, undefined, /a/g, () => 1, Promise.resolve()]": "[1n,NaN,undefined,/a/g,[Function],Promise {}]",
        "(m => m.set('me', m))(new Map())": 'Map(1) {"me":[Circular]}',
        "(s => [s, s])(new Set())": "[Set(0) [],Set(0) []]",
        "({ get bad() { throw 1 } })": "[object Object]",
    }
    assert logged(ws, ";".join(f"console.log({code})" for code in shown)) == list(shown.values())


def test_objects_that_all_refer_to_each_other_are_cut_short(ws):
    web = "const all = Array.from(Array(30), () => ({})); for (const o of all) o.all = [...all]"
    (line,) = logged(ws, f"{web}; console.log(all)")
    assert len(line) < 2100


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("console.table([{ a: 1 }, { a: 22, b: 'x' }])", ["(index) | a  | b\n0       | 1  |\n1       | 22 | x"]),
        ("console.table({ r: { a: 1, b: 2 } }, ['b']); console.table(5)", ["(index) | b\nr       | 2", "5"]),
        ("console.table(new Map([['k', 7]]))", ["(index) | Values\nk       | 7"]),
        ("console.assert(1, 'a'); console.assert(0, 'b', 2); console.dir([1], {})", ["Assertion failed: b 2", "[1]"]),
        (
            "console.group('g'); console.log(1); console.groupEnd(); console.groupEnd(); console.log(2)",
            ["g", "  1", "2"],
        ),
        (
            "const { count } = console; count(); count(); console.countReset(); count()",
            [f"default: {n}" for n in "121"],
        ),
        ("console.timeEnd('t'); console.clear()", ['No timer is named "t".']),
    ],
    ids=range(7),
)
def test_the_methods_of_a_browsers_console(ws, body, lines):
    assert logged(ws, body) == lines


def test_a_timer_and_a_trace(ws):
    timed, trace = logged(ws, "console.time(); console.timeEnd(); console.trace('here')")
    assert re.fullmatch(r"default: \d+ ms", timed) and re.fullmatch(r"Trace: here\nat filter \(.*:1\)", trace)


def test_a_secret_in_a_table_or_a_map_is_masked(ws):
    body = "console.table([{ password: 'tab' + 'le-9f3k2' }]); console.log(new Map([['token', 'ma' + 'p-77c1x9']]))"
    run = ws.run_hook("filter", f"function filter() {{ {body} }}", rows(1))
    assert not re.search("table-9f3k2|map-77c1x9", str(run) + run.logs.to_string())


def test_a_log_line_has_its_page_its_line_and_its_record(ws):
    script = """function keep({ record }) { console.log(record.id); return true }
        function pick({ record }) { [record.id].forEach(console.count); return [0] }
        function preMap(o) {
          console.group(); console.time(); console.timeEnd(); return o.data.map(data => ({ data })) }"""
    step = into("dst", hooks={"preMap": "s.preMap"}, filter={"type": "script", "script": "s.keep"})
    flow = branched([{"name": "all", "pageProcessors": [step]}], **by_script("s.pick"))
    flow["pageGenerators"][0]["export"]["pageSize"] = 1
    logs = define(ws, flow, script).run("f", rows(2)).logs
    assert logs[["page", "location", "trace_key"]].values.tolist() == [
        line for page, key in enumerate("12") for line in ([page, "s:2", key], [page, "s:1", key], [page, "s:4", None])
    ]


@pytest.mark.parametrize(
    ("script", "stack"),
    [
        (
            "const city = r => r.a.b\nconst f = o =>\n o.data.map(r => city(r))",
            "city (s:1), <anonymous> (s:3), f (s:3)",
        ),
        ("function f() {}\nJSON.parse('{')", "<anonymous> (s:2)"),
        ("function g() { null.x }\nfunction f() { try { g() } catch (e) { throw Error(e.stack) } }", "f (s:2)"),
        ("function f() { throw 'text' }", None),
    ],
    ids=range(4),
)
def test_an_error_has_its_page_and_the_scripts_own_frames(ws, script, stack):
    errors = define(ws, linear({"pageSize": 2}, into("dst", hooks={"preMap": "s.f"})), script).run("f", rows(3)).errors
    assert list(errors["page"]) == [0, 0, 1]
    assert set(errors["stack"]) == {stack and "at " + stack.replace(", ", "\nat ")}


def test_promises_in_place_of_records_get_a_finding(ws):
    assert "promises-returned" in codes(
        ws.run_hook("preMap", "const f = o => o.data.map(async data => ({ data }))", rows(2))
    )

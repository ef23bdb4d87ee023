"""What lint and a definition say about a script's code."""

import json
import warnings

import pytest

from celigo_nb import JsMapper, ScriptError, ScriptSnap, Workspace
from tests.support.flows import codes, define, into, linear, rows

FLOW = linear(None, into("dst", hooks={"preMap": "s.f"}))


def linted(ws, script, code):
    with warnings.catch_warnings(action="ignore"):
        found = define(ws, FLOW, script).lint().df
    return found[found["code"] == code]


@pytest.mark.parametrize(
    ("script", "name", "advice"),
    [
        ("const f = order => ordr.id", "ordr", '"order"'),
        ("const f = o => Json.parse(o)", "Json", '"JSON"'),
        ("function f() { { const total = 1 } return total }", "total", "Declare"),
        ("function f() { sum += 1 }", "sum", "Declare"),
        ("'use strict'; function f() { sum = 1 }", "sum", "Declare"),
        ("const f = () => dayjs()", "dayjs", "import dayjs"),
        ("import dayjs from 'dayjs'; export const f = () => dayJs()", "dayJs", '"dayjs"'),
        ("const f = () => setTimeout(f)", "setTimeout", "browsers"),
        ("const f = item => typeof itme.id", "itme", '"item"'),
        ("const f = () => ({ city })", "city", "Declare"),
    ],
)
def test_an_undefined_name_is_found_and_does_throw(ws, script, name, advice):
    (found,) = linted(ws, script, "undefined-name").itertuples()
    assert (found.flow, found.place) == ("f", 'script "s", line 1') and name in found.message and advice in found.fix
    assert name in ws.run("f", rows(1)).errors["message"][0]


@pytest.mark.parametrize(
    "body",
    [
        "if (typeof Buffer !== 'undefined') Buffer.from('')",
        "for (i = 0; i < 2; i++) i; for (k in o) k; [p, q] = [1, 2]; p + q",
        "globalThis.cache = 1; cache",
        "if (o) { function late() {} } late(); hoisted; var hoisted",
        "with ({ a: 1 }) a",
        "try { arguments[0].x.y } catch ({ message }) { message }",
        "class A { static #n = 1; static { A.#n } x = this; m(a = 1, ...r) { return [a, r, new.target] } }; new A",
        "out: for (const { a, b: [c] = [], ...d } of []) { a?.[c] ?? d; continue out }",
    ],
    ids=range(8),
)
def test_no_false_alarm_for_a_script_that_runs(ws, body):
    assert linted(ws, f"function f(o) {{ {body}; return [{{}}] }}", "undefined-name").empty
    assert ws.run("f", rows(1)).errors.empty


def test_the_globals_and_console_methods_of_lint_are_those_that_a_script_has(ws):
    listing = "Object.getOwnPropertyNames(globalThis).filter(name => globalThis[name] !== undefined)"
    logs = ws.run_hook(
        "filter", f"function f() {{ console.log({listing}); console.log(Object.keys(console)) }}", rows(1)
    ).logs
    names, methods = map(json.loads, logs["message"])
    uses = [*names, "undefined", *(f"console.{each}" for each in methods), "console.tabel"]
    script = f"const f = () => [{', '.join(uses)}]"
    assert linted(ws, script, "undefined-name").empty
    assert len(linted(ws, script, "console-method-unconfirmed")) == len(methods) - 5
    assert list(linted(ws, script, "console-method-missing")["fix"]) == ["Did you mean console.table?"]


def test_a_console_of_the_scripts_own_is_left_alone(ws):
    assert linted(ws, "function f(console) { console.table() }", "console-method-unconfirmed").empty


def test_a_script_that_no_flow_wires_is_checked_too(ws):
    ws.define_script("spare", "const f = () =>\n nowhere")
    assert ws.lint().df[["code", "place"]].values.tolist() == [["undefined-name", 'script "spare", line 2']]


@pytest.mark.parametrize("script", ["async function f() {}", "const g = async () => 1; export { g as f }"])
def test_an_async_hook_is_told_when_defined_linted_and_run(ws, script):
    with pytest.warns(UserWarning, match="line 1: . is async.*Remove async"):
        define(ws, FLOW, script)
    assert [code for code in ws.lint().df["code"] if "async" in code] == ["async-hook"]
    run = ws.run("f", rows(1))
    assert "async-hook" in codes(run) and "Remove async" in run.errors["message"][0]


def test_await_without_async_is_explained(ws):
    with pytest.raises(ScriptError, match="Remove await"):
        ws.define_script("s", "function f(o) { return await g(o) }")


def test_a_loaded_scripts_syntax_error_has_its_caret_and_none_of_its_texts(tmp_path):
    with Workspace() as ws:
        ws.define_script("s", "function f() {}")
        ws.save(tmp_path)
        next(tmp_path.rglob("*.js")).write_text("function f() {\n  send(1 2, 'opensesame')\n}")
    with Workspace.load(tmp_path) as ws:
        shown = str(ws.lint())
    line, caret = shown.splitlines()[-2:]
    assert line[caret.index("^") :].startswith("2, '****") and "opensesame" not in shown


@pytest.mark.parametrize(
    "run",
    [
        lambda: JsMapper("let a = 1\nreturn [a ) 2]").run(rows(1)),
        lambda: ScriptSnap("var a = 1\nvar b = a ) 2", language="javascript").run(rows(1)),
        lambda: ScriptSnap("a = 1\nb = a ) 2", language="python").run(rows(1)),
    ],
    ids=["mapper", "javascript", "python"],
)
def test_other_platforms_scripts_get_a_caret_too(run):
    with pytest.raises(ScriptError) as refusal:
        run()
    line, caret = str(refusal.value).splitlines()[-2:]
    assert line[caret.index("^")] == ")"

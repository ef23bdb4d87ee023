"""Nesting past a limit is refused in words that name the limit. Up to it, a run can be shown."""

import pytest

from celigo_nb import CeligoError, JsMapper, ScriptSnap
from tests.support.flows import define, into, linear, rows

NEST = "const nest = levels => { let o = 1; while (levels--) o = { a: o }; return o }\n"
DEPTHS = pytest.mark.parametrize("levels", [600, 4000])


def nested(levels, wrap=lambda value: {"a": value}, value=1):
    for _ in range(levels):
        value = wrap(value)
    return value


def json_text(levels):
    return '{"a":' * levels + "1" + "}" * levels


def written(path, text):
    path.write_text(text)
    return path


def run(ws, data=None, responses=None, **source):
    return define(ws, linear(source)).run("f", data or rows(1), responses)


REFUSED = {
    "data": (200, lambda ws, n, _: run(ws, [nested(n)])),
    "json": (200, lambda ws, n, at: run(ws, written(at / "a.json", f"[{json_text(n)}]"))),
    "jsonl": (200, lambda ws, n, at: run(ws, written(at / "a.jsonl", json_text(n)))),
    "xml": (200, lambda ws, n, at: run(ws, written(at / "a.xml", "<a>" * n + "</a>" * n))),
    "cache": (200, lambda ws, n, _: ws.fill_cache("c", {"k": nested(n)})),
    "download": (100, lambda ws, n, at: ws.add_from(written(at / "flow.json", json_text(n)))),
    "document": (250, lambda ws, n, _: ws.add({"imports": [{"_id": "i", "settings": nested(n)}]})),
    "json cell": (100, lambda ws, n, _: ws.define_flow("f", json_text(n))),
    "yaml cell": (100, lambda ws, n, _: ws.define_flow("f", "settings:\n  " + "- " * n + "1")),
    "parentheses": (100, lambda ws, n, _: run(ws, filter="(" * n + "a" + ")" * n)),
    "negations": (100, lambda ws, n, _: run(ws, filter="not " * n + "a")),
    "script": (200, lambda ws, n, _: ws.define_script("s", "[" * 10 * n + "]" * 10 * n)),
    "chain": (200, lambda ws, n, _: ws.define_script("s", "a" + ".a" * 100 * n)),
    "script snap": (200, lambda ws, n, _: ScriptSnap("[" * 10 * n + "]" * 10 * n).run(rows(1))),
    "js mapper": (200, lambda ws, n, _: JsMapper("return a" + ".a" * 100 * n).run(rows(1))),
}


@DEPTHS
@pytest.mark.parametrize("what", REFUSED)
def test_a_refusal_names_the_limit(current_ws, tmp_path, what, levels):
    limit, attempt = REFUSED[what]
    with pytest.raises(CeligoError, match=rf"\b{limit} (deep|levels)"):
        attempt(current_ws, levels, tmp_path)


def test_rules_mappings_and_templates_have_their_own_limits(ws):
    rules = {"version": "1", "rules": nested(101, lambda rule: ["not", rule], ["equals", 1, 1])}
    ws.add({"exports": [{"_id": "e", "filter": {"type": "expression", "expression": rules}}]})
    with pytest.raises(CeligoError, match="100 deep"):
        ws.define_flow("g", "pageGenerators: [{_exportId: e}]\npageProcessors: [{import: {name: i}}]")
    with pytest.raises(CeligoError, match="50 deep"):
        define(ws, linear(None, into("dst", {"responseMapping": {"a." * 50 + "a": "id"}})))
    define(ws, linear(None, into("dst", mappings={"x": "{{" + "a." * 200 + "a}}"})))
    assert "200 fields" in ws.run("f", rows(1)).errors["message"][0]


@DEPTHS
def test_a_deep_response_fails_its_record(ws, levels):
    (message,) = run(ws, responses={"dst": lambda _: nested(levels)}).errors["message"]
    assert "200 deep" in message


@DEPTHS
@pytest.mark.parametrize("result", ["[{ data: nest(N) }]", "state.putForResource(nest(N))"])
def test_a_deep_value_from_a_script_fails_its_record(ws, levels, result):
    code = f"import {{ state }} from 'integrator-api'\n{NEST}const N = {levels}, preMap = () => {result}"
    tried = ws.run_hook("preMap", code, rows(1))
    assert "500 deep" in tried.errors["message"][0]
    assert "500 deep" in repr(tried)


def test_the_deepest_record_can_be_shown(ws):
    tried = ws.run_hook("transform", NEST + "const transform = () => nest(499)", rows(1), function="transform")
    assert tried.errors.empty and len(tried.output().df) == 1
    assert '{"a": {"a"' in repr(tried)


@pytest.mark.parametrize(("before", "after"), [("(", ")"), ("[", "]"), ("({a:", "})"), ("(() => {return ", "})()")])
def test_a_script_within_the_limit_runs(ws, before, after):
    levels = 200 // len(after)
    code = f"const filter = () => !!{before * levels}1{after * levels}"
    assert len(ws.run_hook("filter", code, rows(1)).output()) == 1

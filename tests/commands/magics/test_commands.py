import pytest

from celigo_nb import CeligoError
from celigo_nb.commands.magics import MAGICS
from celigo_nb.commands.magics.flows import celigo_run
from celigo_nb.flows.hook_points import HOOK_POINTS
from tests.support.flows import counts, ids

FLOW = """%%celigo_flow "my flow"
pageGenerators: [{export: {name: web shop}}]
pageProcessors:
  - import: {name: erp}
    responseMapping: {erpId: id}
"""


def cell(shell, text):
    result = shell.run_cell(text)
    result.raise_error()
    return result.result


def test_a_script_and_a_flow_show_what_they_define(shell, ws, capsys):
    cell(shell, "%%celigo_script 'my script'\nfunction tidy() {}")
    cell(shell, FLOW)
    shown = capsys.readouterr().out
    assert "tidy" in shown and "web shop" in shown
    assert (ws.names("scripts"), ws.names("flows")) == (["my script"], ["my flow"])


@pytest.mark.parametrize("data", ["orders", '"web shop"=orders', "'web shop'=orders  # all of them"])
def test_run_takes_data(shell, data):
    cell(shell, FLOW)
    assert ids(cell(shell, f'run = %celigo_run "my flow" {data}\nrun').sent()) == [1, 2, 3]


@pytest.mark.parametrize("key", ["--key sku", "--key=sku", '--key "sku"'])
def test_run_takes_a_responder_and_a_key(shell, key):
    cell(shell, FLOW)
    run = cell(shell, f"answer = lambda sent: {{'id': sent['sku']}}\n%celigo_run 'my flow' {key} erp=answer orders")
    assert run.trace("s2").iloc[-1]["record"]["erpId"] == "s2"


def test_run_sees_a_functions_own_variables(shell):
    cell(shell, FLOW)
    run = cell(shell, "def go(orders):\n    run = %celigo_run 'my flow' orders\n    return run\ngo([{'id': 9}])")
    assert ids(run.sent()) == [9]


@pytest.mark.parametrize(("word", "text"), [("-x", "-x"), ('"--x"', "--x"), ("' a '", " a "), ("a#b", "a#b")])
def test_a_name_or_a_value_can_look_like_anything(word, text):
    for line in (f"{word} --key {word}", f"--key={word} {word}"):
        assert celigo_run.parse(line, {}) == {"flow": text, "key": text, "test": False, "bindings": {}}


def test_nothing_is_expanded(shell, ws):
    cell(shell, FLOW.replace("my flow", "$orders {orders}"))
    cell(shell, "%%celigo_script {orders}\nconst a = `${orders} $orders`")
    assert ids(cell(shell, '%celigo_run "$orders {orders}" orders').sent()) == [1, 2, 3]
    (script,) = ws.documents()["scripts"]
    assert (script["name"], script["content"].strip()) == ("{orders}", "const a = `${orders} $orders`")


def test_reloading_keeps_the_definitions_and_one_completer(shell):
    cell(shell, FLOW)
    cell(shell, "%reload_ext celigo_nb")
    assert ids(cell(shell, "%celigo_run 'my flow' orders").sent()) == [1, 2, 3]
    assert len(shell.Completer.custom_matchers) == 1


@pytest.mark.parametrize("magic", MAGICS, ids=lambda magic: magic.name)
def test_help_names_every_option(shell, magic, capsys):
    cell(shell, f"{magic.title}?")
    shown = capsys.readouterr().out
    assert all(word in shown for word in (" ".join([magic.title, *magic.positional[:1]]), *magic.options))


@pytest.mark.parametrize("hook", HOOK_POINTS)
def test_every_stub_works_as_it_is(shell, ws, hook):
    cell(shell, f"%celigo_stub {hook}")
    written = shell.rl_next_input
    cell(shell, written)
    assert ws.names("scripts") == [f"my_{hook}"]
    run = cell(shell, f"%%celigo_hook {hook} orders\n" + written.partition("\n")[2])
    assert run.errors.empty and run.findings.empty
    if HOOK_POINTS[hook].in_flow:
        assert ids(run.sent("Branch 0" if hook == "branching" else None)) == [1, 2, 3]
    else:
        assert len(run.output()) == 3 and "options" in repr(run)


def test_hook_takes_a_function_a_page_size_and_a_target(shell):
    code = "function a() {}\nfunction b(o) { return o.data.map(() => ({ data: { id: o.data.length } })) }"
    run = cell(shell, f"%%celigo_hook preMap orders --function b --page-size 2 --to out\n{code}")
    assert ids(run.sent("step")) == [2, 2, 1]
    assert shell.user_ns["out"] is run


@pytest.mark.parametrize("settings", [{"least": 2}, {"flow": {"least": 2}}])
def test_hook_takes_settings_and_a_key(shell, settings):
    shell.user_ns["mine"] = settings
    code = "function f(o) { return o.record.id >= o.settings.flow.least }"
    run = cell(shell, f"%%celigo_hook filter orders --settings mine --key sku\n{code}")
    assert list(run.ignored["trace_key"]) == ["s1"]


def test_hook_takes_a_responder(shell):
    shell.user_ns["answer"] = lambda sent: {"id": 1 / (sent["id"] - 1)}
    run = cell(shell, "%%celigo_hook postSubmit orders --responses answer\nfunction f(o) { return o.responseData }")
    assert counts(run, "step") == (2, 0, 1)


@pytest.mark.parametrize(("branches", "last"), [("3", "Branch 2"), ('"a, b, c d"', "c d")])
def test_hook_takes_branches(shell, branches, last):
    line = f"%%celigo_hook branching orders --branches {branches} --all-matching"
    assert ids(cell(shell, line + "\nfunction f() { return [0, 2] }").sent(last)) == [1, 2, 3]


HOOK = "%%celigo_hook {}\nfunction f() {{}}".format


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("%celigo_run", "FLOW is missing"),
        ("x = %celigo_run 'my flw' orders", 'Did you mean "my flow"?'),
        ("%celigo_run my flow orders", "Quote a name"),
        ("%celigo_run 'my flow orders", "Check its quotes"),
        ("%celigo_run 'my flow'", "has no data"),
        ("%celigo_run 'my flow' ordrs", 'Did you mean "orders"?'),
        ("%celigo_run 'my flow' orders[:1]", "Assign it"),
        ("%celigo_run 'my flow' webshop=orders", 'Did you mean "web shop"?'),
        ("%celigo_run 'my flow' erp = orders", "no space"),
        ("%celigo_run 'my flow' orders erp=orders", "must be a function"),
        ("%celigo_run 'my flow' erp=orders erp=orders", "twice"),
        ("%celigo_run 'my flow' orders --kye id", 'Did you mean "--key"?'),
        ("%celigo_run 'my flow' orders --key", "needs a FIELD"),
        ("%celigo_run 'my flow' orders --key id --key sku", "twice"),
        ("%celigo_run 'my flow' --key erp=orders orders", "needs a FIELD"),
        ("%celigo_run 'my flow' orders --k id", "no option --k"),
        ("%celigo_run 'my flow' orders --key=id --key sku", "twice"),
        ("%celigo_reset now", "Unexpected now"),
        ("%celigo_lint a=b", "Unexpected a="),
        ("%celigo_edit a --flow --script", "not both"),
        ("%celigo_stub premap", 'Did you mean "preMap"?'),
        ("%%celigo_script ''\nfunction f() {}", "NAME is empty"),
        ("%%celigo_script bad\nfunction f( {", "bad"),
        ("%%celigo_flow bad\n- a", "Expected a flow"),
        (HOOK("preMap"), "DATA is missing"),
        (HOOK("preMap orders --function g"), '"g"'),
        (HOOK("preMap orders --key --all-matching"), "needs a FIELD"),
        (HOOK("preMap orders --all-matching=no"), "takes no value"),
        (HOOK("preMap orders --page-size 0"), "whole number"),
        (HOOK("preMap orders --to class"), "variable's name"),
        (HOOK("preMap orders --settings orders"), "is a dict"),
        (HOOK("branching orders --branches 99999999"), "1,000"),
        (HOOK("branching orders --branches a,a"), "different names"),
    ],
)
def test_a_mistake_is_a_few_lines_without_a_traceback(shell, capsys, text, words):
    cell(shell, FLOW)
    capsys.readouterr()
    assert isinstance(shell.run_cell(text).error_in_exec, CeligoError)
    shown = capsys.readouterr().out
    assert words in shown
    assert "Traceback" not in shown and len(shown.splitlines()) <= 6


def test_route_opens_a_lab_before_the_named_step(shell):
    steps = "pageProcessors: [{import: {name: a}}, {import: {name: b c}}]"
    shell.run_cell(f"%%celigo_flow f\npageGenerators: [{{export: {{name: shop}}}}]\n{steps}").raise_error()
    shell.run_cell("run = %celigo_run f orders\nlab = %celigo_route run 'b c'").raise_error()
    assert "nextRouterId: router" in shell.user_ns["lab"].apply().cell


def test_script_defines_a_stack(shell, ws):
    cell(shell, "%%celigo_script mine --stack\nmodule.hooks.preMap = (options, callback) => callback(null, [])")
    assert (ws.names("stacks"), ws.names("scripts")) == (["mine"], [])


def test_a_script_cell_says_what_a_rename_breaks(shell, capsys):
    cell(shell, "%%celigo_script s\nfunction tidy() {}")
    cell(shell, FLOW.replace("name: erp", "name: erp, hooks: {preMap: s.tidy}"))
    assert "not defined" not in capsys.readouterr().out
    cell(shell, "%%celigo_script s\nfunction tidyUp() {}")
    shown = " ".join(capsys.readouterr().out.split())
    assert 'In the flow "my flow": Import "erp", at hooks.preMap' in shown and 'Did you mean "tidyUp"?' in shown


def test_run_binds_a_connection_for_a_virtual_export(shell, ws):
    ws.add({"connections": [{"_id": "k", "name": "bank"}]})
    code = "const all = () => api.exports.runVirtual({export: {_connectionId: 'k'}})"
    cell(shell, f"%%celigo_script s\nimport api from 'integrator-api'\n{code}")
    cell(shell, FLOW.replace("name: web shop", "name: web shop, hooks: {preSavePage: s.all}"))
    shell.user_ns["rates"] = [{"id": 9}]
    assert ids(cell(shell, '%celigo_run "my flow" orders bank=rates').sent()) == [9]

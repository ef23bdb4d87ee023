"""Completion in JavaScript. A `|` marks the cursor."""

import json

import pytest
from IPython.core.completer import provisionalcompleter

from celigo_nb.flows.hook_points import HOOK_POINTS, option_meanings

SCRIPT = "%%celigo_script s\n"
EVERY_HOOK = list(HOOK_POINTS)


@pytest.fixture
def offers(shell):
    def complete(cell):
        with provisionalcompleter():
            found = shell.Completer.completions(cell.replace("|", ""), cell.index("|"))
            return {each.text: each.type.removesuffix(".") for each in found}

    return complete


def fields_of(hooks):
    return {field for hook in hooks for field in option_meanings(HOOK_POINTS[hook])}


@pytest.mark.parametrize(
    ("cell", "hooks"),
    [
        (SCRIPT + "function preMap(options) {\n  return options.|\n}", ["preMap"]),
        (SCRIPT + "function myPostMap(o) { o.|", ["postMap"]),
        (SCRIPT + "export function pre_save_page($o = {}) { return { ...$o?.|", ["preSavePage"]),
        (SCRIPT + "const postSubmit = o => o\n  .|", ["postSubmit"]),
        (SCRIPT + "const branching = function (o) { if (a) { f(o.|) } }", ["branching"]),
        (SCRIPT + "function filterPreMap(o) { o.data.map(r => r.id + o.|", ["preMap"]),
        (SCRIPT + "function preMap(o) {}\nfunction filter(o) { o.|", ["filter"]),
        (SCRIPT + "const preMap = o => 1\nconst filter = (o) => o.|", ["filter"]),
        (SCRIPT + "function preMap(o) { list.map(o => o.id); o.|", ["preMap"]),
        (SCRIPT + "function preMap(o) { /* } */ f('}', /}/) // function filter(o) {\n`}${o.|", ["preMap"]),
        (SCRIPT + "function tidy(o) { o.|", EVERY_HOOK),
        (SCRIPT + "options.|", EVERY_HOOK),
        ("\n%%celigo_script\nfunction preMap(o) { o.|", ["preMap"]),
        ("%%celigo_hook postMap orders\nfunction filter(o) { o.|", ["postMap"]),
        ("%%celigo_hook postMap\nfunction f(o) { o.|", ["postMap"]),
        ("%%celigo_hook nonsense orders\nfunction filter(o) { o.|", ["filter"]),
    ],
)
def test_the_fields_are_those_of_the_hook_being_written(offers, cell, hooks):
    assert set(offers(cell)) == fields_of(hooks)


def test_a_flows_wiring_outweighs_the_name(shell, offers):
    names = ["preMap", "a", "b", "c", "d", "both"]
    shell.run_cell(SCRIPT + "".join(f"function {name}() {{}}\n" for name in names)).raise_error()
    shell.run_cell("""%%celigo_flow sync
pageGenerators: [{export: {name: shop, transform: s.a, filter: s.both}}]
routers:
  - id: r
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: script
    script: s.b
    branches:
      - name: all
        pageProcessors:
          - import: {name: erp, filter: s.c, hooks: {postMap: s.preMap, postSubmit: s.both}}
            hooks: {postResponseMap: s.d}
""").raise_error()
    wired = [["postMap"], ["transform"], ["branching"], ["filter"], ["postResponseMap"], ["filter", "postSubmit"]]
    for name, hooks in zip(names, wired, strict=True):
        assert set(offers(f"{SCRIPT}function {name}(o) {{ o.|")) == fields_of(hooks), name
    assert set(offers("%%celigo_script other\nfunction a(o) { o.|")) == fields_of(EVERY_HOOK)


def test_fields_come_with_their_meanings_and_the_hooks_own_come_first(offers):
    found = offers(SCRIPT + "function postMap(o) { o.|")
    assert list(found.items())[:2] == list(HOOK_POINTS["postMap"].own_options.items())
    assert found["_parentIntegrationId"] == "the parent integration's id"
    assert offers(SCRIPT + "function f(o) { o.retry|") == {
        "retryData": "by retryDataKey: { data, stage, traceKey } (preSavePage)"
    }


@pytest.mark.parametrize("hook", HOOK_POINTS)
def test_what_is_offered_is_what_the_engine_passes(ws, offers, hook):
    settings = {scope: {"a": 1} for scope in ("integration", "flow", "connection", "export", "import")}
    code = "function f(o) { console.log(JSON.stringify([Object.keys(o), Object.keys(o.settings ?? {})])) }"
    fields, scopes = json.loads(ws.run_hook(hook, code, [{"id": 1}], settings=settings).logs["message"][0])
    cell = f"%%celigo_hook {hook} orders\nfunction f(o) {{ o."
    assert set(offers(cell + "|")) == set(fields)
    assert set(offers(cell + "settings.|")) >= ({*scopes, "flowGrouping"} if "settings" in fields else set())


def test_scopes_that_a_hook_never_gets_are_left_out(offers):
    assert list(offers(SCRIPT + "function branching(o) { o.settings.|")) == ["integration", "flowGrouping", "flow"]
    assert "export" not in offers(SCRIPT + "function preMap(o) { o.settings?.|")


@pytest.mark.parametrize(
    ("body", "offered"),
    [
        ("function preMap(o) { const orderId = 1; ord|", {"orderId"}),
        ("function preMap(o) { pri|", {"pri"}),
        ("function preMap(o) { o.zz|", {"zz"}),
        ("function preMap(o) { orders.app|", {"app"}),
        ("function preMap(o) { list.map(o => o.da|", {"da"}),
        ("function preMap(o) { other.o.da|", {"da"}),
        ("function preMap(o, second) { second.da|", {"da"}),
        ("function preMap(o) {}\no.da|", {"da"}),
        ("function preMap(o) { // o.da|", {"da"}),
        ("|", {""}),
    ],
)
def test_elsewhere_only_the_cells_own_words_are_offered(offers, body, offered):
    assert set(offers(SCRIPT + body)) == offered


def test_other_cells_keep_pythons_names(offers):
    assert "print" in offers("%%time\npri|")

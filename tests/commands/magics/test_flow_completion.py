"""Completion in a flow cell. A `¦` marks the cursor."""

import json
import random

import pytest
from IPython.core.completer import CompletionContext, provisionalcompleter

import celigo_nb
from celigo_nb.commands.magics.editor.flow_completion import complete_flow
from celigo_nb.flows.cells.meanings import meaning_of, values_of
from celigo_nb.flows.fields.parts import FIELDS
from celigo_nb.redactor import redactor

DATA = """import pandas as pd
del orders
sales = pd.DataFrame([
    {"id": 1, "status": "paid", "Unit Cost": 2.5, "P.O.": "A1", "größe": "M", "it's": "x",
     "ship": {"city": "Oslo"}, "lines": [{"sku": "TEA"}]},
])"""
SOURCE = "pageGenerators:\n  - export:\n      name: shop\n      "
IMPORT = "pageGenerators: [{export: {name: shop}}]\npageProcessors:\n  - import:\n      name: erp\n      "
ROUTER = "routers:\n- id: a\n  branches:\n  - name: b\n    "


@pytest.fixture
def offers(shell):
    shell.run_cell(DATA).raise_error()

    def complete(body, line="flow sync"):
        cell = f"%%celigo_{line}\n{body}"
        with provisionalcompleter():
            found = shell.Completer.completions(cell.replace("¦", ""), cell.index("¦"))
            return {each.text: each.type for each in found if each.type != "text"}

    return complete


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("page¦", "pageGenerators pageProcessors"),
        ("page¦\npageGenerators: []", "pageProcessors"),
        ("pageGenerators:\n- ex¦", "export"),
        ("pageProcessors: [import: erp, lookup: {name: a, inputF¦}]", "inputFilter"),
        (SOURCE + "pageS¦", "pageSize"),
        (IMPORT + "pageS¦", ""),
        (IMPORT + "ign¦\n      ignoreMissing: true", "ignoreExisting"),
        (IMPORT + "hooks:\n        pre¦", "preMap"),
        (SOURCE + "hooks: {pre¦", "preParse preSavePage"),
        (IMPORT + "http: {body: '{a: [', relativeURI: /a/{{record.id}}, me¦}", "method"),
        (IMPORT + "oneToMany: true\n    proc¦", "proceedOnFailure"),
        (IMPORT + "mappings:\n        name: {extract: $.a[0].b, dataT¦}", "dataType"),
        (IMPORT + "mappings:\n        - generate: a\n          hard¦", "hardCodedValue"),
        (IMPORT + "mappings:\n        ext¦", ""),
        (IMPORT + "settings: {na¦}", ""),
        (IMPORT + "netsuite:\n        operation: add¦", "add addupdate"),
        (IMPORT + "http:\n        body: |\n          me¦", ""),
        (IMPORT + "# ign¦", ""),
        (IMPORT + "oneToMany: ¦ # why", "true false"),
        (IMPORT + "mappings: {a: {dataType: nu¦", "number numberarray"),
        (SOURCE + "type: d¦", "delta"),
        ("pageGenerators: [{export: {name: shop\nrouters:\n  - routeRecordsTo: f¦", "first_matching_branch"),
        ("pageGenerators: [\n  {export: {name: a,\n    pageS¦\n]", "pageSize"),
        ('{"pageGenerators": [{"export": {"name":"a", "pageS¦"}}]}', "pageSize"),
        ('{\n"routers": [{\n"routeRecordsUsing":"s¦', "script"),
        (ROUTER + "nextRouterId: ¦\n- {id: later}", "later"),
        (ROUTER + "pageProcessors: [{import: ¦}, {import: {name: erp}}, {lookup: {name: crm}}]", "erp"),
        (IMPORT + "mappings: {a: {lookupName: ¦}}\n      lookups: [{name: states}]", "states"),
        (SOURCE + "filter: id > 1 and ship.¦", "ship.city"),
        (SOURCE + "filter: id > 1 and\n        ship.¦", "ship.city"),
        (ROUTER + "inputFilter: status == ¦", '"paid"'),
        (ROUTER + "inputFilter: 'lines[0].¦'", "lines[0].sku"),
        (IMPORT + "mappings:\n        a: $.lines[¦", "$.lines[*] $.lines[*].sku"),
        (IMPORT + "mappings: {a: stat¦}", "$.status"),
        (IMPORT + "inputContext: envelope\n      mappings: {a: $.record.st¦}", "$.record.status"),
        (IMPORT + "mappings: {a: {buildArrayHelper: [{extract: '$.lines[*]', mappings: {b: $.lines.¦", "$.lines.sku"),
        (IMPORT + "mapping: {fields: [{extract: 'lines[*].¦", "lines[*].sku"),
        (IMPORT + "http: {relativeURI: '/a/{{uppercase record.ship.¦}}'}", "record.ship.city"),
        (IMPORT + 'http:\n        body: |\n          {"a":\n          "{{record.lines.[0].¦', "record.lines.[0].sku"),
        (IMPORT + "pathToMany: ¦", "lines"),
        (SOURCE + "groupByFields:\n        - sta¦", "status"),
        (IMPORT + "oneToMany: false\n    responseMapping: {code: st¦}", "statusCode"),
    ],
)
def test_what_is_offered(offers, body, expected):
    found = offers(body)
    assert list(found) == expected.split()
    assert all(meaning.endswith(".") for meaning in found.values())


def test_a_mapping_or_a_template_alone_is_offered_the_fields_of_its_data(shell, offers):
    shell.user_ns["other"] = [{"stock": 1}]
    assert list(offers("a: $.id\nb: $.st¦", "mapping sales")) == ["$.status"]
    assert list(offers("mappings:\n  b: $.st¦", "mapping sales")) == ["$.status"]
    assert list(offers("fields:\n- extract: st¦", "mapping sales")) == ["status"]
    assert list(offers("a: {dataT¦}", "mapping sales")) == ["dataType"]
    assert list(offers('{"a":\n "{{record.st¦}}"}', "template other")) == ["record.stock"]


def test_a_private_mocks_fields_are_not_offered(shell, offers):
    mock = {"page_of_records": [{"record": {"patient": "Ada"}}]}
    celigo_nb.current().add({"exports": [{"name": "clinic", "mockOutput": mock}]})
    flow = "pageGenerators: [{export: clinic}]\npageProcessors: [{import: {name: erp, filter: id > 1}}]"
    shell.run_cell(f"%%celigo_flow sync\n{flow}").raise_error()
    shell.run_cell("run = %celigo_run sync").raise_error()
    assert offers(flow.replace("id > 1", "patient == ¦")).keys() & {'"Ada"', "patient"} == set()


def test_every_field_with_an_effect_has_a_meaning():
    keys = [(part, key) for part, fields in FIELDS.items() for key in (*fields.simulated.split(), *fields.children)]
    assert [each for each in keys if meaning_of(*each) == "Not simulated"] == []


@pytest.mark.parametrize(
    ("part", "key", "step"),
    [
        ("row", "dataType", "mappings: {a: {hardCodedValue: null, dataType: VALUE}}"),
        ("row 1.0", "dataType", "mapping: {fields: [{extract: a, generate: b, dataType: VALUE}]}"),
        ("row", "status", "mappings: {a: {extract: $.a, status: VALUE}}"),
        ("import", "inputContext", "inputContext: VALUE\n      mappings: {a: $.a}"),
    ],
)
def test_offered_values_are_accepted(part, key, step):
    with celigo_nb.Workspace() as ws:
        for value in values_of(part, key):
            ws.define_flow("sync", IMPORT + step.replace("VALUE", value))
            assert value in json.dumps(ws.documents()["imports"])


def test_scripts_and_steps_of_the_workspace(shell, offers):
    shell.run_cell("%%celigo_script tidy\nfunction preMap() {}\nfunction keep() {}").raise_error()
    shell.run_cell(f"%%celigo_flow other\n{IMPORT}").raise_error()
    assert offers(IMPORT + "hooks: {preMap: ¦}") == dict.fromkeys(
        ["tidy.preMap", "tidy.keep"], 'A function of the script "tidy".'
    )
    assert list(offers(SOURCE + "filter: tidy.k¦")) == ["tidy.keep"]
    assert list(offers("pageGenerators:\n  - export: ¦")) == ["shop"]
    assert list(offers("pageProcessors:\n  - _importId: ¦").values()) == ['The import "erp".']


@pytest.mark.parametrize(
    "step",
    [
        "mappings: {a: '¦'}",
        'mappings: {a: "¦"}',
        "mappings: {a: '{{{¦}}}'}",
        "mapping: {fields: [{generate: a, extract: '¦'}]}",
    ],
)
def test_the_engine_finds_each_offered_path(shell, offers, step):
    ws, found = celigo_nb.current(), []
    for path, meaning in offers(IMPORT + step).items():
        if meaning.startswith(("Text", "Number")):
            ws.define_flow("trial", IMPORT + step.replace("¦", path))
            found.append(str(ws.run("trial", shell.user_ns["sales"]).sent()[0]["a"]))
    assert found == ["1", "paid", "2.5", "A1", "M", "x", "Oslo", "TEA"]


def test_fields_come_from_the_last_run_at_that_step(shell, offers):
    flow = """pageGenerators:
  - export: {name: shop, transform: {expression: {version: "2", rulesTwoDotZero: {mode: create, mappings: {n: $.id}}}}}
pageProcessors:
  - lookup: {name: crm, mockOutput: {page_of_records: [{record: {tier: gold}}]}}
    responseMapping: {level: data.0.tier}
  - import: {name: erp, mappings: {ref: $.n}}
"""
    shell.run_cell(f"%%celigo_flow sync\n{flow}").raise_error()
    shell.run_cell("run = %celigo_run sync sales").raise_error()
    shell.run_cell("%%celigo_hook filter sales\nfunction filter() { return true }").raise_error()
    assert offers(flow.replace("$.n", "$.¦")) == dict.fromkeys(["$.n", "$.level"], "Text, in the last run, at erp.")
    assert list(offers(flow.replace("$.id", "$.st¦"))) == ["$.status"]
    assert list(offers(flow.replace("name: shop", "filter: ¦, name: shop"))) == ["n"]
    assert list(offers(flow.replace("0.tier", "0.¦"))) == ["data.0.tier"]
    assert list(offers(flow.replace("name: erp", "name: erp, http: {body: '{{¦'}"))) == ["record.ref"]
    assert list(offers(flow + "  - import: {name: new, filter: ¦")) == ["n", "level"]


def test_no_secret_is_offered_and_none_is_remembered(shell, offers):
    secret = "zq81-Kw93-unseen"
    shell.user_ns["users"] = [{"password": secret, "copy": secret, "by": {secret: 1}}]
    assert "password" in offers(SOURCE + "filter: ¦")
    for typed in ("filter: password == ¦", "filter: copy == ¦", "filter: by¦", "traceKeyTemplate: '{{¦"):
        assert secret not in str(offers(SOURCE + typed))
    assert redactor.text(secret) == secret


def test_none_of_the_users_code_runs(shell, offers):
    shell.run_cell("""calls = []
class Spy:
    def __getattribute__(self, name): calls.append(name)
    def __str__(self): calls.append("str")
class Rows(list):
    def __getitem__(self, index): calls.append("item")
spy, rows, feed = Spy(), Rows([{}]), (each for each in [{"a": 1}])
held = pd.DataFrame({"inner": [feed]})
listed = [{"odd": spy, "rows": rows}]
calls.clear()""").raise_error()
    assert {"inner", "odd"} <= offers(SOURCE + "filter: ¦").keys()
    assert shell.user_ns["calls"] == []
    assert next(shell.user_ns["feed"]) == {"a": 1}


def test_any_text_can_be_completed(shell, offers):
    pieces = [SOURCE, IMPORT, ROUTER, "mappings", "filter", "hooks", "{{", ": ", "- ", "  ", *"{}[]'\",:#\n\t|&$.é"]
    chance = random.Random(1)
    for _ in range(400):
        before, after = ("".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(2))
        lines = f"%%celigo_flow a\n{before}".split("\n")
        context = CompletionContext("", "\n".join(lines) + after, len(lines[-1]), len(lines) - 1, None)
        assert lines[-1].endswith(complete_flow(context, shell.user_ns)["matched_fragment"])


@pytest.mark.parametrize("typed", ["$.", "$.Un", "$['Un", "Un"])
def test_a_name_with_a_space_is_offered_in_a_mapping_row(offers, shell, typed):
    (path,) = (each for each in offers(f"cost: {typed}¦", "mapping sales") if "Unit Cost" in each)
    assert shell.run_cell(f"%%celigo_mapping sales\ncost: {path}").result.sent()[0] == {"cost": "2.5"}

"""What is typed in a flow cell takes effect, or is refused with its line and its right place or spelling."""

import json
import textwrap

import pytest

from celigo_nb import DocumentError
from tests.support.flows import branched, define, into, linear

SCRIPT = "function go(options) { return true }"
ROW = {"extract": "id", "generate": "ref"}


def importing(entry=None, **fields):
    return linear(None, into("d", entry, **fields))


def beside_source(**fields):
    return linear() | {"pageGenerators": [{"export": {"name": "a"}, **fields}]}


@pytest.mark.parametrize(
    ("flow", "key", "words"),
    [
        (importing(mapping={"ref": "$.id"}), "ref", 'write "mappings"'),
        (importing(mapping={"fields": [ROW], "sku": "$.sku"}), "sku", 'write "mappings"'),
        (importing(netsuite_da={"mapping": {"ref": "$.id"}}), "ref", 'write "mappings"'),
        (importing(mapping={"fields": [{"extrct": "id", "generate": "a"}]}), "extrct", '"extract"?'),
        (importing(mapping={"fields": [ROW]}, mappings={"a": "$.a"}), "mapping", "Keep one"),
        (importing({"responseMapping": {"fields": [ROW], "erp": "id"}}), "erp", "goes in `fields`"),
        (importing({"responseMapping": {"a": "id", "proceedOnFailure": True}}), "proceedOnFailure", "line it up"),
        (importing({"responseMapping": {"a": "id"}, "erp": "id"}), "erp", "part of `responseMapping:`"),
        (importing({"filter": "id > 1"}), "filter", "under `import:`"),
        (importing({"_importId": "x"}), "_importId", "Keep one"),
        (importing({"type": "export"}), "type", 'is "import"'),
        (importing({"mapings": {"a": "$.a"}}), "mapings", "under `import:`"),
        (importing({"continueOnError": True}), "continueOnError", '"proceedOnFailure"?'),
        (importing({"routers": [{}]}), "routers", "left margin"),
        (importing(mappings={"a": "$.a"}, sku="$.sku"), "sku", "under `mappings:`"),
        (importing(mappings=None, source="web"), "source", "part of `mappings:`"),
        (importing(mappings={"a": "$.a", "oneToMany": True}), "oneToMany", "under `import:`"),
        (importing(mappings={"a": "$.a", "filter": "id > 1"}), "filter", "under `import:`"),
        (importing(mappings={"a": "$.a"}, dataType="number"), "dataType", "row of mappings"),
        (importing(mappings={"a": {"extract": "$.a", "b": "$.b"}}), "b", "under `mappings:`"),
        (importing(mappings={"a": {"extract": "$.a", "type": "number"}}), "type", '"dataType"?'),
        (importing(mappings={"a": {"extract": "$.a", "when": "record_created"}}), "when", "under `conditional:`"),
        (importing(mappings={"a": {"dataType": "number", "buildArrayHelper": [{}]}}), "buildArrayHelper", "an array"),
        (importing(mappings={"a": {"extract": "$.a", "hardCodedValue": "x"}}), "extract", "`default`"),
        (importing({"schedule": "? 5 6 ? * *"}), "schedule", "entry of pageGenerators"),
        (importing(pageSize=5), "pageSize", "under `export:`"),
        (importing(mockOutput={"page_of_records": []}), "mockOutput", "under `export:`"),
        (importing(nextRouterId="r"), "nextRouterId", "branches"),
        (importing(pathToMany="lines"), "pathToMany", "`oneToMany: true`"),
        (importing(relativeURI="/a"), "relativeURI", "under `http:`"),
        (importing(http={"relativeUri": "/a"}), "relativeUri", '"relativeURI"?'),
        (importing(http={"method": "PUT", "mappings": {"a": "$.a"}}), "mappings", "under `import:`"),
        (importing(hooks={"preMap": "s.go", "mappings": {"a": "$.a"}}), "mappings", "under `import:`"),
        (importing(hooks={"preMap": {"function": "go"}}), "function", "`preMap: script.go`"),
        (importing(hooks={"preMap": {"script": "s", "function": "go"}}), "script", '"_scriptId"?'),
        (linear({"mappings": {"a": "$.a"}}), "mappings", "`transform`"),
        (linear({"mockResponse": [{"id": 1}]}), "mockResponse", "under `import:`"),
        (linear({"where": "id > 1"}), "where", '"filter"?'),
        (linear({"schedule": "? 5 6 ? * *"}), "schedule", "entry of pageGenerators"),
        (linear({"type": "detla"}), "type", '"delta"?'),
        (linear({"delta": {"lagOffset": 5}}), "delta", "`type: delta`"),
        (linear({"pageSize": 0}), "pageSize", "1 or more"),
        (linear({"file": {"type": "csv", "columnDelimiter": ";"}}), "columnDelimiter", "under `csv:`"),
        (linear({"file": {"csv": {"delimiter": ";"}}}), "delimiter", '"columnDelimiter"?'),
        (linear({"transform": {"ref": "$.id"}}), "ref", "rulesTwoDotZero"),
        (linear({"transform": {"mappings": {"ref": "$.id"}}}), "mappings", "under `rulesTwoDotZero:`"),
        (linear({"filter": {"type": "expression", "script": "s.go"}}), "script", "`type: script`"),
        (beside_source(type="delta"), "type", "under `export:`"),
        (beside_source(responseMapping={"a": "id"}), "responseMapping", "entry of pageProcessors"),
        (linear() | {"filter": "id > 1"}, "filter", "under `"),
        (linear() | {"mappings": {"a": "$.a"}}, "mappings", "under `import:`"),
        (linear() | {"name": "other"}, "name", '%%celigo_flow "other"'),
        (branched([{"condition": "id > 1"}]), "condition", '"inputFilter"?'),
        (branched([{"pageProcessors": [into("d", {"inputFilter": "id > 1"})]}]), "inputFilter", "belongs"),
        (branched([{"proceedOnFailure": True}]), "proceedOnFailure", "entry of pageProcessors"),
        (branched([{"script": "s.go"}]), "script", "entry of routers"),
        (branched([{}], settings={"a": 1}), "settings", "left margin"),
    ],
)
def test_a_field_that_would_do_nothing_is_refused(ws, flow, key, words):
    with pytest.raises(DocumentError) as caught:
        define(ws, json.dumps(flow, indent=1), SCRIPT)
    assert words in str(caught.value)
    assert str(caught.value).splitlines()[-1].partition("|")[2].strip().startswith(f'"{key}":')


CELL = """\
pageGenerators:
  - export:
      name: shop
      pageSize: 5
      filter: id > 0
      hooks:
        preSavePage: s.go
      traceKeyTemplate: '{{record.id}}'
routers:
  - id: r
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Big
        inputFilter: id > 1
        pageProcessors:
          - import:
              name: erp
              hooks:
                preMap: s.go
                postMap: s.go
              filter: id > 2
              mappings:
                ref: $.id
                total:
                  extract: $.total
                  dataType: number
                sku: $.sku
              oneToMany: true
              pathToMany: lines
              http:
                method: PUT
                relativeURI: /orders
              ignoreMissing: true
            responseMapping:
              erpId: id
              code: statusCode
            proceedOnFailure: true
        nextRouterId: after
  - id: after
    branches:
      - name: All
timezone: Europe/Oslo
""".splitlines()


def test_no_slip_of_indentation_passes_in_silence(ws):
    documents, passed = define(ws, "\n".join(CELL), SCRIPT).documents(), []
    for at, line in enumerate(CELL):
        indent = len(line) - len(line.lstrip())
        end = next((n for n in range(at + 1, len(CELL)) if CELL[n][: indent + 1].strip()), len(CELL))
        for last in {at + 1, end}:
            for wrong in range(max(0, indent - 6), indent + 7, 2):
                moved = textwrap.indent(textwrap.dedent("\n".join(CELL[at:last])), " " * wrong)
                try:
                    ws.define_flow("f", "\n".join([*CELL[:at], moved, *CELL[last:]]))
                except DocumentError:
                    continue
                if ws.documents() != documents:
                    passed.append((line.strip(), wrong - indent))
                    define(ws, "\n".join(CELL))
    assert passed == []


def test_the_users_own_names_may_be_those_of_fields(ws):
    rows = {"filter": "$.id", "name": "x", "oneToMany": "$.id", "pageSize": "5", "inputFilter": {"hardCodedValue": "a"}}
    sent = define(ws, importing(mappings=rows, settings={"oneToMany": True})).run("f", [{"id": 1}]).sent()
    assert list(sent) == [{"filter": "1", "name": "x", "oneToMany": "1", "pageSize": "5", "inputFilter": "a"}]


def test_an_unknown_field_is_kept_and_mentioned(ws):
    outline = ws.define_flow("f", "pageGenerators: [export: {name: a}]\npageProcessors: [import: {name: b, owner: me}]")
    assert "knows or reads `owner`" in " ".join(repr(outline).split())
    assert ws.documents()["imports"][0]["owner"] == "me"


@pytest.mark.parametrize("using", ["script", "input_filters"])
def test_a_way_of_routing_that_is_not_used_is_found(ws, using):
    flow = branched([{"inputFilter": "id > 1"}], routeRecordsUsing=using, script="s.go")
    assert "routing-unused" in set(define(ws, flow, "function go() { return [0] }").run("f", []).findings["code"])


NATIVE = {
    "exports": [{"_id": "e" * 24, "name": "shop", "delta": {"dateFormat": "X"}, "key": "k", "http": {"pageSize": 9}}],
    "imports": [
        {
            "_id": "1" * 24,
            "name": "erp",
            "pageSize": 3,
            "batchSize": 3,
            "pathToMany": "lines",
            "hooks": {"preMap": {"function": "preMap"}},
            "mapping": {"fields": [ROW | {"internalId": False, "source": "ui"}], "lists": [], "revision": 2},
            "mappings": [{"generate": "a", "extract": "$.id", "dataType": "string", "status": "Active", "type": "x"}],
        }
    ],
    "flows": [
        {
            "_id": "f" * 24,
            "name": "Sync",
            "source": "ui",
            "pageGenerators": [{"_exportId": "e" * 24}],
            "pageProcessors": [{"type": "import", "_importId": "1" * 24}],
        }
    ],
}


@pytest.fixture
def loaded(ws, tmp_path):
    other = type(ws)()
    other.add(NATIVE)
    other.save(tmp_path)
    ws.add_from(tmp_path)
    return ws


def body_of(ws, name="Sync"):
    return ws.cell(name).partition("\n")[2]


def test_the_cell_of_a_download_with_odd_fields_runs_with_or_without_the_download(loaded):
    documents, body, fresh = loaded.documents(), body_of(loaded), type(loaded)()
    assert "batchSize" in body
    for ws in (loaded, loaded, fresh, fresh):
        ws.define_flow("Sync", body)
        assert ws.documents()["imports"] == documents["imports"]
    assert list(loaded.run("Sync", [{"id": 1}]).sent()) == [{"a": "1"}]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("generate: ref", "generate: other", "Keep one"),
        ("name: shop", "name: shop\n      oneToMany: true", "an import"),
    ],
)
def test_an_edit_of_a_download_that_would_do_nothing_is_refused(loaded, old, new, words):
    with pytest.raises(DocumentError, match=words):
        loaded.define_flow("Sync", body_of(loaded).replace(old, new))


@pytest.mark.parametrize("pasted", [False, True])
def test_a_name_in_a_loaded_flows_cell_renames_it(loaded, pasted):
    body = json.dumps(NATIVE["flows"][0] | {"name": "Orders"}) if pasted else "name: Orders\n" + body_of(loaded)
    for _ in range(2):
        loaded.define_flow("Sync", body)
        assert [(each["_id"], each["name"]) for each in loaded.documents()["flows"]] == [("f" * 24, "Orders")]
    loaded.define_flow("Orders", body_of(loaded, "Orders").replace("name: erp", "name: ledger"))
    assert (loaded.names("flows"), loaded.names("imports")) == (["Orders"], ["ledger"])


def test_a_flow_that_was_typed_saved_and_loaded_can_be_renamed(ws, tmp_path):
    define(ws, linear()).save(tmp_path)
    ws.add_from(tmp_path)
    ws.define_flow("f", "name: g\n" + body_of(ws, "f"))
    assert ws.names("flows") == ["g"]


def test_a_pasted_document_takes_the_cells_name(loaded):
    for _ in range(2):
        loaded.define_flow("mine", json.dumps(NATIVE["flows"][0]))
        assert loaded.names("flows") == ["mine"]


def test_a_step_can_be_named_above_its_definition(ws):
    run = define(ws, linear(None, {"lookup": "crm"}, {"lookup": {"name": "crm"}}, "d")).run("f", [])
    assert (len(run.counts), ws.names("exports")) == (4, ["src", "crm"])


def test_a_mock_that_is_deleted_from_its_cell_is_gone(ws):
    define(ws, importing(_id="i1", mockResponse=[{"id": 1}]))
    assert define(ws, importing(_id="i1")).documents()["imports"] == [{"_id": "i1", "name": "d"}]

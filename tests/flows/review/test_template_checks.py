"""Mistakes in templates, response mappings and settings that need no data to be found."""

import json

import pytest

from celigo_nb import DocumentError

PLACES = [
    "import: {name: erp, mappings: {a: TEMPLATE}}",
    "import: {name: erp, mappings: {a: {mappings: {b: TEMPLATE}}}}",
    "import: {name: erp, mapping: {lists: [{generate: l, fields: [{generate: a, extract: TEMPLATE}]}]}}",
    "import: {name: erp, http: {method: [POST], relativeURI: [TEMPLATE]}}",
    "import: {name: erp, http: {method: [POST], body: [TEMPLATE]}}",
    "import: {name: erp, http: {method: [POST], headers: [{name: a, value: TEMPLATE}]}}",
    "import: {name: erp, rdbms: {query: [TEMPLATE]}}",
    "import: {name: erp, file: {type: json, fileName: TEMPLATE}}",
    "import: {name: erp, dataURITemplate: TEMPLATE}",
    "{import: {name: erp}, responseMapping: {a: TEMPLATE}}",
]


def found(ws, entry, more=""):
    steps = f"pageProcessors:\n  - {entry}\n  - import: {{name: last}}\n"
    ws.define_flow("f", f"pageGenerators: [export: {{name: shop}}]\n{steps}{more}")
    return ws.lint("f").df.query("level != 'reminder'")[["code", "fix"]].values.tolist()


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("template", "code", "fix", "mended"),
    [
        ("{{#if record.a}}x", "template-broken", "{{/if}}", "{{#if record.a}}x{{/if}}"),
        ("{{record.a[0].b}}", "template-broken", "{{record.a.[0].b}}", "{{record.a.[0].b}}"),
        ("{{ record.a.0}}", "template-broken", "{{record.a.[0]}}", "{{record.a.[0]}}"),
        ("{{trim (lowercse record.a)}}", "unknown-helper", '"lowercase"', "{{trim (lowercase record.a)}}"),
    ],
)
def test_a_template_is_checked_wherever_it_stands(ws, place, template, code, fix, mended):
    ((found_code, found_fix),) = found(ws, place.replace("TEMPLATE", json.dumps(template)))
    assert (found_code, fix in found_fix) == (code, True)
    assert found(ws, place.replace("TEMPLATE", json.dumps(mended))) == []


@pytest.mark.parametrize(
    "fields",
    [
        "mappings: {a: {hardCodedValue: '{{#if'}, b: {extract: '{{#if', status: Draft}}",
        "description: '{{#if', settings: {body: '{{#if'}",
        "mapping: {fields: [{generate: 'l[*].a', extract: '{{lines[*].sku}}'}]}",
    ],
)
def test_what_is_never_rendered_as_it_stands_is_left_alone(ws, fields):
    assert found(ws, f"import: {{name: erp, {fields}}}") == []


@pytest.mark.parametrize(
    ("row", "code", "mended"),
    [
        ("who: name", "lookup-path-misses-data", "who: data.0.name"),
        ("who: data.name", "lookup-path-misses-data", "who: data.0.name"),
        ("who: _json.name", "lookup-path-misses-data", "who: data.0.name"),
        ("'who[*].n': name", "lookup-path-misses-data", "'who[*].n': 'data[*].name'"),
        ("data.0.name: who", "response-mapping-reversed", "who: data.0.name"),
    ],
)
def test_a_lookups_response_mapping_reads_from_data(ws, row, code, mended):
    entry = "{{lookup: {{name: crm}}, responseMapping: {{{}}}}}".format
    ((found_code, fix),) = found(ws, entry(row))
    assert (found_code, mended.split(": ")[1].strip("'") in fix) == (code, True)
    assert found(ws, entry(mended)) == []
    assert "Ada" in str(ws.run("f", {"shop": [{"id": 1}], "crm": lambda _: [{"name": "Ada"}]}).sent()[0]["who"])


def test_the_rest_of_a_lookups_response_can_be_read(ws):
    rows = "{a: data, b: data.length, c: statusCode, d: errors.0.code, e: '$.data[0].x', f: '{{data.[0].x}}'}"
    assert found(ws, f"{{lookup: {{name: crm}}, responseMapping: {rows}}}") == []


def test_a_misspelt_setting_is_found_and_one_that_is_only_unset_is_not(ws):
    entry, settings = "import: {{name: erp, filter: settings.flow.{} == 'EU'}}".format, "settings: {region: EU}"
    assert found(ws, entry("regoin"), settings) == [["unknown-setting", 'Did you mean "settings.flow.region"?']]
    assert found(ws, entry("market"), settings) == []


def test_a_files_filter_takes_a_condition_and_refuses_bare_rules(ws, tmp_path):
    (path := tmp_path / "old.csv").write_text("id\n1\n")
    flow = "pageGenerators: [export: {{name: shop, file: {{type: csv, filter: {}}}}}]".format
    ws.define_flow("f", flow('fileName != "old.csv"'))
    assert list(ws.run("f", path).ignored["stage"]) == ["fileFilter"]
    with pytest.raises(DocumentError, match="bare list"):
        ws.define_flow("f", flow("[empty, [string, [extract, fileName]]]"))

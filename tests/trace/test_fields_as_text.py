"""Text that is meant as a field or a boolean gets advice, and the advice works."""

import re

import pytest

from tests.support.flows import define, linear

RECORDS = [
    {"id": 1, "name": "Bo", "Order Total": 700, "rush": True, "lines": [{"sku": "TEA"}]},
    {"id": 2, "name": "Al", "Order Total": 20, "rush": False, "lines": [{"sku": "MUG"}]},
]


def fix_of(run, code):
    (fix,) = run.findings.query("code == @code")["fix"]
    return fix


def path_advised(run):
    return re.search(r"write (.*?)\. To keep", fix_of(run, "field-name-as-text"))[1]


@pytest.mark.parametrize(
    ("text", "value"),
    [("name", "Bo"), ('df["name"]', "Bo"), ("record.name", "Bo"), ("Order Total", "700"), ("`Order Total`", "700")],
)
def test_a_fields_name_in_a_mapping_is_sent_as_text(ws, text, value):
    run = ws.run_mapping({"to": text}, RECORDS)
    assert run.sent()[0] == {"to": text}
    mended = ws.run_mapping({"to": path_advised(run)}, RECORDS)
    assert mended.sent()[0] == {"to": value} and mended.findings.empty


def test_a_row_of_an_array_in_a_flow_is_given_its_whole_path(ws):
    def run(extract):
        rows = {"items": {"buildArrayHelper": [{"extract": "$.lines[*]", "mappings": {"code": extract}}]}}
        return define(ws, linear(None, {"import": {"name": "dst", "mappings": rows}})).run("f", RECORDS)

    assert run(path_advised(run("sku"))).sent("dst")[0] == {"items": [{"code": "TEA"}]}


@pytest.mark.parametrize(
    "row",
    ["web", "shop.name", "[", {"hardCodedValue": "name"}, "{{#with record}}{{name}}{{/with}}", "{{other}}{{! name}}"],
)
def test_text_that_is_meant_as_text_has_no_finding(ws, row):
    assert ws.run_mapping({"to": row}, RECORDS).findings.empty


@pytest.mark.parametrize("place", ["mapping", "xml", "header", "sql"])
@pytest.mark.parametrize("template", ["{{NAME}}", "{{#if record.id}}{{{trim NAME}}}{{/if}}"])
def test_a_bare_name_in_a_template_is_told_its_record(ws, place, template):
    run = ws.run_template(template.replace("NAME", "name"), RECORDS, place=place)
    path = fix_of(run, "field-without-record").split()[1]
    mended = ws.run_template(template.replace("NAME", path), RECORDS, place=place)
    assert "Bo" in str(mended.stage("step", "mapping" if place == "mapping" else "request").output[0])
    assert mended.findings.empty


def test_a_uri_does_read_a_bare_name(ws):
    assert ws.run_template("/{{name}}", RECORDS, place="uri").findings.empty


@pytest.mark.parametrize("path", ['record["Order Total"]', "record['Order Total']", 'record.["Order Total"]'])
def test_a_name_in_quotes_in_a_template_is_told_to_lose_them(ws, path):
    (fix,) = ws.run_template("{{" + path + "}}", RECORDS).findings["fix"]
    advised = re.search(r"record\.\[.*]", fix)[0]
    assert ws.run_template("{{" + advised + "}}", RECORDS).sent()[0] == {"result": "700"}


def test_a_boolean_is_compared_without_quotes(ws):
    run = define(ws, linear({"filter": 'rush == "True"'})).run("f", RECORDS)
    value = fix_of(run, "boolean-compared-as-text").split()[1]
    assert list(define(ws, linear({"filter": f"rush == {value}"})).run("f", RECORDS).output("src")) == RECORDS[:1]
    as_text = define(ws, linear({"filter": 'rush == "True"'})).run("f", [{"id": 1, "rush": "True"}])
    assert "boolean-compared-as-text" not in set(as_text.findings["code"])


def test_the_lab_remarks_on_a_frames_name_and_on_a_boolean(ws):
    lab = ws.route(define(ws, linear()).run("f", RECORDS))
    lab.set_branches({"Big": 'df["Order Total"] > 500', "Rush": 'rush == "False"'})
    big, rush = lab._state.routes.remarks.values()
    assert 'Leave out "df"' in big and "Write False without quotes" in rush
    lab.set_condition("Big", re.search(r"Did you mean (.*)\?", big)[1] + " > 500")
    assert lab.records("Big") == RECORDS[:1]

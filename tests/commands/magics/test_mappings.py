"""`%%celigo_template` and `%%celigo_mapping`."""

import pytest

from celigo_nb import CeligoError


def test_a_template_takes_the_options_of_a_hook_and_defines_nothing(shell, current_ws):
    shell.user_ns["mine"] = {"region": "EU"}
    cell = "%%celigo_template orders --settings mine --key sku --to run\n{{settings.flow.region}}-{{record.id}}"
    shell.run_cell(cell).raise_error()
    run = shell.user_ns["run"]
    assert list(run.sent()) == [{"result": f"EU-{number}"} for number in (1, 2, 3)]
    assert ['{"id":', "2,", '"sku":', '"s2"}', "EU-2"] in [line.split()[1:] for line in repr(run).splitlines()]
    assert current_ws.names("flows") == []


def test_a_mapping_names_a_lookup_and_fails_one_record(shell):
    lookups = "lookups: [{name: sizes, map: {s1: S, s3: L}, allowFailures: false}]"
    run = shell.run_cell(
        f"%%celigo_mapping orders\nmappings:\n  size: {{extract: $.sku, lookupName: sizes}}\n{lookups}"
    )
    assert list(run.result.sent()) == [{"size": "S"}, {"size": "L"}]
    assert list(run.result.errors["trace_key"]) == ["2"]


@pytest.mark.parametrize(
    "cell",
    [
        "%%celigo_template orders\nfine\n{{record.a[0]}}",
        "%%celigo_template orders --place xml\nfine\n{{uper record.a}}",
        "%%celigo_mapping orders\na: $.id\nb: '{{uper record.a}}'",
    ],
)
def test_a_finding_has_the_editors_line(shell, cell):
    assert shell.run_cell(cell).result.findings["message"][0].startswith("The template at line 3 ")


@pytest.mark.parametrize("row", ["b:$.id", "b: {extract: $.id, dataType: nmber}", "b: {extrct: $.id}", "b: {{x}}"])
def test_a_refused_row_has_the_editors_line(shell, row):
    assert shell.run_cell(f"%%celigo_mapping orders\na: $.id\n{row}").error_in_exec.line == 3


@pytest.mark.parametrize("mapping", ["", "[]", "words", None, {"a": {1}}, "fields: []", {"a": [1]}])
def test_what_is_no_mapping_is_refused(ws, mapping):
    with pytest.raises(CeligoError):
        ws.run_mapping(mapping, [{"id": 1}])


def test_a_body_that_is_no_json_is_shown_as_rendered_without_its_secrets(ws):
    records = [{"id": 1, "n": 5}, {"id": 2, "n": "five", "password": "hunter2-xyzzy"}]
    run = ws.run_template('{"n": {{record.n}}, "p": "{{record.password}}"}', records, place="json")
    assert '{"n": five, "p": ' in repr(run)
    assert "xyzzy" not in repr(run) + repr(run.errors) + repr(run.why("2"))


def test_a_data_type_from_python_is_given_its_name_here(shell):
    cell = "%%celigo_mapping orders\nn: {extract: $.id, dataType: int}"
    message = str(shell.run_cell(cell).error_in_exec)
    assert message.startswith('The mapping, line 2: There is no dataType "int". Did you mean "number"?')
    assert shell.run_cell(cell.replace("int", "number")).result.sent()[0] == {"n": 1}

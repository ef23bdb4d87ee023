"""No written cell holds a credential that the notebook lacked, and no mask takes a credential's place."""

import json

import pytest

from celigo_nb import DocumentError, Workspace

TOKEN = "abcdefgh123"
STEPS = "pageGenerators: [export: {name: shop}]\npageProcessors: [import: {name: erp}]\n"
PLACES = [
    f"settings: {{apiToken: {TOKEN}}}\n{STEPS}",
    STEPS.replace("name: erp", f"name: erp, http: {{headers: [{{name: X-Api-Key, value: {TOKEN}}}]}}"),
    STEPS.replace("name: erp", f"name: erp, http: {{relativeURI: '/orders?token={TOKEN}&a=1'}}"),
    STEPS.replace("name: erp", f"name: erp, settings: {{url: 'https://me:{TOKEN}@erp.example'}}"),
    STEPS.replace("name: erp", f"name: erp, settings: {{auth: Bearer {TOKEN}}}"),
    STEPS.replace("name: erp", f"name: erp, mappings: {{password: {{hardCodedValue: {TOKEN}}}}}"),
    STEPS.replace(
        "import: {name: erp}",
        f"{{import: {{name: erp}}, hooks: {{postResponseMap: {{configuration: {{secret: {TOKEN}}}}}}}}}",
    ),
]


def body_of(cell):
    return cell.partition("\n")[2]


@pytest.mark.parametrize("text", PLACES)
def test_a_credential_from_python_is_masked_and_running_the_cell_keeps_it(ws, text):
    ws.define_flow("f", text)
    documents = ws.documents()
    for _ in range(2):
        cell = ws.cell("f")
        assert TOKEN not in cell and "******" in cell and "name: erp" in cell
        ws.define_flow("f", body_of(cell))
        assert ws.documents() == documents
    ws.add(documents)
    assert TOKEN not in ws.cell("f")


@pytest.mark.parametrize("text", [*PLACES, f"# Was token={TOKEN}\n{STEPS}"])
def test_apply_writes_no_credential_from_python(ws, text):
    ws.define_flow("f", text)
    lab = ws.route(ws.run("f", [{"id": 1}]))
    for name in ("Big", "Bigger"):
        lab.set_branches({name: "id > 3", **lab.branches})
        assert TOKEN not in lab.apply().cell + ws.cell("f")


def test_a_credential_typed_in_a_cell_comes_back_as_typed(bare_shell, ws):
    bare_shell.run_line_magic("load_ext", "celigo_nb")
    bare_shell.run_cell(cell := f"%%celigo_flow f\n# Mine.\n{PLACES[0]}").raise_error()
    assert ws.cell("f") == cell


@pytest.mark.parametrize("text", PLACES)
def test_a_mask_with_no_value_behind_it_is_refused_until_its_documents_are_loaded(ws, tmp_path, text):
    first = Workspace()
    first._state.pool = ws._state.pool
    first.define_flow("f", text)
    first.save(tmp_path / "out")
    body = body_of(Workspace.load(tmp_path / "out").cell("f"))
    # A mapping row is known by the line of its name.
    line = body[: body.index("password:" if "password:" in body else "******")].count("\n") + 1
    with pytest.raises(DocumentError, match=f"line {line}: .*%celigo_load.*type the value"):
        ws.define_flow("f", body)
    ws.add_from(tmp_path / "out")
    ws.define_flow("f", body)
    assert TOKEN in str(ws.documents()) and not ws.changes()


def test_a_value_that_the_platform_masked_loads_edits_and_saves(ws, tmp_path):
    ws.define_flow("f", PLACES[0].replace("}\n", ", password: other-credential}\n", 1))
    documents = json.dumps(ws.documents()).replace(TOKEN, "******")
    (tmp_path / "in.json").write_text(documents)
    ws.add({"flows": json.loads(documents)["flows"]})
    ws.add_from(tmp_path / "in.json")
    ws.define_flow("f", body_of(ws.cell("f")) + "description: edited\n")
    ws.save(tmp_path / "out")
    (flow,) = Workspace.load(tmp_path / "out").documents()["flows"]
    assert flow["settings"] == {"apiToken": "******", "password": "other-credential"}
    with pytest.raises(DocumentError, match="stands for a credential"):
        ws.define_flow("f", body_of(ws.cell("f")).replace("password", "pin"))


def test_asterisks_that_hide_no_credential_are_text(ws):
    plain = STEPS.replace("name: erp", f"name: erp, settings: {{token: {TOKEN}}}, mappings: {{phone: $.phone}}")
    for text in (plain, plain.replace("$.phone", "'******{{record.last4}}'")):
        ws.define_flow("f", text)
    assert ws.run("f", [{"last4": "1234"}]).sent()[0] == {"phone": "******1234"}


def test_a_save_names_the_documents_that_hold_credentials(ws, tmp_path):
    template = "name: shop, http: {headers: [{name: Authorization, value: 'Bearer {{connection.token}}'}]}"
    ws.define_flow("f", "settings: {password: abc}\n" + PLACES[1].replace("name: shop", template))
    ws.define_script("plain", "const read = answer => ({token: answer.token})")
    ws.define_script("keyed", "const apiKey = 'k-7f3a9c21'")
    ws.add({"connections": [{"name": "web", "token": {"token": "******", "location": "header"}}]})
    report = ws.save(tmp_path / "out")
    assert report.credentials == ['flow "f"', 'import "erp"', 'script "keyed"']
    assert "Credentials written" in repr(report) and TOKEN not in repr(report)

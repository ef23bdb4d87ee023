import json

import pytest

from celigo_nb import CeligoError, DocumentError, Workspace
from celigo_nb.flows.downloads import files as limits
from tests.flows.downloads.shop import CODE, FLOW, SCRIPT, SOURCE, by_id, documents, files, unzipped, zipped
from tests.support.flows import define, linear


@pytest.mark.parametrize("write", [zipped, unzipped])
@pytest.mark.parametrize("wrapper", ["", "My Shop (1)/"])
def test_a_download_loads_whole_among_stray_files(ws, tmp_path, write, wrapper):
    texts = {wrapper + name: f"\ufeff{text}" for name, text in files().items()}
    texts |= {"__MACOSX/flows/._x.json": "\0", "flows/._x.json": "\0", ".DS_Store": "", "notes.json": "{"}
    report = ws.add_from(write(tmp_path / "in", texts))
    assert by_id(ws.documents()) == by_id(documents())
    assert report.passed_over == ["notes.json"]


def test_a_flow_runs_on_its_mock_with_its_integrations_settings(tmp_path):
    with Workspace.load(zipped(tmp_path / "in.zip", files()), time_limit=5) as ws:
        assert ws.run("Order sync").sent()[0]["tax"] == 19
        assert "_integrationId" not in ws.documents()["flows"][0]


def test_the_cli_tree_loads_without_following_links(ws, tmp_path):
    held = documents()
    texts = {
        "integrations/shop/integration.json": held["integrations"][0],
        "integrations/shop/flows/sync/flow.json": held["flows"][0],
        "integrations/shop/flows/sync/erp.link.json": {"name": "link"},
        "integrations/zoo/integration.json": {"name": "Zoo", "settings": {"tax": 0}},
        "exports/get/export.json": held["exports"][0],
        "imports/erp/import.json": held["imports"][0],
        "scripts/orders/script.json": {"_id": SCRIPT, "name": "orders"},
        ".celigo/local/flows/old/flow.json": {"name": "old"},
    }
    tree = unzipped(tmp_path / "tree", {name: json.dumps(each) for name, each in texts.items()})
    (tree / "scripts/orders/script.js").write_text(CODE)
    outside = unzipped(tmp_path / "outside", {"export.json": '{"name": "outside"}'})
    (tree / "exports/linked").symlink_to(outside)
    (tree / "exports/file.json").symlink_to(outside / "export.json")
    ws.add_from(tree)
    assert (ws.names("flows"), ws.names("exports")) == (["Order sync"], ["Get orders / all"])
    assert ws.run("Order sync").sent()[0]["tax"] == 19


@pytest.mark.parametrize("family", ["flows", "exports", "scripts"])
def test_one_document_is_known_by_its_fields(ws, tmp_path, family):
    (tmp_path / "one.json").write_text(json.dumps(documents()[family][0]))
    assert ws.add_from(tmp_path / "one.json").counts == {family: 1}


def test_one_script_takes_the_code_beside_it(ws, tmp_path):
    ws.add_from(unzipped(tmp_path, files()) / f"scripts/x-{SCRIPT}.json")
    assert ws.documents()["scripts"] == documents()["scripts"]


def test_what_cannot_run_loads_and_says_why(ws, tmp_path):
    held = documents()
    good = held["flows"][0]
    held["scripts"][0]["content"] = "function preMap( {"
    held["exports"].append({"_id": "e", "name": "bare"})
    held["imports"].append({"_id": "i", "name": "plain"})
    held["flows"] += [
        good | {"_id": "both", "name": "Both", "routers": [{"id": "r"}]},
        good | {"_id": "odd", "name": "Odd", "pageGenerators": "none"},
        {"_id": "hungry", "name": "Hungry", "_exportId": "e", "_importId": "i"},
    ]
    report = ws.add_from(zipped(tmp_path / "in.zip", files(held)))
    needs = {each.flow: each for each in report.flows}
    assert 'Script "orders", line 1' in needs["Order sync"].problem and len(report.script_problems) == 1
    assert "unfinished" in needs["Draft"].problem and "pageGenerators" in needs["Odd"].problem
    assert needs["Hungry"].sources == ["bare"] and 'Bind data to "bare"' in repr(report)
    with pytest.raises(DocumentError) as refusal:
        ws.run("Both")
    assert refusal.value.code == "invalid_branched_flow_config"
    assert define(ws, linear()).run("f", [{}]).status == "completed"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"report.docx": "x"}, r"in\.zip is not a Celigo download"),
        (files() | {"flows/a.json": '{\n "name": }'}, r"in\.zip: flows/a\.json, line 2, column 10"),
        (files() | {"flows/a.json": '{"name": NaN}'}, r"flows/a\.json: bad JSON"),
        (files() | {"flows/a.json": b'{"name": "\xf6"}'}, r"flows/a\.json, byte 10"),
        (files() | {"flows/a.json": "[" * 200 + "]" * 200}, "nested more than"),
        (files() | {"flows/a.json": json.dumps({"_id": FLOW})}, r"flows/a\.json and flows/x-.* same _id"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(ws, tmp_path, texts, message):
    with pytest.raises(CeligoError, match=message):
        ws.add_from(zipped(tmp_path / "in.zip", texts))
    assert not by_id(ws.documents())


def test_a_cut_or_damaged_or_missing_zip_is_named(ws, tmp_path):
    whole = zipped(tmp_path / "in.zip", files()).read_bytes()
    for content, message in [(whole[:300], "cut short"), (whole[:50] + b"\0\0" + whole[52:], "integration.json")]:
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(CeligoError, match=rf"bad\.zip.*{message}"):
            ws.add_from(tmp_path / "bad.zip")
    with pytest.raises(CeligoError, match="no file or folder"):
        ws.add_from(tmp_path / "absent.zip")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_FILES", 3, "more than 3 files"), ("MAX_FILE_BYTES", 200, SOURCE), ("MAX_TOTAL_BYTES", 900, "of documents")],
)
def test_an_archive_is_read_within_limits(ws, tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(CeligoError, match=message):
        ws.add_from(zipped(tmp_path / "in.zip", files()))

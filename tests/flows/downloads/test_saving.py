import zipfile
from pathlib import Path

import pytest

from celigo_nb import CeligoError, Workspace
from celigo_nb.flows.documents.store import is_id
from tests.flows.downloads.shop import FLOW, HOME, SCRIPT, by_id, documents, files, held_in, unzipped, zipped
from tests.support.flows import define, into, linear


@pytest.fixture
def shop(ws, tmp_path_factory):
    ws.add_from(zipped(tmp_path_factory.mktemp("in") / "in.zip", files()))
    return ws


def rename_flow(ws, name):
    ws.add({"flows": [documents()["flows"][0] | {"name": name}]})


@pytest.mark.parametrize("name", ["out.zip", "deep/out"])
def test_every_family_saves_back_whole(shop, tmp_path, name):
    novel = {"_id": "f" * 24, "name": "half \ud83d", "x": [1]}
    shop.add_from(unzipped(tmp_path / "more", {f"novelties/n-{'f' * 24}.json": ascii(novel).replace("'", '"')}))
    shop.save(tmp_path / name)
    report = shop.save(tmp_path / name)
    assert by_id(Workspace.load(tmp_path / name).documents()) == by_id(documents() | {"novelties": [novel]})
    assert report.unconnected == ["ERP: <b>Köln</b>"] and "Get orders / all (mockOutput)" in report.mocks
    assert "<b>" not in report._repr_html_()


def test_the_layout_is_a_downloads(shop, tmp_path):
    shop.save(tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert {"integration.json", f"flows/Order sync-{FLOW}.json"} < set(archive.namelist())
        assert b"content" not in archive.read(f"scripts/orders-{SCRIPT}.json")
        assert b"preMap" in archive.read(f"scripts/orders-{SCRIPT}.js")


def test_a_prototype_comes_out_native_and_disabled(ws, tmp_path):
    define(ws, linear(None, into("dst", _connectionId="to do"))).fill_cache("countries", {"DE": "Germany"})
    report = ws.save(tmp_path / "out.zip")
    assert (report.unconnected, report.caches) == (["src", "dst"], ["countries"])
    assert "Lookup cache entries not written" in repr(report)
    saved = Workspace.load(tmp_path / "out.zip").documents()
    assert (saved["flows"][0]["disabled"], saved["flows"][0]["_integrationId"]) == (
        True,
        saved["integrations"][0]["_id"],
    )
    assert "disabled" not in ws.documents()["flows"][0]


def test_a_prototype_joins_the_only_integration(shop, tmp_path):
    define(shop, linear()).save(tmp_path / "out")
    (flow,) = [each for each in Workspace.load(tmp_path / "out").documents()["flows"] if each["name"] == "f"]
    assert flow["_integrationId"] == HOME


def test_flows_keep_their_own_integration_among_several(ws, tmp_path):
    ws.add({"integrations": [{"name": "Other", "settings": {"tax": 0}}]})
    ws.add_from(zipped(tmp_path / "in.zip", files()))
    ws.save(tmp_path / "out.zip")
    with Workspace.load(tmp_path / "out.zip") as again:
        assert again.run("Order sync").sent()[0]["tax"] == 19


def test_ids_become_hex_with_their_references_and_names_stay_inside(ws, tmp_path):
    mock = {"page_of_records": [{"record": {"_exportId": "../x"}}]}
    flow = {"_id": "f", "name": "f", "pageGenerators": [{"_exportId": "../x"}], "_runNextFlowIds": ["f"]}
    ws.add(
        {
            "flows": [flow | {"pageProcessors": [{"type": "import", "_importId": "../x"}]}],
            "exports": [{"_id": "../x", "name": "../../up", "mockOutput": mock}],
            "imports": [{"_id": "../x", "name": "/C:\\a\0" + "é" * 300}],
        }
    )
    ws.save(tmp_path / "out")
    assert [each.name for each in tmp_path.iterdir()] == ["out"]
    with Workspace.load(tmp_path / "out") as again:
        assert all(is_id(each) for _, each in by_id(again.documents()))
        (saved,) = again.documents()["flows"]
        assert saved["_runNextFlowIds"] == [saved["_id"]]
        assert list(again.run("f").sent()) == [{"_exportId": "../x"}]


def test_a_renamed_document_replaces_its_file_and_other_files_stay(shop, tmp_path):
    unzipped(tmp_path, {"flows/notes.txt": "mine"})
    shop.save(tmp_path)
    rename_flow(shop, "Renamed")
    shop.save(tmp_path)
    assert [each.name for each in tmp_path.glob(f"flows/*{FLOW}*")] == [f"Renamed-{FLOW}.json"]
    assert (tmp_path / "flows/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["Order sync", "Renamed"])
def test_a_file_edited_since_is_neither_replaced_nor_doubled(shop, tmp_path, name):
    shop.save(tmp_path)
    with (tmp_path / f"flows/Order sync-{FLOW}.json").open("a") as file:
        file.write("\n")
    before = held_in(tmp_path)
    rename_flow(shop, name)
    with pytest.raises(CeligoError, match='flow "Order sync" has changed since'):
        shop.save(tmp_path)
    assert held_in(tmp_path) == before


def test_what_others_wrote_is_not_overwritten(shop, tmp_path):
    shop.save(tmp_path / "added.zip")
    with zipfile.ZipFile(tmp_path / "added.zip", "a") as archive:
        archive.writestr("notes.txt", "mine")
    targets = [zipped(tmp_path / "in.zip", files()), unzipped(tmp_path / "in", files()), tmp_path / "added.zip"]
    before = held_in(tmp_path)
    for target in targets:
        with pytest.raises(CeligoError, match="not written by celigo-nb"):
            shop.save(target)
    assert held_in(tmp_path) == before


def test_a_link_does_not_lead_a_save_out_of_its_folder(shop, tmp_path):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/flows").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(CeligoError, match="is a link"):
        shop.save(tmp_path / "out")
    assert not held_in(tmp_path)


def test_a_save_that_fails_midway_leaves_the_earlier_one(shop, tmp_path, monkeypatch):
    shop.save(tmp_path)
    before, rename = held_in(tmp_path), Path.rename

    def failing(source, target):
        if target.name.startswith("Renamed"):
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    rename_flow(shop, "Renamed")
    with pytest.raises(CeligoError, match="No space left"):
        shop.save(tmp_path)
    assert held_in(tmp_path) == before


@pytest.mark.filterwarnings("ignore:Unsaved edits")
@pytest.mark.parametrize("through_restore", [False, True])
def test_a_flow_defined_again_stays_off_and_in_its_integration_unless_it_says_so(ws, tmp_path, through_restore):
    def saved_flow():
        ws.save(tmp_path / "out")
        return Workspace.load(tmp_path / "out").documents()["flows"][0]

    text = "pageGenerators: [export: {name: shop}]\npageProcessors: [import: {name: erp}]\n"
    ws.define_flow("f", text)
    first = saved_flow()
    if through_restore:
        ws.define_flow("f", text + "description: new")
        ws.restore(ws.add_from(tmp_path / "out").restore_number)
        assert "\n-" not in ws.changes()[0].difference
        assert saved_flow() == first | {"description": "new"}
    else:
        ws.add_from(tmp_path / "out")
        ws.define_flow("f", text)
        assert not ws.changes()
        assert saved_flow() == first
    ws.define_flow("f", text + f"disabled: false\n_integrationId: '{HOME}'")
    assert saved_flow() == first | {"disabled": False, "_integrationId": HOME}

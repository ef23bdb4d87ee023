"""Saves over earlier saves, and loads over edits."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from celigo_nb import CeligoError, Workspace
from tests.flows.downloads.file_faults import Crash, failing
from tests.flows.downloads.shop import edit_by_hand, files, held_in, unzipped, zipped

TAX = "function preMap(o) { return o.data.map(data => ({data})) }\n"


def flow(step="erp"):
    return (
        "pageGenerators:\n  - export: {name: shop}\n"
        f"pageProcessors:\n  - import: {{name: {step}, hooks: {{preMap: tax.preMap}}}}\n"
    )


def notebook(ws, note="", step="erp"):
    ws.define_script("tax", TAX + note)
    ws.define_flow("orders", flow(step))
    return ws


def code_at(path, name="tax"):
    return Workspace.load(path).cell(name)


@pytest.fixture
def kernel(ws):
    def start(*paths):
        fresh = Workspace()
        fresh._state.pool = ws._state.pool
        for path in paths:
            fresh.add_from(path)
        return fresh

    return start


@pytest.fixture(params=["out", "out.zip"])
def out(request, tmp_path):
    return tmp_path / request.param


@pytest.fixture
def download(tmp_path):
    return zipped(tmp_path / "in.zip", files())


def refused(ws, path, words):
    before = held_in(path.parent)
    with pytest.raises(CeligoError, match=words):
        ws.save(path)
    assert held_in(path.parent) == before


def test_the_second_of_two_workspaces_is_refused_until_it_loads_again(kernel, out):
    notebook(kernel()).save(out)
    first, second = kernel(out), kernel(out)
    first.define_flow("theirs", flow())
    first.save(out)
    second.define_script("tax", TAX + "// mine")
    refused(second, out, 'flow "theirs" would be removed')
    with pytest.warns(UserWarning, match='script "tax"'):
        second.restore(second.add_from(out).restore_number)
    assert second.save(out).backup is None
    assert "// mine" in code_at(out) and "theirs" in Workspace.load(out).names("flows")


def test_an_unrelated_workspace_is_refused(kernel, out, download):
    notebook(kernel()).save(out)
    refused(kernel(download), out, 'flow "orders" would be removed')


def test_a_notebook_runs_again_with_edited_cells(kernel, out):
    notebook(kernel(), "// first").save(out)
    assert notebook(kernel(), "// first").save(out).backup is None
    report = notebook(kernel(), "// second", step="ledger").save(out)
    assert "// second" in code_at(out) and Workspace.load(out).names("imports") == ["ledger"]
    assert "// first" in code_at(report.backup) and 'import "erp"' in report.replaced


def test_a_notebook_that_loads_runs_again_but_a_plain_copy_does_not_undo_it(kernel, out, download):
    for note in ("// first", "// second"):
        ws = kernel(download)
        ws.define_script("orders", note)
        ws.save(out)
        assert note in code_at(out, "orders")
    refused(kernel(download), out, 'script "orders" was saved in a version')


def test_a_notebook_runs_again_on_a_newer_download(kernel, out, download):
    kernel(download).save(out)
    edit_by_hand(download, "settings.integration", "settings.flow")
    kernel(download).save(out)
    assert "settings.flow" in code_at(out, "orders")


def test_a_notebook_that_saves_twice_runs_again(kernel, out, download):
    for note in ("// first", "// second"):
        ws = kernel(download)
        report = ws.save(out)
        ws.add_from(out)
        ws.define_script("orders", note)
        ws.define_script("later", note)
        ws.save(out)
        assert note in code_at(out, "orders") and note in code_at(out, "later")
    assert report.kept == ['script "later"']


def test_running_again_does_not_undo_an_edit_made_in_place(kernel, out):
    notebook(kernel()).save(out)
    kernel(out).save(out)
    notebook(kernel(), "// mine").save(out)
    other = kernel(out)
    other.define_script("tax", TAX + "// theirs")
    other.save(out)
    refused(notebook(kernel(), "// mine"), out, 'script "tax"')


def test_a_script_edited_by_hand_stays_until_it_is_loaded(kernel, out):
    ws = notebook(kernel(), "// mine")
    ws.save(out)
    edit_by_hand(out, "// mine", "// by hand")
    for each in (ws, notebook(kernel(), "// mine")):
        refused(each, out, 'script "tax" has changed since')
    assert ws.add_from(out).set_aside == []
    ws.define_script("tax", TAX + "// by hand, then mine")
    ws.save(out)
    assert "then mine" in code_at(out)


def test_going_back_to_an_earlier_commit_counts_as_a_change(kernel, tmp_path):
    ws, out = notebook(kernel()), tmp_path / "out"
    ws.save(out)
    commit = held_in(out)
    notebook(ws, "// later").save(out)
    unzipped(out, commit)
    refused(ws, out, "has changed since")


def test_a_document_added_by_hand_stays_and_can_be_edited_once_loaded(kernel, tmp_path):
    ws, out = notebook(kernel()), tmp_path / "out"
    ws.save(out)
    unzipped(out, {"scripts/x.json": '{"name": "extra"}', "scripts/x.js": "// by hand"})
    ws.save(out)
    assert "// by hand" in code_at(out, "extra")
    ws.add_from(out)
    ws.define_script("extra", "// edited")
    ws.save(out)
    assert "// edited" in code_at(out, "extra")


def test_a_manifest_with_a_merge_conflict_is_mended_by_loading_and_saving(kernel, tmp_path):
    out = tmp_path / "out"
    notebook(kernel()).save(out)
    (out / ".celigo-nb.json").write_text("<<<<<<< HEAD")
    refused(notebook(kernel(), "// edited"), out, 'script "tax"')
    notebook(kernel(out), "// edited").save(out)
    assert "// edited" in code_at(out)


def test_of_saves_at_the_same_moment_one_is_taken(kernel, out):
    notebook(kernel()).save(out)
    rivals = [notebook(kernel(out), f"// {number}") for number in range(4)]
    with ThreadPoolExecutor(4) as threads:
        saves = [threads.submit(each.save, out) for each in rivals]
    (taken,) = [number for number, each in enumerate(saves) if not each.exception()]
    assert f"// {taken}" in code_at(out)


def test_an_edit_by_hand_after_a_crash_is_not_rolled_back(kernel, tmp_path):
    ws, out = notebook(kernel(), "// old"), tmp_path / "out"
    ws.save(out)
    (code,) = out.glob("scripts/*.js")
    notebook(ws, "// new")
    for at in range(200):
        with pytest.raises(Crash), failing("crash", at):
            ws.save(out)
        if "// new" in code.read_text():
            break
    assert "// old" in code_at(out)
    code.write_text("// by hand")
    with pytest.raises(CeligoError, match="has changed since"):
        ws.save(out)
    assert "// by hand" in code_at(out)


def test_a_journal_leads_nowhere_outside_its_folder(kernel, tmp_path):
    ws, out = notebook(kernel()), tmp_path / "out"
    ws.save(out)
    unzipped(out, {".celigo-nb-saving/plan.json": '{"../planted": null}', ".celigo-nb-saving/planted": "x"})
    (out / ".celigo-nb-saving/old").mkdir()
    ws.save(out)
    assert [each.name for each in tmp_path.iterdir()] == ["out"]


@pytest.mark.filterwarnings("ignore:Unsaved edits")
def test_each_edit_that_a_load_replaced_can_be_restored_with_its_steps(kernel, out):
    notebook(kernel()).save(out)
    ws, numbers = kernel(out), []
    for step in ("first", "second", "second"):
        ws.define_flow("orders", flow(step))
        numbers.append(ws.add_from(out).restore_number)
    assert numbers == [1, 2, 2] and ws.names("imports", "orders") == ["erp"]
    ws.define_flow("orders", flow("third"))
    report = ws.restore(1)
    assert ws.names("imports", "orders") == ["first"]
    ws.restore(report.restore_number)
    assert ws.names("imports", "orders") == ["third"]


def test_a_document_whose_id_a_save_changed_is_not_loaded_twice(kernel, out):
    ws = kernel()
    ws.add({"scripts": [{"_id": "s1", "name": "tax", "content": "// mine"}]})
    ws.save(out)
    ws.add({"imports": [{"name": "erp", "hooks": {"preMap": {"_scriptId": "s1", "function": "preMap"}}}]})
    edit_by_hand(out, "mine", "by hand")
    ws.add_from(out)
    (script,), (step,) = ws.documents()["scripts"], ws.documents()["imports"]
    assert (script["content"], script["_id"]) == ("// by hand", step["hooks"]["preMap"]["_scriptId"])

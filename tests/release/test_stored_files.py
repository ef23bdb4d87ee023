"""Files that users stored with a release still open whole.

Each folder here was written by the release that it is named after. Never write one again to make a test pass: add a
folder for a new release. tests/browser/test_released_notebook.py opens the notebooks.
"""

import json
import shutil
from pathlib import Path

import pytest

from celigo_nb import CeligoError, Workspace
from celigo_nb.commands import cli
from tests.flows.downloads.shop import by_id, edit_by_hand, held_in

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/download.zip"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.fixture(params=["folder", "download.zip"])
def saved(request, stored):
    return stored / request.param


def documents_in(path):
    return by_id(Workspace.load(path).documents())


def replay(*paths):
    return cli.main(["test", *map(str, paths)])


def test_a_save_loads_with_every_field_of_every_document(saved, stored):
    expected = {}
    for file in (stored / "folder").rglob("[!.]*.json"):
        family = "integrations" if file.name == "integration.json" else file.parent.name
        document = json.loads(file.read_bytes())
        if family == "scripts":
            document["content"] = file.with_suffix(".js").read_text(encoding="utf-8")
        expected[family, document["_id"]] = document
    assert len(expected) == 11
    assert documents_in(saved) == expected


def test_a_save_that_is_loaded_is_saved_over_with_no_backup(saved, ws):
    ws.add_from(saved)
    ws.define_script("orders", "function preMap() {} // edited")
    assert ws.save(saved).backup is None
    assert documents_in(saved) == by_id(ws.documents())


def test_a_save_takes_its_own_notebook_again(saved, ws):
    ws.add(Workspace.load(saved).documents())
    ws.define_script("orders", "function preMap() {} // edited")
    ws.save(saved)
    assert "// edited" in Workspace.load(saved).cell("orders")


def test_a_save_is_not_replaced_by_other_work(saved, stored, ws):
    ws.define_flow("other", "{pageGenerators: [export: {name: a}], pageProcessors: [import: {name: b}]}")
    before = held_in(stored)
    with pytest.raises(CeligoError, match='flow "order_sync" would be removed'):
        ws.save(saved)
    assert held_in(stored) == before


def test_an_edit_by_hand_to_a_save_is_kept(saved, stored, ws):
    ws.add(Workspace.load(saved).documents())
    edit_by_hand(saved, "return", "return /* by hand */")
    before = held_in(stored)
    with pytest.raises(CeligoError, match='script "orders"'):
        ws.save(saved)
    assert held_in(stored) == before
    Workspace.load(saved).save(saved)
    assert "by hand" in Workspace.load(saved).cell("orders")


def test_the_cases_replay_on_the_documents_that_they_name(stored, capsys):
    """Between them, the two cases use every field of the format."""
    assert replay(stored / "cases") == 0
    assert "2 of 2 cases matched" in capsys.readouterr().out


def test_the_cases_replay_on_a_save_that_is_saved_again(saved, stored):
    Workspace.load(saved).save(saved)
    assert replay(stored / "cases", "--documents", saved) == 0


@pytest.mark.parametrize(("old", "new", "field"), [("* 100", "* 10", "sent.cents"), ("up-key", "up", "sent.apiKey")])
def test_a_case_catches_a_change_to_a_value_or_a_digest(stored, capsys, old, new, field):
    edit_by_hand(stored / "folder", old, new)
    assert replay(stored / "cases") == 1
    assert field in capsys.readouterr().out

import json

import pytest
from IPython.core.completer import provisionalcompleter

from celigo_nb import CeligoError, Workspace
from celigo_nb.redactor import redactor
from tests.flows.downloads.shop import SECRETS, SOURCE, TARGET, by_id, documents, files, zipped
from tests.support.flows import define, linear


@pytest.fixture
def shop(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zipped(tmp_path / "shop.zip", files())
    assert shell.run_cell("%celigo_load shop.zip").result.flows[0].ready
    return shell


def cell_for(shell, name):
    shell.run_line_magic("celigo_edit", name)
    return shell.rl_next_input


def shown(report):
    return repr(report) + report._repr_html_() + repr(list(report))


@pytest.mark.parametrize("name", ['"Order sync"', "orders"])
def test_a_cell_run_unchanged_changes_nothing_and_holds_no_secret(shop, ws, name):
    for _ in range(2):
        cell = cell_for(shop, name)
        assert not any(secret in cell for secret in SECRETS)
        shop.run_cell(cell.replace("\r\n", "\n")).raise_error()
        assert by_id(ws.documents()) == by_id(documents())
    assert repr(shop.run_line_magic("celigo_changes", "")) == "Nothing changed since loading"


def test_an_edit_keeps_mocks_and_credentials_and_the_changes_hide_them(shop, ws):
    cell = cell_for(shop, '"Order sync"')
    assert SOURCE in cell and TARGET in cell
    shop.run_cell(cell.replace("headers:\n", "headers:\n          - {name: Accept, value: json}\n")).raise_error()
    (change,) = changes = ws.changes()
    assert change.after["http"]["headers"][1]["value"] == SECRETS[2] and "sampleResponseData" in change.after
    assert '+        "name": "Accept",' in change.difference.splitlines()
    assert json.loads(change.json)["http"]["headers"][0] == {"name": "Accept", "value": "json"}
    assert [each.split()[0] for each in change.left_out] == ["http.headers[1].value", "sampleResponseData"]
    assert "Left out" in repr(changes) and not any(secret in shown(changes) for secret in SECRETS)
    assert "<b>" not in changes._repr_html_()


def test_a_mask_is_never_saved_as_a_credential(shop, ws):
    with pytest.raises(CeligoError, match="stands for a credential"):
        shop.run_cell(cell_for(shop, '"Order sync"').replace("X-Api-Key", "X-Token")).raise_error()
    assert not ws.changes()


def test_scripts_differ_by_line_and_new_flows_are_native(shop, ws):
    shop.run_cell(cell_for(shop, "orders") + "\nconst apiKey = 'typed-credential'").raise_error()
    changes = define(ws, linear()).changes()
    assert [(each.name, each.kind) for each in changes][:2] == [("orders", "changed"), ("f", "new")]
    assert [line for line in changes[0].difference.splitlines() if line[0] == "+"][-1] == "+const apiKey = '******'"
    assert "typed-credential" not in shown(changes) and changes[1].after["disabled"] is True


@pytest.mark.parametrize("code", ["token=answer.token", "h.Authorization = 'Bearer ' + token", "if (token == 'a') {}"])
def test_code_without_a_credential_stays_fit_to_paste(code):
    assert redactor.text(code, code=True) == code


def test_edit_says_what_it_cannot_find_or_tell_apart(shop, ws):
    ws.define_script("Draft", "function f() {}")
    for line, message in [("order", 'mean "orders"'), ("Draft", "both a flow and a script"), (SOURCE, "is a step")]:
        with pytest.raises(CeligoError, match=message):
            cell_for(shop, line)
    assert cell_for(shop, "Draft --script").startswith("%%celigo_script Draft\n")


def test_a_load_sets_unsaved_edits_aside_and_restore_brings_them_back(shop, ws):
    shop.run_cell(cell_for(shop, "orders") + "\n// mine").raise_error()
    with pytest.warns(UserWarning, match='script "orders"'):
        report = shop.run_line_magic("celigo_load", "shop.zip")
    assert "%celigo_restore 1" in repr(report) and not ws.changes()
    with pytest.raises(CeligoError, match='1: script "orders"'):
        shop.run_line_magic("celigo_restore", "last")
    assert 'script "orders"' in repr(shop.run_line_magic("celigo_restore", "1"))
    assert "// mine" in ws.cell("orders")


def test_overwrite_replaces_what_a_save_refuses_to(shop):
    other = Workspace()
    other.add({"scripts": [{"name": "theirs"}]})
    other.save("out")
    with pytest.raises(CeligoError, match="--overwrite"):
        shop.run_line_magic("celigo_save", "out")
    report = shop.run_line_magic("celigo_save", "out --overwrite")
    assert Workspace.load("out").names("scripts") == ["orders"]
    assert Workspace.load(report.backup).names("scripts") == ["theirs"] and 'script "theirs"' in repr(report)


def test_a_path_can_be_a_variable(shop, tmp_path):
    shop.run_cell("target = 'my copy.zip'\n%celigo_save target").raise_error()
    assert by_id(Workspace.load(tmp_path / "my copy.zip").documents()) == by_id(documents())


@pytest.mark.parametrize(
    ("line", "completed"),
    [
        ("%celigo_load sho", "%celigo_load shop.zip"),
        ("%celigo_save ./sho", "%celigo_save ./shop.zip"),
        ("%celigo_edit Ord", '%celigo_edit "Order sync"'),
        ("%celigo_pull Shop --region e", "%celigo_pull Shop --region eu"),
    ],
)
def test_tab_completes(shop, line, completed):
    with provisionalcompleter():
        assert [line[: each.start] + each.text for each in shop.Completer.completions(line, len(line))] == [completed]

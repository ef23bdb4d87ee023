import pytest
from IPython.core.completer import provisionalcompleter

from celigo_nb import CeligoError, ScriptError, Workspace
from tests.support.flows import branched, by_script, define, ids, into, linear, rows

KEEP = "const filter = o => o.record.id > %d\n"


@pytest.fixture
def file(ws, tmp_path):
    (path := tmp_path / "hooks.js").write_text(KEEP % 0)
    ws.define_script("mine", path=path)
    define(ws, linear({"filter": "mine.filter"}))
    return path


def test_an_edit_reaches_runs_saves_and_changes(ws, file, tmp_path):
    runs = ws.run("f", rows(3)), ws.run_hook("filter", script="mine", data=rows(3))
    assert [run.stale for run in runs] == [[], []]
    file.write_text(KEEP % 2)
    assert [run.stale for run in runs] == [['script "mine"']] * 2
    assert ids(ws.run("f", rows(3)).sent()) == [3]
    file.write_text(KEEP % 7)
    assert "> 7" in repr(ws.changes())
    file.write_text(KEEP % 8)
    ws.save(tmp_path / "saved")
    assert "> 8" in Workspace.load(tmp_path / "saved").cell("mine")


def test_a_retry_runs_the_mended_file_and_errors_have_its_lines(ws, file):
    file.write_bytes(b"\xef\xbb\xbf// one\r\nfunction filter(o) {\r\n  return o.record.a.b\r\n}\r\n")
    run = ws.run("f", rows(1))
    assert list(run.errors["location"]) == ["mine:3"]
    assert list(ws.run_hook("filter", script="mine", data=rows(1)).errors["location"]) == ["mine:3"]
    file.write_text(KEEP % 0)
    assert ids(ws.retry(run).sent()) == [1]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: path.unlink(), "hooks.js: no such file"),
        (lambda path: path.write_text("\n\nconst = 1"), "hooks.js, line 3"),
        (lambda path: path.write_text("a", encoding="utf-16"), "hooks.js: it is not UTF-8"),
    ],
)
def test_a_missing_or_broken_file_stops_only_what_uses_it(ws, file, tmp_path, damage, words):
    run = ws.run("f", rows(1))
    ws.define_flow("other", "{pageGenerators: [export: {name: a}], pageProcessors: [import: {name: b}]}")
    damage(file)
    assert run.stale and not ws.lint("f").clean and words in " ".join(ws.lint().df["message"])
    for use in (
        lambda: ws.run("f", rows(1)),
        lambda: ws.run_hook("filter", script="mine", data=rows(1)),
        lambda: ws.save(tmp_path / "saved"),
        lambda: ws.define_script("new", path=file),
        ws.changes,
    ):
        with pytest.raises(ScriptError, match=words):
            use()
    assert (ws.names("scripts"), ids(ws.run("other", rows(1)).sent())) == (["mine"], [1])
    file.write_text(KEEP % 0)
    assert not run.stale


def test_a_script_that_is_replaced_lets_go_of_its_file(ws, file):
    script = ws.documents()["scripts"][0]
    ws.add({"scripts": [script]})
    with pytest.warns(UserWarning, match="no longer read from"):
        ws.add({"scripts": [script | {"content": KEEP % 1}]})
    file.write_text(KEEP % 9)
    assert ids(ws.run("f", rows(2)).sent()) == [2]


def test_the_routing_lab_reads_the_file_and_never_overrides_it(ws, file):
    file.write_text("const branching = o => [0]\n")
    branches = [{"name": name, "pageProcessors": [into(name)]} for name in "ab"]
    run = define(ws, branched(branches, **by_script("mine.branching"))).run("f", rows(2))
    file.write_text("const branching = o => [1]\n")
    lab = ws.route(run)
    assert ids(lab.records("b")) == [1, 2]
    lab.set_script("const branching = o => []")
    with pytest.raises(CeligoError, match="lives in"):
        lab.apply()


def test_the_magics_name_a_file_and_a_script(bare_shell, ws, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hooks.js").write_text(KEEP % 1)
    bare_shell.user_ns["orders"] = rows(2)
    bare_shell.run_cell("%load_ext celigo_nb\n%celigo_script mine --file hooks.js").raise_error()
    monkeypatch.chdir(tmp_path.parent)
    bare_shell.run_cell(ws.cell("mine")).raise_error()
    assert ids(bare_shell.run_cell("%celigo_hook filter orders --script mine").result.sent()) == [2]
    for cell in ("%celigo_script mine", f"%%celigo_hook filter orders --script mine\n{KEEP % 0}"):
        assert "not both" in str(bare_shell.run_cell(cell).error_in_exec)
    bare_shell.run_cell(f"%%celigo_script mine\n{KEEP % 0}").raise_error()
    assert "no longer read from hooks.js" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("%celigo_script mine --file h", "hooks.js"),
        ("%celigo_hook filter --script m", "mine"),
        ("%celigo_hook filter --options in", "input.json"),
    ],
)
def test_files_and_scripts_are_completed(bare_shell, file, monkeypatch, line, offered):
    monkeypatch.chdir(file.parent)
    file.with_name("input.json").touch()
    bare_shell.run_cell("%load_ext celigo_nb")
    with provisionalcompleter():
        assert [each.text for each in bare_shell.Completer.completions(line, len(line))] == [offered]

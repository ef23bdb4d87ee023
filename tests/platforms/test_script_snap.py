"""What holds for a Script Snap in every language."""

import signal

import psutil
import pytest

from celigo_nb import CeligoError, ScriptError, ScriptSnap
from celigo_nb.display.notebook import ProgressBar
from tests.support.flows import assert_balanced, codes, ids, rows
from tests.support.timing import SHORT_LIMIT

# The body of the loop is on line 3 of each.
FRAMES = {
    "javascript": "var hook = new com.snaplogic.scripting.language.ScriptHook({execute: function () {\n"
    "while (input.hasNext()) { var doc = input.next();\n%s\n}}, cleanup: function () { log.info('done') }})",
    "python": "def each(doc):\n    global _\n    %s\nclass Hook:\n    def execute(self):\n"
    "        while input.hasNext(): each(input.next())\n    def cleanup(self): log.info('done')\nhook = Hook()",
    "ruby": "class Hook\ndef each(doc)\n%s\nend\ndef execute; each(input.next) while input.hasNext; end\n"
    "def cleanup; log.info('done'); end\nend\n$hook = Hook.new",
}


def by_language(javascript, python, ruby):
    return pytest.mark.parametrize(("language", "body"), list(zip(FRAMES, (javascript, python, ruby), strict=True)))


def run(language, body, data, settings=None, **options):
    result = ScriptSnap(FRAMES[language] % body, language=language, name="snap", **settings or {}).run(data, **options)
    assert_balanced(result)
    return result


@by_language(
    "if (doc.id == 2) error.write(doc, {reason: 'two'}); else if (doc.id != 3) output.write(doc, doc)",
    "doc['id'] != 3 and (error.write(doc, {'reason': 'two'}) if doc['id'] == 2 else output.write(doc, doc))",
    "doc['id'] == 2 ? error.write(doc, {reason: 'two'}) : (output.write(doc, doc) if doc['id'] != 3)",
)
def test_each_document_is_written_failed_or_dropped(language, body):
    result = run(language, body, rows(4), ultra=True)
    assert (result.status, ids(result.output()), sorted(codes(result))) == ("completed", [1, 4], [])
    assert result.errors[["trace_key", "message", "retry_data"]].values.tolist() == [["2", "two", {"reason": "two"}]]
    assert list(result.dropped["trace_key"]) == ["3"]
    assert result.counts.loc["snap", ["success", "errors"]].tolist() == [2, 1]


@by_language("output.write(new java.util.HashMap())", "output.write({})", "output.write({})")
def test_a_write_of_one_argument_has_no_lineage_which_matters_to_ultra(language, body):
    ordinary, ultra = run(language, body, rows(2)), run(language, body, rows(2), ultra=True)
    assert (len(ordinary.output()), len(ordinary.dropped), sorted(codes(ordinary))) == (2, 0, [])
    assert ordinary.trace(1)["outcome"].iloc[-1] == "unknown"
    assert ultra.findings[["code", "records"]].values.tolist() == [["snap-write-without-lineage", 2]]


@by_language(
    "if (doc.id == 2) throw new Error('bad'); output.write(doc, doc)",
    "assert doc['id'] != 2, 'bad'; output.write(doc, doc)",
    "raise 'bad' if doc['id'] == 2; output.write(doc, doc)",
)
def test_an_uncaught_exception_goes_to_the_error_view_and_cleanup_still_runs(language, body):
    result = run(language, body, rows(4))
    assert result.errors[["trace_key", "location"]].values.tolist() == [["2", "snap:3"]]
    assert "bad" in result.errors["message"].iloc[0]
    assert (ids(result.output()), list(result.dropped["trace_key"])) == ([1], ["3", "4"])
    assert (list(result.logs["message"]), sorted(codes(result))) == (["done"], ["snap-documents-unread"])


@by_language(
    "output.write(doc, doc); while (doc.id == 2);",
    "output.write(doc, doc)\n    while doc['id'] == 2: pass",
    "output.write(doc, doc); loop {} if doc['id'] == 2",
)
def test_the_time_limit_is_for_each_document_and_keeps_what_was_written(language, body):
    result = run(language, body, rows(3), {"time_limit": SHORT_LIMIT})
    assert (result.status, ids(result.output()), list(result.dropped["trace_key"])) == ("failed", [1, 2], ["3"])
    assert result.errors[["trace_key", "message"]].values.tolist() == [
        ["2", "script did not terminate within time limit"]
    ]


@by_language(
    "for (var all = []; ; ) all.push(new Uint8Array(1e7).fill(1))",
    "[b'x' * 10**7 for _ in range(100)]; __import__('time').sleep(60)",
    "all = Array.new(100) { 'x' * 10**7 }; sleep 60",
)
def test_the_memory_limit(language, body):
    result = run(language, body, rows(1), {"memory_limit": 300 * 1024**2, "time_limit": 60})
    assert "memory limit of 300 MB" in result.errors["message"].iloc[0]


# JavaScript's journal is sent only when it fills, which the long line sees to.
@by_language("log.info('x'.repeat(3e5)); while (true);", "while True: pass", "loop {}")
def test_an_interrupt_accounts_for_every_document_and_leaves_no_process(language, body, current_ws, monkeypatch):
    sent = []

    def interrupt_once_reading(bar, taken):
        if taken and not sent:
            sent.append(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)

    snap = ScriptSnap(FRAMES[language] % body, language=language, time_limit=60, workspace=current_ws)
    before = set(psutil.Process().children())
    monkeypatch.setattr(ProgressBar, "update", interrupt_once_reading)
    with pytest.raises(KeyboardInterrupt):
        snap.run(rows(3))
    assert (current_ws.last_run.status, len(current_ws.last_run.dropped)) == ("canceled", 3)
    assert snap.last_run is current_ws.last_run
    assert set(psutil.Process().children()) <= before


@by_language("log.info($_limit + $_on)", "log.info(_limit + _on)", "log.info($_limit + $_on)")
def test_a_script_file_is_chosen_by_parameters_which_are_text(language, body, tmp_path):
    name = {"javascript": "a.js", "python": "a.py", "ruby": "a.rb"}[language]
    (tmp_path / name).write_text(FRAMES[language] % body, encoding="utf-8-sig", newline="\r\n")
    parameters = {"folder": tmp_path, "limit": 5, "on": True}
    for file in (tmp_path / name, "_folder + '/' + $script"):
        assert ScriptSnap(file=file).run([{"script": name}], parameters=parameters).logs["message"][0] == "5true"


def test_a_script_file_that_cannot_be_had_is_named(tmp_path):
    with pytest.raises(CeligoError, match=r'pipeline parameter "scrpt". Did you mean "script"'):
        ScriptSnap(file="_scrpt").run(parameters={"script": "a.js"})
    with pytest.raises(CeligoError, match=r"none.js\" cannot be read"):
        ScriptSnap(file=tmp_path / "none.js").run()
    (tmp_path / "old.js").write_bytes(b"// one\n// caf\xe9")
    with pytest.raises(CeligoError, match="line 2: it is not UTF-8"):
        ScriptSnap(file=tmp_path / "old.js").run()


@pytest.mark.parametrize("language", FRAMES)
def test_a_missing_hook_and_a_syntax_error_are_named_with_their_lines(language):
    with pytest.raises(ScriptError, match=r"line 2: It sets no global `hook`"):
        ScriptSnap("a = 1\nHook = 2\nb = 3", language=language).run()
    with pytest.raises(ScriptError, match=r"line 2: Its `hook` has no execute"):
        ScriptSnap("a = 1\nhook = 2\nb = 3", language=language).run()
    with pytest.raises(ScriptError, match=r"line 3: SyntaxError"):
        run(language, "a = = 1", rows(1))


@pytest.mark.parametrize(
    ("mode", "validate", "written", "ignored"),
    [
        ("Validate & Execute", True, 50, 0),
        ("validate_and_execute", False, 70, 0),
        ("execute_only", True, 0, 50),
        ("Execute only", False, 70, 0),
        ("disabled", False, 0, 70),
    ],
)
def test_modes(mode, validate, written, ignored):
    result = run("javascript", "output.write(doc, doc)", rows(70), {"mode": mode}, validate=validate)
    assert (len(result.output()), len(result.ignored)) == (written, ignored)


def test_without_ruby_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CeligoError, match="needs `ruby` on the PATH"):
        ScriptSnap("", language="ruby").run()


def test_a_child_that_dies_fails_the_document_in_hand_and_never_sees_the_api_token(monkeypatch):
    monkeypatch.setenv("CELIGO_API_TOKEN", "secret")
    result = run("python", "import os; log.info(os.environ.get('CELIGO_API_TOKEN', 'none')); os._exit(3)", rows(2))
    assert (result.status, list(result.logs["message"])) == ("failed", ["none"])
    assert "exit code 3" in result.errors["message"].iloc[0]

import json

import pandas as pd
import pytest

from celigo_nb import DataError
from celigo_nb.commands.cli import main
from tests.support.flows import define, into, linear, rows

SCRIPT = """
import api from 'integrator-api'
const preMap = o => o.data.map(r => ({ data: { ...r, test: o.testMode } }))
const postMap = o => o.postMapData.map((r, at) => ({ data: { ...r, was: o.preMapData[at].id } }))
const postSubmit = o => o.responseData.map(r => ({ ...r, seen: true }))
const merge = o => o.postResponseMapData.map((r, at) => ({ ...r, made: o.responseData[at].id }))
const asks = o => (api.exports.run({ _id: 'x' }), o.record)
"""


def wrapped(*records, **fields):
    return [{"record": each, "errors": [], "traceKey": str(n), **fields} for n, each in enumerate(records, 1)]


def stage(name, given, made, errors=None):
    return {"name": name, "input": given, "output": made, "errors": errors}


@pytest.fixture
def verify(ws, tmp_path):
    hooks = {name: f"s.{name}" for name in ("preMap", "postMap", "postSubmit")}
    step = into("dst", {"hooks": {"postResponseMap": "s.merge"}}, hooks=hooks, mappings={"ref": "$.id"})
    define(ws, linear({"filter": "id > 1", "transform": "s.asks"}, step), SCRIPT)

    def check(step, *stages):
        (tmp_path / f"{step}.json").write_text(json.dumps({"stages": stages}))
        return ws.verify("f", tmp_path)

    return check


@pytest.mark.parametrize(
    ("made", "differences"),
    [
        (wrapped({"id": 1}, isIgnored=True) + wrapped(*rows(2))[1:], []),
        (wrapped(*rows(2))[1:], []),
        ([{"id": 2}], []),
        (wrapped(*rows(2)), [["1", "(outcome)", "passed", "ignored"]]),
        ([], [["2", "(outcome)", "absent", "passed"]]),
    ],
)
def test_a_filter_is_compared_however_it_shows_what_it_left_out(verify, made, differences):
    verdict = verify("src", stage("outputFilter", wrapped(*rows(2)), made))
    assert (verdict.matches, verdict.df.iloc[:, 2:].to_numpy().tolist()) == (not differences, differences)


def test_hooks_get_what_the_capture_holds(verify):
    response = {"statusCode": 200, "errors": []}
    verdict = verify(
        "dst",
        stage("preMapHook", wrapped({"id": 1}), wrapped({"id": 1, "test": True})),
        stage("mapping", wrapped({"id": 7}), wrapped({"ref": "7"})),
        stage("postMapHook", wrapped({"ref": "7"}), wrapped({"ref": "7", "was": 7})),
        stage("postSubmitHook", wrapped(response), wrapped(response | {"seen": True})),
    )
    assert list(verdict.stages["result"]) == ["agreed"] * 4 + ["not compared"] * 2
    assert verdict.matches and has_reason(verdict, "postResponseMap", "does not have this stage")


def has_reason(verdict, name, words):
    return words in verdict.stages.set_index("stage").loc[name, "reason"]


def test_an_option_that_the_capture_lacks_matters_only_if_it_is_read(verify, ws):
    ws.define_script("s", SCRIPT.replace("made: o.responseData[at].id", "...{ ...o }.nothing"))
    assert verify("dst", stage("postResponseMapHook", wrapped({"id": 1}), wrapped({"id": 1}))).matches


@pytest.mark.parametrize("test", [False, True])
def test_a_log_has_a_hooks_options(verify, test):
    options, record = [{"data": rows(1), "testMode": False}], {"id": 1, "test": test}
    for made in (wrapped(record), [{"data": record}], [[{"data": record}]]):
        assert verify("dst", stage("preMapHook", options, made)).matches != test


@pytest.mark.parametrize(
    ("step", "captured", "words"),
    [
        ("dst", stage("request", [{}], [{}]), "call to the application"),
        ("dst", stage("novel", [{}], [{}]), "No stage here"),
        ("dst", stage("mapping", None, []), "no input"),
        ("dst", stage("mapping", wrapped({}), None), "no output"),
        ("dst", stage("mapping", ["text"], ["text"]), "no records"),
        ("dst", stage("inputFilter", wrapped({}), wrapped({})), "no such stage here"),
        ("dst", stage("postMapHook", wrapped({}), wrapped({})), "options.preMapData"),
        ("dst", stage("postResponseMapHook", wrapped({}, {}), wrapped({}, {})), "options.responseData"),
        ("src", stage("transform", wrapped({}), wrapped({})), "exports.run"),
    ],
)
def test_what_cannot_be_compared_says_why_and_does_not_match(verify, ws, step, captured, words):
    verdict = verify(step, captured)
    assert has_reason(verdict, captured["name"], words)
    assert (verdict.matches, len(verdict.df), ws.last_run) == (False, 0, None)


def test_a_stage_that_only_the_platform_has_differs(verify):
    verdict = verify("dst", stage("inputFilter", wrapped({}), wrapped({}, isIgnored=True)))
    assert verdict.df.iloc[0, 3:].tolist() == ["(outcome)", "ignored", "passed"]


def test_records_show_only_when_asked_for(verify, ws, tmp_path, capsys):
    made = wrapped({"ref": "Ada Byron", "ada@example.com": 1, "password": "hunter2-hunter2"}, traceKey="key-of-ada")
    verdict = verify("dst", stage("mapping", wrapped({"id": 1}, traceKey="key-of-ada"), made))
    assert verdict.df.iloc[1, 3:5].tolist() == ['["ada@example.com"]', 1] and verdict.df["here"][1] is pd.NA
    ws.save(tmp_path / "documents")
    command = ["verify", str(tmp_path / "documents"), "f", str(tmp_path)]
    assert main(command) == 1
    shown = capsys.readouterr().out + verdict._repr_html_()
    assert "ref" in shown and "ada" not in shown.lower()
    main([*command, "--values"])
    shown = capsys.readouterr().out + repr(verdict.df)
    assert "Ada Byron" in shown and "hunter2" not in shown
    verify("dst", stage("mapping", wrapped({"id": 1}), wrapped({"ref": "1"})))
    assert (main(command), main([*command[:3], str(tmp_path / "nowhere")])) == (0, 2)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("notes.txt", "", "no .json file"),
        ("dts.json", '{"stages": []}', 'Did you mean "dst"'),
        ("dst.json", "{\n oops", "line 2"),
        ("dst.json", "[]", "no list of stages"),
        ("dst.json", '{"stages": [3]}', r"stages\[0\]"),
    ],
)
def test_a_bad_capture_is_refused(ws, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=words):
        define(ws, linear()).verify("f", tmp_path)

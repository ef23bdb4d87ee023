import json

import pytest

from celigo_nb import CeligoError, DataError
from celigo_nb.flows.hook_points import HOOK_POINTS
from tests.support.flows import assert_balanced, rows

OWN = {
    "preParse": {"preParseData": "id,n\n1,2\n", "fileMeta": {"fileName": "a.csv"}},
    "transform": {"record": {"id": 1}},
    "filter": {"record": [{"id": 1}], "pageIndex": 7},
    "preSavePage": {"data": rows(30), "errors": [], "pageIndex": 4},
    "branching": {"record": {"id": 1}},
    "inputFilter": {"record": {"id": 1}},
    "preMap": {"data": rows(30)},
    "postMap": {"preMapData": rows(2), "postMapData": [{"x": 1}, {"x": 2}]},
    "postSubmit": {"preMapData": rows(1), "postMapData": [{"x": 1}], "responseData": [{"statusCode": 201, "id": "z"}]},
    "postResponseMap": {"postResponseMapData": rows(2), "responseData": [{"statusCode": 422}, {"id": "z"}]},
    "postAggregate": {"postAggregateData": {"success": False, "code": "full"}},
    "handleRequest": {"method": "PUT"},
    "contentBasedFlowRouter": {"rawMessageBody": "ISA*00"},
}


@pytest.mark.parametrize("hook", HOOK_POINTS)
def test_every_hook_gets_exactly_the_options_once(ws, hook):
    options = {"unheardOf": [None, True], **OWN[hook], "settings": {"flow": {"a": 1}}}
    report = "console.log(JSON.stringify([Object.keys(options), options]))"
    run = ws.run_hook(hook, f"function f(options) {{ {report}; {HOOK_POINTS[hook].example} }}", options=options)
    assert [json.loads(line) for line in run.logs["message"] if line != "false"] == [[list(options), options]]
    assert (run.status, len(run.errors)) == ("completed", 0)
    assert "unheardOf" in repr(run)
    assert_balanced(run)


@pytest.mark.parametrize("hook", sorted(HOOK_POINTS.keys() - {"filter", "inputFilter", "postAggregate"}))
def test_a_wrong_result_is_judged(ws, hook):
    assert len(ws.run_hook(hook, "const f = () => 5", options=OWN[hook]).errors)


def test_a_mapped_record_fails_as_the_record_that_it_came_from(ws):
    code = "const f = o => o.postMapData.map(r => r.x == 1 ? { data: r } : { errors: [{ code: 'c', message: 'm' }] })"
    run = ws.run_hook("postMap", code, options=OWN["postMap"])
    assert (list(run.sent()), list(run.errors["retry_data"])) == ([{"x": 1}], [{"id": 2}])
    assert "postMap" in repr(run.why(2))


def test_responses_fail_their_records_unless_the_hook_overrules_them(ws):
    refusal = {"statusCode": 422, "errors": [{"code": "dup", "message": "exists"}]}
    options = {"postMapData": rows(3), "responseData": [refusal, {"statusCode": 200}, refusal]}
    code = "const f = o => o.responseData.map((r, at) => at ? r : { ...r, errors: [], ignored: true })"
    run = ws.run_hook("postSubmit", code, options=options)
    assert (list(run.ignored["trace_key"]), list(run.errors["trace_key"])) == (["1"], ["3"])


def test_records_are_followed_through_presavepage(ws):
    options = {"data": [{"n": 1}, {"n": 2}]}
    run = ws.run_hook("preSavePage", "const f = o => ({ data: o.data.slice(1) })", options=options)
    assert list(run.dropped["trace_key"]) == ["#1"]


def test_the_text_that_preparse_returns_is_parsed(ws):
    code = "const f = o => ({ ...o, preParseData: o.preParseData.replace('2', '3') })"
    assert list(ws.run_hook("preParse", code, options=OWN["preParse"]).sent()) == [{"id": "1", "n": "3"}]


def test_the_record_that_fails_a_page_is_found(ws):
    options = {"postResponseMapData": rows(2), "responseData": [{"_json": {"a": 1}}, {}]}
    run = ws.run_hook("postResponseMap", "const f = o => o.responseData.map(r => ({ a: r._json.a }))", options=options)
    assert 'throws on "2" alone' in " ".join(run.diagnose()["message"])


def test_options_come_from_text_a_file_or_a_variable(bare_shell, current_ws, tmp_path):
    options, code = {"record": {"id": 4}}, "const f = o => ({ twice: o.record.id * 2 })"
    (path := tmp_path / "in put.json").write_text(json.dumps(options), encoding="utf-16")
    assert list(current_ws.run_hook("transform", code, options=json.dumps(options)).sent()) == [{"twice": 8}]
    bare_shell.user_ns["copied"] = options
    bare_shell.run_cell("%load_ext celigo_nb")
    for word in ("copied", f'"{path}"'):
        run = bare_shell.run_cell(f"%%celigo_hook transform --options {word}\n{code}").result
        assert list(run.sent()) == [{"twice": 8}]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "DATA is missing"),
        ({"options": '{"data": [{"n": 1e999}]}'}, "infinite number"),
        ({"options": {"record": {}}}, "options.data to be an array. These would suit transform"),
        ({"options": {"data": []}}, "is empty"),
        ({"options": {"data": [{}, 3]}}, r"data\[1\]"),
        ({"options": [{}]}, "not list"),
        ({"options": "{\n oops"}, "line 2"),
        ({"options": "nowhere.json"}, "nowhere.json cannot be read"),
        ({"options": {"data": [{}]}, "data": [{}], "settings": {}}, "leave out data and settings"),
    ],
)
def test_bad_options_are_refused(ws, arguments, words):
    with pytest.raises(CeligoError, match=words):
        ws.run_hook("preMap", "const f = o => []", **arguments)


def test_options_given_as_data_are_told_from_records(ws, tmp_path):
    options, code = {"data": rows(1), "_importId": "i"}, "const f = o => o.data.map(data => ({ data }))"
    (tmp_path / "input.json").write_text(json.dumps(options))
    for data in (options, [options], tmp_path / "input.json", {"record": {"id": 1}}):
        with pytest.raises(DataError, match="options="):
            ws.run_hook("preMap", code, data)
    for record in ({"data": rows(1)}, {"record": {"id": 1}}, {"id": 1, "data": [], "settings": {}}):
        assert list(ws.run_hook("preMap", code, [record]).sent()) == [record]
        assert list(ws.run_hook("filter", "const f = o => true", [record]).sent()) == [record]


def test_a_long_number_in_copied_options_keeps_its_digits(ws):
    code = "const preMap = options => options.data.map(data => ({ data }))"
    run = ws.run_hook("preMap", code, options='{"data": [{"id": 9007199254740993}]}')
    assert run.sent() == [{"id": "9007199254740993"}] and "unsafe-integer" in run.findings["code"].tolist()

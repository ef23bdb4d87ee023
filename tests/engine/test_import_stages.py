"""An import's hooks, its responses, and what goes on to the next step."""

import pytest

from celigo_nb import Response
from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear, rows


def imported(ws, point, body, records, respond=None, entry=None, **fields):
    hooks = {"hooks": {point: "s.hook"}}
    step = (
        into("dst", {**(entry or {}), **hooks}, **fields)
        if point == "postResponseMap"
        else into("dst", entry, **hooks, **fields)
    )
    define(ws, linear(None, step, "next"), f"function hook(o) {{ {body} }}")
    run = ws.run("f", records, {"dst": respond} if respond else None)
    assert_balanced(run)
    return run


def refuse_second(record):
    return Response(409, {"why": "closed"}, ["no"]) if record["id"] == 2 else {"id": f"E{record['id']}"}


def test_postmap_gets_only_what_premap_passed_aligned(ws):
    script = """const preMap = o => o.data.map(r => r.id === 1 ? {} : { data: { id: r.id * 10 } })
    const postMap = o => o.postMapData.map((r, i) => ({ data: { ...r, from: o.preMapData[i].id } }))"""
    step = into("dst", hooks={"preMap": "s.preMap", "postMap": "s.postMap"}, mappings={"ref": "$.id"})
    assert define(ws, linear(None, step), script).run("f", rows(2)).sent() == [{"ref": "20", "from": 20}]


def test_premapdata_and_postmapdata_share_no_objects(ws):
    run = imported(ws, "postMap", "o.preMapData[0].id = 9; return [{ data: o.postMapData[0] }]", rows(1))
    assert run.sent("dst") == run.sent("next") == rows(1)


def test_an_object_kept_by_a_script_cannot_change_a_later_stage(ws):
    script = "let last; function preMap(o) { if (last) last.id = 0; last = o.data[0]; return [{ data: last }] }"
    define(ws, linear({"pageSize": 1}, into("dst", hooks={"preMap": "s.preMap"})), script)
    assert ids(ws.run("f", rows(3)).sent()) == [1, 2, 3]


def test_values_leave_a_script_as_json(ws):
    run = imported(
        ws, "preMap", "return [{ data: { at: new Date(0), gone: undefined, nan: NaN, half: '\\ud83d' } }]", rows(1)
    )
    assert run.sent("dst") == [{"at": "1970-01-01T00:00:00.000Z", "nan": None, "half": "\ud83d"}]
    assert run.sent("dst").df["half"][0] == "\ud83d"


def test_a_record_with_data_and_errors_is_sent_and_goes_no_further(ws):
    run = imported(ws, "preMap", "return [{ data: o.data[0], errors: [{ code: 'c', message: 'm' }] }]", rows(1))
    assert (len(run.sent("dst")), len(run.sent("next")), counts(run, "dst")) == (1, 0, (0, 0, 1))
    assert (list(run.errors["source"]), codes(run)) == (["pre_map_hook"], {"data-and-errors"})


def test_a_record_with_two_errors_counts_once(ws):
    run = imported(ws, "preMap", "return [{ errors: [{ code: 'a' }, { code: 'b' }] }]", rows(1))
    assert (list(run.errors["code"]), counts(run, "dst")) == (["a", "b"], (0, 0, 1))


def test_proceed_on_failure_passes_on_the_record_as_it_entered(ws):
    run = imported(ws, "preMap", "o.data[0].id = 9; throw 'no'", rows(1), entry={"proceedOnFailure": True})
    assert (run.sent("next"), list(run.errors["message"])) == (rows(1), ["no"])


def test_a_step_counts_a_page_whose_records_all_failed_earlier(ws):
    assert imported(ws, "preMap", "throw 1", rows(1)).counts.loc["next"].tolist() == [0, 0, 0, 1]


def test_postsubmit_can_reword_a_destinations_error(ws):
    body = """for (const r of o.responseData) for (const e of r.errors) e.message += ': ' + r._json.why
    return o.responseData"""
    run = imported(ws, "postSubmit", body, rows(2), refuse_second)
    assert run.errors[["stage", "source", "code", "message"]].values.tolist() == [
        ["submit", "application", "409", "no: closed"]
    ]
    assert codes(run) == set()


def test_postsubmit_can_turn_an_error_into_a_success(ws):
    run = imported(ws, "postSubmit", "return o.responseData.map(r => ({ statusCode: 200 }))", rows(2), refuse_second)
    assert (counts(run, "dst"), ids(run.sent("next"))) == ((2, 0, 0), [1, 2])


def test_an_error_that_postsubmit_adds_comes_after_the_write(ws):
    run = imported(ws, "postSubmit", "return [{ ...o.responseData[0], errors: [{ code: 'odd' }] }]", rows(1))
    assert run.errors[["stage", "source"]].values.tolist() == [["postSubmit", "post_submit_hook"]]
    assert codes(run) == {"error-after-write"}


def test_postresponsemap_sees_skipped_records_as_ignored(ws):
    body = "return o.postResponseMapData.map((r, i) => ({ ...r, skipped: o.responseData[i].ignored }))"
    run = imported(
        ws, "postResponseMap", body, rows(2), entry={"responseMapping": {"status": "statusCode"}}, filter="id == 2"
    )
    assert run.sent("next") == [{"id": 1, "skipped": True}, {"id": 2, "status": 200, "skipped": False}]


def test_a_record_that_premap_skips_is_response_mapped(ws):
    run = imported(
        ws, "preMap", "return [{}]", rows(1), entry={"responseMapping": {"skipped": "ignored", "made": "id"}}
    )
    assert run.sent("next") == [{"id": 1, "skipped": True}]


def test_response_mapping_nests_and_merges_objects(ws):
    merge = {"erp": "_json.more", "erp.ids.own": "id", "top": "number", "none": "_json.none"}
    define(ws, linear(None, into("dst", {"responseMapping": merge})))
    run = ws.run(
        "f", [{"erp": {"ids": {"old": 1}}}], {"dst": lambda _: {"id": 5, "number": 6, "more": {"ids": {"new": 2}}}}
    )
    assert run.output() == [{"erp": {"ids": {"old": 1, "new": 2, "own": 5}}, "top": 6}]


def test_saved_mocks_answer_in_turn_unless_something_is_bound(ws):
    source = {"mockOutput": {"page_of_records": [{"record": record} for record in rows(3)]}}
    mock = [{"id": "A"}, {"statusCode": 422, "errors": [{"code": "dup", "message": "m"}]}]
    define(ws, linear(source, into("dst", {"responseMapping": {"made": "id"}}, mockResponse=mock)))
    assert ws.run("f").output() == [{"id": 1, "made": "A"}, {"id": 3, "made": "A"}]
    assert ws.run("f", rows(1), {"dst": lambda _: {"id": "B"}}).output() == [{"id": 1, "made": "B"}]


@pytest.mark.parametrize(
    ("answer", "code", "words"),
    [(Response(500, {"oops": 1}), "500", "oops"), (object(), "responder_error", "type object")],
)
def test_a_responders_bad_answer_fails_its_record(ws, answer, code, words):
    run = define(ws, linear()).run("f", rows(1), {"dst": lambda _: answer})
    assert run.errors["code"][0] == code
    assert words in run.errors["message"][0]


def test_large_and_non_ascii_records_reach_a_responder_and_come_back(ws):
    records = [{"text": "é🙂\ud800x" * 100_000}] * 3
    define(ws, linear(None, into("dst", {"responseMapping": {"echo": "text"}})))
    run = ws.run("f", records, {"dst": lambda record: record})
    assert [record["echo"] for record in run.output()] == [records[0]["text"]] * 3


@pytest.mark.parametrize(("body", "found"), [({"status": "Rejected"}, set()), ({"id": 7}, {"error-after-write"})])
def test_a_rejection_that_post_submit_uncovers_is_no_write_unless_it_has_an_id(ws, body, found):
    code = "const f = ({ responseData }) => responseData.map(each => ({ ...each, statusCode: 422 }))"
    run = ws.run_hook("postSubmit", code, rows(1), responses=lambda _: body)
    assert (len(run.errors), codes(run)) == (1, found)


def test_a_wrapper_from_post_response_map_is_passed_on_with_a_finding(ws):
    wrap = "const f = options => options.postResponseMapData.map(data => ({ data }))"
    run = ws.run_hook("postResponseMap", wrap, rows(2))
    assert (run.output()[0], codes(run)) == ({"data": rows(1)[0]}, {"wrapper-returned"})
    assert "with no wrapper" in repr(run.findings) and "wrapper" not in repr(run.findings[["records"]])
    kept = ws.run_hook("postResponseMap", "const f = options => options.postResponseMapData", run.output())
    assert repr(kept.findings) == "No findings."


@pytest.mark.parametrize("point", ["preMap", "postMap", "postSubmit", "postResponseMap"])
@pytest.mark.parametrize(("body", "records"), [("", [3]), ("return { data: [] }", [3]), ("return []", [])])
def test_a_result_that_is_no_array_fails_its_page_with_a_finding(ws, point, body, records):
    run = ws.run_hook(point, f"function f(options) {{ {body} }}", rows(3), page_size=2)
    assert list(run.errors["code"]) == ["invalid_extension_response"] * 3
    assert list(run.findings.query("code == 'no-array-returned'")["records"]) == records


def test_a_single_hook_can_have_a_mapping(ws):
    mappings = {"text": "$.id", "number": {"extract": "$.id", "dataType": "number"}}
    code = "const f = options => options.postMapData.map(data => ({ data }))"
    assert ws.run_hook("postMap", code, rows(1), mappings=mappings).sent() == [{"text": "1", "number": 1}]

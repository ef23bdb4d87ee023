"""What an HTTP step makes of a response's body, and what becomes of a failed record that goes on."""

import html

import pytest

from celigo_nb import CeligoError, DataError, DocumentError, Response
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from tests.support.flows import FIRST_MATCH, assert_balanced, codes, counts, define, ids, into, linear, rows

POST = {"method": ["POST"], "relativeURI": ["/orders"]}
ONWARD = {"proceedOnFailure": True, "responseMapping": {"erp": "id", "status": "statusCode", "why": "errors.0.code"}}
OK = {"successPath": ["ok"], "successValues": [["true", "1"]]}
REFUSED = {"failPath": ["state"], "failValues": [["refused"]], "errorPath": "errors[0].text"}
NUMBERED = {"resourceIdPath": ["order.no"]}


def answered(ws, answer, rules, script=None, records=None, entry=ONWARD, **fields):
    step = into("dst", entry, **{"http": POST | {"response": rules}} | fields)
    run = define(ws, linear(None, step, "next"), script).run("f", records or rows(1), {"dst": lambda _: answer})
    assert_balanced(run)
    return run


def faults(run):
    return [tuple(each) for each in run.errors[["code", "message"]].values]


@pytest.mark.parametrize(
    ("rules", "body", "code"),
    [
        (OK, {"ok": True}, None),
        (OK, {"ok": 1}, None),
        (OK, {"ok": "True"}, "response_failure"),
        (OK, {}, "response_failure"),
        (OK, "plain text", "response_failure"),
        ({"successPath": ["ok"]}, {"ok": False}, None),
        ({"successPath": ["ok"], "successValues": [[]]}, {"ok": None}, "response_failure"),
        (REFUSED, {"state": "done"}, None),
        (REFUSED, {"state": "refused"}, "200"),
        ({"failPath": ["errors"]}, {"errors": []}, None),
        ({"failPath": ["errors[0].text"]}, {"errors": [{"text": "no"}]}, "200"),
        (NUMBERED, {"order": {"no": 0}}, None),
        (NUMBERED, {"id": 5, "order": {"no": ""}}, "missing_id"),
        (NUMBERED, None, "missing_id"),
        (OK | REFUSED | NUMBERED, {"state": "refused"}, "200"),
        (OK | REFUSED | NUMBERED, {}, "response_failure"),
        ({"successPath": [None], "resourceIdPath": [""], "failValues": [None]}, {}, None),
    ],
)
def test_which_rule_fails_a_body(ws, rules, body, code):
    run = answered(ws, body, rules)
    (record,) = run.sent("next")
    assert (record.get("why"), record["status"]) == (code, 422 if code else 200)
    assert list(run.errors["source"]) == ["application"] * bool(code)
    assert run.responses("dst")[["status", "errors", "body"]].values.tolist() == [
        [200, [], {} if body is None else body]
    ]


@pytest.mark.parametrize(
    ("rules", "answer", "code", "message"),
    [
        (
            OK,
            {"ok": 0},
            "response_failure",
            'response failed using path: "ok". Value found: "0". Response body: {"ok":0}',
        ),
        (REFUSED, Response(201, {"state": "refused", "errors": [{"text": "Closed"}]}), "201", "Closed"),
        (REFUSED, {"state": "refused"}, "200", '{"state":"refused"}'),
        (REFUSED | OK, Response(400, {"errors": [{"text": "Closed"}]}), "400", "Closed"),
        (NUMBERED, {"a": 1}, "missing_id", 'could not extract id using path: "order.no". Response body: {"a":1}'),
        (NUMBERED, Response(200, errors=["Its own"]), "200", "Its own"),
    ],
)
def test_messages(ws, rules, answer, code, message):
    assert faults(answered(ws, answer, rules)) == [(code, message)]


@pytest.mark.parametrize(
    ("rules", "body", "found"),
    [
        ({}, {"_id": "b"}, "b"),
        ({}, {"_id": "b", "id": "a"}, "a"),
        ({}, {}, None),
        (NUMBERED, {"id": "a", "order": {"no": "N"}}, "N"),
        ({"resourcePath": ["orders"], "resourceIdPath": ["no"]}, {"orders": [{"no": "N"}]}, "N"),
        ({"resourcePath": ["orders"], "resourceIdPath": ["no"]}, {"no": "N"}, "N"),
        ({"resourcePath": ["order"]}, {"id": "request", "order": {"id": "N"}}, "N"),
    ],
)
def test_the_id(ws, rules, body, found):
    run = answered(ws, body, rules)
    assert (run.sent("next")[0].get("erp"), faults(run)) == (found, [])


def test_each_request_of_a_composite_import_has_its_own_rules(ws):
    response = {"resourceIdPath": [None, "no"], "successPath": ["ok", None], "successValues": [["yes"], None]}
    http = {"method": ["PUT", "POST"], "relativeURI": ["/a", "/b"], "existingExtract": "old", "response": response}
    run = answered(ws, {}, None, records=[{"id": 1}, {"id": 2, "old": 7}], http=http)
    assert [each["why"] for each in run.sent("next")] == ["missing_id", "response_failure"]


@pytest.mark.parametrize(
    ("body", "code"), [({"ok": "y", "no": 1}, None), ({}, "response_failure"), ({"ok": "y"}, "missing_id")]
)
def test_the_legacy_rest_shape(ws, body, code):
    rest = POST | {"successPath": ["ok"], "successValues": ["y"], "responseIdPath": ["no"]}
    run = answered(ws, body, None, adaptorType="RESTImport", rest=rest, http={})
    assert run.sent("next")[0].get("why") == code


@pytest.mark.parametrize("mock", [None, [{"id": "m", "_json": {"ok": False}}]])
def test_rules_do_not_judge_a_mock_or_the_placeholder(ws, mock):
    define(ws, linear(None, into("dst", http=POST | {"response": OK | NUMBERED}, mockResponse=mock)))
    assert counts(ws.run("f", rows(1)), "dst") == (1, 0, 0)


def test_rules_that_cannot_be_used_are_named(ws):
    run = answered(ws, {}, {"resourceIdPath": ["/order/no"]})
    assert (faults(run), codes(run)) == ([], {"not-simulated"})
    with pytest.raises(DocumentError, match=r"http\.response\.successPath"):
        answered(ws, {}, {"successPath": {"a": 1}})


def reviewing(change):
    return {
        "script": f"const f = o => o.responseData.map(r => ({{ ...r, ...{change} }}))",
        "hooks": {"postSubmit": "s.f"},
    }


@pytest.mark.parametrize(
    "review", [{}, reviewing("{ errors: [{ message: 'Reworded' }] }"), reviewing("{ errors: [], ignored: true }")]
)
@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (OK, 'successPath "ok" judged its body a failure'),
        (REFUSED, 'failPath "state" judged its body a failure'),
        (NUMBERED, 'resourceIdPath "order.no" found no id in its body. The record was probably written'),
    ],
)
def test_why_and_the_timeline_name_the_rule_whatever_postsubmit_does(ws, rules, words, review):
    run = answered(ws, {"state": "refused"}, rules, **review)
    for told in (run.why(1), run.trace(1)._repr_html_()):
        assert f"The response had status 200, but {words}." in " ".join(html.unescape(str(told)).split())


def test_why_names_the_rules_that_a_body_passed(ws):
    assert 'Its body passed successPath "ok".' in " ".join(str(answered(ws, {"ok": 1}, OK).why(1)).split())


@pytest.mark.parametrize("review", [{}, reviewing("{ errors: [{ message: 'Reworded' }] }")])
@pytest.mark.parametrize(("rules", "written"), [(OK, False), (REFUSED, False), (NUMBERED, True)])
def test_only_a_record_without_its_id_counts_as_written(ws, rules, written, review):
    run = answered(ws, {"state": "refused"}, rules, entry=None, **review)
    assert (list(ws.open_errors()["needs_resend"]), codes(run)) == ([written], {"id-not-found"} if written else set())
    assert (counts(run, "dst"), len(run.errors), run.retries) == ((0, 0, 1), 1, [])
    if written:
        with pytest.raises(CeligoError, match="resend"):
            ws.retry(run)


def test_a_later_run_that_lost_the_id_has_delivered_the_record(ws):
    flow = linear(None, into("dst", http=POST | {"response": NUMBERED})) | {"autoResolveMatchingTraceKeys": False}
    for answer in (Response(422), {}):
        define(ws, flow).run("f", rows(1), {"dst": lambda _, answer=answer: answer})
    assert list(ws.open_errors()["needs_resend"]) == [True, True]


def test_a_pinned_case_is_judged_again_by_the_rules_as_they_are(ws, tmp_path):
    answered(ws, {"ok": False}, OK).pin(tmp_path / "case.json")
    assert not replay(read_case(tmp_path / "case.json"), ws._state)
    answered(ws, {}, {})
    assert replay(read_case(tmp_path / "case.json"), ws._state)


def test_a_response_transform_reads_what_postsubmit_mended(ws):
    script = """const t = o => ({ number: o.record.no })
    const f = o => o.responseData.map(r => ({ statusCode: 200, _json: { no: r._json.old } }))"""
    entry = {"responseMapping": {"n": "number", "gone": "no"}}
    fields = {"responseTransform": "s.t", "hooks": {"postSubmit": "s.f"}}
    run = answered(ws, Response(409, {"old": 7}), {}, script, entry=entry, **fields)
    assert run.sent("next") == [{"id": 1, "n": 7}]
    assert list(run.trace(1)["stage"])[-5:-1] == ["submit", "postSubmit", "responseTransform", "responseMapping"]


def looked_up(ws, answer, rules=None):
    mapping = {"found": "data", "status": "statusCode", "why": "errors.0.code"}
    lookup = {"name": "who", "http": {"response": rules or {}}}
    define(ws, linear(None, {"lookup": lookup, "proceedOnFailure": True, "responseMapping": mapping}, "dst"))
    assert_balanced(run := ws.run("f", {"src": rows(1), "who": lambda _: answer}))
    return run


LISTED = {"resourcePath": "people", "successPath": "ok", "successValues": ["true"], "failPath": "error"}


@pytest.mark.parametrize(
    ("answer", "merged"),
    [
        (Response(200, {"ok": True, "people": [{"n": 1}]}), {"found": [{"n": 1}], "status": 200}),
        ({"ok": True, "people": {"n": 1}}, {"found": [{"n": 1}], "status": 200}),
        ({"ok": True}, {"found": [], "status": 200}),
        ({"ok": False}, {"status": 422, "why": "response_failure"}),
        ({"error": "Busy"}, {"status": 422, "why": "200"}),
        (Response(200, {"n": 1}), {"status": 422, "why": "response_failure"}),
        (Response(404), {"status": 404, "why": "404"}),
        # These are records, and no body.
        ({"n": 1}, {"found": [{"n": 1}], "status": 200}),
        ([{"ok": False}], {"found": [{"ok": False}], "status": 200}),
    ],
)
def test_a_lookups_rules(ws, answer, merged):
    assert looked_up(ws, answer, LISTED).sent() == [{"id": 1, **merged}]


def test_why_names_a_lookups_rule(ws):
    assert 'failPath "error" judged' in " ".join(str(looked_up(ws, {"error": "Busy"}, LISTED).why(1)).split())


def test_a_lookups_failing_response_keeps_every_error(ws):
    errors = [{"code": "gone", "message": "No such buyer"}, "Try later"]
    run = looked_up(ws, Response(503, errors=errors))
    assert faults(run) == [("gone", "No such buyer"), ("503", "Try later")]
    assert set(ws.open_errors()["classification"]) == {"intermittent"}
    assert faults(looked_up(ws, Response(400, {"why": "Bad key"}), {"errorPath": "why"})) == [("400", "Bad key")]


def test_a_source_takes_records_and_no_response(ws):
    with pytest.raises(DataError):
        define(ws, linear()).run("f", Response(200, {"ok": False}))


@pytest.mark.parametrize(
    ("answer", "fields", "merged"),
    [
        (Response(409, {"id": "E", "note": "n"}), {}, {"status": 409, "why": "409"}),
        ({"id": "E", "note": "n"}, reviewing("{ errors: [{ code: 'late' }] }"), {"status": 422, "why": "late"}),
        (
            {},
            {"script": "function f() { throw 1 }", "hooks": {"preMap": "s.f"}},
            {"status": 422, "why": "script_error"},
        ),
    ],
)
def test_a_failed_record_is_mapped_from_its_status_and_errors_only(ws, answer, fields, merged):
    entry = ONWARD | {"responseMapping": ONWARD["responseMapping"] | {"a": "note", "b": "_json.note"}}
    run = answered(ws, answer, {}, entry=entry, **fields)
    assert (run.sent("next"), counts(run, "dst")) == ([{"id": 1, **merged}], (0, 0, 1))
    assert list(run.errors["retry_data"]) == rows(1)


def test_a_router_can_take_failed_records_and_children_keep_their_own_errors(ws):
    step = into("dst", ONWARD, oneToMany=True, pathToMany="lines")
    branches = [
        {"name": "bad", "inputFilter": 'lines[1].why == "422"', "pageProcessors": [into("alerts")]},
        {"name": "good", "pageProcessors": [into("next")]},
    ]
    first = {"id": "first", "branches": [{"name": "all", "pageProcessors": [step], "nextRouterId": "r"}]}
    define(
        ws,
        {
            "pageGenerators": linear()["pageGenerators"],
            "routers": [first, {"id": "r", **FIRST_MATCH, "branches": branches}],
        },
    )
    orders = [{"id": n, "lines": [{"ok": True}, {"ok": n == 1}]} for n in (1, 2)]
    run = ws.run("f", orders, {"dst": lambda line: {"id": "E"} if line["ok"] else Response(422)})
    lines = [{"ok": True, "erp": "E", "status": 200}, {"ok": False, "status": 422, "why": "422"}]
    assert (ids(run.sent("next")), run.sent("alerts")) == ([1], [{"id": 2, "lines": lines}])
    retried = ws.retry(run, resend=True, responses={"dst": lambda _: {"id": "F"}})
    assert retried.sent("next")[0]["lines"][1] == {"ok": False, "erp": "F", "status": 200}

"""The request stage, the test of existence before it, and responseTransform after it."""

import json

import pytest

from celigo_nb import DocumentError
from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear, rows

POST = {"method": ["POST"], "relativeURI": ["/orders"]}


def imported(ws, records, script=None, entry=None, respond=None, **fields):
    define(ws, linear(None, into("dst", entry, **fields), "next") | {"settings": {"shop": "eu"}}, script)
    run = ws.run("f", records, {"dst": respond} if respond else None)
    assert_balanced(run)
    return run


def requests(run, step="dst"):
    return list(run.stage(step, "request").output)


def test_uri_and_headers_see_the_source_and_the_body_the_mapped_record(ws):
    http = {
        "method": ["PUT"],
        "relativeURI": ["/{{settings.flow.shop}}/{{data.0.id}}"],
        "headers": [{"name": "X-Id", "value": "{{record.id}}"}],
        "body": ['{"ref": "{{record.ref}}{{record.id}}"}'],
    }
    run = imported(ws, [{"id": 'a"/'}], http=http, mappings={"ref": "$.id"})
    assert requests(run) == [
        {"method": "PUT", "uri": "/eu/a%22%2F", "headers": {"X-Id": 'a"/'}, "body": '{"ref": "a\\"/"}'}
    ]


@pytest.mark.parametrize(
    ("http", "body"),
    [
        ({}, '{"ref":"a b"}'),
        ({"method": ["DELETE"]}, None),
        ({"requestMediaType": "urlencoded"}, "ref=a%20b"),
        ({"body": ["{{record.id}}"], "sendPostMappedData": False}, "a b"),
    ],
)
def test_bodies(ws, http, body):
    assert requests(imported(ws, [{"id": "a b"}], http=POST | http, mappings={"ref": "$.id"}))[0]["body"] == body


NOTES = [{"id": 1, "note": "plain"}, {"id": 2, "note": 'a 6" nail'}, {"id": 3, "note": "two\nlines"}]


@pytest.mark.parametrize(
    ("body", "media", "sent"),
    [
        ('{"note": "{{{record.note}}}"}', "json", [1]),
        ('{"note": "{{{record.note}}}"}', None, [1]),
        ('{"note": "{{record.note}}"}', "json", [1, 2, 3]),
        ("note={{record.note}}", "json", []),
        ('{"note": "{{{record.note}}}"}', "plaintext", [1, 2, 3]),
        ("<note>{{record.note}}</note>", None, [1, 2, 3]),
    ],
)
def test_a_json_body_that_does_not_parse_is_not_sent(ws, body, media, sent):
    entry = {"proceedOnFailure": True, "responseMapping": {"status": "statusCode"}}
    run = imported(ws, NOTES, entry=entry, http=POST | {"body": [body], "requestMediaType": media})
    assert ids(run.sent("dst")) == sent
    assert [each["status"] for each in run.sent("next")] == [200 if n in sent else 422 for n in (1, 2, 3)]
    error = ["invalid_json", "application", "An invalid JSON is sent in the request.body"]
    assert run.errors[["code", "source", "message"]].values.tolist() == [error] * (3 - len(sent))


def graphql(variables, form="graph_ql"):
    return {"formType": form, "body": json.dumps({"query": "mutation", "variables": variables})}


@pytest.mark.parametrize("form", ["graph_ql", "assistant_graphql"])
def test_graphql_variables_are_parsed_a_second_time(ws, form):
    run = imported(ws, NOTES, http=POST | graphql('{"note": "{{jsonEncode record.note}}"}', form))
    assert [json.loads(each["body"])["variables"] for each in requests(run)] == [{"note": x["note"]} for x in NOTES]
    run = imported(ws, NOTES, http=POST | graphql('{"note": "{{record.note}}"}', form))
    assert (ids(run.sent("dst")), set(run.errors["code"])) == ([1], {"invalid_json"})


def test_graphql_on_exports_and_not_under_the_http_form(ws):
    source = {"http": {"method": "POST", **graphql('{"first": 5}')}}
    lookup = {"lookup": {"name": "who", "http": {"method": "POST", **graphql('{"id": {{id}} }')}}}
    run = define(ws, linear(source, lookup, into("dst", http=POST | graphql("{}", "http")))).run("f", rows(1))
    sent = [json.loads(requests(run, step)[0]["body"])["variables"] for step in ("src", "who", "dst")]
    assert sent == [{"first": 5}, {"id": 1}, "{}"]


@pytest.mark.parametrize(
    ("uri", "rendered"),
    [("/{{ref}}", "/a"), ("/{{[0].ref}}", "/a"), ("/{{data.0.ref}}", "/a"), ("/{{record.none}}/{{blank}}", "/null/")],
)
def test_what_an_imports_uri_sees(ws, uri, rendered):
    record = {"ref": "a", "none": None, "blank": "", "data": "its own"}
    run = imported(ws, [record], http=POST | {"relativeURI": [uri]}, mappings={"ref": "mapped"})
    assert requests(run)[0]["uri"] == rendered


@pytest.mark.parametrize(("path", "end"), [("gone", '"gone" not defined in the model.'), ("none.a", "in null.")])
def test_a_uri_that_cannot_be_rendered(ws, path, end):
    imported(ws, [{"none": None}], http=POST | {"relativeURI": [f"/{{{{record.{path}}}}}"]})
    (error,) = ws.open_errors().itertuples()
    assert (error.code, error.source, error.classification) == (
        "handlebars_template_parse_error",
        "application",
        "parse",
    )
    assert error.message.startswith("Failed to generate request url from template: /{{record.")
    assert error.message.endswith(end)


def test_a_lookup_sees_bare_names_behind_its_own(ws):
    http = {"relativeURI": "/{{id}}/{{record.record}}/{{settings.flow.shop}}?at={{{exportStartTime}}}"}
    flow = linear(None, {"lookup": {"name": "who", "http": http}}) | {"settings": {"shop": "eu"}}
    run = define(ws, flow).run("f", [{"id": 1, "record": "r", "settings": "s"}], now="2026-05-04T03:02Z")
    assert requests(run, "who")[0]["uri"] == "/1/r/eu?at=2026-05-04T03:02:00.000Z"


@pytest.mark.parametrize(("name", "found"), [("record.email", True), ("email", False)])
def test_the_body_of_an_imports_own_lookup_takes_bare_names(ws, name, found):
    lookup = {"name": "who", "method": "POST", "relativeURI": "/find", "body": f'{{"email": "{{{{{name}}}}}"}}'}
    assert ("lookup-body-reads-record" in codes(imported(ws, rows(1), http=POST | {"lookups": [lookup]}))) == found


def test_a_rest_import_has_requests_too_and_empty_lists_have_none(ws):
    assert requests(imported(ws, rows(1), adaptorType="RESTImport", rest=POST))[0]["uri"] == "/orders"
    assert "request" not in set(
        imported(ws, rows(1), http={"method": [], "relativeURI": [], "body": []}).stages["stage"]
    )


def test_a_batch_is_one_request_and_each_record_is_still_answered(ws):
    body = ["{{#each batch_of_records}}{{record.id}}{{/each}}"]
    run = imported(ws, rows(5), http=POST | {"batchSize": 2, "body": body})
    assert ([each["body"] for each in requests(run)], counts(run, "dst")) == (["12", "34", "5"], (5, 0, 0))


def test_a_request_that_cannot_be_rendered_is_not_sent_and_postsubmit_hears_of_it(ws):
    seen, script = (
        [],
        "function f(o) { console.log(o.responseData.map(r => [r.statusCode, r.id])); return o.responseData }",
    )
    http = POST | {"relativeURI": ["/{{record.id}}"]}
    run = imported(
        ws, [{}, {"id": 2}], script, respond=lambda r: seen.append(r) or r, http=http, hooks={"postSubmit": "s.f"}
    )
    assert (seen, list(run.errors["stage"]), run.logs["message"][0]) == (
        [{"id": 2}],
        ["request"],
        "[[422,undefined],[200,2]]",
    )


def test_a_composite_import_chooses_by_whether_the_record_exists(ws):
    http = {"method": ["PUT", "POST"], "relativeURI": ["/{{record.erp}}", "/"], "requestType": ["UPDATE", "CREATE"]}
    run = imported(ws, [{"erp": ""}, {"erp": 7}], http=http | {"existingExtract": "erp"})
    assert [(each["method"], each["uri"]) for each in requests(run)] == [("POST", "/"), ("PUT", "/7")]


@pytest.mark.parametrize(
    ("kind", "query", "statements"),
    [
        ("per_record", "set {{record.name}}", ["set 'O''Neil'"] * 21),
        ("per_page", "{{#each batch_of_records}}x{{/each}}", ["x" * 20, "x"]),
        ("first_page", "truncate t", ["truncate t"]),
    ],
)
def test_sql(ws, kind, query, statements):
    run = imported(ws, [{"name": "O'Neil"}] * 21, rdbms={"queryType": [kind], "query": [query]})
    assert (requests(run), counts(run, "dst")) == ([{"sql": each} for each in statements], (21, 0, 0))


def test_sources_and_lookups_show_their_requests(ws):
    source = {"http": {"method": "GET", "relativeURI": "/o?since={{lastExportDateTime}}"}}
    lookup = {"lookup": {"name": "who", "rdbms": {"query": "where id = {{{record.id}}}"}}}
    run = define(ws, linear(source, lookup)).run("f", rows(25))
    assert [each["uri"] for each in requests(run, "src")] == ["/o?since="]
    assert (requests(run, "who")[24], counts(run, "src")) == ({"sql": "where id = 25"}, (25, 0, 0))


def test_a_source_whose_request_fails_is_found(ws):
    run = define(ws, linear({"http": {"relativeURI": "/{{settings.flow.none}}"}})).run("f", rows(1))
    assert (codes(run), "error" in requests(run, "src")[0], len(run.sent())) == ({"source-request-fails"}, True, 1)


@pytest.mark.parametrize(
    "adaptor", [{"http": POST | {"ignoreExtract": "erp.id"}}, {"rdbms": {"ignoreExtract": "erp.id"}}]
)
@pytest.mark.parametrize(("flag", "sent"), [("ignoreExisting", [2]), ("ignoreMissing", [1])])
def test_ignoring_by_existence(ws, adaptor, flag, sent):
    run = imported(ws, [{"id": 1, "erp": {"id": 0}}, {"id": 2}], **adaptor, **{flag: True})
    assert (ids(run.sent("dst")), counts(run, "dst"), ids(run.sent("next"))) == (sent, (1, 1, 0), [1, 2])


def test_a_response_transform_replaces_the_body_that_postsubmit_left(ws):
    script = """const t = o => ({ number: o.record.deep.n })
    function after(o) { o.responseData[0]._json.deep.n++; return o.responseData }"""
    entry = {"responseMapping": {"a": "number", "b": "_json.number", "gone": "_json.deep"}}
    run = imported(
        ws,
        rows(2),
        script,
        entry,
        lambda r: {"deep": {"n": 5}} if r["id"] == 1 else {},
        responseTransform="s.t",
        hooks={"postSubmit": "s.after"},
    )
    assert (run.sent("next"), codes(run)) == ([{"id": 1, "a": 6, "b": 6}], {"error-after-write"})


def test_a_response_transform_takes_version_one_rules_only(ws):
    rules = {"type": "expression", "expression": {"version": "1", "rules": [[{"extract": "id", "generate": "n"}]]}}
    assert imported(ws, [{}], entry={"responseMapping": {"n": "n"}}, responseTransform=rules).sent("next") == [
        {"n": "1234567890-1"}
    ]
    rules["expression"] = {"version": "2", "rulesTwoDotZero": {"mappings": [{}]}}
    with pytest.raises(DocumentError, match="must be version 1"):
        imported(ws, [{}], responseTransform=rules)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"adaptorType": "ToolImport"}, "Tool"),
        ({"adaptorType": "AiAgentImport"}, "AI agent"),
        ({"netsuite_da": {"hooks": {"preMap": {"function": "f", "fileInternalId": "1"}}}}, "hooks.preMap"),
        ({"file": {"type": "filedefinition"}}, "EDI"),
        ({"rdbms": {"queryType": ["bulk_insert"]}}, "bulk insert"),
        ({"ignoreExisting": True}, "ignoreExisting"),
    ],
)
def test_what_is_not_simulated_is_named_and_a_binding_still_answers(ws, fields, named):
    run = imported(ws, rows(1), entry={"responseMapping": {"n": "n"}}, respond=lambda r: {"n": 2}, **fields)
    assert (codes(run), run.sent("next")) == ({"not-simulated"}, [{"id": 1, "n": 2}])
    assert named in run.findings["message"][0]

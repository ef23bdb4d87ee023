"""Requests to script-mode APIs, and AS2 messages."""

import pytest

from celigo_nb import CeligoError, DocumentError, NotSimulatedError
from tests.support.flows import define, linear, rows

SCRIPT, FLOW, EDI, IDLE = "5" * 24, "f" * 24, "e" * 24, "1" * 24
REF = {"_scriptId": SCRIPT, "function": "go"}


def serving(ws, body):
    code = f"import api from 'integrator-api'\nfunction go(o) {{ {body} }}"
    ws.add({"scripts": [{"_id": SCRIPT, "name": "s", "content": code}]})
    ws.add({"apis": [{"name": "api", "type": "script", "script": REF}, {"name": "legacy", **REF}]})
    ws.add({"connections": [{"name": "partner", "as2": {"contentBasedFlowRouter": REF}}]})
    return ws


def test_the_script_gets_the_request_without_its_authorization(ws):
    serving(ws, "console.log('hi'); return {statusCode: 201, headers: {a: 'b'}, body: o}")
    reply = ws.request("legacy", "put", headers={"Authorization": "t", "X-Id": 1}, query={"q": 2}, body={"a": 3})
    assert (reply.status, reply.headers, list(reply.run.logs["message"])) == (201, {"a": "b"}, ["hi"])
    parsed = {"method": "PUT", "headers": {"x-id": "1"}, "queryString": {"q": "2"}, "body": {"a": 3}}
    assert reply.body == parsed | {"rawBody": '{"a":3}'}


@pytest.mark.parametrize(
    ("kind", "raw", "parsed"),
    [("application/x-www-form-urlencoded", "a=1&b=x+y", {"a": "1", "b": "x y"}), ("text/xml", "<a/>", "absent")],
)
def test_other_bodies(ws, kind, raw, parsed):
    serving(ws, "return {statusCode: 200, body: [o.rawBody, o.body ?? 'absent']}")
    assert ws.request("api", "POST", headers={"Content-Type": kind}, body=raw).body == [raw, parsed]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [("", 501, "statusCode"), ("return {statusCode: 204}", 501, "body"), ("null.x", 422, "TypeError")],
)
def test_a_failed_request(ws, body, status, words):
    reply = serving(ws, body).request("api")
    assert reply.status == status and words in reply.body["errors"][0]["message"]


def test_a_request_can_manage_documents_and_run_steps(ws):
    body = """const {_id} = api.exports.create({name: 'made'})
      api.exports.update({...api.exports.get(_id), pageSize: 7})
      api.exports.delete(api.exports.create({name: 'gone'}))
      return {statusCode: 200, body: api.exports.run(api.exports.find().find(each => each.name === 'src')).data}"""
    reply = serving(define(ws, linear()), body).request("api", data={"src": rows(2)})
    assert reply.body == rows(2)
    assert {each["name"]: each.get("pageSize") for each in ws.documents()["exports"]} == {"src": None, "made": 7}


def test_get_takes_an_id_and_find_matches_only_an_external_id(ws):
    ws.add({"exports": [{"_id": "a", "externalId": "A"}, {"_id": "b", "name": "B"}]})
    body = """const found = [undefined, {externalId: 'A'}, {name: 'B'}].map(q => api.exports.find(q).map(e => e._id))
      return {statusCode: 200, body: [api.exports.get('b').name, typeof api.exports.get('c'), found]}"""
    reply = serving(ws, body).request("api")
    assert reply.body == ["B", "undefined", [["a", "b"], ["a"], ["a", "b"]]]
    assert "exports.find() by name is not simulated" in reply.run.findings["message"][0]
    assert "the id itself" in str(serving(ws, "api.exports.get({_id: 'a'})").request("api").body)


def test_a_builder_api_is_refused(ws):
    ws.add({"apis": [{"name": "built", "type": "builder"}]})
    with pytest.raises(NotSimulatedError):
        ws.request("built")


def listening(ws, file_type, body=f"return {{_flowId: o.httpHeaders['as2-from'], _exportId: '{EDI}'}}"):
    flow = linear({"_id": EDI, "file": {"type": file_type}})
    flow["pageGenerators"].insert(0, {"export": {"_id": IDLE, "name": "idle"}})
    return serving(define(ws, flow | {"_id": FLOW}), body)


def test_a_message_is_parsed_by_the_source_that_the_router_picks(ws):
    run = listening(ws, "json").deliver("partner", '[{"id": 1}, {"id": 2}]', http_headers={"as2-from": FLOW})
    assert list(run.sent()) == rows(2)


def test_an_edi_message_needs_its_records(ws):
    listening(ws, "filedefinition")
    with pytest.raises(NotSimulatedError, match="Give its records"):
        ws.deliver("partner", "ISA*00", http_headers={"as2-from": FLOW})
    assert list(ws.deliver("partner", "ISA*00", http_headers={"as2-from": FLOW}, data={"src": rows(1)}).sent()) == rows(
        1
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("throw new Error(o.rawMessageBody)", r"Error: ISA \(s:2\)"),
        ("return {}", "must return a _flowId"),
        ("return {_flowId: 'x', _exportId: 'y'}", "no flow with _id x"),
        (f"return {{_flowId: '{FLOW}', _exportId: 'y'}}", "no source with _id y"),
    ],
)
def test_a_message_that_is_not_routed(ws, body, words):
    with pytest.raises(CeligoError, match=words):
        listening(ws, "json", body).deliver("partner", "ISA")


def test_a_connection_needs_a_router(ws):
    ws.add({"connections": [{"name": "plain"}]})
    with pytest.raises(DocumentError, match="no contentBasedFlowRouter"):
        ws.deliver("plain", "ISA")

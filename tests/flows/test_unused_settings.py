"""A setting that does nothing without another gets a finding, and its fix makes that go."""

import pytest

from celigo_nb import Response
from tests.support.flows import define, linear, rows

ITEMS = {"recordType": "item", "searchField": "itemid"}
NAMED = {"item": {"extract": "id", "lookupName": "items"}}


def netsuite(**fields):
    return {"netsuite": {"recordType": "salesorder", "operation": "add", "mapping": {"item": "id"}, **fields}}


def http(**response):
    return {"http": {"method": ["POST"], "relativeURI": ["/"], "response": response}}


@pytest.mark.parametrize(
    ("broken", "fixed", "words"),
    [
        (http(failValues=[["no"]]), http(failValues=[["no"]], failPath=["ok"]), "failValues has no effect"),
        (http(successValues=[["y"]]), http(successValues=[["y"]], successPath=["ok"]), "without successPath"),
        (
            netsuite(internalIdLookup={"externalid": "id"}),
            netsuite(internalIdLookup={"externalid": "id"}, operation="addupdate"),
            'when the operation is "add"',
        ),
        (netsuite(lookups={"items": ITEMS}), netsuite(lookups={"items": ITEMS}, mapping=NAMED), "nothing names it"),
        (
            netsuite(lookups={"items": ITEMS | {"default": "9"}}, mapping=NAMED),
            netsuite(lookups={"items": ITEMS | {"default": "9", "allowFailures": True}}, mapping=NAMED),
            'The default of "items"',
        ),
    ],
)
def test_a_setting_that_does_nothing_is_named(ws, broken, fixed, words):
    def messages(step):
        findings = define(ws, linear(None, {"import": {"name": "dst", **step}})).run("f", rows(1)).findings
        return findings["message"][findings["code"] == "setting-unused"].tolist()

    (message,) = messages(broken)
    assert words in message and message in ws.lint().df["message"].tolist()
    assert messages(fixed) == []


@pytest.mark.parametrize(("source", "status", "found"), [("errors", 200, 0), ("errors", 422, 0), ("error", 422, 1)])
def test_a_field_that_only_failures_get_is_unknown_only_if_its_mapping_is_wrong(ws, source, status, found):
    first = {"import": {"name": "api"}, "proceedOnFailure": True, "responseMapping": {"why": f"{source}.0.message"}}
    flow = linear()
    flow["pageProcessors"] = [first, {"import": {"name": "alerts", "filter": "why is not None"}}]
    answer = Response(status, errors=["no"] * (status > 200))
    findings = define(ws, flow).run("f", rows(2), {"api": lambda _: answer}).findings
    fixes = findings["fix"][findings["code"] == "unknown-field"].tolist()
    assert len(fixes) == found and all('response mapping of "api"' in fix for fix in fixes)

"""The `netsuite:` shorthand, and the sample flow where it meets the workspace's other features."""

from pathlib import Path

import pytest

from celigo_nb import DocumentError, Lookup, Workspace, samples
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from tests.support.flows import counts, define, into, linear

FLOW = samples.netsuite_flow()
ADD = {"recordType": "customer", "operation": "add"}


def bindings():
    return {
        "shop": samples.orders(),
        "orders.internalIdLookup": Lookup(samples.netsuite_records("salesorder"), on={"id": "externalid"}),
        "customers": Lookup(samples.netsuite_records("customer"), on={"customerId": "entityid"}),
        "items": Lookup(samples.netsuite_records("item"), on={"lines[*].sku": "itemid"}),
    }


def test_it_expands_to_the_native_shape(ws):
    (step,) = define(ws, FLOW).documents()["imports"]
    lookups = [
        {"name": "customers", "recordType": "customer", "searchField": "entityid", "resultField": "internalid"},
        {"name": "items", "recordType": "item", "searchField": "itemid", "resultField": "internalid"},
    ]
    fields = [
        {"generate": "externalid", "extract": "id"},
        {"generate": "entity", "extract": "customerId", "lookupName": "customers"},
    ]
    item = [
        {"generate": "item", "extract": "lines[*].sku", "lookupName": "items"},
        {"generate": "quantity", "extract": "lines[*].quantity"},
    ]
    assert (step["adaptorType"], step["lookups"], "netsuite" in step) == ("NetSuiteDistributedImport", lookups, False)
    assert step["netsuite_da"] == {
        "recordType": "salesorder",
        "operation": "addupdate",
        "internalIdLookup": {"searchField": "externalid", "operator": "is", "extract": "id"},
        "mapping": {"fields": fields, "lists": [{"generate": "item", "fields": item}]},
        "lookups": lookups,
    }


@pytest.mark.parametrize(
    ("search", "expression"),
    [
        (["email", "is", "{{{email}}}"], '["email","is","{{{email}}}"]'),
        ({"a": "$.b.c", "d": "Order No"}, '[["a","is","{{{b.c}}}"],"AND",["d","is","{{{[Order No]}}}"]]'),
    ],
)
def test_other_searches_become_an_expression(ws, search, expression):
    define(ws, linear(None, into("dst", netsuite=ADD | {"internalIdLookup": search})))
    assert ws.documents()["imports"][0]["netsuite_da"]["internalIdLookup"] == {"expression": expression}


@pytest.mark.parametrize(
    ("typed", "slip", "words"),
    [
        ("recordType: salesorder", "recordTyp: salesorder", 'Did you mean "recordType"'),
        ("operation: addupdate", "operation: adupdate", '"addupdate"'),
        ("mapping:", "mappings:", 'Did you mean "mapping"'),
        ("internalIdLookup: {externalid: id}", "ignoreExisting: true", "belongs to the import"),
        ("{externalid: id}", "{searchFeild: a, extract: id}", 'Did you mean "searchField"'),
        ("operation: addupdate\n        internalIdLookup: {externalid: id}", "operation: update", "Add a search"),
        ("externalid: id\n", "externalid: 7\n", "hardCodedValue: 7"),
        ("lookupName: items", "lookupName: itmes", 'no lookup "itmes".*"items"'),
        ("lookupName: items", "lookup: items", 'Did you mean "lookupName"'),
        ("item[*].quantity", "item[*]quantity", "sublist's field"),
        ("searchField: itemid", "serchField: itemid", 'Did you mean "searchField"'),
        ("item, searchField: itemid", "item", "needs a recordType with a searchField"),
        ("name: orders", "mappings: {a: $.a}\n      name: orders", "Beside `netsuite:`"),
    ],
)
def test_a_slip_is_refused_at_its_line(ws, typed, slip, words):
    with pytest.raises(DocumentError, match=words) as refused:
        define(ws, FLOW.replace(typed, slip))
    line = FLOW[: FLOW.index(typed)].count("\n") + 1
    assert f"{line} |" in str(refused.value)


def test_a_loaded_import_comes_back_in_it_and_stays_as_it_was(ws):
    documents = define(ws, FLOW).documents()
    step = documents["imports"][0]
    del step["lookups"]
    address = {"jsonPath": "$", "mapping": {"fields": [{"generate": "city", "extract": "shipTo.city"}]}}
    step["netsuite_da"]["mapping"]["fields"].append({"generate": "address", "subRecordMapping": address, "odd": 1})
    with Workspace() as other:
        other.add(documents)
        body = other.cell("f").split("\n", 1)[1]
        assert "netsuite_da" not in body and "item[*].quantity" in body and "city: shipTo.city" in body
        assert define(other, body).documents()["imports"] == [step]
        edited = define(other, body.replace("shipTo.city", "shipTo.zip"))
        assert edited.run("f", bindings()).sent()[0]["address"] == {"city": samples.orders(1)["shipTo"][0]["zip"]}


def test_the_how_to_shows_the_sample():
    assert FLOW in (Path(__file__).parents[3] / "docs/how-to/send-orders-to-netsuite.md").read_text(encoding="utf-8")


def test_a_retry_keeps_the_searches_bound(ws):
    data, accounts = bindings(), []
    table = data["customers"]
    run = define(ws, FLOW).run("f", data | {"customers": lambda order: table(order) or accounts})
    accounts.append({"internalid": "999"})
    retried = ws.retry(run)
    assert counts(retried, "orders") == (len(run.errors), 0, 0) and not run.errors.empty
    assert {each["entity"] for each in retried.sent()} == {"999"} and retried.findings.empty


def test_the_load_report_and_the_description_name_the_searches(ws, tmp_path):
    (needs,) = ws.add_from(define(ws, FLOW).save(tmp_path / "shop").path).flows
    assert needs.lookups == ["orders.internalIdLookup", "customers", "items"]
    assert "A record that is found is updated, and any other is created" in str(ws.describe("f"))


def test_a_pinned_run_replays_each_lines_answer(ws, tmp_path):
    define(ws, FLOW).run("f", bindings()).pin(path := tmp_path / "case.json")
    assert replay(read_case(path), ws._state) == []
    define(ws, FLOW.replace("operation: addupdate", "operation: update"))
    assert replay(read_case(path), ws._state) != []

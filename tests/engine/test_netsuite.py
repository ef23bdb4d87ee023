"""NetSuite's and Salesforce's searches, and what follows from them."""

import json
import random

import pandas as pd
import pytest

from celigo_nb import DataError, DocumentError, Lookup, Response
from tests.engine.mappers.mapping import lines, pair, run, when
from tests.support.flows import assert_balanced, codes, counts

ORDER = {"id": 1, "email": "old@x", "lines": [{"sku": "TEA", "qty": 2}, {"sku": "MUG", "qty": 1}]}
ITEMS = {"name": "items", "recordType": "item", "searchField": "itemid"}
BY_EXPRESSION = {"name": "items", "recordType": "item", "expression": '["itemid","is","{{{lines[*].sku}}}"]'}
ITEM_LINES = lines("item", pair("item", "lines[*].sku", lookupName="items"))
BY_EMAIL = {"expression": '["email","is","{{{email}}}"]'}
PEOPLE = [{"id": 1, "email": "old@x"}, {"id": 2, "email": "new@x"}]
STOCK = pd.DataFrame({"itemid": ["TEA", "MUG", "TWIN", "TWIN", None], "internalid": ["1", "2", "3", "4", "5"]})
TABLE = Lookup(STOCK, on={"lines[*].sku": "itemid"})


def netsuite(*fields, lists=(), operation="add", **more):
    mapping = {"fields": list(fields), "lists": list(lists)}
    return {"netsuite_da": {"operation": operation, "recordType": "salesorder", "mapping": mapping, **more}}


def salesforce(operation, **more):
    return {"salesforce": {"operation": operation, "sObjectType": "Lead", **more}}


def known(record):
    return [{"internalid": "70", "Id": "70"}] if record["email"] == "old@x" else None


def outcome(result):
    """What was sent for the only record, or the code that it failed with."""
    assert_balanced(result)
    return result.sent()[0] if result.errors.empty else result.errors["code"].item()


def test_a_function_gets_each_line_once_in_a_record_of_its_own(ws):
    seen = []

    def find(record):
        seen.append(json.dumps(record))
        record["ship"].clear()
        return {"internalid": record["lines"][0]["sku"].lower()}

    order = ORDER | {"ship": {"to": "Graz"}}
    item = lines("item", pair("item", "", lookupName="items"), pair("quantity", "lines[*].qty"))
    result = run(ws, [order], {"items": find}, **netsuite(lists=[item], lookups=[BY_EXPRESSION]))
    assert outcome(result) == {"item": [{"item": "tea", "quantity": 2}, {"item": "mug", "quantity": 1}]}
    assert seen == [json.dumps(order | {"lines": [line]}) for line in ORDER["lines"]]
    searches = result.stage("dst", "lookups").output[0]["searches"]
    assert [(each["line"], each["criteria"], each["found"]) for each in searches] == [
        (1, '["itemid","is","TEA"]', ["tea"]),
        (2, '["itemid","is","MUG"]', ["mug"]),
    ]
    assert 'items, for line 2, searched item for ["itemid","is","MUG"] and found mug.' in str(result.why(1))
    assert not codes(result)


@pytest.mark.parametrize(
    ("record", "path", "expected"),
    [
        ([{"sku": "MUG"}, {"sku": "TEA"}], "*.sku", ["2", "1"]),
        ({"lines": {"sku": "MUG"}}, "lines[*].sku", ["2"]),
        ({"skus": ["MUG", "TEA"]}, "skus[*]", ["2", "1"]),
        ([{"a": [{"sku": "MUG"}, {"sku": "TEA"}]}, {}], "a[*].sku", ["2", "1"]),
        ({"a": [{"b": [{"s": "MUG"}, {"s": "TEA"}]}, {"b": [{"s": "MUG"}]}]}, "a[*].b[*].s", ["2", "1", "2"]),
    ],
)
def test_a_table_reads_the_line_whatever_makes_the_lines(ws, record, path, expected):
    step = netsuite(lists=[lines("item", pair("item", path, lookupName="items"))], lookups=[ITEMS])
    result = run(ws, [record], {"items": Lookup(STOCK, on={path: "itemid"})}, **step)
    assert outcome(result) == {"item": [{"item": each} for each in expected]}


ALLOWED = {"allowFailures": True}


@pytest.mark.parametrize(
    ("sku", "lookup", "expected"),
    [
        ("none", ITEMS, "VALUE_LOOKUP_FAILED"),
        ("none", ITEMS | {"allowFailures": None, "default": "9"}, "VALUE_LOOKUP_FAILED"),
        ("none", ITEMS | ALLOWED, [None]),
        ("none", ITEMS | ALLOWED | {"default": "9"}, ["9"]),
        ("none", ITEMS | {"map": {"none": "8"}}, ["8"]),
        ("TWIN", ITEMS | {"useDefaultOnMultipleMatches": True}, "VALUE_LOOKUP_FAILED"),
        ("TWIN", ITEMS | ALLOWED | {"default": "9"}, ["3"]),
        ("TWIN", ITEMS | ALLOWED | {"default": "9", "useDefaultOnMultipleMatches": True}, ["9"]),
        ("", ITEMS, "STATIC_MAPPING_ERROR"),
        (None, ITEMS | ALLOWED | {"default": "9"}, ["9"]),
        (None, BY_EXPRESSION, ["5"]),
        ("MUG", ITEMS | {"resultField": "price"}, "lookup_error"),
        ("MUG", ITEMS | {"expression": '["itemid","is","{{uppercase sku}}"]'}, "INVALID_HANDLE_BAR_EXPRESSION"),
        ("MUG", ITEMS | {"expression": '["itemid","is","{{nonsense 1}}"]'}, "INVALID_HANDLE_BAR_EXPRESSION"),
        ("MUG", ITEMS | {"expression": '["itemid","is","{{uppercase lines[*].sku}}"]'}, ["2"]),
    ],
)
def test_what_a_second_line_comes_to(ws, sku, lookup, expected):
    order = {"lines": [{"sku": "TEA"}, {"sku": sku}]}
    got = outcome(run(ws, [order], {"items": TABLE}, **netsuite(lists=[ITEM_LINES], lookups=[lookup])))
    assert got == (expected if isinstance(expected, str) else {"item": [{"item": "1"}, {"item": expected[0]}]})


@pytest.mark.parametrize(
    ("sku", "code", "message"),
    [
        ("x", "VALUE_LOOKUP_FAILED", 'Could not find a match for "["itemid","is","x"]" for the record type "item"'),
        ("TWIN", "MORE_THAN_ONE_MATCH_FOUND", 'More than one match for "["itemid","is","TWIN"]" for the record'),
        ("", "STATIC_MAPPING_ERROR", "Exported value is empty/undefined for the field: $.lines[*].sku"),
    ],
)
def test_a_lookup_fails_in_netsuites_words(ws, sku, code, message):
    step = netsuite(lists=[ITEM_LINES], lookups=[ITEMS], restletVersion="suiteapp2.0")
    (error,) = run(ws, [{"lines": [{"sku": sku}]}], {"items": TABLE}, **step).errors.itertuples()
    assert (error.code, error.message[: len(message)]) == (code, message)


def test_only_the_searches_that_a_row_needs_are_made(ws):
    asked = []
    spare = ITEMS | {"name": "spare"}
    item = lines(
        "item",
        pair("item", "lines[*].sku", lookupName="spare", **when("lookup_empty", lookupName="items")),
        pair("note", "lines[*].note", lookupName="spare", discardIfEmpty=True),
    )
    data = {"items": TABLE, "spare": lambda record: asked.append(record["lines"]) or {"internalid": "9"}}
    order = {"lines": [{"sku": "TEA"}, {"sku": "new"}]}
    result = run(ws, [order], data, **netsuite(lists=[item], lookups=[ITEMS, spare]))
    assert (outcome(result), asked) == ({"item": [{}, {"item": "9"}]}, [[{"sku": "new"}]])
    assert len(result.stage("dst", "lookups").output[0]["searches"]) == 3


def test_a_table_for_one_array_does_not_answer_for_another(ws):
    gifts = lines("gift", pair("item", "gifts[*].sku", lookupName="items"))
    result = run(
        ws, [ORDER | {"gifts": [{"sku": "MUG"}]}], {"items": TABLE}, **netsuite(lists=[gifts], lookups=[ITEMS])
    )
    assert "not for one of those lines" in result.errors["message"].item()


def test_a_misspelt_match_is_a_finding(ws):
    table = Lookup(STOCK, on={"lines[*].skuu": "itemid"})
    assert codes(run(ws, [ORDER], {"items": table}, **netsuite(lists=[ITEM_LINES], lookups=[ITEMS]))) == {
        "unknown-field"
    }


@pytest.mark.parametrize(
    ("operation", "flags", "found", "missing"),
    [
        ("add", {}, "created", "created"),
        ("add", {"ignoreExisting": True}, "skipped", "created"),
        ("update", {}, "updated", "fails"),
        ("update", {"ignoreMissing": True}, "updated", "skipped"),
        ("addupdate", {}, "updated", "created"),
        ("addupdate", {"ignoreExisting": True}, "updated", "created"),
        ("delete", {}, "deleted", "fails"),
        ("delete", {"ignoreMissing": True}, "deleted", "skipped"),
    ],
)
@pytest.mark.parametrize("search", ["internalIdLookup", "idLookup"])
def test_what_the_existence_search_decides(ws, search, operation, flags, found, missing):
    if search == "idLookup":
        step = salesforce(
            {"add": "insert"}.get(operation, operation), idLookup={"whereClause": "E = {{{email email}}}"}
        )
    else:
        step = netsuite(operation=operation, internalIdLookup=BY_EMAIL)
    result = run(ws, PEOPLE, {f"dst.{search}": known}, **step, **flags)
    ends = [found, missing]
    words = ("created", "updated", "deleted", "skipped", "fails")
    assert [[word for word in words if word in str(result.why(key))] for key in (1, 2)] == [[found], [missing]]
    assert counts(result, "dst")[1:] == (ends.count("skipped"), ends.count("fails"))
    assert len(result.sent()) == 2 - ends.count("skipped") - ends.count("fails")
    if found != missing:
        criteria = "E = 'old@x'" if search == "idLookup" else '["email","is","old@x"]'
        assert result.stage("dst", search).output[0]["criteria"] == criteria
        assert f"{criteria} and found 70" in str(result.why(1))
    assert codes(result) == ({"ignore-unused"} if flags and operation == "addupdate" else set())
    assert_balanced(result)


def test_rows_follow_the_search_and_its_id_outranks_a_mapped_one(ws):
    rows = [pair("once", "id", immutable=True), pair("later", "id", **when("record_updated")), pair("internalid", "id")]
    step = netsuite(*rows, operation="addupdate", internalIdLookup={"searchField": "email", "extract": "email"})
    assert run(ws, PEOPLE, {"dst.internalIdLookup": known}, **step).sent() == [
        {"later": 1, "internalid": "70"},
        {"once": 2, "internalid": 2},
    ]


def test_an_update_can_be_retried_as_an_add(ws):
    step = netsuite(pair("once", "id", immutable=True), operation="update", internalIdLookup=BY_EMAIL)
    step["netsuite_da"]["retryUpdateAsAdd"] = True
    assert run(ws, PEOPLE, {"dst.internalIdLookup": known}, **step).sent() == [{}, {"once": 2}]


@pytest.mark.parametrize(
    ("version", "action"), [("suiteapp2.0", "update"), ("suiteapp1.0", "create"), (None, "create")]
)
def test_only_suiteapp_2_finds_a_record_by_an_empty_value(ws, version, action):
    step = netsuite(operation="addupdate", internalIdLookup=BY_EMAIL, restletVersion=version)
    result = run(ws, [{"email": None}], {"dst.internalIdLookup": Lookup(STOCK, on={"email": "itemid"})}, **step)
    assert result.stage("dst", "internalIdLookup").output[0]["action"] == action
    assert ("blank-search" in codes(result)) == (action == "update")


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (lambda _: [{"internalid": 1}, {"internalid": 2}], "multiple_records_found"),
        (lambda _: 1 / 0, "lookup_error"),
        (lambda _: Response(400, errors=[{"code": "SSS_LIMIT", "message": "Too many"}]), "SSS_LIMIT"),
    ],
)
def test_a_search_without_one_answer_fails_the_record(ws, answer, code):
    step = netsuite(operation="addupdate", internalIdLookup=BY_EMAIL)
    assert outcome(run(ws, [ORDER], {"dst.internalIdLookup": answer}, **step)) == code


def test_an_unbound_search_finds_nothing_and_its_name_is_suggested(ws):
    step = netsuite(operation="addupdate", internalIdLookup=BY_EMAIL)
    result = run(ws, PEOPLE, **step)
    assert (counts(result, "dst"), codes(result)) == ((2, 0, 0), {"lookup-unbound"})
    assert "dst.internalIdLookup" in result.findings["message"].item()
    with pytest.raises(DataError, match=r"dst\.internalIdLookup"):
        run(ws, PEOPLE, {"dst.idLookup": known}, **step)


def test_record_updated_fails_an_add_only_on_a_body_row(ws):
    row = pair("memo", "lines[*].sku", **when("record_updated"))
    assert outcome(run(ws, [ORDER], **netsuite(row))) == "invalid_mapping_condition"
    assert outcome(run(ws, [ORDER], **netsuite(pair("a", "id"), lists=[lines("item", row)]))) == {"a": 1}


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (netsuite(operation="update"), "search-missing"),
        (netsuite(operation="addupdate", internalIdLookup={"expression": '["a","is",{{{email}}}]'}), "search-not-json"),
        (netsuite(operation="addupdate", internalIdLookup={"expression": '["a","is","{{{emial}}}"]'}), "unknown-field"),
        (netsuite(pair("a", "id", **when("record_updated"))), "condition-unsupported"),
        (netsuite(*(pair(each, each, lookupName="items") for each in ORDER), lookups=[ITEMS]), "not-simulated"),
    ],
)
def test_findings(ws, step, code):
    assert code in codes(run(ws, [ORDER], **step))


def test_a_lists_json_path_leaves_its_first_line(ws):
    result = run(ws, [ORDER], **netsuite(lists=[lines("item", pair("a", "lines[*].sku")) | {"jsonPath": "lines"}]))
    assert (outcome(result), codes(result)) == ({"item": [{"a": "TEA"}]}, {"first-line-only"})


def subrecord(name, *fields, lists=(), **more):
    return {"generate": name, "subRecordMapping": {"mapping": {"fields": list(fields), "lists": list(lists)}, **more}}


def test_subrecords_start_at_their_line_nest_and_have_their_own_lookups(ws):
    lots = lines("assignment", pair("lot", "*.no", lookupName="lots"), subrecord("bin", pair("id", "bin")))
    detail = subrecord("detail", lists=[lots], jsonPath="$.lots", lookups=[ITEMS | {"name": "lots"}])
    address = subrecord("address", pair("city", "town"), jsonPath="ship")
    order = {
        "ship": {"town": "Graz"},
        "lines": [{"qty": 1}, {"qty": 2, "lots": [{"no": "MUG", "bin": "A"}, {"no": "TEA", "bin": "B"}]}],
    }
    step = netsuite(address, lists=[lines("item", pair("quantity", "lines[*].qty"), detail)])
    result = run(ws, [order], {"lots": Lookup(STOCK, on={"lines[*].lots[*].no": "itemid"})}, **step)
    assigned = [{"lot": "2", "bin": {"id": "A"}}, {"lot": "1", "bin": {"id": "B"}}]
    assert outcome(result) == {
        "address": {"city": "Graz"},
        "item": [{"quantity": 1}, {"quantity": 2, "detail": {"assignment": assigned}}],
    }
    assert not codes(result)


def test_an_upsert_makes_no_search_and_needs_its_value(ws):
    step = salesforce("upsert", idLookup={"extract": "email"}, upsert={"externalIdField": "Mail__c"})
    result = run(ws, [*PEOPLE, {"id": 3, "email": None}], **step)
    assert (counts(result, "dst"), result.errors["code"].item(), codes(result)) == (
        (2, 0, 1),
        "missing_external_id",
        set(),
    )
    assert "whose Mail__c is old@x" in str(result.why(1))


@pytest.mark.parametrize(
    ("step", "words"),
    [(netsuite(operation="adupdate"), '"addupdate"'), (salesforce("upsert"), "needs idLookup.extract")],
)
def test_refusals(ws, step, words):
    with pytest.raises(DocumentError, match=words):
        run(ws, [ORDER], **step)


@pytest.mark.parametrize("seed", range(8))
def test_random_orders_come_out_as_plain_python_has_them(ws, seed):
    pick, ids = random.Random(seed), {"TEA": "1", "MUG": "2"}
    skus = ["TEA", "MUG"] * 8 + ["TWIN", "none"]
    orders = [
        {
            "id": n,
            "email": pick.choice(["old@x", "new@x"]),
            "lines": [{"sku": sku} for sku in pick.choices(skus, k=n % 5)],
        }
        for n in range(1, 70)
    ]
    lookup, items = pick.choice([ITEMS, BY_EXPRESSION]), pick.choice([TABLE, lambda record: TABLE(record)])
    step = netsuite(pair("id", "id"), lists=[ITEM_LINES], lookups=[lookup], internalIdLookup=BY_EMAIL)
    result = run(ws, orders, {"items": items, "dst.internalIdLookup": known}, **step, ignoreExisting=True)
    new = [each for each in orders if not known(each)]
    good = [each for each in new if all(line["sku"] in ids for line in each["lines"])]
    assert [(each["id"], each.get("item", [])) for each in result.sent()] == [
        (each["id"], [{"item": ids[line["sku"]]} for line in each["lines"]]) for each in good
    ]
    assert counts(result, "dst") == (len(good), len(orders) - len(new), len(new) - len(good))
    assert_balanced(result)


def test_each_child_of_a_record_is_searched_for_by_itself(ws):
    step = netsuite(lists=[ITEM_LINES], lookups=[ITEMS], internalIdLookup=BY_EMAIL)
    record = {"id": 1, "orders": [ORDER, ORDER | {"email": "new@x"}]}
    data = {"items": TABLE, "dst.internalIdLookup": known}
    result = run(ws, [record], data, **step, ignoreExisting=True, oneToMany=True, pathToMany="orders")
    assert (outcome(result), counts(result, "dst")) == ({"item": [{"item": "1"}, {"item": "2"}]}, (1, 1, 0))


def test_a_salesforce_lookup_shows_its_where_clause(ws):
    owners = {"name": "owners", "sObjectType": "User", "whereClause": "Email = '{{{email}}}'"}
    mapping = {"fields": [pair("OwnerId", "email", lookupName="owners")]}
    result = run(ws, PEOPLE, {"owners": known}, mapping=mapping, **salesforce("insert", lookups=[owners]))
    assert result.sent() == [{"OwnerId": "70"}, {}]
    assert "owners searched User for Email = 'new@x' and found nothing." in str(result.why(2))


@pytest.mark.parametrize("value", ["{{{email email}}}", "{{string email}}", "'{{{email}}}'"])
def test_a_where_clause_quotes_a_typed_value_under_either_braces(ws, value):
    step = salesforce("addupdate", idLookup={"whereClause": f"(E = {value})"})
    result = run(ws, PEOPLE, {"dst.idLookup": known}, **step)
    assert result.stage("dst", "idLookup").output[0]["criteria"] == "(E = 'old@x')"


def test_the_lookups_stage_names_the_searches_without_one_match(ws):
    order = ORDER | {"lines": [{"sku": sku} for sku in ("TEA", "NOPE")]}
    result = run(ws, [order], {"items": TABLE}, **netsuite(lists=[ITEM_LINES], lookups=[ITEMS]))
    shown = result.stage("dst", "lookups").output[0]
    assert (shown["made"], shown["withoutOneMatch"]) == (2, '["itemid","is","NOPE"]')

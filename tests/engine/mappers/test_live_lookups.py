"""What a mapping makes of a live lookup's results."""

import pytest

from celigo_nb import Response
from tests.engine.mappers.mapping import OMITTED, array, each, field, lines, pair, row, run, when
from tests.support.flows import codes

SEARCH = {"name": "who", "method": "GET", "relativeURI": "/people", "extract": "results[0].id"}
NETSUITE = {"name": "who", "recordType": "customer", "searchField": "email"}
BY_SEARCH = row("v", "$.key", lookupName="who")


def searched(ws, results, lookup, **step):
    step = step or {"mappings": [BY_SEARCH]}
    return run(ws, [{"key": "k"}], {"who": lambda _: results}, lookups=[lookup], **step)


@pytest.mark.parametrize(
    ("lookup", "results", "expected"),
    [
        (SEARCH, [{"results": [{"id": 1}], "id": 2}], "1"),
        (SEARCH, [{"id": 2}], "2"),
        (SEARCH, [{"other": 2}], OMITTED),
        (SEARCH, [], OMITTED),
        (SEARCH, [{"id": 1}, {"id": 2}], "1"),
        (SEARCH | {"extract": "ids", "allowFailures": True}, [{"ids": [3, 4]}], "3"),
        (SEARCH | {"default": "none"}, [], "none"),
        (SEARCH | {"map": {}}, [{"id": 2}], "2"),
        (SEARCH | {"default": "many", "useDefaultOnMultipleMatches": True}, [{"id": 1}, {"id": 2}], "many"),
        ({"name": "who", "query": "select", "extract": "no"}, [{"no": 3}], "3"),
        ({"name": "who", "sObjectType": "Contact", "resultField": "Account.Id"}, [{"Account.Id": 4, "Id": 0}], "4"),
        ({"name": "who", "sObjectType": "Contact"}, [{"Id": 5}], "5"),
        (NETSUITE, [{"internalid": 6}], "6"),
        (NETSUITE | {"map": {"k": "7"}}, [{"internalid": 6}], "7"),
        (NETSUITE | {"map": {"other": "7"}}, [{"internalid": 6}], "6"),
    ],
)
def test_the_value(ws, lookup, results, expected):
    assert searched(ws, results, lookup).sent() == [field(expected)]


@pytest.mark.parametrize(
    ("lookup", "results", "code", "words"),
    [
        (SEARCH | {"allowFailures": False}, [], "batch_lookup_evaluation_failed", "v: The batch lookup could not"),
        (SEARCH | {"allowFailures": False}, [{"id": 1}, {"id": 2}], "lookup_conflict", "Multiple matches found"),
        (NETSUITE | {"allowFailures": False}, [], "VALUE_LOOKUP_FAILED", '"k"]" for the record type "customer"'),
    ],
)
def test_misses_and_several_matches(ws, lookup, results, code, words):
    (error,) = searched(ws, results, lookup).errors.itertuples()
    assert error.code == code
    assert words in error.message


@pytest.mark.parametrize("adaptor", ["http", "rest", "rdbms"])
def test_a_failing_existence_lookup_is_a_miss_on_http_only(ws, adaptor):
    step = {"ignoreExisting": True, adaptor: {"ignoreLookupName": "who", "lookups": [SEARCH]}}
    result = searched(ws, Response(500), SEARCH, **step)
    expected = ([], ["500"], set()) if adaptor == "rdbms" else ([{"key": "k"}], [], {"existence-lookup-failed"})
    assert (result.sent(), list(result.errors["code"]), codes(result)) == expected


def test_a_row_needs_no_key(ws):
    mapping = {"fields": [{"generate": "v", "lookupName": "who", "discardIfEmpty": True}]}
    assert searched(ws, [{"id": 1}], SEARCH, mapping=mapping).sent() == [{"v": 1}]
    assert searched(ws, [{"id": 1}], SEARCH, mappings=[row("v", lookupName="who", default="")]).sent() == [{"v": "1"}]


@pytest.mark.parametrize("on_miss", [{"allowFailures": False}, {"default": "x"}])
@pytest.mark.parametrize(("results", "written"), [([], "created"), ([{"id": 1}], "updated")])
def test_rows_for_new_and_for_existing_records(ws, on_miss, results, written):
    http = {"existingLookupName": "who", "lookups": [SEARCH | on_miss]}
    gates = [(name, when(f"record_{name}")) for name in ("created", "updated")]
    newer = {"mappings": [row(name, "$.key", **gate) for name, gate in gates]}
    older = {"mapping": {"fields": [pair(name, "key", **gate) for name, gate in gates]}}
    for mapper in (newer, older):
        assert searched(ws, results, SEARCH, http=http, **mapper).sent() == [{written: "k"}]


def test_netsuite_sets_an_immutable_field_on_creation_only(ws):
    mapping = {"fields": [pair("v", "key", immutable=True)]}
    for operation, expected in (("add", "k"), ("update", OMITTED)):
        result = run(ws, [{"key": "k"}], netsuite_da={"operation": operation, "mapping": mapping})
        assert result.sent() == [field(expected)]


@pytest.mark.parametrize(
    "step",
    [
        {"mappings": [array("all", "object", each("$.a[*]", BY_SEARCH))]},
        {"mapping": {"lists": [lines("all", pair("v", "a[*].key", lookupName="who"))]}},
    ],
)
def test_a_search_for_each_line_is_a_finding(ws, step):
    assert codes(run(ws, [{"a": [{"key": "k"}], "key": "k"}], {"who": lambda _: []}, lookups=[SEARCH], **step)) == {
        "not-simulated"
    }

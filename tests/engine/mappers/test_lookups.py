"""Static and cached lookups, and filling a cache."""

import pandas as pd
import pytest

from celigo_nb import DataError
from celigo_nb.flows.plan.build import build_plan
from tests.engine.mappers.mapping import (
    OMITTED,
    array,
    assert_same,
    documents,
    failure,
    field,
    refusal,
    row,
    run,
    sent,
    transform_2,
)
from tests.support.flows import codes

CACHE = "c" * 24
SIZES = {"name": "sizes", "map": {"S": "small", "1": 10, "true": True, "__proto__": "odd"}}
CACHED = {"name": "sizes", "_lookupCacheId": CACHE}
BY_SIZE = row("v", "$.v", lookupName="sizes")


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("S", "small"),
        (1, "10"),
        (True, "true"),
        ("__proto__", "odd"),
        *((key, OMITTED) for key in ("s", "toString", None)),
    ],
)
def test_static_keys_are_exact(ws, key, expected):
    assert sent(ws, {"v": key}, mappings=[BY_SIZE], lookups=[SIZES]) == field(expected)


@pytest.mark.parametrize("lookup", [SIZES, CACHED])
@pytest.mark.parametrize("allowed", [True, None])
def test_an_allowed_miss_writes_the_default(ws, lookup, allowed):
    for default in ("other", "", None, OMITTED):
        lookups = [lookup | {"allowFailures": allowed} | field(default, "default")]
        assert sent(ws, {"v": "XL"}, mappings=[BY_SIZE], lookups=lookups) == field(default)


@pytest.mark.parametrize(
    ("lookup", "code", "message"),
    [
        (SIZES, "lookup_error", "Could not find value for static lookup: sizes {Lookup Key: XL}"),
        (
            CACHED,
            "lookupcache_evaluation_failed",
            "v: The lookup cache could not be evaluated. Check the value in the key 'XL', and try again.",
        ),
        (SIZES | {"name": "other"}, "lookup_error", "Unable to find lookup in mapping configs - sizes"),
    ],
)
def test_a_forbidden_miss_fails(ws, lookup, code, message):
    lookups = [lookup | {"allowFailures": False, "default": ""}]
    assert failure(ws, {"v": "XL"}, mappings=[BY_SIZE], lookups=lookups) == (code, message)


def test_a_result_takes_the_rows_type_and_an_empty_key_the_rows_default(ws):
    rows = [
        row("typed", "1", "number", lookupName="sizes"),
        row("unset", "$.none", lookupName="sizes", default="-"),
        array("all", "string", "$.v[*]", lookupName="sizes"),
    ]
    mapped = sent(ws, {"v": ["S", 1]}, mappings=rows, lookups=[SIZES | {"allowFailures": False}])
    assert mapped == {"typed": 10, "unset": "-", "all": ["small", "10"]}


@pytest.mark.parametrize("adaptor", ["http", "rest", "file", "rdbms", "jdbc", "salesforce", "netsuite_da"])
def test_the_adaptors_list_wins(ws, adaptor):
    step = {"lookups": [SIZES | {"map": {"S": "stale"}}], adaptor: {"lookups": [SIZES]}}
    assert sent(ws, {"v": "S"}, mappings=[BY_SIZE], **step) == {"v": "small"}


def test_an_http_import_loses_top_level_lookups(ws):
    result = run(ws, [{"v": "S"}], mappings=[BY_SIZE], adaptorType="HTTPImport", lookups=[SIZES])
    assert list(result.errors["message"]) == ["Unable to find lookup in mapping configs - sizes"]
    assert "http.lookups" in result.findings["fix"][0]


def test_refusals(ws):
    assert "can not have allowFailures" in str(refusal(ws, lookups=[SIZES | {"default": "x", "allowFailures": False}]))
    assert "needs a map" in str(refusal(ws, transform=transform_2(BY_SIZE, lookups=[{"name": "sizes", "query": "q"}])))


def test_cached_values_keep_their_type_and_take_an_extract(ws):
    ws.fill_cache(CACHE, {"S": {"cm": 40, "fits": [{"age": 6}]}})
    lookups = [CACHED, CACHED | {"name": "age", "extract": "$.fits[0].age"}, CACHED | {"name": "kg", "extract": "$.kg"}]
    rows = [
        row(name, "$.v", kind, lookupName=name)
        for name, kind in (("sizes", "object"), ("age", "number"), ("kg", "number"))
    ]
    expected = {"sizes": {"cm": 40, "fits": [{"age": 6}]}, "age": 6}
    assert sent(ws, {"v": "S"}, mappings=rows, lookups=lookups) == expected
    assert sent(ws, {"v": "S"}, transform=transform_2(*rows, lookups=lookups)) == expected


def held(ws, *keys):
    """What a mapping gets from the cache for each key."""
    mapping = {"fields": [{"extract": "v", "generate": "v", "lookupName": "sizes"}]}
    lookups = [CACHED | {"_lookupCacheId": ws.documents()["lookupcaches"][0]["_id"]}]
    return [each.get("v") for each in run(ws, [{"v": key} for key in keys], mapping=mapping, lookups=lookups).sent()]


FRAME = pd.DataFrame({"sku": [7.0, 8.5], "cm": [40, 50], "ok": [True, None]})


@pytest.mark.parametrize(
    ("data", "columns", "expected"),
    [
        (FRAME, {"key": "sku"}, [{"cm": 40, "ok": True}, {"cm": 50, "ok": None}]),
        (FRAME, {"key": "sku", "value": "cm"}, [40, 50]),
        (FRAME.set_index("sku"), {"value": "cm"}, [40, 50]),
        (pd.DataFrame({"key": ["7", "07"], "value": [False, True]}), {}, [False, None]),
        ({7: "a", "8.5": {"b": [1]}}, {}, ["a", {"b": [1]}]),
    ],
)
def test_filling(ws, data, columns, expected):
    ws.fill_cache("sizes", data, **columns)
    assert_same(held(ws, 7, 8.5), expected)


def test_filling_upserts_beside_the_document(ws):
    document = {"_id": "c1", "name": "sizes", "description": "kept"}
    ws.add({"lookupcaches": [document]})
    ws.fill_cache("sizes", {"a": 1, "b": 2})
    ws.add({"lookupcaches": [document]})
    ws.fill_cache("c1", {"b": 3, "k" * 255: 4})
    assert (held(ws, "a", "b", "k" * 255), ws.documents()["lookupcaches"]) == ([1, 3, 4], [document])


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        *((key, 1, "cache_dynamodb_invalid_key") for key in ("", None, "a\tb", "a\n", "\0", "k" * 256, (1, 2))),
        *(("b", value, "invalid_value") for value in (None, float("nan"), [1], {"key": 1})),
        ("b", "é" * 33_000, "64 KB"),
        ("b", object(), "type object"),
        (1, 1, "row 1 has the key"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_one_bad_row_refuses_them_all(ws, key, value, words):
    with pytest.raises(DataError, match=f"row 2: .*{words}"):
        ws.fill_cache("sizes", {"1": {"inner": {"key": 1}}, key: value})
    assert ws.names("lookupcaches") == []


def test_a_cache_holds_50_mb(ws):
    ws.fill_cache("big", dict.fromkeys(range(800), "x" * 65_000))
    ws.fill_cache("big", dict.fromkeys(range(10), "y" * 65_000))
    with pytest.raises(DataError, match=r"row 7: .*50 MB"):
        ws.fill_cache("big", dict.fromkeys(range(800, 810), "x" * 65_000))


@pytest.mark.parametrize(
    ("data", "columns", "words"),
    [
        (FRAME, {}, "key=.* sku, cm, ok"),
        (FRAME, {"key": "skus"}, 'Did you mean "sku"'),
        (FRAME, {"key": "sku", "value": "mm"}, 'no column "mm"'),
        ({"a": 1}, {"key": "a"}, "is a dict"),
        ([1], {}, "not list"),
    ],
)
def test_data_that_is_no_table_of_entries(ws, data, columns, words):
    with pytest.raises(DataError, match=words):
        ws.fill_cache("sizes", data, **columns)


def test_reading_an_empty_cache_is_a_finding(ws):
    assert codes(run(ws, [{"v": "S"}], mappings=[row("v", "$.v")], lookups=[CACHED])) == set()
    assert codes(run(ws, [{"v": "S"}], mappings=[BY_SIZE], lookups=[CACHED])) == {"lookup-unbound"}
    assert codes(run(ws, [{"v": "S"}], transform=transform_2(BY_SIZE, lookups=[CACHED]))) == {"lookup-unbound"}
    ws.fill_cache(CACHE, {"M": 1})
    assert codes(run(ws, [{"v": "S"}], mappings=[BY_SIZE], lookups=[CACHED])) == set()


def test_a_plan_carries_each_cache_that_it_names_once(ws):
    ws.fill_cache(CACHE, {"a": "wanted"})
    ws.fill_cache("other", {"a": "unwanted"})
    ws.add(documents(mappings=[BY_SIZE], lookups=[CACHED, CACHED | {"name": "twin"}]))
    plan = build_plan(ws.documents()["flows"][0], ws._state.store, ws._state.pool)
    assert repr(plan).count("wanted") == 1


def test_templates_read_a_cache_by_alias_or_by_name(ws):
    ws.fill_cache("sizes", {"S": 40})
    flow = {"aliases": [{"alias": "short", "_lookupCacheId": ws.documents()["lookupcaches"][0]["_id"]}]}
    rows = [row(name, f"{{{{getLookupCacheData '{name}' record.v}}}}") for name in ("short", "sizes", "unknown")]
    for setup in ({"mappings": rows}, {"transform": transform_2(*rows)}):
        result = run(ws, [{"v": "S"}, {"v": "M"}], flow=flow, **setup)
        assert (list(result.sent()), codes(result)) == ([{"short": "40", "sizes": "40"}, {}], {"lookup-unbound"})

"""Mappings as a flow cell writes them, and whatever a document may hold in their place."""

import pytest

from celigo_nb import CeligoError, DocumentError
from celigo_nb.flows.plan.build import build_plan
from tests.engine.mappers.mapping import array, documents, each, lines, pair, row, transform_1, transform_2, when
from tests.flows.cells.test_any_input import paths, replaced
from tests.support.flows import define, into, linear

CELL = """
pageGenerators:
  - export:
      name: src
      transform:
        expression:
          rulesTwoDotZero:
            mode: modify
            mappings:
              zone: {extract: $.zip, lookupName: zones}
            lookups: [{name: zones, _lookupCacheId: zones}]
pageProcessors:
  - import:
      name: dst
      mappings:
        zone: $.zone
        parts:
          buildArrayHelper:
            - extract: $.parts[*]
              mappings: {sku: $.parts.sku}
    responseMapping:
      made: id
      items[*].sku: parts[*].sku
      items[*].of: id
"""


def test_shorthands(ws):
    ws.fill_cache("zones", {"00501": "east"})
    record = {"zip": "00501", "parts": [{"sku": "a"}]}
    run = define(ws, CELL).run("f", [record], {"dst": lambda sent: sent | {"id": 1}})
    assert run.sent() == [{"zone": "east", "parts": [{"sku": "a"}]}]
    assert run.output("dst") == [record | {"zone": "east", "made": 1, "items": [{"sku": "a", "of": 1}]}]
    assert ws.documents()["flows"][0]["pageProcessors"][0]["responseMapping"] == {
        "fields": [pair("made", "id")],
        "lists": [lines("items", pair("sku", "parts[*].sku"), pair("of", "id"))],
    }


@pytest.mark.parametrize(
    ("typed", "mistake", "words"),
    [
        ("_lookupCacheId: zones", "_lookupCacheId: zone", 'Did you mean "zones"'),
        ("name: zones", "allowFailure: true, name: zones", 'Did you mean "allowFailures"'),
        ("made: id", "made: parts[*].sku", "only into a list"),
        ("items[*].of", "items[*].of[20000]", "10000 at most"),
        ("lookupName: zones", "dataType: date", 'no dataType "date"'),
    ],
)
def test_a_mistake_shows_its_line(ws, typed, mistake, words):
    ws.fill_cache("zones", {"00501": "east"})
    with pytest.raises(DocumentError, match=words) as refused:
        define(ws, CELL.replace(typed, mistake))
    assert mistake in str(refused.value).split(" | ", 1)[1]


def test_a_row_of_only_a_lookup_needs_no_extract(ws):
    step = into("dst", mappings={"v": {"lookupName": "a"}}, lookups=[{"name": "a", "map": {"x": "y"}, "default": "z"}])
    assert define(ws, linear(None, step)).run("f", [{}]).sent() == [{"v": "z"}]


LOOKUPS = [
    {"name": "a", "map": {"k": "v"}, "allowFailures": True},
    {"name": "b", "_lookupCacheId": "c", "extract": "$.v"},
]
ROWS = [
    row("a", "$.a", lookupName="a", default="d", extractDateFormat="X", **when("extract_not_empty")),
    row("b", None, "object", hardCodedValue="{}"),
    array("c", "object", each("$.c[*]", row("d", "{{getLookupCacheData 'e' 1}}"), default="{}")),
]
OLDER = {
    "fields": [pair("a[0]", "a", dataType="json", **when("lookup_empty", lookupName="a"))],
    "lists": [lines("b", pair("c", "{{c[*].d}}"), {"generate": "e", "hardCodedValue": "f", "immutable": True})],
}
SEARCH = {"name": "s", "recordType": "item", "resultField": "id", "useDefaultOnMultipleMatches": True}


@pytest.mark.parametrize(
    "setup",
    [
        {"mappings": ROWS, "lookups": LOOKUPS, "inputContext": "record", "file": {"type": "csv"}},
        {"transform": transform_2(ROWS[0], mode="modify", lookups=LOOKUPS)},
        {"transform": transform_1(pair("a[*].b", "/c[*]/d")), "mapping": OLDER, "merge": OLDER},
        {"netsuite_da": {"mapping": OLDER, "lookups": [SEARCH]}},
        {"mappings": ROWS[2:], "flow": {"aliases": [{"alias": "e", "_lookupCacheId": "c"}]}},
    ],
)
def test_a_wrong_value_anywhere_is_planned_or_refused(ws, setup):
    whole, outcomes = documents(**setup), set()
    for path in paths(whole):
        for wrong in (None, True, 1.5, "", "x", "\ud800", [], [None], ["x"], [[]], [{}], {}, {"x": 1}):
            try:
                ws.add(whole)
                ws.add(replaced(whole, path, wrong))
                build_plan(ws._state.store.find("flows", "f"), ws._state.store, ws._state.pool)
                outcomes.add("planned")
            except CeligoError:
                outcomes.add("refused")
    assert outcomes == {"planned", "refused"}

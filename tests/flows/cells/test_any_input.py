"""Whatever a cell or a document holds, it runs or is refused with a CeligoError."""

import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from celigo_nb import CeligoError
from celigo_nb.flows.cells.yaml_reading import CellYaml
from tests.support.flows import define, rows

SCRIPT = "function go(options) { return options.data ? options.data.map(data => ({ data })) : [0] }"
CELL = """\
settings: {least: 1}
pageGenerators:
  - export: {name: src, pageSize: 2, filter: id > 0}  # the source
routers:
  - id: r
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: A
        inputFilter: id != 5
        nextRouterId: q
        pageProcessors:
          - import:
              name: a
              hooks: {preMap: s.go}
              mappings:
                x: {extract: $.id, dataType: number, conditional: {when: extract_not_empty}}
              mockResponse: [{id: m, statusCode: 200, errors: []}]
            responseMapping: {erpId: id}
  - {id: q, routeRecordsTo: all_matching_branches, routeRecordsUsing: script, script: s.go, branches: [{name: B}]}
"""
WRONG = [None, True, -1, 1.5, 10**30, "", "x", "\ud800", [], [None], ["x"], [[]], [{}], {}, {"x": 1}]


def outcome(ws, change):
    try:
        change()
        return ws.run("f", rows(1)).status
    except CeligoError as error:
        assert len(str(error).split("\n")) <= 6
        return "refused"


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    value = copy.copy(value)
    value[path[0]] = replaced(value[path[0]], path[1:], new)
    return value


def sweep(ws, value, wrong, apply):
    """Puts `wrong` in each place in turn, and gives the places where another exception came out."""
    escaped = {}
    for path in paths(value):
        apply(value)
        try:
            outcome(ws, lambda path=path: apply(replaced(value, path, wrong)))
        except Exception as error:
            escaped[path] = repr(error)
    return escaped


@pytest.mark.parametrize("wrong", WRONG, ids=ascii)
def test_a_wrong_value_anywhere_in_native_documents(ws, wrong):
    documents = define(ws, CELL, SCRIPT).documents()
    documents["integrations"] = [{"_id": "i", "flowGroupings": [{"_id": "g", "settings": {"a": 1}}]}]
    documents["flows"][0] |= {"_integrationId": "i", "_flowGroupingId": "g", "_runNextFlowIds": ["next"]}
    documents["imports"][0] |= {"netsuite_da": {"mapping": {"fields": []}}, "_connectionId": "c"}
    assert outcome(ws, lambda: ws.add(documents)) == "completed"
    assert sweep(ws, documents, wrong, ws.add) == {}


@pytest.mark.parametrize("wrong", WRONG, ids=ascii)
def test_a_wrong_value_anywhere_in_a_cell(ws, wrong):
    assert outcome(ws, lambda: define(ws, CELL, SCRIPT)) == "completed"
    assert sweep(ws, CellYaml(CELL, "Cell").value, wrong, lambda flow: ws.define_flow("f", json.dumps(flow))) == {}


PIECES = st.sampled_from(
    [*"{}[],:#&*!|>'\"`%?-\\\t\n\r ", ": ", " #", "{{", "- ", "<<: ", "---\n", "\ufeff", "\x85", "&a ", "*a"]
)
EDITS = st.lists(st.tuples(st.integers(0, len(CELL)), st.integers(0, 8), PIECES | st.text(max_size=3)), max_size=3)


@settings(
    derandomize=True, deadline=None, max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(EDITS, st.lists(PIECES | st.just("name"), max_size=10))
def test_any_cell_text(ws, edits, pieces):
    ws.define_script("s", SCRIPT)
    text = CELL
    for at, length, new in edits:
        text = text[:at] + new + text[at + length :]
    assert outcome(ws, lambda: ws.define_flow("f", text)) in ("completed", "refused")
    assert outcome(ws, lambda: ws.define_flow("f", "".join(pieces))) == "refused"

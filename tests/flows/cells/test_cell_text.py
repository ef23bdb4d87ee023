import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from celigo_nb.flows.cells.text import flow_cell
from celigo_nb.flows.cells.yaml_reading import CellYaml
from celigo_nb.flows.cells.yaml_writing import yaml_text
from tests.support.flows import define, into, linear

MANUAL = (Path(__file__).parents[3] / "docs/reference/flow-cells.md").read_text(encoding="utf-8")
MOCK = {"page_of_records": [{"record": {"id": "hunter2"}}]}


def rewritten(ws, name="f"):
    """The flow's cell, which has been run and has changed nothing."""
    documents = ws.documents()
    cell = flow_cell(ws._state.store.find("flows", name), ws._state.store)
    ws.define_flow(name, cell.partition("\n")[2])
    assert ws.documents() == documents
    return cell


def test_the_manuals_cell_comes_back_as_typed(ws):
    cell = re.search(r"%%celigo_flow .*?(?=```)", MANUAL.split("```yaml")[1] + "```", re.DOTALL)[0]
    ws.define_flow("order_sync", cell.partition("\n")[2])
    assert rewritten(ws, "order_sync") == cell


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (into("a", hooks={"preMap": "s.go"}, filter="s.go"), "hooks: {preMap: s.go}"),
        (into("Order #1", filter='"vip" in tags'), "filter: '\"vip\" in tags'"),
        (into("a", _id="0" * 24), f"_id: '{'0' * 24}'"),
        (into("a", mappings={"n": {"hardCodedValue": 5}}), '"hardCodedValue": 5'),
        ({"lookup": {"name": "crm"}}, "lookup: {name: crm}"),
    ],
)
def test_steps_are_written_inline(ws, step, expected):
    assert expected in rewritten(define(ws, linear(None, step), "function go() {}"))


def test_a_mock_shows_only_if_it_was_typed(ws):
    assert "hunter2" in rewritten(define(ws, linear({"mockOutput": MOCK})))
    ws.add(ws.documents())
    for _ in range(2):
        assert "hunter2" not in rewritten(ws)
    assert ws.run("f").sent().from_private_mock


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("a1 #:'\"{}[],-&*!\\\n") | st.sampled_from(["true", "Null", "~", "<<", "1e3"]))
def test_any_text_survives_yaml(text):
    value = {"name": text, "settings": {text: text, "list": [text, {"in": text}]}, "step": {"filter": text}}
    assert CellYaml(yaml_text(value), "Cell").value == value

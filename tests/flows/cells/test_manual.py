"""The examples in docs/reference/flow-cells.md do what the page says."""

import re
from pathlib import Path

import pytest

from celigo_nb import DocumentError
from celigo_nb.flows.cells.yaml_reading import CellYaml

PAGE = (Path(__file__).parents[3] / "docs/reference/flow-cells.md").read_text(encoding="utf-8")


def test_the_example_runs(ws):
    name, text = re.search(r"%%celigo_flow (\w+)\n(.*?)```", PAGE, re.DOTALL).groups()
    ws.define_flow(name, text)
    run = ws.run(name, [{"id": 1, "status": "paid", "channel": "wholesale", "total": 900}])
    assert list(run.sent("erp")) == [{"externalId": "1", "amount": 900}]


def test_the_quoting_table_is_what_errors_offer():
    pairs = re.findall(r"^\| `(.+)` \| `(.+)` \|$", PAGE.split("## Quoting")[1].split("\n## ")[0], re.MULTILINE)
    assert pairs
    for typed, offered in pairs:
        with pytest.raises(DocumentError, match=re.escape(f"\n    {offered}\n")):
            CellYaml(typed, "Cell")

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_a_notebook_is_committed_clean_and_runs(path):
    notebook = nbformat.read(path, as_version=4)
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=120).execute()


def test_the_tours_fix_finds_the_lost_orders():
    notebook = nbformat.read(NOTEBOOKS / "01-tour.ipynb", as_version=4)
    flow = next(cell.source for cell in notebook.cells if cell.source.startswith("%%celigo_flow"))
    fixed = flow.replace('channel == "web"', 'channel != "wholesale"')
    check = """again = %celigo_run order_sync shop=orders_df erp=fake_erp
assert list(run.findings["code"]) == ["unrouted-records"] and len(run.dropped) > 0
assert set(run.errors["code"]) == {"NO_EMAIL", "ACCOUNT_CLOSED"}
assert again.findings.empty and again.dropped.empty"""
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in (fixed, check)]
    assert NotebookClient(notebook, timeout=120).execute().cells[-1].outputs == []

"""What nbconvert makes of a flow's and a run's outputs."""

import subprocess
import sys

import nbformat
from bs4 import BeautifulSoup
from nbclient import NotebookClient

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
CELLS = [
    "%load_ext celigo_nb\norders = [{'id': 1}]",
    "%%celigo_flow sync\npageGenerators: [{export: {name: shop}}]\npageProcessors: [{import: {name: erp}}]",
    "%celigo_run sync orders",
]


def new_notebook():
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS])


def model_ids(notebook):
    return {cell.outputs[-1]["data"][WIDGET_VIEW]["model_id"] for cell in notebook.cells[1:]}


def assert_exports_static_views(notebook, path, *options):
    nbformat.write(notebook, path)
    subprocess.run([sys.executable, "-m", "nbconvert", "--to", "html", *options, path], check=True)
    page = BeautifulSoup(path.with_suffix(".html").read_text(encoding="utf-8"), "html.parser")
    flow, run = (view.get_text(" ") for view in page.select(".jp-OutputArea .celigo-nb"))
    assert "erp" in flow and "completed" in run
    assert not page.find_all("script", type=WIDGET_VIEW)


def test_executing_exports_the_static_views(tmp_path):
    assert_exports_static_views(new_notebook(), tmp_path / "sync.ipynb", "--execute")


def test_a_batch_run_keeps_the_widget_type_and_stores_no_state():
    notebook = NotebookClient(new_notebook()).execute()
    assert len(model_ids(notebook)) == 2 and "widgets" not in notebook.metadata


def test_a_notebook_run_by_a_user_has_widgets_and_exports_the_static_views(tmp_path):
    client = NotebookClient(new_notebook(), on_notebook_start=lambda **_: setattr(client.kc, "allow_stdin", True))
    notebook = client.execute()
    assert_exports_static_views(notebook, tmp_path / "state.ipynb", "--ClearMetadataPreprocessor.enabled=True")
    # JupyterLab saves no widget state unless it is told to.
    state = notebook.metadata.pop("widgets")["application/vnd.jupyter.widget-state+json"]["state"]
    assert model_ids(notebook) <= set(state)
    assert_exports_static_views(notebook, tmp_path / "sync.ipynb")


def test_a_batch_run_that_voilas_kernel_starts_makes_no_widget(monkeypatch):
    monkeypatch.setenv("VOILA_KERNEL_ID", "7d1c2f0e-another-kernel")
    assert "widgets" not in NotebookClient(new_notebook()).execute().metadata

"""The course. A cell tagged `meets:CODE` shows that finding, and a later one tagged `fixes:CODE` is rid of it."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from celigo_nb.course.catalog import COURSE
from celigo_nb.flows.findings import CATALOGUE

PATHS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
NOTEBOOKS = {path.name: nbformat.read(path, as_version=4) for path in PATHS}
CELLS = [cell for notebook in NOTEBOOKS.values() for cell in notebook.cells]
TOUR = "01-tour.ipynb"

ABOUT_NEITHER_HOOKS_NOR_ROUTERS = {
    "array-entry-lost",
    "array-of-arrays",
    "blank-search",
    "condition-unsupported",
    "data-uri-fails",
    "delta-leader-not-run",
    "delta-window-empty",
    "error-cells",
    "existence-lookup-failed",
    "field-name-as-text",
    "field-not-read",
    "field-without-record",
    "file-name-repeated",
    "file-settings-misfit",
    "first-line-only",
    "flow-loop",
    "formula-not-calculated",
    "header-row-read",
    "hidden-rows-read",
    "id-not-found",
    "ignore-unused",
    "invalid-date-written",
    "lookup-body-reads-record",
    "lookup-path-misses-data",
    "merged-cells",
    "mixed-cell-types",
    "mock-replaced-data",
    "mock-used",
    "next-flow-skipped",
    "not-simulated",
    "once-not-marked",
    "python-stand-in",
    "records-path-unmatched",
    "resolved-without-responder",
    "response-mapping-reversed",
    "routing-unused",
    "row-without-destination",
    "search-missing",
    "search-not-json",
    "setting-unused",
    "shared-step-changed",
    "sheets-not-read",
    "source-request-fails",
    "template-broken",
    "total-row-read",
    "unknown-setting",
    "unsafe-integer",
    "zero-padded-numbers",
}


def tagged(cell, kind):
    return {tag.removeprefix(f"{kind}:") for tag in cell.metadata.get("tags", []) if tag.startswith(f"{kind}:")}


def shown(cell):
    return "\n".join(output.get("text") or output.data["text/plain"] for output in cell.outputs)


def tours_fix(notebook):
    """Cells for what the tour's reader does by hand in the routing lab."""
    flow = next(cell.source for cell in notebook.cells if cell.source.startswith("%%celigo_flow"))
    run = "%celigo_run order_sync shop=orders_df erp=fake_erp"
    return [
        nbformat.v4.new_code_cell(flow.replace('channel == "web"', 'channel != "wholesale"')),
        nbformat.v4.new_code_cell(run, metadata={"tags": ["fixes:unrouted-records"]}),
    ]


@pytest.fixture(scope="module", params=PATHS, ids=lambda path: path.name)
def folder_and_cells(request, tmp_path_factory):
    """A notebook's cells after a run from top to bottom, and the folder that it ran in."""
    notebook, folder = nbformat.read(request.param, as_version=4), tmp_path_factory.mktemp("course")
    if request.param.name == TOUR:
        notebook.cells += tours_fix(notebook)
    return folder, NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute().cells


@pytest.fixture
def cells(folder_and_cells):
    return folder_and_cells[1]


def test_a_notebook_runs_with_its_exercises_unsolved_and_leaves_no_file(folder_and_cells):
    folder, cells = folder_and_cells
    assert all("Not yet" in shown(cell) for cell in cells if cell.source.startswith("%%celigo_exercise"))
    assert list(folder.iterdir()) == []


def test_each_finding_appears_and_its_fix_makes_it_go(cells):
    unfixed = set()
    for cell in cells:
        for code in tagged(cell, "fixes"):
            assert code in unfixed and shown(cell) and code not in shown(cell), cell.source
            unfixed.remove(code)
        for code in tagged(cell, "meets"):
            assert code in shown(cell), cell.source
            unfixed.add(code)
    assert unfixed == set()


def test_a_number_in_bold_is_in_the_outputs_just_above_it(cells):
    above = ""
    for cell in cells:
        if cell.cell_type == "code":
            above += shown(cell) + "\n"
        else:
            assert set(re.findall(r"\*\*(\d+)\*\*", cell.source)) <= set(re.findall(r"\b\d+\b", above)), cell.source
            above = ""


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_committed_clean(name):
    notebook = NOTEBOOKS[name]
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_the_course_meets_every_finding_about_a_hook_or_a_router():
    met = {code for cell in CELLS for code in tagged(cell, "meets")}
    assert met == CATALOGUE.keys() - ABOUT_NEITHER_HOOKS_NOR_ROUTERS
    assert CATALOGUE.keys() >= ABOUT_NEITHER_HOOKS_NOR_ROUTERS


def test_each_exercise_stands_once_with_its_starting_text():
    standing = [cell.source.strip() for cell in CELLS if cell.source.startswith("%%celigo_exercise")]
    assert sorted(standing) == sorted(exercise.cell.strip() for exercise in COURSE.values())


def test_the_tour_lists_the_notebooks_and_each_leads_to_the_next():
    def links(cell):
        return re.findall(r"\]\((.+?\.ipynb)\)", cell.source)

    later = list(NOTEBOOKS)[1:]
    assert links(NOTEBOOKS[TOUR].cells[0]) == later
    assert [links(notebook.cells[-1]) for notebook in NOTEBOOKS.values()] == [[name] for name in [*later, TOUR]]

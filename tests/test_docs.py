"""The manual stays true to the code."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from celigo_nb.hook_points import HOOK_POINTS
from celigo_nb.results.catalogue import CATALOGUE

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def examples(name, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def test_the_readme_example_runs():
    cells = [nbformat.v4.new_code_cell(source) for source in examples("README.md", "python|js|yaml")]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute()
    assert "externalId" in notebook.cells[-1].outputs[0]["data"]["text/plain"]


@pytest.mark.parametrize(
    "name", ["files", "integrator-api", "other-platforms", "python-api", "retries", "routing-lab", "running", "steps"]
)
def test_the_python_examples_run(name):
    variables = {}
    for source in examples(f"docs/{name}.md", "python"):
        exec(source, variables)
    assert variables["run"].status == "completed"


def test_the_hook_table_is_the_description():
    for point in HOOK_POINTS.values():
        options = ", ".join(f"`{name}`" for name in point.own_options)
        cells = [f"`{point.name}`", point.owner, options, point.returns, point.throw_fails, f"`{point.error_source}`"]
        assert f"| {' | '.join(cells)} |" in page("docs/hooks.md")


def test_every_finding_is_listed():
    assert set(re.findall(r"^\| `([\w-]+)`", page("docs/findings.md"), re.MULTILINE)) == set(CATALOGUE)


def test_links_lead_somewhere():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"]\(([\w./-]+)(?:#[\w-]+)?\)", path.read_text(encoding="utf-8")):
            assert (path.parent / target).exists(), (path, target)

"""A notebook that was saved with a release shows its saved views today, and runs again."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

NOTEBOOKS = sorted((Path(__file__).parents[1] / "release").glob("*/notebook.ipynb"))
# By cell: the flow, the run and the routing lab.
VIEWS = {2: "erp", 3: "No email", 4: "unrouted"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.parent.name)
def test_the_saved_views_show_until_the_cells_run_again(lab, path):
    name = f"{path.parent.name}.ipynb"
    shutil.copyfile(path, lab.folder / name)
    lab.open_file(name)
    for index, text in VIEWS.items():
        static = lab.output(index).locator(".celigo-nb-view > .jp-RenderedHTML:visible")
        expect(static).to_contain_text(text, ignore_case=True)
        assert "model not found" not in lab.output(index).inner_text()
    expect(lab.output(5)).to_contain_text("No email")

    lab.run_all()
    for index, text in VIEWS.items():
        live = lab.output(index).locator(".celigo-nb-view > :not(.jp-RenderedHTML):visible")
        expect(live).to_contain_text(text, ignore_case=True)

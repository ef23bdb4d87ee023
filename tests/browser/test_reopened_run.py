"""A real flow and run, from their first showing to a reopening."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.explorer_page import ExplorerPage

CELLS = [
    "%load_ext celigo_nb\norders = [{'id': 1}, {'id': 2}, {'id': 3}]",
    "%%celigo_script s\nconst check = o => o.data.map(data => data.id > 1 ? { data } : { errors: [{}] })",
    """%%celigo_flow sync
pageGenerators: [{export: {name: shop}}]
pageProcessors: [{import: {name: erp, hooks: {preMap: s.check}}}]""",
    "%celigo_run sync orders",
]


def expect_views(lab, kind):
    for index in (2, 3):
        shown = lab.output(index).locator(".celigo-nb-view > :visible")
        expect(shown).to_contain_text("erp")
        expect(shown.locator("xpath=self::*[contains(@class, 'jp-RenderedHTML')]")).to_have_count(int(kind == "static"))


@pytest.mark.parametrize("trusted", [True, False])
def test_the_views_are_live_for_as_long_as_their_kernel(lab, trusted, tmp_path):
    name = lab.open(*CELLS)
    lab.run_all()
    expect_views(lab, "live")
    lab.save()
    if not trusted:
        notebook = nbformat.read(lab.folder / name, as_version=4)
        notebook.metadata["changed"] = "since it was signed"
        nbformat.write(notebook, lab.folder / name)

    lab.load()
    lab.open_file(name)
    expect_views(lab, "live")
    lab.screenshot(3, tmp_path / "live.png")

    lab.close_all()
    lab.open_file(name)
    for theme in ("light", "dark"):
        lab.set_theme(theme)
        expect_views(lab, "static")
        lab.page.screenshot(path=tmp_path / f"static-{theme}.png")


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_stale_run_is_saved_with_its_mark(lab, reloaded, tmp_path):
    name = lab.open(*CELLS)
    lab.run_all()
    if reloaded:
        lab.save()
        lab.load()
        lab.open_file(name)
    explorer = ExplorerPage(lab.output(3).locator(".cx"))
    explorer.open("shop", "read", "Input")
    lab.edit(1)
    lab.page.keyboard.type(" // edited")
    lab.command("notebook:run-cell")
    expect(explorer.root.get_by_role("status", name="Staleness")).to_contain_text('script "s"')
    explorer.expect_at("shop", "read", "Input")
    lab.save()
    lab.close_all()
    lab.open_file(name)
    expect_views(lab, "static")
    expect(lab.output(3)).to_contain_text('Changed after this run: script "s".')
    for theme in ("dark", "light"):
        lab.set_theme(theme)
        lab.screenshot(3, tmp_path / f"stale-{theme}.png")

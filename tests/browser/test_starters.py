import nbformat
import pytest
from playwright.sync_api import expect

from celigo_nb.flows.hook_points import HOOK_POINTS, stub_cell


def search_palette(lab, words):
    lab.command("apputils:activate-command-palette")
    lab.page.locator(".lm-CommandPalette-input").fill(words)
    return lab.page.locator(".lm-CommandPalette-item", has_text=words)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_launcher_card_starts_a_notebook_that_runs(lab, theme, tmp_path):
    lab.set_theme(theme)
    (lab.folder / theme).mkdir()
    lab.command("launcher:create", cwd=theme)
    card = lab.page.locator(".jp-LauncherCard:visible", has_text="Celigo Flow")
    expect(card).to_be_visible()
    lab.page.screenshot(path=tmp_path / f"launcher-{theme}.png")
    card.click()

    expect(lab.output(4)).to_contain_text("completed", ignore_case=True)
    expect(lab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    lab.page.screenshot(path=tmp_path / f"example-{theme}.png")
    cells = nbformat.read(lab.folder / theme / "Untitled.ipynb", as_version=4).cells
    assert len(cells) == 5 and cells[1].source.startswith("%load_ext celigo_nb")


def test_the_palette_inserts_each_stub_below_the_current_cell(lab):
    lab.open("first", "last")
    for index, hook in enumerate(HOOK_POINTS, start=1):
        search_palette(lab, f"Insert {hook} Hook").click()
        expect(lab.editor(index)).to_contain_text(f"function {hook}(options)")
        assert lab.source(index) == stub_cell(hook)
    assert (lab.source(0), lab.source(len(HOOK_POINTS) + 1)) == ("first", "last")


def test_with_no_notebook_the_palette_offers_only_a_new_one(lab):
    expect(search_palette(lab, "Insert preMap Hook")).to_contain_class("lm-mod-disabled")
    lab.page.keyboard.press("Escape")
    search_palette(lab, "New Celigo Notebook").click()
    expect(lab.output(4)).to_contain_text("completed", ignore_case=True)

import pytest
from playwright.sync_api import expect

from celigo_nb.flows.hook_points import HOOK_POINTS, option_meanings
from tests.browser.contrast import faint_in

SETUP = "%load_ext celigo_nb\norders_df = []"


def open_script(lab, cell):
    """Leaves the cursor at the end of the cell's second line, with the extension loaded."""
    lab.open(SETUP, cell)
    lab.command("notebook:run-cell")
    lab.edit(1, line=1)


def type_and_tab(lab, text):
    lab.page.keyboard.type(text)
    lab.page.keyboard.press("Tab")


def offered(lab, part="match"):
    return lab.page.locator(f".jp-Completer:visible .jp-Completer-{part}")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_tab_lists_a_hooks_fields_with_their_meanings(lab, theme, tmp_path):
    open_script(lab, "%%celigo_script s\nfunction myPostSubmit(o) {\n}")
    lab.set_theme(theme)
    lab.edit(1, line=1)
    type_and_tab(lab, "\nreturn o.")
    meanings = option_meanings(HOOK_POINTS["postSubmit"])
    expect(offered(lab)).to_have_text(list(meanings))
    shown = offered(lab, "item").evaluate_all("items => items.map(item => getComputedStyle(item, '::after').content)")
    assert shown == [f'"{meaning}."' for meaning in meanings.values()]
    lab.page.screenshot(path=tmp_path / f"completion-{theme}.png")

    offered(lab).get_by_text("responseData").click()
    expect(lab.editor(1)).to_contain_text("return o.responseData")


def test_tab_completes_a_field_and_then_a_scope(lab):
    open_script(lab, "%%celigo_hook branching orders_df\nfunction route(options) {\n}")
    type_and_tab(lab, "\noptions.se")
    expect(offered(lab)).to_have_text(["settings"])
    lab.page.keyboard.press("Enter")
    expect(lab.editor(1)).to_contain_text("options.settings")
    type_and_tab(lab, ".")
    expect(offered(lab)).to_have_text(["integration", "flowGrouping", "flow"])


def test_tab_offers_the_scripts_words_and_none_of_pythons(lab):
    open_script(lab, "%%celigo_script s\nconst orderId = 1, orderDate = 2")
    type_and_tab(lab, "\nord")
    expect(offered(lab)).to_have_text(["orderDate", "orderId"])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_tab_completes_a_flows_keys_and_fields(lab, theme, tmp_path):
    lab.open(SETUP + "\nsales = [{'ship': {'city': 'Oslo', 'zip': 1}}]", "%%celigo_flow s\npageProcessors:")
    lab.set_theme(theme)
    lab.command("notebook:run-cell")
    lab.edit(1)
    type_and_tab(lab, "\n- import:\nmap")
    expect(offered(lab)).to_have_text(["mapping", "mappings"])
    expect(offered(lab, "item").last).to_have_attribute("title", "Mapper 2.0 rows, such as ref: $.id.")
    assert faint_in(lab.page.locator(".jp-Completer:visible")) == []
    lab.page.screenshot(path=tmp_path / f"keys-{theme}.png")
    offered(lab).last.click()
    type_and_tab(lab, ":\ncity: $.ship.")
    expect(offered(lab)).to_have_text(["$.ship.city", "$.ship.zip"])
    lab.page.keyboard.press("Enter")
    expect(lab.editor(1)).to_contain_text("city: $.ship.city")

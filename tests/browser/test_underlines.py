import pytest
from playwright.sync_api import expect

from tests.browser.contrast import faint_in

FLOW = """%%celigo_flow sync
pageGenerators:
  - export:
      name: shop
      pageSize: 5
pageProcessors:
  - lookup: {name: crm}"""
HOOKED = "%%celigo_flow sync\npageGenerators:\n  - export: {name: shop, hooks: {preSavePage: tidy.page}}"


def errors(lab):
    return lab.editor(1).locator(".cm-line:has(.celigo-nb-error)")


def run(lab, index):
    lab.edit(index)
    lab.command("notebook:run-cell")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_mistake_is_underlined_as_it_is_typed(lab, theme, tmp_path):
    lab.open("%load_ext celigo_nb", FLOW, "1")
    lab.set_theme(theme)
    run(lab, 0)
    lab.edit(1, line=4)
    warning, message = lab.editor(1).locator(".celigo-nb-warning"), lab.page.locator(".celigo-nb-mistakes")
    expect(warning).to_have_text("- lookup: {name: crm}")
    warning.hover()
    expect(message).to_contain_text("Warning: ")
    lab.page.screenshot(path=tmp_path / f"warning-{theme}.png")
    lab.page.mouse.move(0, 0)

    lab.page.keyboard.type("\n<b>a</b>: $.id")
    expect(errors(lab)).to_have_text("<b>a</b>: $.id")
    lab.page.keyboard.press("F8")
    expect(message).to_contain_text('Error: "<b>a</b>" is no field here.')
    assert faint_in(message) == []
    lab.page.screenshot(path=tmp_path / f"error-{theme}.png")

    lab.page.keyboard.type("# ")
    expect(message).to_have_count(0)
    expect(warning).to_be_visible()
    expect(errors(lab)).to_have_count(0)
    expect(lab.output(1)).to_be_empty()


def test_underlines_follow_the_kernel(lab):
    lab.open("%load_ext celigo_nb", HOOKED, "%%celigo_script tidy\nfunction page() {}", "input()")
    lab.edit(1)
    lab.page.keyboard.type(" ")
    lab.page.wait_for_timeout(1000)
    expect(errors(lab)).to_have_count(0)

    run(lab, 0)
    lab.edit(1)
    expect(errors(lab)).to_contain_text("tidy.page")
    run(lab, 2)
    expect(errors(lab)).to_have_count(0)

    lab.page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
    run(lab, 0)
    lab.edit(3)
    lab.page.keyboard.press("Control+Enter")
    expect(lab.output(3).locator("input")).to_be_visible()
    lab.edit(1)
    lab.page.wait_for_timeout(1000)
    expect(errors(lab)).to_have_count(0)
    lab.command("notebook:interrupt-kernel")
    lab.edit(1)
    expect(errors(lab)).to_contain_text("tidy.page")

    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(errors(lab)).to_have_count(0)

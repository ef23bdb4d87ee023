"""The explorer's "What do these have in common?"."""

import re

from playwright.sync_api import expect

from tests.browser.explorer_page import Notebook

CELLS = [
    "%load_ext celigo_nb\nfrom celigo_nb import samples\nfeed, billing = samples.feed(), samples.billing",
    "%%celigo_flow sync\npageGenerators: [{export: {name: market}}]\npageProcessors: [{import: {name: billing}}]",
    "run = %celigo_run sync feed billing=billing",
]


def test_a_pattern_leads_to_its_records_and_has_its_python(lab, tmp_path):
    notebook = Notebook(lab, *CELLS)
    explorer = notebook.show("run")
    explorer.items("Errors by message").get_by_role("button").first.click()
    explorer.button("What do these have in common?").press("Enter")
    found = explorer.root.get_by_role("status", name="Patterns")
    expect(found).to_contain_text("36 of 53 failures, and no others")
    explorer.expect_nothing_spills()
    for theme in ("dark", "light"):
        lab.set_theme(theme)
        lab.screenshot(notebook.view_cell, tmp_path / f"{theme}.png")
    python = found.locator(".cx-expression code").inner_text()
    assert python.endswith('.patterns("failed", "billing", stage="submit", group=0)')
    expect(notebook.run(python)).to_contain_text("email is None")

    explorer.button("Show them at market").first.press("Enter")
    explorer.expect_at("market", "read", "Output")
    expect(explorer.root).to_contain_text(re.compile(r"36 of \d+ match"))
    expect(explorer.expression).to_contain_text(".pattern_records(")
    explorer.rows.first.click()
    expect(explorer.record).to_contain_text("email")
    lab.screenshot(notebook.view_cell, tmp_path / "shown.png")

"""The explorer's Retry button."""

from playwright.sync_api import expect

from browser.explorer_page import Notebook

CELLS = [
    "%load_ext celigo_nb\nimport celigo_nb\nwritten = []\nerp = written.append\norders = [{'id': 1}, {'id': 2}]",
    "%%celigo_script late\nfunction postSubmit() { throw new Error('too late') }",
    """%%celigo_flow sync
pageGenerators: [{export: {name: shop}}]
pageProcessors: [{import: {name: erp, hooks: {postSubmit: late.postSubmit}}}]""",
    "run = %celigo_run sync orders erp=erp",
]


def test_retry_says_what_it_will_resend_and_shows_the_result(lab):
    notebook = Notebook(lab, *CELLS)
    explorer = notebook.show("run")
    panel = explorer.root.get_by_role("status", name="Retry")
    explorer.button("Retry…").click()
    expect(panel).to_contain_text('2 records already accepted by "erp"')
    expect(notebook.run("len(written)")).to_contain_text("2")

    notebook.run("%%celigo_script late\nfunction postSubmit(options) { return options.responseData }")
    explorer.button("Resend 2 records").click()
    expect(panel).to_contain_text("2 retried, 2 sent, 0 ignored, 0 failed")
    expect(panel).to_contain_text("No error is left open")
    explorer.expect_nothing_spills()
    expect(notebook.run("len(written)")).to_contain_text("4")

    explorer.button("Retry…").click()
    expect(panel).to_contain_text("no open errors left")

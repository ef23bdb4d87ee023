"""The explorer's Retry button."""

from playwright.sync_api import expect

from tests.browser.explorer_page import Notebook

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


def test_retry_sends_the_safe_records_and_names_the_rest(lab):
    notebook = Notebook(
        lab,
        "%load_ext celigo_nb\nimport celigo_nb\nerp = lambda order: written.append(order['no'])",
        "%%celigo_flow sync\npageGenerators: [{export: {name: shop}}]\npageProcessors: [{import: {name: erp}}]",
        "orders, written = [{'no': no} for no in 'ABC'], None\nrun = %celigo_run sync orders erp=erp",
        "fixed, written = [{'no': 'B', 'qty': 1}], []\nlater = %celigo_run sync fixed erp=erp --key no",
    )
    explorer = notebook.show("run")
    panel = explorer.root.get_by_role("status", name="Retry")
    explorer.button("Retry…").click()
    expect(panel).to_contain_text('1 record already sent to "erp" by a later run or retry (trace key #2)')
    expect(explorer.button("Resend all 3 records")).to_be_visible()
    explorer.expect_nothing_spills()
    explorer.button("Retry 2 safe records").click()
    expect(panel).to_contain_text("1 error still open")
    expect(notebook.run("''.join(written)")).to_contain_text("BAC")

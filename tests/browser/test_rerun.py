"""The explorer's "Run this record again"."""

from playwright.sync_api import expect

from tests.browser.explorer_page import Notebook

CELLS = [
    "%load_ext celigo_nb\nwritten = []\nerp = written.append\norders = [{'id': 1}, {'id': 2}]",
    "%%celigo_flow sync\npageGenerators: [{export: {name: shop}}]\npageProcessors: [{import: {name: erp}}]",
    "run = %celigo_run sync orders erp=erp",
]


def open_second_record(notebook):
    explorer = notebook.show("run")
    explorer.open("erp", "submit", "Input")
    explorer.rows.nth(1).click()
    return explorer


def test_the_cell_appears_below_the_explorer_and_sends_nothing(lab):
    notebook = Notebook(lab, *CELLS)
    explorer = open_second_record(notebook)
    # The cell goes below the explorer, wherever the cursor is.
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 0")
    explorer.button("Run this record again").dispatch_event("click")
    expect(explorer.record).to_contain_text("The new cell is below.")
    cell = lab.source(notebook.view_cell + 1)
    assert cell.endswith('.rerun("2", start="erp")')
    expect(notebook.run(cell)).to_contain_text("1 sent")
    expect(notebook.run("f'{len(written)} calls'")).to_contain_text("2 calls")


def test_without_the_plugin_the_cell_is_text_to_copy(lab):
    notebook = Notebook(lab, *CELLS)
    explorer = open_second_record(notebook)
    explorer.root.evaluate("root => root.addEventListener('celigo-nb:insert-cell', event => event.stopPropagation())")
    explorer.button("Run this record again").click()
    expect(explorer.record.locator("pre")).to_contain_text('.rerun("2", start="erp")')
    expect(explorer.record.get_by_role("button", name="Copy")).to_be_visible()
    explorer.expect_nothing_spills()
    assert lab.source(notebook.view_cell + 1) == ""

"""The live views of `run.debug` and `run.coverage`, and each click that opens the first."""

import re

import nbformat
import pytest
from playwright.sync_api import Locator, expect

from tests.browser.explorer_page import ExplorerPage, Notebook

SCRIPT = """%%celigo_script orders
function preMap(options) {
  return options.data.map(order => {
    let units = 0
    for (const line of order.lines) {
      units += line.quantity
    }
    if (units > 100) {
      return { errors: [{ code: 'BULK', message: 'Ask first.' }] }
    }
    const city = order.shipTo.city // where it goes
    console.log('to', city)
    return { data: { id: order.id, city, units } }
  })
}"""
CELLS = [
    """%load_ext celigo_nb
lines = [{'sku': 'TEA', 'quantity': 2}, {'sku': 'POT', 'quantity': 5}, {'sku': 'CUP', 'quantity': 11}]
orders = [{'id': n, 'lines': lines, 'shipTo': {'city': city}} for n, city in enumerate(['Leeds', 'Lyon', 'Graz'], 1)]
orders.append({'id': 4, 'lines': lines[:1]})""",
    SCRIPT,
    """%%celigo_flow sync
pageGenerators: [{export: {name: shop, pageSize: 2}}]
pageProcessors: [{import: {name: erp, hooks: {preMap: orders.preMap}}}]""",
    "run = %celigo_run sync orders",
]


@pytest.fixture(scope="module")
def notebook(_lab_page):
    yield Notebook(_lab_page, *CELLS)
    assert not _lab_page.reset()


def debug_view(widget: ExplorerPage) -> Locator:
    return widget.root.get_by_role("region", name="Debug", exact=True)


def line(view: Locator, number: int) -> Locator:
    return view.get_by_role("listitem", name=f"Line {number}", exact=True)


def test_each_line_has_its_values_its_way_and_its_log(notebook):
    view = debug_view(notebook.show("run.debug(2)"))
    expect(line(view, 11)).to_contain_text('city "Lyon"')
    expect(line(view, 8).get_by_title("The condition")).to_have_text("false")
    expect(line(view, 9)).to_contain_text("not reached")
    expect(line(view, 12)).to_contain_text("to Lyon")
    python = view.locator(".cx-expression code").inner_text()
    expect(notebook.run(f"print({python})")).to_contain_text('"Lyon"')


def test_the_keyboard_steps_through_a_loop_and_an_object_stays_unfolded(notebook):
    view = debug_view(notebook.show("run.debug(2)"))
    line(view, 5).get_by_role("button", name=re.compile("^line ")).press("Enter")
    expect(line(view, 5).get_by_role("list", name="JSON")).to_contain_text('sku: "TEA"')
    for key, sku, units in [("ArrowRight", "POT", 7), ("End", "CUP", 18)]:
        view.get_by_role("slider", name="Turn").press(key)
        expect(line(view, 5).get_by_role("list", name="JSON")).to_contain_text(f'sku: "{sku}"')
        expect(line(view, 6)).to_contain_text(f"units {units}")
    expect(line(view, 5)).to_contain_text("turn 3 of 3")


def test_a_bystander_leads_to_the_record_that_threw(notebook):
    widget = notebook.show("run.debug(3)")
    widget.button("Debug record 4").click()
    expect(debug_view(widget)).to_contain_text("Record 4 in erp")
    expect(line(debug_view(widget), 11)).to_contain_text("order.shipTo is undefined")


def test_on_a_narrow_screen_values_go_under_their_line(notebook):
    widget = notebook.show("run.debug(2)")
    widget.root.evaluate("root => root.style.width = '340px'")
    code, values = (line(widget.root, 11).locator(part).bounding_box() for part in ("> code", ".cx-beside"))
    assert values["y"] >= code["y"] + code["height"]
    widget.expect_nothing_spills()


def test_a_notebook_saves_the_static_form(notebook):
    expect(line(notebook.show("run.debug(2)").root, 11)).to_contain_text("Lyon")
    notebook.lab.save()
    name = notebook.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    (output,) = nbformat.read(notebook.lab.folder / name, 4).cells[notebook.view_cell].outputs
    assert "Lyon" in output.data["text/html"]


def test_a_line_of_coverage_lists_its_records_and_one_opens(notebook):
    widget = notebook.show("run.coverage()")
    expect(line(widget.root, 9)).to_contain_text("not reached")
    line(widget.root, 11).get_by_role("button").press("ArrowDown")
    notebook.page.keyboard.press("Enter")
    records = widget.root.get_by_role("toolbar", name="Records that reached line 12").get_by_role("button")
    expect(records).to_have_text(["1", "2", "3"])
    records.nth(1).click()
    expect(line(debug_view(widget), 11)).to_contain_text('"Lyon"')
    notebook.page.keyboard.press("Escape")
    expect(debug_view(widget)).to_have_count(0)
    expect(records.nth(1)).to_be_focused()


def test_an_error_opens_the_record_that_threw_and_a_row_its_own(explorer):
    explorer.items("Errors by message").get_by_role("button", name="Debug").click()
    expect(debug_view(explorer)).to_contain_text("Record 4 in erp")
    expect(debug_view(explorer)).to_be_focused()
    explorer.rows.first.click()
    explorer.record.get_by_role("button", name="Debug").click()
    expect(debug_view(explorer)).to_contain_text("Record 3 in erp")


def test_only_a_timelines_hook_stage_opens(explorer):
    explorer.finder.fill("1")
    explorer.finder.press("Enter")
    explorer.path.get_by_role("button", name="Debug").click()
    expect(line(debug_view(explorer), 11)).to_contain_text('"Leeds"')


def test_a_hook_cell_opens(notebook):
    widget = notebook.show(
        "%%celigo_hook filter orders\nfunction filter(o) {\n  const id = o.record.id\n  return id\n}"
    )
    widget.button("Debug").click()
    expect(line(debug_view(widget), 3)).to_contain_text("id 1")


def test_a_failed_exercise_opens_the_record_that_it_shows(notebook):
    answer = "function transform(o) {\n  return { email: o.record.email.trim() }\n}"
    widget = notebook.show(f"%%celigo_exercise tidy-email\n{answer}")
    shown = re.search(r"Record (\d+)", notebook.lab.output(notebook.view_cell).inner_text())
    widget.button("Debug this record").click()
    expect(debug_view(widget)).to_contain_text(f"Record {shown[1]} in")
    expect(line(debug_view(widget), 3)).to_contain_text("null")

"""Apply in JupyterLab: it edits the notebook, so that Run All gives the applied flow."""

import pytest
from playwright.sync_api import expect

from tests.browser.explorer_page import ExplorerPage
from tests.browser.test_routing_lab import SETUP, Lab

FLOW = """%%celigo_flow sync
# Agreed with finance.
pageGenerators:
  - export: {name: shop}
pageProcessors:
  - import: {name: erp}"""
RUN = "run = %celigo_run sync orders erp=fake\nprint('sent', len(run.sent('erp')))"
ROUTE = "%celigo_route run erp"
SCRIPT = "function branching({ record }) { return record.total > 350 ? [0] : [] }"


def start(lab, *cells):
    name = lab.open(SETUP + "\nfake = lambda record: {'id': 1}", *cells)
    lab.run_all()
    return name


def routing_lab(lab, number=0):
    return Lab(ExplorerPage(lab.page.locator(".cx:has(.cx-lab)").nth(number)))


def apply(routing, outcome):
    routing.button("Apply").click()
    expect(routing.root.get_by_role("alert")).to_contain_text(outcome)


def restart_and_run_all(lab):
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab.run_all()


def go_to(lab, index):
    lab.page.evaluate(
        """async index => {
          const notebook = jupyterapp.shell.currentWidget.content
          notebook.activeCellIndex = index
          await notebook.scrollToItem(index)
        }""",
        index,
    )
    return lab.page.locator(".jp-Cell.jp-mod-active")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_conditions_are_applied_to_a_cell_out_of_view_undone_and_run(lab, line_end):
    flow = FLOW.replace("\n", line_end)
    start(lab, flow, *["\n" * 30] * 6, RUN, ROUTE)
    go_to(lab, 9)
    routing = routing_lab(lab)
    routing.condition("Everything else").fill("total > 300")
    apply(routing, 'Updated the cell of the flow "sync"')
    assert "# Agreed with finance." in lab.source(1)

    editor = go_to(lab, 1).locator(".jp-InputArea .cm-content")
    expect(editor.locator(".cm-line")).to_have_text(lab.source(1).splitlines())
    if line_end == "\n":
        editor.press("ControlOrMeta+z")
    else:
        lab.command("notebook:undo-cell-action")
        go_to(lab, 1)
    expect(editor.locator(".cm-line")).to_have_text(FLOW.splitlines())
    assert lab.source(1) == flow

    go_to(lab, 9)
    expect(routing.root.get_by_role("alert")).to_contain_text("The notebook lacks this change")
    routing.button("Apply").click()
    lab.page.wait_for_function("jupyterapp.shell.currentWidget.model.sharedModel.cells[1].source.includes('300')")
    restart_and_run_all(lab)
    expect(go_to(lab, 8)).to_contain_text("sent 10")
    go_to(lab, 9)
    routing.expect_counts(10, 30, 0)


def test_a_script_gets_a_cell_which_can_be_undone_and_run(lab):
    start(lab, FLOW, RUN, ROUTE)
    routing = routing_lab(lab)
    routing.button("Script").click()
    routing.root.locator(".cx-script").get_by_role("textbox").fill(SCRIPT)
    apply(routing, 'Added the cell of the script "router_branching"')
    assert lab.source(1) == f"%%celigo_script router_branching\n{SCRIPT}"
    lab.command("notebook:undo-cell-action")
    assert lab.source(1).startswith("%%celigo_flow")
    routing.button("Apply").click()
    expect(lab.editor(1)).to_contain_text("%%celigo_script")
    restart_and_run_all(lab)
    expect(lab.output(3)).to_contain_text("sent 5")
    routing.expect_counts(5, 35, 0)


def test_typing_is_kept_a_reload_remembers_and_a_second_lab_goes_on(lab):
    name = start(lab, FLOW, RUN, ROUTE, ROUTE)
    first, second = routing_lab(lab), routing_lab(lab, 1)
    lab.edit(1)
    lab.page.keyboard.type(" # mine")
    first.condition("Everything else").fill("total > 300")
    apply(first, "has been edited since it ran")
    assert lab.source(1) == FLOW + " # mine"
    lab.edit(1)
    for _ in " # mine":
        lab.page.keyboard.press("Backspace")
    lab.save()
    apply(first, "Updated")

    lab.page.evaluate("jupyterapp.shell.currentWidget.model.dirty = false")
    lab.load()
    lab.open_file(name)
    go_to(lab, 3)
    expect(first.root.get_by_role("status", name="State")).to_contain_text("Applied.")
    expect(first.root.get_by_role("alert")).to_contain_text("The notebook lacks this change")

    go_to(lab, 4)
    second.row("Everything else").get_by_label("Name").fill("Large")
    apply(second, "The flow has changed outside this lab")
    second.button("Carry my edits over").press("Enter")
    expect(second.condition("Large")).to_have_text("total > 300")
    apply(second, "Updated")
    assert "name: Large" in lab.source(1) and "total > 300" in lab.source(1)


def test_the_labs_python_runs_as_shown_and_codes_have_their_quotes(lab):
    start(lab, FLOW, "codes = [{'id': 1, 'zip': '00501'}]\nrun = %celigo_run sync codes", ROUTE, "")
    routing = routing_lab(lab)
    expect(routing.root.get_by_role("grid")).to_contain_text('"00501"')
    lab.editor(4).fill(routing.root.get_by_text("].check()").inner_text())
    lab.command("notebook:run-cell")
    expect(lab.output(4)).to_contain_text("Proved")

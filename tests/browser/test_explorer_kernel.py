"""The explorer when its kernel is slow, or gone."""

import pytest
from playwright.sync_api import expect

from tests.browser import explorer_cells as cells
from tests.browser.explorer_page import Notebook

# Keeps the kernel's replies from the page until `release()`, which delivers the newest first.
HOLD_REPLIES = """() => {
  const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session
  window.held = []
  for (const comm of kernel._comms.values()) {
    const deliver = comm.onMsg
    comm.onMsg = message => void held.push(() => deliver(message))
  }
  window.release = async () => {
    for (const deliver of held.reverse()) {
      await deliver()
      await new Promise(requestAnimationFrame)
    }
  }
}"""


def test_a_slow_kernel_is_waited_for_and_only_its_newest_answer_shown(lab):
    explorer = Notebook(lab, *cells.ORDERS).show("run")
    explorer.open("shop", "transform", "Input")
    lab.page.evaluate(HOLD_REPLIES)
    for count in (1, 2):
        explorer.button("Next rows").click()
        lab.page.wait_for_function("count => held.length === count", arg=count)
    expect(explorer.kernel).to_contain_text("may be busy")

    lab.page.evaluate("release()")
    expect(explorer.kernel).to_be_empty()
    expect(explorer.keys.first).to_have_text("21")


def test_rows_asked_for_while_a_cell_runs_still_come(lab, tmp_path):
    notebook = Notebook(lab, *cells.ORDERS)
    explorer = notebook.show("run")
    gate = tmp_path / "gate"
    waiting = f"import os, time\nprint('waiting')\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    notebook.start(waiting, notebook.side_cell)
    expect(lab.output(notebook.side_cell)).to_contain_text("waiting")
    explorer.step("erp").click()
    gate.touch()
    notebook.finish()
    expect(explorer.keys).to_have_text(["3"])
    expect(explorer.kernel).to_be_empty()


@pytest.mark.parametrize(("ending", "notice"), [("restartKernel", "has restarted"), ("shutdown", "has stopped")])
def test_a_kernel_that_is_gone_says_so(lab, ending, notice):
    explorer = Notebook(lab, *cells.ORDERS).show("run")
    explorer.expect_at("shop", "transform", "Errors")
    lab.page.evaluate("async ending => { await jupyterapp.shell.currentWidget.sessionContext[ending]() }", ending)
    expect(explorer.kernel).to_contain_text(notice)
    explorer.step("erp").click()
    expect(explorer.stage("mapping")).to_contain_text("20 → 20")
    expect(explorer.root.get_by_role("alert")).to_contain_text("needs the kernel")

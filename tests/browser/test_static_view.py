"""The renderer that chooses between an output's widget and its HTML, on the smallest widget that shows which."""

import nbformat
import pytest
from playwright.sync_api import expect

SHOW = """import anywidget
class Tiny(anywidget.AnyWidget):
    _esm = "export default { render({ el }) { el.textContent = 'live view' } }"
tiny = Tiny()
bundle = {
    "text/plain": "plain view",
    "text/html": "<b>static view</b><img src='data:,' onerror='window.scriptRan = true'>",
    "application/vnd.jupyter.widget-view+json": {"model_id": tiny.model_id, "version_major": 2, "version_minor": 0},
    "application/vnd.celigo-nb.view+json": {"model_id": tiny.model_id},
}
handle = display(bundle, raw=True, display_id=True)"""


def expect_only(lab, text, index=0):
    expect(lab.output(index)).to_have_text(text, use_inner_text=True)


def open_live(lab, *more_cells):
    name = lab.open(SHOW, *more_cells)
    lab.command("notebook:run-cell")
    expect_only(lab, "live view")
    return name


def run_in_kernel(lab, code):
    script = "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code }).done"
    lab.page.evaluate(script, code)


def test_the_widget_shows_while_the_kernel_is_busy_with_later_cells(lab):
    lab.open(SHOW, "import threading\nthreading.Event().wait()")
    lab.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    expect_only(lab, "live view")
    lab.command("notebook:interrupt-kernel")
    expect(lab.output(1)).to_contain_text("KeyboardInterrupt")


def test_the_widget_comes_back_after_a_reload(lab):
    name = open_live(lab)
    lab.save()
    lab.load()
    lab.open_file(name)
    expect_only(lab, "live view")


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("saved_state", [True, False])
def test_a_new_kernel_gets_the_static_view(lab, trusted, saved_state):
    name = open_live(lab)
    if saved_state:
        lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    lab.save()
    if saved_state:
        lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    lab.close_all()
    notebook = nbformat.read(lab.folder / name, as_version=4)
    assert ("widgets" in notebook.metadata) == saved_state
    if not trusted:
        notebook.metadata["changed"] = "since it was signed"
        nbformat.write(notebook, lab.folder / name)
    lab.page.evaluate("window.scriptRan = false")

    lab.open_file(name)
    # Once a new widget shows, ipywidgets has had its chance to restore the old one.
    lab.command("notebook:insert-cell-below")
    lab.command("notebook:replace-selection", text=SHOW.replace("window.scriptRan = true", ""))
    lab.command("notebook:run-cell")
    expect_only(lab, "live view", index=1)
    expect_only(lab, "static view")
    assert "model not found" not in lab.output().text_content()
    assert lab.page.evaluate("window.scriptRan") == trusted


def test_a_live_widget_outlasts_its_kernel(lab):
    open_live(lab)
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    run_in_kernel(lab, "pass")
    expect_only(lab, "live view")
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect_only(lab, "live view")


def test_a_closed_widget_leaves_the_static_view(lab):
    open_live(lab)
    run_in_kernel(lab, "tiny.close()")
    expect_only(lab, "static view")


@pytest.mark.parametrize("marker", [{"model_id": "unknown"}, {"model_id": 5}, {}])
def test_an_update_to_no_known_widget_shows_its_html(lab, marker):
    open_live(lab)
    changes = {"text/html": "updated view", "application/vnd.celigo-nb.view+json": marker}
    run_in_kernel(lab, f"handle.update(bundle | {changes}, raw=True)")
    expect_only(lab, "updated view")


def test_a_notebook_that_shares_anothers_kernel_gets_the_widget(lab):
    open_live(lab)
    kernel = lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.id")
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SHOW)]), lab.folder / "second.ipynb")
    lab.command("docmanager:open", path="second.ipynb", kernel={"id": kernel})
    lab.open_file("second.ipynb")
    lab.run_all()
    output = lab.page.get_by_role("tabpanel", name="second.ipynb").locator(".jp-OutputArea")
    expect(output).to_have_text("live view", use_inner_text=True)

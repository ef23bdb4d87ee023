"""All of our text has a contrast of 4.5:1 in both themes, measured from the colours that the browser computes."""

import pytest
from playwright.sync_api import expect

from tests.browser.contrast import faint_in

CELLS = [
    "%%celigo_script a\nclass A { f(b = [1, true, null]) { return /a/.test(`${this.c}`) + 'd' } } // e",
    '%%celigo_flow a\n# b\nc: &d [1, {e: "f"}, *d, !g h]\ni: |\n  j',
    '%%celigo_mapping a\n{"b": [1, true, null, "c"]}',
    '%%celigo_template a\n{{! b }} c {{#if record.d}}{{add 1 (trim "e")}}{{/if}}',
    "%%script_snap a --language python\n@b\ndef c(self): print(self.d, None, 1)",
    "%%script_snap a --language ruby\ndef b; @c = :d; E.new(1) end",
]
VIEWS = ["run", "run.why(2)", "run.why(3)", "run.debug(2)", "run.coverage()", "ws.lint()", "celigo_nb.profile(orders)"]


@pytest.fixture(params=["light", "dark"])
def themed(notebook, request):
    notebook.lab.set_theme(request.param)
    return notebook


def test_highlighted_cells(themed, tmp_path):
    faint = []
    for number, cell in enumerate(CELLS):
        script = "([index, text]) => jupyterapp.shell.currentWidget.model.cells.get(index).sharedModel.setSource(text)"
        themed.page.evaluate(script, [themed.side_cell, cell])
        faint += faint_in(themed.lab.editor(themed.side_cell))
        themed.lab.screenshot(themed.side_cell, tmp_path / f"{number}.png")
    assert faint == []


def test_static_views(themed, tmp_path):
    output = themed.run(f"for each in {', '.join(VIEWS)}: display({{'text/html': each._view().html()}}, raw=True)")
    expect(output.locator(".celigo-nb")).to_have_count(len(VIEWS))
    themed.lab.screenshot(themed.side_cell, tmp_path / "static.png")
    assert faint_in(output) == []


def test_widgets(themed, tmp_path):
    faint = []
    for code in ("run.debug(2)", "run.coverage()", "celigo_nb.profile(orders)", "ws.route(run)", "run"):
        view = themed.show(code)
        expect(view.root.get_by_role("button").first).to_be_visible()
        expect(view.root.locator("[aria-busy=true]")).to_have_count(0)
        faint += faint_in(view.root)
    for place in (("shop", "transform", "Errors"), ("shop", "transform", "Out")):
        view.open(*place)
        view.rows.first.click()
        faint += faint_in(view.root)
    view.finder.fill("3")
    view.finder.press("Enter")
    expect(view.visits.first).to_be_visible()
    themed.lab.screenshot(themed.view_cell, tmp_path / "followed.png")
    assert faint + faint_in(view.root) == []

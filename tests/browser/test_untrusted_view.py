"""A static view in a notebook that is not trusted, where JupyterLab sanitises it."""

import nbformat
from playwright.sync_api import expect

from tests.browser.contrast import faint_in
from tests.support.views import every_block

# The colours of text go: no fixed one, which is all that the sanitiser keeps, can be read in both themes.
PROPERTIES = """view => [...view.querySelectorAll('*')].map(each => [
  each.tagName, [...each.style].filter(name => !/^color$|user-select/.test(name)).sort()])"""


def test_it_keeps_its_tags_and_styles(lab):
    html = every_block().html()
    output = nbformat.v4.new_output("display_data", {"text/html": html + "<style id=gone></style>"})
    lab.open(nbformat.v4.new_code_cell("", outputs=[output]))
    view = lab.output().locator(".celigo-nb")
    expect(view.get_by_text("error", exact=True)).to_have_css("font-weight", "700")
    assert faint_in(view) == []
    expect(lab.output().locator("style")).to_have_count(0)
    whole = lab.page.evaluate_handle("html => new DOMParser().parseFromString(html, 'text/html').body.firstChild", html)
    assert view.evaluate(PROPERTIES) == whole.evaluate(PROPERTIES)

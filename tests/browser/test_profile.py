"""The live view of a profile."""

import pytest
from playwright.sync_api import expect

from tests.browser.explorer_page import Notebook

SETUP = """%load_ext celigo_nb
from celigo_nb import samples
orders = samples.orders().to_dict('records')
orders[4]['status'] = 'Paid'
orders[7]['lines'] = orders[7]['lines'][0]"""


@pytest.fixture(scope="module")
def notebook(_lab_page):
    yield Notebook(_lab_page, SETUP)
    assert not _lab_page.reset()


def test_a_trap_opens_its_example_record(notebook):
    view = notebook.show("%celigo_profile orders").root
    view.get_by_role("button", name='"Paid" in 1005').click()
    expect(view.get_by_role("region", name="Record")).to_contain_text("customerId")
    notebook.page.keyboard.press("Escape")
    expect(view.get_by_role("region", name="Record")).to_have_count(0)


def test_a_path_is_found_and_copied_by_keyboard(notebook):
    view, keyboard = notebook.show("%celigo_profile orders").root, notebook.page.keyboard
    notebook.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    view.get_by_role("searchbox").fill("quant")
    expect(view.locator(".cx-path-name")).to_have_text(["lines", "quantity", "[*]", "quantity"])
    for key in ("Tab", "End", "Enter"):
        keyboard.press(key)
    view.get_by_role("group", name="Extract").get_by_role("button").press("Enter")
    expect(view.get_by_role("button", name="Copied")).to_be_visible()
    assert notebook.page.evaluate("navigator.clipboard.readText()") == "'$.lines[*].quantity'"
    view.get_by_role("button", name="lines", exact=True).press("ArrowLeft")
    expect(view.locator(".cx-path-name")).to_have_text(["lines"])

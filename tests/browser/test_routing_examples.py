import pytest
from playwright.sync_api import expect

from tests.browser.explorer_page import Notebook
from tests.browser.test_routing_lab import FLOW, Lab

SETUP = """%load_ext celigo_nb
orders = [{"id": n, "channel": ["web", "wholesale"][n % 2], "total": n % 10 * 100} for n in range(1, 81)]
for order in orders:
    order["desk"] = "Wholesale" if order["channel"] == "wholesale" and order["total"] >= 500 else "retail"
"""


@pytest.fixture(scope="module")
def notebook(_lab_page):
    yield Notebook(_lab_page, SETUP)
    assert not _lab_page.reset()


@pytest.fixture
def routing(notebook):
    notebook.run(FLOW)
    lab = Lab(notebook.show("run = %celigo_run sync orders --key id\nlab = %celigo_route run\nlab"))
    lab.expect_counts(40, 40, 0, 0)
    return lab


def test_mismatches_follow_typing_and_a_proposal_is_taken_only_when_asked(routing):
    status = routing.root.get_by_role("status", name="Mismatches")
    field = routing.root.get_by_label("Right answers are in")
    field.fill("dessk")
    field.press("Enter")
    expect(status).to_contain_text('No record at this router has a value in "dessk"')
    field.fill("desk")
    field.press("Enter")
    routing.button("16 mismatches").click()
    expect(routing.root.locator(".cx-samples")).to_contain_text('Retail needs channel == "web"')
    routing.condition("Retail").fill("total < 200 or channel == 'web'")
    expect(status).to_contain_text("16 mismatches")
    routing.condition("Wholesale").fill('channel == "wholesale" and total > 200')
    expect(status).to_contain_text("8 mismatches")
    routing.button("Learn").press("Enter")
    expect(routing.root.get_by_role("status", name="Learned")).to_contain_text("Right on 80 of 80 examples")
    routing.expect_counts(32, 48, 0, 0)
    routing.button("Use these conditions").press("Enter")
    routing.expect_counts(24, 56, 0, 0)
    expect(status).to_have_text("No mismatch in 80 examples.")
    expect(routing.button("Learn")).to_be_focused()


def test_a_click_marks_a_record_and_shows_the_python(notebook, routing):
    routing.view.keys.first.click()
    mark = routing.root.get_by_role("group", name="Should go to").get_by_role("button", name="Retail")
    mark.click()
    expect(mark).to_have_attribute("aria-pressed", "true")
    expect(routing.root.get_by_role("group", name="Examples")).to_contain_text('].expect({"1": "Retail"})')
    expect(notebook.run("list(lab.mismatches['got'])")).to_contain_text("['Wholesale']")
    routing.button("Clear 1 mark").click()
    expect(mark).to_have_attribute("aria-pressed", "false")

import pytest
from playwright.sync_api import expect

from celigo_nb.workspace.routing.widget import LabWidget
from tests.browser.explorer_page import ExplorerPage, Notebook

SETUP = """%load_ext celigo_nb
orders = [
    {"id": n, "channel": ["web", "wholesale", "web", "<b>kiosk</b>"][n % 4], "total": n * 10, "ship": {"city": "Oslo"}}
    for n in range(1, 41)
]"""
FLOW = """%%celigo_flow sync
pageGenerators: [{export: {name: shop}}]
routers:
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Wholesale
        inputFilter: channel == "wholesale"
        pageProcessors: [{import: {name: erp}}]
      - name: Retail
        inputFilter: channel == "web"
        pageProcessors: [{import: {name: store}}]
"""


class Lab:
    def __init__(self, view):
        self.view, self.root, self.button = view, view.root, view.button
        self.keyboard = view.root.page.keyboard

    def row(self, name):
        return self.root.get_by_role("listitem", name=name, exact=True)

    def condition(self, name):
        return self.row(name).get_by_role("textbox", name="Condition")

    def expect_counts(self, *counts):
        """Of each branch, then unrouted and failed."""
        expect(self.root.locator(".cx-count")).to_have_text([str(count) for count in counts])


@pytest.fixture(scope="module")
def notebook(_lab_page):
    yield Notebook(_lab_page, SETUP)
    assert not _lab_page.reset()


@pytest.fixture
def routing(notebook):
    notebook.run(FLOW)
    lab = Lab(notebook.show("run = %celigo_run sync orders --key id\nlab = %celigo_route run\nlab"))
    lab.expect_counts(10, 20, 10, 0)
    return lab


def test_an_edit_moves_records_and_applying_it_changes_the_flow(notebook, routing):
    routing.condition("Wholesale").fill("total > 300")
    routing.expect_counts(10, 15, 15, 0)
    expect(routing.row("Retail")).to_contain_text("was 20")
    routing.view.items("Overlaps").get_by_role("button").click()
    expect(routing.view.keys).to_have_text(["32", "34", "36", "38", "40"])
    routing.button("Apply").click()
    expect(routing.root.get_by_role("alert")).to_contain_text("Updated the cell")
    expect(routing.root.get_by_role("tabpanel")).to_contain_text("inputFilter: total > 300")
    again = notebook.run("again = %celigo_run sync orders\nlist(again.routes['records'])")
    expect(again).to_contain_text("[10, 15]")
    notebook.run(FLOW)
    routing.button("Apply").click()
    expect(routing.root.get_by_role("alert")).to_contain_text("flow has changed")


def test_a_half_typed_condition_shows_its_error_and_keeps_the_counts(routing):
    routing.condition("Retail").fill("total > 200")
    routing.expect_counts(10, 15, 15, 0)
    routing.condition("Retail").fill("total > 200 and")
    expect(routing.row("Retail").get_by_role("status")).to_contain_text("not a whole condition")
    routing.expect_counts(10, 15, 15, 0)
    expect(routing.button("Apply")).to_be_disabled()


def test_a_branch_is_added_and_completed_from_the_keyboard(routing):
    routing.button("Add branch").press("Enter")
    expect(routing.row("Branch 3").get_by_label("Name")).to_be_focused()
    routing.keyboard.type("Kiosk")
    routing.keyboard.press("Tab")
    routing.keyboard.type("chan")
    expect(routing.root.get_by_role("option")).to_have_text(["channeltext"])
    routing.keyboard.press("ArrowDown")
    routing.keyboard.type('\n == "<')
    expect(routing.root.get_by_role("option")).to_have_text(['"<b>kiosk</b>"25%'])
    routing.keyboard.press("ArrowUp")
    routing.keyboard.press("Tab")
    expect(routing.condition("Kiosk")).to_have_text('channel == "<b>kiosk</b>"')
    routing.expect_counts(10, 20, 10, 0, 0)
    expect(routing.row("Kiosk")).to_contain_text("to new import Kiosk")
    routing.row("Kiosk").get_by_label("Move up").press("Enter")
    routing.expect_counts(10, 10, 20, 0, 0)
    expect(routing.row("Kiosk").get_by_label("Move up")).to_be_focused()


@pytest.mark.parametrize("key", ["Tab", "Enter"])
@pytest.mark.parametrize("typed", ["total >= 1", "total > 5 and chan", 'channel == "w', "total >= "])
def test_an_offer_that_was_not_chosen_changes_nothing(routing, typed, key):
    routing.condition("Retail").fill(typed)
    expect(routing.root.get_by_role("option").first).to_be_visible()
    routing.keyboard.press(key)
    expect(routing.root.get_by_role("option")).to_have_count(0)
    expect(routing.condition("Retail")).to_have_text(typed)


def test_a_completion_replaces_the_whole_word_at_the_cursor(routing):
    condition = routing.condition("Retail")
    condition.press("End")
    for key in ["ArrowLeft", "ArrowLeft", "Backspace"]:
        routing.keyboard.press(key)
    routing.root.get_by_role("option", name="wholesale").click()
    expect(condition).to_have_text('channel == "wholesale"')
    expect(condition).to_be_focused()
    routing.button("Reset").click()
    expect(condition).to_have_text('channel == "web"')


def test_an_empty_condition_offers_the_fields(routing):
    routing.button("Add branch").click()
    routing.condition("Branch 3").click()
    expect(routing.root.get_by_role("option")).to_have_count(4)
    routing.keyboard.press("Escape")
    expect(routing.root.get_by_role("option")).to_have_count(0)
    routing.keyboard.press("Control+Space")
    expect(routing.root.get_by_role("option")).to_have_count(4)


def test_the_script_editor_indents_undoes_and_keeps_its_keys_from_the_notebook(notebook, routing):
    routing.root.get_by_role("button", name="Script", exact=True).click()
    script = routing.root.get_by_role("textbox", name="Script")
    script.press("Control+a")
    routing.keyboard.type("function branching(dd) {\nreturn [1]\n}")
    routing.expect_counts(0, 40, 0, 0)
    assert script.locator(".cm-line").all_text_contents() == ["function branching(dd) {", "  return [1]", "}"]
    routing.keyboard.press("Shift+Enter")
    routing.keyboard.press("Control+z")
    expect(script.locator(".cm-line").last).not_to_be_empty()
    routing.keyboard.press("Tab")
    expect(routing.row("Wholesale").get_by_label("Name")).to_be_focused()
    expect(notebook.page.locator(".jp-NotebookPanel:visible .jp-Cell")).to_have_count(3)


# A front end with no JupyterLab: it gives each widget its own module, and passes messages to Python.
SHOW_WIDGET = """async state => {
  document.head.appendChild(document.createElement('style')).textContent = state._css
  const module = await import(URL.createObjectURL(new Blob([state._esm], { type: 'text/javascript' })))
  const listeners = {}
  const model = {
    get: name => state[name],
    on: (event, listener) => (listeners[event] = listener),
    send: async question => listeners['msg:custom'](await askPython(question)),
  }
  module.default.render({ model, el: document.body })
}"""


def test_it_works_outside_jupyterlab_and_fetches_the_editors_once_for_a_page(ws, _lab_page):
    ws.define_flow("sync", FLOW.partition("\n")[2])
    widget = LabWidget(ws.route(ws.run("sync", [{"channel": "web"}, {"channel": "till"}]))._state)
    asked, replies = [], []
    widget.send = replies.append

    def ask(question):
        asked.append(question["ask"])
        widget._reply(None, question, None)
        return replies.pop()

    with _lab_page.page.context.browser.new_page() as page:
        page.expose_function("askPython", ask)
        for number in range(2):
            page.evaluate(SHOW_WIDGET, widget.get_state())
            lab = Lab(ExplorerPage(page.locator(".cx").nth(number)))
            lab.condition("Wholesale").fill(f'channel != "{number}"')
            lab.expect_counts(2, 0, 0, 0)
    assert asked.count("editors") == 1
    assert len(str(widget.get_state())) < 130_000


def test_removing_a_branch_names_its_steps(routing):
    routing.row("Wholesale").get_by_label("Remove").click()
    expect(routing.root.get_by_role("status", name="Removed branches")).to_contain_text("erp")
    routing.expect_counts(20, 20, 0)
    routing.button("Put it back").click()
    routing.expect_counts(10, 20, 10, 0)


def test_a_script_routes_and_an_endless_loop_is_stopped(routing):
    routing.button("All matches").click()
    routing.root.get_by_role("button", name="Script", exact=True).click()
    script = routing.root.get_by_role("textbox", name="Script")
    script.fill("function branching() { return [0, 1] }")
    routing.expect_counts(40, 40, 0, 0)
    script.fill("function branching() { for (;;); }")
    expect(routing.root.get_by_role("status", name="Script problem")).to_contain_text("did not terminate")
    routing.expect_counts(40, 40, 0, 0)


def test_python_edits_show_and_the_state_holds_no_records(notebook, routing):
    output = notebook.run("lab.set_condition('Retail', None)\n'Oslo' in str(lab._widget.get_state())")
    expect(output).to_contain_text("False")
    routing.expect_counts(10, 30, 0, 0)


def test_it_fits_a_narrow_window(routing):
    routing.root.evaluate("root => { root.style.width = '360px' }")
    routing.view.rows.first.click()
    expect(routing.view.record).to_contain_text("Oslo")
    routing.view.expect_nothing_spills()


def test_the_check_follows_typing_and_its_example_joins_the_sample(routing):
    check = routing.root.get_by_role("group", name="Check")
    routing.condition("Wholesale").fill("total > 505")
    routing.condition("Retail").fill("total < 505")
    gap = check.get_by_role("listitem").filter(has_text='{"total": 505}')
    gap.get_by_role("button", name="Add to sample").press("Enter")
    routing.expect_counts(0, 40, 1, 0)
    expect(gap.get_by_role("button", name="Added")).to_be_focused()
    expect(check).to_contain_text("].add({'total': 505})")
    expect(routing.view.keys.first).to_have_text("(added 1)")
    routing.condition("Retail").fill("not total > 505")
    routing.expect_counts(0, 41, 0, 0)
    expect(check).to_contain_text("No gap, no overlap")

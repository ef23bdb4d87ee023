"""A lesson, opened from the disk with no network."""

import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from tests.browser.contrast import faint_in
from tests.support.lessons import lesson, notebook

SETUP = """%load_ext celigo_nb
from celigo_nb import Exercise
rows = [{"id": 1, "total": 5}, {"id": 2, "total": 50, "note": "<!--<script></script><b>"}]
big = Exercise("big", hook="filter", solution="const f = o => o.record.total > 10", data=rows,
               hint="Mind the total.", task="Keep the big ones.")"""
HOOK = """%%celigo_hook preMap rows
function preMap(options) {
  return options.data.map(order => {
    const doubled = order.total * 2
    console.log('saw', order.id)
    return order.id === 1 ? {} : { data: { doubled } }
  })
}"""
ONCE = """from celigo_nb import Response
seen = []
def erp(order):
    seen.append(order)
    return {"id": "SO-1"} if seen.count(order) == 1 else Response(409)
"""
RIGHT = "const filter = ({ record }) => record.total >= 50"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    first = notebook(
        folder / "filters.ipynb",
        new_markdown_cell("# Filters\nThen [go on](hooks.ipynb#Try-it)."),
        SETUP,
        "%%celigo_exercise big\nconst filter = o => true",
    )
    second = notebook(
        folder / "hooks.ipynb",
        new_markdown_cell("# Hooks\n## Try it\nPredict: how many are sent?"),
        SETUP,
        HOOK,
        "rows * 9",
    )
    third = notebook(
        folder / "応答 1.ipynb",
        SETUP,
        ONCE,
        "%%celigo_hook filter rows --responses erp\nconst filter = o => true",
        new_code_cell("%%celigo_hook transform rows\nfunction (", metadata={"tags": ["raises-exception"]}),
    )
    lesson(folder / "course.html", first, second, third)
    return folder / "course.html"


@pytest.fixture
def page(chromium, file):
    with chromium.new_context(offline=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        yield page
        assert not errors


def answer(page, code, name="big"):
    page.get_by_role("textbox", name=name).fill(code)
    page.get_by_role("button", name="Run", exact=True).click()


def test_an_answer_is_marked_and_outlasts_a_reload_and_once_solved_stays_solved(page):
    expect(page.get_by_role("region", name="Exercise big")).to_contain_text("Keep the big ones.")
    expect(page.get_by_text("total > 10")).to_have_count(0)
    answer(page, "const filter = o => false")
    expect(page.get_by_role("status")).to_contain_text("1 of 2 records went wrong.")
    expect(page.get_by_role("status")).to_contain_text("<!--<script></script><b>")
    expect(page.get_by_text("Mind the total.")).to_be_visible()
    answer(page, RIGHT)
    expect(page.get_by_text("Solved")).to_be_visible()
    page.reload()
    expect(page.get_by_role("textbox", name="big")).to_have_text(RIGHT)
    expect(page.get_by_text("1 of 1 exercise done")).to_be_visible()
    answer(page, "const filter = o => false")
    expect(page.get_by_text("Not yet")).to_be_visible()
    page.get_by_role("button", name="Reset").click()
    expect(page.get_by_role("textbox", name="big")).to_have_text("const filter = o => true")
    expect(page.get_by_text("1 of 1 exercise done")).to_be_visible()


def test_another_lesson_has_its_own_answers(page, file, tmp_path):
    answer(page, RIGHT)
    page.goto(shutil.copy(file, tmp_path / file.name).as_uri())
    expect(page.get_by_role("textbox", name="big")).to_have_text("const filter = o => true")


def test_it_works_where_storage_is_refused(page):
    refuse = "{ get() { throw new DOMException('No', 'SecurityError') } }"
    page.add_init_script(f"Object.defineProperty(window, 'localStorage', {refuse})")
    page.reload()
    answer(page, RIGHT)
    expect(page.get_by_text("1 of 1 exercise done")).to_be_visible()
    expect(page.get_by_text("a reload will lose your answers")).to_be_visible()


def test_the_keyboard_runs_a_cell_and_goes_on_to_the_solution(page):
    editor = page.get_by_role("textbox", name="big")
    editor.fill("const filter = (")
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_role("status")).to_contain_text("Line 2")
    expect(page.get_by_role("status")).to_contain_text("2 | const filter = (")
    expect(page.locator(".cm-lineNumbers .cm-gutterElement").last).to_have_text("2")
    expect(editor.locator(".cm-line")).to_have_count(1)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("group", name="A solution")).to_have_text("const f = o => o.record.total > 10")


def test_links_and_contents_lead_between_notebooks(page):
    page.get_by_role("link", name="go on").click()
    expect(page.get_by_role("heading", name="Try it")).to_be_focused()
    expect(page.get_by_role("heading", name="Filters")).to_be_hidden()
    page.get_by_role("navigation").get_by_role("link", name="Filters 0 of 1").click()
    expect(page).to_have_title("Filters")
    page.go_back()
    expect(page).to_have_title("Hooks")


def test_a_hook_shows_fates_options_values_and_logs(page, file):
    page.goto(f"{file.as_uri()}#hooks")
    expect(page.get_by_role("status")).to_be_empty()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("2 records:1 ignored1 sent")
    page.get_by_role("row", name="2 sent").click()
    expect(page.get_by_role("region", name="Record")).to_contain_text("doubled: 100")
    page.get_by_role("button", name="Debug").click()
    expect(page.get_by_role("listitem", name="Line 4")).to_contain_text("doubled 100")
    page.get_by_role("combobox", name="Record").select_option("1")
    expect(page.get_by_role("listitem", name="Line 4").locator(".cx-value")).to_have_text("doubled 10")
    page.get_by_role("tab", name="Options and result").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("data: [2 items]")
    page.get_by_role("tab", name="Logs").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("saw 2")


def test_values_open_on_the_chosen_record_or_else_on_the_one_that_threw(page, file):
    page.goto(f"{file.as_uri()}#hooks")
    record, values = page.get_by_role("combobox", name="Record"), page.get_by_role("tab", name="Values on each line")
    answer(page, HOOK.partition("\n")[2], "preMap")
    page.get_by_role("row", name="2 sent").click()
    values.click()
    expect(record).to_have_value("2")
    answer(page, "const f = o => o.data.map(r => ({ data: r.note ? r.a.b : r }))", "preMap")
    expect(page.locator(".cx-threw")).to_be_visible()
    expect(record).to_have_value("2")
    expect(page.locator(".cx-debug .cx-notice")).to_have_count(0)
    record.select_option("1")
    expect(page.locator(".cx-debug .cx-notice")).to_have_count(1)


def test_an_endless_loop_can_be_stopped(page):
    answer(page, "function filter() { for (;;); }")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_contain_text("You stopped the script.")
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_focused()


def test_a_responder_answers_as_in_the_notebook_and_a_broken_hook_can_be_mended(page):
    page.get_by_role("link", name="応答 1").click()
    # Nothing asks for a prediction, so it has run by itself.
    expect(page.get_by_role("region", name="Hook filter").get_by_role("status")).to_have_text("2 records:2 sent")
    for name, code in ("filter", "const f = o => true"), ("transform", "const f = o => o.record"):
        cell = page.get_by_role("region", name=f"Hook {name}")
        answer(cell, code, name)
        expect(cell.get_by_role("status")).to_have_text("2 records:2 sent")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_can_be_read(page, scheme):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme=scheme)
    answer(page, "const filter = o => o.record.missing.field")
    expect(page.get_by_role("grid")).to_be_visible()
    assert page.locator(".cx-grid").evaluate("grid => grid.scrollWidth <= grid.clientWidth")
    page.get_by_role("tab", name="Values on each line").click()
    expect(page.get_by_role("list", name="Source")).to_be_visible()
    page.get_by_role("button", name="Contents").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert faint_in(page.locator("body")) == []

import re
from itertools import combinations

from playwright.sync_api import expect

from tests.browser import explorer_cells as cells


def boxes(locator):
    return locator.evaluate_all("parts => parts.map(part => part.getBoundingClientRect().toJSON())")


def overlap(a, b):
    return all(
        min(a[end], b[end]) - max(a[start], b[start]) > 1 for start, end in [("left", "right"), ("top", "bottom")]
    )


def test_it_opens_on_the_first_trouble_under_the_totals(explorer):
    expect(explorer.root.locator(".cx-header")).to_contain_text("order_synccompleted")
    expect(explorer.items("Totals")).to_have_text(
        ["64 read", "47 sent (46 accepted, 1 not)", "4 ignored", "4 failed", "10 dropped"]
    )
    explorer.expect_at("shop", "transform", "Errors")
    expect(explorer.keys).to_have_text(["2", "8", "14"])


def test_a_clean_run_opens_on_what_was_sent(notebook):
    explorer = notebook.show("copy([{'sku': 'A-1'}])")
    explorer.expect_at("target", "submit", "Input")
    expect(explorer.rows).to_contain_text(["A-1"])


def test_the_diagram_shows_kinds_counts_and_exits(explorer):
    kinds = {"shop": "source", "channel": "router", "crm": "lookup", "erp": "import"}
    for name, kind in kinds.items():
        expect(explorer.step(name)).to_contain_text(kind)
    for label in ["success: 19", "ignored: 0", "errors: 1"]:
        expect(explorer.step("erp").get_by_role("img", name=label)).to_be_visible()
    expect(explorer.diagram.locator(".cx-link-label")).to_have_text(
        ["57", "Wholesale 20", "Retail 27", "no branch 10", "27"]
    )
    widths = explorer.diagram.locator(".cx-line").evaluate_all(
        "lines => lines.map(l => +l.getAttribute('stroke-width'))"
    )
    assert widths[0] > widths[2] == widths[4] > widths[1] > widths[3]
    lefts = [explorer.step(name).bounding_box()["x"] for name in ["shop", "channel", "crm", "store"]]
    assert lefts == sorted(lefts)

    explorer.button("10 dropped").click()
    explorer.expect_at("channel", "route", "Dropped")
    expect(explorer.keys.first).to_have_text("5")


def test_a_finding_leads_to_its_records(explorer):
    explorer.items("Findings").get_by_role("button", name="10 records at channel").click()
    explorer.expect_at("channel", "route", "Dropped")
    expect(explorer.tab("Dropped")).to_be_focused()


def test_errors_are_grouped_and_lead_to_their_records(explorer):
    groups = explorer.items("Errors by message")
    expect(groups).to_have_count(2)
    expect(groups.first).to_contain_text(re.compile(r"3.*toLowerCase.*2, 8, 14.*tidy:3 const email = record\.email"))
    groups.last.click()
    explorer.expect_at("erp", "submit", "Errors")
    explorer.rows.first.click()
    expect(explorer.record).to_contain_text("The account is closed.")
    explorer.button("Show all errors").click()
    expect(explorer.button("Show all errors")).to_have_count(0)
    expect(explorer.keys).to_have_text(["3"])


def test_a_step_shows_its_stages_and_each_stage_its_tables(explorer):
    expect(explorer.tabs("Stages")).to_have_text([re.compile(p) for p in ["read", "transform64 → 61", "filter61 → 57"]])
    expect(explorer.tabs("Tables")).to_have_text(
        ["Input 64", "Output 61", "Ignored 0", "Errors 3", "Dropped 0", "Logs 61", "What changed"]
    )
    explorer.tab("Logs").click()
    expect(explorer.rows.first).to_contain_text("tidied 1")
    explorer.tab("Dropped").click()
    expect(explorer.root.get_by_text("No rows.")).to_be_visible()
    explorer.open("shop", "filter", "Ignored")
    expect(explorer.keys).to_have_text(["61", "62", "63", "64"])


def test_paging_sorting_and_search(explorer):
    explorer.open("shop", "transform", "Input")
    explorer.button("Next rows").click()
    expect(explorer.keys).to_have_text([str(id) for id in range(11, 21)])
    explorer.root.get_by_label("Rows at a time").select_option("25")
    explorer.button("Last rows").click()
    expect(explorer.keys).to_have_text([str(id) for id in range(51, 65)])

    for order, first in [("ascending", "1"), ("descending", "64")]:
        explorer.grid.get_by_role("button", name="total").click()
        expect(explorer.grid.get_by_role("columnheader", name="total")).to_have_attribute("aria-sort", order)
        expect(explorer.keys.first).to_have_text(first)

    explorer.root.get_by_label("Platform page").select_option("1")
    expect(explorer.keys).to_have_text([str(id) for id in range(40, 20, -1)])
    explorer.search.fill("market")
    expect(explorer.keys).to_have_text(["35", "29", "23"])
    explorer.search.fill("no such thing")
    expect(explorer.root.get_by_text("No rows match.")).to_be_visible()


def test_the_copied_expression_gives_the_rows(notebook, explorer):
    notebook.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    explorer.open("erp", "mapping", "Output")
    explorer.root.locator(".cx-table").get_by_role("button", name="Copy").click()
    expect(explorer.button("Copied")).to_be_visible()
    python = notebook.page.evaluate("navigator.clipboard.readText()")
    expect(notebook.run(f"print(({python}).shape)")).to_have_text("(20, 2)")


def test_a_record_shows_what_the_stage_did(explorer):
    explorer.open("shop", "transform", "Output")
    explorer.rows.first.click()
    changes = explorer.items("Changes")
    expect(changes).to_have_count(3)
    for change in ["added tidy true", 'changed email "BUYER1@example.com" → "buyer1@', 'removed note "$.a and $.b"']:
        expect(changes.filter(has_text=change)).to_have_count(1)

    json = explorer.record.get_by_role("list", name="JSON")
    expect(json).to_contain_text('zip: "00501"')
    explorer.button("shipTo:").click()
    expect(json).not_to_contain_text("00501")
    explorer.tabs("Version").filter(has_text="Before").click()
    expect(json).to_contain_text("BUYER1@")
    explorer.button("Close the record").click()
    expect(explorer.record).to_have_count(0)


def test_two_views_of_one_widget_keep_their_own_tables(notebook):
    first = notebook.show("display(run, run)")
    second = notebook.explorer(1)
    first.open("shop", "filter", "Ignored")
    second.open("erp", "submit", "Errors")
    expect(first.keys).to_have_text(["61", "62", "63", "64"])
    expect(second.keys).to_have_text(["3"])


def test_a_single_hook_shows_its_call(notebook):
    explorer = notebook.show(cells.HOOK)
    expect(explorer.root.get_by_role("region", name="options")).to_contain_text("BUYER1@example.com")
    expect(explorer.root.get_by_role("region", name="Returned")).to_contain_text('"doubled": 40')
    explorer.expect_at("step", "preMap", "Output")


def test_a_flow_cell_shows_the_diagram_without_counts(notebook):
    explorer = notebook.show(cells.ORDERS[2])
    expect(explorer.diagram).to_contain_text("Wholesale")
    expect(explorer.diagram).not_to_contain_text(re.compile(r"\d"))
    explorer.step("shop").click()
    expect(explorer.root.get_by_role("status", name="Stages")).to_have_text(re.compile("read.*transform.*filter"))
    expect(explorer.grid).to_have_count(0)


def test_25_steps_stay_legible(notebook):
    explorer = notebook.show(cells.LARGE)
    steps = explorer.diagram.locator(".cx-step")
    expect(steps).to_have_count(25)
    parts = boxes(explorer.diagram.locator(".cx-step, .cx-exit, .cx-link-label"))
    assert not [pair for pair in combinations(parts, 2) if overlap(*pair)]
    tops = [explorer.step(name).bounding_box()["y"] for name in ["check VAT", "sales tax", "customs"]]
    assert tops == sorted(tops)

    name = explorer.step("archive").locator("b")
    assert name.bounding_box()["height"] >= 13
    explorer.button("Zoom in").click()
    expect(explorer.button("Zoom out")).to_be_enabled()
    assert name.bounding_box()["height"] >= 16
    expect(explorer.step("archive")).not_to_be_in_viewport()
    minimap = explorer.diagram.locator(".cx-minimap")
    minimap.locator("rect").nth(steps.all_text_contents().index(explorer.step("archive").text_content()) + 1).click()
    expect(explorer.step("archive")).to_be_in_viewport()
    explorer.step("archive").click()
    explorer.expect_at("archive", "submit", "Input")
    explorer.expect_nothing_spills()


def test_markup_stays_text(notebook):
    explorer = notebook.show(cells.HOSTILE)
    for part in [".cx-title", ".cx-step.cx-source", ".cx-link-label[title*=img]", ".cx-error-text", ".cx-source-line"]:
        expect(explorer.root.locator(part)).to_contain_text(cells.MARKUP)
    for tab in ["Input", "Errors", "Logs"]:
        explorer.open(cells.MARKUP, "preMap", tab)
        explorer.rows.first.click()
        expect(explorer.rows.first).to_contain_text(cells.MARKUP)
        expect(explorer.record).to_contain_text(cells.MARKUP)
        expect(explorer.root.locator("img, script, mjx-container")).to_have_count(0)
    assert notebook.page.evaluate("window.hacked") is None
    explorer.expect_nothing_spills()


def test_500_columns_come_in_pages(notebook):
    explorer = notebook.show("copy([{f'c{n}': n for n in range(500)}])")
    explorer.button("Next columns").click()
    expect(explorer.rows.get_by_role("gridcell").first).to_have_text("30")
    explorer.button("Last columns").click()
    expect(explorer.grid.get_by_role("gridcell").last).to_have_text("499")
    explorer.expect_nothing_spills()


def show_whole(explorer):
    while (more := explorer.button("Show more")).count():
        label = more.first.inner_text()
        more.first.click()
        expect(explorer.button(label)).to_have_count(0)


def test_huge_values_can_be_seen_whole(notebook):
    explorer = notebook.show("copy([{'text': '😀ab' * 50_000 + 'end', 'list': list(range(700))}])")
    explorer.rows.first.click()
    text = explorer.record.locator(".cx-string")
    expect(text).to_contain_text("…")
    show_whole(explorer)
    assert text.text_content() == '"' + "😀ab" * 50_000 + 'end"'
    assert explorer.record.locator(".cx-number").all_text_contents() == [str(n) for n in range(700)]


def test_deep_nesting_opens_to_the_bottom(notebook):
    explorer = notebook.show(
        "deep = 'bottom'\nfor level in range(30, 0, -1): deep = {f'level{level}': deep}\ncopy([deep])"
    )
    explorer.rows.first.click()
    for level in range(2, 30):
        explorer.record.get_by_role("button", name=f"level{level}:").click()
    expect(explorer.record).to_contain_text('level30: "bottom"')
    explorer.expect_nothing_spills()


def test_array_records_display(notebook):
    explorer = notebook.show("copy([[{'sku': 'A'}, {'sku': 'B'}]])")
    explorer.rows.first.click()
    expect(explorer.record).to_contain_text(re.compile(r'\[2 items\].*sku: "A".*sku: "B"'))


def test_an_empty_run_displays(notebook):
    explorer = notebook.show("copy([])")
    expect(explorer.items("Totals").first).to_have_text("0 read")
    explorer.step("target").click()
    expect(explorer.root.get_by_text("No rows.")).to_be_visible()


def test_the_keyboard_reaches_a_record_and_leaves_the_notebook_alone(notebook, explorer):
    def press(*keys):
        for key in keys:
            notebook.page.keyboard.press(key)

    explorer.step("shop").focus()
    press("ArrowRight", "ArrowRight", "ArrowUp")
    expect(explorer.step("erp")).to_be_focused()
    expect(explorer.step("erp")).to_have_css("outline-style", "solid")
    press("Enter")
    explorer.expect_at("erp", "submit", "Errors")

    explorer.stage("submit").focus()
    press("Home")
    explorer.expect_at("erp", "mapping", "Output")
    press("Tab", "ArrowLeft")
    explorer.expect_at("erp", "mapping", "Input")
    press("Tab")
    notebook.page.keyboard.type("buyer1")
    expect(explorer.keys).to_have_text(["12", "15", "18"])

    explorer.grid.get_by_role("button").last.focus()
    press("Tab", "ArrowDown", "Enter")
    expect(explorer.record).to_contain_text("id: 15")
    press("ArrowDown")
    expect(explorer.record).to_contain_text("id: 18")
    press("Escape")
    expect(explorer.record).to_have_count(0)

    press("d", "d", "x", "a", "m")
    expect(explorer.rows.last).to_be_focused()
    expect(notebook.page.locator(".jp-CodeCell")).to_have_count(notebook.side_cell + 1)
    press("Control+s")
    notebook.page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")


def test_it_follows_the_theme_and_fits_a_narrow_window(notebook, explorer):
    explorer.rows.first.click()
    expect(explorer.root).to_have_css("background-color", "rgb(255, 255, 255)")
    size = notebook.page.viewport_size
    try:
        notebook.lab.set_theme("dark")
        expect(explorer.root).to_have_css("background-color", "rgb(17, 17, 17)")
        expect(explorer.rows.first).to_have_css("color", "rgb(255, 255, 255)")
        notebook.lab.command("application:toggle-left-area")
        notebook.page.set_viewport_size({"width": 420, "height": 900})
        expect(explorer.root.locator(".cx-split")).to_have_css("display", "block")
        explorer.expect_nothing_spills()
    finally:
        notebook.page.set_viewport_size(size)
        notebook.lab.set_theme("light")


def test_a_changed_script_marks_the_run_stale(notebook, explorer):
    mark = explorer.root.get_by_role("status", name="Staleness")
    expect(mark).to_be_empty()
    notebook.run(cells.ORDERS[1] + "\n// edited")
    expect(mark).to_contain_text('Stale: script "tidy" changed')
    notebook.run(cells.ORDERS[1])
    expect(mark).to_be_empty()


def test_an_error_group_names_the_record_that_failed_its_page(notebook):
    hook = "const f = o => o.data.map(r => ({ data: r.to.city }))"
    explorer = notebook.show(f"ws.run_hook('preMap', {hook!r}, [{{'id': 1, 'to': {{}}}}, {{'id': 2}}])")
    expect(explorer.items("Errors by message")).to_contain_text('Record "2" throws, and failed 1 other record')
    explorer.expect_nothing_spills()

"""Following one record in the explorer."""

from playwright.sync_api import expect

RETRIED = '''from celigo_nb import Response, Workspace
own, statuses = Workspace(), [503, 422]
own.define_flow("flaky", """
pageGenerators: [{export: {name: shop}}]
pageProcessors: [{lookup: {name: crm}}, {import: {name: erp}}, {import: {name: last}}]""")
data = {"shop": [{"id": 1}, {"id": 2}, {"id": 3}], "crm": lambda order: [{"n": 1}, {"n": 2}] * (order["id"] == 3)}
own.run("flaky", data, {"erp": lambda _: Response(statuses.pop(0), body="No.") if statuses else {}})'''


def find(explorer, key):
    explorer.finder.fill(key)
    explorer.finder.press("Enter")


def test_a_record_found_by_key_lights_its_path_and_shows_its_stages(notebook, explorer, tmp_path):
    find(explorer, "3")
    expect(explorer.visited).to_contain_text(["shop", "channel", "erp"])
    expect(explorer.visited).to_have_count(3)
    expect(explorer.diagram.locator(".cx-taken")).to_have_count(2)
    stages = ["shop read", "shop transform", "shop filter", "channel route", "erp mapping"]
    expect(explorer.visits).to_have_text([f"{stage} passed" for stage in stages] + ["erp submit failed"])
    expect(explorer.items("Timeline").filter(has_text="route")).to_contain_text("took Wholesale")
    expect(explorer.path.get_by_role("status", name="Why")).to_contain_text("The account is closed.")
    explorer.root.screenshot(path=tmp_path / "following-light.png")

    explorer.visits.first.click()
    notebook.page.keyboard.press("ArrowDown")
    expect(explorer.record).to_contain_text('"BUYER3@example.com" → "buyer3@example.com"')
    explorer.expect_nothing_spills()
    notebook.lab.set_theme("dark")
    explorer.root.screenshot(path=tmp_path / "following-dark.png")
    notebook.lab.set_theme("light")

    explorer.visits.nth(1).press("Escape")
    expect(explorer.record).to_have_count(0)
    expect(explorer.visits.nth(1)).to_be_focused()
    notebook.page.keyboard.press("Escape")
    expect(explorer.path).to_have_count(0)
    expect(explorer.visited).to_have_count(0)


def test_an_open_row_can_be_followed_to_where_it_was_dropped(explorer):
    explorer.button("10 dropped").click()
    explorer.expect_at("channel", "route", "Dropped")
    explorer.rows.first.click()
    explorer.record.get_by_role("button", name="Follow").click()
    expect(explorer.finder).to_have_value("5")
    expect(explorer.visited).to_contain_text(["shop", "channel", "10 dropped"])
    expect(explorer.items("Timeline").last).to_contain_text("no branch matched")
    explorer.button("Stop following").click()
    expect(explorer.visited).to_have_count(0)


def test_an_unknown_key_offers_near_ones(explorer):
    find(explorer, "133")
    expect(explorer.path.get_by_role("alert")).to_contain_text('No record has the trace key "133".')
    explorer.path.get_by_role("button", name="33", exact=True).click()
    expect(explorer.path.locator(".cx-expression code")).to_contain_text('.trace("33")')


def test_a_retried_record_is_followed_into_its_retry(notebook, tmp_path):
    explorer = notebook.show(RETRIED)
    explorer.open("crm", "read", "Input")
    expect(explorer.stage("read")).to_contain_text("2 with no results")
    expect(explorer.items("Errors by message")).to_have_count(2)
    explorer.items("Errors by message").first.click()
    expect(explorer.keys).to_have_text(["1"])
    explorer.rows.first.click()
    explorer.record.get_by_role("button", name="Follow").click()
    expect(explorer.visits.last).to_have_text("last submit passed")
    expect(explorer.visited).to_contain_text(["shop", "crm", "erp", "last"])
    explorer.visits.last.click()
    expect(explorer.path.get_by_role("region", name="Record", exact=True)).to_contain_text("passed")
    explorer.finder.press("Enter")
    expect(explorer.items("Timeline").filter(has_text="Automatic retry 1")).to_be_visible()
    explorer.expect_nothing_spills()
    for theme in ("dark", "light"):
        notebook.lab.set_theme(theme)
        explorer.root.screenshot(path=tmp_path / f"retried-{theme}.png")

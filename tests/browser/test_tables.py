"""A table's summaries and conditions, by mouse and by keyboard."""

from playwright.sync_api import expect

RECORDS = """from celigo_nb import Workspace
own = Workspace()
own.define_flow("f", "pageGenerators: [export: {name: src}]\\npageProcessors: [import: {name: dst}]")
made = [
    {"id": n, "pay": ["card", "bank", "card", None][n % 4], "total": n * n % 97, "at": f"2024-0{n % 6 + 1}-1{n % 7}",
     "to": {"land": "FR" if n % 3 else "DE", "zip": f"0{n}"}, "lines": [{"sku": "A", "qty": n}, {"sku": "B"}][: n % 3]}
    for n in range(40)
]
own.run("f", made).sent()"""


def test_a_click_writes_a_condition_that_can_be_edited(notebook):
    table = notebook.show(RECORDS)
    where = table.root.get_by_role("textbox", name="Where", exact=True)
    table.button("card: 20").click()
    expect(where).to_have_value('pay == "card"')
    expect(table.root).to_contain_text("20 of 40 match")
    table.button("Open to into columns").click()
    table.button("DE: 7 of 14").click()
    expect(table.expression).to_contain_text("""table(where='pay == "card" and to.land == "DE"', expand=["to"])""")

    table.button("card: 7 of 20").focus()
    notebook.page.keyboard.press("ArrowDown")
    notebook.page.keyboard.press("Enter")
    expect(where).to_have_value('to.land == "DE" and pay == "bank"')
    expect(table.keys).to_have_text(["9", "21", "33"])
    expect(table.button("bank: 3 of 10")).to_have_attribute("aria-pressed", "true")
    notebook.page.keyboard.press("Enter")
    expect(where).to_have_value('to.land == "DE"')

    where.fill("id = 1")
    where.press("Enter")
    expect(table.root.get_by_role("alert")).to_contain_text("Compare with ==")
    where.fill("id == 1 or id == 2")
    where.press("Enter")
    table.button("bank: 1 of 10").click()
    expect(where).to_have_value('(id == 1 or id == 2) and pay == "bank"')
    table.expect_nothing_spills()


def test_an_array_opens_into_rows_and_each_leads_to_its_record(notebook):
    table = notebook.show(RECORDS)
    table.button("Open lines into rows").click()
    table.button("B: 13").click()
    expect(table.root.get_by_role("textbox", name="Elements where")).to_have_value('sku == "B"')
    expect(table.keys.first).to_have_text("2")
    table.rows.first.click()
    expect(table.record).to_contain_text("card")
    table.button("Close Rows of lines").click()
    expect(table.keys.first).to_have_text("0")


def test_enter_alone_applies_a_typed_condition_or_page(notebook):
    explorer = notebook.show(
        'ws.define_flow("paged", "pageGenerators: [export: {name: src, pageSize: 1}]")\n'
        'ws.run("paged", [{"id": n} for n in range(210)])'
    )
    for name, text, keys in (("Where", "id in [7, 9]", ["7", "9"]), ("Platform page", "9", ["9"])):
        explorer.root.get_by_label(name, exact=True).click()
        notebook.page.keyboard.type(text + "\n")
        expect(explorer.keys).to_have_text(keys)


def test_a_finding_opens_its_records(notebook):
    explorer = notebook.show(
        'ws.define_flow("big", "pageGenerators: [export: {name: src, filter: total > 1}]")\n'
        'ws.run("big", [{"id": n, "total": total} for n, total in enumerate([5, "N/A", "2", None])])'
    )
    explorer.button("1 record at src").click()
    expect(explorer.keys).to_have_text(["1"])
    explorer.button("Clear Where").click()
    expect(explorer.rows.nth(2)).to_contain_text('"2"')

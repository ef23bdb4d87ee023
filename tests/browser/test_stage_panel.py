"""A stage's ignored records by clause, and what the stage changed."""

from playwright.sync_api import expect

from tests.browser.explorer_page import Notebook

CELLS = [
    "%load_ext celigo_nb\norders = [{'id': n, 'qty': str(n), 'note': None} for n in range(9)]",
    "%%celigo_script s\nfunction tidy({ record: r }) { return { id: r.id, qty: +r.qty, to: { city: 'Pau' } } }",
    "%%celigo_flow look\npageGenerators: [export: {name: shop, transform: s.tidy, filter: id > 0 and qty < 6}]",
    "run = %celigo_run look orders",
]


def test_a_clause_narrows_the_ignored_and_a_change_leads_to_its_record(lab):
    explorer = Notebook(lab, *CELLS).show("run")
    explorer.open("shop", "filter", "Ignored")
    clauses = explorer.root.get_by_role("group", name="Ignored by clause").get_by_role("button")
    expect(clauses).to_have_text(["qty < 6 3", "id > 0 1"])
    clauses.first.press("Enter")
    expect(explorer.keys).to_have_text(["6", "7", "8"])
    expect(explorer.expression).to_contain_text('clause="qty < 6"')

    explorer.tab("What changed").click()
    expect(explorer.root).to_contain_text("0 of 5 records changed")
    explorer.stage("transform").click()
    row = explorer.root.get_by_role("table", name="What changed").get_by_role("row").filter(has_text="qty")
    expect(row).to_contain_text("retyped9string → number")
    explorer.expect_nothing_spills()
    row.get_by_role("button").press("Enter")
    expect(explorer.path).to_be_visible()

"""A template that is tried alone shows each record beside its result."""

from playwright.sync_api import expect

CELLS = [
    "%load_ext celigo_nb\npeople = [{'id': 1, 'name': '<b>Ada</b>', 'age': 36}, {'id': 2, 'name': 'Bo'}]",
    "%%celigo_template people --place header\n{{uppercase record.name}} is {{record.age}}",
]


def test_each_record_stands_beside_its_result_or_its_error(lab, tmp_path):
    lab.open(*CELLS)
    lab.run_all()
    rows = lab.output(1).get_by_role("region", name="Results").get_by_role("row")
    expect(rows.nth(1)).to_contain_text("<B>ADA</B> is 36")
    expect(rows.nth(2)).to_contain_text('"age" not defined')
    expect(lab.output(1).locator(".cx-expression code").first).to_contain_text('"].stage("step", "request").output')
    for theme in ("dark", "light"):
        lab.set_theme(theme)
        lab.screenshot(1, tmp_path / f"{theme}.png")

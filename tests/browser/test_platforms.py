import pytest
from playwright.sync_api import expect

SETUP = "%load_ext celigo_nb\nfrom celigo_nb import samples\norders = samples.orders(40)"
MAPPER = """%%js_mapper large orders --checkpoint id
const [order] = inputData
return order.lines.length > 1 ? [{ id: order.id }] : []"""
RUBY = """%%script_snap checked orders --language ruby
class Check
  def execute
    $input.each { |doc| doc["email"] ? $output.write(doc, doc) : raise("no email") }
  end
end
$hook = Check.new"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_both_platforms_are_highlighted_and_explored(lab, theme, tmp_path):
    lab.open(SETUP, MAPPER, RUBY)
    lab.set_theme(theme)
    lab.run_all()
    for index, language, caption in [(1, "javascript", "JS Mapper, row by row"), (2, "ruby", "Script Snap, Ruby")]:
        expect(lab.editor(index)).to_have_attribute("data-language", language)
        expect(lab.output(index).locator(".cx-script")).to_contain_text(caption)
    expect(lab.output(2).locator(".cx-error-group")).to_contain_text("no email")
    expect(lab.output(2).get_by_role("button", name="Retry")).to_have_count(0)
    for index in (1, 2):
        lab.screenshot(index, tmp_path / f"{theme}-{index}.png")

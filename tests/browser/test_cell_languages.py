import pytest
from nbformat.v4 import new_raw_cell
from playwright.sync_api import expect

SCRIPT = """%%celigo_script it's-orders
function preMap(options) {
  // keep paid orders
  const id = 'order'
  return options.data.map(order => ({ data: order, id }))
}"""
FLOW = """%%celigo_flow order_sync
pageGenerators:
  # the only source
  - export: {name: "shop", pageSize: 50}"""
JSON_FLOW = '%%celigo_flow order_sync\n\n  {"name": "shop", "disabled": false}'


def expect_language(lab, language, index=0):
    expect(lab.editor(index)).to_have_attribute("data-language", language)


def expect_token(lab, text, kind, index=0):
    """Checks that `text` is one token, in the colour that the current theme gives to its kind."""
    colour = lab.editor(index).evaluate(
        """(editor, kind) => {
          const probe = editor.appendChild(document.createElement('span'))
          probe.style.color = `var(--jp-mirror-editor-${kind}-color)`
          const { color } = getComputedStyle(probe)
          probe.remove()
          return color
        }""",
        kind,
    )
    expect(lab.editor(index).get_by_text(text, exact=True).first).to_have_css("color", colour)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_each_body_is_highlighted_in_its_language(lab, theme, tmp_path):
    lab.open(SCRIPT, FLOW, JSON_FLOW, "%%celigo_hook preMap orders\nconst limit = 5")
    lab.set_theme(theme)

    expect_token(lab, "%%celigo_script it's-orders", "meta")
    expect_token(lab, "function", "keyword")
    expect_token(lab, "// keep paid orders", "comment")
    expect_token(lab, "'order'", "string")
    expect(lab.editor().locator(".cm-builtin")).to_have_count(0)

    expect_language(lab, "yaml", index=1)
    expect_token(lab, "pageGenerators", "property", index=1)
    expect_token(lab, "# the only source", "comment", index=1)

    expect_language(lab, "json", index=2)
    expect_token(lab, "false", "keyword", index=2)

    expect_token(lab, "const", "keyword", index=3)
    for index in range(3):
        lab.screenshot(index, tmp_path / f"{theme}-{index}.png")


def test_templates_and_mappings_are_highlighted(lab):
    template = '%%celigo_template orders\n{{! why }}Dear {{#if record.vip}}{{join "-" record.[a b] 2}}{{/if}}'
    lab.open(template, "%%celigo_mapping orders\nref: $.id")
    expect_language(lab, "handlebars")
    kinds = {"{{! why }}": "comment", "#if": "keyword", "join": "keyword", '"-"': "string", "record.[a b]": "property"}
    for text, kind in kinds.items():
        expect_token(lab, text, kind)
    expect_token(lab, "ref", "property", index=1)


def test_other_cells_are_left_alone(lab):
    lab.open("%%celigo_scripts\nx", "x = 1\n%%celigo_script a", "%%time\nx", new_raw_cell(SCRIPT))
    for index in range(3):
        expect_language(lab, "python", index)
    expect(lab.editor(3)).to_contain_text("function")
    expect(lab.editor(3)).not_to_have_attribute("data-language", "javascript")


def test_the_language_follows_the_first_line(lab):
    lab.open("\nconst a = 1 // one")
    lab.edit(line=0)
    lab.page.keyboard.type("%%celigo_hook")
    expect_token(lab, "// one", "comment")

    lab.page.keyboard.press("Backspace")
    expect_language(lab, "python")
    expect_token(lab, "//", "operator")

    lab.page.keyboard.type("k")
    expect_language(lab, "javascript")


def test_a_flow_turns_to_json_at_its_first_brace(lab):
    lab.open("%%celigo_flow sync\n")
    expect_language(lab, "yaml")
    lab.edit()
    lab.page.keyboard.type("{")
    expect_language(lab, "json")


@pytest.mark.parametrize(
    ("source", "commented"),
    [
        ("%%celigo_script a\nlet x", "%%celigo_script a\n// let x"),
        ("%%celigo_script a\n", "%%celigo_script a\n// "),
        ("%%celigo_hook preMap a\nf(() => {\n  x", "%%celigo_hook preMap a\nf(() => {\n  // x"),
        ("%%celigo_flow a\nname: x", "%%celigo_flow a\n# name: x"),
        ("%%celigo_script a", "# %%celigo_script a"),
    ],
)
def test_comments_toggle(lab, source, commented):
    lab.open(source)
    lab.edit()
    lab.page.keyboard.press("ControlOrMeta+/")
    assert lab.source() == commented
    lab.page.keyboard.press("ControlOrMeta+/")
    assert lab.source() == source


@pytest.mark.parametrize(
    ("typed", "body"),
    [
        ("%%celigo_script a\nfunction f() {\nif (a) {\nb\n}\n}", "function f() {\n  if (a) {\n    b\n  }\n}"),
        ('%%celigo_flow a\n{\n"a": [\n1\n]\n}', '{\n  "a": [\n    1\n  ]\n}'),
        (
            "%%celigo_flow a\nsteps:\n- export: # first\nname: shop\npageSize: 5",
            "steps:\n  - export: # first\n      name: shop\n      pageSize: 5",
        ),
        (
            "%%celigo_flow a\nrouters:\n- id: a\nname: |\none\ntwo",
            "routers:\n  - id: a\n    name: |\n      one\n      two",
        ),
        ("%%celigo_flow a\ntags:\n- http://a\n- b", "tags:\n  - http://a\n  - b"),
    ],
)
def test_typing_indents(lab, typed, body):
    lab.open("")
    lab.edit()
    lab.page.keyboard.type(typed)
    assert lab.source().partition("\n")[2] == body


def test_a_highlighted_cell_runs_and_keeps_its_language(lab):
    hook = "%%celigo_hook preMap orders\nfunction preMap(o) { return o.data.map(r => ({data: {n: r.n * 111}})) }"
    lab.open("%load_ext celigo_nb\norders = [{'n': 7}]", hook)
    lab.run_all()
    expect(lab.output(1)).to_contain_text("777")
    expect_language(lab, "javascript", index=1)

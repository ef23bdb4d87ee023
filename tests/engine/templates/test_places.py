import pytest

PARSE_ERROR = "handlebars_template_parse_error"
ROOT = {"record": {"name": 'O\'Neil & "Co" <a/b>\n', "n": 7, "none": None, "tags": ["a b", "c"], "deep": {"x": 1}}}
PLACES = ["mapping", "text", "json", "xml", "form", "uri", "header", "sql"]
URL_ENCODED = "O'Neil%20%26%20%22Co%22%20%3Ca%2Fb%3E%0A"


@pytest.mark.parametrize(
    ("place", "escaped", "null"),
    [
        ("mapping", "O&#x27;Neil &amp; &quot;Co&quot; &lt;a/b&gt;\n", ""),
        ("text", ROOT["record"]["name"], ""),
        ("json", 'O\'Neil & \\"Co\\" <a/b>\\n', "null"),
        ("xml", "O&#39;Neil &amp; &quot;Co&quot; &lt;a/b&gt;\n", "null"),
        ("form", URL_ENCODED, "null"),
        ("uri", URL_ENCODED, "null"),
        ("header", ROOT["record"]["name"], "null"),
        ("sql", "'O''Neil & \"Co\" <a/b>\n'", "NULL"),
    ],
)
def test_double_braces(render, place, escaped, null):
    assert render("{{record.name}}", ROOT, place) == escaped
    assert render("{{#with record}}{{trimLeft name}}{{/with}}", ROOT, place) == escaped
    assert render("{{record.none}}", ROOT, place) == null


@pytest.mark.parametrize("place", PLACES)
def test_triple_braces_are_raw_and_blank_for_null(render, place):
    assert render("{{{record.name}}}{{{record.none}}}", ROOT, place) == ROOT["record"]["name"]
    assert render("{{{record.n}}}{{{record.n}}}", ROOT, place) == "77"


@pytest.mark.parametrize("place", ["mapping", "text", "json", "xml", "form"])
def test_an_absent_field_is_blank(render, place):
    assert render("[{{record.gone}}{{record.gone.deeper}}{{gone}}{{{record.gone}}}]", ROOT, place) == "[]"


@pytest.mark.parametrize(
    ("place", "code"), [("uri", PARSE_ERROR), ("header", PARSE_ERROR), ("sql", "cannot_evaluate_handlebars")]
)
@pytest.mark.parametrize("source", ["{{record.gone}}", "{{{record.gone}}}", "{{gone}}", "{{rows.0.gone}}"])
def test_an_absent_field_fails(render, place, code, source):
    found, message = render.fault(source, ROOT, place)
    assert found == code
    assert message.endswith('"gone" not defined in the model.')


def test_a_strict_place_allows_guards(render):
    source = "{{#if record.gone.id}}{{record.gone.id}}{{else}}new{{/if}}{{#if record.none.id}}!{{/if}}"
    assert render(source, ROOT, "uri") == "new"


def test_a_field_below_null(render):
    assert render("{{record.none.a.b}}|{{{record.none.a}}}|{{lowercase record.none}}", ROOT, "json") == "null||"
    assert render.fault("{{record.none.a}}", ROOT, "uri")[1].endswith('"a" not defined in null.')


def test_what_is_not_text_is_escaped_as_it_prints(render):
    assert render("{{record.tags}} {{record.deep}}", ROOT, "uri") == "a%20b%2Cc %5Bobject%20Object%5D"
    assert render("{{record.n}} {{{record.n}}}", ROOT, "sql") == "'7' 7"
    assert render("{{v}}", {"v": "\ud83d"}, "uri") == "%EF%BF%BD"

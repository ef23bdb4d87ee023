import pytest

ROOT = {
    "id": 9,
    "Unit Cost": 3,
    "0": {"sku": "first"},
    "log": "kept",
    "sum": "shadowed",
    "$": {"id": 9},
    "lines": [{"sku": "A", "bins": [1, 2]}, {"sku": "B", "bins": [3]}],
    "address": {"city": "Lyon", "zip": "69001", "toString": "data"},
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("no tags }}", "no tags }}"),
        ('{{[Unit Cost]}} {{"Unit Cost"}} {{0.sku}} {{$.id}}', "3 3 first 9"),
        ("{{lines.[1].sku}} {{lines.0.sku}} {{lines.length}} {{address.city.length}} {{address.zip.[0]}}", "B A 2 4 6"),
        ("{{lines.0.bins}} {{lines}} {{address}}", "1,2 [object Object],[object Object] [object Object]"),
        (
            "{{#each lines}}{{#each bins}}{{../sku}}{{this}}{{@../index}}{{@root.id}} {{/each}}{{/each}}",
            "A109 A209 B319 ",
        ),
        ("{{#each address}}{{@key}}{{#if @first}}^{{/if}}{{#unless @last}},{{/unless}}{{/each}}", "city^,zip,toString"),
        ("{{#each lines as |line at|}}{{at}}{{line.sku}}{{/each}}", "0A1B"),
        ("{{#each lines.0.bins as |sum|}}{{sum}}{{/each}} {{this.sum}} {{log}}", "12 shadowed kept"),
        ("{{#each gone}}x{{else}}none{{/each}} {{#with address}}{{this.city}}{{../id}}{{/with}}", "none Lyon9"),
        ("{{#lines}}{{sku}}{{/lines}}{{^gone}}!{{/gone}}{{#log}}?{{/log}}", "AB!?"),
        ("{{#if lines.[5]}}a{{else if address}}b{{/if}}", "b"),
        ("\\{{id}} {{id}} \\\\{{id}}{{! note }}", "{{id}} 9 \\9"),
        ("a  {{~id~}}  b {{~ id }}", "a9b9"),
        ("{{#if id}}\n  {{id}}\n{{/if}}\n\t{{{id}}}\r\n{{id}}", "  9\n\t9\r\n9"),
        ('{{join "\\n" "a\\"" \'b\\\'\'}}', "a\"\\nb'"),
        ("{{#if gone}}{{nosuch id}}{{/if}}{{nosuch}}", ""),
    ],
)
def test_syntax(render, source, expected):
    assert render(source, ROOT) == expected


@pytest.mark.parametrize(
    ("source", "detail"),
    [
        ("{{lines[0]}}", "got 'INVALID'"),
        ("{{lines.0}}", "got 'NUMBER'"),
        ("{{ id}}", "a space cannot follow"),
        ("x\n{{{\nid}}}", "line 2: a space cannot follow"),
        ('{"id": {{id}}}', "got 'CLOSE_UNESCAPED'"),
        ("{{#if id}}open", "got 'EOF'"),
        ("{{{{raw}}}}{{id}}{{{{/raw}}}}", "raw blocks"),
        ("{{> header}}", "partials"),
        ('{{default id "x"}}', 'Missing helper: "default"'),
        ("{{#if (gt id 1)}}x{{/if}}", 'Missing helper: "gt"'),
        ("{{#id 1}}x{{/id}}", 'Missing helper: "id"'),
        ("{{sort lines reverse=(first lines)}}", 'Missing helper: "first"'),
        ("{{lookup.name id}}", 'Missing helper: "lookup.name"'),
        pytest.param("{{id}}" * 40_000, "200000 characters long at most", id="long"),
        pytest.param("{{abs " + "(abs " * 5000 + "1" + ")" * 5000 + "}}", "200 deep at most", id="deep calls"),
        pytest.param("{{#if id}}" * 201 + "{{/if}}" * 201, "200 deep at most", id="deep blocks"),
        pytest.param("{{abs " + "a." * 200 + "a}}", "200 fields long at most", id="long path"),
    ],
)
@pytest.mark.parametrize("place", ["mapping", "json"])
def test_a_bad_template_fails_when_rendered(render, place, source, detail):
    code, message = render.fault(source, ROOT, place)
    is_unknown = place == "mapping" and detail.startswith("Missing helper")
    assert code == ("cannot_evaluate_handlebars" if is_unknown else "handlebars_template_parse_error")
    assert detail in message

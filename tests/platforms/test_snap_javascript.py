import pytest

from celigo_nb import ScriptError, ScriptSnap
from tests.support.flows import assert_balanced, codes, rows

HEAD = 'load("nashorn:mozilla_compat.js"); importPackage(com.snaplogic.scripting.language); importPackage(java.util);\n'
ORDER = {"id": 1, "size": "XL", "ship": {"zip": "00501"}, "lines": [{"sku": "a"}, {"sku": "b"}]}


def run(body, data=(ORDER,)):
    code = (
        f"{HEAD}var hook = new ScriptHook({{out: output, execute: function () {{ var doc = input.next();\n{body}\n}}}})"
    )
    result = ScriptSnap(code, name="snap").run(data)
    assert_balanced(result)
    return result


def value(expression, before=""):
    result = run(f"{before}; var made = new HashMap(); made.put('v', {expression}); this.out.write(doc, made)")
    assert list(result.errors["message"]) == []
    return result.output()[0]["v"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("[doc.get('id'), doc.id, doc['id'], doc.ship.get('zip'), doc.get('ship').zip]", [1, 1, 1, "00501", "00501"]),
        ("[doc.lines.size(), doc.lines.length, doc.lines.get(1).sku, doc.lines[0].get('sku')]", [2, 2, "b", "a"]),
        (
            "[doc.size, doc.ship.size(), doc.none === null, doc.containsKey('none'), 'id' in doc]",
            ["XL", 1, True, False, True],
        ),
        ("[Object.keys(doc.ship), doc.ship.keySet(), doc.ship.entrySet()[0].getValue()]", [["zip"], ["zip"], "00501"]),
        (
            "['' + doc.ship, String(doc.lines), JSON.stringify(doc.ship)]",
            ["{zip=00501}", "[{sku=a}, {sku=b}]", '{"zip":"00501"}'],
        ),
        ("[doc.size.equals('XL'), doc.size.equalsIgnoreCase('xl'), doc.size.contains('S')]", [True, True, False]),
        ("[doc instanceof java.util.Map, doc.lines instanceof java.util.List]", [True, True]),
        ("new (Java.type('java.util.LinkedHashMap'))(doc.ship)", {"zip": "00501"}),
        ("Java.from(doc.lines).map(function (line) { return line.sku })", ["a", "b"]),
        ("[new Date(0), new TypeError('x'), NaN, undefined]", ["1970-01-01T00:00:00.000Z", "TypeError: x", None, None]),
    ],
)
def test_documents_read_as_maps_and_as_objects(expression, expected):
    assert value(expression) == expected


def test_maps_and_lists_change_as_javas_do():
    before = (
        "var m = new LinkedHashMap(16), l = new ArrayList(10); m.a = 1; m.put(2, 'two'); m.putIfAbsent('a', 9);"
        "m.put('__proto__', 0); l.add('x'); l.add(0, 'w'); l.addAll(['y', 'z']); l.remove(1); l.remove('z');"
        "delete doc.lines; doc.remove('ship')"
    )
    assert value("[m, m[2], m.get('2'), m.put('a', 5), l, l.contains('y'), doc]", before) == [
        {"a": 5, "2": "two", "__proto__": 0},
        "two",
        None,
        1,
        ["w", "y"],
        True,
        {"id": 1, "size": "XL"},
    ]


def test_for_each_goes_over_values():
    before = """var all = [], s = 'for each (a in b)';
    for each (var line in doc.get('lines')) for each (var v in line) all.push(v)"""
    assert value("[all, s]", before) == [["a", "b"], "for each (a in b)"]


def test_a_write_holds_the_document_as_it_was_then():
    result = run("for (doc.id = 1; doc.id < 3; doc.id++) output.write(doc, doc)", rows(1))
    assert ([each["id"] for each in result.output()], sorted(codes(result))) == ([1, 2], [])


@pytest.mark.parametrize("body", ["output.write(doc, {a: 1})", "doc.put('tags', ['a']); output.write(doc, doc)"])
def test_plain_objects_are_written_with_a_finding(body):
    result = run(body)
    assert (len(result.output()), sorted(codes(result))) == (1, ["snap-plain-object"])


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("console.log(1)", "console is not defined"),
        ("input.next()", "NoSuchElementException"),
        ("doc.lines.get(2)", "IndexOutOfBoundsException"),
        ("doc.put('me', doc); output.write(doc, doc)", "contains itself"),
        ("new java.io.File('x')", "The Java class java.io.File is not simulated"),
        ("new TreeMap()", "The Java class TreeMap is not simulated"),
    ],
)
def test_mistakes_reach_the_error_view_with_their_line(body, said):
    (error,) = run(body).errors.itertuples()
    assert (said in error.message, error.location, error.trace_key) == (True, "snap:3", "1")


def test_a_write_that_is_no_document_is_an_error():
    assert "A document is a map" in run("output.write(doc, 'text')").errors["message"].iloc[0]


def test_a_class_that_is_lacking_is_named_at_load_and_even_when_caught():
    with pytest.raises(ScriptError, match=r"line 2: .*java.util.UUID is not simulated"):
        ScriptSnap("\nimportClass(java.util.UUID)").run()
    (finding,) = run("try { Java.type('java.io.File') } catch (e) {}").findings.itertuples()
    assert (finding.code, "java.io.File" in finding.message, "line 3" in finding.message) == (
        "not-simulated",
        True,
        True,
    )


def test_the_log_fills_placeholders_and_error_does_not_abort():
    result = run("log.error('{} of {}', doc.id, doc.ship, new Error('why')); print('on', 1)")
    assert result.logs[["level", "message"]].values.tolist() == [
        ["ERROR", "1 of {zip=00501} Error: why"],
        ["INFO", "on 1"],
    ]


def test_a_script_with_no_input_can_make_documents():
    code = "const hook = {execute() { for (const id of [1, 2]) output.write(new java.util.HashMap({id})) }}"
    result = ScriptSnap(code).run()
    assert (list(result.output()), result.trace(2)["record"].iloc[-1]) == ([{"id": 1}, {"id": 2}], {"id": 2})

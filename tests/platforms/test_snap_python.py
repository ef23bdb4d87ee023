"""What is particular to a Script Snap in Python."""

import textwrap
from functools import partial

import pytest

from celigo_nb import ScriptSnap
from tests.platforms.snaps import ORDER, output_without_errors, refusal_in

refusal = partial(refusal_in, "python")


def run(body, data=(ORDER,), top="", **options):
    """The body is execute(), with the first document as `doc`."""
    head = f"import java.util; {top}\nclass Hook:\n  def execute(self):\n    doc = input.next()\n"
    code = head + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\nhook = Hook()"
    return ScriptSnap(code, language="python").run(list(data), **options)


def written(body, **options):
    return output_without_errors(run(body, **options))


def test_a_script_in_the_platforms_style_runs_unchanged():
    code = """
from com.snaplogic.scripting.language import ScriptHook
from com.snaplogic.scripting.language.ScriptHook import *
from java.util import *
import java.util.HashMap as Map

class Tag(ScriptHook):
    def __init__(self, input, output):
        self.input, self.output = input, output

    def execute(self):
        for doc in self.input:
            made = LinkedHashMap(Map(doc))
            made["tag"] = unicode(long(_start) + len(xrange(2)))
            self.output.write(doc, made)

hook = Tag(input, output)
"""
    result = ScriptSnap(code, language="python").run([{"id": 1}, {"id": 2}], parameters={"start": "5"}, ultra=True)
    assert list(result.output()) == [{"id": 1, "tag": "7"}, {"id": 2, "tag": "7"}]
    assert result.findings.empty


def test_maps_have_javas_methods_and_pythons():
    body = """
        m = java.util.HashMap(16)
        seen = [m.isEmpty(), m.put("b", 1), m.put("b", 2), m.putIfAbsent("b", 3), m.putIfAbsent("a", 4)]
        m.putAll({"c": 5})
        seen += [m.remove("c"), m.remove("c"), m.get("c"), m.getOrDefault("c", 0), m.size(), m.values().size()]
        seen += [m.containsKey("a"), m.containsValue(9), m.has_key("b"), isinstance(m, dict)]
        m.entrySet().iterator().next().setValue(7)
        entries = [(e.getKey(), e.getValue()) for e in m.entrySet()]
        output.write(doc, {"seen": seen, "keys": m.keySet(), "entries": entries, "items": m.iteritems()})
    """
    seen = [True, None, 1, 2, None, 5, None, None, 0, 2, 2, True, False, True, True]
    pairs = [["b", 7], ["a", 4]]
    assert written(body) == [{"seen": seen, "keys": ["b", "a"], "entries": pairs, "items": pairs}]


def test_lists_have_javas_methods_and_pythons():
    body = """
        a = java.util.ArrayList(10)
        a.add("b"); a.add(0, "a"); a.addAll(["c", "d"]); a.append("e")
        seen = [a.set(1, "B"), a.remove(0), a.remove("d"), a.remove("z"), a.indexOf("c"), a.indexOf("z")]
        seen.append(a.contains("e"))
        numbers = java.util.ArrayList([5, 0, 7])
        numbers.remove(0)
        nested = [doc.get("lines").get(0).containsKey("sku"), doc["lines"][1].size()]
        output.write(doc, {"seen": seen, "a": a.toArray(), "numbers": numbers, "nested": nested})
    """
    seen = ["b", "a", True, False, 1, -1, True]
    assert written(body) == [{"seen": seen, "a": ["B", "c", "e"], "numbers": [5, 7], "nested": [True, 1]}]


def test_pythons_values_become_json_at_the_moment_of_the_write():
    body = """
        made = {"day": datetime.date(2024, 2, 29), "nan": float("nan"), "set": {1}, "why": ValueError("no"), 3: (4,)}
        output.write(doc, made)
        made.clear()
    """
    assert written(body, top="import datetime") == [
        {"day": "2024-02-29", "nan": None, "set": [1], "why": "no", "3": [4]}
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("output.write(doc, {'a': [b'x']})", "the bytes at $.a[0]"),
        ("doc['me'] = doc; output.write(doc, doc)", "$.me: it contains itself"),
        ("output.write(doc, {1: 1, '1': 2})", "both written as 1"),
        ("x = []\nfor _ in range(200): x = [x]\noutput.write(doc, x)", "more than 200 deep"),
        ("doc.keySet().remove('id')", "Remove from the map"),
        ("doc['lines'].get(-1)", "IndexError: Index -1"),
        ("input.next()", "NoSuchElementException"),
        ("exit(3)", "SystemExit: 3"),
        ("f = lambda: f(); f()", "RecursionError"),
    ],
)
def test_a_mistake_reaches_the_error_view_by_name(body, message):
    assert message in run(body).errors["message"].iloc[0]


def test_a_copy_of_a_document_has_no_lineage():
    result = run("output.write(copy.deepcopy(doc), {})", top="import copy, pickle, platform", ultra=True)
    assert list(result.findings["code"]) == ["snap-write-without-lineage"]


def test_prints_and_placeholders_reach_the_log_and_raw_writes_do_no_harm():
    body = r"""
        print("a\tb", 1); print("careful", file=sys.stderr); os.write(1, b"output\t0\t{}\n")
        log.debug("{} of {} {}", None, log.isDebugEnabled(), KeyError("k"))
        output.write(doc, {"stdin": sys.stdin.read()})
        print("unended", end="")
    """
    result = run(body, data=[ORDER, ORDER], top="import os, sys")
    assert list(result.logs["message"]) == ["a\tb 1", "careful", "null of true {}\nKeyError: 'k'", "unended"]
    assert list(result.output()) == [{"stdin": ""}]


@pytest.mark.parametrize("use", ["java.io.File('x')", "File('x')", "from java.io import File"])
def test_a_missing_java_class_is_a_finding_even_when_caught(use):
    body = f"try:\n  {use}\nexcept Exception as e:\n  output.write(doc, {{'why': e}})"
    result = run(body, top="from java.io import *")
    assert "java.io.File is not simulated" in result.output()[0]["why"]
    assert list(result.findings["code"]) == ["not-simulated"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\nprint 'x'", "Jython 2.7"),
        ("try: pass\nexcept Exception, e: pass", "Jython 2.7"),
        ("\nfrom java.io import File", "java.util.HashMap"),
        ("\n1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_script_that_cannot_load_is_refused_with_its_line(code, message):
    said = refusal(code)
    assert message in said and "line 2" in said


def test_a_hook_needs_execute():
    assert "execute" in refusal("hook = object()")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[7 / 2, -9 / 4, 7 / 2.0, 7.0 / 2, 100 / 3 / 2]", [3, -3, 3.5, 3.5, 16]),
        ("str(decimal.Decimal(7) / 2)", "3.5"),
        ("[list(pair) for pair in {'a': 1}.iteritems()]", [["a", 1]]),
        ("[dict(a=1).has_key('a'), {}.has_key('a'), doc.has_key('id')]", [True, False, True]),
        ("[next({k: 2 for k in 'a'}.itervalues()), doc.iterkeys().next()]", [2, "id"]),
        ("[{'a': 1}.keys()[0], {'a': 1}.values() + [2], doc.items()[0][0]]", ["a", [1, 2], "id"]),
        ("[hasattr({}, 'iteritems'), hasattr([], 'iteritems'), list(dict.iterkeys({'a': 1}))]", [True, False, ["a"]]),
    ],
)
def test_division_and_dicts_follow_python_2(expression, value):
    assert written(f"output.write(doc, {{'v': {expression}}})", top="import decimal") == [{"v": value}]


def test_dividing_in_place_reads_its_target_once():
    body = """
        totals, places, self.share = [9, 9], [1, 0], 7
        totals[places.pop()] /= 2
        self.share /= 2
        output.write(doc, {"v": [totals, places, self.share]})"""
    assert written(body) == [{"v": [[4, 9], [1], 3]}]


def test_the_future_import_restores_true_division():
    code = """from __future__ import division
class Hook:
    def execute(self):
        half = 7
        half /= 2
        output.write(input.next(), {"v": [half, 1 / 4]})
hook = Hook()"""
    assert list(ScriptSnap(code, language="python").run([ORDER]).output()) == [{"v": [3.5, 0.25]}]


@pytest.mark.parametrize(("fault", "words"), [("1 / 0", "ZeroDivisionError"), ("[].iteritems()", "'list' object")])
def test_an_error_in_python_2_code_keeps_its_line(fault, words):
    (error,) = run(f"both = [4 / 2,\n  {fault}]").errors.itertuples()
    assert words in error.message and error.location.endswith(":6")

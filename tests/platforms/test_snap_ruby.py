"""What is particular to a Script Snap in Ruby."""

from functools import partial

import pytest

from celigo_nb import ScriptSnap
from tests.platforms.snaps import ORDER, output_without_errors, refusal_in

refusal = partial(refusal_in, "ruby")


def run(body, data=(ORDER,), **options):
    """The body is execute, with the first document as `doc`."""
    code = f"class Hook\n def execute\n doc = input.next\n{body}\n end\nend\nhook = Hook.new"
    return ScriptSnap(code, language="ruby").run(list(data), **options)


def written(body, **options):
    return output_without_errors(run(body, **options))


def test_a_script_in_the_platforms_style_runs_unchanged():
    code = """
require 'java'
include Java
java_import java.util.HashMap
java_import 'java.util.ArrayList', Java::JavaUtil::LinkedHashMap

class Tag
  include com.snaplogic.scripting.language.ScriptHook
  attr_reader :input, :output

  def initialize(input, output)
    @input, @output = input, output
  end

  def execute
    return unless input.hasNext() && input.has_next && input.has_next?
    input.each do |doc|
      made = LinkedHashMap.new(HashMap.new(doc))
      made[:tag] = ArrayList.new([$_start])
      output.write(doc, made)
    end
  end
end
$hook = Tag.new($input, $output)
"""
    result = ScriptSnap(code, language="ruby").run([{"id": 1}, {"id": 2}], parameters={"start": "#{5}"}, ultra=True)
    assert list(result.output()) == [{"id": 1, "tag": ["#{5}"]}, {"id": 2, "tag": ["#{5}"]}]
    assert result.findings.empty and result.logs.empty


def test_maps_have_javas_methods_and_rubys():
    body = """
        m = java.util.HashMap.new(16)
        seen = [m.isEmpty, m.put("b", 1), m.put("b", 2), m.putIfAbsent("b", 3), m.put_if_absent("a", 4)]
        m.putAll("c" => 5)
        seen += [m.remove("c"), m.remove("c"), m.get("c"), m.getOrDefault("c", 0), m.size, m.values.get(0)]
        seen += [m.contains_key?("a"), m.containsValue(9), m.is_a?(Hash)]
        m.entrySet.iterator.next.setValue(7)
        output.write(doc, seen: seen, keys: m.key_set, entries: m.entrySet.map { |e| [e.getKey, e.value] })
    """
    seen = [True, None, 1, 2, None, 5, None, None, 0, 2, 2, True, False, True]
    assert written(body) == [{"seen": seen, "keys": ["b", "a"], "entries": [["b", 7], ["a", 4]]}]


def test_lists_have_javas_methods_and_rubys():
    body = """
        a = Java::JavaUtil::ArrayList.new(10)
        a.add("b"); a.add(0, "a"); a.add_all(%w[c d]); a << "e"
        seen = [a.set(1, "B"), a.remove(0), a.remove("d"), a.remove("z"), a.indexOf("c"), a.index_of("z")]
        seen << a.contains("e")
        nested = [doc.get("lines").get(0).containsKey("sku"), doc["lines"][1].isEmpty]
        output.write(doc, seen: seen, a: a.toArray, nested: nested)
    """
    assert written(body) == [
        {"seen": ["b", "a", True, False, 1, -1, True], "a": ["B", "c", "e"], "nested": [True, False]}
    ]


def test_rubys_values_become_json_at_the_moment_of_the_write():
    body = """
        made = {at: Time.utc(2024, 2, 29), nan: 0.0 / 0, set: Set[:a], why: ArgumentError.new("no"), 3 => 1e21}
        output.write(doc, made)
        made.clear
    """
    assert written(body) == [{"at": "2024-02-29T00:00:00Z", "nan": None, "set": ["a"], "why": "no", "3": 1e21}]


def test_text_passes_through_whole():
    document = {"text": "é😀\t\n\\ud800", "half": "a\ud83dé", "low": "\udc00"}
    assert written("output.write(doc, doc)", data=[document]) == [document]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("output.write(doc, a: [1..2])", "the Range at $.a[0]"),
        ('output.write(doc, a: "\\xff")', "$.a: its bytes are not UTF-8"),
        ("doc['me'] = doc; output.write(doc, doc)", "$.me: it contains itself"),
        ("doc[:id] = 2; output.write(doc, doc)", "both written as id"),
        ("x = []; 200.times { x = [x] }; output.write(doc, x)", "more than 200 deep"),
        ("doc.keySet.remove('id')", "Remove from the map"),
        ("doc['lines'].get(-1)", "IndexError: Index -1"),
        ("input.next", "NoSuchElementException"),
        ("exit 3", "SystemExit"),
        ("f = -> { f.call }; f.call", "SystemStackError"),
    ],
)
def test_a_mistake_reaches_the_error_view_by_name(body, message):
    assert message in run(body).errors["message"].iloc[0]


def test_a_copy_of_a_document_has_no_lineage():
    assert list(run("output.write(doc.dup, {})", ultra=True).findings["code"]) == ["snap-write-without-lineage"]


def test_prints_and_placeholders_reach_the_log_and_raw_writes_do_no_harm():
    body = r"""
        puts "é\tb"; p 1; warn "careful"; STDOUT.syswrite("output\t0\t{}\n")
        $log.debug("{} of {} {}", nil, log.debug_enabled?, KeyError.new("k"))
        output.write(doc, stdin: STDIN.read)
        STDOUT.print "unended"
    """
    result = run(body, data=[ORDER, ORDER])
    assert list(result.logs["message"]) == ["é\tb", "1", "careful", "null of true {}\nKeyError: k", "unended"]
    assert list(result.output()) == [{"stdin": ""}]


@pytest.mark.parametrize("use", ["java.io.File.new('x')", "Java::JavaIo::File", "java_import 'java.io.File'"])
def test_a_missing_java_class_is_a_finding_even_when_caught(use):
    result = run(f"{use}\nrescue => e\noutput.write(doc, why: e)")
    assert "java.io.File is not simulated" in result.output()[0]["why"]
    assert list(result.findings["code"]) == ["not-simulated"]


@pytest.mark.parametrize(
    ("code", "message"),
    [("\nx = )", "SyntaxError"), ("\njava_import java.io.File", "java.util.HashMap"), ("\n1 / 0", "ZeroDivisionError")],
)
def test_a_script_that_cannot_load_is_refused_with_its_line(code, message):
    said = refusal(code)
    assert message in said and "line 2" in said


def test_a_hook_needs_execute():
    assert "execute" in refusal("$hook = Object.new")

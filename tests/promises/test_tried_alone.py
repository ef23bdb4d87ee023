"""A template or a mapping that is tried alone gives what it gives in a flow, and shows each record beside that."""

import json
import textwrap

from hypothesis import given
from hypothesis import strategies as st

from celigo_nb.display.pairs import pairs_of
from celigo_nb.workspace.run import run_state
from tests.support.fuzzing import seeded

SETTINGS = {"region": "E&U"}
VALUES = st.sampled_from([None, "", "a<b & 'c'", '"é"\n', 0, 2.5, True, [], [{"x": 1}, {"x": "2"}], {"x": "y z"}])
RECORDS = st.lists(st.dictionaries(st.sampled_from(["id", "a", "b c"]), VALUES), max_size=5)
TAGS = ["{{record.a}}", "{{{record.[b c]}}}", "{{record.a.[0].x}}", "{{settings.flow.region}}", "{{add record.a 1}}"]
TAGS += ["{{#if record.a}}1{{else}}2{{/if}}", "{{{jsonSerialize record}}}", "{{nope record.a}}", "{{record.a[0]}}", " "]
TEMPLATES = st.lists(st.sampled_from(TAGS), min_size=1, max_size=3).map("".join).filter(str.strip)
IN_AN_IMPORT = {
    "mapping": "mappings: {result: TEXT}",
    "json": "http: {method: [POST], relativeURI: [/], requestMediaType: json, body: [TEXT]}",
    "xml": "http: {method: [POST], relativeURI: [/], requestMediaType: xml, body: [TEXT]}",
    "form": "http: {method: [POST], relativeURI: [/], requestMediaType: urlencoded, body: [TEXT]}",
    "uri": "http: {method: [POST], relativeURI: [TEXT]}",
    "header": "http: {method: [POST], relativeURI: [/], headers: [{name: result, value: TEXT}]}",
    "sql": "rdbms: {query: [TEXT]}",
}
ROWS = st.sampled_from(
    ["$.a", "$.aa", "00501", "true", "{extract: $.a, dataType: number}", "{extract: $.id, default: 0}"]
)
ROWS |= st.just("{buildArrayHelper: [{extract: '$.a[*]', mappings: {x: $.a.x}}]}") | TEMPLATES.map(json.dumps)
VERSION_2 = st.dictionaries(st.sampled_from(["p", "name", "fields", "q r"]), ROWS, min_size=1).map(
    lambda rows: ("mappings", "\n".join(f"{name}: {row}" for name, row in rows.items()))
)
VERSION_1 = (st.sampled_from(["a", "'a[*].x'", "'[b c]'"]) | TEMPLATES.map(json.dumps)).map(
    lambda extract: ("mapping", f"fields:\n  - {{generate: 'l[*].p', extract: {extract}}}")
)


def in_a_flow(ws, fields, records):
    step = textwrap.indent(f"name: step\n{fields}", " " * 6)
    start = f"settings: {json.dumps(SETTINGS)}\npageGenerators: [export: {{name: source}}]"
    ws.define_flow("f", f"{start}\npageProcessors:\n  - import:\n{step}")
    return ws.run("f", records)


def told(run, stage):
    errors, findings = run.errors[["trace_key", "code", "message"]], run.findings[["code", "records", "fix"]]
    return list(run.stage("step", stage).output), list(run.sent()), errors.values.tolist(), findings.values.tolist()


def assert_pairs_agree(run, records):
    rows = pairs_of(run_state(run).trace).rows
    assert [json.loads(each.record) for each in rows] == records
    assert [each.failed for each in rows] == list(run.outcomes["outcome"] == "failed")
    for result, message in zip([each.result for each in rows if each.failed], run.errors["message"], strict=True):
        # An invalid body follows its message.
        assert result == message or result.startswith(f"{message}:\n")


@seeded(60)
@given(TEMPLATES, st.sampled_from(sorted(IN_AN_IMPORT)), RECORDS)
def test_a_template_alone(ws, template, place, records):
    alone = ws.run_template(template, records, place=place, settings=SETTINGS)
    flow = in_a_flow(ws, IN_AN_IMPORT[place].replace("TEXT", json.dumps(template)), records)
    stage = "mapping" if place == "mapping" else "request"
    assert told(alone, stage) == told(flow, stage)
    assert_pairs_agree(alone, records)


@seeded(40)
@given(VERSION_2 | VERSION_1, st.booleans(), RECORDS)
def test_a_mapping_alone(ws, mapping, with_its_key, records):
    key, rows = mapping
    fields = f"{key}:\n{textwrap.indent(rows, '  ')}"
    alone = ws.run_mapping(fields if with_its_key else rows, records, settings=SETTINGS)
    assert told(alone, "mapping") == told(in_a_flow(ws, fields, records), "mapping")
    assert_pairs_agree(alone, records)

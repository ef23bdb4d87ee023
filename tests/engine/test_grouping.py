"""groupByFields, and traceKeyTemplate."""

import pytest

from celigo_nb import DocumentError
from tests.support.flows import assert_balanced, counts, define, into, linear


def grouped(ws, records, *steps, script=None, **source):
    run = define(ws, linear({"groupByFields": ["k"], **source}, *steps), script).run("f", records)
    assert_balanced(run)
    return run


def test_a_group_spans_pages_and_batches_and_counts_as_one_record(ws):
    run = grouped(ws, [{"k": number // 700} for number in range(2500)], pageSize=3)
    assert [len(group) for group in run.sent()] == [700, 700, 700, 400]
    assert run.counts.loc["src"].tolist() == [4, 0, 0, 2]


@pytest.mark.parametrize(("file", "sizes"), [({}, [1, 1, 1, 2]), ({"groupEmptyValues": True}, [3, 2])])
def test_empty_keys_stay_apart_unless_told(ws, file, sizes):
    run = grouped(ws, [{"k": ""}, {"k": None}, {}, {"k": 0}, {"k": 0}], file=file)
    assert [len(group) for group in run.sent()] == sizes


def test_all_fields_must_match_by_name_or_path(ws):
    records = [{"a.b": 1, "c": {"d": value}} for value in (1, 1, 2)]
    assert [len(group) for group in grouped(ws, records, groupByFields=["a.b", "c.d"]).sent()] == [2, 1]


def test_groups_go_through_hooks_and_response_mapping(ws):
    step = into("dst", {"responseMapping": {"made": "id"}}, hooks={"preMap": "s.f"})
    run = grouped(ws, [{"k": 1}] * 2, step, script="const f = o => o.data.map(rows => ({ data: { n: rows.length } }))")
    assert (run.sent(), run.output()) == ([{"n": 2}], [[{"k": 1, "made": "1234567890-1"}] * 2])


@pytest.mark.parametrize("condition", ["k == 1", "`1`.k == 1", "length == 2"])
def test_a_filter_reads_the_first_row_unless_it_names_another(ws, condition):
    assert grouped(ws, [{"k": 1}, {"k": 1}, {"k": 2}], filter=condition).sent() == [[{"k": 1}] * 2]


def test_any_row_traces_through_its_group(ws):
    way = grouped(ws, [{"k": 1}, {"k": 1}]).trace("#2")
    assert way[["stage", "outcome"]].values.tolist() == [
        ["read", "passed"],
        ["group", "grouped"],
        ["group", "passed"],
        ["submit", "passed"],
    ]


def test_no_part_of_an_oversized_group_is_sent(ws):
    run = grouped(ws, [{"k": 1, "text": "x" * 2_000_000}] * 5 + [{"k": 2}])
    assert (run.sent(), counts(run, "src")) == ([[{"k": 2}]], (1, 0, 3))


def test_a_trace_key_template_adds_its_key_to_the_record(ws):
    define(ws, linear({"traceKeyTemplate": "{{record.a}}&{{record.b}}", "filter": "a != 1"}))
    run = ws.run("f", [{"id": 9, "a": 1, "b": "<"}, {"a": 2, "b": "x" * 300}])
    assert list(run.ignored["trace_key"]) == ["1&<"]
    assert run.sent()[0]["io_custom_trace_key"] == "2&" + "x" * 254


def test_after_a_transform_the_template_takes_bare_names(ws):
    define(ws, linear({"traceKeyTemplate": "{{n}}", "transform": "s.t"}), "const t = o => ({ n: o.record.a })")
    assert ws.run("f", [{"a": 5}]).sent() == [{"n": 5, "io_custom_trace_key": "5"}]


def test_an_import_needs_one_to_many_for_a_template(ws):
    with pytest.raises(DocumentError) as refusal:
        define(ws, linear(None, into("dst", traceKeyTemplate="{{record.id}}")))
    assert refusal.value.code == "cannot_set_traceKeyTemplate"

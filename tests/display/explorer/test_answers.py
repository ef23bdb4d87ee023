"""The kernel's answers to the explorer."""

import json
from typing import get_args, get_type_hints

import pytest

from celigo_nb.display.explorer.answers import Answers
from celigo_nb.display.protocol import Questions
from celigo_nb.trace.storage.segment import Segment
from tests.support.explorer import JsonAnswers, overview_of
from tests.support.flows import define, into, linear

SCRIPT = """function preMap(o) {
  console.log('page of', o.data.length)
  if (o.data[0].id === 41) throw new Error('bad page')
  return o.data.map(({ note, ...r }) => r.id % 100 ? { data: { ...r, n: r.n + 1, tags: [1] } } : { errors: ['round'] })
}"""


@pytest.fixture
def run(ws):
    define(ws, linear({"filter": "id > 20"}, into("dst", hooks={"preMap": "s.preMap"})), SCRIPT)
    return ws.run("f", [{"id": n, "n": n % 7, "note": f"Zoë {n}" if n % 2 else None} for n in range(1, 5001)])


@pytest.fixture
def answers(run):
    return JsonAnswers(run)


def slot_of(run, name):
    return next(stage.slot for _, stage in run._state.trace.slots if stage.name == name)


def table(run, answers, stage, tab, **question):
    return answers.table({"slot": slot_of(run, stage), "tab": tab, "offset": 0, "limit": 25} | question)


def column(answer, name):
    return [row["cells"][answer["columns"].index(name)][0] for row in answer["rows"]]


@pytest.mark.parametrize(
    ("stage", "tab", "question", "total"),
    [
        ("preMap", "input", {}, 4980),
        ("preMap", "output", {"page": 3}, 19),
        ("preMap", "input", {"search": "ZOË 499"}, 6),
        ("preMap", "input", {"search": "note"}, 0),
        ("preMap", "input", {"sort": {"column": "note", "descending": True}}, 4980),
        ("preMap", "errors", {}, 70),
        ("preMap", "errors", {"group": 1}, 20),
        ("preMap", "errors", {"page": 3, "search": "round"}, 1),
        ("filter", "ignored", {"sort": {"column": "n", "descending": False}}, 20),
    ],
)
def test_a_tables_expression_gives_the_same_rows(run, answers, stage, tab, question, total):
    answer = table(run, answers, stage, tab, **question)
    frame = eval(answer["expression"], {"run": run})
    assert answer["total"] == len(frame) == total
    if total:
        assert column(answer, "id") == [row["key"] for row in answer["rows"]] == [str(n) for n in frame["id"][:25]]


def test_sorting_puts_numbers_in_order_and_gaps_last(run, answers):
    assert column(table(run, answers, "read", "input", sort={"column": "id", "descending": True}), "id")[0] == "5000"
    assert set(column(table(run, answers, "read", "input", sort={"column": "note"}, offset=4990), "note")) == {"null"}


def test_turning_a_page_opens_only_its_segment(run, answers, monkeypatch):
    opened, read = [], Segment.records
    monkeypatch.setattr(Segment, "records", lambda segment: opened.append(segment) or read(segment))
    assert column(table(run, answers, "preMap", "input", offset=4975), "id")[-1] == "5000"
    assert len(opened) == 1 < len(run._state.trace.segments)


def test_a_record_shows_what_the_stage_changed(run, answers):
    row = table(run, answers, "preMap", "output")["rows"][0]["row"]
    detail = answers.record({"slot": slot_of(run, "preMap"), "tab": "output", "row": row})
    assert [tuple(change.values()) for change in detail["changes"]] == [
        ("changed", "n", "0", "1"),
        ("removed", "note", '"Zoë 21"', None),
        ("added", "tags", None, "[1]"),
    ]


def test_an_input_row_says_why_it_went_no_further(run, answers):
    row = table(run, answers, "preMap", "input", page=1)["rows"][0]["row"]
    detail = answers.record({"slot": slot_of(run, "preMap"), "tab": "input", "row": row})
    assert (detail["outcome"], detail["messages"], detail["after"]) == (
        "failed",
        ["script_error: Error: bad page"],
        None,
    )


def test_errors_are_grouped_with_their_script_line(answers):
    groups = answers.errors({})["groups"]
    assert [(each["message"], each["records"], each["sourceLine"]) for each in groups] == [
        ("round", 50, None),
        ("Error: bad page", 20, "if (o.data[0].id === 41) throw new Error('bad page')"),
    ]


def test_logs_are_a_table_too(run, answers):
    answer = table(run, answers, "preMap", "logs", page=2)
    assert (answer["total"], column(answer, "message")[0]) == (249, "page of 20")


def test_large_values_come_cut_and_can_be_asked_for_whole(ws):
    record = {"text": "x" * 300_000, "many": list(range(450)), **{f"c{n}": n for n in range(500)}}
    run = define(ws, linear()).run("f", [record])
    answers = JsonAnswers(run)
    answer = table(run, answers, "read", "input", columnOffset=490)
    row = {"slot": 0, "tab": "input", "row": answer["rows"][0]["row"]}
    assert (answer["columnCount"], len(answer["columns"])) == (502, 12)
    assert len(json.dumps(answers.record(row))) < 100_000
    rest = answers.value(row | {"side": "before", "path": ["many"], "offset": 400})
    assert [key for key, _ in rest["members"]] == list(range(400, 450))
    assert len(answers.value(row | {"side": "before", "path": ["text"], "offset": 200_000})["text"]) == 100_000


def test_the_overview_has_counts_and_no_records(run):
    overview = overview_of(run)
    assert [step["edges"] for step in overview["steps"]] == [[{"to": 1, "branch": None, "records": 4980}], []]
    assert overview["steps"][1]["counts"] == {"success": 4910, "ignored": 0, "errors": 70, "dropped": 0}
    assert "Zo" not in json.dumps(overview)


def test_a_run_is_stale_while_its_documents_differ(ws, run):
    ws.define_script("other", "")
    assert run.stale == []
    ws.define_script("s", SCRIPT + "// edited")
    assert run.stale == ['script "s"']
    define(ws, linear({"filter": "id > 20"}, "new"), SCRIPT)
    assert run.stale == ['flow "f"', 'import "dst"']


def test_the_fields_that_a_hook_adds_come_first_in_its_output(ws):
    run = ws.run_hook("transform", "const f = ({ record }) => ({ ...record, added: 1 })", [{"id": 1, "a": 2}])
    page = JsonAnswers(run).table({"slot": 1, "tab": "output", "offset": 0, "limit": 10})
    assert page["columns"] == ["added", "id", "a"]


def test_each_question_is_answered_with_the_types_that_the_view_is_told():
    for ask, pair in get_type_hints(Questions).items():
        if not ask.startswith(("retry", "culprits", "patterns")):
            assert tuple(get_type_hints(getattr(Answers, ask)).values()) == get_args(pair)

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from celigo_nb import CeligoError, Exercise, Response, samples
from celigo_nb.course.catalog import COURSE
from celigo_nb.flows.hook_points import stub
from tests.support.flows import rows

pytestmark = pytest.mark.usefixtures("current_ws")

ANSWERS = YAML(typ="safe").load(Path(__file__).with_name("answers.yaml"))
DOUBLE = "function transform({ record }) { return { ...record, twice: record.id * 2 } }"


@pytest.mark.parametrize("exercise", COURSE.values(), ids=COURSE)
def test_a_solution_passes_and_the_starting_text_fails_with_a_record_and_a_hint(exercise):
    assert exercise.check(exercise.solution).passed
    marking = exercise.check(exercise.cell.partition("\n")[2])
    assert not marking.passed and marking.differing
    said = " ".join(repr(marking).split())
    assert any(f"Record {key} " in said for key in marking.differing) and " ".join(exercise.hint.split()) in said


@pytest.mark.parametrize("exercise", COURSE.values(), ids=COURSE)
def test_other_right_answers_pass_and_wrong_ones_and_the_stub_do_not(exercise):
    def check(body):
        return exercise.check(f"function {exercise.hook}(o) {{ const r = o.record; {body} }}")

    right, wrong = ANSWERS[exercise.name]["right"], ANSWERS[exercise.name]["wrong"]
    assert [body for body in right if not check(body)] == []
    markings = {body: check(body) for body in wrong}
    assert [body for body, marking in markings.items() if marking] == []
    for marking in [*markings.values(), exercise.check(stub(exercise.hook))]:
        # A slip in this test's own JavaScript would be wrong too.
        assert "Not yet" in repr(marking) and "script_error" not in set(marking.run.errors["code"])


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ("id: 'SO-' + s.id", "response.id"),
        ("_json: { ...s._json, seen: true }", "response._json"),
        ("statusCode: s.statusCode + 1", "response.statusCode"),
        ("dataURI: 'https://example.com'", "response.dataURI"),
        ("errors: s.errors.map(e => ({ ...e, message: 'Ask sales.' }))", "in other words than the destination's"),
    ],
)
def test_the_postsubmit_stub_fails_whatever_the_solution_changes(change, shown):
    def respond(record):
        return Response(422, errors=[{"code": "NO", "message": "E17"}]) if record["id"] == 2 else {"id": record["id"]}

    solution = f"const postSubmit = o => o.responseData.map(s => ({{ ...s, {change} }}))"
    exercise = Exercise("change", hook="postSubmit", solution=solution, data=rows(3), responses=respond)
    marking = exercise.check(exercise.start)
    assert not marking and shown in " ".join(repr(marking).split())
    assert exercise.check(solution.replace("Ask sales.", "Call us."))


def test_other_retry_data_shows_the_field_that_differs():
    exercise = COURSE["reject-empty-orders"]
    marking = exercise.check(exercise.solution.replace("retryData: order", "retryData: { ...order, status: 'bad' }"))
    assert len(marking.differing) == 2 and "retryData.status" in repr(marking)


def test_the_cases_are_not_the_orders_of_the_course():
    run = COURSE["skip-unpaid"].check(COURSE["skip-unpaid"].solution).run
    assert not set(run.stage("source", "read").input.df["id"]) & set(samples.orders()["id"])


def test_any_way_to_the_right_records_passes():
    other = """const split = ({ data }) => ({
      data: data.flatMap(({ id, lines }) => lines.map(({ sku, quantity }) => ({ quantity, sku, id }))) })"""
    assert COURSE["split-lines"].check(other)
    reworded = COURSE["one-bad-order"].solution.replace("The order has no address.", "Where to?")
    assert COURSE["one-bad-order"].check(reworded)
    assert not COURSE["one-bad-order"].check(reworded.replace("NO_ADDRESS", "OOPS"))


def test_a_page_that_fails_whole_shows_the_record_to_blame():
    said = repr(COURSE["one-bad-order"].check(COURSE["one-bad-order"].start))
    assert '"shipTo": null' in said and "failed with NO_ADDRESS" in said and "page-failed-by-one-record" in said


def test_a_trainers_exercise_shows_the_field_that_differs_and_keeps_text_as_text():
    exercise = Exercise("double", hook="transform", solution=DOUBLE, data=iter(rows(3)), hint="<b>Multiply</b>")
    marking = exercise.check(DOUBLE.replace("* 2", "+ 2").replace("{ return", "{ console.log('at', record.id); return"))
    assert marking.differing == ["1", "3"]
    assert ["twice", "2", "3"] in [line.split() for line in repr(marking).split("\n")] and "at 1" in repr(marking)
    assert "&lt;b&gt;Multiply" in marking._repr_html_()
    assert exercise.check(DOUBLE) and not exercise.check(exercise.start)


@pytest.mark.parametrize("before", range(570, 600, 7))
def test_a_secret_at_the_cut_of_a_long_value_is_masked(before):
    secret = "k7Qz93abXw21pp04"
    data = [{"note": f"{'.' * before} {secret}", "id": 1, "password": secret}]
    exercise = Exercise("long", hook="transform", solution="const f = o => o.record", data=data)
    for answer in ["({ ...o.record, note: 1, password: 'abc' })", "{ throw o.record.note }"]:
        said = repr(exercise.check(f"const f = o => {answer}"))
        assert "Record 1" in said and secret[:3] not in said and "abc" not in said


def test_order_counts_and_so_do_records_that_were_not_asked_for():
    exercise = Exercise("keep", hook="preSavePage", solution="const f = ({ data }) => ({ data })", data=rows(3))
    assert "another order" in repr(exercise.check("const f = ({ data }) => ({ data: data.reverse() })"))
    assert "not asked for" in repr(exercise.check("const f = ({ data }) => ({ data: [...data, { id: 9 }] })"))


def test_an_exercise_that_cannot_mark_is_refused():
    with pytest.raises(CeligoError, match="itself fails, on record 1"):
        Exercise("a", hook="transform", solution="function f() { no.such }", data=rows(1)).check(DOUBLE)
    with pytest.raises(CeligoError, match="no records"):
        Exercise("a", hook="transform", solution=DOUBLE, data=[]).check(DOUBLE)
    with pytest.raises(CeligoError, match="cannot be on handleRequest"):
        Exercise("a", hook="handleRequest", solution="", data=[])

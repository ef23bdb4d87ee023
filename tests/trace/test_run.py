import pytest

from celigo_nb import CeligoError, Response
from tests.support.flows import define, ids, into, linear, rows


@pytest.fixture
def run(ws):
    flow = linear({"filter": "id != 2"}, into("dst", mappings={"ref": "$.id"}), "next")
    return define(ws, flow).run("f", rows(2500))


def test_records_index_and_slice_like_a_list(run):
    records = run.sent("next")
    listed = list(records)
    assert len(records) == len(listed) == 2499
    for index in (0, 1500, -1, slice(990, 1010), slice(None, None, -700)):
        assert records[index] == listed[index]
    with pytest.raises(IndexError):
        records[2499]


def test_a_page_is_the_same_at_every_step(run):
    assert ids(run.sent("next").page(60)) == ids(run.output("src").page(60)) == list(range(1202, 1222))
    assert len(run.sent("next").page(999)) == 0


def test_nothing_read_from_a_run_can_change_it(run):
    run.sent("next")[0]["id"] = 0
    run.ignored["record"][0]["id"] = 0
    counts = run.counts
    counts.loc["src", "success"] = 0
    assert (run.sent("next")[0], run.ignored["record"][0], run.counts.loc["src", "success"]) == (
        {"id": 1},
        {"id": 2},
        2499,
    )


def test_a_trace_lists_each_stage_with_what_came_out(run):
    assert run.trace(3).values.tolist() == [
        ["src", "read", "passed", {"id": 3}],
        ["src", "filter", "passed", {"id": 3}],
        ["dst", "mapping", "passed", {"ref": "3"}],
        ["dst", "submit", "passed", {"ref": "3"}],
        ["next", "submit", "passed", {"id": 3}],
    ]
    assert list(run.trace("2")["outcome"]) == ["passed", "ignored"]


def test_a_record_without_an_id_goes_by_its_row(ws):
    run = define(ws, linear({"filter": "n == 0"})).run("f", [{"n": 1}, {"n": 2, "_id": "x"}, {"n": 3, "id": ""}])
    assert list(run.ignored["trace_key"]) == ["#1", "x", "#3"]


def test_empty_tables_keep_their_columns(run):
    assert list(run.errors) == [
        "step",
        "stage",
        "source",
        "code",
        "message",
        "trace_key",
        "retry_data",
        "location",
        "page",
        "stack",
    ]
    assert list(run.findings) == ["code", "step", "records", "message", "fix"]


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda run: run.sent(), "name a step: dst, next"),
        (lambda run: run.sent("dts"), 'Did you mean "dst"'),
        (lambda run: run.sent("src"), "not an import"),
        (lambda run: run.stage("dst", "preMap"), "mapping, submit"),
        (lambda run: run.trace("25000"), 'Did you mean "2500"'),
    ],
)
def test_mistakes_say_what_there_is(run, ask, words):
    with pytest.raises(CeligoError, match=words):
        ask(run)


@pytest.mark.parametrize(
    ("flow", "code"),
    [
        (linear({"hooks": {"preMap": "s.f"}}), "hook-on-wrong-step"),
        (linear(None, into("dst", hooks={"postResponseMap": "s.f"})), "hook-on-wrong-step"),
        (linear(None, into("dst", inputFilter="s.f")), "hook-on-wrong-step"),
        (linear(None, into("dst", transform="s.f")), "hook-on-wrong-step"),
        (linear({"filter": ["empty", ["string", ["extract", "id"]]]}), "filter-not-stored"),
    ],
)
def test_what_the_platform_drops_on_saving_never_runs_and_is_found(ws, flow, code):
    run = define(ws, flow, "function f() { throw 1 }").run("f", rows(2))
    assert (len(run.sent()), run.findings[["code", "records"]].values.tolist()) == (2, [[code, 2]])


def test_responses_are_the_responders_own(ws):
    define(ws, linear({"pageSize": 1}, into("erp"), into("other")))
    run = ws.run("f", rows(2), {"erp": lambda record: {"id": "A"} if record["id"] == 1 else Response(503, "busy")})
    assert run.responses("erp").values.tolist() == [["1", 200, "A", [], {"id": "A"}], ["2", 503, None, [], "busy"]]
    with pytest.raises(CeligoError, match='No responder answered "other"'):
        run.responses("other")

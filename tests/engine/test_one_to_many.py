import pytest

from celigo_nb import Response
from tests.support.flows import assert_balanced, codes, counts, define, ids, into, linear

ORDER = {"id": 1, "box": {"size": 2, "lines": [{"sku": "A"}, {"sku": "B"}]}}
MERGE = {"responseMapping": {"made": "id"}}


def fanned(ws, records, respond=None, entry=MERGE, script=None, path="box.lines", **fields):
    define(ws, linear(None, into("dst", entry, oneToMany=True, pathToMany=path, **fields), "next"), script)
    run = ws.run("f", records, {"dst": respond or (lambda child: {"id": child["sku"].lower()})})
    assert_balanced(run)
    return run


def lines(run):
    return [record["box"]["lines"] for record in run.sent("next")]


def test_a_child_has_its_parent_without_the_array_and_is_counted(ws):
    run = fanned(ws, [ORDER])
    assert run.sent("dst")[0] == {"sku": "A", "_PARENT": {"id": 1, "box": {"size": 2}}}
    assert lines(run) == [[{"sku": "A", "made": "a"}, {"sku": "B", "made": "b"}]]
    assert (counts(run, "dst"), counts(run, "next")) == ((2, 0, 0), (1, 0, 0))


def test_the_filter_judges_each_child_and_skipped_ones_keep_their_place(ws):
    run = fanned(ws, [ORDER], filter='sku == "B" and _PARENT.id == 1')
    assert (lines(run), counts(run, "dst")) == ([[{"sku": "A"}, {"sku": "B", "made": "b"}]], (1, 1, 0))


@pytest.mark.parametrize("proceed", [False, True])
def test_a_failed_child_fails_its_parent(ws, proceed):
    run = fanned(
        ws,
        [ORDER],
        lambda child: Response(422 if child["sku"] == "A" else 200, {"id": 5}),
        MERGE | {"proceedOnFailure": proceed},
    )
    assert (lines(run), counts(run, "dst")) == ([[{"sku": "A"}, {"sku": "B", "made": 5}]] * proceed, (1, 0, 1))


def test_the_rows_of_an_array_are_children_with_no_parent(ws):
    run = fanned(ws, [[{"sku": "A"}]], path="")
    assert (run.sent("dst"), run.sent("next")) == ([{"sku": "A"}], [[{"sku": "A", "made": "a"}]])


@pytest.mark.parametrize(
    ("record", "found"), [([{"sku": "A"}], True), ({"id": 1}, True), ({"box": {"lines": []}}, False)]
)
def test_a_record_with_no_children_succeeds(ws, record, found):
    run = fanned(ws, [record])
    assert (len(run.sent("dst")), run.sent("next"), counts(run, "dst")) == (0, [record], (1, 0, 0))
    assert ("no-children" in codes(run)) == found


def test_an_object_with_no_path_fails(ws):
    errors = fanned(ws, [ORDER], path="").errors
    assert errors[["code", "message"]].values.tolist() == [
        [
            "oneToMany_error",
            "Failed to extract child records from oneToMany import data. "
            "Record at index 0 was not an array, and no PathToMany was provided",
        ]
    ]


def test_postresponsemap_sees_the_rejoined_record(ws):
    script = "const f = o => o.postResponseMapData.map(r => ({ id: r.box.lines.map(line => line.made).join() }))"
    assert ids(
        fanned(ws, [ORDER], entry=MERGE | {"hooks": {"postResponseMap": "s.f"}}, script=script).sent("next")
    ) == ["a,b"]


def test_a_template_gives_each_child_a_key(ws):
    run = fanned(ws, [ORDER], lambda child: Response(422), traceKeyTemplate="{{record._PARENT.id}}-{{record.sku}}")
    assert list(run.errors["trace_key"]) == ["1-A", "1-B"]
    assert [list(run.trace(key)["outcome"]).count("failed") for key in ("1", "1-B")] == [2, 1]


def test_a_lookup_runs_for_each_child(ws):
    lookup = {"name": "price", "oneToMany": True, "pathToMany": "box.lines"}
    define(ws, linear(None, {"lookup": lookup, "responseMapping": {"n": "data.0.n"}}, "next"))
    run = ws.run("f", {"src": [ORDER] * 2, "price": lambda child: [{"n": ord(child["sku"]) + child["_PARENT"]["id"]}]})
    assert lines(run) == [[{"sku": "A", "n": 66}, {"sku": "B", "n": 67}]] * 2


def test_an_interrupt_tells_sent_children_from_the_rest(ws):
    def interrupt(child):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fanned(ws, [ORDER], interrupt)
    assert [child["sku"] for child in ws.last_run.sent("dst")] == ["A"]
    assert_balanced(ws.last_run)

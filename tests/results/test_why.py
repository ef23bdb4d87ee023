import pytest
from flows import branched, by_script, define, into, linear, rows

from celigo_nb import CeligoError, Response, Workspace


def why(ws, flow, records, key=1, script=None, **responses):
    return str(define(ws, flow, script).run("f", records, responses).why(key)).splitlines()


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ('status == "paid" and total > 1', 'status is "Paid", and src\'s filter needs "paid"'),
        ('status in ["a", "b"]', 'status is "Paid", and src\'s filter needs "a" or "b"'),
        ("not total >= 5", "total is 5, and src's filter needs less than 5"),
        ("ship.zip is not None", "ship.zip is missing, and src's filter needs a value"),
        ('total > 9 or status.lower() == "x"', 'needs total to be more than 9 or lowercase(status) to be "x"'),
        ("total * 2 > settings.flow.least", "total is 5 and settings.flow.least is 50, and"),
        ('at > "2026-03-01"', "needs more than 2026-03-01T00:00:00Z"),
        ('password == "other-secret"', 'password is "******", and src\'s filter needs a masked value'),
    ],
)
def test_an_ignored_record_names_only_the_tests_that_decided(ws, condition, words):
    record = {"id": 1, "status": "Paid", "total": 5, "at": "2026-01-01", "password": "hunter22"}
    title, line = why(ws, linear({"filter": condition}) | {"settings": {"least": 50}}, [record])
    assert (title, words in line, "total > 1" in line) == ("Record 1", True, False), line


def branching(mode="first_matching_branch", **how):
    branches = [
        {"name": name, "inputFilter": condition, "pageProcessors": [into(name.lower())]}
        for name, condition in {"Big": "id > 5", "Some": "id > 1", "Most": "id > 0"}.items()
    ]
    return branched(branches, routeRecordsTo=mode, **how)


def test_a_router_explains_each_branch(ws):
    assert why(ws, branching(), rows(2), 2)[1:] == [
        "  At r it went down Some.",
        "    Big did not match: id is 2, and it needs more than 5.",
        "    Some matched: id is 2.",
        "    Most was not tried, because the first match wins.",
        "  Sent by some, and accepted by the placeholder.",
    ]
    assert why(ws, branching("all_matching_branches"), rows(2), 2)[1] == "  At r it went down Some and Most."
    assert "no branch took it" in why(ws, branching(), [{"id": 0}], 0)[1]


def test_a_script_is_named_with_the_values_that_it_reads(ws):
    flow = branching(**by_script("s.route"))
    lines = why(
        ws, flow, [{"id": 1, "kind": "x", "other": 2}], script="const route = ({ record }) => record.kind ? [] : [0]"
    )
    assert lines[1].endswith('The function is s.route, and kind is "x".')


def test_failures_say_who_failed_the_record(ws):
    flow = linear(None, into("a", {"proceedOnFailure": True}), into("b", hooks={"preMap": "s.f"}))
    _, refused, thrown = why(
        ws, flow, rows(2), script="function f() { throw 'no' }", a=lambda _: Response(409, errors=["taken"])
    )
    assert refused == "  Failed at a's submit: 409: taken. That was the answer of your function."
    assert "script_error: no" in thrown and "diagnose" in thrown


def test_a_repeated_key_shows_all_its_records(ws):
    lines = why(ws, linear({"filter": "n == 2"}), [{"id": 1, "n": 1}, {"id": 1, "n": 2}])
    assert [line.split(":")[0].strip() for line in lines[:4]] == [
        "Record 1 (1 of 2)",
        "Ignored at src",
        "Record 1 (2 of 2)",
        "Passed src's filter",
    ]


def test_a_row_is_explained_through_its_group(ws):
    lines = why(ws, linear({"groupByFields": ["k"], "filter": "length > 2"}), [{"k": 1}] * 2, "#2")
    assert (lines[2], "length is 2" in lines[3]) == ("Its group", True)


def test_an_unknown_key_suggests_a_near_one(ws):
    with pytest.raises(CeligoError, match='Did you mean "SO-1042"'):
        why(ws, linear(), [{"id": "SO-1042"}], "so-142")


def test_a_run_explains_itself_after_its_workspace_has_closed():
    with Workspace() as ws:
        run = define(ws, linear({"filter": 'id == "<b>"'})).run("f", rows(1))
    assert "needs &quot;&lt;b&gt;&quot;" in run.why(1)._repr_html_()

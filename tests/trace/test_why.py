import pytest

from celigo_nb import CeligoError, Response, Workspace
from tests.support.flows import branched, by_script, define, into, linear, rows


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
        ('lines.sku == "A"', 'lines.sku is missing (lines is an array), and src\'s filter needs "A"'),
        ("(id > 5 and total > 9) or id == 0", "needs (id to be more than 5 and total to be more than 9) or id to be 0"),
        ("gap > 1", "gap is missing (read as 0), and"),
        ("status > 1", 'status is "Paid" (read as NaN), and'),
        ("status == True", 'status is "Paid" (neither true nor false), and'),
        ("gap == hole", "gap is missing (which equals nothing) and hole is missing (which equals nothing), and"),
        ('settings.integration.x != "a"', "settings.integration.x is missing (which fits no comparison), and"),
        ('status == "{{uppercase record.status}}"', '{{uppercase record.status}} gives "PAID", and'),
        ('at > "2026-03-01"', "needs more than 2026-03-01T00:00:00Z"),
        ('password == "other-secret"', 'password is "******", and src\'s filter needs "******"'),
    ],
)
def test_an_ignored_record_names_only_the_tests_that_decided(ws, condition, words):
    record = {"id": 1, "status": "Paid", "total": 5, "at": "2026-01-01", "password": "hunter22"}
    record["lines"] = [{"sku": "A"}]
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
    assert "script_error: no" in thrown and "culprits" in thrown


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
    assert "needs &#34;&lt;b&gt;&#34;" in run.why(1)._repr_html_()


def reviewed(ws, change, responder, **fields):
    script = f"const f = o => o.responseData.map(r => ({{ ...r, ...{change} }})); const t = o => ({{ was: o.record }})"
    flow = linear(None, into("a", hooks={"postSubmit": "s.f"}, **fields))
    return [
        line.strip() for line in why(ws, flow, rows(1), script=script, **({"a": responder} if responder else {}))[1:]
    ]


def refuse(_):
    return Response(409, errors=["taken"])


def test_a_refusal_is_told_apart_from_what_postsubmit_made_of_it(ws):
    refused = "Sent by a, and refused by your function with status 409: 409: taken. postSubmit cleared the error"
    assert reviewed(ws, "{ statusCode: 200, errors: [] }", refuse) == [f"{refused}, so it counts as a success."]
    first, second = reviewed(ws, "{ ignored: true, errors: [] }", refuse)
    assert (first, second.startswith("Ignored at a's postSubmit")) == (f"{refused}.", True)
    assert reviewed(ws, "{ errors: [{ code: 'dup', message: 'known' }] }", refuse) == [
        "Failed at a's submit: 409: taken. That was the answer of your function. "
        "After postSubmit, the error reads: dup: known."
    ]


def test_an_error_that_a_hook_adds_is_the_hooks(ws):
    lines = reviewed(ws, "{ errors: ['no'] }", lambda _: {"id": 7}, responseTransform="s.t")
    assert lines == [
        "Sent by a, and accepted by your function.",
        "Failed at a's postSubmit: no. The function is s.f.",
    ]


def test_a_response_transform_follows_postsubmit(ws):
    lines = reviewed(ws, "{}", lambda _: {"id": 7}, responseTransform="s.t")
    assert lines[-1] == "a's responseTransform changed the body of the response."


def test_an_exception_is_no_answer(ws):
    assert reviewed(ws, "{}", lambda record: record["x"]) == [
        "Failed at a's submit: responder_error: KeyError: 'x'. Calling your function raised that exception."
    ]


def test_a_response_that_says_ignored_was_still_sent(ws):
    ignored = "Sent by a, and ignored: the response from its saved mock says so."
    assert reviewed(ws, "{}", None, mockResponse=[{"ignored": True}]) == [ignored]
    assert reviewed(ws, "{ ignored: false }", None, mockResponse=[{"ignored": True}]) == [
        f"{ignored} postSubmit made it count as a success."
    ]


def test_a_record_that_was_never_sent_has_no_answer(ws):
    http = {"method": ["POST"], "relativeURI": ["/{{record.gap}}"]}
    (line,) = reviewed(ws, "{ statusCode: 200, errors: [] }", refuse, http=http)
    assert line.startswith("Failed at a's request") and line.endswith("never sent, so it counts as ignored.")


def test_an_error_that_presavepage_reworded_keeps_its_own_words(ws):
    script = """function t({ record }) { if (record.id === 1) throw 'raw'; return record }
    const p = o => ({ data: o.data, errors: o.errors.map(e => ({ ...e, code: 'c', message: 'kind' })) })"""
    _, line = why(ws, linear({"transform": "s.t", "hooks": {"preSavePage": "s.p"}}), rows(2), script=script)
    assert "transform: script_error: raw" in line and line.endswith("After preSavePage, the error reads: c: kind.")


def test_only_a_page_of_several_records_has_another_to_blame(ws):
    flow = linear(None, into("a", hooks={"preMap": "s.f"}))
    assert "another record" not in why(ws, flow, rows(1), script="function f() { throw 1 }")[1]


@pytest.mark.parametrize(("source", "key"), [(None, 2), ({"groupByFields": ["k"]}, 2)])
def test_an_automatic_retry_ends_the_story(ws, source, key):
    answers = iter([Response(503), Response(503), {}])
    data = [{"id": 1, "k": 1}] * bool(source) + [{"id": 2, "k": 1}]
    title, last = why(ws, linear(source), data, key, dst=lambda _: next(answers))[-2:]
    assert (title.endswith(", in automatic retry 2"), last) == (True, "  Sent by dst, and accepted by your function.")


def test_a_childs_fate_is_not_its_records(ws):
    flow = linear(None, into("a", oneToMany=True, pathToMany="kids", filter="n > 1"))
    lines = why(ws, flow, [{"id": 1, "kids": [{"n": 1}, {"n": 2}]}])
    assert [line.split()[:4] for line in lines[1::2]] == [
        ["A", "child", "was", "ignored"],
        ["A", "child", "was", "sent"],
    ]


def test_no_branch_is_tried_after_one_fails_the_record(ws):
    flow = branching()
    flow["routers"][0]["branches"][1]["inputFilter"] = 'at > "2026-01-01"'
    _, _, big, some, most = why(ws, flow, [{"id": 1, "at": "soon"}])
    assert big.startswith("    Big did not match") and some.startswith('    Some: at is "soon", and its rule fails')
    assert most == "    Most was not tried, because the record had failed."


def test_a_rule_that_cannot_be_repeated_is_not_explained_by_its_second_answer(ws):
    run = define(ws, linear({"filter": '"{{random \'crypto\' 8}}" > "8"'})).run("f", rows(12))
    assert not any(' gives "' in str(run.why(key)) for key in range(1, 13))

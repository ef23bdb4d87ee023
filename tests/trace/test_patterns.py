"""`run.patterns`: which records it is about, and how it words them."""

import random

import msgspec
import pytest

from celigo_nb import CeligoError, Response
from celigo_nb.trace import patterns
from tests.support.explorer import TableView
from tests.support.flows import branched, define, ids, into, linear


def orders(count=300):
    pick = random.Random(1)
    return [
        {
            "id": n,
            "to": {"land": pick.choice("ABC")},
            "pay": pick.choice(["card", "bank"]),
            "total": pick.randrange(900),
        }
        for n in range(count)
    ]


def refusing(test):
    return lambda record: Response(422, errors=[str(why)]) if (why := test(record)) else {"id": "x"}


def rows_of(found):
    return found.to_numpy().tolist()


def test_it_words_what_the_failures_share(ws):
    doomed = [each["id"] for each in orders() if each["to"]["land"] == "B" and each["pay"] == "bank"]
    run = define(ws, linear()).run("f", orders(), {"dst": refusing(lambda record: record["id"] in doomed)})
    found, count = run.patterns("failed"), len(doomed)
    assert repr(found) == f'to.land == "B" and pay == "bank": {count} of {count} failures, and no others'
    assert ids(run.output("src").where(found["condition"][0])) == doomed


@pytest.mark.parametrize(
    ("test", "words"),
    [(lambda r: False, "no record has"), (lambda r: True, "every record"), (lambda r: r["id"] < 50, "than chance")],
)
def test_it_says_why_there_is_none(ws, test, words):
    found = define(ws, linear()).run("f", orders(), {"dst": refusing(test)}).patterns("failed")
    assert found.empty and list(found.columns) == ["condition", "records", "others"] and words in repr(found)


def test_an_empty_run_has_none(ws):
    assert define(ws, linear()).run("f", []).patterns("dropped").empty


def test_with_a_step_the_others_are_those_that_reached_it(ws):
    flow = branched([{"name": "Bank", "inputFilter": 'pay == "bank"', "pageProcessors": [into("dst")]}])
    run = define(ws, flow).run("f", orders(), {"dst": refusing(lambda record: record["to"]["land"] == "A")})
    assert run.patterns("failed")["condition"].tolist() == ['to.land == "A" and pay == "bank"']
    assert rows_of(run.patterns("failed", "dst")) == [['to.land == "A"', len(run.errors), 0]]
    assert rows_of(run.patterns("dropped")) == [['pay == "card"', len(run.dropped), 0]]


def test_what_the_source_adds_later_does_not_set_its_ignored_records_apart(ws):
    script = "function mark(o) { return {...o, data: o.data.map(d => ({...d, seen: 1}))} }"
    run = define(ws, linear({"filter": 'to.land != "A"', "hooks": {"preSavePage": "s.mark"}}), script).run(
        "f", orders()
    )
    assert rows_of(run.patterns("ignored")) == [['to.land == "A"', len(run.ignored), 0]]


def test_a_page_that_one_record_failed_is_put_down_to_that_record(ws):
    script = "function send(o) { return o.data.map(d => ({data: {pay: d.pay.trim()}})) }"
    data = [each | {"pay": None} if each["id"] % 20 == 7 else each for each in orders()]
    found = define(ws, linear(None, into("dst", hooks={"preMap": "s.send"})), script).run("f", data).patterns("failed")
    assert rows_of(found) == [["pay is None", 15, 0]]
    assert "15 of 300 failures" in repr(found) and "285 of the 300 failures went down with their page" in repr(found)


def test_a_failed_child_counts_as_its_record(ws):
    data = [{"id": n, "lines": [{"sku": "A"}, {"sku": "BCDE"[n % 4]}]} for n in range(80)]
    flow = linear(None, into("dst", oneToMany=True, pathToMany="lines"))
    run = define(ws, flow).run("f", data, {"dst": refusing(lambda line: line["sku"] == "D")})
    assert rows_of(run.patterns("failed")) == [["""'"sku":"D"' in lines""", 20, 0]]


def test_a_group_is_described_by_its_first_row(ws):
    data = [{"order": n // 2, "land": "ABC"[n // 2 % 3]} for n in range(120)]
    run = define(ws, linear({"groupByFields": ["order"]})).run(
        "f", data, {"dst": refusing(lambda g: g[0]["land"] == "C")}
    )
    assert rows_of(run.patterns("failed")) == [['land == "C"', 20, 0]]


def test_several_sources_are_searched_together_and_a_retry_has_patterns(ws):
    define(ws, linear() | {"pageGenerators": [{"export": {"name": "a"}}, {"export": {"name": "b"}}]})
    run = ws.run("f", {"a": orders(100), "b": orders()[100:]}, {"dst": refusing(lambda r: r["pay"] == "bank")})
    assert rows_of(run.patterns("failed")) == [['pay == "bank"', len(run.errors), 0]]
    again = ws.retry("f", responses={"dst": refusing(lambda r: r["to"]["land"] == "A")})
    assert rows_of(again.patterns("failed")) == [['to.land == "A"', len(again.errors), 0]]


def test_a_threshold_from_a_sample_is_refined_on_all_records(ws, monkeypatch):
    monkeypatch.setattr(patterns, "_SAMPLE_RECORDS", 60)
    run = define(ws, linear()).run("f", orders(2000), {"dst": refusing(lambda record: record["total"] > 733)})
    assert rows_of(run.patterns("failed")) == [["total > 733", len(run.errors), 0]]


def test_the_explorer_asks_about_one_error_group_and_shows_the_python(ws):
    why = refusing(lambda r: "land" if r["to"]["land"] == "A" else r["total"] >= 800 and r["to"]["land"] == "B")
    run = define(ws, linear()).run("f", orders(), {"dst": why})
    slot = run._explorer.overview["steps"][1]["stages"][-1]["slot"]
    answer = msgspec.to_builtins(run._explorer._answers["patterns"]({"slot": slot, "tab": "errors", "group": 0}))
    assert [row["condition"] for row in answer["rows"]] == ['to.land == "A"']
    assert answer["places"] == [{"step": 0, "slot": 0, "tab": "output"}]
    assert eval(answer["expression"])["condition"].tolist() == ['to.land == "A"']
    assert len(run.patterns("failed")) == 2


def test_a_secret_is_no_pattern_under_any_name(ws):
    tokens = ["k9-Zq81-mmPx-0a", "b2-Yr55-ttLw-7c"]
    data = [{"id": n, "token": tokens[n % 2], "copy": tokens[n % 2]} for n in range(60)]
    assert define(ws, linear()).run("f", data, {"dst": refusing(lambda r: r["id"] % 2)}).patterns("failed").empty


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (["errors"], {}, "The outcomes are failed"),
        (["failed", "dts"], {}, 'no step "dts"'),
        (["failed", "dst"], {"stage": "sumbit"}, "submit"),
        (["failed"], {"stage": "submit"}, "Name the step"),
        (["ignored"], {"group": 0}, "Only errors"),
    ],
)
def test_a_wrong_argument_is_named(ws, arguments, options, words):
    with pytest.raises(CeligoError, match=words):
        define(ws, linear()).run("f", orders(3)).patterns(*arguments, **options)


def test_what_the_source_ignored_is_no_other_and_the_records_can_be_had(ws):
    script = "function t({record: r}) { if (r.total < 60) throw 1; return {id: r.id, land: r.to.land, pay: r.pay} }"
    flow = linear({"transform": "s.t", "filter": 'pay == "bank"'})
    run = define(ws, flow, script).run("f", orders(), {"dst": refusing(lambda record: record["land"] == "A")})
    found = run.patterns("failed")
    assert len(found) == 2 and "pay" not in "".join(found["condition"]) and not found["others"].any()
    for condition, records, _ in rows_of(found):
        assert len(run.pattern_records("failed").where(condition)) == records


def test_the_explorer_shows_only_records_that_reached_the_step(ws):
    flow = branched([{"name": "Bank", "inputFilter": 'pay == "bank"', "pageProcessors": [into("dst")]}])
    run = define(ws, flow).run("f", orders(), {"dst": refusing(lambda record: record["to"]["land"] == "A")})
    among = {"question": {"slot": run.stage("dst", "submit")._slot, "tab": "errors"}, "source": 0}
    page = TableView(run, "src", "read", among=among, where='to.land == "A"').page()
    assert [row["key"] for row in page["rows"]] == run.errors["trace_key"].tolist()
    assert eval(page["expression"])["trace_key"].tolist() == run.errors["trace_key"].tolist()
    with pytest.raises(CeligoError, match='Did you mean "src"'):
        run.pattern_records("failed", source="scr")

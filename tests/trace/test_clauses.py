"""Ignored records are counted by the first clause that they do not meet."""

import random

import pytest

from celigo_nb import CeligoError
from tests.support.explorer import JsonAnswers
from tests.support.flows import define, into, linear, rows

CLAUSES = ["n > 3", "n not in [5, 6]", "(n < 9 or n == 12)", "`a.b c` != 1", 'to.city.startswith("P")', "not (n == 7)"]


@pytest.mark.parametrize("seed", range(6))
def test_the_clause_is_the_first_that_ignores_the_record_alone(ws, seed):
    pick = random.Random(seed)
    clauses = pick.sample(CLAUSES, pick.randint(1, 5))
    data = [{"id": n, "n": n % 14, "a.b c": n % 3, "to": {"city": pick.choice(["Paris", "Pau", 7])}} for n in range(50)]
    expected = {}
    for clause in reversed(clauses):
        keys = define(ws, linear({"filter": clause})).run("f", data).ignored["trace_key"]
        expected |= dict.fromkeys(keys, clause[1:-1] if clause.startswith("(") else clause)
    ignored = define(ws, linear({"filter": " and ".join(clauses)})).run("f", data).ignored
    assert dict(zip(ignored["trace_key"], ignored["clause"], strict=True)) == expected


def test_a_script_has_no_clause_and_a_child_has_its_own(ws):
    step = into("dst", oneToMany=True, pathToMany="kids", filter="k > 0 and _PARENT.id < 3")
    define(ws, linear({"filter": "s.keep"}, step), "function keep(o) { return o.record.id > 1 }")
    run = ws.run("f", [each | {"kids": [{"k": 0}, {"k": 1}]} for each in rows(3)])
    assert list(run.ignored["clause"]) == [None, "k > 0", "k > 0", "_PARENT.id < 3"]


def test_the_views_count_by_clause_and_a_click_gives_those_records(ws):
    run = define(ws, linear({"filter": "id > 1 and id < 4"})).run("f", rows(5))
    assert [line.split()[0] for line in repr(run).splitlines() if "id < 4" in line or "id > 1" in line] == ["2", "1"]
    answers, stage = JsonAnswers(run), run.stage("src", "filter")
    counts = answers.clauses({"slot": stage._slot})["clauses"]
    assert counts == [{"text": "id < 4", "records": 2}, {"text": "id > 1", "records": 1}]
    table = answers.table({"slot": stage._slot, "tab": "ignored", "clause": 0, "offset": 0, "limit": 10})
    assert [row["key"] for row in table["rows"]] == list(eval(table["expression"])["trace_key"]) == ["4", "5"]
    with pytest.raises(CeligoError, match="No record was ignored here by the clause id < 5"):
        stage.table("ignored", clause="id < 5")

"""What a stage did to its records' fields."""

import random
from collections import Counter

import pytest

from celigo_nb.data.columns import json_type
from celigo_nb.data.path_texts import path_label
from tests.support.explorer import JsonAnswers
from tests.support.flows import define, into, linear, rows


def replaced(ws, pairs):
    """The stage of a transform that makes the second record of each pair out of the first."""
    define(ws, linear({"transform": "s.swap"}), "function swap(o) { return { ...o.record, v: o.record.next } }")
    run = ws.run("f", [{"id": n, "v": old, "next": new} for n, (old, new) in enumerate(pairs)])
    return run, run.stage("src", "transform")


def test_each_kind_of_change_is_counted_in_records(ws):
    first = {"lines": [{"qty": "2"}, {"qty": "1"}], "gone": None, "n": 1}, {"lines": [{"qty": 2}, {"qty": 1}], "n": 2}
    run, stage = replaced(ws, [({"n": 1.0}, {"n": 1}), first, ({"n": 1}, {"n": True, "to": {"city": "Pau"}})])
    assert sorted(stage.changes.values.tolist()) == [
        ["v.gone", "removed", 1, "null", None, "1"],
        ["v.lines[*].qty", "retyped", 1, "string", "number", "1"],
        ["v.n", "changed", 1, "number", "number", "1"],
        ["v.n", "retyped", 1, "number", "boolean", "2"],
        ["v.to", "added", 1, None, "object", "2"],
        ["v.to.city", "added", 1, None, "string", "2"],
    ]
    assert "2 of 3 records changed" in repr(stage.changes) and "string → number" in stage.changes._repr_html_()
    answers = JsonAnswers(run)
    shown = answers.changes({"slot": stage._slot})
    assert eval(shown["expression"]).equals(stage.changes)
    assert answers.record({"slot": stage._slot, "tab": "output", "row": shown["fields"][0]["row"]})["key"] == "2"


def test_a_stage_that_changes_nothing_or_makes_other_things_says_so(ws):
    define(ws, linear(None, into("dst", oneToMany=True, pathToMany="kids")))
    run = ws.run("f", [each | {"kids": [{}]} for each in rows(2)])
    assert "0 of 2 records changed" in repr(run.stage("src", "read").changes)
    assert "not the record that went in" in repr(run.stage("dst", "oneToMany").changes)


def test_a_wrapped_object_is_one_row_and_the_commonest_change_of_a_kind_leads(ws):
    pairs = [({"line": {"sku": "A"}}, {"rare": 1, "line": [{"sku": "A"}], "all": 1}), ({}, {"all": 1})]
    found = replaced(ws, pairs)[1].changes
    assert found[["field", "change"]].values.tolist() == [
        ["v.all", "added"],
        ["v.rare", "added"],
        ["v.line", "retyped"],
    ]


def random_value(pick, depth=3):
    kind = pick.randrange(4) if depth else 0
    if kind == 0:
        return pick.choice([0, 1, True, "1", "", None])
    members = [random_value(pick, depth - 1) for _ in range(pick.randrange(4))]
    return members if kind == 1 else dict(zip(pick.sample(["a", "b.c", "0"], 3), members, strict=False))


def flattened(value, path=("v",)):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    flat = {path: (json_type(value), None if isinstance(value, dict | list) else value)}
    for key, member in members:
        flat |= flattened(member, (*path, key))
    return flat


@pytest.mark.parametrize("seed", range(5))
def test_the_counts_are_those_of_comparing_each_record_alone(ws, seed):
    pick, expected = random.Random(seed), Counter()
    pairs = [(random_value(pick), random_value(pick)) for _ in range(80)]
    for old, new in (map(flattened, pair) for pair in pairs):
        kinds = dict.fromkeys(new.keys() - old, "added") | dict.fromkeys(old.keys() - new, "removed")
        kinds |= {
            at: "changed" if old[at][0] == new[at][0] else "retyped" for at in old if new.get(at, old[at]) != old[at]
        }
        recast = [at for at in old if at in new and {old[at][0], new[at][0]} == {"array", "object"}]
        kinds = {at: kind for at, kind in kinds.items() if not any(at[:end] in recast for end in range(len(at)))}
        labels = {at: path_label(tuple(None if isinstance(key, int) else key for key in at)) for at in kinds}
        expected.update({(labels[at], kind) for at, kind in kinds.items()})
    found = replaced(ws, pairs)[1].changes
    assert {(row.field, row.change): row.records for row in found.itertuples()} == expected

"""The engine's copy of a `Lookup` table finds what the table itself does."""

import os
import random

import pandas as pd
import pytest

from celigo_nb import Lookup
from celigo_nb.data import lookups
from tests.support.flows import define, into, linear

PLAIN = [7, "7", "07", -7, 0, "0", "", " ", "é", "\ud800", "__proto__", "true", "1.5", '["7","7"]', 2**53 - 1]
OTHER = [7.0, -0.0, 1.5, 1e21, True, None, [7], {"b": 1, "a": 2}, {"a": 2, "b": 1}, 2**53]
FIND = {"export": {"name": "find"}, "responseMapping": {"found": "data"}}


@pytest.mark.parametrize("seed", range(6 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_a_run_finds_what_calling_the_table_finds(ws, seed):
    pick = random.Random(seed)
    on = [{"a": "x"}, {"b.c": "x"}, {"a": "x", "b.c": "y"}][seed % 3]

    def value():
        return pick.choice(PLAIN[:4] if pick.random() < 0.4 else PLAIN * 2 + OTHER)

    table = Lookup(pd.DataFrame([(value(), value(), n) for n in range(60)], columns=list("xyn"), dtype=object), on)
    shapes = [lambda: {"b": {"c": value()}}, lambda: {"b.c": value(), "b": {"c": 7}}, lambda: {"b": [{"c": 7}]}]
    records = [{"id": n, "a": value(), **pick.choice(shapes)()} for n in range(150)]
    run = define(ws, linear({"pageSize": pick.choice([1, 3])}, FIND)).run("f", {"src": records, "find": table})
    read = list(run.stage("src", "read").output)
    assert [[row["n"] for row in each.get("found", [])] for each in run.output()] == [
        [row["n"] for row in table(each)] for each in read
    ]


def test_a_pinned_case_is_the_same_whoever_answered(ws, tmp_path, monkeypatch):
    table = Lookup(pd.DataFrame({"k": [1, 2, 2], "name": list("abc")}), "k")
    data = {"src": [{"id": n, "k": n % 4 or None} for n in range(1, 13)], "find": table}
    define(ws, linear({"pageSize": 2}, FIND, into("dst")))

    def pinned(name):
        run = ws.run("f", data, {"dst": lambda record: {"id": record["id"]}}, now="2026-01-01T00:00:00Z")
        return run.pin(tmp_path / name).read_text()

    held = pinned("held.json")
    monkeypatch.setattr(lookups, "_MAX_HELD_BYTES", 0)
    assert pinned("asked.json") == held


@pytest.mark.parametrize(("records", "copies"), [(5, 0), (500, 1)])
def test_a_large_table_is_copied_only_for_many_records(ws, monkeypatch, records, copies):
    copied, contents = [], lookups.LookupResponder.contents
    monkeypatch.setattr(lookups.LookupResponder, "contents", lambda self: copied.append(1) or contents(self))
    data = {"src": [{"id": n} for n in range(records)], "find": Lookup(pd.DataFrame({"id": range(5000)}), "id")}
    run = define(ws, linear(None, FIND)).run("f", data)
    assert (len(copied), [each["found"] for each in run.output()]) == (copies, [[each] for each in data["src"]])

"""A profile's figures equal those of a plain walk over each value, however the records are batched."""

import json
import os
import random
from collections import Counter, defaultdict

import pytest

from celigo_nb import profile
from celigo_nb.data.path_texts import path_label
from celigo_nb.data.profiling import batches

SEEDS = range(25 * int(os.environ.get("FUZZ_SCALE", "1")))
NAMES = ["a", "b", "a.b", "*", "$", "", "__proto__", "it's", "名"]
SCALARS = [None, True, False, 0, 1, 1.0, -1, -2, 2.5, "", "1", "true", "x", " x", "x\0y", "x\0z", "\ud800", "é"]
TYPES = {str: "string", int: "number", float: "number", bool: "boolean", dict: "object", list: "array"}


def random_value(pick, depth):
    kind = pick.random() if depth else 1
    if kind < 0.25:
        return random_object(pick, depth - 1)
    return [random_value(pick, depth - 1) for _ in range(pick.randrange(4))] if kind < 0.45 else pick.choice(SCALARS)


def random_object(pick, depth):
    return {name: random_value(pick, depth) for name in pick.sample(NAMES, pick.randrange(5))}


def walk(value, path, row, found):
    found[path].append((row, value))
    members = value.items() if isinstance(value, dict) else [(None, x) for x in value] if type(value) is list else []
    for key, member in members:
        walk(member, (*path, key), row, found)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_figures_are_those_of_a_plain_walk(seed, monkeypatch):
    pick = random.Random(seed)
    for name in ("_MAX_RECORDS", "_FIRST_RECORDS"):
        monkeypatch.setattr(batches, name, pick.choice([7, 1000]))
    records = [random_object(pick, 2) for _ in range(pick.randint(1, 30))]
    found = defaultdict(list)
    for row, record in enumerate(records):
        walk(record, (), row, found)
    result = profile(pick.choice([list, iter])(records))
    table, traps = result.df.to_dict("index"), result.traps.set_index(["code", "path"])["records"].to_dict()
    assert len(table) == len(found) - 1

    for path, entries in list(found.items())[1:]:
        values, label = [value for _, value in entries], path_label(path)
        holder = path[: max((at + 1 for at, key in enumerate(path) if key is None), default=0)]
        numbers = [each for each in values if type(each) in (int, float)]
        ordered = numbers or [each for each in values if type(each) is str] or [None]
        counts = Counter(as_json(each) for each in values if type(each) in (str, int, float, bool))
        top = table[label].pop("top")
        assert table[label] == {
            "types": Counter(TYPES.get(type(each), "null") for each in values),
            "present": len(values),
            "absent": len(found[holder]) - len(values),
            "null": values.count(None),
            "empty": sum(each in ("", [], {}) for each in values),
            "distinct": len(counts),
            "min": min(ordered),
            "max": max(ordered),
            "estimated": False,
        }
        assert [count for _, count in top] == [count for _, count in counts.most_common(5)]
        assert all(counts[as_json(value)] == count for value, count in top)
        assert traps.get(("stray-spaces", label), 0) == len({row for row, value in entries if value == " x"})


def as_json(value):
    return json.dumps(float(value) if type(value) is int else value)

"""A bar's count is the rows that its click gives, and the records that a real filter with its condition keeps."""

import os
import random

import pytest

from tests.support.explorer import TableView
from tests.support.flows import branched, define, ids, into, linear

SEEDS = range(6 * int(os.environ.get("FUZZ_SCALE", "1")))
BLANKS = [..., None, ""]
ODD_NUMBERS = ["7", " 7", "7.0", "1,000", "0x10", "1e2", " ", ",", "N/A", True, [7], {"a": 7}, "٣", "1_0", "-0"]
ODD_TEXTS = [
    7,
    "7",
    7.5,
    True,
    "true",
    "a ",
    "A",
    '"',
    "\\",
    "é\n",
    "{{id}}",
    "null",
    "undefined",
    "[]",
    [],
    {},
    "\ud800",
]
COLUMNS = [
    lambda pick: pick.randrange(-3, 6),
    lambda pick: pick.choice([0, 1, 2.5, 1e-7, 1e21]),
    lambda pick: round(pick.uniform(-1, 1), 1),
    lambda pick: pick.random() / 1000,
    lambda pick: pick.choice(ODD_NUMBERS) if pick.random() < 0.25 else pick.randrange(-50, 2000),
    lambda pick: str(pick.randrange(40)),
    lambda pick: pick.choice(ODD_TEXTS),
    lambda pick: pick.choice([7, "7", "07", 0, False]),
    lambda pick: pick.random() < 0.5,
    lambda pick: f"2024-0{pick.randint(1, 3)}-{pick.randint(10, 28)}T10:00:00+09:00",
    lambda pick: [1] * pick.randrange(pick.choice([3, 30])),
    lambda pick: pick.choice([{"length": 1, "b": 2}, [1], {}]),
    lambda pick: f"unique {pick.random()}",
]
NAMES = ["a", "b c", "d.e", "in", "__proto__", "größe", "0", "length", "it's"]


def random_records(pick):
    makers = {name: (pick.choice(COLUMNS), pick.choice([0, 0.3])) for name in pick.sample(NAMES, 5)}

    def fields():
        made = {
            name: pick.choice(BLANKS) if pick.random() < gaps else make(pick) for name, (make, gaps) in makers.items()
        }
        return {name: value for name, value in made.items() if value is not ...}

    return [{"id": n, **fields(), "inner": fields() if n % 7 else None} for n in range(60)]


def kept_by_a_flow(ws, records, conditions):
    branches = [
        {"name": f"b{n}", "inputFilter": each, "pageProcessors": [into(f"i{n}")]} for n, each in enumerate(conditions)
    ]
    kept = []
    for start in range(0, len(branches), 20):
        some = branches[start : start + 20]
        run = define(ws, branched(some, routeRecordsTo="all_matching_branches")).run("f", records)
        assert run.errors.empty
        kept += [ids(run.sent(f"i{start + n}")) for n in range(len(some))]
    return kept


@pytest.mark.parametrize("seed", SEEDS)
def test_every_bar_counts_what_a_filter_keeps(ws, seed):
    pick = random.Random(seed)
    records = random_records(pick)
    run = define(ws, linear()).run("f", records)
    view, clicks = TableView(run, "src", "read", expand=["inner"]), []
    for _ in range(3):
        bars = []
        for column in view.summaries():
            counts = column["kept"] or [bar["count"] for bar in column["summary"]["bars"]]
            assert sum(bar["count"] for bar in column["summary"]["bars"]) == len(records)
            chosen = column["chosen"] and column["chosen"]["bar"]
            listed = enumerate(zip(column["summary"]["bars"], counts, strict=True))
            bars += [(view.after_click(column, bar), n) for at, (bar, n) in listed if bar["condition"] and at != chosen]
        clicks += pick.sample(bars, min(len(bars), 25)) if clicks else bars
        view.question["where"] = pick.choice([condition for condition, count in bars if count])

    for (condition, count), kept in zip(clicks, kept_by_a_flow(ws, records, [c for c, _ in clicks]), strict=True):
        assert (count, view.keys(where=condition)) == (len(kept), list(map(str, kept))), condition

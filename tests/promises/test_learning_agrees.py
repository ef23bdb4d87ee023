"""A planted router is learned from its examples, and the lab's assignments are those of a run."""

import os
import random
from collections import defaultdict

import pytest

from tests.support.flows import define, ids, linear

SEEDS = range(8 * int(os.environ.get("FUZZ_SCALE", "1")))
CLAUSES = [
    [lambda r: r["via"] == "web", lambda r: r["via"] in ("till", "post"), lambda r: r["via"] != "post"],
    [lambda r: r["total"] >= 500, lambda r: r["total"] < 300, lambda r: r["total"] > 700],
    [lambda r: r["ship"]["to"] == "FR", lambda r: r["ship"]["to"] != "US"],
    [lambda r: r["gift"], lambda r: "note" not in r],
]


def planted(pick, all_matching):
    """Makes records that hold the branches of a random router, which is written in Python."""
    branches = {f"B{n}": [pick.choice(each) for each in pick.sample(CLAUSES, pick.randint(1, 2))] for n in range(3)}

    def record(number):
        made = {
            "id": number,
            "via": pick.choice(["web", "till", "post", "phone"]),
            "total": pick.randrange(0, 1000, 100),
            "ship": {"to": pick.choice(["FR", "US", "DE"]), "grams": pick.randrange(5000)},
            "gift": pick.random() < 0.4,
        } | ({"note": "fragile"} if pick.random() < 0.5 else {})
        taken = [name for name, clauses in branches.items() if all(each(made) for each in clauses)]
        return made | {"answer": taken if all_matching else [*taken, "Rest"][0]}

    return record


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_router_is_learned_and_routes_fresh_records_as_the_lab_says(ws, seed):
    all_matching = seed % 4 == 3
    record = planted(random.Random(seed), all_matching)
    examples, fresh = ([record(n) for n in range(800)] for _ in range(2))
    lab = ws.route(define(ws, linear()).run("f", examples, key="id"))
    lab.set_mode(all_matching=all_matching)
    lab.set_branches({"Rest": None})
    learned = lab.learn("answer")
    assert learned.fit == (800, 800), learned
    assert sum(1 + text.count(" and ") + text.count(" or ") for text in learned.values() if text) <= 6, learned

    lab = ws.route(ws.run("f", fresh, key="id"))
    lab.set_mode(all_matching=all_matching)
    lab.set_branches(learned)
    lab.expect("answer")
    assert lab.mismatches.empty, learned
    assigned = defaultdict(list)
    for key, branch in lab.assignments.itertuples(index=False):
        assigned[branch].append(int(key))
    lab.apply()
    run = ws.run("f", fresh, key="id")
    assert {name: ids(run.sent(name)) for name in learned} == {name: assigned[name] for name in learned}
    assert len(run.dropped) == len(assigned["(unrouted)"])

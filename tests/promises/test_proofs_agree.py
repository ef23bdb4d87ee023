"""What the check says of a random router holds in real runs, on records that it did not choose."""

import os
import random
from itertools import combinations

import pytest

from tests.support.flows import define, linear

SEEDS = range(6 * int(os.environ.get("FUZZ_SCALE", "1")))
ROUTERS_A_SEED = 4
NUMBERS = [-2, 0, 1, 2.5, 3, 5]
WORDS = ["a", "ab", "b", "ba", "A", "aB", "abc", "5", "true", "a b"]
DATES = ["2026-01-01", "2026-03-01"]
SIGNS = ["==", "!=", "<", "<=", ">", ">="]
ODD = [
    None,
    "",
    " ",
    True,
    False,
    "true",
    "false",
    [],
    {},
    [5],
    {"k": 1},
    {"k": "ab"},
    [{"k": 3}, 1],
    "Infinity",
    "1,0",
]
TIMES = [*DATES, "2025-12-31T23:59:59.999Z", "2026-02", "2026-01-01T01:00+01:00", "2027-01-01", 1767225600000, 2e12]


def random_clause(pick, fields, *, loose):
    field, sign = pick.choice(list(fields)), pick.choice(SIGNS)
    number, word, case = pick.choice(NUMBERS), pick.choice(WORDS), pick.choice(["", "", "", ".lower()", ".upper()"])
    options = {
        "number": [f"{field} {sign} {number}"] * 4
        + [f"{pick.choice(['abs', 'floor', 'ceil'])}({field}) {sign} {number}", f"{field} in [1, {number}]"],
        "text": [
            f'{field}{case} == "{word}"',
            f'{field}{case} not in ["b", "{word}"]',
            f'{field}{case}.startswith("{word}")',
            f'{field}{case}.endswith("{word}")',
            f'"{word}" in {field}{case}',
            f'"{word}" not in {field}',
        ],
        "order": [f'{field} {sign} "{word}"', f'{field}.startswith("{word}")'],
        "date": [f'epochtime({field}) {sign} "{pick.choice(DATES)}"'],
        "flag": [f"{field} == True", f"{field} != False", field],
    }
    general = [f"{field} is None", f"{field} is not None"]
    if loose:
        general += [f'{field}.matches("^a.?$")', f"{field} % 2 == 1", f"{field} {sign} {pick.choice(list(fields))}"]
    return pick.choice(general if pick.random() < 0.2 else options[pick.choice(fields[field])])


def random_condition(pick, fields, depth, *, loose):
    if depth == 0 or pick.random() < 0.35:
        return random_clause(pick, fields, loose=loose)
    first, second = (random_condition(pick, fields, depth - 1, loose=loose) for _ in range(2))
    return f"{pick.choice(['', '', 'not '])}({first} {pick.choice(['and', 'and', 'or'])} {second})"


def random_value(pick):
    text = "".join(pick.choices(["a", "b", "c", "A", "B", " ", "ab", "5", "\0"], k=pick.randint(1, 4)))
    number = pick.randint(-16, 28) / 4
    inner = pick.choice([text, number, pick.choice(WORDS)])
    return pick.choice([text, text, number, number, str(number), *map(pick.choice, (ODD, WORDS, TIMES)), {"k": inner}])


def outcomes(lab):
    """By record: the branches that match it, those that take it, and whether it fails."""
    routes = lab._state.routes
    matched, taken = ([set(row.nonzero()[0].tolist()) for row in each] for each in (routes.matches, routes.taken))
    return list(zip(matched, taken, routes.failed.tolist(), strict=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_record_contradicts_the_check_and_each_example_is_true(ws, seed):
    pick = random.Random(seed)
    records = [{"id": n} | {name: random_value(pick) for name in "xy" if pick.random() < 0.9} for n in range(2500)]
    lab = define(ws, linear()).route(ws.run("f", records))
    for _ in range(ROUTERS_A_SEED):
        names = pick.choice([["x"], ["x"], ["x", "y"], ["x", "x.k"], ["x", "x.length", "x[0]"]])
        kinds = ["number", "text", "order", "date", "flag"]
        fields = {name: pick.sample(kinds, pick.choice([1, 1, 2])) for name in names}
        loose, all_matching, has_rest = (pick.random() < share for share in (0.3, 0.3, 0.3))
        conditions = [random_condition(pick, fields, 2, loose=loose) for _ in range(pick.randint(1, 4))]
        conditions += [None] * has_rest
        lab.set_branches(dict(zip("01234", conditions, strict=False)))
        lab.set_mode(all_matching=all_matching)
        found = [(kind, *(at and int(at) for at in pair), example) for kind, *pair, example in lab.check().to_numpy()]
        told = {row[:3] for row in found}
        is_open = any(kind == "undecided" for kind, *_ in found)
        is_plain = (
            "x.k" not in names
            and "x[0]" not in names
            and all("text" not in each and not each[1:] for each in fields.values())
        )
        assert loose or not is_plain or not is_open, conditions
        seen = outcomes(lab)
        for kind, branch, _, _ in found:
            assert kind != "impossible" or not any(branch in matched for matched, _, _ in seen), conditions
            assert kind != "unreachable" or not any(branch in taken for _, taken, _ in seen), conditions
        for matched, taken, failed in seen if not is_open else ():
            assert taken or failed or ("gap", None, None) in told, conditions
            meant = {len(conditions) - 1} if has_rest and not all_matching else set()
            pairs = combinations(sorted(matched - meant), 2)
            assert failed or all(("overlap", *pair) in told for pair in pairs), conditions
        examples = [row for row in found if row[3] is not None]
        if examples:
            other = ws.route(ws.run("f", [row[3] for row in examples]))
            other.set_branches(lab.branches)
            other.set_mode(all_matching=all_matching)
            for (kind, first, second, _), (matched, taken, failed) in zip(examples, outcomes(other), strict=True):
                holds = {
                    "gap": not matched and not failed,
                    "overlap": {first, second} <= matched and not failed,
                    "unreachable": first in matched - taken,
                }
                assert holds[kind], conditions

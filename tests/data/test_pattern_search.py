"""The search for conditions, on planted causes and on chance."""

import math
import random
from functools import cache

import numpy as np
import pytest

from celigo_nb.data.patterns.candidates import families_of
from celigo_nb.data.patterns.chance import surprise
from celigo_nb.data.patterns.search import fitting_conditions, likely_conditions


def order(pick, number):
    return {
        "id": number,
        "ticket": f"T{number + 500}",
        "to": {"land": pick.choice(["DE", "FR", "US"]), "zip": f"{pick.randrange(99999):05}"},
        "pay": pick.choice(["card", "bank"]),
        "total": pick.randrange(0, 900, 7),
        "price": f"{pick.random() * 100:.2f}",
        "at": f"2026-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}T10:00:00Z",
        "customerId": f"C-{int(pick.paretovariate(0.7)) % 90}",
        "name": "x" * pick.randint(3, 40),
        "gift wrap": pick.random() < 0.2,
        "lines": [{"sku": pick.choice("ABCDEFGH"), "qty": pick.randrange(20)} for _ in range(pick.randint(0, 3))],
    } | ({} if pick.random() < 0.05 else {"email": f"u{pick.randrange(9999)}@{pick.choice('abcde')}.com"})


@cache
def feed():
    pick = random.Random(5)
    records = [order(pick, number) for number in range(600)]
    return records, families_of(records)


def marked(test):
    return np.array([bool(test(each)) for each in feed()[0]])


def clauses(conditions):
    return {frozenset(each.split(" and ")) for each in conditions}


CAUSES = {
    'to.land == "FR" and pay == "bank"': lambda r: r["to"]["land"] == "FR" and r["pay"] == "bank",
    'customerId in ["C-2", "C-4"]': lambda r: r["customerId"] in ("C-2", "C-4"),
    "total >= 200 and total < 300": lambda r: 200 <= r["total"] < 300,
    "price >= 75": lambda r: float(r["price"]) >= 75,
    'at >= "2026-10-01"': lambda r: r["at"] >= "2026-10",
    "email is None": lambda r: "email" not in r,
    'email.endswith("@b.com")': lambda r: r.get("email", "").endswith("@b.com"),
    'to.zip.startswith("9")': lambda r: r["to"]["zip"][0] == "9",
    'name.matches("^.{36}")': lambda r: len(r["name"]) > 35,
    "lines[1].qty >= 15": lambda r: r["lines"][1:] and r["lines"][1]["qty"] >= 15,
    "lines.length == 0": lambda r: not r["lines"],
    """'"sku":"C"' in lines""": lambda r: any(each["sku"] == "C" for each in r["lines"]),
    """lines.matches('"qty":1[^0-9.]')""": lambda r: any(each["qty"] == 1 for each in r["lines"]),
    '`gift wrap` == True and pay == "card"': lambda r: r["gift wrap"] and r["pay"] == "card",
    "total >= 800 or email is None": lambda r: "email" not in r or r["total"] >= 800,
    'to.land == "FR" and pay == "bank" or to.land == "DE" and pay == "card"': lambda r: (
        (r["to"]["land"], r["pay"]) in [("FR", "bank"), ("DE", "card")]
    ),
}


@pytest.mark.parametrize("search", [likely_conditions, fitting_conditions])
@pytest.mark.parametrize("cause", CAUSES)
def test_a_planted_cause_is_found_in_its_own_words(search, cause):
    found = search(feed()[1], marked(CAUSES[cause]))
    assert clauses(each.text for each in found) == clauses(cause.split(" or "))


@pytest.mark.parametrize("cause", CAUSES)
def test_a_cause_is_found_through_noise(cause):
    truth, luck = marked(CAUSES[cause]), np.random.default_rng(0).random(600)
    found = likely_conditions(feed()[1], np.where(truth, luck < 0.85, luck < 0.02))
    assert (np.logical_or.reduce([each.keeps for each in found]) != truth).mean() < 0.02


def test_three_failures_are_enough_if_they_alone_share_something():
    records = [each | {"pay": "cash"} if each["id"] % 200 == 9 else each for each in feed()[0]]
    (found,) = likely_conditions(families_of(records), marked(lambda r: r["id"] % 200 == 9))
    assert found.text == 'pay == "cash"'


@pytest.mark.parametrize(("value", "cause"), [("n/a", 'total == "n/a"'), (None, "total is None")])
def test_an_odd_value_among_numbers_is_named(value, cause):
    records = [each | {"total": value} if each["id"] % 50 == 9 else each for each in feed()[0]]
    assert [each.text for each in likely_conditions(families_of(records), marked(lambda r: r["id"] % 50 == 9))] == [
        cause
    ]


def test_chance_and_ids_are_no_cause():
    targets = [np.random.default_rng(seed).random(600) < (0.01, 0.1, 0.5)[seed % 3] for seed in range(45)]
    assert sum(bool(likely_conditions(feed()[1], each)) for each in targets) <= 1
    assert likely_conditions(feed()[1], marked(lambda r: r["id"] < 100)) == []


def test_examples_are_fitted_among_those_left_and_without_their_label():
    records = [each | {"team": "A" if each["pay"] == "bank" else each["to"]["land"]} for each in feed()[0]]
    teams = np.array([each["team"] for each in records])
    (found,) = fitting_conditions(families_of(records, without=[("team",)]), teams == "FR", among=teams != "A")
    assert found.text == 'to.land == "FR"'


@pytest.mark.parametrize(("hits", "caught"), [(5, 5), (6, 12), (9, 20), (10, 10)])
def test_surprise_is_fishers_test_or_a_little_less(hits, caught):
    ways = sum(math.comb(10, each) * math.comb(50, caught - each) for each in range(hits, min(caught, 10) + 1))
    exact = -math.log(ways / math.comb(60, caught))
    assert exact - 0.1 < surprise(hits, caught, 10, 60) < exact + 1e-6

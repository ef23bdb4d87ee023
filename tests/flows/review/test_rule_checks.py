import pytest

from tests.support.flows import FIRST_MATCH, define, linear

ELSEWHERE = ("no-connection", "no-integration")


def problems(ws, flow):
    found = define(ws, flow).lint().df
    return found[~found["code"].isin(ELSEWHERE)]


def routed(*conditions):
    branches = [{"name": f"b{n}"} | ({"inputFilter": each} if each else {}) for n, each in enumerate(conditions)]
    return linear() | {"pageProcessors": [], "routers": [{"id": "r", **FIRST_MATCH, "branches": branches}]}


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["n >= 5", "n < 5", None], []),
        (['v == "a" and n > 5', 'v == "a"', None], []),
        (['v == "a"', 'v != "a"', None], []),
        (['v == "a"', 'v == "b"'], ["reminder routing-gap"]),
        (["n != 5"], ["reminder routing-gap"]),
        (["n > 5", "n < 5"], ["finding routing-boundary-gap", "reminder routing-gap"]),
        (["n > 5", "m > 5", "k > 5", None], ["reminder routing-overlap"]),
        (["n > 5", "n > 9", None], ["finding branch-unreachable"]),
        (["n > 5 and n < 2", None], ["finding branch-impossible"]),
        ([None, "n > 1", "n > 2"], ["finding catch-all-not-last"]),
        (['v.matches("^a+$")', None], ["reminder routing-undecided"]),
        (["settings.flow.on == True", None], ["reminder branch-impossible"]),
    ],
)
def test_a_router_fails_lint_only_for_what_cannot_be_meant(ws, conditions, expected):
    found = problems(ws, routed(*conditions) | {"settings": {"on": False}})
    assert list(found["level"] + " " + found["code"]) == expected


def test_a_gap_comes_with_its_record(ws):
    assert '{"n": 5}' in problems(ws, routed("n > 5", "n < 5"))["message"].iloc[0]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('v == "a" and v == "b"', ["filter-passes-nothing"]),
        ('v != "a" or v != "b"', ["filter-passes-everything"]),
        ("n >= 5 or n < 5", []),
        ('v.matches("^(x|y)z{40}$")', []),
        ('v == "{{record.w}}"', []),
    ],
)
def test_a_filter_that_decides_nothing(ws, condition, expected):
    found = problems(ws, linear({"filter": condition}))
    assert list(found["code"]) == expected
    assert all(each.endswith("at filter") for each in found["place"])

import pytest

from celigo_nb import CeligoError
from celigo_nb.flows.proving import routers
from celigo_nb.workspace.routing.widget import Answers
from tests.support.flows import define, ids, linear


@pytest.fixture
def lab(ws):
    flow = linear() | {"settings": {"limit": 70}}
    return define(ws, flow).route(ws.run("f", [{"id": 1, "total": 1}, {"id": 2, "total": 900}]))


def check(lab, *conditions):
    lab.set_branches(dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", conditions, strict=False)))
    return [tuple(row) for row in lab.check().to_numpy()]


@pytest.mark.parametrize(
    ("conditions", "examples"),
    [
        (["total > 500", "total < 500"], [{"total": 500}, {"total": "n/a"}]),
        (["total >= 500", "total < 500"], [{"total": "n/a"}]),
        (["n > 9", "2 < n < 9", "n < 2"], [{"n": 9}, {"n": 2}, {"n": "n/a"}]),
        (['via == "web"', 'via == "till"'], [{"via": "other"}, {}]),
        (['via == "web"', 'via != "web"'], []),
        (["paid == True", "paid == False"], [{}, {"paid": "n/a"}]),
        (['at > "2026-01-01"', 'at < "2026-01-01"'], [{"at": "2026-01-01"}, {}]),
        (["n > settings.flow.limit", "n < settings.flow.limit"], [{"n": 70}, {"n": "n/a"}]),
        (["`a.b`.`__proto__` != 1"], [{"a.b": {"__proto__": 1}}]),
        (["email"], [{}, {"email": "false"}]),
        (
            ["lines.length > 0 and lines[0].n == 1"],
            [{"lines": [{"n": 2}]}, {"lines": []}, {}, {"lines": [{}]}, {"lines": [{"n": "n/a"}]}],
        ),
        (["lines.length != 2"], [{"lines": [{}, {}]}]),
    ],
)
def test_each_cause_of_a_gap_comes_once(lab, conditions, examples):
    assert check(lab, *conditions) == [("gap", None, None, each) for each in examples]


@pytest.mark.parametrize(
    "condition",
    [
        "n > 5 and n < 2",
        "floor(n) == 2.5",
        "abs(n) < 0",
        'code == "7" and code > 8',
        'via.lower() == "Web"',
        'via.startswith("ab") and "b" not in via',
        'via.startswith("b") and via < "b"',
        'ship is None and ship.city == "Oslo"',
        'n > 5 and n < 2 and sku.matches("x+")',
        'sku == "b" and sku.matches("^a")',
    ],
)
def test_a_condition_that_nothing_meets(lab, condition):
    assert check(lab, condition, None)[0] == ("impossible", "A", None, None)


def test_a_branch_that_others_leave_nothing_names_the_one_at_fault(lab):
    assert ("unreachable", "C", "B", {"v": "Web"}) in check(lab, "n > 1", 'v.lower() == "web"', 'v == "Web"', None)
    assert ("unreachable", "C", "A", {"n": 5}) in check(lab, "n >= 5", "n < 5", "n > 1", None)
    lab.set_mode(all_matching=True)
    assert {row[0] for row in check(lab, "n >= 5", "n < 5", "n > 1", None)} == {"overlap"}


def test_a_rule_that_fails_a_record_keeps_it_from_later_branches(lab):
    assert check(lab, 'at > "2026-01-01"', 'at == "soon"', None) == [("unreachable", "B", None, {"at": "soon"})]


def test_what_is_undecided_hides_nothing_else(lab):
    found = check(lab, r'sku.matches("^[A-Z]{2}\\d+$") and n > 5', "n > 5 and n < 2", "n < 5", "paid > due and n > 9")
    assert [row[:2] for row in found if row[0] != "gap"] == [
        ("impossible", "B"),
        ("overlap", "A"),
        ("undecided", "A"),
        ("undecided", "D"),
    ]
    assert any(kind == "gap" and example.get("n") == 5 for kind, _, _, example in found)
    assert ("undecided", "A", None, None) in check(lab, 'name == "{{record.other}}"', None)
    lab.set_script("function branching() { return [0] }")
    assert list(lab.check()["kind"]) == ["undecided"]


def test_many_searches_in_one_text_are_still_decided(lab):
    found = check(lab, *(f'"w{n}x" in note' for n in range(18)), '"a w3x b" in note', None)
    assert [row[:3] for row in found if row[0] != "overlap"] == [("unreachable", "S", "D")]


def test_a_search_past_its_budget_is_undecided(lab, monkeypatch):
    monkeypatch.setattr(routers, "_MAX_STEPS_A_QUESTION", 0)
    assert "undecided" in {row[0] for row in check(lab, "a > 1 and b > 1", "b < 5 and c > 1")}
    assert "too many combinations" in repr(lab.check())


def test_an_added_record_counts_in_the_lab_and_enters_no_run(ws, lab):
    (*_, example), _ = check(lab, "total > 500", "total < 500")
    lab.expect({"1": "A"})
    assert lab.add(example) == "(added 1)"
    assert lab.counts.loc["(unrouted)"].tolist() == [1, 0]
    assert lab.records("(unrouted)") == [{"total": 500}]
    assert "2 records and 1 added" in repr(lab)
    assert list(lab.assignments["trace_key"]) == ["1", "2", "(added 1)"]
    assert list(lab.mismatches["trace_key"]) == ["1"]
    lab.apply()
    assert ids(ws.run("f", [{"id": 1}]).output("src")) == [1]
    with pytest.raises(CeligoError, match="one record"):
        lab.add("total")


def test_a_click_adds_the_example_that_was_shown(lab):
    check(lab, "total > 500", "total < 500")
    answers = Answers(lab._state)
    click = {"row": 0, "example": answers.check({})[0].example}
    assert answers.add(click) == answers.add(click) == {"expression": "lab.add({'total': 500})"}
    assert [row.added for row in answers.check({})] == [True, False]
    assert [row.key for row in answers.sample({"group": "all", "offset": 0}).rows] == ["(added 1)", "1", "2"]
    check(lab, "total > 7")
    with pytest.raises(CeligoError, match="have changed"):
        answers.add(click)


def test_a_gap_is_listed_once_whether_another_field_is_absent_or_other_text(lab):
    lab.set_branches({"Big": "total > 500", "Home": 'country == "US"', "Export": 'total < 500 and country != "US"'})
    assert [each["total"] for each in lab.check().query("kind == 'gap'")["example"]] == [500, "n/a"]

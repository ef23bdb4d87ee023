import random

import numpy as np
import pandas as pd
import pytest

from celigo_nb import CeligoError
from celigo_nb.workspace.routing import learning
from celigo_nb.workspace.routing.example_answers import ExampleAnswers
from celigo_nb.workspace.routing.widget import Answers
from tests.support.flows import define, linear

BRANCHES = {"Big": 'via == "web" and total > 50', "Web": 'via == "web"', "Till": 'via == "till"'}


def open_lab(ws, records, branches=None):
    lab = ws.route(define(ws, linear()).run("f", records, key="id"))
    lab.set_branches(branches or {"Rest": None})
    return lab


def orders(*labels):
    shapes = [("web", 90), ("web", 50), ("till", 70), ("post", 10)]
    return [
        {"id": n, "via": via, "total": total, "to": label}
        for n, ((via, total), label) in enumerate(zip(shapes, labels, strict=True))
    ]


def rows(frame):
    return frame.astype(object).where(frame.notna(), None).values.tolist()


def sales(count, seed=0, noise=0.0):
    pick = random.Random(seed)
    made = []
    for n in range(count):
        via, total = pick.choice(["web", "till", "post"]), pick.randrange(0, 200, 10)
        desk = "Big" if via == "web" and total >= 100 else "Till" if via == "till" else "Rest"
        desk = pick.choice(["Big", "Till", "Rest"]) if pick.random() < noise else desk
        made.append({"id": n, "via": via, "total": total, "weight": pick.randrange(999), "desk": desk})
    return made


SALES = {"Till": 'via == "till"', "Big": 'via == "web" and total >= 100', "Rest": None}


def test_a_mismatch_names_the_clause_that_failed_or_the_condition_that_took_it(ws):
    lab = open_lab(ws, orders("Web", "Big", "unrouted", "Till"), BRANCHES)
    lab.expect("to")
    assert rows(lab.mismatches) == [
        ["0", "Web", "Big", BRANCHES["Big"]],
        ["1", "Big", "Web", "total > 50"],
        ["2", "(unrouted)", "Till", 'via == "till"'],
        ["3", "Till", "(unrouted)", 'via == "till"'],
    ]
    lab.set_condition("Big", "total == 50")
    assert list(lab.mismatches["trace_key"]) == ["2", "3"]
    assert "2 of 4 examples" in repr(lab)


def test_labels_may_be_blank_loosely_spelt_or_of_no_branch(ws):
    lab = open_lab(ws, orders(" BIG ", "", "Returns", None), BRANCHES)
    lab.expect("to")
    assert rows(lab.mismatches) == [["2", "Returns", "Till", None]]
    assert ExampleAnswers(lab._state).examples({}).notes == ['No branch is named "Returns" yet.']


def test_numbers_name_branches_and_marks_override_the_field(ws):
    lab = open_lab(ws, pd.DataFrame(orders(1, 1, 2, None)), {"1": 'via == "web"', "2": None})
    lab.expect("to")
    assert lab.mismatches.empty
    lab.expect("to", {np.int64(0): 2.0})
    assert rows(lab.mismatches) == [["0", "2", "1", 'via == "web"']]


def test_lists_are_answers_for_all_matches(ws):
    lab = open_lab(ws, orders(["web", "Big"], ["Big", "Web"], [], []), BRANCHES)
    with pytest.raises(CeligoError, match="all_matching=True"):
        lab.learn("to")
    lab.set_mode(all_matching=True)
    lab.expect("to")
    assert rows(lab.mismatches) == [
        ["1", "Big, Web", "Web", "total > 50"],
        ["2", "(unrouted)", "Till", 'via == "till"'],
    ]
    assert rows(lab.assignments) == [["0", "Big"], ["0", "Web"], ["1", "Web"], ["2", "Till"], ["3", "(unrouted)"]]
    lab.set_branches(lab.learn())
    assert lab.mismatches.empty


def test_a_mark_is_for_every_record_with_its_key_and_follows_a_rename(ws):
    lab = open_lab(ws, [{"id": 1, "via": "web"}, {"id": 1, "via": "till"}], BRANCHES)
    lab.expect({1: "Web"})
    lab.rename("Web", "Online")
    assert rows(lab.mismatches) == [["1", "Online", "Till", 'via == "web"']]


def test_a_script_has_no_clause_and_a_rule_that_throws_is_at_fault(ws):
    lab = open_lab(ws, orders("A", None, None, None), {"A": 'via > "2024-01-01"', "B": None})
    lab.expect("to")
    assert rows(lab.mismatches) == [["0", "A", "(failed)", 'via > "2024-01-01"']]
    lab.set_script("const branching = () => [1]")
    assert rows(lab.mismatches) == [["0", "A", "B", None]]


@pytest.mark.parametrize("name", ["a.b", "right branch", "__proto__", "名前"])
def test_the_field_may_have_any_name(ws, name):
    lab = open_lab(ws, [{name: each.pop("desk"), **each} for each in sales(200)])
    assert lab.learn(name) == SALES


@pytest.mark.parametrize(
    ("answers", "message"),
    [("dessk", "desk"), ({999: "Big"}, '"999"'), (["Big"], "by trace key"), ({1: {}}, "not dict"), ("id", "60 diff")],
)
def test_bad_answers_are_refused_and_change_nothing(ws, answers, message):
    lab = open_lab(ws, sales(60))
    with pytest.raises(CeligoError, match=message):
        lab.expect(answers)
    with pytest.raises(CeligoError, match="First say"):
        _ = lab.mismatches


def test_learning_changes_no_branch_and_reports_what_it_held_back(ws):
    lab = open_lab(ws, sales(300))
    learned = lab.learn("desk")
    assert list(learned.items()) == list(SALES.items())
    assert lab.branches == {"Rest": ""}
    assert learned.fit == (300, 300) and learned.held_back[0] == learned.held_back[1] > 70
    assert "held back" in repr(learned) and "&#34;till&#34;" in learned._repr_html_()


@pytest.mark.parametrize("noise", [0.01, 0.1])
def test_wrong_labels_are_reported_and_not_fitted(ws, noise):
    records = sales(600, noise=noise)
    lab = open_lab(ws, records)
    learned = lab.learn("desk")
    assert learned == SALES
    lab.set_branches(learned)
    assert f"No short condition explains {len(lab.mismatches)} examples" in " ".join(learned.notes)


def test_random_labels_get_no_conditions(ws):
    learned = open_lab(ws, sales(200, noise=1)).learn("desk")
    assert set(learned.values()) == {"1 == 0", None}
    assert learned.held_back[0] < learned.held_back[1] * 0.6


def test_a_copy_of_the_answers_is_used_only_if_nothing_else_fits(ws):
    learned = open_lab(ws, [each | {"queue": each["desk"].upper()} for each in sales(200)]).learn("desk")
    assert learned == SALES and "queue" in learned.notes[0]
    learned = open_lab(ws, [each | {"desk": each["via"].title()} for each in sales(200)]).learn("desk")
    assert learned["Post"] == 'via == "post"' and "repeats the answers" in learned.notes[0]


def test_fields_can_be_left_out(ws):
    lab = open_lab(ws, sales(200))
    assert "via" not in str(list(lab.learn("desk", without=["via"]).values()))
    with pytest.raises(CeligoError, match="via"):
        lab.learn(without=["viaa"])


def test_a_few_marks_keep_the_catch_all_and_its_steps(ws):
    records = sales(100)
    lab = ws.route(define(ws, linear()).run("f", records, key="id"))
    marks = {each["id"]: each["via"].title() for each in records[:12] if each["via"] != "post"}
    learned = lab.learn(marks)
    assert learned == {"Till": 'via == "till"', "Web": 'via == "web"', "Everything else": None}
    assert "too few" in learned.summary
    lab.set_branches(learned)
    lab.apply()
    assert len(ws.run("f", records).sent("dst")) == sum(each["via"] == "post" for each in records)


def test_unrouted_examples_leave_no_catch_all(ws):
    records = [each | {"desk": each["desk"].replace("Rest", "Unrouted")} for each in sales(200)]
    lab = ws.route(define(ws, linear()).run("f", records))
    assert lab.learn("desk") == {"Till": SALES["Till"], "Big": SALES["Big"], "Everything else": "1 == 0"}


def test_clicks_mark_records_and_show_the_python_for_it(ws):
    lab = open_lab(ws, orders("Big", None, None, None), BRANCHES)
    answers = ExampleAnswers(lab._state)
    for row, branch in [("1", "Big"), ("2", "Web"), ("2", "Web"), ("3", "(unrouted)")]:
        answers.mark({"row": row, "branch": branch})
    answers.expect({"field": "to", "keep_marks": True})
    summary = answers.examples({})
    assert (summary.count, summary.mismatches) == (3, 1)
    assert summary.python == 'lab.expect("to", {"1": "Big", "3": "(unrouted)"})'
    exec(summary.python)
    assert answers.examples({}) == summary
    sort = {"column": "(why)", "descending": False}
    sample = Answers(lab._state).sample({"group": "mismatches", "sort": sort, "offset": 0})
    assert [text for text, _ in sample.rows[0].cells[:3]] == ["Big", "Web", "Big needs total > 50"]


def test_secrets_are_neither_answers_nor_conditions(ws):
    records = [each | {"password": f"hunter2-{each['desk']}-xyzzy"} for each in sales(100, noise=1)]
    lab = open_lab(ws, records)
    with pytest.raises(CeligoError, match="holds secrets"):
        lab.expect("password")
    assert "password" not in str(list(lab.learn("desk").values()))


def test_a_threshold_is_settled_by_records_outside_the_searched_sample(ws, monkeypatch):
    monkeypatch.setattr(learning, "_MAX_SEARCHED", 200)
    totals = random.Random(0).sample(range(3000), 3000)
    records = [{"id": n, "total": total, "desk": "Big" if total > 1236 else "Rest"} for n, total in enumerate(totals)]
    learned = open_lab(ws, records).learn("desk")
    assert learned["Big"] in ("total > 1236", "total >= 1237") and learned.fit == (3000, 3000)


def test_what_is_learned_from_private_records_is_not_displayed(ws):
    people = [{"id": n, "name": ["Ada", "Grace"][n % 2], "desk": ["Lovelace", "Hopper"][n % 2]} for n in range(8)]
    export = {"_id": "e", "name": "src", "mockOutput": {"page_of_records": [{"record": each} for each in people]}}
    ws.add({"exports": [export], "flows": [{"_id": "f", "name": "f", "pageGenerators": [{"_exportId": "e"}]}]})
    lab = ws.route(ws.run("f"))
    learned = lab.learn("desk")
    shown = repr(learned) + learned._repr_html_() + repr(lab.mismatches) + repr(lab)
    assert set(learned) == {"Lovelace", "Hopper"} and learned.fit == (8, 8)
    assert not any(name in shown for name in ("Ada", "Grace", "Lovelace", "Hopper"))


@pytest.mark.parametrize("branches", [None, {"Big": "1 == 0", "Home": "1 == 0", "Export": None}])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_no_clause_is_made_for_one_wrong_answer(ws, seed, branches):
    pick = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": range(1, 201), "total": pick.choice([20, 99.5, 500, 750, 1200, np.nan], 200)})
    frame["country"] = pick.choice(["US", "us", "DE", "FR", None], 200)
    frame["created"] = pd.date_range("2024-01-01", periods=200)
    frame["team"] = np.where(frame.total > 500, "Big", np.where(frame.country.str.upper() == "US", "Home", "Export"))
    frame.loc[frame.total.isna().idxmax(), "team"] = "Big"
    learned = open_lab(ws, frame, branches).learn("team")
    assert learned.fit == (199, 200) and "created" not in str(list(learned.values()))
    assert "1 example. Its answer may" in repr(learned)


def test_a_column_of_the_data_is_told_to_pass_its_name(ws):
    frame = pd.DataFrame(orders("Big", "Web", "Till", None)).assign(id=[1, 2, 3, 4])
    lab = open_lab(ws, frame, BRANCHES)
    with pytest.raises(CeligoError, match='pass its name: "to"'):
        lab.expect(frame["to"])
    for answers in ("to", frame.set_index("id")["to"]):
        lab.expect(answers)
        assert lab.mismatches.empty


def test_the_columns_of_examples_lead_whatever_the_rows(ws):
    lab = open_lab(ws, orders(None, "Web", None, None), BRANCHES)
    lab.expect("to")
    lab.add({"total": 5})
    sample = Answers(lab._state).sample({"group": "all", "offset": 0})
    assert sample.columns[:5] == ["(expected)", "(got)", "(why)", "via", "total"]
    assert [row.cells[1][0] for row in sample.rows] == ["(unrouted)", "Big", "Web", "Till", "(unrouted)"]


def test_the_python_that_a_view_offers_needs_no_variable(ws):
    lab = open_lab(ws, orders("Big", "Big", None, None), BRANCHES)
    lab._live_view()
    answers, examples = Answers(lab._state), ExampleAnswers(lab._state)
    examples.expect({"field": "to", "keep_marks": False})
    python = examples.examples({}).python
    lab.expect()
    exec(python, {})
    assert len(lab.mismatches) == 1
    assert eval(answers.open({}).expression, {}) is lab
    assert eval(answers.add({"row": 0, "example": answers.check({})[0].example})["expression"], {}) == "(added 2)"

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from celigo_nb.flows.cells.condition_text import condition_text, literal_text, path_text
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.documents.field_keys import keys_of
from tests.support.fuzzing import seeded

FIELDS = st.sampled_from(["a", "b.c", "lines[0].sku", "`Order #`", "`a.b`", "`in`", "settings.flow.x", "nº"])
TEXTS = st.text(max_size=6).map(literal_text)
NUMBERS = (st.integers(-(2**40), 2**40) | st.floats(allow_nan=False, allow_infinity=False)).map(repr)
TESTS = st.one_of(
    st.builds("{} {} {}".format, FIELDS, st.sampled_from(["==", "!=", "<", ">="]), TEXTS | NUMBERS | FIELDS),
    st.builds("{}.lower().{}({})".format, FIELDS, st.sampled_from(["startswith", "contains", "matches"]), TEXTS),
    st.builds("{} not in [{}, {}]".format, FIELDS, TEXTS, NUMBERS),
    st.builds("abs({} - {}) * 2 > {}".format, FIELDS, NUMBERS, FIELDS),
    st.builds("{} is None".format, FIELDS),
    FIELDS,
)
CONDITIONS = st.recursive(
    TESTS,
    lambda inner: st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or", "and not"]), inner),
    max_leaves=5,
)
WORDS = st.sampled_from(["and", "or", "not", "equals", "notempty", "string", "epochtime", "extract", "add", "a.b"])
ANY_RULES = st.recursive(WORDS | st.integers() | st.booleans() | st.none(), lambda inner: st.lists(inner, max_size=3))


@pytest.mark.parametrize(
    "condition",
    [
        'channel == "wholesale" and total >= 500',
        'status in ["paid", "sent"] or not vip',
        '(a == True or "x" in b) and note is not None',
        'created >= "2024-01-01"',
        "epochtime(a) > epochtime(b)",
        "(a + 1) * 2 < lines[0].price",
    ],
)
def test_a_plain_condition_comes_back_as_typed(condition):
    assert condition_text(parse_condition(condition)) == condition


@seeded(200)
@given(CONDITIONS)
def test_the_rules_of_a_condition_have_a_condition(condition):
    rules = parse_condition(condition)
    assert json.dumps(parse_condition(condition_text(rules))) == json.dumps(rules)


@seeded(200)
@given(ANY_RULES)
def test_other_rules_get_their_own_condition_or_none(rules):
    text = condition_text(rules)
    assert text is None or json.dumps(parse_condition(text)) == json.dumps(rules)


@seeded(200)
@given(st.text(min_size=1, max_size=4), st.lists(st.text(max_size=4) | st.sampled_from(["0", "in", "str"]), max_size=2))
def test_any_field_can_be_named_or_is_refused(first, rest):
    assume("`" not in first)
    try:
        rules = parse_condition(f"{path_text([first, *rest])} == 1")
    except ConditionError as error:
        assert "no way to name" in str(error)
    else:
        assert keys_of(rules[1][1][1]) == [first, *rest]
        assert parse_condition(condition_text(rules)) == rules


@pytest.mark.parametrize("name", ["कीमत", "ราคาสินค้า", "cafe\u0301", "paral·lel"])
def test_marks_are_part_of_a_name(name):
    assert parse_condition(f"{name}.{name} == 1")[1] == ["number", ["extract", f"{name}.{name}"]]


def test_names_that_touch_are_refused():
    with pytest.raises(ConditionError):
        parse_condition("a`b c` == 1")


def test_a_lone_and_has_no_condition():
    assert condition_text(["and", parse_condition("a == 1")]) is None

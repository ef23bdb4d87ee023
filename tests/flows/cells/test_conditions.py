import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb.errors import Place
from celigo_nb.flows.cells.conditions import MAX_LENGTH, ConditionError, parse_condition
from celigo_nb.flows.plan.filters import plan_rules
from tests.support.flows import define, ids, linear
from tests.support.fuzzing import seeded

RECORDS = [
    {"id": 1, "sku": "AB-1", "total": 900, "cost": 80, "paid": True, "note": "rush", "at": "2024-03-01T10:00:00Z"},
    {"id": 2, "sku": "ab-2", "total": 20.5, "cost": 100, "paid": False, "note": "", "at": "2023-12-31"},
    {"id": 3, "sku": "XY-3", "total": 0, "cost": 0, "paid": False, "note": None, "at": "2024-01-01"},
    {"id": 4, "sku": "it's #4", "total": -7, "cost": 3, "paid": True, "note": "gift", "at": "2025-06-01"},
]


def kept(ws, condition, records=RECORDS):
    run = define(ws, linear({"filter": condition})).run("f", records)
    assert run.errors.empty
    return ids(run.sent())


@pytest.mark.parametrize(
    "condition",
    [
        'sku == "AB-1"',
        'sku != "it\'s #4"',
        "total >= 20.5",
        "-7 < total <= 20.5",
        "total > cost",
        "total == cost",
        "total - cost > 2 * 5",
        "id % 2 == 0",
        "abs(total) == 7",
        "id in [1, 3]",
        'sku not in ("AB-1", "XY-3")',
        '"B-" in sku',
        '"B-" not in sku',
        'sku.startswith(("AB", "XY"))',
        'sku.endswith("2")',
        'sku.lower().startswith("ab")',
        "paid",
        "paid == False",
        "paid is not True",
        "note",
        "not note",
        "total",
        "paid and total > 0 or id == 3",
        "not (paid or total > 0)",
        'at >= "2024-01-01"',
        'sku < "B"',
    ],
)
def test_rules_keep_what_python_would(ws, condition):
    expected = [record["id"] for record in RECORDS if eval(condition, {}, record)]
    assert 0 < len(expected) < len(RECORDS)
    assert kept(ws, condition) == expected


@pytest.mark.parametrize(
    ("condition", "fields"),
    [
        ('customer.address.city == "x"', {"customer": {"address": {"city": "x"}}}),
        ("lines[0].qty == 1", {"lines": [{"qty": 1}]}),
        ("lines.0.qty == 1", {"lines": [{"qty": 1}]}),
        ("grid.0.1 == 1.5", {"grid": [[0, 1.5]]}),
        ('a["b c"] == 1', {"a": {"b c": 1}}),
        ("`Order #` == 1", {"Order #": 1}),
        ("`a.b` == 1", {"a.b": 1}),
        ("`size [cm]` == 1", {"size [cm]": 1}),
        ("`a b`.c == 1", {"a b": {"c": 1}}),
        ("class == 1 and mail.from == 1", {"class": 1, "mail": {"from": 1}}),
        ("nº == 1", {"nº": 1}),
        ("big == 9007199254740993", {"big": 9007199254740993}),
        ("big > 9007199254740993", {"big": 10**17}),
        ("a is not None", {"a": 0}),
        ("tags", {"tags": ["a"]}),
        ("a == true", {"a": True}),
        ('a.matches("^x\\\\d$")', {"a": "x1"}),
        ("epochtime(a) > epochtime(b)", {"a": "2024-02-01", "b": "2024-01-01"}),
        ("a > 1\nand a < 3", {"a": 2}),
    ],
)
def test_fields_are_found(ws, condition, fields):
    assert kept(ws, condition, [{"id": 1, **fields}, {"id": 2, "tags": []}]) == [1]


def test_none_is_the_platforms_empty(ws):
    assert kept(ws, "note is None", [*RECORDS, {"id": 5}]) == [2, 3, 5]


def test_settings_are_read_by_scope(ws):
    define(ws, linear({"filter": "total > number(settings.flow.least)"}) | {"settings": {"least": 100}})
    assert ids(ws.run("f", RECORDS).sent()) == [1]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("a = 1", "=="),
        ("a === 1", "=="),
        ("a > 1 && b", "and, or and not"),
        ("(a > 1) & (b > 1)", "and, or and not"),
        ("$.total > 1", "without $."),
        ("Order Total > 1", "backticks"),
        ("a == 1) or (b == 1", "not a whole condition"),
        ("a == 1 # b", "#"),
        ('a.startsWith("x")', 'Did you mean "startswith"?'),
        ('a.str.startswith("x")', "Leave out .str"),
        ('a.str.lower() == "x"', "Leave out .str"),
        ("`a b` ** 2 > 1", "`a b` ** 2"),
        ('a + 1 == "x"', "mixes"),
        ("a > None", "None can only"),
        ("a in []", "empty"),
        ("5", "not a test"),
        ("a > 1e999", "no way"),
        ("a == '\0'", "not a whole condition"),
        pytest.param("not " * 150 + "a", "100 deep", id="deep"),
        pytest.param("a" * (MAX_LENGTH + 1), "longer", id="long"),
    ],
)
def test_mistakes_say_what_to_write(condition, words):
    with pytest.raises(ConditionError) as caught:
        parse_condition(condition)
    assert words in str(caught.value)


def test_a_condition_is_never_evaluated(tmp_path):
    with pytest.raises(ConditionError):
        parse_condition(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


ATOMS = [
    "a",
    "a.b",
    "a[0]",
    'a[""]',
    "`x.]`",
    "settings.flow.x",
    "1",
    "-2.5",
    "9" * 20,
    '"x"',
    '"2024-01-01"',
    "None",
    "True",
]
UNARY = [
    "not {}",
    "({})",
    "[{}]",
    "-{}",
    "{}.lower()",
    "abs({})",
    "number({})",
    "str({})",
    "boolean({})",
    "epochtime({})",
]
BINARY = [
    *(f"{{}} {each} {{}}" for each in ("==", "!=", "<", "is", "in", "not in", "and", "or", "+")),
    "{}.matches({})",
]
EXPRESSIONS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds(str.format, st.sampled_from(UNARY), inner)
        | st.builds(str.format, st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=5,
)


@seeded(500)
@given(EXPRESSIONS | st.text() | st.text("ab01.`'\"[]()=<\\ \n\ud800"))
def test_any_text_gives_rules_that_plan_or_a_condition_error(text):
    try:
        rules = parse_condition(text)
    except ConditionError as error:
        assert str(error)
    else:
        assert plan_rules(rules, Place("f", "Flow"), lambda *_: None)[0] == rules[0]

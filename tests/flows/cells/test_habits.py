"""The advice for a habit of pandas or Python, once followed, keeps the records that were meant."""

import re

import pytest

from celigo_nb import DocumentError

RECORDS = [
    {"id": 1, "tier": "gold", "total": 10.6, "lines": [1, 2], "zip code": "501", "note": "Rush"},
    {"id": 2, "tier": "silver", "total": 50, "lines": [], "zip code": "A1", "note": None},
    {"id": 3, "tier": "tin", "total": 99, "lines": [1], "zip code": "77", "note": "no rush"},
]
MORE = [("00501", "2023-12-31T23:59:59.000"), ("501", "2024-01-01"), ("007", "2025-01-01T00:00:00Z")]
RECORDS = [record | {"code": code, "made": made} for record, (code, made) in zip(RECORDS, MORE, strict=True)]


def flow(condition):
    return f"pageGenerators:\n  - export:\n      name: shop\n      filter: {condition}\n"


def advised(ws, condition):
    with pytest.raises(DocumentError) as refusal:
        ws.define_flow("f", flow(condition))
    return re.findall(r"^    (\S.*)", refusal.value.reason, re.MULTILINE)


def kept(ws, condition):
    ws.define_flow("f", flow(condition))
    return [each["id"] for each in ws.run("f", RECORDS).output("shop")]


@pytest.mark.parametrize(
    ("habit", "ids"),
    [
        ("len(lines) > 1", [1]),
        ("len(lines) == 0", [2]),
        ("not len(lines)", [2]),
        ('tier.isin(["gold", "tin"])', [1, 3]),
        ('~tier.isin(["gold"]) & (total < 60)', [2]),
        ('df["zip code"].isin(["77"]) | df.total.eq(50)', [2, 3]),
        ("total > 20 & total < 60", [2]),
        ("note.isna()", [2]),
        ("note == NaN", [2]),
        ("note != np.nan", [1, 3]),
        ("id > 0 and `zip code` == float('nan') or note is pd.NA", [2]),
        ("code == 00501", [1]),
        ("code in [00501, 007]", [1, 3]),
        ("made.dt.year == 2024", [2]),
        ('df["made"].dt.year > 2023', [2, 3]),
        ("made.dt.year != 2024", [1, 3]),
        ("made.dt.month == 1", [2, 3]),
        ("pd.notna(note)", [1, 3]),
        ("total.between(50, 99)", [2, 3]),
        ('tier.str.startswith("g")', [1]),
        ('note.str.contains("RUSH", case=False, na=False)', [1, 3]),
        ('tier.str.contains("^g|n$")', [1, 3]),
        ('re.match(r"\\d+", row["zip code"])', [1, 3]),
        ("id > 0 and `zip code`.isdigit()", [1, 3]),
        ("int(total) == 10", [1]),
        ("round(total) == 11", [1]),
        ("total // 50 == 1", [2, 3]),
        ('tier[:2] == "si"', [2]),
        ('record.get("tier") == "tin"', [3]),
        ('total.astype(str) == "50"', [2]),
        ('tier = "tin" OR id === 1', [1, 3]),
        ('tier.toUpperCase().includes("IL") && !note', [2]),
    ],
)
def test_the_advice_keeps_what_was_meant(ws, habit, ids):
    assert kept(ws, advised(ws, habit)[0]) == ids


@pytest.mark.parametrize("operator", [">", ">=", "<", "<=", "==", "!="])
def test_the_length_of_a_text_has_advice_of_its_own(ws, operator):
    habit = f"len(tier) {operator} 4"
    assert kept(ws, advised(ws, habit)[1]) == [each["id"] for each in RECORDS if eval(habit, dict(each))]


def test_what_rules_cannot_say_is_sent_to_a_script(ws):
    with pytest.raises(DocumentError, match="takes a script"):
        ws.define_flow("f", flow("sum(lines) > 1"))

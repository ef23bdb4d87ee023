"""Each trap is found, clean data has none, and the engine confirms what each is said to do."""

import random
import string

import pytest

from celigo_nb import profile, samples
from tests.support.flows import codes, define, ids, into, linear


def records(name, values):
    return [{"id": number, name: value} for number, value in enumerate(values, 1)]


def traps(data, **options):
    return profile(data, **options).traps[["code", "path", "records"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "values", "code", "count"),
    [
        ("total", [5, 6, "7.50", None], "mixed-types", 1),
        ("total", [5, 6, 7, "", ""], "mixed-types", 2),
        ("paid", [True, False, 1], "mixed-types", 1),
        ("x", ["1.50", "20", "1,200.00", "", None], "number-as-text", 3),
        ("lineQty", ["1", "2", "0"], "number-as-text", 3),
        ("status", ["Paid", "paid", "paid", "PAID", "open"], "case-variants", 2),
        ("method", ["PayPal", "Paypal", "PayPal", "card"], "case-variants", 1),
        ("city", ["Köln", "KÖLN", "Köln"], "case-variants", 1),
        ("sku", ["A", " A", "B\t", "C\u00a0", " "], "stray-spaces", 4),
        ("at", ["2026-03-01", "03/02/2026", "03/25/2026 10:00"], "mixed-date-formats", 2),
        ("at", ["13/01/2026", "14/01/2026", "02/01/2026", "01/15/2026"], "mixed-date-formats", 1),
        ("at", ["2026-03-01T10:00:00Z", "Mar 5, 2026", "05 March 2026", "01.03.2026"], "mixed-date-formats", 3),
        ("lines", [[{"a": 1}], {"a": 1}, [], None], "object-or-array", 1),
        ("id", [1, 2, "1", 2.0, None, None, "", ""], "repeated-key", 2),
    ],
)
def test_a_trap_is_found_with_its_records(name, values, code, count):
    found = [each for each in traps(records(name, values)) if name != "id" or each[0] == code]
    assert found == [[code, name, count]]


def short_codes():
    pick = random.Random(1)
    return ["".join(pick.choices(string.ascii_letters, k=3)) for _ in range(3000)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("zip", ["02108", "80202", "80202-1234"]),
        ("x", ["80202", "69002"]),
        ("phone", ["5551234567", "+15551234567", "555.1234", "555-12-1234"]),
        ("customerId", ["1", "22", "333"]),
        ("tax_id", ["123456789", "987654321"]),
        ("sku", ["100.1", "100.2", "1E5"]),
        ("version", ["1.9", "1.10"]),
        ("account", ["001A000001abcDE", "001A000001abcde", "001A000001XyzQr"] * 5),
        ("link", short_codes()),
        ("note", ["Leave it by the back door, please. ", "thanks", "Thanks", "Ring twice if nobody is at home\n"]),
        ("note", ["03/04/2026", "2026-03-04", "soon", "later", "never"]),
        ("at", ["2026-03-01", "2026-03-01T10:00:00Z", "2026-03-01 10:00", "2026-03-01T10:00:00.123+02:00", None, ""]),
        ("at", ["03/04/2026", "03/25/2026", "3/5/2026 9:30 AM"]),
        ("total", [1, 2.5, None]),
        ("shipTo", [{"a": 1}, None, {}]),
        ("fields", [[{"name": "gift", "value": True}, {"name": "size", "value": 4}]]),
        ("lines", [[{"id": 1}, {"id": 1}]] * 2),
    ],
)
def test_clean_data_has_none(name, values):
    assert traps(records(name, values)) == []


def test_the_sample_orders_have_only_their_prices_as_text():
    assert traps(samples.orders()) == [["number-as-text", "lines[*].price", 120]]


def test_a_record_counts_once_however_many_of_its_elements_have_the_trap():
    assert traps(records("tags", [["a ", "b "], ["c"]])) == [["stray-spaces", "tags[*]", 1]]


def test_examples_are_the_odd_records_and_then_an_ordinary_one():
    found = profile(records("status", ["Paid", *["paid"] * 7000, "PAID"]))
    assert ids(found.examples(0)) == [1, 7002, 2]


def test_the_key_can_be_chosen_and_a_group_has_its_first_rows():
    assert traps(records("order", ["a", "a"]), key="order") == [["repeated-key", "order", 1]]
    assert traps([[{"id": 1}, {"id": 1}], [{"id": 2}], [{"id": 1}]]) == [["repeated-key", "[*].id", 1]]


def run_with(ws, values, condition=None, **mappings):
    steps = [into("dst", mappings=mappings)] if mappings else []
    return define(ws, linear({"filter": condition} if condition else {}, *steps)).run("f", records("x", values))


@pytest.mark.parametrize(
    ("values", "condition", "kept"),
    [
        ([1, "n/a", 9], "x > 5 or x <= 5", [1, 3]),
        ([7.5, "7.50"], 'x == "7.5"', [1]),
        (["9", "10", "11"], 'x > "10"', [1, 3]),
        (["9", "10", "11"], "x > 10", [3]),
        (["paid", "Paid"], 'x == "paid"', [1]),
        (["paid", "Paid"], 'x.lower() == "paid"', [1, 2]),
        (["paid", "paid "], 'x == "paid"', [1]),
        ([[{"a": "b"}], {"a": "b"}], 'x[0].a == "b"', [1]),
    ],
)
def test_a_filter_does_what_the_traps_say(ws, values, condition, kept):
    assert ids(run_with(ws, values, condition).output("src")) == kept


@pytest.mark.parametrize("date", ["03/25/2026", "25/03/2026", "2026/03/25", "25.03.2026", "25-03-2026", "Mar 25, 2026"])
def test_a_filter_fails_a_date_in_any_other_format(ws, date):
    run = run_with(ws, ["2026-03-25", date], 'x > "2026-01-01"')
    assert (ids(run.output("src")), list(run.errors["trace_key"])) == ([1], ["2"])


def test_a_mapping_does_what_the_traps_say(ws):
    assert list(run_with(ws, ["7.50", " a "], to="$.x").sent()) == [{"to": "7.50"}, {"to": " a "}]
    assert list(run_with(ws, [[{"a": "b"}], {"a": "b"}], to="$.x[*].a").sent())[1] == {}


def test_a_flow_sends_each_record_of_a_repeated_key(ws):
    run = define(ws, linear()).run("f", [{"id": 1}, {"id": "1"}])
    assert (len(run.sent()), codes(run)) == (2, {"duplicate-trace-keys"})

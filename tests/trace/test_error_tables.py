import gc

import pytest

from tests.support.flows import define, into, linear

TWO_ERRORS = """function hook(o) {
  return o.data.map(r => r.skip ? {} : { errors: [{ code: 'a', message: r.text }, { code: 'b', message: 'b' }] })
}"""


def failing(ws, records):
    return define(ws, linear({"pageSize": 300}, into("dst", hooks={"preMap": "s.hook"})), TWO_ERRORS).run("f", records)


@pytest.mark.parametrize("text", ["plain", 'a\x1eb\n"c"\\', "half \ud83d", "名前"])
def test_each_error_has_its_own_record_among_thousands(ws, text):
    records = [{"id": f"{text}{n}", "text": text, "skip": n % 7 == 0, "big": 1e20} for n in range(2500)]
    run = failing(ws, records)
    expected = [each for each in records if not each["skip"] for _ in "ab"]
    for table in (run.errors, ws.open_errors()):
        assert list(table["retry_data"]) == expected
        assert list(table["code"]) == ["a", "b"] * (len(expected) // 2)
    assert list(ws.open_errors()["error_id"]) == list(range(1, len(expected) + 1))
    assert list(run.ignored["record"]) == [each for each in records if each["skip"]]


def test_editing_retry_data_changes_no_other_row_or_table(ws):
    record = {"id": 1, "text": "no", "lines": [{"sku": "A"}]}
    run = failing(ws, [record])
    errors, open_errors = run.errors, ws.open_errors()
    errors["retry_data"][0]["lines"][0]["sku"] = "B"
    open_errors["retry_data"][1]["lines"].clear()
    assert errors["retry_data"][1] == open_errors["retry_data"][0] == record
    assert list(run.errors["retry_data"]) == list(ws.open_errors()["retry_data"]) == [record, record]


def test_the_garbage_collector_is_left_as_it_was(ws):
    run = failing(ws, [{"id": 1, "text": "no"}])
    assert (len(run.errors), gc.isenabled()) == (2, True)
    gc.disable()
    try:
        assert (len(ws.open_errors()), gc.isenabled()) == (2, False)
    finally:
        gc.enable()

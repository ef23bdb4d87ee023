"""Records that are encoded a batch at a time come out as they do one by one."""

import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb.data.encode import Encoder
from celigo_nb.errors import DataError
from tests.support.fuzzing import seeded

ODD = [
    dt.datetime(2026, 1, 2),
    Decimal("1E+3"),
    np.float32(0.1),
    b"bytes",
    {1},
    (1, 2),
    2**60,
    "\ud800",
    "a\r\x0b\u2028b",
]
LEAVES = st.none() | st.booleans() | st.integers(-9, 9) | st.floats() | st.text(max_size=3) | st.sampled_from(ODD)
KEYS = st.text(max_size=2) | st.sampled_from([7, None, dt.datetime(2026, 1, 2)])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3))


def outcome(texts):
    records = []
    try:
        records.extend(map(json.loads, texts))
    except DataError as refusal:
        return records, str(refusal)
    return records, None


@seeded(300)
@given(st.lists(VALUES.map(lambda value: {"value": value}) | VALUES, max_size=4))
def test_batches_give_the_same_records_and_refusals(given_records):
    records, batched, single = [{"id": 1}, *given_records], Encoder(), Encoder()
    one_by_one = (single.encode_record(each, "data", number) for number, each in enumerate(records, 1))
    assert outcome(batched.encode_records(iter(records), "data")) == outcome(one_by_one)
    assert batched.unsafe_records == single.unsafe_records


@pytest.mark.parametrize("count", [0, 1, 5, 450])
def test_what_was_read_before_a_fault_is_kept(count):
    def records():
        yield from ({"id": number} for number in range(count))
        raise DataError("A bad line.")

    assert outcome(Encoder().encode_records(records(), "data")) == ([{"id": n} for n in range(count)], "A bad line.")

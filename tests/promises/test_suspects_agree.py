"""The quick search for secrets among many values passes over none that masking each would change."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import CeligoError
from celigo_nb.redactor import redactor
from tests.support.flows import define, linear, rows
from tests.support.fuzzing import seeded

KNOWN = {"password": 'wh"ale-Σ-91', "pin_secret": 7654321, "token": "abcd"}
PIECES = [
    *("to\u212aen", "\u017fecret", "cook\u0130e", "cook\u0131e", "Pass", "pwd", "monkey", "name", "value", "Bearer "),
    *("basic ", "dXNlcjpwdw==", "a://u:p", "@h", "=", ": ", '"', "\n", " ", "x9_81237a", "… (12 characters)", "\ud800"),
    *('WH"ALE-Σ-91', "abcd", "7654321", "env-4711-value"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
values = st.recursive(
    texts | st.sampled_from([None, True, 1.5, 12, 7654321, 7654322]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


@seeded(150)
@given(st.lists(values, max_size=6), st.booleans())
def test_every_value_that_would_be_masked_is_a_suspect(monkeypatch, odd, knows_values):
    monkeypatch.setenv("CELIGO_API_TOKEN", "env-4711-value")
    plain = [{"id": n, "email": f"buyer{n}@example.com", "link": f"https://example.com/{n}"} for n in range(210)]
    mixed = plain + odd
    random.Random(len(odd)).shuffle(mixed)
    with redactor.forgetting():
        redactor.learn(KNOWN if knows_values else {})
        suspects = set(redactor.suspects(mixed))
        assert all(redactor.value(each) == each for at, each in enumerate(mixed) if at not in suspects)
        assert not any(mixed[at] in plain for at in suspects)


def test_one_secret_among_many_records_stops_a_pin(ws, tmp_path):
    records = rows(450)
    records[432]["notes"] = [{"text": "sent with api_key=k-77120"}]
    with pytest.raises(CeligoError, match=r"row 433, holds what looks like a credential in notes\[0\]\.text"):
        define(ws, linear()).run("f", records).pin(tmp_path / "case.json")

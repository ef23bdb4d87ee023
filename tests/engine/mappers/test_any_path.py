"""Paths from their text to the value that they find, through the engine."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import CeligoError
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.plan.paths import json_path
from tests.engine.mappers.mapping import pair, row, run, sent
from tests.support.fuzzing import seeded

KEYS = st.sampled_from(["a", "b c", "a.b", "é😀", "__proto__", "constructor", "length", "$", "#1", "x-y", "0", "a,b"])
PIECES = [*"$.[]*'\":,-?()@ a0\ud800", "..", "[*]", "[0]", "[-1:]", "[::0]", "[0,1]", "__proto__", "length", "9" * 12]
PATHS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
RECORD = {"a": [{"a": [1, None]}, {"a": {"0": "x"}}], "0": "y"}


@seeded(30)
@given(KEYS, st.lists(KEYS | st.integers(0, 2), max_size=3))
def test_a_path_finds_the_value_that_it_names(ws, first, rest):
    record, steps = "found", [first, *rest]
    for step in reversed(steps):
        record = {step: record, "other": 1} if isinstance(step, str) else [*["other"] * step, record]
    path = "".join(f"['{step}']" if isinstance(step, str) else f"[{step}]" for step in steps)
    assert sent(ws, record, mappings=[row("v", f"${path}")]) == {"v": "found"}
    assert sent(ws, record, mapping={"fields": [pair("v", path)]}) == {"v": "found"}


@seeded(40)
@given(PATHS, PATHS)
def test_any_path_is_refused_or_accounts_for_its_record(ws, source, target):
    for setup in ({"mappings": [row(target, f"${source}")]}, {"mapping": {"fields": [pair(target, source)]}}):
        with suppress(CeligoError):
            result = run(ws, [RECORD], **setup)
            assert (result.status, result._state.trace.restarts) == ("completed", 0)
            assert len(result.sent()) + len(result.errors) == 1


def test_an_unclosed_bracket_is_not_searched_again_and_again():
    assert keys_of("[" + " " * 100_000) == json_path("$[" + " " * 100_000) == [" " * 100_000]

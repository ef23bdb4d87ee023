"""Comparing two runs."""

import pandas as pd
import pytest

from celigo_nb import CeligoError, Workspace
from tests.support.flows import branched, define, into, linear, rows


def routed(ws, limit, names=("Small", "Large")):
    rules = {"Small": f"id <= {limit}", "Large": f"id > {limit}"}
    branches = [{"name": n, "inputFilter": rules[n], "pageProcessors": [into(n.lower())]} for n in names]
    return define(ws, branched(branches, id="size")).run("f", rows(4))


def table(comparison):
    return comparison.df.values.tolist()


def test_a_moved_record_has_its_branch_and_outcomes_listed(ws):
    comparison = routed(ws, 1).compare(routed(ws, 2))
    assert table(comparison) == [
        ["2", "size", "branch", None, "Large", "Small"],
        ["2", "small", "outcome", None, "not reached", "passed"],
        ["2", "large", "outcome", None, "passed", "not reached"],
    ]
    assert repr(comparison).startswith("1 of 4 records differs")
    assert "1 size Large Small" in " ".join(repr(comparison).split())


def test_branches_are_matched_by_name(ws):
    frame = routed(ws, 2).compare(routed(ws, 2, ("Large", "Small"))).df
    assert frame.empty and list(frame.columns) == ["trace_key", "step", "what", "field", "before", "after"]


def test_sent_values_differ_field_by_field_and_repeated_keys_go_in_order(ws):
    define(ws, linear())
    before = ws.run("f", [{"id": 1, "a": 1, "b": 2}, {"id": 1, "to": {"zip": "1"}}])
    after = ws.run("f", [{"b": 2, "a": 1, "id": 1}, {"id": 1, "to": {"zip": 1}, "note": None}])
    changed, added = table(before.compare(after))
    assert changed == ["1", "dst", "sent", "to.zip", "1", 1]
    assert added[3] == "note" and added[4] is pd.NA and added[5] is None


def test_children_are_compared_in_their_order(ws):
    define(ws, linear(None, into("dst", oneToMany=True, pathToMany="lines")))
    before, after = (ws.run("f", [{"id": 1, "lines": [{"n": 1}, {"n": n}]}]) for n in (2, 3))
    assert table(before.compare(after)) == [["1", "dst", "sent", "[1].n", 2, 3]]


def test_a_record_or_a_step_of_one_run_only_is_reported(ws):
    before = define(ws, linear()).run("f", rows(2))
    comparison = before.compare(define(ws, linear(None, "dst", "extra")).run("f", rows(1)))
    assert table(comparison) == [
        ["1", "extra", "outcome", None, "no such step", "passed"],
        ["2", "src", "outcome", None, "passed", "no such record"],
    ]
    assert comparison.added_steps == ["extra"] and "only in the run after: extra" in repr(comparison)


def test_a_shifted_placeholder_is_a_difference(ws):
    steps = into("a", {"responseMapping": {"made": "id"}}), "b"
    before, after = (define(ws, linear({"filter": f"id > {n}"}, *steps)).run("f", rows(2)) for n in (0, 1))
    found = table(before.compare(after))
    assert found[0] == ["1", "src", "outcome", None, "passed", "ignored at filter"]
    assert found[-1] == ["2", "b", "sent", "made", "1234567890-2", "1234567890-1"]


def test_records_that_lost_their_key_are_not_guessed(ws):
    script = "const preSavePage = o => ({ data: o.data.map(r => ({ m: r.n })) })"
    define(ws, linear({"hooks": {"preSavePage": "s.preSavePage"}}), script)
    comparison = ws.run("f", [{"n": 1}, {"n": 2}]).compare(ws.run("f", [{"n": 3}, {"n": 4}]))
    assert comparison.df.empty and comparison.uncomparable == (2, 2)
    assert "2 records of the run after cannot be compared" in repr(comparison)


def test_the_view_masks_credentials(ws):
    define(ws, linear())
    before, after = (ws.run("f", [{"id": 1, "headers": [{"name": "Cookie", "value": f"secret-{n}"}]}]) for n in (1, 2))
    comparison = before.compare(after)
    assert "secret-" not in repr(comparison) + comparison._repr_html_()
    assert list(comparison.df["after"]) == ["secret-2"]


def test_neither_view_shows_what_a_loaded_mock_holds(ws):
    def mocked(value):
        define(ws, linear({"mockOutput": {"page_of_records": [{"record": {"id": 1, "note": value}}]}}))
        with Workspace() as loaded:
            loaded.add(ws.documents())
            return loaded.run("f")

    before, after = mocked("private-1"), mocked("private-2")
    for shown in (before.trace(1), before.compare(after)):
        assert "private-" not in repr(shown) + shown._repr_html_() and "saved mock" in repr(shown)
    assert list(before.compare(after).df["after"]) == ["private-2"]


def test_only_a_run_can_be_compared(ws):
    run = define(ws, linear()).run("f", rows(1))
    with pytest.raises(CeligoError, match=r"another Run.*not Records"):
        run.compare(run.sent())


def test_the_display_counts_records_and_not_their_elements_or_the_order_of_their_fields(ws):
    define(ws, linear())
    before = ws.run("f", [{"id": 1, "a": 1, "b": 2}, {"id": 2, "tags": list(range(20))}])
    after = ws.run("f", [{"b": 2, "a": 1, "id": 1}, {"id": 2, "tags": list(range(1, 21))}])
    shown = " ".join(repr(before.compare(after)).split())
    assert shown.startswith("1 of 2 records differs")
    assert "1 dst tags[]" in shown and "the first 15 of 20" in shown

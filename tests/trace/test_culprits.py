"""The records that failed a page are named: when asked for, in the static view and in the explorer."""

import random

import pytest

from tests.support.flows import define, into, linear

SCRIPT = "function preMap(o) {\n  return o.data.map(r => ({ data: { city: r.to.city } }))\n}"


def run_with(ws, bad, count, size, **arguments):
    records = [{"id": n} | ({} if n in bad else {"to": {"city": "Graz"}}) for n in range(count)]
    flow = linear({"pageSize": size}, into("dst", hooks={"preMap": "s.preMap"}))
    return define(ws, flow, SCRIPT).run("f", records, **arguments)


def asked(run):
    return [(each.group, each.text) for each in run._explorer._answers["culprits"]({}).groups]


@pytest.mark.parametrize("seed", range(5))
def test_the_culprits_are_the_bad_records_that_share_a_page_with_a_sound_one(ws, seed):
    pick = random.Random(seed)
    size, bad, calls = pick.randint(2, 6), set(pick.sample(range(30), 8)), []
    run = run_with(ws, bad, 30, size, responses={"dst": lambda record: calls.append(record) or {}})
    sound = {n: sum(each // size == n // size for each in set(range(30)) - bad) for n in sorted(bad)}
    sent = len(calls)
    found = run.culprits()[["page", "trace_key", "location", "held_back"]].values.tolist()
    assert found == [[n // size, str(n), "s:2", others] for n, others in sound.items() if others]
    assert asked(run) and len(calls) == sent


def test_the_views_name_the_record_unasked(ws):
    run, sentence = run_with(ws, {4}, 6, 3), 'Record "4" throws, and failed 2 other records of its page.'
    assert sentence in str(run) and asked(run) == [(0, sentence)]


def test_a_large_run_is_shown_first_and_only_its_first_pages_are_searched(ws):
    run = run_with(ws, set(range(0, 2000, 50)), 2000, 50)
    ((_, text),) = asked(run)
    assert "throw," not in str(run) and text.startswith('Records "0", "50" throw') and "run.culprits()" in text
    assert len(run.culprits()) == 40


def test_a_run_with_no_culprit_has_the_columns_all_the_same(ws):
    run = run_with(ws, {0, 1}, 2, 2)
    assert run.culprits().empty and "held_back" in run.culprits() and not asked(run)

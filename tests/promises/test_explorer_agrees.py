"""On random flows and data, the timeline and the explorer agree with the run's tables and a responder's own log."""

import json
import os
import random
from collections import Counter

import pandas as pd
import pytest

from celigo_nb import Response
from celigo_nb.trace.key_search import ids_led_to
from celigo_nb.trace.record_path import record_path
from tests.support.explorer import JsonAnswers, overview_of
from tests.support.flows import define, into, linear
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
TABS = ("input", "output", "ignored", "errors", "dropped", "logs")


def as_text(value):
    return json.dumps(value, sort_keys=True)


def imports_with_rules(cell):
    """The names of the imports, at any depth, that have a rule which an empty body breaks."""
    if isinstance(cell, dict) and {"successPath", "resourceIdPath"} & cell.get("http", {}).get("response", {}).keys():
        return {cell["name"]}
    inner = cell.values() if isinstance(cell, dict) else cell if isinstance(cell, list) else []
    return {name for each in inner for name in imports_with_rules(each)}


def responder(pick, step, log, has_rules=False):
    """Logs the step, the record and the status that counts. Refusals share a message, and differ in code or line."""

    def respond(record):
        status = pick.choice([200, 200, 200, 200, 503, 503, 422, 500])
        body = pick.choice([{}, {"ok": True, "no": 1}])
        log.append((step, record, 422 if status == 200 and has_rules and not body else status))
        if status == 500 and pick.random() < 0.5:
            raise ValueError("No.")
        if status == 500:
            raise ValueError("No.")
        errors = [{"code": pick.choice("AB"), "message": "No."} for _ in range(pick.randint(1, 2))]
        return Response(status, errors=errors) if status != 200 else body

    return respond


def random_run(ws, seed):
    pick, log = random.Random(seed), []
    flow, sources, imports, lookups = random_flow(pick)
    data = {name: random_records(pick)[:40] for name in sources} | dict.fromkeys(lookups, find_some)
    responses = {name: responder(pick, name, log, name in imports_with_rules(flow)) for name in imports}
    return pick, define(ws, flow, SCRIPT).run("f", data, responses), log


def keys_of(run):
    stages = [run.stage(row.step, row.stage) for row in run.stages.itertuples()]
    tables = [stage.table(tab) for stage in stages for tab in ("input", "output")]
    return sorted({key for table in tables for key in table["trace_key"] if key is not None})


def losses_in_tables(run):
    """Errors that preSavePage makes up, and records that it loses unseen, belong to no record's way."""
    errors = run.errors[run.errors["trace_key"] != "unknown"]
    for row in errors.itertuples():
        yield row.step, row.stage, "failed", ": ".join(filter(None, [row.code, row.message]))
    for outcome, table in [("ignored", run.ignored), ("dropped", run.dropped)]:
        yield from ((r.step, r.stage, outcome, r.reason) for r in table.itertuples() if r.trace_key != "unknown")


def assert_timelines_agree(run, keys, log):
    ways = [record_path(run._state.trace, key, ids_led_to(run._state.trace, key)) for key in keys]
    stops = {(stop.attempt, stop.number): stop for way in ways for stop in way.visits()}.values()
    sent = [stop for stop in stops if stop.was_sent]
    assert Counter((s.step.name, as_text(s.record)) for s in sent) == Counter((s, as_text(r)) for s, r, _ in log)
    accepted = [stop for stop in sent if stop.outcome == "passed" and not stop.messages]
    assert Counter((stop.step.name, as_text(stop.record)) for stop in accepted) == Counter(
        (step, as_text(record)) for step, record, status in log if status == 200
    )
    for attempt, each in enumerate([run, *run.retries]):
        shown = Counter(
            (stop.step.name, stop.stage.name, stop.outcome, message)
            for stop in stops
            if stop.attempt == attempt and stop.outcome in ("failed", "ignored", "dropped") and stop.key != "unknown"
            for message in stop.messages
            if "postSubmit reworded" not in message and message != stop.judgement
        )
        assert shown == Counter(losses_in_tables(each))
    assert all(stop.stage.name == "preSavePage" for stop in stops if stop.outcome == "unknown")


def assert_followed_record_agrees(run, answers, key):
    way, frame = JsonAnswers(run).path({"key": key}), run.trace(key)
    for expression in filter(None, [way["expression"], way["expressionByRow"]]):
        assert eval(expression, {}).equals(frame)
    stops = [line["visit"] for line in way["lines"] if line["visit"]]
    shown = [[stop["step"], stop["stage"], stop["outcome"]] for stop in stops]
    if not any(line["note"] for line in way["lines"]):
        assert shown == frame.iloc[:, :3].to_numpy().tolist()
    for stop in stops[-10:]:
        assert answers.record(stop | {"tab": "output"})["outcome"] == stop["outcome"]
    retries = {line["visit"]["attempt"] for line in way["lines"] if line["visit"]} - {0}
    assert all(f"in automatic retry {attempt}" in str(run.why(key)) for attempt in retries)


def shown_table(answers, **question):
    """The explorer's answer, and what its Python gives with no variable defined, once the two are found alike."""
    table = answers.table({"offset": 0, "limit": 100} | question)
    frame = eval(table["expression"], {})
    assert len(frame) == table["total"]
    for row, values in zip(table["rows"], frame.to_dict("records"), strict=False):
        assert row["key"] == values.get("trace_key")
        for name, (text, kind) in zip(table["columns"], row["cells"], strict=True):
            if kind in ("absent", "null"):
                assert pd.isna(values[name])
            elif not text.endswith("…"):
                assert values[name] == (text if kind == "string" else json.loads(text))
    return table, frame


def assert_groups_agree(run, answers):
    found = answers.errors({})
    errors = eval(found["expression"], {})
    assert errors.equals(run.errors)
    keys = {}
    for row in errors.itertuples():
        keys.setdefault((row.step, row.stage, row.code, row.message, row.location), []).append(row.trace_key)
    assert found["groupCount"] == len(keys)
    for group in found["groups"]:
        step, stage = run._state.trace.slots[group["slot"]]
        expected = keys.pop((step.name, stage.name, group["code"], group["message"], group["location"]))
        table, frame = shown_table(answers, slot=group["slot"], tab="errors", group=group["group"])
        assert (table["total"], list(frame["trace_key"][:5])) == (group["records"], group["keys"])
        # A record that has one error twice is two rows of run.errors, and one of the group.
        assert set(frame["trace_key"]) == set(expected) and Counter(frame["trace_key"]) <= Counter(expected)


def assert_stage_agrees(pick, run, answers, step, stage):
    tables = {}
    for tab in TABS:
        table, tables[tab] = shown_table(answers, slot=stage["slot"], tab=tab)
        assert table["total"] == stage[tab]
        if table["rows"] and table["columns"]:
            sort = {"column": pick.choice(table["columns"]), "descending": pick.random() < 0.5}
            narrowed = {"page": pick.choice([None, 0, 1]), "search": pick.choice(["", "1", "no"]), "sort": sort}
            shown_table(answers, slot=stage["slot"], tab=tab, **narrowed)
    for tab, whole in [("ignored", run.ignored), ("dropped", run.dropped)]:
        here = whole[(whole["step"] == step["name"]) & (whole["stage"] == stage["name"])]
        assert list(tables[tab]["trace_key"]) == list(here["trace_key"])


@pytest.mark.parametrize("seed", range(30 * SCALE))
def test_on_a_random_flow(ws, seed):
    pick, run, log = random_run(ws, seed)
    answers, keys = JsonAnswers(run), keys_of(run)
    assert_timelines_agree(run, keys, log)
    for key in pick.sample(keys, min(len(keys), 4)):
        assert_followed_record_agrees(run, answers, key)
    assert_groups_agree(run, answers)
    stages = [(step, stage) for step in overview_of(run)["steps"] for stage in step["stages"]]
    for step, stage in pick.sample(stages, min(len(stages), 4)):
        assert_stage_agrees(pick, run, answers, step, stage)


@pytest.mark.parametrize("seed", range(10 * SCALE))
def test_records_that_share_a_key_each_end_as_their_own_last_answer(ws, seed):
    pick, log = random.Random(seed), []
    records = [{"id": pick.randrange(6), "serial": serial} for serial in range(30)]
    flow = linear({"pageSize": pick.choice([1, 7, 50])}, into("first"), into("second"))
    run = define(ws, flow).run("f", records, {name: responder(pick, name, log) for name in ("first", "second")})
    assert run.retries
    for key in {record["id"] for record in records}:
        way = run.trace(key)
        shown = [(row.step, row.record, row.outcome) for row in way[way["stage"] == "submit"].itertuples()]
        answered = sorted((each for each in log if each[1]["id"] == key), key=lambda each: each[1]["serial"])
        assert shown == [(step, record, "passed" if status == 200 else "failed") for step, record, status in answered]

"""A capture that is written from a whole run of a random flow agrees, and one change planted in it is found."""

import json
import os
import random

import pytest

from celigo_nb.workspace.run import run_state
from tests.support.flows import define
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records

NAMES = {"transform": "transformTwoDotZero", "mapping": "mapping", "responseTransform": "responseTransformation"}
NAMES |= {hook: f"{hook}Hook" for hook in ("preSavePage", "preMap", "postMap", "postSubmit", "postResponseMap")}


def captured_stages(trace, step):
    """As the platform lists them, for the first page at each."""
    for stage in step.stages:
        name = NAMES.get(stage.name)
        if stage.name in ("filter", "inputFilter"):
            name = "inputFilter" if stage.skips_step else "outputFilter"
        if name and stage.name != "postSubmit" and (sides := first_page(trace, stage)):
            yield {"name": name, "errors": None, **sides}


def first_page(trace, stage):
    events = [
        (event, segment.records())
        for segment in trace.segments
        for event in segment.events()
        if event["slot"] == stage.slot
    ]
    # A failure counts at its stage even if preSavePage later left its error out.
    cleared = (each for each in trace.verdicts("dropped") if each["reason"] == "error-left-out")
    failed = [each for each in (*trace.verdicts("failed"), *cleared) if each["slot"] == stage.slot]
    # Routers can bring a page twice, and a capture has one.
    if not events or len({int(event["page"]) for event, _ in events}) > 1:
        return None
    given, made = [], []
    for event, records in events:
        before, after = (json.loads(records[event[side]]) if event[side] >= 0 else None for side in ("input", "output"))
        errors = [{"code": "failed"}] * any(each["id"] == event["id"] for each in failed)
        given += [{"record": before, "errors": [], "traceKey": None}] * (before is not None)
        if before is not None or after is not None:
            has_failed = errors and (after is None or stage.name in ("preMap", "postMap"))
            made.append({"record": after, "errors": errors * bool(has_failed), "isIgnored": after is None})
    if stage.name == "preSavePage" and failed:
        made.append({"record": None, "errors": [{"code": "failed"}]})
    ids = [int(event["id"]) for event, _ in events if event["input"] >= 0]
    if stage.name == "preSavePage":
        # Its events are in the order of what it returned.
        given = [given[at] for at in sorted(range(len(ids)), key=ids.__getitem__)]
    return {"input": given, "output": made} if len(set(ids)) == len(ids) else None


@pytest.mark.parametrize("seed", range(40 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_our_own_runs_agree_and_a_planted_change_is_found(ws, seed, tmp_path):
    pick = random.Random(seed)
    flow, sources, _, lookups = random_flow(pick)
    for source in flow["pageGenerators"]:
        source["export"] |= {"pageSize": 20, "type": None}
    records = [*random_records(pick)[:6], *({"id": n, "n": n, "g": n} for n in pick.sample(range(15, 60), 6))]
    define(ws, flow, SCRIPT)
    run = ws.run("f", {sources[0]: records} | dict.fromkeys(lookups, find_some), test=True)
    trace = run_state(run).trace
    capture = {step.name: list(captured_stages(trace, step)) for step in trace.plan.steps}

    def verify():
        for name, stages in capture.items():
            (tmp_path / f"{name}.json").write_text(json.dumps({"stages": stages}))
        return ws.verify("f", tmp_path)

    verdict = verify()
    assert verdict.df.empty, repr(verdict)
    agreed = {(row.step, row.stage) for row in verdict.stages.itertuples() if row.result == "agreed"}
    assert verdict.matches == bool(agreed)
    places = [
        (name, stage["name"], wrapper["record"])
        for name, stages in capture.items()
        for stage in stages
        for wrapper in stage["output"]
        if (name, stage["name"]) in agreed and isinstance(wrapper["record"], dict) and not wrapper["errors"]
    ]
    if places:
        step, stage, record = pick.choice(places)
        record["planted"] = seed
        verdict = verify()
        assert not verdict.matches
        found = verdict.df[["step", "stage", "field", "platform"]]
        assert found.to_numpy().tolist() == [[step, stage, "planted", seed]]

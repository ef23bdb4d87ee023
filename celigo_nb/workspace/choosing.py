"""Finds the records that `only=` names, by reading the sources before the run, so that a wrong key sends nothing."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from celigo_nb.data.bindings import Bindings, is_responder
from celigo_nb.data.rereading import rereadable
from celigo_nb.engine.driver import Driver
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.plan.model import CutPages, Exit, Only, Plan, Step, TraceKey, Transform
from celigo_nb.trace.calls import Answerer, Api
from celigo_nb.trace.key_search import ids_led_to, near_keys
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.integrator.api import ScriptApi

_MAX_KEYS_NAMED = 5


def choose_records(
    plan: Plan, bindings: Bindings, api: ScriptApi, answerer: Answerer | None, recorded: Api | None
) -> None:
    """Tells each `Only` stage of the plan which records to pass. `answerer` and `recorded` are a replay's."""
    for step in plan.steps:
        if step.kind == "source" and step.answer == "binding":
            bindings.values[step.id] = rereadable(bindings.values[step.id], f'The data for "{step.name}"')
    trace = _read_keys(deepcopy(plan), bindings, api, deepcopy(answerer), deepcopy(recorded))
    found = {key: ids_led_to(trace, key) for key in plan.only or []}
    if missing := [key for key, ids in found.items() if not ids]:
        raise CeligoError(" ".join(_refusal(trace, missing)))
    chosen = [record_id for ids in found.values() for record_id in ids]
    for stage, tried in zip(_only_stages(plan), _only_stages(trace.plan), strict=True):
        parts = (trace.segments[part].events() for part in trace.segment_index.parts_at([tried.slot]))
        arrived = [events["id"][events["slot"] == tried.slot] for events in parts]
        stage.positions = np.flatnonzero(np.isin(np.concatenate(arrived), chosen)).tolist() if arrived else []


def _only_stages(plan: Plan) -> list[Only]:
    return [stage for _, stage in plan.slots() if isinstance(stage, Only)]


def _read_keys(
    plan: Plan, bindings: Bindings, api: ScriptApi, answerer: Answerer | None, recorded: Api | None
) -> Trace:
    """Runs the sources as far as their records get keys. What a script writes or sends meanwhile goes nowhere."""
    for step in plan.steps:
        if step.kind == "source":
            _end_after_keys(step)
    plan.number_stages()
    store = api.live_store.store
    readers = {name: value for name, value in api.bound.items() if not is_responder(name, store)}
    harmless = replace(api, live_store=LiveStore(store), bound=readers, start_flow=None)
    sources, finders = bindings.sources(plan), bindings.finders(plan)
    driver = Driver(
        plan, sources, {}, finders, api.pool, api.limits, lambda _: None, answerer, api=recorded or harmless
    )
    driver.drive()
    return driver.trace()


def _end_after_keys(source: Step) -> None:
    last = max(at for at, stage in enumerate(source.stages) if isinstance(stage, Only | Transform | TraceKey))
    source.stages[last + 1 :] = [stage for stage in source.stages if isinstance(stage, CutPages | Exit)]
    source.exit.next = None


def _refusal(trace: Trace, missing: list[str]) -> Iterator[str]:
    for key in missing[:_MAX_KEYS_NAMED]:
        yield f'No record has the trace key "{key}".'
        if not trace.private_slots and (near := near_keys(trace, key)):
            yield "Near it: " + ", ".join(f'"{each}"' for each in near) + "."
    if len(missing) > _MAX_KEYS_NAMED:
        yield f"{len(missing) - _MAX_KEYS_NAMED:,} more keys are missing too."
    if failure := trace.source_failure:
        yield f'"{trace.plan.steps[failure.step].name}" failed before its end: {failure.message.rstrip(".")}.'
    elif trace.status != "completed":
        yield "Reading failed before its end: run without only= to see why."
    yield "Nothing was sent."

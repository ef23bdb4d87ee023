"""Runs one record of an earlier run again, from a step that it reached."""

from dataclasses import replace
from typing import Any

from celigo_nb.data.bindings import Bindings, with_stand_ins
from celigo_nb.data.sources import ParsedFile, ParsedFiles
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.plan.model import Read
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.trace.arrivals import Arrival, arrivals_of, visits_with_key
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.retries.after_run import repeated_options
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.running import run_flow
from celigo_nb.workspace.state import WorkspaceState


def rerun(run: RunState, key: str, start: str | None, index: int | None, responses: Any) -> RunState:
    """See `Run.rerun`."""
    trace, plan = run.trace, run.trace.plan
    if run.kept is None:
        raise CeligoError("This run is not of one of a workspace's flows. To run it again, run its cell again.")
    if not isinstance(state := run.workspace(), WorkspaceState):
        raise CeligoError("This run's workspace is gone, so its records cannot run again.")
    arrivals = _chosen(trace, key, start, index)
    step, flow = arrivals[0].step, state.store.find("flows", plan.flow_id)
    bindings = Bindings(*resolved(flow, state.store), None, None)
    data, stand_ins = bindings.still_known(run.kept.data), bindings.still_known(run.kept.stand_ins)
    options = replace(repeated_options(plan), starts={}, only=None, test=plan.test, partial=True, trial=not responses)
    if step.kind == "source" and not step.stands_in:
        data, options = _from_source(trace, key, arrivals, data, replace(options, sources=[step.id]))
    else:
        target = plan.steps[step.successors[0]] if step.stands_in else step
        is_private = trace.gets_private_records(target)
        records = [record for each in arrivals for record in each.records()]
        # An id outlasts a new name, but only the name tells apart two uses of one import.
        is_shared = sum(each.id == target.id for each in plan.steps) > 1
        given = ParsedFiles([ParsedFile(None, records)], is_private)
        options = replace(options, starts={target.name if is_shared else target.id: given})
    return run_flow(state, flow, data, with_stand_ins(responses, stand_ins), options, plan.key_field)


def _chosen(trace: Trace, key: str, start: str | None, index: int | None) -> list[Arrival]:
    every = arrivals_of(trace, key)
    step = every[0].step if start is None else trace.step(start)
    if not (arrivals := [each for each in every if each.step is step]):
        reached = ", ".join(dict.fromkeys(f'"{each.step.name}"' for each in every))
        raise CeligoError(f'The record did not reach "{step.name}". It reached {reached}.')
    if index is None:
        return arrivals
    if not isinstance(index, int) or not 0 <= index < len(arrivals):
        raise CeligoError(f'index is from 0 to {len(arrivals) - 1} for this key at "{step.name}", not {index!r:.60}.')
    return [arrivals[index]]


def _from_source(
    trace: Trace, key: str, arrivals: list[Arrival], data: dict[str, Any], options: RunOptions
) -> tuple[dict[str, Any], RunOptions]:
    step = arrivals[0].step
    number = trace.plan.steps.index(step)
    records = [each.records() for each in arrivals]
    read = next(stage.slot for stage in step.stages if isinstance(stage, Read))
    # A mock is read whole, and a webhook takes whole requests, so there the record is picked out by its key.
    if step.answer == "mock":
        return data, replace(options, only=[key])
    if number in trace.requests:
        files = [ParsedFile(None, trace.requests[number].bodies(trace.tallies[read]["input"]))]
        options = replace(options, only=[key])
    else:
        files = [ParsedFile(_file_meta(trace, number, read, arrivals[0]), [row for rows in records for row in rows])]
    return data | {step.id: ParsedFiles(files, step.private_mock)}, options


def _file_meta(trace: Trace, source: int, read: int, arrival: Arrival) -> dict[str, Any] | None:
    """That of the file which the source was reading when the record arrived."""
    if not (files := [each for each in trace.files_read if each.step == source]):
        return None
    table, first = StageTable(trace, Query(read, "input")), arrival.visits[0]
    if first.stage.slot != read:
        # A group has no row of its own at the read, but the row whose key it has does.
        first = next(each for each in visits_with_key(trace, first.key) if each.stage.slot == read)
    row = table.row_number(first.part, first.position)
    return [each.meta for each in files if each.start <= row][-1]

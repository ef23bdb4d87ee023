"""The explorer's `overview` trait: steps, counts and findings. It is saved with the notebook, so it has no rows."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from celigo_nb.display.calls import first_call
from celigo_nb.display.explorer.stage_notes import stage_notes
from celigo_nb.display.summary import remarks, step_remark, totals
from celigo_nb.flows.findings import Finding
from celigo_nb.flows.plan.model import Plan, Route, Step, script_of
from celigo_nb.trace.findings import stage_findings
from celigo_nb.trace.trace import Trace

_TABS = {
    "presavepage-returned-array": "dropped",
    "unrouted-records": "dropped",
    "bare-record-returned": "ignored",
    "data-and-errors": "errors",
    "error-after-write": "errors",
    "source-request-fails": "output",
    "mock-used": "output",
    "snap-documents-unread": "dropped",
    "snap-plain-object": "output",
}


def run_overview(trace: Trace) -> dict[str, Any]:
    call = first_call(trace)
    return {
        "flow": trace.plan.flow,
        "status": trace.status,
        "totals": totals(trace),
        "remarks": remarks(trace),
        "steps": [_step(trace, number, step) for number, step in enumerate(trace.plan.steps)],
        "findings": _findings(trace.plan, stage_findings(trace)),
        "call": call and call._asdict(),
    }


def flow_overview(plan: Plan, findings: Iterable[tuple[int, Finding]]) -> dict[str, Any]:
    overview = run_overview(Trace(plan))
    for step, shown in zip(plan.steps, overview["steps"], strict=True):
        if step.kind != "router":
            hooks = [stage.name for stage in step.stages if script_of(stage)]
            shown["remark"] = ", ".join([shown["remark"]] * (step.answer == "mock") + hooks)
    return overview | {"status": None, "totals": [], "findings": _findings(plan, findings)}


def _findings(plan: Plan, findings: Iterable[tuple[int, Finding]]) -> list[dict[str, Any]]:
    numbers = {step.name: number for number, step in enumerate(plan.steps)}
    return [
        finding._asdict() | {"step": numbers[finding.step], "slot": slot, "tab": _TABS.get(finding.code, "input")}
        for slot, finding in findings
    ]


def _step(trace: Trace, number: int, step: Step) -> dict[str, Any]:
    logged = trace.state.get("logged", {})
    counts = trace.step_totals(number)
    return {
        "name": step.name,
        "kind": step.kind,
        "remark": step_remark(step),
        "counts": {name: counts[name] for name in ("success", "ignored", "errors")}
        | {"dropped": sum(trace.tallies[stage.slot]["dropped"] for stage in step.stages)},
        "stages": [
            {"slot": stage.slot, "name": stage.name, "logs": logged.get(str(stage.slot), 0)}
            | _account(trace.tallies[stage.slot])
            | {"notes": stage_notes(stage, trace.tallies[stage.slot])}
            for stage in trace.shown_stages(step)
        ],
        "edges": _edges(trace, step),
    }


def _account(tally: Counter[str | int]) -> dict[str, int]:
    return {name: tally[name] for name in ("input", "added", "output", "ignored", "dropped")} | {
        "errors": tally["failed"]
    }


def _edges(trace: Trace, step: Step) -> list[dict[str, Any]]:
    if isinstance(route := step.stages[0], Route):
        taken = trace.tallies[route.slot]
        return [{"to": each.next, "branch": each.name, "records": taken[n]} for n, each in enumerate(route.branches)]
    records = trace.tallies[step.exit.slot]["output"]
    return [{"to": target, "branch": None, "records": records} for target in step.successors]

"""Finds the router that a lab works on, or makes room for one in a linear flow."""

from dataclasses import dataclass

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.entries import steps_in
from celigo_nb.flows.documents.model import Document, branch_name
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan.model import Step
from celigo_nb.trace.trace import Trace, step_named

_NEW_ROUTER, _CATCH_ALL = "router", "Everything else"
_END = "the end of the flow"


@dataclass(frozen=True)
class LabRouter:
    """The router that a lab edits, and what it did in the run."""

    flow: Document
    """With the router in it, even if the workspace's flow has none yet."""
    position: int
    """Among the flow's routers."""
    name: str
    slot: int
    """The stage of the run whose input is the records to route."""
    new_before: str | None
    """For a new router, the step that it goes before."""
    taken_in_run: dict[int, int]
    """Records by branch position, for the branches that the run had."""
    unrouted_in_run: int = 0
    failed_in_run: int = 0


def find_router(trace: Trace, ran: Store, now: Store, name: str | None) -> LabRouter:
    """The router called `name`, from the flow as it is `now`, so that applying undoes no edit made since the run."""
    if not trace.plan.is_flow:
        raise CeligoError("This run is of one step or script, and has no flow to route. Give the run of a flow.")
    then, flow = (store.get("flows", trace.plan.flow_id) or {} for store in (ran, now))
    if flow.get("_abstractFlowId"):
        raise CeligoError(
            f'"{trace.plan.flow}" is an instance, with no routers of its own for the lab to edit. '
            "Change its overrides, or its abstract flow."
        )
    router = _existing_router(trace, then, flow, name) if then.get("routers") else _new_router(trace, flow, name)
    if router is None:
        raise CeligoError(f'The steps of "{trace.plan.flow}" have changed since this run. Run the flow again.')
    if (step := trace.slots[router.slot][0]).idle:
        raise CeligoError(f'This run started at "{trace.plan.starts[0].name}", so no record reached "{step.name}".')
    return router


def branch_names(router: Document) -> list[str]:
    return [branch_name(each.get("name"), at) for at, each in enumerate(router.get("branches") or [])]


def _existing_router(trace: Trace, then: Document, flow: Document, name: str | None) -> LabRouter | None:
    ran = {router["id"]: router for router in then["routers"]}
    routers = [step for step in trace.plan.steps if step.kind == "router"]
    reached = [step for step in routers if not step.idle] or routers
    deciding = [step for step in reached if ran[step.id].get("routeRecordsTo")] or reached
    if name is None and len(deciding) > 1:
        names = ", ".join(step.name for step in deciding)
        raise CeligoError(f"The flow has {len(deciding)} routers, so name one: {names}.")
    step = deciding[0] if name is None else _router_named(trace, then, routers, name)
    position = next((at for at, each in enumerate(flow.get("routers") or []) if each["id"] == step.id), None)
    if position is None:
        return None
    slot, before, after = step.first_stage.slot, branch_names(ran[step.id]), branch_names(flow["routers"][position])
    tally = trace.tallies[slot]
    taken = {
        at: tally[at if before == after else before.index(each)] for at, each in enumerate(after) if each in before
    }
    # The other drops are of branches with no steps, whose events count as taken.
    lost = sum(each["slot"] == slot and each["reason"] != "branch-without-steps" for each in trace.verdicts("dropped"))
    return LabRouter(flow, position, step.name, slot, None, taken, lost, tally["failed"])


def _router_named(trace: Trace, flow: Document, routers: list[Step], name: str) -> Step:
    """A step stands for the router that leads to it, so the line that made a router opens it once it is applied."""
    step = step_named([*routers, *trace.plan.steps], name, "router or step")
    if step.kind == "router":
        return step
    owners = (
        router["id"]
        for router in flow["routers"]
        for branch in router.get("branches") or []
        if any(entry.step_id == step.id for entry in steps_in(branch))
    )
    # A source is in no branch, and leads to the first router.
    owner = next(owners, flow["routers"][0]["id"])
    return next(each for each in routers if each.id == owner)


def _added_router(flow: Document, earlier_steps: list[Step], slot: int) -> LabRouter | None:
    """The router that the flow has gained since a run without one, if it stands just after `earlier_steps`."""
    routers, position = flow["routers"], 0
    if earlier_steps:
        first, *others = routers[0].get("branches") or [{}]
        ids = [entry.step_id for entry in steps_in(first)]
        decides = others or first.get("inputFilter") or routers[0].get("routeRecordsUsing") == "script"
        following = [at for at, each in enumerate(routers) if each["id"] == first.get("nextRouterId")]
        if decides or not following or ids != [each.id for each in earlier_steps]:
            return None
        position = following[0]
    return LabRouter(flow, position, routers[position].get("name") or routers[position]["id"], slot, None, {})


def _router_after_source(trace: Trace, flow: Document, name: str | None) -> LabRouter | None:
    """In a flow that is a source alone, a new router gets what left the source."""
    source, *others = (step for step in trace.plan.steps if not step.idle)
    if name not in (None, source.name, source.id):
        raise CeligoError(f'The flow has no router and no step "{name}". Leave out the name to add its first router.')
    if others:
        raise CeligoError("The flow has several sources and no step at which they meet. Add an import to route before.")
    if flow.get("routers"):
        return _added_router(flow, [], source.exit.slot)
    if steps_in(flow):
        return None
    router = {"id": _NEW_ROUTER, "branches": [{"name": _CATCH_ALL, "pageProcessors": []}]}
    rest, slot = {key: value for key, value in flow.items() if key != "pageProcessors"}, source.exit.slot
    return LabRouter(rest | {"routers": [router]}, 0, _NEW_ROUTER, slot, _END, {0: trace.tallies[slot]["input"]})


def _new_router(trace: Trace, flow: Document, name: str | None) -> LabRouter | None:
    steps = [step for step in trace.plan.steps if step.kind != "source"]
    if not steps:
        return _router_after_source(trace, flow, name)
    first = next(step for step in steps if not step.idle)
    step = first if name is None else step_named(steps, name, "router, and no import or lookup")
    legacy = [{"type": "import", "_importId": flow["_importId"]}] if flow.get("_importId") else []
    at, entries = steps.index(step), flow.get("pageProcessors") or legacy
    ids = [each.get("_importId") or each.get("_exportId") for each in entries]
    if flow.get("routers"):
        return _added_router(flow, steps[:at], step.first_stage.slot)
    if ids[: at + 1] != [each.id for each in steps[: at + 1]]:
        return None
    routers: list[Document] = [{"id": _NEW_ROUTER, "branches": [{"name": _CATCH_ALL, "pageProcessors": entries[at:]}]}]
    if at:
        # A flow with routers has no steps outside them.
        routers.insert(0, {"id": "start", "branches": [{"pageProcessors": entries[:at], "nextRouterId": _NEW_ROUTER}]})
    rest = {key: value for key, value in flow.items() if key not in ("pageProcessors", "_importId")}
    slot = step.first_stage.slot
    reached = trace.tallies[slot]["input"]
    return LabRouter(rest | {"routers": routers}, len(routers) - 1, _NEW_ROUTER, slot, step.name, {0: reached})

"""Plans a router, and puts a flow's routers in the order that records reach them."""

from collections import Counter

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.filters import plan_rules
from celigo_nb.flows.plan.model import Branch, Route, Rules, Step
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import exit_stage, is_set


def walking_order(routers: list[model.Router]) -> list[int]:
    """From the first router, each after all that lead to it; those that nothing reaches come last."""
    numbers = {router.id: number for number, router in enumerate(routers)}
    leads_to = [
        [numbers[branch.next_router_id] for branch in router.branches or [] if branch.next_router_id]
        for router in routers
    ]
    reached, frontier = {0}, [0]
    while frontier:
        new = set(leads_to[frontier.pop()]) - reached
        reached |= new
        frontier += new
    waiting = Counter(target for number in reached for target in leads_to[number])
    order, ready = [], [0]
    while ready:
        order.append(number := ready.pop())
        for target in reversed(leads_to[number]):
            waiting[target] -= 1
            if not waiting[target]:
                ready.append(target)
    return order + [number for number in range(len(routers)) if number not in reached]


def plan_router(scope: FlowScope, router: model.Router, place: Place) -> Step:
    if not router.branches:
        raise DocumentError("A router needs at least one branch.", place, "invalid_flow_router_branch")
    script = None
    if router.route_records_using == "script":
        if not router.script or not router.script.wired:
            raise DocumentError("A router that routes by script needs a script.", place, "invalid_flow_router_config")
        script = scope.call("branching", router.script, None, place.at("script"))
        if any(branch.rules for branch in router.branches):
            scope.note("routing-unused", field="A branch's inputFilter", using="input_filters")
    elif router.script and router.script.wired:
        scope.note("routing-unused", field="The router's script", using="script")
    branches = []
    for number, branch in enumerate(router.branches):
        name = model.branch_name(branch.name, number)
        rules = None if script else _rules(scope, router, number, name, place.at("branches", number, "inputFilter"))
        branches.append(Branch(name=name, rules=rules))
    route = Route(
        name="route",
        error_source=HOOK_POINTS["branching"].error_source if script else "input_filter",
        script=script,
        branches=branches,
        all_matching=router.route_records_to == "all_matching_branches",
    )
    return Step(
        id=str(router.id),
        name=router.name or str(router.id),
        kind="router",
        stages=[route, exit_stage()],
        variables=scope.variables(None),
    )


def _rules(scope: FlowScope, router: model.Router, number: int, name: str, place: Place) -> Rules | None:
    branch = (router.branches or [])[number]
    if not (rules := branch.rules) and not is_set(branch.input_filter):
        return None
    if not router.route_records_using:
        scope.note("branch-filter-unused", number, branch_name=name)
    elif not rules:
        scope.note("branch-filter-wrapped", number, branch_name=name)
    else:
        return Rules(rules=plan_rules(rules, place, scope.inspector.problem_in))
    return None

"""The static view of a flow that has just been defined."""

from celigo_nb.plan.model import Plan, Route, Step
from celigo_nb.results.findings import noted
from celigo_nb.views.blocks import Cell, View
from celigo_nb.views.run import add_findings


def flow_view(plan: Plan) -> View:
    view = View()
    view.line("Flow", Cell(plan.flow, "strong"))
    # Nothing is bound until the flow runs.
    add_findings(view, (noted(plan, note) for note in plan.notes if note.code != "lookup-unbound"))
    rows = [
        [
            Cell(step.name, "strong"),
            step.kind,
            " → ".join(stage.name for stage in step.shown_stages),
            _onward(plan, step),
        ]
        for step in plan.steps
    ]
    view.table(["Step", "Kind", "Stages", "Then"], rows)
    return view


def _onward(plan: Plan, step: Step) -> str:
    def name(target: int | None, otherwise: str) -> str:
        return otherwise if target is None else plan.steps[target].name

    if isinstance(route := step.stages[0], Route):
        return "; ".join(f"{branch.name}: {name(branch.next, 'discarded')}" for branch in route.branches)
    return name(step.exit.next, "")

"""The view of a flow that has just been defined."""

from typing import Any

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.bundle import mime_bundle
from celigo_nb.display.explorer.overview import flow_overview
from celigo_nb.display.findings import add_findings
from celigo_nb.flows.findings import Finding
from celigo_nb.flows.plan.model import Plan, Route, Step
from celigo_nb.trace.findings import noted


class FlowOutline:
    """In a notebook, the flow's diagram."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        # Nothing is bound until the flow runs.
        self._findings = [noted(plan, note) for note in plan.notes if note.code != "lookup-unbound"]
        self._view = _static_view(plan, [finding for _, finding in self._findings])

    def __repr__(self) -> str:
        return self._view.text()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return mime_bundle(self._view, self._diagram)

    def _diagram(self) -> Any:
        # Only a notebook pays for importing anywidget.
        from celigo_nb.display.explorer.widget import Explorer

        return Explorer(flow_overview(self._plan, self._findings), {})


def _static_view(plan: Plan, findings: list[Finding]) -> View:
    view = View()
    view.line("Flow", Cell(plan.flow, "strong"))
    add_findings(view, findings)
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

"""Plans a run whose data enters in mid-flow. A stand-in source reads that data, and leads straight to the step."""

from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.plan.model import CutPages, Read, Step
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import exit_stage, only_stage

STAND_IN_NAME = "given data"


def stand_in_id(position: int) -> str:
    """The id of the stand-in source for the start at this position of `RunOptions.starts`."""
    return f"start {position + 1}"


def add_stand_ins(scope: FlowScope) -> None:
    """Follows the flow's own sources, the first of which sets the size of a page."""
    page_size = next(stage.page_size for stage in scope.steps[0].stages if isinstance(stage, Read))
    for position, _ in enumerate(scope.run_options.starts):
        stages = [
            Read(name="read", error_source="application", page_size=page_size),
            *only_stage(scope),
            CutPages(name="paging", error_source=None, joined=True, page_size=page_size, holds_errors=False),
            exit_stage(),
        ]
        name = f"{STAND_IN_NAME} {position + 1}" if position else STAND_IN_NAME
        step = Step(id=stand_in_id(position), name=name, kind="source", stages=stages, variables={}, stands_in=True)
        step.answer, step.max_rows = "binding", page_size if scope.run_options.test else None
        scope.steps.append(step)


def connect_stand_ins(scope: FlowScope) -> None:
    """Leads each to its step, and makes idle the steps that no record can then reach."""
    steps = scope.steps
    reached = {number for number, step in enumerate(steps) if step.stands_in}
    for number, name in zip(sorted(reached), scope.run_options.starts, strict=True):
        steps[number].exit.next = _number_of(steps, name)
    for number, step in enumerate(steps):
        if number in reached:
            reached.update(step.successors)
        else:
            step.idle = True
            if step.kind == "source":
                step.answer, step.mock_records = None, []
    scope.notes[:] = [note for note in scope.notes if note.step in reached]


def _number_of(steps: list[Step], name: str) -> int:
    later = {number: step for number, step in enumerate(steps) if step.kind != "source"}
    named = [number for number, step in later.items() if step.name == name]
    if found := named or [number for number, step in later.items() if step.id == name]:
        return found[0]
    known = (step.name for step in steps if not step.stands_in)
    raise CeligoError(f'The flow has no step or router "{name}" to start at. {suggest(name, known)}')

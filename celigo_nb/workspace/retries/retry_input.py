"""Gives failed records to the engine again, each at the step that failed it: see engine/pipeline/reentry.ts."""

import json
from dataclasses import dataclass, field

from celigo_nb.data.sources import EncodedSource, Source
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import CutPages, Group, Only, Plan, Read, Retry, Step
from celigo_nb.workspace.retries.failures import Failure, path_to_many, step_refs
from celigo_nb.workspace.retries.selection import ChosenFailure


@dataclass
class RetryInput:
    chosen: list[ChosenFailure]
    summary: Retry
    resent: set[int]
    """The ids of the errors that needed `resend=True`."""
    in_order: list[ChosenFailure] = field(default_factory=list)
    """`chosen`, as `sources` gave them to the engine."""

    def sources(self, plan: Plan) -> dict[int, Source]:
        """Makes the plan a retry's, and gives the rows to run it on."""
        plan.retry = self.summary
        numbers = {place: number for number, place in enumerate(step_refs(plan))}
        rows = []
        for _, failure, _ in self.chosen:
            if (number := numbers.get(failure.place)) is None:
                raise CeligoError(
                    f'The flow no longer has the step "{failure.step}". If you renamed it, give it that name again '
                    "for the retry. Otherwise run the flow on the retry_data of open_errors(), and resolve them."
                )
            step = plan.steps[number]
            rows.append((number, _first_stage(step, failure), failure.key, *_record(step, failure)))
        order = sorted(range(len(rows)), key=lambda at: rows[at][:2])
        self.in_order = [self.chosen[at] for at in order]
        # The run ends when its last source does.
        last = max(number for number, step in enumerate(plan.steps) if step.kind == "source")
        return {last: EncodedSource([json.dumps(rows[at]).encode() for at in order])}


def _first_stage(step: Step, failure: Failure) -> int:
    if step.kind != "source":
        return 0
    if failure.paged:
        return next(at for at, stage in enumerate(step.stages) if isinstance(stage, CutPages))
    return 1 + max(at for at, stage in enumerate(step.stages) if isinstance(stage, Read | Group | Only))


def _record(step: Step, failure: Failure) -> tuple[str | None, list[tuple[int | None, str | None]] | None]:
    """The record and, if only some of its children failed, those by position."""
    children = {error.child: error.data for error in failure.errors}
    if None in children:
        return children[None], None
    if path_to_many(step) != failure.path:
        raise CeligoError(
            f'The one-to-many setting of "{step.name}" has changed since its children failed. Run the flow again.'
        )
    return failure.parent, sorted(children.items(), key=lambda each: each[0] or 0)

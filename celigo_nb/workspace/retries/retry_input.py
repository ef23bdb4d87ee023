"""Gives failed records to the engine again, each at the step that failed it: see engine/pipeline/reader.ts."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from celigo_nb.data.encode import dump_json, parse_json
from celigo_nb.data.sources import EncodedSource, Source
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import CutPages, Group, Only, Plan, Read, Retry, Step
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.workspace.retries.failures import Failure, StepRef, path_to_many, step_refs
from celigo_nb.workspace.retries.selection import ChosenFailure


class RetryRecord(NamedTuple):
    """A record, and where it goes back in."""

    place: StepRef
    step: str
    paged: bool
    batch: int
    """Records of different batches never share a page."""
    key: str | None
    record: str | None
    children: list[tuple[int | None, str | None]] | None
    """If only some of its children failed, those by position."""
    path: list[str] | None

    @classmethod
    def of(cls, failure: Failure, batch: int = 0) -> "RetryRecord":
        where = failure.place, failure.step, failure.paged, batch, failure.key
        children = {error.child: error.data for error in failure.errors}
        if None in children:
            return cls(*where, children[None], None, None)
        return cls(*where, failure.parent, sorted(children.items(), key=lambda each: each[0] or 0), failure.path)


@dataclass
class RetryInput:
    records: list[RetryRecord]
    summary: Retry
    chosen: list[ChosenFailure] = field(default_factory=list)
    """The open errors of each record. A replayed case has none."""
    resent: set[int] = field(default_factory=set)
    """The ids of the errors that needed `resend=True`."""
    left_out: list[ChosenFailure] = field(default_factory=list)
    """The pulled errors that were chosen too, and cannot be retried."""
    in_order: list[ChosenFailure] = field(default_factory=list)
    """`chosen`, as `sources` gave them to the engine."""

    def sources(self, plan: Plan) -> dict[int, Source]:
        """Makes the plan a retry's, and gives the rows to run it on."""
        plan.retry = self.summary
        is_private = any(each.job.private for each in self.chosen)
        for step in plan.steps:
            step.private_mock |= is_private and step.kind == "source"
        numbers = {place: number for number, place in enumerate(step_refs(plan))}
        rows = []
        for each in self.records:
            if (number := numbers.get(each.place)) is None:
                raise CeligoError(
                    f'The flow no longer has the step "{each.step}". If you renamed it, give it that name again '
                    "for the retry. Otherwise run the flow on the retry_data of open_errors(), and resolve them."
                )
            step = plan.steps[number]
            if each.children and path_to_many(step) != each.path:
                raise CeligoError(
                    f'The one-to-many setting of "{step.name}" has changed since its children failed. '
                    "Run the flow again."
                )
            rows.append((number, _first_stage(step, each), each.batch, each.key, each.record, each.children))
        order = sorted(range(len(rows)), key=lambda at: rows[at][:3])
        self.in_order = [self.chosen[at] for at in order] if self.chosen else []
        # The run ends when its last source does.
        last = max(number for number, step in enumerate(plan.steps) if step.kind == "source")
        return {last: EncodedSource([json.dumps(rows[at]).encode() for at in order])}

    def packed(self) -> StoredBytes:
        return StoredBytes.compressed(dump_json(self.records))


def unpacked_records(packed: StoredBytes) -> list[RetryRecord]:
    return msgspec.convert(parse_json(packed.decompressed()), list[RetryRecord])


def _first_stage(step: Step, record: RetryRecord) -> int:
    if step.kind != "source":
        return 0
    if record.paged:
        return next(at for at, stage in enumerate(step.stages) if isinstance(stage, CutPages))
    return 1 + max(at for at, stage in enumerate(step.stages) if isinstance(stage, Read | Group | Only))

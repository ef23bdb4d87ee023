"""A run's inputs and results, in the terms that a case keeps them in."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from celigo_nb.flows.plan.model import FileFilter, PostAggregate, PreParse, Read
from celigo_nb.trace.comparison import Identity, RunOutcomes, listed
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import UNKNOWN_KEY, Trace
from celigo_nb.workspace.cases.file import RecordResult, Results
from celigo_nb.workspace.cases.secrecy import SecretDigester, digest


def _inputs(trace: Trace, number: int) -> list[Any]:
    """The records that a source read or, of a webhook, the requests that they came in."""
    read = next(stage for stage in trace.plan.steps[number].stages if isinstance(stage, Read))
    if number in trace.requests:
        return trace.requests[number].bodies(trace.tallies[read.slot]["input"])
    return list(RecordSequence(trace, Selection(read.slot, "input")))


class CaseResults:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        steps = trace.plan.steps
        self.inputs = {step.name: _inputs(trace, number) for number, step in enumerate(steps) if step.kind == "source"}
        self.counts = trace.counts()
        self._errors: dict[tuple[int, str], list[dict[str, Any]]] = defaultdict(list)
        for verdict in trace.verdicts("failed"):
            name = trace.slots[verdict["slot"]][0].name
            self._errors[verdict["id"], name] += [error | {"slot": verdict["slot"]} for error in verdict["errors"]]
        self.results = list(self._results())
        """Each with its errors in full."""
        self.digester = SecretDigester(trace.plan)
        self._private_senders = {step.name for step in steps if trace.gets_private_records(step)}

    def _results(self) -> Iterator[tuple[RecordResult, list[dict[str, Any]]]]:
        results = RunOutcomes(self._trace)
        # Records that lost their key still send something, and are told apart by their order.
        keyless = {each for step in results.steps.values() for each in step.reached if each >= 0} - {
            *results.ids.values()
        }
        ids = results.ids | {Identity(UNKNOWN_KEY, "record", n): each for n, each in enumerate(sorted(keyless))}
        # A replay starts from parsed records, so the files that they came in are no part of it.
        uploads, source_files = self._ids_at(PostAggregate), self._ids_at(FileFilter, PreParse)
        for identity, record_id in ids.items():
            if record_id in source_files:
                continue
            # An upload goes by its file's name, which often holds the time.
            key, kind, repeat = ("upload", "file", 0) if record_id in uploads else identity
            for name, step in results.steps.items():
                if record_id in step.reached:
                    errors = self._errors.get((record_id, name), [])
                    result = RecordResult(
                        key=key,
                        kind=kind,
                        repeat=repeat,
                        step=name,
                        outcome=listed(step.verdicts.get(record_id, ["passed"])),
                        branch=listed(step.branches[record_id]) if record_id in step.branches else None,
                        sent=[json.loads(text) for text in step.sent.get(record_id, [])],
                        errors=[f"{error['code']}: {error['message']}" for error in errors],
                    )
                    yield result, errors

    def _ids_at(self, *kinds: type) -> set[int]:
        slots = [stage.slot for _, stage in self._trace.slots if isinstance(stage, kinds)]
        parts = (self._trace.segments[part].events() for part in self._trace.segment_index.parts_at(slots))
        return {each for events in parts for each in events["id"][np.isin(events["slot"], slots)].tolist()}

    def digested(self, result: RecordResult, errors: list[dict[str, Any]]) -> RecordResult:
        """With digests for credentials, and for all that may be from a private mock."""
        digest_sent = digest if result.step in self._private_senders else self.digester.value
        return replace(
            result,
            key=self.digester.key(result.key),
            sent=[digest_sent(record) for record in result.sent],
            errors=[
                digest(text) if error["slot"] in self._trace.private_slots else self.digester.value(text)
                for text, error in zip(result.errors, errors, strict=True)
            ],
        )

    def expected(self) -> Results:
        return Results(status=self._trace.status, counts=self.counts, records=[self.digested(*f) for f in self.results])

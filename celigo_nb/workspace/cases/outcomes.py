"""A run's inputs and results, in the terms that a case keeps them in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from celigo_nb.data.encode import parse_json
from celigo_nb.flows.plan.model import FileFilter, PostAggregate, PreParse, Read
from celigo_nb.trace.comparison import Identity, RunOutcomes, listed
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import UNKNOWN_KEY, Trace
from celigo_nb.workspace.cases.file import RecordResult, Results
from celigo_nb.workspace.cases.secrecy import SecretDigester, digest

Found = tuple[RecordResult, list[dict[str, Any]]]
"""A result, with its errors in full."""


def inputs_of(trace: Trace, number: int) -> list[Any]:
    """The records that a source read or, of a webhook, the requests that they came in."""
    read = next(stage for stage in trace.plan.steps[number].stages if isinstance(stage, Read))
    if number in trace.requests:
        return trace.requests[number].bodies(trace.tallies[read.slot]["input"])
    return list(RecordSequence(trace, Selection(read.slot, "input")))


class CaseResults:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        steps = trace.plan.steps
        self.counts = trace.counts()
        self._errors: dict[tuple[int, str], list[dict[str, Any]]] = defaultdict(list)
        for part in trace.parts_with_outcome("failed"):
            for verdict in trace.segments[part].opened_details().failures:
                name = trace.slots[verdict.slot][0].name
                self._errors[verdict.id, name] += [error | {"slot": verdict.slot} for error in verdict.errors]
        self.results = list(self._results())
        self.digester = SecretDigester(trace.plan)
        self._private_senders = {step.name for step in steps if trace.gets_private_records(step)}

    def _results(self) -> Iterator[Found]:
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
                    result = RecordResult(key=key, kind=kind, repeat=repeat, step=name, outcome="passed")
                    if record_id in step.verdicts:
                        result.outcome = listed(step.verdicts[record_id])
                    if record_id in step.branches:
                        result.branch = listed(step.branches[record_id])
                    if record_id in step.sent:
                        result.sent = list(map(parse_json, step.sent[record_id]))
                    if errors := self._errors.get((record_id, name), []):
                        result.errors = [f"{error['code']}: {error['message']}" for error in errors]
                    yield result, errors

    def _ids_at(self, *kinds: type) -> set[int]:
        slots = [stage.slot for _, stage in self._trace.slots if isinstance(stage, kinds)]
        parts = (self._trace.segments[part].events() for part in self._trace.segment_index.parts_at(slots))
        return {each for events in parts for each in events["id"][np.isin(events["slot"], slots)].tolist()}

    def digested(self, results: list[Found]) -> list[RecordResult]:
        """With digests for credentials, and for all that may be from a private mock."""
        digester, private_slots = self.digester, self._trace.private_slots
        keys = digester.keys(result.key for result, _ in results)
        shown = [replace(result, key=keys[result.key]) for result, _ in results]
        senders = [each for each in shown if each.sent and each.step not in self._private_senders]
        for each, sent in zip(senders, digester.values([each.sent for each in senders]), strict=True):
            each.sent = sent
        for each in shown:
            if each.step in self._private_senders:
                each.sent = list(map(digest, each.sent))
        failed = [(each, errors) for each, (_, errors) in zip(shown, results, strict=True) if errors]
        for (each, errors), texts in zip(failed, digester.values([each.errors for each, _ in failed]), strict=True):
            own = zip(errors, each.errors, texts, strict=True)
            each.errors = [digest(whole) if error["slot"] in private_slots else text for error, whole, text in own]
        return shown

    def expected(self) -> Results:
        return Results(status=self._trace.status, counts=self.counts, records=self.digested(self.results))

"""Builds the trace of a script step from its journal, so that every input record is accounted for."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

from celigo_nb.data.bindings import check_key
from celigo_nb.data.keys import key_of
from celigo_nb.data.sources import Source, is_from_private_mock
from celigo_nb.display.blocks import counted
from celigo_nb.flows.plan.model import Exit, ForeignScript, Plan, Read, Stage, Step, StepKind
from celigo_nb.platforms.journal import Journal, Line
from celigo_nb.platforms.recorder import Recorder, RecordRef
from celigo_nb.trace.tables import MAX_LOG_LINES
from celigo_nb.trace.trace import UNKNOWN_KEY, Status, Trace

_MAX_LOG_LENGTH, _MAX_MESSAGE_LENGTH = 2000, 10_000
_MESSAGE_FIELDS = ("error", "message", "errorMessage", "reason", "errorMsg")


def _shortened(text: str, max_length: int) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= max_length else f"{text[:max_length]}… ({len(text)} characters)"


def _plan(name: str, stage: ForeignScript, inputs: Mapping[str, Any], key: str | None) -> Plan:
    """A source for each input, and then the script's step."""

    def step(title: str, kind: StepKind, first: Stage, following: int | None) -> Step:
        stages = [first, Exit(name="exit", error_source=None, next=following)]
        return Step(id=title, name=title, kind=kind, stages=stages, variables={})

    steps = []
    for title, data in inputs.items():
        read = Read(name="read", error_source="application", page_size=0)
        steps.append(step(title + " (source)" * (title == name), "source", read, len(inputs)))
        steps[-1].answer = None if data is None else "binding"
        steps[-1].private_mock = is_from_private_mock(data)
    steps.append(step(name, "script", stage, None))
    plan = Plan(flow=name, steps=steps, scripts=[], notes=[], timezone=None, used=[], is_flow=False)
    plan.key_field = None if key is None else str(key)
    plan.number_stages()
    return plan


class TraceBuilder:
    """One run of a script step. Only the records of the first input are followed through the script."""

    def __init__(
        self, name: str, caption: str, inputs: Mapping[str, Any], key: str | None, max_rows: int | None = None
    ) -> None:
        """Reads all the data, so that a script never starts on data that would be refused."""
        self.stage = ForeignScript(name="script", error_source="script", caption=caption)
        self.plan = _plan(name, self.stage, inputs, key)
        self._sources = {
            number: Source(title, [] if data is None else data, notice=partial(self.plan.note_once, number))
            for number, (title, data) in enumerate(inputs.items())
        }
        check_key(self.plan, {0: self._sources[0]})
        self.inputs = [
            list(islice((row for batch in source.batches() for row in batch.rows), max_rows))
            for source in self._sources.values()
        ]
        self._recorder, self._rows = Recorder(), self.inputs[0]
        self._records, *_ = [self._record_input(number) for number in self._sources]
        self._has_outcome = bytearray(len(self._rows))
        self._current = range(0)
        """The rows that the script took last."""
        self._taken_before_unlinked = 0
        """How many rows the script had taken when it last wrote an output that names none of them."""
        self._counts: Counter[str] = Counter()
        self.findings: Counter[str] = Counter()
        self.threw = self.ended = False
        self.refusal: Line | None = None
        self.missing: str | None = None
        """What a Script Snap lacks in order to run: "hook" or "execute"."""

    @property
    def unread(self) -> int:
        return len(self._rows) - self._current.stop

    def _record_input(self, source: int) -> list[RecordRef]:
        read, leave = (stage.slot for stage in self.plan.steps[source].stages)
        event, records = self._recorder.event, []
        for number, row in enumerate(self.inputs[source], 1):
            record = self._recorder.new_record(key_of(row, self.plan.key_field) or f"#{number}")
            records.append(event(leave, event(read, record, row, row), row, row))
        return records

    def read(self, journal: Journal) -> None:
        for line in journal.lines():
            self._add(line)

    def _add(self, line: Line) -> None:
        match line.kind:
            case "next":
                self._current = range(self._current.stop, self._current.stop + int(line.word))
            case "output" if line.json[:1] in b"{[":
                self._output(line.number, line.json)
            case "output":
                message = f"A document is a map, and {line.json.decode()[:100]} is none. Put the value under a key."
                self._error(line.number, "invalid_output", message)
            case "error":
                self._error(line.number, "error_view", _message_in(line.json), document=line.json)
            case "log":
                self._counts["logged"] += 1
                if self._counts["logged"] <= MAX_LOG_LINES:
                    self._recorder.log(self.stage.slot, line.word, _shortened(json.loads(line.json), _MAX_LOG_LENGTH))
            case "finding":
                self._finding(line.word, json.loads(line.json))
            case "script_error" | "invalid_output":
                self.fail(line.kind, json.loads(line.json), line.number)
            case "refused":
                self.refusal = line
            case "no_hook":
                self.missing = line.word
            case "end":
                self.ended = True

    def _finding(self, code: str, details: dict[str, Any]) -> None:
        records = details.pop("records", 1)
        if details:
            self.plan.note_once(len(self.inputs), code, **details)
        else:
            self.findings[code] += records

    def _enter(self, number: int) -> tuple[RecordRef, bytes | None]:
        """A row, and its text as the stage's input. It enters once: its further outputs count as added by the stage."""
        before = None if self._has_outcome[number] else self._rows[number]
        self._has_outcome[number] = True
        return self._records[number], before

    def _output(self, number: int | None, text: bytes) -> None:
        if number is None:
            self._taken_before_unlinked = self._current.stop
            key = key_of(text, self.plan.key_field) or f"new #{self._counts['success'] + 1}"
            record, before = self._recorder.new_record(key), None
        else:
            record, before = self._enter(number)
        self._counts["success"] += 1
        record = self._recorder.event(self.stage.slot, record, before, text)
        self._recorder.event(self.plan.steps[-1].exit.slot, record, text, text)

    def _error(
        self, number: int | None, code: str, message: str, line: int | None = None, document: bytes | None = None
    ) -> None:
        """An error that names no row counts against the one that the script took last."""
        if number is None and self._current:
            number = self._current[-1]
        record, before = (self._recorder.new_record(UNKNOWN_KEY), None) if number is None else self._enter(number)
        error = {"code": code, "message": _shortened(message, _MAX_MESSAGE_LENGTH), "source": self.stage.error_source}
        verdict: dict[str, Any] = {"errors": [error | {"location": f"{self.plan.flow}:{line}" if line else None}]}
        if retry_data := document or (None if number is None else self._rows[number]):
            verdict["record"] = retry_data.decode()
        self._counts["errors"] += 1
        self._recorder.stop(self.stage.slot, record, before, "failed", **verdict)

    def fail(self, code: str, message: str, line: int | None = None) -> None:
        """Fails the current rows that have no outcome yet. The error is kept even if there are none."""
        self.threw = True
        waiting: list[int | None] = [number for number in self._current if not self._has_outcome[number]]
        for number in waiting or [None]:
            self._error(number, code, message, line)

    def drop_rest(self, *, unwritten: str, unread: str, advice: str) -> None:
        """Gives each row that has no outcome a reason code. `advice` says how to link an output to a row."""
        if unknown := self._has_outcome[: self._taken_before_unlinked].count(0):
            self.stage.remarks.append(f"{counted(unknown, 'record')} could not be followed. {advice}")
        self.stop_rest("unknown", "untied-output", self._taken_before_unlinked)
        self.stop_rest("dropped", unwritten, self._current.stop)
        self.stop_rest("dropped", unread)

    def stop_rest(self, outcome: str, reason: str, end: int | None = None) -> None:
        """Gives this outcome to each row before `end` that has none."""
        for number, row in enumerate(self._rows[:end]):
            if not self._has_outcome[number]:
                self._counts[outcome] += 1
                self._recorder.stop(self.stage.slot, *self._enter(number), outcome, reason=reason, record=row.decode())

    def build(self, status: Status) -> Trace:
        slot, counts, sources = str(self.stage.slot), self._counts, self._sources.items()
        totals = [{"success": len(rows), "ignored": 0, "errors": 0, "pages": min(len(rows), 1)} for rows in self.inputs]
        totals.append({name: counts[name] for name in ("success", "ignored", "errors")} | {"pages": 1})
        return Trace(
            plan=self.plan,
            status=status,
            segments=self._recorder.segments(),
            # The parts of the engine's state (pipeline/state.ts) that a finished run is read from.
            state={
                "totals": totals,
                "logged": {slot: counts["logged"]} if counts["logged"] else {},
                "findings": {code: {slot: records} for code, records in (+self.findings).items()},
            },
            unsafe_integers=[(n, each.encoder.unsafe_records, each.encoder.unsafe_example) for n, each in sources],
            bound_rows={number: source.bound_rows for number, source in islice(sources, 1)},
            rows_given={number: source.total for number, source in sources},
        )


def _message_in(error_document: bytes) -> str:
    document = json.loads(error_document)
    fields = [document.get(name) for name in _MESSAGE_FIELDS] if isinstance(document, dict) else [document]
    return next((each for each in fields if each and isinstance(each, str)), error_document.decode())

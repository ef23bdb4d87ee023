"""Works out from a journal what became of every record that a script was given."""

import json
from collections import Counter
from typing import Any, NamedTuple

from celigo_nb.data.keys import key_of
from celigo_nb.flows.plan.model import Plan
from celigo_nb.platforms.journal import Line
from celigo_nb.platforms.recorder import Recorder, Subject
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.tables import MAX_LOG_LINES
from celigo_nb.trace.trace import UNKNOWN_KEY

_MAX_LOGGED, _MAX_MESSAGE = 2000, 10_000
_MESSAGE_FIELDS = ("error", "message", "errorMessage", "reason", "errorMsg")


class Wording(NamedTuple):
    """A platform's reason codes for the records that have no output."""

    unwritten: str
    unread: str
    untied: str
    """What to do so that they can be followed."""


def _shortened(text: str, most: int) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= most else f"{text[:most]}… ({len(text)} characters)"


class Account:
    """The plan's last step is the script, and its first source is the one whose records the script takes."""

    def __init__(self, plan: Plan, inputs: list[list[bytes]]) -> None:
        self._plan, self._recorder = plan, Recorder()
        self._stage, self._exit = plan.steps[-1].stages
        self._ids = 0
        self._sizes = [len(rows) for rows in inputs]
        self._rows = inputs[0]
        self._subjects, *_ = [self._read(number, rows) for number, rows in enumerate(inputs)]
        self._settled = bytearray(len(self._rows))
        self._in_hand = range(0)
        self._before_untied = 0
        """How many records the script had taken when it last wrote something that is tied to none."""
        self._counts: Counter[str] = Counter()
        self.findings: Counter[str] = Counter()
        self.threw = self.ended = False
        self.refusal: Line | None = None

    @property
    def unread(self) -> int:
        return len(self._rows) - self._in_hand.stop

    def _read(self, source: int, rows: list[bytes]) -> list[Subject]:
        read, leave = (stage.slot for stage in self._plan.steps[source].stages)
        event, subjects = self._recorder.event, []
        for number, row in enumerate(rows, 1):
            subject = self._admit(key_of(row, self._plan.key_field) or f"#{number}")
            subjects.append(event(leave, event(read, subject, row, row), row, row))
        return subjects

    def _admit(self, key: str) -> Subject:
        self._ids += 1
        return Subject(self._ids - 1, key)

    def take(self, line: Line) -> None:
        match line.kind:
            case "next":
                self._in_hand = range(self._in_hand.stop, self._in_hand.stop + int(line.word))
            case "output":
                self._output(line.number, line.json)
            case "error":
                self._error_document(line.number, line.json)
            case "log":
                self._counts["logged"] += 1
                if self._counts["logged"] <= MAX_LOG_LINES:
                    self._recorder.log(self._stage.slot, line.word, _shortened(json.loads(line.json), _MAX_LOGGED))
            case "finding":
                self._finding(line.word, json.loads(line.json))
            case "threw" | "misfit":
                code = "script_error" if line.kind == "threw" else "invalid_output"
                self.fail(code, json.loads(line.json), line.number)
            case "refused" | "unhooked":
                self.refusal = line
            case "end":
                self.ended = True

    def _finding(self, code: str, details: dict[str, Any]) -> None:
        records = details.pop("records", 1)
        if details:
            self._plan.note_once(len(self._plan.steps) - 1, code, **details)
        else:
            self.findings[code] += records

    def _settle(self, number: int) -> tuple[Subject, bytes | None]:
        """A record goes into the stage once. What else comes of it, the stage adds."""
        before = None if self._settled[number] else self._rows[number]
        self._settled[number] = True
        return self._subjects[number], before

    def _output(self, number: int | None, text: bytes) -> None:
        if text[:1] not in b"{[":
            message = f"A document is a map, and {text.decode()[:100]} is none. Put the value under a key."
            return self._error(number, "invalid_output", message)
        if number is None:
            self._before_untied = self._in_hand.stop
            key = key_of(text, self._plan.key_field) or f"new #{self._counts['success'] + 1}"
            subject, before = self._admit(key), None
        else:
            subject, before = self._settle(number)
        self._counts["success"] += 1
        self._recorder.event(self._exit.slot, self._recorder.event(self._stage.slot, subject, before, text), text, text)
        return None

    def _error_document(self, number: int | None, text: bytes) -> None:
        document = json.loads(text)
        fields = [document.get(name) for name in _MESSAGE_FIELDS] if isinstance(document, dict) else [document]
        message = next((each for each in fields if each and isinstance(each, str)), text.decode())
        self._error(number, "error_view", message, document=text)

    def _error(
        self, number: int | None, code: str, message: str, line: int | None = None, document: bytes | None = None
    ) -> None:
        """An error that is tied to no record counts against the one in hand."""
        if number is None and self._in_hand:
            number = self._in_hand[-1]
        subject, before = (self._admit(UNKNOWN_KEY), None) if number is None else self._settle(number)
        name = self._plan.scripts[0].name
        error = {"code": code, "message": _shortened(message, _MAX_MESSAGE), "source": self._stage.error_source}
        verdict: dict[str, Any] = {"errors": [error | {"location": f"{name}:{line}" if line else None}]}
        if record := document or (None if number is None else self._rows[number]):
            verdict["record"] = record.decode()
        self._counts["errors"] += 1
        self._recorder.stop(self._stage.slot, subject, before, "failed", **verdict)

    def fail(self, code: str, message: str, line: int | None = None) -> None:
        """Fails the records in hand that nothing has come of yet. The error is kept even if there are none."""
        self.threw = True
        waiting: list[int | None] = [number for number in self._in_hand if not self._settled[number]]
        for number in waiting or [None]:
            self._error(number, code, message, line)

    def close(self, wording: Wording) -> int:
        """Accounts for the records that nothing came of. Gives how many of them may be in an untied output."""
        unknown = self._settled[: self._before_untied].count(0)
        self.stop_rest("unknown", "untied-output", self._before_untied)
        self.stop_rest("dropped", wording.unwritten, self._in_hand.stop)
        self.stop_rest("dropped", wording.unread)
        return unknown

    def stop_rest(self, outcome: str, reason: str, end: int | None = None) -> None:
        for number, row in enumerate(self._rows[:end]):
            if not self._settled[number]:
                self._counts[outcome] += 1
                self._recorder.stop(
                    self._stage.slot, *self._settle(number), outcome, reason=reason, record=row.decode()
                )

    def segments(self) -> list[Segment]:
        return self._recorder.segments()

    def state(self) -> dict[str, Any]:
        """The parts of pipeline/state.ts that a finished run is read from."""
        slot, counts = str(self._stage.slot), self._counts
        totals = [{"success": size, "ignored": 0, "errors": 0, "pages": min(size, 1)} for size in self._sizes]
        totals.append({name: counts[name] for name in ("success", "ignored", "errors")} | {"pages": 1})
        return {
            "totals": totals,
            "logged": {slot: counts["logged"]} if counts["logged"] else {},
            "findings": {code: {slot: records} for code, records in (+self.findings).items()},
        }

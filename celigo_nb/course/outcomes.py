"""What became of each record in the run of an exercise, in a form that two runs can be compared in."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from celigo_nb.flows.plan.model import Step
from celigo_nb.trace.records import sent_by
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.run import Run, run_state

_HOOKS_MARKED_AT_EXIT = ("inputFilter", "postSubmit", "postResponseMap")


class Outcome(NamedTuple):
    key: str | None
    description: str
    """Such as "sent" or "failed with DUPLICATE". It is empty for a response."""
    record: Any = None
    """The record that was passed on, `{"retryData": ...}` for a failure, or `{"response": ...}`."""
    reason: str = ""
    """Shown, and not compared: an error's message is the learner's own."""

    @property
    def compared(self) -> tuple[str, str | None]:
        """What must equal the solution's. A record is judged by its fields, so an answer may build new objects."""
        return self.description, self.key if self.record is None else json.dumps(self.record, sort_keys=True)


def _input_of(trace: Trace, slot: int) -> Iterator[tuple[str | None, Any]]:
    """The trace key and the fields of each record that went into a stage."""
    for row in StageTable(trace, Query(slot, "input")).rows():
        assert isinstance(row.content, bytes)
        yield row.key, _parsed(row.content)


def _parsed(text: str | bytes) -> Any:
    # 1.0 from a DataFrame and 1 from a script are one number.
    return json.loads(text, parse_float=lambda number: int(n) if (n := float(number)).is_integer() else n)


def _passed_on(trace: Trace, step: Step, hook: str) -> Iterator[Outcome]:
    if hook in _HOOKS_MARKED_AT_EXIT:
        words, slot = "passed on", step.exit.slot
    else:
        words = f"sent down {step.name}" if step.branch else "sent"
        slot = sent_by(step).slot
    return (Outcome(key, words, record) for key, record in _input_of(trace, slot))


def _returned_responses(trace: Trace) -> Iterator[tuple[str, dict[str, Any]]]:
    for segment in trace.segments:
        keys = segment.keys()
        yield from ((keys[number], _parsed(json.dumps(response))) for number, response in segment.details("answers"))


def _failed_or_ignored(response: dict[str, Any]) -> tuple[bool, bool]:
    return bool(response.get("errors")), response.get("ignored") is True


def _responses(run: Run, expected: Run) -> Iterator[Outcome]:
    """Each response as `postSubmit` left it, less what a right answer may write in its own way."""
    answered, solved = stage_input(expected, "postSubmit"), dict(_returned_responses(run_state(expected).trace))
    for key, response in _returned_responses(run_state(run).trace):
        # The record's counts say what `errors` and `ignored` came to.
        free = {"errors", "ignored"}
        if key in answered and (outcome := _failed_or_ignored(solved[key])) != _failed_or_ignored(answered[key]):
            # More than one status gives that outcome, and nothing maps the body of a failure.
            free |= {"statusCode", "_json"} if outcome[0] else {"statusCode"}
        fields = {name: value for name, value in response.items() if name not in free and value not in (None, {})}
        yield Outcome(key, "", {"response": fields})


def _failures(run: Run) -> Iterator[Outcome]:
    answered = stage_input(run, "postSubmit")
    for error in run.errors.to_dict("records"):
        key, message, words = error["trace_key"], error["message"], f"failed with {error['code'] or 'no code'}"
        line = str(error["location"]).partition(":")[2] if error["code"] == "script_error" else ""
        if messages := [each["message"] for each in answered.get(key, {}).get("errors", [])]:
            words += " in the destination's words" if message in messages else " in other words than the destination's"
        retry_data = error["retry_data"]
        record = None if retry_data is None else {"retryData": _parsed(json.dumps(retry_data))}
        yield Outcome(key, words, record, message + f" (line {line})" * bool(line))


def outcomes(run: Run, hook: str, expected: Run) -> list[Outcome]:
    """Every outcome that a count, a retry or a later step would show. A record with none was dropped.

    `expected` is the solution's run. Only the records that went on have an order that matters, so the rest is sorted.
    """
    trace = run_state(run).trace
    passed = [each for step in trace.plan.steps if step.kind == "import" for each in _passed_on(trace, step, hook)]
    ignored = [Outcome(row["trace_key"], "ignored", reason=row["reason"]) for row in run.ignored.to_dict("records")]
    stopped = sorted([*_failures(run), *ignored], key=lambda each: str(each.compared))
    return [*passed, *stopped, *_responses(run, expected)]


def ended_paging(run: Run) -> bool:
    return bool(run_state(run).trace.state["reading"]["aborted"])


def dropped(run: Run) -> list[Outcome]:
    return [Outcome(row["trace_key"], "dropped", reason=row["reason"]) for row in run.dropped.to_dict("records")]


def stage_input(run: Run, stage_name: str) -> dict[str | None, Any]:
    """What went into the first stage of that name, by trace key."""
    trace = run_state(run).trace
    slots = [stage.slot for _, stage in trace.slots if stage.name == stage_name]
    return dict(_input_of(trace, slots[0])) if slots else {}

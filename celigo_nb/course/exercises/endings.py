"""How each record of a single hook's run ended, in the terms that an answer is marked in."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from celigo_nb.flows.plan.model import Step
from celigo_nb.trace.records import sent_by
from celigo_nb.trace.stage_table import Query, Row, StageTable, Tab
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.run import Run, run_state

_SHAPE_NO_REQUEST = ("inputFilter", "postSubmit", "postResponseMap")


class Ending(NamedTuple):
    key: str | None
    words: str
    record: Any = None
    """For one that went on, what it was then; else `{"retryData": ...}` or, with no words, `{"response": ...}`."""
    reason: str = ""
    """Shown, and not marked: an error's message is the learner's own."""

    @property
    def marked(self) -> tuple[str, str | None]:
        """A record is judged by its fields, so an answer is free to build new objects."""
        return self.words, self.key if self.record is None else json.dumps(self.record, sort_keys=True)


def _rows(trace: Trace, slot: int, tab: Tab) -> list[Row]:
    return StageTable(trace, Query(slot, tab)).rows()


def _parsed(text: str | bytes) -> Any:
    # 1.0 from a DataFrame and 1 from a script are one number.
    return json.loads(text, parse_float=lambda number: int(n) if (n := float(number)).is_integer() else n)


def _record(row: Row) -> Any:
    assert isinstance(row.content, bytes)
    return _parsed(row.content)


def _went_on(trace: Trace, step: Step, hook: str) -> Iterator[Ending]:
    if hook in _SHAPE_NO_REQUEST:
        words, slot = "passed on", step.exit.slot
    else:
        words = f"sent down {step.name}" if step.branch else "sent"
        slot = sent_by(step).slot
    return (Ending(row.key, words, _record(row)) for row in _rows(trace, slot, "input"))


def _returned_responses(trace: Trace) -> Iterator[tuple[str, dict[str, Any]]]:
    for segment in trace.segments:
        keys = segment.keys()
        yield from ((keys[number], _parsed(json.dumps(response))) for number, response in segment.details("answers"))


def _outcome(response: dict[str, Any]) -> tuple[bool, bool]:
    return bool(response.get("errors")), response.get("ignored") is True


def _responses(run: Run, expected: Run) -> Iterator[Ending]:
    """Each response as `postSubmit` left it, less what a right answer may write in its own way."""
    answered, solved = given(expected, "postSubmit"), dict(_returned_responses(run_state(expected).trace))
    for key, response in _returned_responses(run_state(run).trace):
        # The record's counts say what `errors` and `ignored` came to.
        free = {"errors", "ignored"}
        if key in answered and (outcome := _outcome(solved[key])) != _outcome(answered[key]):
            # More than one status gives that outcome, and nothing maps the body of a failure.
            free |= {"statusCode", "_json"} if outcome[0] else {"statusCode"}
        fields = {name: value for name, value in response.items() if name not in free and value not in (None, {})}
        yield Ending(key, "", {"response": fields})


def _failures(run: Run) -> Iterator[Ending]:
    answered = given(run, "postSubmit")
    for error in run.errors.to_dict("records"):
        key, message, words = error["trace_key"], error["message"], f"failed with {error['code'] or 'no code'}"
        line = str(error["location"]).partition(":")[2] if error["code"] == "script_error" else ""
        if messages := [each["message"] for each in answered.get(key, {}).get("errors", [])]:
            words += " in the destination's words" if message in messages else " in other words than the destination's"
        retry_data = error["retry_data"]
        record = None if retry_data is None else {"retryData": _parsed(json.dumps(retry_data))}
        yield Ending(key, words, record, message + f" (line {line})" * bool(line))


def endings(run: Run, hook: str, expected: Run) -> list[Ending]:
    """All that a count, a retry or a later step would show. What is not here was dropped.

    `expected` is the solution's run. Only the records that went on have an order that matters, so the rest is sorted.
    """
    trace = run_state(run).trace
    found = [each for step in trace.plan.steps if step.kind == "import" for each in _went_on(trace, step, hook)]
    ignored = [Ending(row["trace_key"], "ignored", reason=row["reason"]) for row in run.ignored.to_dict("records")]
    return found + sorted([*_failures(run), *ignored], key=lambda each: str(each.marked)) + [*_responses(run, expected)]


def ended_paging(run: Run) -> bool:
    return bool(run_state(run).trace.state["reading"]["aborted"])


def losses(run: Run) -> list[Ending]:
    return [Ending(row["trace_key"], "dropped", reason=row["reason"]) for row in run.dropped.to_dict("records")]


def given(run: Run, stage_name: str) -> dict[str | None, Any]:
    """What went into the first stage of that name, by trace key."""
    slots = [stage.slot for _, stage in run_state(run).trace.slots if stage.name == stage_name]
    return {row.key: _record(row) for slot in slots[:1] for row in _rows(run_state(run).trace, slot, "input")}

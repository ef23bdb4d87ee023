"""How each record of a single hook's run ended, in the terms that an answer is marked in."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from celigo_nb.plan.model import Step
from celigo_nb.results.records import sent_by
from celigo_nb.results.stage_table import Query, Row, StageTable, Tab
from celigo_nb.results.trace import Trace
from celigo_nb.run import Run

_SHAPE_NO_REQUEST = ("inputFilter", "postSubmit", "postResponseMap")


class Ending(NamedTuple):
    key: str | None
    words: str
    record: Any = None
    """For one that went on: what it was then."""
    reason: str = ""
    """Shown, and not marked: an error's message is the learner's own."""

    @property
    def marked(self) -> tuple[str, str | None]:
        """A record that went on is judged by its fields, so an answer is free to build new objects."""
        return self.words, self.key if self.record is None else json.dumps(self.record, sort_keys=True)


def _rows(trace: Trace, slot: int, tab: Tab) -> list[Row]:
    return StageTable(trace, Query(slot, tab)).rows()


def _record(row: Row) -> Any:
    assert isinstance(row.content, bytes)
    # 1.0 from a DataFrame and 1 from a script are one number.
    return json.loads(row.content, parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)


def _went_on(trace: Trace, step: Step, hook: str) -> Iterator[Ending]:
    if hook in _SHAPE_NO_REQUEST:
        words, slot = "passed on", step.exit.slot
    else:
        words = f"sent down {step.name}" if step.branch else "sent"
        slot = sent_by(step).slot
    return (Ending(row.key, words, _record(row)) for row in _rows(trace, slot, "input"))


def endings(run: Run, hook: str) -> list[Ending]:
    """Those that a count or a later step would show. What is not here was dropped."""
    trace = run._trace
    found = [each for step in trace.plan.steps if step.kind == "import" for each in _went_on(trace, step, hook)]
    for error in run.errors.to_dict("records"):
        line = str(error["location"]).partition(":")[2] if error["code"] == "script_error" else ""
        reason = error["message"] + f" (line {line})" * bool(line)
        found.append(Ending(error["trace_key"], f"failed with {error['code'] or 'no code'}", reason=reason))
    return found + [Ending(row["trace_key"], "ignored", reason=row["reason"]) for row in run.ignored.to_dict("records")]


def losses(run: Run) -> list[Ending]:
    return [Ending(row["trace_key"], "dropped", reason=row["reason"]) for row in run.dropped.to_dict("records")]


def given(run: Run, stage_name: str) -> dict[str | None, Any]:
    """What went into the first stage of that name, by trace key."""
    slots = [stage.slot for _, stage in run._trace.slots if stage.name == stage_name]
    return {row.key: _record(row) for slot in slots[:1] for row in _rows(run._trace, slot, "input")}

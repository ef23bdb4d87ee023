"""Answers the explorer's questions about one record: see labextension/src/widgets/explorer/protocol.ts."""

from collections.abc import Iterator
from typing import Any

from celigo_nb.data.keys import trace_key
from celigo_nb.display.blocks import clipped
from celigo_nb.display.bundle import Question
from celigo_nb.display.explorer.answers import row_detail
from celigo_nb.display.explorer.expressions import run_expression, table_expression, trace_expression
from celigo_nb.display.explorer.values import as_json, shown_change
from celigo_nb.display.timeline import branch_of, effect_of, timeline
from celigo_nb.flows.plan.model import Exit
from celigo_nb.trace.key_search import ids_led_to, near_keys
from celigo_nb.trace.record_path import Visit, record_path
from celigo_nb.trace.stage_table import KEY_COLUMN, Query, StageTable
from celigo_nb.trace.trace import Trace

_MAX_STOPS = 300
_MAX_CHANGES = 4
_MAX_MESSAGE = 300


class Following:
    def __init__(self, run: Any, trace: Trace) -> None:
        self._run, self._trace = run, trace
        self._step_numbers = {step.name: number for number, step in enumerate(trace.plan.steps)}

    def way(self, question: Question) -> dict[str, Any]:
        key = self._key(question)
        if not (ids := ids_led_to(self._trace, key)):
            return {"near": near_keys(self._trace, key)}
        way, run = record_path(self._trace, key, ids), run_expression(self._run)
        stops = list(way.all_visits())
        return {
            "key": key,
            "lines": [
                line._asdict() | {"stop": line.stop and self._stop(line.stop)} for line in timeline(way, _MAX_STOPS)
            ],
            "steps": sorted({self._step_numbers[stop.step.name] for stop in stops}),
            "links": sorted({link for stop in stops for link in self._links(stop)}),
            "expression": trace_expression(run, key),
            "expressionByRow": self._expression_by_row(run, key, stops),
        }

    def why(self, question: Question) -> dict[str, str]:
        return {"text": str(self._run.why(self._key(question)))}

    def _key(self, question: Question) -> str:
        """A key that the view shows may be masked, so it sends as text only what the user typed."""
        if "row" in question:
            return row_detail(self._trace, question).key or ""
        typed = trace_key(question["key"])
        return near_keys(self._trace, typed)[int(question["near"])] if "near" in question else typed

    def _expression_by_row(self, run: str, key: str, stops: list[Visit]) -> str | None:
        """Python that reads the key from a table, for a key that cannot be shown."""
        for stop in stops:
            if (stop.key, stop.attempt) == (key, 0) and stop.is_shown and (stop.before or stop.after):
                query = Query(stop.stage.slot, "input" if stop.before else "output")
                table = table_expression(run, stop.step.name, stop.stage.name, query)
                row = StageTable(self._trace, query).row_number(stop.part, stop.position)
                return f"{run}.trace({table}.{KEY_COLUMN}[{row}])"
        return None

    def _links(self, stop: Visit) -> Iterator[str]:
        step = self._step_numbers[stop.step.name]
        if stop.branch is not None:
            yield f"{step} {stop.branch}"
        elif stop.outcome == "dropped":
            yield f"{step} dropped"
        elif isinstance(stop.stage, Exit) and stop.step.successors:
            yield f"{step} 0"

    def _stop(self, stop: Visit) -> dict[str, Any]:
        effect = effect_of(stop)
        return {
            "step": stop.step.name,
            "stage": stop.stage.name,
            "slot": stop.stage.slot,
            "row": f"{stop.part}:{stop.position}",
            "attempt": stop.attempt,
            "outcome": stop.outcome,
            "branch": branch_of(stop),
            "messages": [clipped(message, _MAX_MESSAGE) for message in stop.messages[:_MAX_CHANGES]],
            "value": (effect.verb, as_json(effect.value)) if effect.verb else None,
            "changes": [shown_change(change) for change in effect.changes[:_MAX_CHANGES]],
            "changeCount": len(effect.changes),
        }

"""Answers the explorer's questions about one record: see labextension/src/explorer/protocol.ts."""

from collections.abc import Iterator
from typing import Any

from celigo_nb.explorer.expressions import trace_expression, variable_for
from celigo_nb.explorer.values import as_json, shown_change
from celigo_nb.plan.model import Exit
from celigo_nb.results.key_search import ids_led_to, near_keys
from celigo_nb.results.strands import way_from
from celigo_nb.results.trace import Trace
from celigo_nb.results.way import Stop, stops_of
from celigo_nb.views.blocks import clipped
from celigo_nb.views.bundle import Question
from celigo_nb.views.timeline import branch_of, effect_of, timeline

_MOST_STOPS = 300
_MOST_CHANGES = 4
_MOST_MESSAGE = 300


class Following:
    def __init__(self, run: Any, trace: Trace) -> None:
        self._run, self._trace = run, trace
        self._step_numbers = {step.name: number for number, step in enumerate(trace.plan.steps)}

    def way(self, question: Question) -> dict[str, Any]:
        key = question["key"]
        if not (ids := ids_led_to(self._trace, key)):
            return {"near": near_keys(self._trace, key)}
        stops = list(stops_of(self._trace, ids))
        return {
            "lines": [
                line._asdict() | {"stop": line.stop and self._stop(line.stop)}
                for line in timeline(way_from(stops), _MOST_STOPS)
            ],
            "steps": sorted({self._step_numbers[stop.step.name] for stop in stops}),
            "links": sorted({link for stop in stops for link in self._links(stop)}),
            "expression": trace_expression(variable_for(self._run), key),
        }

    def why(self, question: Question) -> dict[str, str]:
        return {"text": str(self._run.why(question["key"]))}

    def _links(self, stop: Stop) -> Iterator[str]:
        step = self._step_numbers[stop.step.name]
        if stop.branch is not None:
            yield f"{step} {stop.branch}"
        elif stop.outcome == "dropped":
            yield f"{step} dropped"
        elif isinstance(stop.stage, Exit) and stop.step.successors:
            yield f"{step} 0"

    def _stop(self, stop: Stop) -> dict[str, Any]:
        effect = effect_of(stop)
        return {
            "step": stop.step.name,
            "stage": stop.stage.name,
            "slot": stop.stage.slot,
            "row": f"{stop.part}:{stop.position}",
            "outcome": stop.outcome,
            "branch": branch_of(stop),
            "messages": [clipped(message, _MOST_MESSAGE) for message in stop.messages[:_MOST_CHANGES]],
            "value": (effect.verb, as_json(effect.value)) if effect.verb else None,
            "changes": [shown_change(change) for change in effect.changes[:_MOST_CHANGES]],
            "changeCount": len(effect.changes),
        }

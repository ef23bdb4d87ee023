"""A case's `integrator-api` calls. A replay is answered from them, so it runs nothing and writes nothing."""

from typing import Any

from celigo_nb.flows.plan.model import Plan
from celigo_nb.trace.calls import ApiResult
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.cases.model import Call
from celigo_nb.workspace.cases.secrecy import digest


def pinned_calls(trace: Trace) -> list[Call]:
    return [
        Call(call=call, request=digest(options), result=outcome.result, error=outcome.error)
        for _, call, options, outcome in trace.api_calls
    ]


class RecordedCalls:
    """Each answer is given once: to the same request, else to the next call of that name."""

    def __init__(self, calls: list[Call]) -> None:
        self._left = list(calls)

    def __call__(self, plan: Plan, slot: int, call: str, options: Any) -> ApiResult:
        request, left = digest(options), self._left
        at = next((at for at, each in enumerate(left) if (each.call, each.request) == (call, request)), None)
        if at is None:
            at = next((at for at, each in enumerate(left) if each.call == call), None)
        if at is None:
            return ApiResult(error=f"The case has no recorded answer for this call of {call}().")
        found = left.pop(at)
        return ApiResult(found.result, found.error)

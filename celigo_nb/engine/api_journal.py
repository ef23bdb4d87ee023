"""Keeps a script's `integrator-api` calls, so that the replay after a lost worker repeats none."""

import json
from typing import Any

from celigo_nb.engine.interrupts import attached_run
from celigo_nb.flows.plan.model import Plan, script_of
from celigo_nb.trace.calls import Api, ApiCall, ApiCalls, ApiResult


class ApiJournal:
    def __init__(self, plan: Plan, api: Api) -> None:
        self._plan, self._api = plan, api
        self.calls = ApiCalls()
        self._checkpointed = 0
        self._to_replay: list[ApiCall] = []
        _checkpoint_before_calls(plan)

    def checkpoint_reached(self) -> None:
        self.calls.pack_if_many()
        self._checkpointed, self._to_replay = len(self.calls.recent), []

    def worker_started(self) -> None:
        self._to_replay = self.calls.recent[self._checkpointed :]

    def answer(self, request: dict[str, Any]) -> bytes:
        asked = ApiCall(request["slot"], request["call"], request["options"], ApiResult(error="The run was cut short."))
        if (made := self._replayed(asked)) is None:
            # Listed first, so that a call shows even if an interrupt ends it.
            self.calls.recent.append(asked)
            try:
                self.calls.recent[-1] = made = asked._replace(outcome=self._api(self._plan, *asked[:3]))
            except BaseException as error:
                self.calls.recent[-1] = asked._replace(outcome=asked.outcome._replace(run=attached_run(error)))
                raise
        return json.dumps({"result": made.outcome.result, "error": made.outcome.error}).encode()

    def _replayed(self, asked: ApiCall) -> ApiCall | None:
        """The same call from before the worker was lost, if any. A repeated request gets its answers in turn.

        A write that holds the time or a random number differs in the replay, and is known by its target.
        """
        earlier = self._to_replay
        at = next((at for at, each in enumerate(earlier) if each[:3] == asked[:3]), None)
        if at is None and not asked.call.partition(".")[2].startswith(("get", "find")):
            at = next((at for at, each in enumerate(earlier) if _target(each) == _target(asked)), None)
        return None if at is None else earlier.pop(at)


def _target(call: ApiCall) -> tuple[int, str, Any]:
    return call.slot, call.call, call.options.get("_id") if isinstance(call.options, dict) else None


def _checkpoint_before_calls(plan: Plan) -> None:
    """Puts a checkpoint before each script that calls the API, or a replay could stop short and lose an answer."""
    for step in plan.steps:
        head = step.stages[0]
        for stage in step.stages:
            head = head if stage.joined else stage
            if (call := script_of(stage)) and plan.scripts[call.script].calls_api:
                head.asks_python = True

"""Answers a replay from its case, so that it calls no function of the user's and writes nothing."""

import json
from collections import Counter, defaultdict
from typing import Any

from celigo_nb.data.encode import dump_json
from celigo_nb.flows.plan.model import Plan
from celigo_nb.trace.calls import ApiResult, Question
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.cases.file import Answer, Call
from celigo_nb.workspace.cases.secrecy import digest

_MISSING = {"code": "no_recorded_answer", "message": "The case has no recorded answer for this request."}


class RecordedAnswers:
    """By step and trace key. Of several under one key: that to the same request, else that in the same place."""

    def __init__(self, answers: list[Answer]) -> None:
        self._by_key: dict[tuple[str, str | None, str], list[Answer]] = defaultdict(list)
        self._by_request: dict[tuple[str | None, ...], list[Answer]] = defaultdict(list)
        for each in answers:
            self._by_key[each.step, each.lookup, each.key].append(each)
            self._by_request[each.step, each.lookup, each.key, each.request].append(each)
        self._asked: Counter[tuple[str | None, ...]] = Counter()
        self.unanswered: list[Question] = []

    def __call__(self, question: Question) -> bytes:
        if found := self._find(question):
            return dump_json(found.answer)
        self.unanswered.append(question)
        if question.step.kind == "import" and question.lookup is None:
            return json.dumps({"response": {"statusCode": 422, "errors": [_MISSING], "ignored": False}}).encode()
        return json.dumps({"error": _MISSING}).encode()

    def _find(self, question: Question) -> Answer | None:
        record = question.step.name, question.lookup, question.key
        if record not in self._by_key:
            record = question.step.name, question.lookup, digest(question.key)
        choices, turn = self._by_key.get(record, []), self._asked[record]
        self._asked[record] += 1
        # Only where a key has several answers do they say what was asked.
        if choices and choices[0].request is not None:
            request = (*record, digest(question.value))
            self._asked[request] += 1
            if self._asked[request] <= len(same := self._by_request.get(request, [])):
                return same[self._asked[request] - 1]
        return choices[turn] if turn < len(choices) else None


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

"""Answers a replay's questions from a case."""

import json
from collections import Counter, defaultdict

from celigo_nb.trace.calls import Question
from celigo_nb.workspace.cases.model import Answer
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
            return json.dumps(found.answer).encode()
        self.unanswered.append(question)
        if question.step.kind == "import" and question.lookup is None:
            return json.dumps({"response": {"statusCode": 422, "errors": [_MISSING], "ignored": False}}).encode()
        return json.dumps({"error": _MISSING}).encode()

    def _find(self, question: Question) -> Answer | None:
        record = question.step.name, question.lookup, question.key
        if record not in self._by_key:
            record = question.step.name, question.lookup, digest(question.key)
        request = (*record, digest(json.loads(question.record)))
        choices = [
            *self._by_request.get(request, [])[self._asked[request] :][:1],
            *self._by_key.get(record, [])[self._asked[record] :][:1],
        ]
        self._asked.update([record, request])
        return choices[0] if choices else None

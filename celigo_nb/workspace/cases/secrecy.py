"""Digests, which stand in a case for the values that it must not hold."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from celigo_nb.flows.plan.model import FindResults, Plan, Submit
from celigo_nb.redactor import redactor
from celigo_nb.trace.changes import field_path

_DIGEST = re.compile("sha256:[0-9a-f]{32}")
_SHORTEST_MOCK_TEXT = 4


def digest(value: Any) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def is_digest(value: Any) -> bool:
    return isinstance(value, str) and bool(_DIGEST.fullmatch(value))


def leaves(value: Any, field: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, field_path(field, name))
    else:
        yield field, value


class Texts:
    """A set of texts that are looked for inside others, in a time that does not grow with their number."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = set(texts)
        self._lengths = sorted({len(text) for text in self._texts})

    def occur_in(self, value: Any) -> bool:
        return isinstance(value, str) and any(
            value[start : start + length] in self._texts
            for length in self._lengths
            for start in range(len(value) - length + 1)
        )


def private_mock_texts(plan: Plan) -> Texts:
    mocks: list[Any] = []
    for step in plan.steps:
        if step.private_mock:
            mocks += [step.mock_records, *(each.mock for each in step.stages if isinstance(each, FindResults | Submit))]
    return Texts(text for _, text in leaves(mocks) if isinstance(text, str) and len(text) >= _SHORTEST_MOCK_TEXT)


class Sealer:
    """Puts digests in place of a run's credentials, under whatever name they turn up."""

    def __init__(self, plan: Plan) -> None:
        self._mock_texts = private_mock_texts(plan)
        self._hides_keys = any(
            step.private_mock for step in plan.steps if step.answer == "mock" and step.kind == "source"
        )
        self._key_field = plan.key_field or ""

    def key(self, key: str) -> str:
        is_hidden = self._hides_keys or self._mock_texts.occur_in(key)
        return digest(key) if is_hidden else str(self.value({self._key_field: key})[self._key_field])

    def value(self, value: Any) -> Any:
        return self._sealed(value, redactor.value(value))

    def _sealed(self, value: Any, shown: Any) -> Any:
        if isinstance(value, dict) and isinstance(shown, dict):
            if value.keys() != shown.keys():
                return digest(value)
            return {name: self._sealed(each, shown[name]) for name, each in value.items()}
        if isinstance(value, list) and isinstance(shown, list):
            return [self._sealed(*pair) for pair in zip(value, shown, strict=True)]
        return digest(value) if value != shown else value

"""Digests, which stand in a case for the values that it must not hold."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ahocorasick_rs import BytesAhoCorasick

from celigo_nb.flows.plan.model import FindResults, Plan, Submit
from celigo_nb.redactor import redactor
from celigo_nb.trace.changes import field_path

_DIGEST = re.compile("sha256:[0-9a-f]{32}")
_MIN_MOCK_TEXT_LENGTH = 4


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


def private_mocks(plan: Plan) -> list[Any]:
    mocks: list[Any] = []
    for step in plan.steps:
        if step.private_mock:
            mocks += [step.mock_records, *(each.mock for each in step.stages if isinstance(each, FindResults | Submit))]
    return mocks


def mock_text_finder(plan: Plan) -> Callable[[Any], bool]:
    """Gives a function that tells whether a value holds any text of the plan's private mocks."""
    mocks = private_mocks(plan)
    texts = {text for _, text in leaves(mocks) if isinstance(text, str) and len(text) >= _MIN_MOCK_TEXT_LENGTH}
    if not texts:
        return lambda _: False
    find = BytesAhoCorasick([text.encode(errors="surrogatepass") for text in texts]).find_matches_as_indexes
    return lambda value: isinstance(value, str) and bool(find(value.encode(errors="surrogatepass")))


class SecretDigester:
    """Puts digests in place of a run's credentials, under whatever name they turn up."""

    def __init__(self, plan: Plan) -> None:
        self.holds_mock_text = mock_text_finder(plan)
        self._hides_keys = bool(plan.retry and plan.retry.pulled) or any(
            step.private_mock for step in plan.steps if step.answer == "mock" and step.kind == "source"
        )
        self._key_field = plan.key_field or ""

    def key(self, key: str) -> str:
        is_hidden = self._hides_keys or self.holds_mock_text(key)
        return digest(key) if is_hidden else str(self.value({self._key_field: key})[self._key_field])

    def keys(self, keys: Iterable[str]) -> dict[str, str]:
        """What `key` gives for each."""
        shown = {key: key for key in keys}
        listed = list(shown)
        suspects = [listed[at] for at in redactor.suspects([{self._key_field: key} for key in listed])]
        hidden = listed if self._hides_keys else filter(self.holds_mock_text, listed)
        return shown | {key: self.key(key) for key in {*suspects, *hidden}}

    def values(self, values: list[Any]) -> list[Any]:
        """What `value` gives for each. Those that hold no secret are not copied."""
        shown = values.copy()
        for at in redactor.suspects(values):
            shown[at] = self.value(values[at])
        return shown

    def value(self, value: Any) -> Any:
        return self._digested(value, redactor.value(value))

    def _digested(self, value: Any, shown: Any) -> Any:
        if isinstance(value, dict) and isinstance(shown, dict):
            if value.keys() != shown.keys():
                return digest(value)
            return {name: self._digested(each, shown[name]) for name, each in value.items()}
        if isinstance(value, list) and isinstance(shown, list):
            return [self._digested(*pair) for pair in zip(value, shown, strict=True)]
        return digest(value) if value != shown else value

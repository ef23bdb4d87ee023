"""The one redactor. It is shown all that a run or a workspace takes in, and all output passes it."""

import gc
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from celigo_nb.secret_names import (
    MASK,
    is_empty,
    is_secret_name,
    label_of,
    masked_json,
    may_name_a_secret,
    named_in_source,
    named_in_text,
    secret_candidates,
    with_masks,
)
from celigo_nb.secret_values import KnownValues

MIN_SECRET_NUMBER = 100_000
"""A smaller number is masked under a secret's name, and nowhere else: it is as likely a count, a year or an id."""
MIN_API_TOKEN_LENGTH = 8

_VALUES_SIFTED_TOGETHER = 200

_DECODER = json.JSONDecoder()
_EXPRESSION = re.compile(r"[A-Za-z$]+(?:\??\.|[_(\[])[A-Za-z$_.?()\[\]]*")
_PATH_SEPARATORS = re.compile(r"""[.\[\]"`]+""")


class Redactor:
    """There is one for the process, because a notebook saves every output, whichever run it came from."""

    def __init__(self) -> None:
        self.values = KnownValues()
        self.harmless_names: frozenset[str] = frozenset()
        """In lower case."""
        self.private: list[Any] | None = None
        """Private mocks and pulled records. They are kept only for a lesson, which must find them in any text."""

    def learn_private(self, value: Any) -> None:
        if self.private is not None:
            self.private.append(value)

    def learn(self, value: Any, name: str = "") -> None:
        """Remembers the secrets in a document, a record or any JSON value. `name` is the field that held it."""
        waiting = [(name, value)]
        while waiting:
            name, value = waiting.pop()
            # What is inside a secret may be only part of one, such as the `type` of an `authorization`.
            inside = f"{name.removesuffix('.')}." if is_secret_name(name) else ""
            if isinstance(value, dict):
                labels = ((label_of(value, str(key)), each) for key, each in value.items())
                waiting += [(label if is_secret_name(label) else inside, each) for label, each in labels]
            elif isinstance(value, list):
                if field := _secret_tested_by(value):
                    waiting += [(field, each) for each in value[1:] if not isinstance(each, list)]
                waiting += [(inside, each) for each in value]
            elif isinstance(value, str):
                if inside:
                    self.values.add(name, value)
                # It may be a script, where only a literal is a secret.
                for label, start, end in named_in_text(value, code=True):
                    self.values.add(label, value[start:end])
            elif inside and isinstance(value, int) and value >= MIN_SECRET_NUMBER:
                self.values.add(name, str(value))

    def learn_text(self, text: str, *, code: bool = False) -> None:
        """Remembers what `text` would mask by its name, so that it is masked without its name too."""
        for name, start, end in named_in_source(text) if code else named_in_text(text):
            # Prose that quotes a script, or says "password: required", must not hide those words everywhere.
            if not _EXPRESSION.fullmatch(value := text[start:end].rstrip("`.)")):
                self.values.add(name if text[start - 1] == "=" else f"{name}.", value)

    @contextmanager
    def forgetting(self) -> Iterator[None]:
        """What it learns meanwhile is forgotten. A half-typed password must not mask a common word for good."""
        known, self.values = self.values, self.values.copy()
        try:
            yield
        finally:
            self.values = known

    def learn_json(self, json_lines: bytes) -> None:
        self.learn_candidates(secret_candidates(json_lines))

    def learn_candidates(self, candidates: Iterable[tuple[bytes, bytes]]) -> None:
        """Takes what `secret_candidates` found, perhaps in another process."""
        for text, named in candidates:
            try:
                name, value = json.loads(text), _DECODER.raw_decode(named.decode())[0] if named else None
            except (ValueError, RecursionError):
                continue
            self.learn(value if named else name, name if named else "")

    def is_secret(self, path: str) -> bool:
        """Whether a field's name, or any name in a path such as `auth.token`, is a secret's."""
        if not is_secret_name(path) or path.lower() in self.harmless_names:
            return False
        names = _PATH_SEPARATORS.split(path)
        return any(is_secret_name(name) and name.lower() not in self.harmless_names for name in names)

    def text(self, text: str, *, code: bool = False) -> str:
        """With `code`, an expression such as `password: record.password` stays."""
        named = named_in_source(text) if code else named_in_text(text)
        spans = [(start, end) for name, start, end in named if self.is_secret(name)]
        spans += self.values.spans_in(text, self.harmless_names)
        spans += _api_token_in(text)
        return with_masks(text, spans) if spans else text

    def value(self, value: Any, path: str = "") -> Any:
        """A masked copy of a JSON value. `path` is where it stood, if it is shown apart from its record."""
        if self.is_secret(path) and not is_empty(value):
            return MASK
        return masked_json(value, self.is_secret, self.plain_value)

    def suspects(self, values: list[Any]) -> Iterator[int]:
        """The positions of the JSON values that `value` may mask something in. It surely leaves the others as they are.

        It looks at the distinct texts of many values at once, which is some twenty times as fast as masking them.
        """
        may_be_known, token = self.values.finder(), _api_token()

        def may_matter(text: str) -> bool:
            return may_name_a_secret(text) or may_be_known(text) or bool(token and token in text)

        for start in range(0, len(values), _VALUES_SIFTED_TOGETHER):
            some = values[start : start + _VALUES_SIFTED_TOGETHER]
            texts = _sifted(list(_texts_in(some)), may_matter)
            if secret := {text for text in texts if self.is_secret(text) or self.text(text) != text}:
                yield from (at for at, each in enumerate(some, start) if not secret.isdisjoint(_texts_in([each])))

    def plain_value(self, value: Any) -> Any:
        """Masks a text or a number that is, or holds, a secret. Anything else stays."""
        if isinstance(value, int) and value >= MIN_SECRET_NUMBER and self.text(str(value)) == MASK:
            return MASK
        return self.text(value) if isinstance(value, str) else value


def _texts_in(values: list[Any]) -> set[str]:
    """The names and texts at any depth of JSON values and, as text, the numbers that could be a secret."""
    texts: set[str] = set()
    while values:
        texts.update(
            [each for each in values if type(each) is str],
            [str(each) for each in values if type(each) is int and each >= MIN_SECRET_NUMBER],
            *[each for each in values if type(each) is dict],
        )
        # The members of every dict and list. Texts and numbers refer to nothing.
        values = gc.get_referents(*values)
    return texts


def _sifted(texts: list[str], test: Callable[[str], bool]) -> list[str]:
    """Those that pass a test which also passes any text that holds one of them."""
    if not texts or not test("\n".join(texts)):
        return []
    size = len(texts) // 16
    if size < 2:
        return list(filter(test, texts))
    return [text for at in range(0, len(texts), size) for text in _sifted(texts[at : at + size], test)]


def _secret_tested_by(rule: list[Any]) -> str:
    """The secret that a filter rule such as `["equals", ["string", ["extract", "token"]], "abc"]` tests, if any."""
    for operand in rule[1:3] if len(rule) == 3 else ():
        while isinstance(operand, list) and len(operand) == 2 and isinstance(operand[1], list):
            operand = operand[1]
        match operand:
            case ["extract" | "settings", *_, str(path)] if is_secret_name(path):
                return _PATH_SEPARATORS.split(path)[-1]
    return ""


def _api_token() -> str:
    # Read at each use, so that nothing keeps it.
    token = os.environ.get("CELIGO_API_TOKEN", "").strip()
    return token if len(token) >= MIN_API_TOKEN_LENGTH else ""


def _api_token_in(text: str) -> Iterator[tuple[int, int]]:
    if (token := _api_token()) and token in text:
        yield from (match.span() for match in re.finditer(re.escape(token), text))


redactor = Redactor()


def not_secret(*names: str) -> None:
    """Says that fields with these names hold no secret, so displays show them and `pin` writes them.

    It holds for every run and workspace, earlier ones too, until the kernel restarts.

    Args:
        names: the fields' names. Case does not count.

    Example:
        celigo_nb.not_secret("token_count", "nextPageToken")
    """
    if not all(isinstance(name, str) for name in names):
        raise TypeError('not_secret takes the names of fields, as in not_secret("token_count", "nextPageToken").')
    redactor.harmless_names |= {name.lower() for name in names}

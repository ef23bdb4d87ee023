"""What a responder returns when a body alone will not do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from celigo_nb.errors import DataError
from celigo_nb.redactor import redactor


@dataclass(frozen=True)
class Response:
    """A destination's answer. Errors, or a status outside 200 to 299, fail the record.

    Each error is a message, or a mapping with `code`, `message` and optionally `source` and `classification`.
    """

    status: int
    body: Any = None
    errors: Sequence[Mapping[str, Any] | str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.status, int) or not 100 <= self.status <= 599:
            raise DataError(f"A Response starts with an HTTP status such as 422, not {self.status!r}.")

    def __repr__(self) -> str:
        body, errors = redactor.value([self.body, list(self.errors)])
        return f"Response(status={self.status}, body={body!r}, errors={errors!r})"

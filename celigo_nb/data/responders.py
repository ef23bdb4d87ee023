"""Calls the Python function that stands in for an import's destination."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from celigo_nb.data.encode import MAX_SAFE_INTEGER, Encoder, dump_json
from celigo_nb.errors import DataError
from celigo_nb.redactor import redactor

_PLAIN_TYPES = {str, bool, type(None)}


@dataclass(frozen=True)
class Response:
    """What a responder or a lookup's function returns when a body alone will not do.

    Args:
        status: the HTTP status. One outside 200 to 299 fails the record.
        body: the destination's answer, as the step's response rules, `postSubmit` and response mapping get it.
        errors: any of these fail the record. Each is a message, or a mapping with `code`, `message` and optionally
            `source` and `classification`.

    Example:
        ws.run("order_sync", orders, {"erp": lambda order: Response(422, errors=["No such customer"])})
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


def describe_failure(error: Exception) -> tuple[str, str | None]:
    """A user's exception as a message, and the function and line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = Path(__file__).parents[1]
    frame = next((each for each in frames if not Path(each.filename).is_relative_to(own)), None)
    return f"{type(error).__name__}: {error}", f"{frame.name}:{frame.lineno}" if frame else None


class Responder:
    def __init__(self, step_name: str, function: Callable[[Any], Any]) -> None:
        self._label = f'The response from "{step_name}"'
        self._function = function
        self.encoder = Encoder()

    def answer(self, record: Any) -> bytes:
        """The response to one sent record. An exception fails that record.

        The usual one, a flat body with an id, is given alone in an array: see `in_full`.
        """
        try:
            returned = self._function(record)
            if _is_flat(returned) and "id" in returned:
                return dump_json([returned])
            return self.encoder.encode({"response": envelope_of(returned)}, self._label)
        except Exception as error:
            message, location = describe_failure(error)
            failure = envelope_of(Response(422, errors=[{"code": "responder_error", "message": message}]))
            return self.encoder.encode({"response": failure, "location": location}, self._label)


def in_full(answer: Any) -> Any:
    """A parsed answer, with the envelope that a responder's short form leaves out."""
    return {"response": envelope_of(answer[0])} if isinstance(answer, list) else answer


def _is_flat(body: Any) -> bool:
    """Whether it is a dict of texts, booleans, nulls and short whole numbers, which need none of the encoder's care."""
    if type(body) is not dict:
        return False
    for name, value in body.items():
        is_plain = type(value) in _PLAIN_TYPES or (type(value) is int and abs(value) <= MAX_SAFE_INTEGER)
        if not is_plain or type(name) is not str:
            return False
    return True


def envelope_of(returned: Any) -> dict[str, Any]:
    """What a responder returned, in the form that `postSubmit` gets as `responseData`."""
    status, body, errors = 200, returned, []
    if isinstance(returned, Response):
        status, body = returned.status, returned.body
        listed = [returned.errors] if isinstance(returned.errors, str | Mapping) else returned.errors or []
        errors = [{"code": str(status), "message": each} if isinstance(each, str) else each for each in listed]
    body = body.to_dict() if isinstance(body, pd.Series) else body
    envelope = {"statusCode": status, "errors": errors, "ignored": False}
    if isinstance(body, (dict, Mapping)) and ("id" in body or "_id" in body):
        envelope["id"] = body["id" if "id" in body else "_id"]
    return envelope | {"_json": {} if body is None else body}

"""Calls the Python function that stands in for an import's destination."""

import json
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from celigo_nb.data.encode import Encoder
from celigo_nb.errors import DataError
from celigo_nb.redactor import redactor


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

    def answer(self, record: str) -> bytes:
        """The response to one sent record. An exception fails that record."""
        try:
            return self.encoder.encode({"response": envelope_of(self._function(json.loads(record)))}, self._label)
        except Exception as error:
            message, location = describe_failure(error)
            failure = envelope_of(Response(422, errors=[{"code": "responder_error", "message": message}]))
            return self.encoder.encode({"response": failure, "location": location}, self._label)


def envelope_of(returned: Any) -> dict[str, Any]:
    """What a responder returned, in the form that `postSubmit` gets as `responseData`."""
    response = returned if isinstance(returned, Response) else Response(200, returned)
    body = response.body.to_dict() if isinstance(response.body, pd.Series) else response.body
    listed = [response.errors] if isinstance(response.errors, str | Mapping) else response.errors or []
    errors = [{"code": str(response.status), "message": each} if isinstance(each, str) else each for each in listed]
    envelope = {"statusCode": response.status, "errors": errors, "ignored": False}
    if isinstance(body, Mapping) and ("id" in body or "_id" in body):
        envelope["id"] = body["id" if "id" in body else "_id"]
    return envelope | {"_json": {} if body is None else body}

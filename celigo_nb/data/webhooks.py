"""Takes the records out of the body of a webhook's request."""

from collections.abc import Iterator, Sequence
from typing import Any

from celigo_nb.data.encode import dump_json, parse_json
from celigo_nb.data.readers.source_file import Notice
from celigo_nb.errors import DataError
from celigo_nb.flows.plan.model import Webhook
from celigo_nb.flows.plan.paths import EVERY, json_path

_Keys = tuple[str | int, ...]


class RequestSplitter:
    def __init__(self, step_name: str, webhook: Webhook, notice: Notice) -> None:
        self._name, self._webhook, self._notice = step_name, webhook, notice
        segments = json_path(webhook.path_to_records)
        # `events[*]` names the same records as `events`.
        self._path = segments[:-1] if segments and segments[-1] is EVERY else segments

    def records_in(self, body: bytes, number: int) -> list[bytes]:
        """The records of the request with that number. They and the body are JSON text."""
        if self._path == [] and body.startswith(b"{"):
            return [body]
        payload = parse_json(body)
        found = [] if self._path is None else list(_matches(payload, self._path))
        if not found:
            self._notice("records-path-unmatched", path=self._webhook.path_to_records)
        records = []
        for keys, value in found or [((), payload)]:
            parent = {"_PARENT": _without(payload, keys)} if keys and self._webhook.include_parent_data else {}
            for at, record in enumerate(value if isinstance(value, list) else [value]):
                if not isinstance(record, dict | list):
                    place = f"request {number}, at {'.'.join(map(str, (*keys, at)))}"
                    raise DataError(f'The data for "{self._name}", {place}: a record is a dict or a list of rows.')
                records.append(dump_json(record | parent if isinstance(record, dict) else record))
        return records


def _matches(value: Any, path: Sequence[object], keys: _Keys = ()) -> Iterator[tuple[_Keys, Any]]:
    """The arrays and objects that a path of keys and wildcards leads to, each with its own keys."""
    if not isinstance(value, dict | list):
        return
    if not path:
        yield keys, value
        return
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        if path[0] in (EVERY, str(key)):
            yield from _matches(member, path[1:], (*keys, key))


def _without(value: Any, keys: _Keys) -> Any:
    rest = value.copy()
    if len(keys) == 1:
        del rest[keys[0]]
    else:
        rest[keys[0]] = _without(value[keys[0]], keys[1:])
    return rest

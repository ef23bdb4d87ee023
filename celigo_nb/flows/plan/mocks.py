"""Checks a step's saved mock. No message quotes it, because it may hold secrets."""

import json
from collections.abc import Mapping
from typing import Any

from celigo_nb.errors import DocumentError, Place

PAGE_FORM = '{"page_of_records": [{"record": {...}}]}'

_MAX_RECORDS = 10
_MAX_BYTES = 1024 * 1024
_RESPONSE_FIELDS = {"id", "statusCode", "ignored", "errors", "dataURI", "_json", "_headers"}


def mock_records(mock: Any, place: Place) -> list[Any] | None:
    """The records of an export's `mockOutput`, or None if it has none."""
    if mock is None or mock == {}:
        return None
    if (records := records_of_page(mock)) is None:
        raise DocumentError(f"mockOutput is invalid. Expected {PAGE_FORM}.", place)
    if len(records) > _MAX_RECORDS or len(json.dumps(mock)) > _MAX_BYTES:
        raise DocumentError(f"mockOutput is invalid. It holds {_MAX_RECORDS} records and 1 MB at most.", place)
    return records


def records_of_page(page: Any) -> list[Any] | None:
    """The records in a `page_of_records`, or None if it is malformed."""
    entries = page.get("page_of_records") if isinstance(page, Mapping) else None
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        return None
    return [entry["record"] if isinstance(entry.get("record"), dict) else entry["rows"] for entry in entries]


def _is_entry(entry: Any) -> bool:
    return isinstance(entry, dict) and (isinstance(entry.get("record"), dict) or isinstance(entry.get("rows"), list))


def mock_responses(mock: Any, place: Place) -> list[dict[str, Any]]:
    """The entries of an import's `mockResponse`."""
    if not mock:
        return []
    if not isinstance(mock, list) or not all(
        isinstance(each, dict) and each.keys() & _RESPONSE_FIELDS for each in mock
    ):
        raise DocumentError(
            'mockResponse is invalid. Expected [{"id": ..., "statusCode": 200, "_json": {...}}].', place
        )
    return mock

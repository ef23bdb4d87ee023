"""Takes records out of what the platform wraps them in: a page of records, or an error's retry data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from celigo_nb.data.json_files import peek_json
from celigo_nb.errors import DataError
from celigo_nb.flows.plan.mocks import PAGE_FORM, records_of_page


def is_page(data: Any) -> bool:
    return isinstance(data, Mapping) and "page_of_records" in data


def page_records(page: Mapping[str, Any], label: str) -> list[Any]:
    if (records := records_of_page(page)) is None:
        raise DataError(f'{label}: each entry of page_of_records holds a "record" or "rows", as in {PAGE_FORM}.')
    return records


def is_retry_data(data: Any) -> bool:
    """Whether it is `{"data": record, "stage": ...}`, as the platform keeps a failed record."""
    if not isinstance(data, Mapping) or not isinstance(data.get("data"), Mapping | list):
        return False
    is_bare = len(data) == 1 and isinstance(data["data"], Mapping)
    return is_bare or any(isinstance(data.get(name), str) for name in ("stage", "retryDataKey"))


def without_retry_envelope(data: Any) -> Any:
    """The records of retry data, one or a list, given as it is or as a JSON file. Any other data stays as it is."""
    is_json_file = isinstance(data, str | os.PathLike) and Path(data).suffix not in (".jsonl", ".ndjson")
    content = peek_json(Path(data), "data") if is_json_file else data
    if is_retry_data(content):
        return [content["data"]]
    # In a list, a bare {"data": ...} is as likely an ordinary record.
    is_list = isinstance(content, list) and content and all(is_retry_data(each) and len(each) > 1 for each in content)
    return [each["data"] for each in content] if is_list else data

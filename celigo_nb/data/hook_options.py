"""A hook's `options` as they were copied from the platform: reading them, and telling them from records."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from celigo_nb.data.encode import Encoder
from celigo_nb.data.json_files import peek_json, read_json
from celigo_nb.errors import DataError
from celigo_nb.flows.downloads.reading import as_path
from celigo_nb.flows.hook_points import HOOK_POINTS, SETTINGS_SCOPES, HookPoint, option_meanings

_MAX_PAGE_BYTES = 5 * 1024 * 1024
_KINDS = {"page": (list, "an array"), "record": (dict | list, "a record"), "file": (str, "text")}
_TELLTALES = {"_flowId", "_integrationId", "_exportId", "_importId", "pageIndex", "preMapData", "postResponseMapData"}
"""Options whose names a record is unlikely to have."""


def checked_options(point: HookPoint, given: Any) -> dict[str, Any]:
    """The options in a dict, a JSON text or a file. Refuses those without what the hook's result is judged against."""
    if isinstance(given, Mapping):
        options = read_json(Encoder().encode(dict(given), "options").decode(), "options")
    elif isinstance(given, str) and given.lstrip().startswith("{"):
        options = read_json(given, "options")
    elif isinstance(given, str | os.PathLike):
        options = read_json(as_path(given), f"The options file {given}")
    else:
        options = given
    if not isinstance(options, dict):
        raise DataError(f"options is one JSON object, or a file that holds one, not {type(options).__name__}.")
    if point.called_for not in _KINDS:
        return options
    if not _has_subject(point, options):
        fitting = [each.name for each in HOOK_POINTS.values() if _has_subject(each, options)]
        advice = f" These would suit {' or '.join(fitting)}." if fitting else ""
        raise DataError(f"{point.name} needs options.{point.subject} to be {_KINDS[point.called_for][1]}.{advice}")
    if point.called_for == "page":
        _check_page(options[point.subject], f"options.{point.subject}")
    return options


def _check_page(page: list[Any], label: str) -> None:
    if not page:
        raise DataError(f"{label} is empty, and a flow calls no hook on an empty page. Add a record.")
    for number, each in enumerate(page):
        if not isinstance(each, dict if label.endswith("responseData") else dict | list):
            raise DataError(f"{label}[{number}] must be an object, not {type(each).__name__}.")
    if len(Encoder().encode(page, label)) > _MAX_PAGE_BYTES:
        raise DataError(f"{label} is over 5 MB, which is the most that a page holds.")


def _has_subject(point: HookPoint, value: Mapping[Any, Any]) -> bool:
    return point.called_for in _KINDS and isinstance(value.get(point.subject), _KINDS[point.called_for][0])


def looks_like_options(point: HookPoint, value: Any, *, surely: bool = False) -> bool:
    """With `surely`, only if it could hardly be a record that has a field named `data` or `record`."""
    if not isinstance(value, Mapping) or point.subject not in value:
        return False
    if point.called_for in _KINDS and not _has_subject(point, value):
        return False
    settings = value.get("settings")
    has_scopes = isinstance(settings, Mapping) and settings.keys() <= SETTINGS_SCOPES.keys()
    signs = value.keys() <= option_meanings(point).keys(), has_scopes or bool(_TELLTALES & value.keys())
    return all(signs) if surely else any(signs)


def refuse_options_as_data(point: HookPoint, data: Any) -> None:
    if isinstance(data, Mapping):
        # One dict is no list of records, so a weaker likeness will do.
        mistaken = any(looks_like_options(each, data) for each in HOOK_POINTS.values())
    else:
        # Outside a flow, a record is a request or a message, and may well name its options.
        mistaken = point.in_flow and looks_like_options(point, _only_value(point, data), surely=True)
    if mistaken:
        raise DataError(
            f"The data looks like a hook's options, not like records. To give {point.name} exactly these, "
            "pass them as options=, or with --options."
        )


def _only_value(point: HookPoint, data: Any) -> Any:
    if isinstance(data, str | os.PathLike) and Path(data).suffix.lower() == ".json":
        return peek_json(Path(data), point.subject, _MAX_PAGE_BYTES)
    return data[0] if isinstance(data, list | tuple) and len(data) == 1 else None

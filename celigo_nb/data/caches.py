"""Reads a DataFrame or a mapping as the entries of a lookup cache, by the platform's rules for those."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from celigo_nb.data.arrow import arrow_frame, is_arrow
from celigo_nb.data.encode import Encoder
from celigo_nb.data.frames import frame_records
from celigo_nb.data.values import as_text
from celigo_nb.errors import DataError, suggest

_MAX_KEY_LENGTH = 255
_MAX_ENTRY_BYTES = 64 * 1024
_MAX_CACHE_BYTES = 50 * 1024 * 1024


def filled_cache(name: str, held: Mapping[str, str], data: Any, key: str | None, value: str | None) -> dict[str, str]:
    """The entries of `held` with the data upserted, as JSON text by key. One bad row refuses them all."""
    label, encoder = f'The data for the cache "{name}"', Encoder()
    entries, rows = dict(held), dict[str, int]()
    size = sum(_size(*entry) for entry in entries.items())
    for number, (raw_key, raw_value) in enumerate(_pairs(data, key, value, label), 1):
        where = f"{label}, row {number}"
        text = _key_text(json.loads(encoder.encode(raw_key, label, number)), where)
        if rows.setdefault(text, number) != number:
            raise DataError(f'{where}: row {rows[text]} has the key "{text}" too, and a cache holds one value for it.')
        encoded = _value_text(encoder.encode(raw_value, label, number).decode(), where)
        if (added := _size(text, encoded)) > _MAX_ENTRY_BYTES:
            raise DataError(f"{where}: the entry is {added:,} bytes, over the limit of 64 KB.")
        size += added - (_size(text, entries[text]) if text in entries else 0)
        if size > _MAX_CACHE_BYTES:
            raise DataError(f"{where}: this takes the cache over its limit of 50 MB.")
        entries[text] = encoded
    return entries


def _pairs(data: Any, key: str | None, value: str | None, label: str) -> Iterator[tuple[Any, Any]]:
    data = arrow_frame(data, label) if is_arrow(data) else data
    if isinstance(data, pd.DataFrame):
        return _frame_pairs(data, key, value, label)
    if not isinstance(data, Mapping):
        raise DataError(f"{label} must be a DataFrame or a dict of values by key, not {type(data).__name__}.")
    if key is not None or value is not None:
        raise DataError(f"{label} is a dict, which has no columns for key= and value= to name.")
    return iter(data.items())


def _frame_pairs(frame: pd.DataFrame, key: str | None, value: str | None, label: str) -> Iterator[tuple[Any, Any]]:
    index = [str(name) for name in frame.index.names if name is not None]
    columns = list(dict.fromkeys([*index, *map(str, frame.columns)]))
    if key is None and "key" not in columns and len(index) != 1:
        raise DataError(f"{label}: name the column of keys with key=. {suggest('key', columns)}")
    key = str(key) if key is not None else "key" if "key" in columns else index[0]
    value = str(value) if value is not None else "value" if set(columns) - {key} == {"value"} else None
    for name in (key, value):
        if name is not None and name not in columns:
            raise DataError(f'{label} has no column "{name}". {suggest(name, columns)}')
    for record in frame_records(frame, label):
        others = {name: each for name, each in record.items() if name != key}
        yield record[key], others if value is None else record[value]


def _key_text(key: Any, where: str) -> str:
    text = as_text(key) if isinstance(key, str | int | float) else ""
    if not 0 < len(text) <= _MAX_KEY_LENGTH or re.search("[\t\r\n\0]", text):
        raise DataError(
            f"{where}: a key is text or a number of 1 to {_MAX_KEY_LENGTH} characters, with no tab, line break or NUL, "
            f"not {ascii(key)[:40]}. (cache_dynamodb_invalid_key)"
        )
    return text


def _value_text(text: str, where: str) -> str:
    if text == "null":
        reason = "the value is missing"
    elif text.startswith("["):
        reason = "a value cannot be a list; put it in a dict"
    elif text.startswith("{") and '"key"' in text and "key" in json.loads(text):
        reason = 'a value cannot have a field named "key"'
    else:
        return text
    raise DataError(f"{where}: {reason}. (invalid_value)")


def _size(key: str, value: str) -> int:
    return len(f"{key}{value}".encode(errors="replace"))

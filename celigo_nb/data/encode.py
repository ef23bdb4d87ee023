"""Python values to JSON text, losing nothing or saying where it would."""

import dataclasses
import datetime as dt
import enum
import gc
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from pathlib import PurePath
from typing import Any
from uuid import UUID

import msgspec
import numpy as np
import pandas as pd

from celigo_nb.errors import DataError, Place
from celigo_nb.nesting import MAX_DEPTH

MAX_SAFE_INTEGER = 2**53 - 1

# With every digit as "0", and all that can precede a number as ":", one search finds a number that may be unsafe.
_DIGITS_AND_LEADS = bytes.maketrans(b"0123456789:,[-", b"0000000000::::")
_LONG_NUMBER = b":" + b"0" * len(str(MAX_SAFE_INTEGER))

_JSON_TYPES = {dict, list, str, int, float, bool, type(None)}
_MAX_BATCH_RECORDS = 200
_MAX_BATCH_BYTES = 200_000


class _UnfitValueError(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.path: list[str | int] = []


def iso_text(moment: dt.datetime) -> str:
    """A time as JavaScript prints it, but keeping a UTC offset, the lack of one, and digits past the millisecond."""
    if getattr(moment, "nanosecond", 0):
        text = moment.isoformat()
    else:
        text = moment.isoformat(timespec="microseconds" if moment.microsecond % 1000 else "milliseconds")
    return text.replace("+00:00", "Z")


def _simpler(value: Any) -> Any:
    """Converts a value that is not of a JSON type to one that is, or that is a step nearer."""
    if value is pd.NA or value is pd.NaT:
        return None
    match value:
        case dt.datetime():
            return iso_text(value)
        case dt.date() | dt.time():
            return value.isoformat()
        case np.datetime64():
            return pd.Timestamp(value)
        case dt.timedelta() | np.timedelta64():
            return None if pd.isna(duration := pd.Timedelta(value)) else duration.isoformat()
        case np.floating():
            # Through text, so that a float32 0.1 stays 0.1.
            return float(str(value))
        case np.integer() | np.bool_():
            return value.item()
        case np.ndarray():
            return list(value) if value.ndim else value[()]
        case Decimal():
            return None if value.is_nan() else format(value, "f")
        case UUID() | PurePath() | pd.Period() | pd.Interval():
            return str(value)
        case enum.Enum():
            return value.value
        case Mapping():
            return dict(value)
        case set() | frozenset():
            return sorted(value, key=str)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise _UnfitValueError(f"JSON has no way to hold a value of type {type(value).__name__}. Convert it first.")


_dumps = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":"), default=_simpler
).encode


def _as_bytes(value: Any) -> bytes:
    # msgspec is several times faster, but has its own ideas of dates, bytes and infinity, which do not come back equal.
    with suppress(TypeError, ValueError, OverflowError, msgspec.MsgspecError):
        if msgspec.json.decode(text := msgspec.json.encode(value)) == value:
            return text
    # A lone surrogate has no UTF-8 form, and this error handler happens to write its JSON escape.
    return _dumps(value).encode("utf-8", "backslashreplace")


def quick_lines(records: list[Any]) -> bytes | None:
    """JSON lines, which are right only if the records hold just JSON values. None where a number may be too long."""
    with suppress(TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError):
        text = msgspec.json.Encoder().encode_lines(records)
        return None if _LONG_NUMBER in text.translate(_DIGITS_AND_LEADS) else text
    return None


def _hold_only_json(records: list[Any]) -> bool:
    """Looks at a whole level of nesting at a time, which is three times as fast as parsing their text back."""
    values = records
    for _ in range(MAX_DEPTH):
        types = set(map(type, values))
        if not types <= _JSON_TYPES or (float in types and (math.inf in values or -math.inf in values)):
            return False
        # The members of every dict and list. Texts and numbers refer to nothing.
        if not (values := gc.get_referents(*values)):
            return True
    return False


class Encoder:
    """Encodes one value at a time, counting those that held a whole number too long for JavaScript."""

    def __init__(self) -> None:
        self.unsafe_records = 0
        self.unsafe_example = ""
        self._met_unsafe = False

    def encode(self, value: Any, label: str, number: int | None = None) -> bytes:
        """The value as JSON text. `label` and the row's `number` say where it is from, should it be refused."""
        try:
            text = _as_bytes(value)
            may_be_deep = len(text) >= 2 * MAX_DEPTH and text.count(b"{") + text.count(b"[") > MAX_DEPTH
            if _LONG_NUMBER not in text.translate(_DIGITS_AND_LEADS) and not may_be_deep:
                return text
        except (ValueError, TypeError, RecursionError, _UnfitValueError):
            pass
        self._met_unsafe = False
        try:
            text = _as_bytes(self._plain(value, 0))
        except _UnfitValueError as unfit:
            place = Place("", label if number is None else f"{label}, row {number}", tuple(unfit.path[::-1][:8]))
            raise DataError(f"{place}: {unfit.reason}") from None
        self.unsafe_records += self._met_unsafe
        return text

    def encode_record(self, record: Any, label: str, number: int) -> bytes:
        is_row = isinstance(record, tuple) and hasattr(record, "_asdict")
        text = self.encode(record._asdict() if is_row else record, label, number)
        if text[:1] not in b"{[":
            raise DataError(
                f"{label}, row {number}: a record is a dict or a list of rows, not {type(record).__name__}."
            )
        return text

    def encode_records(self, records: Iterator[Any], label: str) -> Iterator[bytes]:
        """As `encode_record` for each, and far faster. It reads ahead, so it is not for a user's generator."""
        done, count = 0, 1
        while True:
            batch: list[Any] = []
            try:
                batch.extend(islice(records, count))
            except Exception:
                # What was read before a fault still counts.
                yield from self._encode_batch(batch, label, done)
                raise
            if not batch:
                return
            for text in self._encode_batch(batch, label, done):
                yield text
            done += len(batch)
            count = min(_MAX_BATCH_RECORDS, 1 + _MAX_BATCH_BYTES // len(text))

    def _encode_batch(self, batch: list[Any], label: str, done: int) -> Iterable[bytes]:
        if set(map(type, batch)) <= {dict, list} and (lines := quick_lines(batch)) and _hold_only_json(batch):
            return lines.splitlines()
        return (self.encode_record(record, label, number) for number, record in enumerate(batch, done + 1))

    def _plain(self, value: Any, depth: int) -> Any:
        """A copy in JSON types: the slow way, for missing values, long numbers or something to refuse."""
        if value is None or isinstance(value, str | bool):
            return value
        if isinstance(value, int):
            if abs(value) <= MAX_SAFE_INTEGER:
                return value
            self._met_unsafe, text = True, format(Decimal(value), "f")
            self.unsafe_example = self.unsafe_example or text[:40]
            return text
        if isinstance(value, float):
            if math.isinf(value):
                raise _UnfitValueError("JSON has no infinity. Replace it, for example with None.")
            return None if math.isnan(value) else value
        if not isinstance(value, dict | list | tuple):
            return self._plain(_simpler(value), depth)
        if depth >= MAX_DEPTH:
            raise _UnfitValueError(f"It is nested more than {MAX_DEPTH} deep, or contains itself.")
        members: dict[Any, Any] = {}
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            try:
                members[field_name(key) if isinstance(value, dict) else key] = self._plain(member, depth + 1)
            except _UnfitValueError as unfit:
                unfit.path.append(key if isinstance(key, int) else str(key))
                raise
        if len(members) < len(value):
            raise _UnfitValueError("Two of its keys are the same once they are text.")
        return members if isinstance(value, dict) else list(members.values())


def field_name(key: Any) -> str:
    return iso_text(key) if isinstance(key, dt.datetime) and key is not pd.NaT else str(key)


def parse_json(text: bytes | str) -> Any:
    """Parses with msgspec, which is several times as fast, unless the text holds a lone surrogate."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(text)


def parse_each(texts: Iterable[str | None]) -> list[Any]:
    """The value of each JSON text, or None for no text. One parse of them all is twice as fast as one for each."""
    values: list[Any] = parse_json(f"[{','.join([text or 'null' for text in texts])}]")
    return values


def dump_json(value: Any) -> bytes:
    """Writes with msgspec, unless the value holds a lone surrogate."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(value)).encode()

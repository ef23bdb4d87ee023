"""128-bit digests of trace keys and record contents, by which a record is recognised in another run."""

import json
import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from celigo_nb.data.keys import key_of
from celigo_nb.flows.plan.model import Plan, TraceKey, Transform
from celigo_nb.trace.trace import UNKNOWN_KEY

FINGERPRINT = np.dtype("S16")
Fingerprints = NDArray[np.bytes_]

_ROW_NUMBER = re.compile(r"#\d+")
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_WORDS = dict.fromkeys(("true", "True", "TRUE"), True) | dict.fromkeys(("false", "False", "FALSE"), False)
_decoder = msgspec.json.Decoder(float_hook=lambda text: _number(text))
_encoder = msgspec.json.Encoder(order="sorted")


class KeyRule(NamedTuple):
    """How a run chose its trace keys. Keys that were chosen in different ways cannot be compared."""

    field: str | None
    templates: tuple[str, ...] = ()
    derived: bool = False
    """A transform or a template can set the key, and may give the same record another in the next run."""

    @classmethod
    def of(cls, plan: Plan) -> "KeyRule":
        stages = [stage for step, stage in plan.slots() if step.kind == "source"]
        templates = tuple(each.template for each in stages if isinstance(each, TraceKey) and plan.key_field is None)
        return cls(plan.key_field, templates, bool(templates) or any(isinstance(each, Transform) for each in stages))

    def is_own_key(self, key: str | None, record: str | None) -> bool:
        """False for a row number. A record's own key can look like one, as the order "#1001" does."""
        if key is None or not looks_made_up(key):
            return key is not None
        if key == UNKNOWN_KEY or record is None or json.dumps(key) not in record:
            return False
        return bool(self.templates) or key_of(as_bytes(record), self.field) == key

    def of_key(self, key: str | None) -> bytes:
        return of_key(key, repr((self.field, self.templates)))

    def of_keys_in(self, record: str | None) -> list[bytes]:
        """The fingerprints of the keys that this rule's field holds: the record's, or those of a group's rows."""
        if record is None:
            return []
        rows = map(json.dumps, json.loads(record)) if is_group(record) else [record]
        keys = (key_of(as_bytes(row), self.field) for row in rows)
        return [KeyRule(self.field).of_key(key) for key in keys if key is not None]


def is_group(record: str | None) -> bool:
    return record is not None and record.startswith("[")


def looks_made_up(key: str) -> bool:
    return key == UNKNOWN_KEY or (key[:1] == "#" and _ROW_NUMBER.fullmatch(key) is not None)


def of_key(key: str | None, scope: str = "") -> bytes:
    return _digest(as_bytes(f"key {scope}\n{key and _as_pandas_reads(key)}"))


def of_content(record: str) -> list[bytes]:
    """That of the whole record and, for a group, then those of its rows.

    What a DataFrame would change makes no difference: the order of fields, 1.0 or "001" for 1, and whether an empty
    field is absent, null or "".
    """
    text = as_bytes(record)
    try:
        value = _decoder.decode(text)
        if not isinstance(value, list):
            return [_digest(_encoder.encode(_normalised(value)))]
        rows = [_normalised(row) for row in value]
        return [_digest(_encoder.encode(each)) for each in (rows, *(row for row in rows if isinstance(row, dict)))]
    except (ValueError, OverflowError, RecursionError):
        # Such as half of a character, which msgspec refuses.
        return [_digest(text)]


def as_array(fingerprints: Iterable[bytes]) -> Fingerprints:
    return np.frombuffer(b"".join(fingerprints), FINGERPRINT)


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _normalised(record: Any) -> Any:
    if not isinstance(record, dict):
        return record
    filled = ((name, value) for name, value in record.items() if value is not None and value != "")
    return {name: _as_pandas_reads(value) if type(value) is str else value for name, value in filled}


def _as_pandas_reads(text: str) -> object:
    """A file gives only text, and the same file read with pandas gives numbers and booleans."""
    if number := _NUMBER.fullmatch(text):
        return _number(text) if number[1] else int(text)
    return _WORDS.get(text, text)


def _number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=FINGERPRINT.itemsize).digest()

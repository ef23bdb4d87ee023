"""JSON in bulk. msgspec is several times as fast, but refuses half of a character, which a record can hold."""

import json
from typing import Any

import msgspec


def parsed(text: bytes) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(text)


def encoded(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(value)).encode()

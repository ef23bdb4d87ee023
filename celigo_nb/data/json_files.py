"""Reads JSON that was copied from the platform. No message quotes it, because it may hold secrets."""

import json
import math
from pathlib import Path
from typing import Any

from celigo_nb.errors import DataError
from celigo_nb.nesting import MAX_DEPTH, deeper_than
from celigo_nb.redactor import redactor

_HEAD_BYTES = 4096


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def read_json(source: Path | str, label: str) -> Any:
    """The value in a file, or in a text. A file can be UTF-16, as Windows PowerShell saves a command's output."""
    too_deep = DataError(f"{label} is nested more than {MAX_DEPTH} deep.")
    try:
        text = source.read_bytes() if isinstance(source, Path) else source
        value = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except OSError as error:
        raise DataError(f"{label} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise DataError(f"{label} is not JSON, at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except ValueError:
        raise DataError(f"{label} is not JSON: it holds NaN, an infinite number or bytes that are no text.") from None
    except RecursionError:
        raise too_deep from None
    if deeper_than(MAX_DEPTH, value):
        raise too_deep
    redactor.learn(value)
    return value


def peek_json(path: Path, field: str, max_bytes: float = math.inf) -> Any:
    """The object or array in a file that mentions `field`, else None. A fault is left for whatever reads it as data."""
    try:
        path = path.expanduser()
        if not path.is_file() or path.stat().st_size > max_bytes:
            return None
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            if not head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"[")):
                return None
            text = (head + file.read()).decode(json.detect_encoding(head), "surrogatepass")
        # Searching is far quicker than parsing, and rules out most files of plain records.
        return json.loads(text) if f'"{field}"' in text else None
    except (OSError, ValueError, RuntimeError):
        return None

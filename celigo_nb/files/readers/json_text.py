"""Reads JSON and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from celigo_nb.errors import excerpt
from celigo_nb.files.readers.source_file import SourceFile
from celigo_nb.nesting import MAX_DEPTH, value_at


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON value; write null")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def _parsed(file: SourceFile, text: str, line: int | None = None) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        place = f"line {line or error.lineno}, column {error.colno}"
        if line:
            raise file.refusal(f"Bad JSON: {error.msg}. Each line must hold one whole record.", place) from None
        if not text.strip():
            raise file.refusal("It is empty. A JSON file with no records holds [].") from None
        advice = " If it has a record on each line, name it .jsonl." * (error.msg == "Extra data")
        shown = excerpt(text, error.lineno, error.colno - 1)
        raise file.refusal(f"Bad JSON: {error.msg}.{advice}\n{shown}", place) from None
    except RecursionError:
        raise file.refusal(f"It is nested more than {MAX_DEPTH} deep.", line) from None
    except ValueError as error:
        raise file.refusal(f"Bad JSON: {error}.", line) from None


def read_lines(file: SourceFile) -> Iterator[Any]:
    with file.text() as text:
        for number, line in enumerate(file.lines(text), 1):
            if not line.isspace():
                record = _parsed(file, line, number)
                if not isinstance(record, dict | list):
                    raise file.refusal("A record is an object or an array of rows.", number)
                yield record


def read(file: SourceFile) -> Iterator[Any]:
    """Whole, because on the platform bad JSON anywhere fails the file."""
    settings = file.settings
    root = _parsed(file, file.whole_text())
    path = (settings.json and settings.json.resource_path) or ""
    found = value_at(root, *path.split(".")) if path else root
    if isinstance(found, list):
        yield from found
        return
    arrays = " or ".join(f'"{each}"' for each in list(_array_paths(root))[:5])
    advice = f"Set file.json.resourcePath to {arrays}." if arrays else "Put the records in an array."
    if settings.type == "json" or settings.json:
        problem = f'resourcePath "{path}" finds no array' if path else "it is no array, and there is no resourcePath"
        file.misfit(f"{problem}, so it gave no records", "Clear resourcePath." if isinstance(root, list) else advice)
    elif isinstance(root, dict) and not arrays:
        yield root
    else:
        raise file.refusal(f"It is not an array of records. {advice} If it is one record, put it in [ ].")


def _array_paths(value: Any, prefix: str = "") -> Iterator[str]:
    for key, member in value.items() if isinstance(value, dict) else []:
        if isinstance(member, list) and all(isinstance(each, dict | list) for each in member[:1]):
            yield prefix + key
        yield from _array_paths(member, f"{prefix}{key}.")

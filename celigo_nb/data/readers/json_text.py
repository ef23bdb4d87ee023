"""Reads JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from celigo_nb.data.envelopes import is_page, page_records
from celigo_nb.data.readers.source_file import SourceFile
from celigo_nb.nesting import MAX_DEPTH, value_at

_RECORDS_ADVICE = 'Save it as an array of objects, as df.to_json(orient="records") does.'
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)')
_SYNTAX_ADVICE = {
    "`": "Delete the Markdown fence.",
    "/": "JSON has no comments.",
    "#": "JSON has no comments.",
    "'": "JSON has only double quotes.",
}


class _ConstantError(Exception):
    """NaN or Infinity, which Python reads and JSON lacks."""


def _refuse_constant(name: str) -> None:
    raise _ConstantError(name)


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def _parsed(file: SourceFile, text: str, line: int | None = None) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise file.refusal("It is empty. A JSON file with no records holds [].") from None
        reason = f"Bad JSON: {error.msg.removesuffix(' at')}. {_syntax_advice(error, line is not None)}"
        raise file.refusal(reason.rstrip(), f"line {line or error.lineno}, column {error.colno}") from None
    except _ConstantError as error:
        start = next(each.start() for each in _STRING_OR_CONSTANT.finditer(text) if each[1])
        line = line or text.count("\n", 0, start) + 1
        raise file.refusal(f"Bad JSON: {error} is no JSON value. Write null.", line) from None
    except RecursionError:
        raise file.refusal(f"It is nested more than {MAX_DEPTH} deep.", line) from None
    except ValueError as error:
        raise file.refusal(f"Bad JSON: {error}.", line) from None


def _syntax_advice(error: json.JSONDecodeError, by_line: bool) -> str:
    found = error.doc[error.pos : error.pos + 1]
    if found in _SYNTAX_ADVICE:
        return _SYNTAX_ADVICE[found]
    if "trailing comma" in error.msg or (found in ("]", "}") and error.doc[: error.pos].rstrip().endswith(",")):
        return "Delete the comma before the closing bracket."
    if by_line:
        return "Each line must hold one whole record. If the file is one array, name it .json."
    return "If it has a record on each line, name it .jsonl." * (error.msg == "Extra data")


def read_lines(file: SourceFile) -> Iterator[Any]:
    with file.text() as text:
        for number, line in enumerate(file.lines(text), 1):
            if not line.isspace():
                record = _parsed(file, line, number)
                if not isinstance(record, dict | list):
                    raise file.refusal("A record is an object or an array of rows.", number)
                yield record


def read(file: SourceFile) -> Iterator[Any]:
    """Parses the whole file before it gives a record, because on the platform bad JSON anywhere fails the file."""
    settings = file.settings
    root = _parsed(file, file.whole_text())
    path = (settings.json and settings.json.resource_path) or ""
    found = value_at(root, *path.split(".")) if path else root
    if is_page(root) and not isinstance(found, list):
        found = page_records(root, file.label)
    stated = settings.type == "json" or settings.json is not None
    if isinstance(found, list):
        if found and all(isinstance(row, list) for row in found) and any(map(_is_plain_values, found)):
            problem = "its rows are arrays of values with no field names"
            if not stated:
                raise file.refusal(f"{problem.capitalize()}. {_RECORDS_ADVICE}")
            file.misfit(problem, _RECORDS_ADVICE)
        yield from found
        return
    arrays = " or ".join(f'"{each}"' for each in list(_array_paths(root))[:5])
    is_table = _is_keyed_table(root)
    advice = f"Set file.json.resourcePath to {arrays}." if arrays else "Put the records in an array."
    if is_table:
        advice = f"It looks like a table stored by column or by key. {_RECORDS_ADVICE}"
    elif isinstance(root, dict) and {"schema", "data"} == root.keys():
        advice = 'Set file.json.resourcePath to "data".'
    if stated:
        problem = f'resourcePath "{path}" finds no array' if path else "it is no array, and there is no resourcePath"
        file.misfit(f"{problem}, so it gave no records", "Clear resourcePath." if isinstance(root, list) else advice)
    elif isinstance(root, dict) and not arrays and not is_table:
        yield root
    else:
        raise file.refusal(f"It is not an array of records. {advice} If it is one record, put it in [ ].")


def _is_plain_values(row: list[Any]) -> bool:
    return any(not isinstance(value, dict | list | None) for value in row)


def _is_keyed_table(root: Any) -> bool:
    """Whether an object holds many records, as pandas writes with the orients columns, index and split."""
    if not isinstance(root, dict) or not root:
        return False
    members = list(root.values())
    if {"columns", "data"} <= root.keys() <= {"columns", "index", "data"} or all(map(str.isdecimal, root)):
        return True
    if all(isinstance(member, list) for member in members):
        return len(members) > 1 and len(set(map(len, members))) == 1 and any(map(_is_plain_values, members))
    if not all(isinstance(member, dict) for member in members):
        return False
    if len(members) == 1:
        return all(map(str.isdecimal, members[0]))
    # Records under their ids may differ in their fields.
    are_ids = len({re.sub(r"\d+", "0", key) for key in root}) == 1
    return are_ids or all(member.keys() == members[0].keys() for member in members)


def _array_paths(value: Any, prefix: str = "") -> Iterator[str]:
    for key, member in value.items() if isinstance(value, dict) else []:
        if isinstance(member, list) and all(isinstance(each, dict | list) for each in member[:1]):
            yield prefix + key
        yield from _array_paths(member, f"{prefix}{key}.")

"""A case as a file: JSON with a record a line."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from celigo_nb.errors import CeligoError
from celigo_nb.workspace.cases.model import FORMAT, VERSION, Case

_MARK = re.compile(rb'"format"\s*:\s*"%b"' % FORMAT.encode())
_HEAD_BYTES = 4096
_SPREAD = {"inputs", "expected", "counts"}


def case_bytes(case: Case) -> bytes:
    # A lone surrogate has no UTF-8 form, and this error handler happens to write its JSON escape.
    return (_laid_out(msgspec.to_builtins(case), "", spread=True) + "\n").encode(errors="backslashreplace")


def _laid_out(value: Any, indent: str, *, spread: bool) -> str:
    inner = indent + "  "
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + _line(each) for each in value) + f"\n{indent}]"
    if spread and value:
        members = (
            f"{inner}{_line(name)}: {_laid_out(each, inner, spread=name in _SPREAD)}" for name, each in value.items()
        )
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def is_case(path: Path) -> bool:
    """True of a damaged case too, so that it is reported and not passed over."""
    with path.open("rb") as file:
        # A formatter may have sorted the fields of a .json file.
        return bool(_MARK.search(file.read(-1 if path.suffix == ".json" else _HEAD_BYTES)))


def read_case(path: Path) -> Case:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise CeligoError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise CeligoError(f"{path} is not a case. Write one with run.pin(path).")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise CeligoError(
            f"{path} is a version {version} case, and this celigo-nb reads up to version {VERSION}. Upgrade celigo-nb."
        )
    if version != VERSION:
        raise CeligoError(f'{path} is a damaged case: its "version" is {_line(version)}.')
    try:
        return msgspec.convert(content, Case)
    except msgspec.ValidationError as error:
        raise CeligoError(f"{path} is a damaged case: {error}.") from None

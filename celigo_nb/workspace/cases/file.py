"""A case and its file: JSON with a record a line. Users keep these, so a change of meaning needs a new version."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import parse_json
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import StepKind

FORMAT = "celigo-nb-case"
VERSION = 1


class _Part(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Named(_Part, kw_only=True):
    name: str
    id: str


class PinnedStep(Named, kw_only=True):
    kind: StepKind
    bound: bool = False
    lookups: list[str] = []
    """Its live lookups that were bound."""
    fails: bool = False
    """A source that raised an exception after its last record."""
    idle: bool = False
    """A source that the run did not read, or a step that it started after."""
    enters_at: str | None = None
    """For the source that stands in for the flow's own: the name of the step or router that its inputs enter."""
    window: tuple[datetime, datetime] | None = None


class Limits(_Part, kw_only=True):
    seconds: float
    bytes: int


class InputFile(_Part, kw_only=True):
    step: str
    start: int
    """How many of the step's inputs come before it."""
    meta: dict[str, Any]


class Retried(_Part, kw_only=True):
    """A record that a retry was given: see `RetryRecord`."""

    step: str
    paged: bool = False
    batch: int = 0
    key: str | None
    record: dict[str, Any] | list[Any]
    children: list[tuple[int | None, Any]] | None = None
    path: list[str] | None = None


class CacheEntry(_Part, kw_only=True):
    cache: str
    """The cache's id."""
    key: str
    value: Any


class Answer(_Part, kw_only=True):
    step: str
    lookup: str | None = None
    key: str
    request: str | None = None
    """A digest of what was asked, where one key has several answers."""
    answer: dict[str, Any]


class Call(_Part, kw_only=True):
    """One of `integrator-api`."""

    call: str
    request: str
    """A digest of its argument."""
    result: Any = None
    error: str | None = None


class RecordResult(_Part, kw_only=True):
    """What became of one record at one step."""

    key: str
    kind: str = "record"
    repeat: int = 0
    step: str
    outcome: str
    branch: str | None = None
    sent: list[Any] = []
    errors: list[str] = []


class Results(_Part, kw_only=True):
    status: str
    counts: dict[str, dict[str, int]]
    records: list[RecordResult]


class Case(_Part, kw_only=True):
    format: str
    version: int
    flow: Named
    documents: str | None = None
    """Relative to the case's folder."""
    key: str | None
    test: bool = False
    now: datetime | None = None
    only: list[str] | None = None
    settings: dict[str, dict[str, Any]] = {}
    limits: Limits
    steps: list[PinnedStep]
    inputs: dict[str, list[dict[str, Any] | list[Any]]]
    retried: list[Retried] = []
    """For a retry, which reads no source."""
    pulled: bool = False
    """The retried records came from an account, so a replay prints none of their values."""
    files: list[InputFile] = []
    caches: list[CacheEntry] = []
    answers: list[Answer]
    calls: list[Call] = []
    expected: Results


_MARK = re.compile(rb'"format"\s*:\s*"%b"' % FORMAT.encode())
_HEAD_BYTES = 4096
_SPREAD = {"inputs", "expected", "counts"}
_line = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def case_bytes(case: Case) -> bytes:
    # A lone surrogate has no UTF-8 form, and this error handler happens to write its JSON escape.
    return (_laid_out(msgspec.to_builtins(case), "", spread=True) + "\n").encode(errors="backslashreplace")


def _laid_out(value: Any, indent: str, *, spread: bool) -> str:
    inner = indent + "  "
    if isinstance(value, list) and value:
        return f"[\n{inner}" + f",\n{inner}".join(map(_line, value)) + f"\n{indent}]"
    if spread and value:
        members = (
            f"{inner}{_line(name)}: {_laid_out(each, inner, spread=name in _SPREAD)}" for name, each in value.items()
        )
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    return _line(value)


def is_case(path: Path) -> bool:
    """True of a damaged case too, so that it is reported and not passed over."""
    with path.open("rb") as file:
        # A formatter may have sorted the fields of a .json file.
        return bool(_MARK.search(file.read(-1 if path.suffix == ".json" else _HEAD_BYTES)))


@collector_paused()
def read_case(path: Path) -> Case:
    try:
        content = parse_json(path.read_bytes())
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

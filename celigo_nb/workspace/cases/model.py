"""What a case holds. Users keep these files, so a change of meaning here needs a new version."""

from datetime import datetime
from typing import Any

import msgspec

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
    """A source that the run did not read."""
    window: tuple[datetime, datetime] | None = None


class Limits(_Part, kw_only=True):
    seconds: float
    bytes: int


class InputFile(_Part, kw_only=True):
    step: str
    start: int
    """How many of the step's inputs come before it."""
    meta: dict[str, Any]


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


class Fate(_Part, kw_only=True):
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
    records: list[Fate]


class Case(_Part, kw_only=True):
    format: str
    version: int
    flow: Named
    documents: str | None = None
    """Relative to the case's folder."""
    key: str | None
    test: bool = False
    now: datetime | None = None
    limits: Limits
    steps: list[PinnedStep]
    inputs: dict[str, list[dict[str, Any] | list[Any]]]
    files: list[InputFile] = []
    caches: list[CacheEntry] = []
    answers: list[Answer]
    calls: list[Call] = []
    expected: Results

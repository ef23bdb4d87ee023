"""The view models of `run.debug` and `run.coverage`, from which both the static views and the widgets are drawn."""

from typing import TypedDict

from msgspec import Struct

from celigo_nb.display.protocol import Question, Value
from celigo_nb.redactor import redactor

Turn = tuple[int, int]
"""A loop's position in `DebugModel.loops`, and one of its turns, counted from 0."""


class _Model(Struct, rename="camel"):
    """Lines are counted from 1. What has a `within` happened in that turn, or in no loop if it is None."""


class Loop(_Model):
    """One go of a loop, or the calls of a function that ran more than once. An inner loop has one per outer turn."""

    line: int
    last_line: int
    within: Turn | None
    turns: int
    kept: list[int]
    """The turns that have values, in order: all of them, or the first few and the last."""


class LineValue(_Model):
    name: str
    text: str
    """On one line and cut if long, as in `"Lyon"`, `undefined` or `{"id": 2}`."""
    tree: Value | None
    """For unfolding an object, an array or a long text. There is no more of it to ask for."""
    own: bool
    """False for a value outside any record's turn, which the whole page shares."""
    within: Turn | None


class LineBranch(_Model):
    """The way taken through an `if` or a `?:`."""

    taken: bool
    within: Turn | None


class LineLog(_Model):
    level: str
    message: str
    within: Turn | None


class DebugLine(_Model):
    number: int
    text: str
    reached: bool | None
    """None for a line on which no statement starts."""
    values: list[LineValue]
    branches: list[LineBranch]
    logs: list[LineLog]


class Throw(_Model):
    line: int | None
    message: str
    cause: str
    """Such as "order.shipTo is undefined"; may be empty."""
    key: str | None
    """The record that was in hand, which in a page hook can be another."""
    within: Turn | None

    def __repr__(self) -> str:
        message, cause, key = map(redactor.plain_value, (self.message, self.cause, self.key))
        return f"Throw(line={self.line}, {message=}, {cause=}, {key=})"


class HookChoice(_Model):
    """One call of a hook that the record was given to."""

    step: str
    stage: str
    index: int
    """Among the record's calls at that stage: a record's children and copies have one each."""
    failed: bool


class DebugModel(_Model):
    key: str
    hook: HookChoice
    hooks: list[HookChoice]
    script: str
    function: str
    page: int
    lines: list[DebugLine]
    """Empty for a private record."""
    loops: list[Loop]
    error: Throw | None
    remarks: list[str]
    """Such as that the replay's result differs from the run's."""
    expression: str
    """The call that gives this, without the run's name, as in `.debug("2", "erp", "preMap")`."""


class CoverageLine(_Model):
    number: int
    text: str
    hits: int | None
    """How many times it ran. None for a line on which no statement starts."""
    records: int


class ScriptCoverage(_Model):
    script: str
    lines: list[CoverageLine]


class CoverageModel(_Model):
    scripts: list[ScriptCoverage]
    remarks: list[str]


class LineRecord(_Model):
    key: str
    step: str
    stage: str


class LineRecords(_Model):
    total: int
    records: list[LineRecord]
    """The first of them."""


class DebugQuestion(TypedDict):
    key: str
    step: str | None
    stage: str | None
    index: int | None


class LineQuestion(TypedDict):
    script: int
    """A position in `CoverageModel.scripts`."""
    line: int


class Questions(TypedDict):
    """Each question by its name, with its answer."""

    debug: tuple[DebugQuestion, DebugModel]
    coverage: tuple[Question, CoverageModel]
    lineRecords: tuple[LineQuestion, LineRecords]

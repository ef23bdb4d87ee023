"""What the live view of a profile asks the kernel."""

from typing import TypedDict

from msgspec import Struct

from celigo_nb.data.summaries import ColumnSummary
from celigo_nb.display.protocol import Question, Value


class Spelling(Struct):
    name: str
    text: str | None
    """None where this language has no way to name the path."""
    remark: str = ""


class PathRow(Struct):
    name: str
    depth: int
    types: str
    absent: int
    null: int
    empty: int
    places: int
    """How many values it could have."""
    distinct: str
    traps: list[str]


class PathDetail(Struct):
    label: str
    summary: ColumnSummary | None
    caption: str
    spellings: list[Spelling]
    expression: str


class ExampleChip(Struct):
    name: str
    value: str


class TrapRow(Struct):
    code: str
    path: str
    records: str
    message: str
    examples: list[ExampleChip]


class Outline(Struct):
    records: int
    traps: list[TrapRow]
    paths: list[PathRow]
    """Each after its parent."""
    notes: list[str]


class DetailsQuestion(TypedDict):
    rows: list[int]
    """Positions in the outline's `paths`."""


class ExampleQuestion(TypedDict):
    trap: int
    example: int


class ExampleRecord(Struct):
    record: Value
    expression: str


class ProfileQuestions(TypedDict):
    """Each question by its name, with its answer."""

    outline: tuple[Question, Outline]
    details: tuple[DetailsQuestion, list[PathDetail]]
    example: tuple[ExampleQuestion, ExampleRecord]

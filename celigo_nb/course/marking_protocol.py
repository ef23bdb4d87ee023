"""What crosses to and from the marking, which is labextension/src/engine/views/marking.ts."""

from typing import Any, Literal

from msgspec import Struct

from celigo_nb.flows.plan.model import Step


class _Message(Struct, rename="camel"):
    """It crosses as JSON."""


class Failure(_Message):
    key: str | None
    code: str
    message: str
    location: str | None
    retry_data: Any


class RunFacts(_Message):
    """What a run of one hook did. A record comes after its trace key."""

    inputs: dict[str, list[tuple[str | None, Any]]]
    """By slot: what went into each `read`, `submit`, `postSubmit` and `exit`."""
    failures: list[Failure]
    ignored: list[tuple[str, str]]
    """Each with its reason in words."""
    dropped: list[tuple[str, str]]
    responses: list[tuple[str, Any]]
    """As `postSubmit` left them."""
    ended_paging: bool
    logs: list[str]


class MarkingQuestion(_Message):
    hook: str
    hint: str
    steps: list[Step]
    expected: RunFacts
    """The solution's."""
    answer: RunFacts


class MarkingCell(_Message):
    """Its text is whole, because a secret must be masked before it is cut."""

    text: str
    tone: Literal["plain", "quiet", "strong", "good", "error", "code"]
    limit: int | None
    """How many characters to show."""
    field: str | None
    """If the text is JSON: where that stood in its record, which is "" for the record itself."""


class MarkingBlock(_Message):
    """As the block of this kind in display/blocks.py. Only a table has several rows, and its first is the header."""

    kind: Literal["line", "heading", "code", "table", "folded"]
    rows: list[list[MarkingCell]]
    """A `folded` has a title and a text."""


class MarkingModel(_Message):
    passed: bool
    differing: list[str | None]
    key: str | None
    """The record that it shows, if that is one of the exercise's own."""
    verdict: list[MarkingBlock]
    advice: list[MarkingBlock]
    """The logs and the hint. Findings stand between `verdict` and this."""

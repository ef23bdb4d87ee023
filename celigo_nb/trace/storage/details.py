"""The section of a segment that holds what is neither an event nor a stored record: see pipeline/recorder.ts.

It has a JSON array for each kind of detail, then the record of each verdict, so a reader parses only what it needs.
"""

import json
from functools import cached_property
from typing import Any

import msgspec
import zstandard

from celigo_nb.data.encode import dump_json, parse_json

DETAILS = ("verdicts", "logs", "calls", "answers", "files", "families", "judgements", "pages", "tables")

_SEPARATOR = b"\x1e"
"""JSON text never holds it."""


class Verdict(msgspec.Struct, gc=False):
    """What tables of errors need of a verdict. They read every one, and this is far quicker to make than a dict."""

    slot: int
    page: int
    outcome: str
    id: int
    key: str | None
    errors: list[dict[str, Any]] = []
    source: int = msgspec.field(default=-1, name="from")
    """The number of the step that read the record."""
    unit: int | None = None
    child: int | None = None
    written: bool = False
    export_link: str | None = msgspec.field(default=None, name="exportDataURI")
    import_link: str | None = msgspec.field(default=None, name="importDataURI")
    record: str = ""
    """As JSON text, or empty."""
    kept: bool = False
    """Not stored: whether preSavePage also left the record in its page."""


_verdicts = msgspec.json.Decoder(list[Verdict])


class Details:
    def __init__(self, compressed: bytes) -> None:
        self._section = section = zstandard.decompress(compressed)
        self._bounds = [0]
        for _ in DETAILS:
            self._bounds.append(section.index(_SEPARATOR, self._bounds[-1]) + 1)

    def _text(self, kind: str) -> bytes:
        at = DETAILS.index(kind)
        return self._section[self._bounds[at] : self._bounds[at + 1] - 1]

    def _records(self) -> list[str]:
        return str(memoryview(self._section)[self._bounds[-1] :], "utf-8").split(_SEPARATOR.decode())

    def kinds(self) -> list[str]:
        """Those that it has any of."""
        return [kind for at, kind in enumerate(DETAILS) if self._bounds[at + 1] - self._bounds[at] > len(b"[]") + 1]

    def of(self, kind: str) -> list[Any]:
        found: list[Any] = parse_json(self._text(kind))
        if kind == "verdicts":
            for verdict, record in zip(found, self._records(), strict=False):
                if record:
                    verdict["record"] = record
        return found

    @cached_property
    def failures(self) -> list[Verdict]:
        """The verdicts of the records that failed."""
        if b'"failed"' not in (text := self._text("verdicts")):
            return []
        try:
            verdicts = _verdicts.decode(text)
        except ValueError:
            # Such as for half of a character, which msgspec refuses.
            verdicts = msgspec.convert(json.loads(text), list[Verdict])
        for verdict, record in zip(verdicts, self._records(), strict=True):
            verdict.record = record
        return [each for each in verdicts if each.outcome == "failed"]


def details_section(details: dict[str, list[Any]]) -> bytes:
    """As the engine writes it. It takes the records out of the verdicts."""
    records = [verdict.pop("record", "").encode() for verdict in details["verdicts"]]
    return _SEPARATOR.join([*(dump_json(details[kind]) for kind in DETAILS), _SEPARATOR.join(records)])

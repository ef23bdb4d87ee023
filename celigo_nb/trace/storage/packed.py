"""A segment as it is made. The worker imports this too, so it needs nothing heavy."""

import msgspec


class Tally(msgspec.Struct, rename="camel", gc=False):
    """What one stage did in one segment."""

    slot: int
    input: int
    output: int
    added: int
    ignored: int
    failed: int
    dropped: int
    unknown: int
    marks: dict[int, int]
    first_page: int
    last_page: int


class PackedSegment(msgspec.Struct, gc=False):
    ids: tuple[int, int]
    """The lowest and highest record id in it."""
    tallies: list[Tally]
    keys: bytes
    """This and the next three are compressed."""
    details: bytes
    events: bytes
    records: bytes
    secret_candidates: list[tuple[bytes, bytes]]
    """For the redactor, which is thus spared opening the records."""

"""The part of a trace between two checkpoints. It stays compressed until something reads it."""

import json
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from celigo_nb.engine.protocol import Checkpoint

EVENT = np.dtype([(name, "<i4") for name in ("slot", "page", "id", "input", "output", "mark")])
"""One record at one stage. `input` and `output` number the segment's records; -1 is none."""

Events = NDArray[Any]


class Segment:
    __slots__ = ("_details", "_events", "_keys", "_records", "tallies")

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.tallies = {tally.slot: tally for tally in checkpoint.tallies}
        self._keys, self._details = checkpoint.keys, checkpoint.details
        self._events, self._records = checkpoint.events, checkpoint.records

    def events(self) -> Events:
        return np.frombuffer(zstandard.decompress(self._events), dtype=EVENT)

    def records(self) -> list[bytes]:
        """Each distinct version of a record, as JSON text."""
        return zstandard.decompress(self._records).split(b"\n")

    def keys(self) -> list[tuple[int, str]]:
        """Record ids with the trace keys that they were given here."""
        flat = json.loads(zstandard.decompress(self._keys))
        return list(zip(flat[::2], flat[1::2], strict=True))

    def details(self, kind: str) -> list[dict[str, Any]]:
        """Its `verdicts`, `logs` or `calls`."""
        return list(json.loads(zstandard.decompress(self._details))[kind])

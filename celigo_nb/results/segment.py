"""The part of a trace between two checkpoints. It stays compressed until something reads it."""

import json
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from celigo_nb.engine.protocol import Checkpoint

_ROW = np.dtype([(name, "<i4") for name in ("slot", "page", "id", "input", "output", "mark", "back")])
EVENT = _ROW[["slot", "page", "id", "input", "output", "mark"]]
"""One record at one stage. `input` and `output` number the segment's records; -1 is none."""

Events = NDArray[Any]

DETAILS = ("verdicts", "logs", "calls", "answers", "files", "families")


class Segment:
    __slots__ = ("_details", "_events", "_ids", "_keys", "_records", "tallies")

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.tallies = {tally.slot: tally for tally in checkpoint.tallies}
        self._ids = checkpoint.progress.ids
        self._keys, self._details = checkpoint.keys, checkpoint.details
        self._events, self._records = checkpoint.events, checkpoint.records

    def events(self) -> Events:
        return np.frombuffer(zstandard.decompress(self._events), dtype=EVENT)

    def event_count(self) -> int:
        return zstandard.frame_content_size(self._events) // _ROW.itemsize

    def distances_back(self) -> NDArray[np.int32]:
        """For each event, how many events earlier in the run is the one that it follows from; 0 for none."""
        return np.frombuffer(zstandard.decompress(self._events), dtype=_ROW)["back"]

    def records(self) -> list[bytes]:
        """Each distinct version of a record, as JSON text."""
        return zstandard.decompress(self._records).split(b"\n")

    def keys(self) -> dict[int, str]:
        """The trace key of each record here, by id."""
        flat, _ = json.loads(zstandard.decompress(self._keys))
        return dict(zip(flat[::2], flat[1::2], strict=True))

    def ids_with_key(self, key: str) -> list[int]:
        """The records that have this key or once had it, and the groups and children that it leads to."""
        text = zstandard.decompress(self._keys)
        if json.dumps(key, ensure_ascii=False).encode(errors="replace") not in text:
            return []
        return [flat[at - 1] for flat in json.loads(text) for at in range(1, len(flat), 2) if flat[at] == key]

    def may_hold(self, lowest_id: int, highest_id: int) -> bool:
        return self._ids[0] <= highest_id and lowest_id <= self._ids[1]

    def details(self, kind: str) -> list[Any]:
        """`kind` is one of `DETAILS`."""
        return list(json.loads(zstandard.decompress(self._details))[kind])

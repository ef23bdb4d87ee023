"""Finds records by trace key, in a time that does not grow with the run."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.trace.storage.memory import StoredBytes

Hashes = NDArray[np.int64]


def are_among(values: NDArray[Any], ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """As `np.isin`, without sorting the second again."""
    found: NDArray[np.bool_] = ordered.searchsorted(values) < ordered.searchsorted(values, "right")
    return found


_ENTRY_BYTES = 8
_BLOCK = 1024
"""Entries that are read together."""


class IndexEntries(NamedTuple):
    """What a segment gives to its trace's indexes. Each array is as its bytes, in 64 bits."""

    ids: bytes
    key_hashes: bytes
    """For each of `ids`, a key that leads to it."""
    folded_keys: bytes
    """A line for each key, without case."""
    errors: bytes
    """Pairs of an `error_hash` and how many records failed with it."""
    details: list[str]
    """The kinds that it has any of."""


def folded(text: str) -> bytes:
    return text.casefold().encode(errors="replace")


class KeyIndex:
    """A sorted array with an entry for each key: its hash, with a record's id in the low bits."""

    def __init__(self, entries_by_segment: list[IndexEntries]) -> None:
        ids = np.frombuffer(b"".join(each.ids for each in entries_by_segment), np.int64)
        self._id_mask = (1 << int(ids.max(initial=0)).bit_length()) - 1
        entries = np.frombuffer(b"".join(each.key_hashes for each in entries_by_segment), np.int64) & ~self._id_mask
        entries |= ids
        entries.sort()
        self._entries = StoredBytes(entries.tobytes())
        self._block_starts = array("q", entries[::_BLOCK].tobytes())
        self._folded = StoredBytes(b"".join(each.folded_keys for each in entries_by_segment))
        self._folded_ends = array("q", accumulate(len(each.folded_keys) for each in entries_by_segment))

    def candidates(self, key: str) -> list[int]:
        """The ids of every record that the key leads to and, very rarely, of another."""
        lowest = hash(key) & ~self._id_mask
        highest = lowest | self._id_mask
        blocks = max(bisect_left(self._block_starts, lowest) - 1, 0), bisect_right(self._block_starts, highest)
        entries = memoryview(self._entries.read(*(block * _BLOCK * _ENTRY_BYTES for block in blocks))).cast("q")
        return [each & self._id_mask for each in entries[bisect_left(entries, lowest) : bisect_right(entries, highest)]]

    def sharing_a_key(self) -> NDArray[np.int64]:
        """The records that may share a key with another."""
        entries = np.frombuffer(self._entries.read(), np.int64)
        differences = entries[1:] ^ entries[:-1]
        pairs = np.flatnonzero((differences > 0) & (differences <= self._id_mask))
        return np.concatenate([entries[pairs], entries[pairs + 1]]) & self._id_mask

    def parts_mentioning(self, text: str) -> Iterator[int]:
        """The segments with a key that holds this text, in any case."""
        keys, needle, start = self._folded.read(), folded(text), 0
        while start < len(keys) and (found := keys.find(needle, start)) >= 0:
            yield (part := bisect_right(self._folded_ends, found))
            start = self._folded_ends[part]

"""Finds records by trace key, in a time that does not grow with the run."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.storage.segment import Digest, folded

_ENTRY_BYTES = 8
_BLOCK = 1024
"""Entries that are read together."""


class KeyIndex:
    """An entry is a key's hash with a record's id in its low bits. They are kept in order."""

    def __init__(self, digests: list[Digest]) -> None:
        ids = np.frombuffer(b"".join(each.ids for each in digests), np.int64)
        self._id_mask = (1 << int(ids.max(initial=0)).bit_length()) - 1
        entries = np.frombuffer(b"".join(each.key_hashes for each in digests), np.int64) & ~self._id_mask
        entries |= ids
        entries.sort()
        self._entries = StoredBytes(entries.tobytes())
        self._block_starts = array("q", entries[::_BLOCK].tobytes())
        self._folded = StoredBytes(b"".join(each.folded_keys for each in digests))
        self._folded_ends = array("q", accumulate(len(each.folded_keys) for each in digests))

    def candidates(self, key: str) -> list[int]:
        """Every record that the key leads to and, very rarely, another."""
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

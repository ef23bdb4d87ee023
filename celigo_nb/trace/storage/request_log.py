"""The bodies that a webhook was given. Its stages see only their records, and a case needs them whole."""

import json
from array import array
from bisect import bisect_left
from itertools import pairwise
from typing import Any

from celigo_nb.trace.storage.memory import StoredBytes

_BYTES_IN_A_PACK = 1_000_000


class RequestLog:
    def __init__(self) -> None:
        self._packs: list[StoredBytes] = []
        self._recent = bytearray()
        self._starts = array("q", [0])
        """How many records came before each request, and last how many there are in all."""

    def __len__(self) -> int:
        return len(self._starts) - 1

    def add(self, body: bytes, records: int) -> None:
        self._recent += body + b"\n"
        self._starts.append(self._starts[-1] + records)
        if len(self._recent) > _BYTES_IN_A_PACK:
            self._packs.append(StoredBytes.compressed(bytes(self._recent)))
            self._recent.clear()

    def record_counts(self) -> list[int]:
        """How many records each request held."""
        return [end - start for start, end in pairwise(self._starts)]

    def bodies(self, records: int) -> list[Any]:
        """Those that the first `records` came from. A run that ends early has been given more than it read."""
        lines = b"".join([*(pack.decompressed() for pack in self._packs), self._recent]).splitlines()
        return [json.loads(line) for line in lines[: bisect_left(self._starts, records)]]

"""The part of a trace between two checkpoints. It stays compressed until something reads it."""

from array import array
from collections import Counter
from itertools import accumulate, chain, count
from typing import Any

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from celigo_nb.data.columns import hashes_of
from celigo_nb.data.encode import parse_json
from celigo_nb.redactor import redactor
from celigo_nb.trace.storage.details import Details
from celigo_nb.trace.storage.key_index import Hashes, IndexEntries, folded
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.storage.packed import PackedSegment, Tally

_ROW = np.dtype([(name, "<i4") for name in ("slot", "page", "id", "input", "output", "mark", "back")])
EVENT = _ROW[["slot", "page", "id", "input", "output", "mark"]]
"""One record at one stage. `input` and `output` number the segment's records; -1 is none."""

Events = NDArray[Any]

_TALLIES, _KEYS, _DETAILS, _EVENTS, _RECORDS = range(5)
_serials = count()
_ADDS = ord("+")


def error_hash(slot: int, error: dict[str, Any]) -> int:
    """The same for errors of one stage that have one code, message and script line."""
    return hash((slot, error["code"], error["message"], error.get("location") or ""))


class StoredRecords:
    """Each distinct version of a record in a segment, as JSON text, by its number there."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    def __getitem__(self, number: int) -> bytes:
        """A version that only adds fields to the one three lines up is stored as `+3,"added":true}`."""
        text = self._lines[number]
        while text[0] == _ADDS:
            distance, _, added = text.partition(b",")
            number -= int(distance)
            text = b"%b,%b" % (self._lines[number][:-1], added)
        return text


class Segment:
    __slots__ = ("__weakref__", "_bounds", "_index_entries", "_stored", "event_count", "id_range", "serial")

    def __init__(self, packed: PackedSegment, details: Details | None = None) -> None:
        """`details` are its own, if the caller has opened them."""
        tallies = msgspec.msgpack.encode(packed.tallies)
        sections = tallies, packed.keys, packed.details, packed.events, packed.records
        self._bounds = array("q", accumulate(map(len, sections), initial=0))
        self._stored = StoredBytes(b"".join(sections))
        self.id_range = packed.ids
        self.serial = next(_serials)
        """Tells it from the other segments of its trace, even in a copy of that."""
        redactor.learn_candidates(packed.secret_candidates)
        self.event_count = zstandard.frame_content_size(packed.events) // _ROW.itemsize
        # Made now, while the engine works on the next segment.
        entries = self._make_index_entries(details)
        self._index_entries: StoredBytes | None = StoredBytes(msgspec.msgpack.encode(entries))

    def _section(self, section: int) -> bytes:
        return self._stored.read(self._bounds[section], self._bounds[section + 1])

    def _opened(self, section: int) -> bytes:
        return zstandard.decompress(self._section(section))

    def tallies(self) -> list[Tally]:
        return msgspec.msgpack.decode(self._section(_TALLIES), type=list[Tally])

    def events(self) -> Events:
        return np.frombuffer(self._opened(_EVENTS), dtype=EVENT)

    def distances_back(self) -> NDArray[np.int32]:
        """For each event, how many events earlier in the run is the one that it follows from; 0 for none."""
        return np.frombuffer(self._opened(_EVENTS), dtype=_ROW)["back"]

    def records(self) -> StoredRecords:
        return StoredRecords(self._opened(_RECORDS).split(b"\n"))

    def keys(self) -> dict[int, str]:
        """The trace key of each record here, by id."""
        flat, _ = parse_json(self._opened(_KEYS))
        return dict(zip(flat[::2], flat[1::2], strict=True))

    def key_hashes(self, ids: NDArray[Any]) -> Hashes:
        """The hashes of these records' trace keys."""
        keys = self.keys()
        return hashes_of([keys.get(each) for each in ids.tolist()])

    def ids_with_key(self, key: str) -> list[int]:
        """The records that have this key or once had it, and the groups and children that it leads to."""
        return [each for each, its_key in zip(*self._every_key(), strict=True) if its_key == key]

    def _every_key(self) -> tuple[list[int], list[str]]:
        own, aliases = parse_json(self._opened(_KEYS))
        return own[::2] + aliases[::2], own[1::2] + aliases[1::2]

    def details(self, kind: str) -> list[Any]:
        """What it holds beside events and records, such as its logs. `kind` is one of `DETAILS`."""
        return self.opened_details().of(kind)

    def opened_details(self) -> Details:
        return Details(self._section(_DETAILS))

    def take_index_entries(self) -> IndexEntries:
        """Hands its entries to the trace's indexes, and lets go of its own copy."""
        stored, self._index_entries = self._index_entries, None
        return (
            self._make_index_entries() if stored is None else msgspec.msgpack.decode(stored.read(), type=IndexEntries)
        )

    def _make_index_entries(self, details: Details | None = None) -> IndexEntries:
        (ids, keys), details = self._every_key(), details or self.opened_details()
        failed = dict.fromkeys(
            [(at, error_hash(each.slot, error)) for at, each in enumerate(details.failures) for error in each.errors]
        )
        errors = Counter([hashed for _, hashed in failed])
        return IndexEntries(
            array("q", ids).tobytes(),
            hashes_of(keys).tobytes(),
            folded("\n".join([*keys, ""])),
            array("q", chain.from_iterable(errors.items())).tobytes(),
            details.kinds(),
        )

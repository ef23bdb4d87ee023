"""Open errors in compressed packs, each of which says enough to be passed over unopened."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

import msgspec
import numpy as np

from celigo_nb.data.encode import dump_json, parse_json
from celigo_nb.trace.record_path import INTERMITTENT
from celigo_nb.trace.storage.key_index import Hashes, are_among, hashes_of
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.workspace.retries.failures import Failure
from celigo_nb.workspace.retries.fingerprints import FINGERPRINT, Fingerprints, of_content

_FAILURES_IN_A_PACK = 2000


class Pack:
    def __init__(self, failures: list[Failure]) -> None:
        errors = [error for failure in failures for error in failure.errors]
        self.places = {failure.place for failure in failures}
        self.kinds = Counter(failure.kind for failure in failures)
        self.error_count = len(errors)
        self.intermittent = any(error.classification == INTERMITTENT for error in errors)
        self.has_keyless = any(each.origin is not None and not each.keyed for each in failures)
        self._ids = range(errors[0].id, errors[-1].id + 1)
        self._keys = StoredBytes(hashes_of({each.key for each in failures} | {each.key for each in errors}).tobytes())
        self._failures = StoredBytes.compressed(dump_json(failures))

    def __len__(self) -> int:
        """In bytes."""
        return len(self._keys) + len(self._failures)

    @property
    def steps(self) -> set[str]:
        return {kind.step for kind in self.kinds}

    def failures(self) -> list[Failure]:
        return msgspec.convert(parse_json(self._failures.decompressed()), list[Failure])

    def may_hold(self, ids: set[int]) -> bool:
        return not ids.isdisjoint(self._ids)

    def may_have_key(self, ordered: Hashes) -> bool:
        """Different keys can share a hash, so the caller still has to compare the keys themselves."""
        return bool(are_among(np.frombuffer(self._keys.read(), np.int64), ordered).any())

    def has_origin(self, ordered: Fingerprints) -> bool:
        return bool(are_among(np.frombuffer(self._origins.read(), FINGERPRINT), ordered).any())

    @cached_property
    def _origins(self) -> StoredBytes:
        return StoredBytes(b"".join(of_content(each.origin)[0] for each in self.failures() if each.origin))


def packed(failures: Iterable[Failure]) -> Iterator[Pack]:
    rest = iter(failures)
    while some := list(islice(rest, _FAILURES_IN_A_PACK)):
        yield Pack(some)

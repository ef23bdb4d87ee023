"""Trace keys as 64-bit numbers, so that a million of them take no Python objects. They hold within one process."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.int64]


def hashes_of(keys: Collection[str | None]) -> Hashes:
    return np.fromiter(map(hash, keys), np.int64, len(keys))


def are_among(values: NDArray[Any], ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """As `np.isin`, without sorting the second again."""
    found: NDArray[np.bool_] = ordered.searchsorted(values) < ordered.searchsorted(values, "right")
    return found

"""How unlikely it is that a condition catches so many of the wanted records by chance."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@lru_cache(maxsize=2)
def _log_factorials(bits: int) -> NDArray[np.float64]:
    return np.concatenate([[0], np.log(np.arange(1, 1 << bits)).cumsum()])


def log_choices(among: Any, chosen: Any, most: int) -> NDArray[np.float64]:
    """The logarithm of the number of ways to choose. `most` is at least any `among`."""
    table = _log_factorials(max(most.bit_length(), 17))
    return np.asarray(table[among] - table[chosen] - table[among - chosen])


def surprise(hits: ArrayLike, caught: ArrayLike, wanted: int, total: int) -> NDArray[np.float64]:
    """Minus the logarithm of Fisher's one-sided p-value, or a little less: never more.

    Of `total` records, `wanted` are wanted. Each condition catches `caught`, and `hits` of those are wanted.
    """
    hits, caught = np.asarray(hits), np.asarray(caught)
    others = caught - hits
    exactly = log_choices(wanted, hits, total) + log_choices(total - wanted, others, total)
    exactly -= log_choices(total, caught, total)
    # Each further hit is less likely by at least this ratio, so a geometric series bounds the tail.
    ratio = (wanted - hits) * others / ((hits + 1.0) * (total - wanted - others + 1))
    tail = exactly - np.log1p(-np.minimum(ratio, 0.999999))
    return np.where(hits * total > caught * wanted, np.maximum(-tail, 0), 0)

"""Counts distinct values, and tells repeats, from a bounded number of their hashes."""

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from celigo_nb.data.columns import Numbers


class Sketch:
    """Keeps the smallest hashes. How small they are says how many values there were."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.uint64)
        self.is_complete = True

    def add(self, values: Numbers, most: int) -> NDArray[np.bool_]:
        """Takes values by their hashes, and says which came before. Past `most` distinct ones, it misses some."""
        # A small number is its own hash, so the bits are mixed again.
        hashes = hash_array(values)
        counted = np.arange(len(hashes)) if self.is_complete else np.flatnonzero(hashes <= self._hashes[-1])
        distinct, firsts = np.unique(hashes[counted], return_index=True)
        places = np.searchsorted(self._hashes, distinct)
        is_new = places == np.searchsorted(self._hashes, distinct, "right")
        merged = np.insert(self._hashes, places[is_new], distinct[is_new])
        self.is_complete &= len(merged) <= most
        self._hashes = merged if len(merged) <= most else merged[:most].copy()
        repeats = np.zeros(len(hashes), np.bool_)
        repeats[counted] = True
        repeats[counted[firsts[is_new]]] = False
        return repeats

    @property
    def distinct(self) -> int:
        kept = len(self._hashes)
        return kept if self.is_complete else round((kept - 1) * 2.0**64 / float(self._hashes[-1]))

"""Families of clauses on one field. Each can pick its best clause for any part of the records.

A clause's *cost* is the logarithm of how many like it were tried. Taking that from its surprise corrects for them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from celigo_nb.data.columns import Numbers
from celigo_nb.data.patterns.chance import log_choices, surprise
from celigo_nb.flows.plan.paths import FieldPath

Mask = NDArray[np.bool_]

MAX_SET = 8
_NEGATION_COST = 0.5
"""So that `pay == "bank"` wins over `pay != "card"`."""


class Part:
    """The records that a clause is chosen on, and the wanted ones among them."""

    def __init__(self, inside: Mask, target: Mask) -> None:
        self.inside, self.wanted = inside, inside & target
        self.rows, self.wanted_rows = np.flatnonzero(inside), np.flatnonzero(self.wanted)

    @property
    def is_mixed(self) -> bool:
        return 0 < len(self.wanted_rows) < len(self.rows)

    def counts(self, groups: Numbers, size: int) -> NDArray[np.intp]:
        """By group, the wanted records and then all. A record of the group -1 is in none."""
        return np.array([np.bincount(groups[at] + 1, minlength=size + 1)[1:] for at in (self.wanted_rows, self.rows)])

    def opposite(self, counts: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.asarray([[len(self.wanted_rows)], [len(self.rows)]] - counts)

    def surprise(self, counts: Any) -> NDArray[np.float64]:
        return surprise(counts[0], counts[1], len(self.wanted_rows), len(self.rows))

    def surprise_of(self, keeps: Mask) -> float:
        return float(self.surprise([np.count_nonzero(keeps & each) for each in (self.wanted, self.inside)]))


class Clause(NamedTuple):
    text: str
    keeps: Mask
    cost: float
    merit: float
    """Its surprise on the part that it was chosen on, less its cost."""
    family: "Family"


class Family(ABC):
    path: FieldPath = ()
    cost = 0.0
    """Of choosing this family among all."""

    @abstractmethod
    def best(self, part: Part) -> Clause | None: ...

    def _pick(self, part: Part, counts: NDArray[np.intp], cost: Any) -> tuple[tuple[int, ...], float, float] | None:
        """The position, cost and merit of the best candidate. `counts` has hits and catches, each in two rows."""
        surprises = part.surprise(counts)
        if not surprises.any():
            return None
        costs = np.broadcast_to(self.cost + log(2) + cost + np.array([[0], [_NEGATION_COST]]), surprises.shape)
        merits = np.where(surprises > 0, surprises - costs, -np.inf)
        at = tuple(map(int, np.unravel_index(merits.argmax(), merits.shape)))
        return at, float(costs[at]), float(merits[at])


@dataclass(eq=False)
class Values(Family):
    """A field has one of some values, or none of them."""

    groups: Numbers
    values: list[Any]
    word: Callable[[list[Any], bool], str]
    """Given the values, and whether the clause is negated."""
    most: int = MAX_SET

    def best(self, part: Part) -> Clause | None:
        counts = part.counts(self.groups, len(self.values))
        seen = np.flatnonzero(counts[1])
        hits, caught = counts[:, seen]
        excess = (hits - caught * len(part.wanted_rows) / len(part.rows)) / np.sqrt(caught)
        ranked = seen[np.argsort(-excess, kind="stable")]
        ends = ranked[: self.most], ranked[::-1][: self.most]
        inside, outside = (counts[:, each].cumsum(axis=1) for each in ends)
        sizes = np.arange(1, len(ends[0]) + 1)
        cost = log_choices(len(seen), sizes, len(seen)) + sizes * log(2)
        # A single value is there to be narrowed, which "any but this one" seldom can be.
        rest = part.opposite(outside) if self.most > 1 else outside * 0
        if not (found := self._pick(part, np.stack([inside, rest], axis=1), cost)):
            return None
        negated, last = found[0]
        chosen = ends[negated][: last + 1]
        text = self.word(sorted(self.values[at] for at in chosen), bool(negated))
        return Clause(text, np.isin(self.groups, chosen) != bool(negated), *found[1:], self)


@dataclass(eq=False)
class Thresholds(Family):
    """A field is above a value, or below it."""

    groups: Numbers
    points: NDArray[np.float64]
    """Ascending."""
    cut: Callable[[float, float, bool], tuple[str, float]]
    """Given two neighbours, and whether the clause keeps what is below: its text, and the least value above."""

    def best(self, part: Part) -> Clause | None:
        counts = part.counts(self.groups, len(self.points))
        seen = np.flatnonzero(counts[1])
        if len(seen) < 2:
            return None
        running = counts[:, seen].cumsum(axis=1)
        both = np.stack([running[:, -1:] - running[:, :-1], running[:, :-1]], axis=1)
        if not (found := self._pick(part, both, log(len(seen) - 1))):
            return None
        below, at = found[0]
        text, least = self.cut(float(self.points[seen[at]]), float(self.points[seen[at + 1]]), bool(below))
        keeps = ((self.groups >= self.points.searchsorted(least)) != bool(below)) & (self.groups >= 0)
        return Clause(text, keeps, *found[1:], self)


@dataclass(eq=False)
class Tests(Family):
    """One of some tests holds, or does not. A record can pass several."""

    records: Numbers
    tests: Numbers
    """With `records`, each record and test that it passes, once."""
    word: Callable[[int, bool], str]
    """Given the test's number, and whether the clause is negated."""

    def best(self, part: Part) -> Clause | None:
        size = int(self.tests.max()) + 1
        passes = (self.tests[each[self.records]] for each in (part.wanted, part.inside))
        counts = np.array([np.bincount(each, minlength=size) for each in passes])
        tried = int(np.count_nonzero(counts[1])) or 1
        if not (found := self._pick(part, np.stack([counts, part.opposite(counts)], axis=1), log(tried))):
            return None
        negated, test = found[0]
        keeps = np.full(len(part.inside), bool(negated))
        keeps[self.records[self.tests == test]] = not negated
        return Clause(self.word(test, bool(negated)), keeps, *found[1:], self)

"""The search for short conditions that catch the wanted records and no others.

`likely_conditions` is for data with noise, and gives only what chance does not explain. `fitting_conditions` is for
examples that are all right. Either gives conditions to be joined by `or`, one for each separate cause. What they catch
is predicted here, so have the engine count whatever is shown.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from celigo_nb.data.patterns.clauses import Clause, Family, Mask, Part
from celigo_nb.flows.plan.paths import FieldPath

FALSE_ALARMS = 0.05
"""The most that chance may give a condition, over all that were tried."""
MAX_CLAUSES = 4
MAX_CONDITIONS = 8

_CLAUSE_COST = log(2)
"""Shares the false alarms among conditions of each length."""
_MIN_CLAUSE_MERIT = 1.5
_SLIVER = 0.25
_BEAM = 5
_SHORTLIST = 40
"""Each clause of a cause says something alone, so only the families that say most alone are combined."""


@dataclass(frozen=True)
class Condition:
    clauses: tuple[Clause, ...]

    @cached_property
    def keeps(self) -> Mask:
        return np.asarray(np.logical_and.reduce([clause.keeps for clause in self.clauses]))

    @property
    def text(self) -> str:
        """As a filter is written. The lower bound of a range comes first."""
        fields = [clause.family.path for clause in self.clauses]
        ordered = sorted(self.clauses, key=lambda each: (fields.index(each.family.path), " <" in each.text))
        return " and ".join(clause.text for clause in ordered)

    @property
    def cost(self) -> float:
        return sum(clause.cost + _CLAUSE_COST for clause in self.clauses)

    def merit(self, part: Part) -> float:
        """Above 0 if chance does not explain what it catches."""
        return part.surprise_of(self.keeps) - self.cost + log(FALSE_ALARMS)

    def counts(self, part: Part) -> tuple[int, int]:
        """The wanted records that it catches, and the others."""
        hits = int(np.count_nonzero(self.keeps & part.wanted))
        return hits, int(np.count_nonzero(self.keeps & part.inside)) - hits


_Choice = Callable[[list[Condition], Part], Condition | None]


def likely_conditions(families: Sequence[Family], target: Mask, among: Mask | None = None) -> list[Condition]:
    """What the `target` records share beyond chance, best first. `among` narrows the records."""
    search = _Search(families, target, among, _MIN_CLAUSE_MERIT)
    found = search.cover(_most_surprising)
    # One loose condition can outscore each of the exact ones that it blurs, but not all of them together.
    if any(each.counts(search.whole)[1] for each in found):
        found = max(found, search.cover(_purest), key=search.merit)
    return sorted(search.settled(found), key=lambda each: -each.merit(search.whole))


def fitting_conditions(families: Sequence[Family], target: Mask, among: Mask | None = None) -> list[Condition]:
    """Conditions that catch `target` records and no others of `among`. What no short one singles out is left."""
    search = _Search(families, target, among, -np.inf)
    return search.needed(search.cover(_widest_exact))


def telling_paths(families: Sequence[Family], target: Mask) -> list[FieldPath]:
    """The fields, by how much each alone says about the target."""
    clauses = _best_clauses(families, Part(np.ones_like(target), target))
    return list(dict.fromkeys(clause.family.path for clause in clauses))


def _most_surprising(conditions: list[Condition], part: Part) -> Condition | None:
    best = max(conditions, key=lambda each: each.merit(part), default=None)
    return best if best and best.merit(part) > 0 else None


def _purest(conditions: list[Condition], part: Part) -> Condition | None:
    def purity(condition: Condition) -> float:
        hits, others = condition.counts(part)
        return (hits - condition.cost) / (hits + others)

    return max((each for each in conditions if each.merit(part) > 0), key=purity, default=None)


def _widest_exact(conditions: list[Condition], part: Part) -> Condition | None:
    exact = [each for each in conditions if each.counts(part)[0] and not each.counts(part)[1]]
    best = max(exact, key=lambda each: (each.counts(part)[0], -len(each.clauses), -each.cost), default=None)
    # A sliver that chance explains is the start of a list of exceptions.
    is_sliver = best and best.counts(part)[0] < _SLIVER * len(part.wanted_rows) and best.merit(part) < 0
    return None if is_sliver else best


def _best_clauses(families: Sequence[Family], part: Part) -> list[Clause]:
    found = (family.best(part) for family in families) if part.is_mixed else ()
    return sorted(filter(None, found), key=lambda clause: -clause.merit)


class _Search:
    def __init__(self, families: Sequence[Family], target: Mask, among: Mask | None, min_merit: float) -> None:
        self._families, self._target, self._min_merit = families, target, min_merit
        self.whole = Part(np.ones_like(target) if among is None else among, target)
        self._tried: dict[bytes, list[Condition]] = {}

    def cover(self, choose: _Choice) -> list[Condition]:
        """Takes a condition, sets aside what it catches, and goes on with the rest."""
        found: list[Condition] = []
        while len(found) < MAX_CONDITIONS and (part := self._outside(found)).is_mixed:
            if (key := part.inside.tobytes()) not in self._tried:
                self._tried[key] = list(self._conditions(part))
            if not (chosen := choose(self._tried[key], part)):
                break
            if len(self._families) > _SHORTLIST:
                chosen = choose([chosen, *self._narrowed(chosen, self._families, part)], part) or chosen
            found.append(chosen)
        return found

    def merit(self, conditions: list[Condition]) -> float:
        return sum(each.merit(self._outside(conditions[:at])) for at, each in enumerate(conditions))

    def settled(self, conditions: list[Condition]) -> list[Condition]:
        """Fits each condition again without the records that the others explain, and drops any that says no more."""
        kept = list(conditions)
        for condition in conditions if conditions[1:] else ():
            kept = [each for each in kept if each is not condition]
            part = self._outside(kept)
            refitted = [self._polished(condition, part), *self._narrowed(condition, self._families, part)]
            best = _most_surprising([condition, *refitted], part)
            kept += [best] if best else []
        return kept

    def needed(self, conditions: list[Condition]) -> list[Condition]:
        kept = list(conditions)
        for condition in conditions:
            rest = [each for each in kept if each is not condition]
            kept = kept if condition.counts(self._outside(rest))[0] else rest
        return kept

    def _outside(self, conditions: list[Condition]) -> Part:
        inside = self.whole.inside.copy()
        for condition in conditions:
            inside &= ~condition.keeps
        return Part(inside, self._target)

    def _conditions(self, part: Part) -> Iterator[Condition]:
        """A beam search: the best conditions of each length are narrowed by one more clause."""
        clauses = _best_clauses(self._families, part)[:_SHORTLIST]
        shortlist, level = [each.family for each in clauses], [Condition((each,)) for each in clauses]
        seen: set[bytes] = set()
        for _ in range(MAX_CLAUSES):
            yield from level
            beam: list[Condition] = []
            for condition in sorted(level, key=lambda each: -each.merit(part)):
                if len(beam) < _BEAM and condition.counts(part)[1] and (key := condition.keeps.tobytes()) not in seen:
                    seen.add(key)
                    beam.append(condition)
            level = [each for condition in beam for each in self._narrowed(condition, shortlist, part)]

    def _narrowed(self, condition: Condition, families: Sequence[Family], part: Part) -> Iterator[Condition]:
        if len(condition.clauses) < MAX_CLAUSES:
            for clause in _best_clauses(families, Part(part.inside & condition.keeps, self._target))[: _BEAM - 2]:
                longer = Condition((*condition.clauses, clause))
                if clause.merit > self._min_merit:
                    yield from (longer, self._polished(longer, part))

    def _polished(self, condition: Condition, part: Part) -> Condition:
        """Chooses each clause again among the records that the others keep, and drops it if it says nothing there."""
        clauses = list(condition.clauses)
        for _ in condition.clauses:
            clause, *clauses = clauses
            within = Part(part.inside & Condition(tuple(clauses)).keeps, self._target) if clauses else part
            again = clause.family.best(within) if within.is_mixed else None
            if not clauses or (again and again.merit > self._min_merit):
                clauses.append(again or clause)
        return Condition(tuple(clauses))

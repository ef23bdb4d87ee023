"""Turns examples of several classes into short conditions, and chooses the order in which they are tried.

A fit is priced by what it takes to state it and to list its exceptions, so a wrong example is not worth a clause.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from celigo_nb.data.patterns.chance import log_choices
from celigo_nb.data.patterns.clauses import Family, Mask
from celigo_nb.data.patterns.search import Condition, fitting_conditions, likely_conditions

_ANY_EXCEPTION = 5.0
"""The benefit of the doubt that all the examples are right."""
_FEW_CLAUSES = 2
"""An exact fit with no more is taken, however few the examples."""
_MANY_EXAMPLES = 20
"""From this many on, one example that stands alone is taken for a wrong answer."""
_FEW_CLASSES = 4
_ORDERS_TRIED = 3
"""With few classes, this many are tried in each place. With more, only the cheapest is."""
_PREFERENCE = 3.0


class Fit(NamedTuple):
    conditions: list[Condition]
    wrong: int
    price: float

    @property
    def text(self) -> str:
        several = len(self.conditions) > 1
        return " or ".join(f"({each.text})" if several and each.clauses[1:] else each.text for each in self.conditions)

    @property
    def clauses(self) -> int:
        return sum(len(each.clauses) for each in self.conditions)

    @property
    def is_plain(self) -> bool:
        return not self.wrong and self.clauses == 1


Order = list[tuple[int, Fit | None]]


def best_fit(families: Sequence[Family], target: Mask, among: Mask) -> Fit:
    """The cheapest way to tell the `target` records from the others of `among`. It may have no conditions."""
    total = int(among.sum())

    def in_field_order(condition: Condition) -> Condition:
        return Condition(tuple(sorted(condition.clauses, key=lambda each: families.index(each.family))))

    def priced(conditions: list[Condition]) -> Fit:
        conditions = _well_founded(conditions, target, among) if total >= _MANY_EXAMPLES else conditions
        wrong = int(((_kept_by(conditions, target) != target) & among).sum())
        return Fit(list(map(in_field_order, conditions)), wrong, _cost(conditions) + _exceptions(wrong, total))

    exact = fitting_conditions(families, target, among)
    if not (whole := priced(exact)).wrong and whole.clauses <= _FEW_CLAUSES:
        return whole
    likely = likely_conditions(families, target, among)
    starts = (found[:end] for found in (exact, likely) for end in range(len(found) + 1))
    return min(map(priced, starts), key=lambda each: each.price)


def ordered_fits(
    families: Sequence[Family], classes: Sequence[Mask], *, last: int | None = None, better_last: Collection[int] = ()
) -> Order:
    """Each class's position and fit, in the order to try them. The last class takes the rest, and so has no fit.

    Args:
        classes: the records of each. No record is in two.
        last: a class that has to come last.
        better_last: classes that come last if that costs little.
    """
    latest: dict[int, Fit] = {}

    def price(one: int) -> float:
        return latest[one].price + _PREFERENCE * (one in better_last)

    def firsts(left: set[int], among: Mask) -> list[tuple[int, Fit]]:
        """The classes that are worth trying first. One that a single clause picks out only makes the rest easier."""
        movable, many = sorted(left - {last}), len(left) > _FEW_CLASSES
        # Among many classes, what was found before says where to look.
        resumes = many and bool(latest)
        for one in sorted(movable, key=price) if resumes else movable:
            if not (resumes and latest[one].is_plain):
                latest[one] = best_fit(families, classes[one], among)
            if resumes and latest[one].is_plain:
                return [(one, latest[one])]
        found = [(one, latest[one]) for one in sorted(movable, key=price)]
        return [each for each in found if each[1].is_plain][:1] or found[: 1 if many else _ORDERS_TRIED]

    def whole_price(order: Order, among: Mask) -> float:
        """A wrong example counts once here, and not once for each condition that it gets past."""
        waiting, right, stated = among, 0, 0.0
        for one, fit in order:
            taken = waiting & _kept_by(fit.conditions, among) if fit else waiting
            waiting, right = waiting & ~taken, right + int((taken & classes[one]).sum())
            stated += _cost(fit.conditions) + _PREFERENCE * (one in better_last) if fit else 0
        return stated + _exceptions(int(among.sum()) - right, int(among.sum()))

    def best(left: set[int], among: Mask) -> Order:
        if len(left) == 1:
            return [(min(left), None)]
        orders: list[Order] = [
            # What an earlier condition takes never gets further, even if its example says that it should.
            [(one, fit), *best(left - {one}, among & ~classes[one] & ~_kept_by(fit.conditions, among))]
            for one, fit in firsts(left, among)
        ]
        return min(orders, key=lambda each: whole_price(each, among))

    return best(set(range(len(classes))), np.logical_or.reduce(list(classes)))


def _well_founded(conditions: list[Condition], target: Mask, among: Mask) -> list[Condition]:
    """Without each clause that only keeps one record out, and each condition that only takes one in."""
    wanted, others = target & among, among & ~target
    kept = [_without_exceptions(each, others) for each in conditions]
    # A class of one example has nothing else to go by.
    if wanted.sum() == 1 and len(kept) == 1 and len(kept[0].clauses) == 1:
        return kept
    for condition in reversed(kept.copy()):
        rest = [each for each in kept if each is not condition]
        if (condition.keeps & wanted & ~_kept_by(rest, target)).sum() <= 1:
            kept = rest
    return kept


def _without_exceptions(condition: Condition, others: Mask) -> Condition:
    for clause in reversed(condition.clauses):
        rest = Condition(tuple(each for each in condition.clauses if each is not clause))
        if rest.clauses and (rest.keeps & others & ~clause.keeps).sum() <= 1:
            condition = rest
    return condition


def _cost(conditions: list[Condition]) -> float:
    return sum(each.cost for each in conditions)


def _exceptions(wrong: int, total: int) -> float:
    return wrong and float(log_choices(total, min(wrong, total // 2), total)) + wrong + _ANY_EXCEPTION


def _kept_by(conditions: list[Condition], like: Mask) -> Mask:
    return np.asarray(np.logical_or.reduce([np.zeros_like(like), *(each.keeps for each in conditions)]))

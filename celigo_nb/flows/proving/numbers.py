"""Numbers that stand for all numbers: each at which a clause can change its answer, and one between each two."""

import math
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise, permutations

from celigo_nb.flows.proving.clauses import Clause

_MAX_COMBINED = 4
_MAX_EXACT = 2**53
_DAY = 86_400_000


def numbers_for(clauses: list[Clause]) -> list[float]:
    """The clauses' own numbers come first, as they make the most telling examples."""
    own = [float(each) for clause in clauses for each in _constants(clause)]
    derived = [each for clause in clauses for each in _derived(clause) if math.isfinite(each)]
    cuts = sorted({*own, *derived, 0.0})
    between = [_between(low, high) for low, high in pairwise([-math.inf, *cuts, math.inf])]
    others = sorted({*cuts, *between}, key=lambda each: (each % 1 != 0, each < 0, each == 0, abs(each)))
    dates = [float(each) for clause in clauses if "epochtime" in clause.conversions for each in _constants(clause)]
    days_beside = [each + step for each in dates for step in (_DAY, -_DAY)]
    return [_plain(each) for each in dict.fromkeys([*own, *days_beside, *others]) if math.isfinite(each)]


def as_date(milliseconds: float) -> str | None:
    try:
        moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=round(milliseconds))
    except OverflowError:
        return None
    text = moment.isoformat(timespec="milliseconds").removesuffix("+00:00").removesuffix(".000")
    return f"{text}Z".removesuffix("T00:00:00Z")


def _constants(clause: Clause) -> list[float]:
    return [each for each in clause.constants if type(each) in (int, float) and abs(each) <= sys.float_info.max]


def _derived(clause: Clause) -> list[float]:
    constants = [float(each) for each in _constants(clause)]
    if clause.obstacle:
        # Only guesses, which may find an example and prove nothing.
        pairs = permutations(constants[:_MAX_COMBINED], 2)
        return [each for a, b in pairs for each in (a + b, a - b, a * b, a / (b or 1))]
    if not clause.changes:
        return []
    near = [float(math.floor(each) + step) for each in constants for step in (-1, 0, 1, 2)]
    return [sign * each for each in (*constants, *near) for sign in (1, -1)]


def _between(low: float, high: float) -> float:
    """A whole number if there is one, as a date needs. If no number lies between the two, one of them."""
    if high <= 0:
        return -_between(-high, -low)
    options = (float(math.floor(low) + 1), low / 2 + high / 2, math.nextafter(low, high))
    return next((each for each in options if low < each < high), low)


def _plain(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < _MAX_EXACT else number

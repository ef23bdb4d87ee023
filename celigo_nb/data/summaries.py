"""The small summary of one column: a histogram or its top values, each bar with the condition that keeps its records.

Values are grouped as a filter compares them. So 7 and "7" share a bar, and so do absent, null and "".
"""

import math
import re
from collections.abc import Callable, Sequence
from itertools import compress, pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from celigo_nb.data.columns import Container, Numbers
from celigo_nb.data.values import as_number, as_text
from celigo_nb.flows.cells.condition_text import literal_text
from celigo_nb.redactor import redactor

ABSENT = ...
"""Stands among a column's values for the records that lack the field."""

_MAX_VALUES = 5
_MAX_BINS = 12
_MAX_PERIODS = 31
_MAX_LABEL = 80
_MAX_LITERAL = 500
_MIN_NUMERIC_SHARE = 0.8
_CROWDED_SHARE = 0.7
_TAIL_SHARE = 0.04
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_PERIOD_LENGTHS = (len("2024-01-31T09"), len("2024-01-31"), len("2024-01"), len("2024"))
_LEADING_ZERO = re.compile(r"0\d")


class Bar(Struct):
    role: Literal["range", "value", "other", "blank"]
    """The ranges make a histogram. `other` has the values without a bar of their own."""
    label: str
    count: int
    condition: str | None
    """None where no condition can say it, or where one would show a secret."""


class ColumnSummary(Struct):
    bars: list[Bar]
    """Each record is in exactly one."""
    axis: tuple[str, str] | None
    """The two ends of the histogram, if there is one."""
    absent: int
    null: int
    empty: int


class Binned(NamedTuple):
    summary: ColumnSummary
    bar_of_value: Numbers
    """For each of the values given, the position of its bar."""


class _Bins(NamedTuple):
    """Bars that are yet to be counted. In a condition, `_FIELD` stands for the field."""

    bars: list[Bar]
    bar_of_value: Numbers
    axis: tuple[str, str] | None = None


# `literal_text` escapes it, so no value's text holds it.
_FIELD = "\0"
_FILLED = f"{_FIELD} is not None"


def summarize(values: Sequence[Any], counts: Numbers, field: str | None = None, *, hidden: bool = False) -> Binned:
    """Summarizes distinct `values`, as a `Column` has them or `ABSENT`, which occur `counts` times each.

    `field` is from `as_condition`, and without it no bar has a condition. A `hidden` column shows no value.
    """
    blanks = {name: _position(values, blank) for name, blank in (("absent", ABSENT), ("null", None), ("empty", ""))}
    blank_counts = {name: 0 if at is None else int(counts[at]) for name, at in blanks.items()}
    filled = np.delete(np.arange(len(values)), [at for at in blanks.values() if at is not None])
    has_blanks = len(filled) < len(values)
    present = [values[at] for at in filled.tolist()] if has_blanks else values
    bins = _bins(present, counts[filled], has_blanks=has_blanks, hidden=hidden)

    bar_of_value = np.full(len(values), len(bins.bars), np.intp)
    bar_of_value[filled] = bins.bar_of_value
    bars = bins.bars
    if has_blanks:
        bars.append(Bar("blank", " or ".join(name for name in blanks if blank_counts[name]), 0, f"{_FIELD} is None"))
    for bar, count in zip(bars, np.bincount(bar_of_value, counts, len(bars)).tolist(), strict=True):
        bar.count = int(count)
        bar.condition = bar.condition.replace(_FIELD, field) if field and bar.condition else None
        if bar.condition and redactor.text(bar.condition) != bar.condition:
            bar.condition = None
    return Binned(ColumnSummary(bars, bins.axis, **blank_counts), bar_of_value)


def _position(values: Sequence[Any], wanted: Any) -> int | None:
    return values.index(wanted) if wanted in values else None


def _bins(values: Sequence[Any], counts: Numbers, *, has_blanks: bool, hidden: bool) -> _Bins:
    types = set(map(type, values))
    if not values:
        return _Bins([], np.empty(0, np.intp))
    if hidden:
        return _Bins([Bar("other", "not shown", 0, _FILLED)], np.zeros(len(values), np.intp))
    if types == {Container}:
        return _containers(values)
    # At most two values share a text, as 2 and "2" do.
    if len(_grouped_by_text(values[: 2 * _MAX_VALUES + 1], types)[1]) > _MAX_VALUES or len(values) > 2 * _MAX_VALUES:
        ranges = _number_ranges(values, counts, types, has_blanks=has_blanks) or _periods(values, counts, types)
        if ranges:
            return ranges
    return _top_values(values, counts, types, has_blanks=has_blanks)


def _containers(values: Sequence[Any]) -> _Bins:
    """A filter reads an array or an object as its JSON, whose first character tells which it is."""
    kinds, bar_of_value = np.unique([each.type for each in values], return_inverse=True)
    if len(kinds) == 1:
        return _Bins([Bar("other", values[0].type, 0, _FILLED)], bar_of_value)
    starts = {"array": "[", "object": "{"}
    return _Bins(
        [Bar("other", kind, 0, f'{_FIELD}.startswith("{start}")') for kind, start in starts.items()], bar_of_value
    )


def _number_ranges(values: Sequence[Any], counts: Numbers, types: set[type], *, has_blanks: bool) -> _Bins | None:
    if (numbers := _numbers(values, counts, types)) is None:
        return None
    known = ~np.isnan(numbers)
    low, high = float(numbers[known].min()), float(numbers[known].max())
    is_whole = bool((numbers[known] == np.floor(numbers[known])).all())
    if not (edges := _edges(low, high, is_whole=is_whole)):
        return None
    axis = [f"{edges[0]:,}", f"{edges[-1] - is_whole:,}"]
    if inner := _crowded_edges(numbers[known], counts[known], edges, is_whole=is_whole):
        below, above = low < inner[0], high >= inner[-1]
        axis = [f"{'<' * below}{inner[0]:,}", f"{inner[-1]:,}+" if above else f"{inner[-1] - is_whole:,}"]
        edges = edges[:1] * below + inner + edges[-1:] * above
    bars = []
    for start, end in pairwise(edges):
        # A filter reads a blank as 0.
        tests = [_FILLED] if has_blanks and start <= 0 < end else []
        if is_whole and end - start == 1:
            label, tests = f"{start:,}", [*tests, f"{_FIELD} == {start}"]
        else:
            label = f"{start:,} to {end - 1:,}" if is_whole else f"{start:,} to under {end:,}"
            tests += [f"{_FIELD} >= {start}", f"{_FIELD} < {end}"]
        bars.append(Bar("range", label, 0, " and ".join(tests)))
    bar_of_value = np.where(known, np.searchsorted(np.array(edges, float), numbers, "right") - 1, len(bars))
    if not known.all():
        bars.append(Bar("other", "not a number", 0, f"not ({_FIELD} >= 0 or {_FIELD} < 0)"))
    return _Bins(bars, bar_of_value, (axis[0], axis[1]))


def _crowded_edges(numbers: NDArray[np.float64], counts: Numbers, edges: list[Any], *, is_whole: bool) -> list[Any]:
    """Where a few far values would crowd the rest into one bar, the edges for that rest. Otherwise none."""
    if np.histogram(numbers, np.array(edges, float), weights=counts)[0].max() < _CROWDED_SHARE * counts.sum():
        return []
    order = np.argsort(numbers)
    ends = np.cumsum(counts[order]).searchsorted(counts.sum() * np.array([_TAIL_SHARE, 1 - _TAIL_SHARE]))
    low, high = numbers[order[ends]].tolist()
    return _edges(low, high, is_whole=is_whole)


def _numbers(values: Sequence[Any], counts: Numbers, types: set[type]) -> NDArray[np.float64] | None:
    """Each value as a filter reads it for comparing with a number, or None if this is no column of numbers."""
    if types <= {int, float}:
        return np.array(values, float)
    numbers, spare = [], counts.sum() * (1 - _MIN_NUMERIC_SHARE)
    for value, count in zip(values, counts.tolist(), strict=True):
        numbers.append(number := as_number(value))
        spare -= count * math.isnan(number)
        # A zip code is no quantity.
        if spare < 0 or (type(value) is str and _LEADING_ZERO.match(value)):
            return None
    return np.array(numbers)


def _edges(low: float, high: float, *, is_whole: bool) -> list[Any]:
    """Round numbers at equal steps, from `low` or less to more than `high`. None where floats are too coarse."""
    largest = max(abs(low), abs(high))
    if not (1e-9 < largest < 1e15 and high - low > largest * 1e-12):
        return []
    power = math.floor(math.log10((high - low) / _MAX_BINS))
    power = max(power, 0) if is_whole else power
    step = next(each * 10**power for each in (1, 2, 5, 10, 20) if (high - low) / (each * 10**power) < _MAX_BINS)
    edges = [round(n * step, -power) for n in range(math.floor(low / step) - 1, math.floor(high / step) + 3)]
    first, last = np.searchsorted(edges, [low, high], "right").tolist()
    return [int(each) if each == int(each) else each for each in edges[first - 1 : last + 1]]


def _periods(values: Sequence[Any], counts: Numbers, types: set[type]) -> _Bins | None:
    """ISO dates by hour, day, month or year. They go by how the text starts, so no time zone comes into it."""
    if types != {str}:
        return None
    is_date = np.fromiter(map(bool, map(_DATE.match, values)), bool, len(values))
    if counts[is_date].sum() < _MIN_NUMERIC_SHARE * counts.sum():
        return None
    starts = set(compress(values, is_date.tolist()))
    for length in _PERIOD_LENGTHS:
        starts = {each[:length] for each in starts}
        if len(starts) <= _MAX_PERIODS and set(map(len, starts)) == {length}:
            positions = {start: at for at, start in enumerate(sorted(starts))}
            bars = [Bar("range", each, 0, f"{_FIELD}.startswith({literal_text(each)})") for each in positions]
            bar_of_value = np.array([positions.get(each[:length], len(bars)) for each in values], np.intp)
            axis = bars[0].label, bars[-1].label
            if (bar_of_value == len(bars)).any():
                periods = " or ".join(str(bar.condition) for bar in bars)
                bars.append(Bar("other", "not an ISO date", 0, f"{_FILLED} and not ({periods})"))
            return _Bins(bars, bar_of_value, axis)
    return None


def _top_values(values: Sequence[Any], counts: Numbers, types: set[type], *, has_blanks: bool) -> _Bins:
    groups, texts = _grouped_by_text(values, types)
    totals = np.bincount(groups, counts)
    most = len(texts) if len(texts) <= _MAX_VALUES else _MAX_VALUES - 1 if totals.max() > 1 else 0
    chosen = [at for at in np.argsort(-totals, kind="stable")[:most].tolist() if _can_show(texts[at])]
    literal: Callable[[str], str] = literal_text
    if types == {bool}:
        literal = str.title
    elif types <= {int, float} and max(map(abs, values)) < 1e15:
        literal = str
        if len(chosen) == len(texts):
            chosen.sort(key=lambda at: float(texts[at]))
    bars = [Bar("value", _label(texts[at]), 0, f"{_FIELD} == {literal(texts[at])}") for at in chosen]
    for bar in bars:
        # A filter reads a blank as 0.
        if has_blanks and bar.condition == f"{_FIELD} == 0":
            bar.condition = f"{_FILLED} and {bar.condition}"
    bar_of_group = np.full(len(texts), len(bars), np.intp)
    bar_of_group[chosen] = np.arange(len(chosen))
    if rest := len(texts) - len(chosen):
        tests = [_FILLED] if has_blanks or not chosen else []
        tests += [f"{_FIELD} not in [{', '.join(literal(texts[at]) for at in chosen)}]"] if chosen else []
        label = f"{rest:,} {'other' if chosen else 'distinct'} value{'s' * (rest > 1)}"
        bars.append(Bar("other", "other" if Container in types else label, 0, " and ".join(tests)))
    return _Bins(bars, bar_of_group[groups])


def _grouped_by_text(values: Sequence[Any], types: set[type]) -> tuple[Numbers, Sequence[str]]:
    """The group of each value, and each group's text. Objects and arrays are in one group, whose text is ""."""
    if types == {str}:
        return np.arange(len(values)), values
    groups: dict[str, int] = {}
    texts = ("" if type(each) is Container else as_text(each) for each in values)
    found = np.array([groups.setdefault(text, len(groups)) for text in texts], np.intp)
    if Container in types:
        # A filter compares an object by its JSON, which a column does not keep.
        return found, ["" if text.startswith(("{", "[")) else text for text in groups]
    return found, list(groups)


def _can_show(text: str) -> bool:
    """Whether a value can have a bar of its own. A filter would read `{{...}}` as a template."""
    return 0 < len(text) <= _MAX_LITERAL and not text.startswith("{{") and redactor.text(text) == text


def _label(text: str) -> str:
    """Quotes show the spaces round a text."""
    shown = text if text == text.strip() else literal_text(text)
    return shown if len(shown) <= _MAX_LABEL else shown[: _MAX_LABEL - 1] + "…"

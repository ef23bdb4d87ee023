"""Predicts how a filter reads a value, and words thresholds. The engine confirms each condition that comes of it."""

import json
import math
import re
from contextlib import suppress
from datetime import UTC, datetime
from decimal import ROUND_CEILING, Decimal
from typing import Any

import numpy as np

from celigo_nb.data.columns import Container

_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?\s*", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?", re.ASCII)


def as_text(value: Any) -> str | None:
    """None for what has no text worth comparing."""
    if value is None or type(value) is str:
        return value
    return None if type(value) is Container else json.dumps(value)


def as_number(value: Any) -> float:
    if type(value) in (int, float):
        return float(value) if abs(value) < 1e300 else math.nan
    if value is None or type(value) is str:
        text = (value or "").replace(",", "").strip() or "0"
        return float(text) if _NUMBER.fullmatch(text) else math.nan
    return math.nan


def as_time(value: Any) -> float:
    """In milliseconds."""
    if type(value) is str and _DATE.fullmatch(value):
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            return math.floor(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000 + 0.001)
    return math.nan


def plain_number(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def number_cut(name: str, low: float, high: float, below: bool) -> tuple[str, float]:
    """A comparison with the roundest number that parts `low` from `high`, and the least value above it."""
    start, end = Decimal(repr(low)), Decimal(repr(high))
    widest = max(abs(start), abs(end)).adjusted() + 1
    steps = (Decimal(digit).scaleb(power) for power in range(widest, widest - 18, -1) for digit in ("1", "0.5"))
    rounded = ((start / step).to_integral_value(ROUND_CEILING) * step for step in steps)
    cut = float(next((each for each in rounded if each <= end), end))
    if cut == low == 0 and below and name.endswith(".length"):
        return f"{name} == 0", 1
    if cut == low:
        return f"{name} {'<=' if below else '>'} {plain_number(cut)}", math.nextafter(cut, math.inf)
    return f"{name} {'<' if below else '>='} {plain_number(cut)}", cut


def time_cut(name: str, low: float, high: float, below: bool) -> tuple[str, float]:
    """As `number_cut`, with the start of a year, a month, a day or a shorter time."""
    end = np.datetime64(int(high), "ms")
    starts = (end.astype(f"datetime64[{unit}]").astype(end.dtype) for unit in ("Y", "M", "D", "h", "m", "s", "ms"))
    cut = next(each for each in starts if each.astype(np.int64) > low)
    text = f"{cut}Z".replace(".000Z", "Z").removesuffix("T00:00:00Z")
    return f'{name} {"<" if below else ">="} "{text}"', float(cut.astype(np.int64))

"""`sortByFields`: orders one file's records."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from celigo_nb.data.readers.source_file import SourceFile
from celigo_nb.errors import suggest
from celigo_nb.nesting import value_at


def sorted_records(file: SourceFile, records: Iterable[Any]) -> list[Any]:
    ordered = list(records)
    # A stable sort for each field, from the least important.
    for rule in reversed(file.settings.sort_by_fields or []):
        if not rule.field or not ordered:
            continue
        ranked = [(_rank(_value(record, rule.field)), record) for record in ordered]
        present = [pair for pair in ranked if pair[0]]
        if not present:
            known = ordered[0] if isinstance(ordered[0], dict) else []
            file.misfit(f'no record has a value for "{rule.field}" in sortByFields', suggest(rule.field, known))
        present.sort(key=lambda pair: pair[0], reverse=bool(rule.descending))
        ordered = [record for _, record in present] + [record for rank, record in ranked if not rank]
    return ordered


def _value(record: Any, field: str) -> Any:
    if isinstance(record, dict) and field in record:
        return record[field]
    return value_at(record, *field.split("."))


def _rank(value: Any) -> tuple[Any, ...]:
    """Numbers come before text. A missing value has no rank."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ()
    return (0, value) if isinstance(value, int | float | Decimal) else (1, str(value))

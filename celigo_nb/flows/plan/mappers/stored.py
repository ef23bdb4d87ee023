"""What the stored rows of both mapper versions have in common."""

from collections.abc import Collection, Iterator
from typing import Any

from msgspec import UNSET, UnsetType

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents.model import Model
from celigo_nb.flows.plan.mapper_model import Dates

MAX_DEPTH = 50


class Conditional(Model):
    when: str | None = None
    lookup_name: str | None = None
    expression: str | None = None


class StoredRow(Model):
    generate: str | None = None
    extract: str | None = None
    data_type: str | None = None
    hard_coded_value: Any | UnsetType = UNSET
    default: Any | UnsetType = UNSET
    lookup_name: str | None = None
    conditional: Conditional | None = None
    extract_date_format: str | None = None
    extract_date_timezone: str | None = None
    generate_date_format: str | None = None
    generate_date_timezone: str | None = None

    @property
    def is_hard_coded(self) -> bool:
        """A null or "" beside another source is what the editor left there."""
        if self.hard_coded_value in (None, ""):
            return not (self.extract or self.lookup_name)
        return self.hard_coded_value is not UNSET

    @property
    def has_source(self) -> bool:
        return bool(self.extract or self.lookup_name) or self.hard_coded_value not in (UNSET, None, "")

    @property
    def dates(self) -> Dates | None:
        dates = Dates(
            from_format=self.extract_date_format or None,
            from_zone=self.extract_date_timezone or None,
            to_format=self.generate_date_format or None,
            to_zone=self.generate_date_timezone or None,
        )
        return dates if dates.from_format or dates.from_zone or dates.to_format or dates.to_zone else None

    def when(self, choices: Collection[str], place: Place) -> str | None:
        when = self.conditional.when if self.conditional else None
        return chosen(when, choices, place.at("conditional", "when"))


def chosen(value: str | None, choices: Collection[str], place: Place) -> str | None:
    if value and value not in choices:
        raise DocumentError(f'"{value}" is not a value of {place.path[-1]} here. {suggest(value, choices)}', place)
    return value or None


def no_destination(place: Place) -> DocumentError:
    return DocumentError("One or more destination field values not entered. This row needs a generate.", place)


def too_deep(place: Place) -> DocumentError:
    return DocumentError(f"A mapping can nest {MAX_DEPTH} deep at most.", place._replace(path=place.path[:8]))


def texts_in(document: Any) -> Iterator[tuple[str, str]]:
    """Every text at any depth, with the key that it stands under."""
    pending = [("", document)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((key, each) for each in value)

"""Mappers and lookups as the engine takes them. `engine/pipeline/mappers/plan.ts` declares the same shapes."""

from typing import Any

from msgspec import UNSET, UnsetType

from celigo_nb.plan.part import Part


class MappingRow(Part):
    generate: str
    data_type: str
    path: list[str] | None
    constant: Any | UnsetType = UNSET
    default: Any | UnsetType = UNSET
    when: str | None = None


class Mapper(Part):
    """Makes one record from another."""

    rows: list[MappingRow]


class MergeField(Part):
    extract: list[str]
    generate: list[str]


class Merge(Part):
    """A response mapping."""

    fields: list[MergeField]


class NamedLookup(Part):
    name: str
    live: bool

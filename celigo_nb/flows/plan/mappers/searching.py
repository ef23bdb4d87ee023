"""Finds the version 1 rows that lead to a NetSuite or Salesforce search."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from celigo_nb.flows.plan.mapper_model import Field, NamedLookup, Shape, Subrecord, Template
from celigo_nb.flows.plan.model import RunSearches


def lookups_named(field: Field, names: Iterable[str]) -> list[str]:
    """Those of `names` that the row may look up, as its own, in its condition or in a template."""
    texts = [each.text for each in (field.source, field.when_expression) if isinstance(each, Template)]
    return [
        name
        for name in names
        if name in (field.lookup, field.when_lookup) or any("lookup" in text and name in text for text in texts)
    ]


def searching_rows(shape: Shape) -> Shape | None:
    """The shape without the rows that lead to no search, or None if that leaves nothing."""
    fields = []
    for field in shape.fields:
        if lookups_named(field, (each.lookup for each in shape.searches)):
            fields.append(field)
        elif isinstance(field.source, Subrecord) and (inner := searching_rows(field.source.shape)):
            fields.append(replace(field, source=replace(field.source, shape=inner)))
    lists = [replace(lines, shape=inner) for lines in shape.lists if (inner := searching_rows(lines.shape))]
    return replace(shape, fields=fields, lists=lists) if fields or lists else None


def searches_stage(mapping: Shape, lookups: list[NamedLookup]) -> list[RunSearches]:
    """The stage that comes before a mapping that searches. `lookups` are the step's."""
    if (shape := searching_rows(mapping)) is None:
        return []
    fields = list(_fields_in(shape))
    inner = [each for field in fields if isinstance(field.source, Subrecord) for each in field.source.lookups]
    searches = [each for each in (*inner, *lookups) if _is_search(each)]
    dependent = any(
        field.when_lookup or field.when_expression or isinstance(field.source, Template) for field in fields
    )
    return [RunSearches(name="lookups", error_source="mapping", shape=shape, lookups=searches, dependent=dependent)]


def _is_search(lookup: NamedLookup) -> bool:
    return bool(lookup.search and (lookup.search.record_type or lookup.search.s_object_type))


def _fields_in(shape: Shape) -> Iterator[Field]:
    for field in shape.fields:
        yield field
        if isinstance(field.source, Subrecord):
            yield from _fields_in(field.source.shape)
    for lines in shape.lists:
        yield from _fields_in(lines.shape)

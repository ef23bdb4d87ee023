"""Finds the named lookups of a step, wherever its adaptor stores them."""

from collections.abc import Iterator
from typing import Any

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.operations import operation_of
from celigo_nb.flows.documents.store import name_of
from celigo_nb.nesting import value_at

ADAPTORS_WITH_LOOKUPS = ("netsuite_da", "wrapper", "jdbc", "rdbms", "salesforce", "file", "rest", "http")
_QUERY_FIELDS = ("relativeURI", "query", "sObjectType")


def listed_lookups(holder: Document, place: Place) -> dict[str, tuple[Document, Place]]:
    """The members of one `lookups` list, by name."""
    listed, found = holder.get("lookups") or [], {}
    for number, lookup in enumerate(listed if isinstance(listed, list) else [None]):
        if not isinstance(lookup, dict) or not isinstance(lookup.get("name"), str):
            raise DocumentError("lookups is a list of objects, each with a name.", place.at("lookups", number))
        found[lookup["name"]] = (lookup, place.at("lookups", number))
    return found


def lookups_of(step: Document, place: Place) -> dict[str, tuple[Document, Place]]:
    """A step's lookups by name. Its adaptor's list wins over the top level, which an HTTP import does not keep."""
    found = {} if step.get("adaptorType") == "HTTPImport" else listed_lookups(step, place)
    for key in ADAPTORS_WITH_LOOKUPS:
        if isinstance(step.get(key), dict):
            found |= listed_lookups(step[key], place.at(key))
    return found


def is_live(lookup: Document) -> bool:
    """Whether the platform may ask the application. A NetSuite lookup does so for keys that its map lacks."""
    if lookup.get("_lookupCacheId"):
        return False
    has_query = any(lookup.get(field) for field in _QUERY_FIELDS)
    return lookup.get("map") is None or bool(lookup.get("recordType")) or (has_query and not lookup["map"])


def is_search(lookup: Document) -> bool:
    """Whether it asks NetSuite or Salesforce."""
    return is_live(lookup) and bool(lookup.get("recordType") or lookup.get("sObjectType"))


def live_lookup_names(step: Document, place: Place) -> list[str]:
    """Those of the step, and of the subrecords in its mapping."""
    lookups = list(lookups_of(step, place).items())
    for subrecord in _subrecords([step.get("mapping"), value_at(step, "netsuite_da", "mapping")]):
        lookups += listed_lookups(subrecord, place).items()
    return list(dict.fromkeys(name for name, (lookup, _) in lookups if is_live(lookup)))


def names_to_bind(step: Document, place: Place) -> list[str]:
    """The names that a run's data can have for the step's live lookups and its existence search."""
    operation, names = operation_of(step), live_lookup_names(step, place)
    return [name_of(step) + operation.search_name, *names] if operation and operation.searches else names


def _subrecords(value: Any) -> Iterator[Document]:
    if isinstance(value, dict) and isinstance(value.get("subRecordMapping"), dict):
        yield value["subRecordMapping"]
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _subrecords(each)

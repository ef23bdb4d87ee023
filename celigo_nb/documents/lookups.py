"""Finds the named lookups of a step, wherever its adaptor stores them."""

from celigo_nb.documents.model import Document
from celigo_nb.errors import DocumentError, Place

_HOLDERS = ("http", "rest", "file", "rdbms", "salesforce", "netsuite_da")


def lookups_of(step: Document, place: Place) -> dict[str, tuple[Document, Place]]:
    """By name. The adaptor's own list is the one that the platform keeps, so it wins over the top level."""
    holders = [(step, place), *((step[key], place.at(key)) for key in _HOLDERS if isinstance(step.get(key), dict))]
    found = {}
    for holder, where in holders:
        listed = holder.get("lookups") or []
        for number, lookup in enumerate(listed if isinstance(listed, list) else [None]):
            if not isinstance(lookup, dict) or not isinstance(lookup.get("name"), str):
                raise DocumentError("lookups is a list of objects, each with a name.", where.at("lookups", number))
            found[lookup["name"]] = (lookup, where.at("lookups", number))
    return found


def is_live(lookup: Document) -> bool:
    """Whether the platform would ask the application, and not a static map or a cache."""
    return lookup.get("map") is None and not lookup.get("_lookupCacheId")

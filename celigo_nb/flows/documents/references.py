"""The fields by which one document refers to another, such as `_exportId` and `_runNextFlowIds`."""

import re
from collections.abc import Callable
from typing import Any

from celigo_nb.flows.documents.model import MOCKS, Document
from celigo_nb.flows.documents.store import FAMILIES

# These hold the user's own data, where a field may look like a reference and be none.
_OPAQUE = {*MOCKS, "settings", "settingsForm", "configuration", "map"}
_LINKS = ("_runNextExportIds", "_keepDeltaBehindExportId")


def _family_of(key: str, value: Any) -> str | None:
    if key in ("exports", "imports", "connections") and isinstance(value, list):
        return key if all(isinstance(each, dict) for each in value) else None
    match = re.fullmatch(r"_(\w+)Ids?", key)
    plural = f"{match[1].lower()}s" if match else ""
    return next((family for family in (*FAMILIES, "flowgroupings") if plural.endswith(family)), None)


def with_references(value: Any, rewrite: Callable[[str, str], str], family: str | None = None) -> Any:
    """A copy in which each reference is `rewrite(family, id)`."""
    if isinstance(value, dict):
        # In an override, these two belong to the family that lists it.
        own = ("_abstractId", "_id") if "_abstractId" in value else ()
        copy = dict(value)
        for key in (each for each in value if each not in _OPAQUE):
            copy[key] = with_references(value[key], rewrite, family if key in own else _family_of(key, value[key]))
        return copy
    if isinstance(value, list):
        return [with_references(each, rewrite, family) for each in value]
    return rewrite(family, value) if family and value and isinstance(value, str) else value


def references(document: Document) -> list[tuple[str, str]]:
    """The family and id of each document that this one refers to."""
    found = []

    def note(family: str, document_id: str) -> str:
        found.append((family, document_id))
        return document_id

    with_references(document, note)
    return found


def parts_of(document: Document) -> list[tuple[str, str]]:
    """Its `references`, less those to other flows' exports, which it starts or stays behind and does not use."""
    own = _without_links(document)
    if isinstance(entries := own.get("pageGenerators"), list):
        own["pageGenerators"] = [_without_links(each) for each in entries]
    if "overrides" in own:
        own["overrides"] = _without_links(own["overrides"])
    return references(own)


def _without_links(holder: Any) -> Any:
    return {key: value for key, value in holder.items() if key not in _LINKS} if isinstance(holder, dict) else holder

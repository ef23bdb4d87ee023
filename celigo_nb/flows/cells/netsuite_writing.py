"""Writes a NetSuite import in the `netsuite:` shorthand."""

from typing import Any

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.fields.survey import is_empty

ADAPTOR = "NetSuiteDistributedImport"
NATIVE_KEYS = ("adaptorType", "netsuite", "netsuite_da", "lookups")
"""The fields of an import that the shorthand stands for."""


class _NoShortFormError(Exception):
    """The shorthand would lose something, such as the first of two rows for one field."""


def short_netsuite(step: Document) -> Document | None:
    """The import with `netsuite:` in place of its native fields, if that can say all that they do."""
    settings = step.get("netsuite_da")
    if step.get("adaptorType") != ADAPTOR or not isinstance(settings, dict) or not settings.get("operation"):
        return None
    has_own_lookups = step.get("lookups") and step["lookups"] != settings.get("lookups")
    if has_own_lookups or not all(is_empty(step.get(key)) for key in ("netsuite", "mapping", "mappings")):
        return None
    try:
        short = _with_rows(settings)
    except _NoShortFormError:
        return None
    match short.get("internalIdLookup"):
        case {"searchField": str(field), "operator": "is", "extract": str(extract), **rest} if extract and not rest:
            short["internalIdLookup"] = {field: extract}
        case {"expression": str(expression), **rest} if not rest:
            short["internalIdLookup"] = expression
    return {key: value for key, value in step.items() if key not in NATIVE_KEYS} | {"netsuite": short}


def _with_rows(owner: Any) -> Document:
    mapping = owner.get("mapping") or {} if isinstance(owner, dict) else None
    if not isinstance(mapping, dict):
        raise _NoShortFormError
    rows = {name: _row(row) for name, row in _by("generate", mapping.get("fields")).items()}
    if any("*" in name for name in rows):
        raise _NoShortFormError
    for sublist, each in _by("generate", mapping.get("lists")).items():
        if not is_empty(_without(each, "fields", "_id")):
            raise _NoShortFormError
        rows |= {f"{sublist}[*].{name}": _row(row) for name, row in _by("generate", each.get("fields")).items()}
    lookups = {name: _lookup(lookup) for name, lookup in _by("name", owner.get("lookups")).items()}
    tables = {"mapping": rows, "lookups": lookups}
    return _without(owner, *tables) | {key: table for key, table in tables.items() if table}


def _by(key: str, members: Any) -> dict[str, Document]:
    """The members of a list by their `key`, and without it."""
    listed = members if isinstance(members, list) else [members] if members else []
    named = [each for each in listed if isinstance(each, dict) and isinstance(each.get(key), str)]
    table = {each[key]: _without(each, key) for each in named}
    if len(table) < len(listed):
        raise _NoShortFormError
    return table


def _row(row: Document) -> Any:
    if not is_empty(row.get("subRecordMapping")):
        return row | {"subRecordMapping": _with_rows(row["subRecordMapping"])}
    return row["extract"] if row.keys() == {"extract"} and isinstance(row["extract"], str) else row


def _lookup(lookup: Document) -> Document:
    return _without(lookup, "resultField") if lookup.get("resultField") == "internalid" else lookup


def _without(document: Document, *keys: str) -> Document:
    return {key: value for key, value in document.items() if key not in keys}

"""The calls on lookup caches and state. Each takes a store, and gives the store that follows with its result."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from celigo_nb.data.caches import filled_cache
from celigo_nb.data.redacted_tables import RedactedFrame
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, name_of
from celigo_nb.workspace.integrator.resources import UnsimulatedCallError

Operation = Callable[[Store, Document, dict[str, Any]], tuple[Store, Any]]

STATE_OWNERS = ("exports", "imports", "integrations")

_MAX_ENTRIES = 1000
_MAX_BYTES = 5 * 1024**2
_MAX_STATE_KEYS = 10
_MISS = "The requested key does not match any entry in the lookup cache. Check the key."


def _listed(options: dict[str, Any], field: str) -> list[Any]:
    items = options.get(field)
    if not isinstance(items, list):
        raise CeligoError(f"{field} must be an array.")
    if len(items) > _MAX_ENTRIES or len(json.dumps(items, ensure_ascii=False).encode(errors="replace")) > _MAX_BYTES:
        raise CeligoError(f"One call takes at most {_MAX_ENTRIES:,} entries and 5 MB.")
    return items


def _key(key: Any) -> str:
    if not isinstance(key, str | int | float):
        raise CeligoError(f"A key is text or a number, not {json.dumps(key)[:40]}. (cache_dynamodb_invalid_key)")
    return key if isinstance(key, str) else json.dumps(key)


def _get_data(store: Store, cache: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    held = store.caches.get(cache["_id"], {})
    if "keys" in options:
        keys = [_key(each) for each in _listed(options, "keys")]
    elif len(keys := [each for each in held if each.startswith(_key(options.get("startsWith", "")))]) > _MAX_ENTRIES:
        raise UnsimulatedCallError(f"Paging past {_MAX_ENTRIES:,} entries of a cache", f"{len(keys):,} entries match.")
    data = [
        {"key": key, "value": json.loads(held[key])} if key in held else {"key": key, "error": {"message": _MISS}}
        for key in keys
    ]
    return store, {"success": True, "data": data}


def _put_data(store: Store, cache: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    entries = _listed(options, "data")
    if not all(isinstance(each, dict) for each in entries):
        raise CeligoError("data must be an array of { key, value }.")
    values = {_key(each.get("key")): each.get("value") for each in entries}
    filled = filled_cache(name_of(cache), store.caches.get(cache["_id"], {}), values, None, None)
    return store.filling(cache, filled), {"success": True, "data": [{"key": key, "success": True} for key in values]}


def _delete_data(store: Store, cache: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    gone = {_key(each) for each in _listed(options, "keys")}
    kept = {key: text for key, text in store.caches.get(cache["_id"], {}).items() if key not in gone}
    return store.filling(cache, kept), {"success": True}


def _purge_data(store: Store, cache: Document, _: dict[str, Any]) -> tuple[Store, Any]:
    return store.filling(cache, {}), {"success": True}


def _state_of(store: Store, owner: Document, options: dict[str, Any]) -> dict[str, str]:
    return dict(store.state.get((options["resourceType"], owner["_id"]), {}))


def _with_state(store: Store, owner: Document, options: dict[str, Any], values: dict[str, str]) -> Store:
    return replace(store, state={**store.state, (options["resourceType"], owner["_id"]): values})


def _state_key(options: dict[str, Any], held: dict[str, str] | None = None) -> str:
    key = options.get("key")
    if not isinstance(key, str) or not key:
        raise CeligoError("key must be text.")
    if held is not None and key not in held:
        raise CeligoError("State not found for key.")
    return key


def _get_state_keys(store: Store, owner: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    return store, {"keys": list(_state_of(store, owner, options))}


def _get_state(store: Store, owner: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    held = _state_of(store, owner, options)
    return store, json.loads(held[_state_key(options, held)])


def _put_state(store: Store, owner: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    held, value = _state_of(store, owner, options), options.get("value")
    if not isinstance(value, dict | list) or not value:
        raise CeligoError("Error response from API. A state value is an object or an array, and not empty.")
    held[_state_key(options)] = json.dumps(value)
    if len(held) > _MAX_STATE_KEYS:
        raise CeligoError(f"A resource holds at most {_MAX_STATE_KEYS} state keys. (limit_reached)")
    return _with_state(store, owner, options, held), None


def _delete_state(store: Store, owner: Document, options: dict[str, Any]) -> tuple[Store, Any]:
    held = _state_of(store, owner, options)
    del held[_state_key(options, held)]
    return _with_state(store, owner, options, held), None


OPERATIONS: dict[str, Operation] = {
    "lookupcaches.getData": _get_data,
    "lookupcaches.putData": _put_data,
    "lookupcaches.deleteData": _delete_data,
    "lookupcaches.purgeData": _purge_data,
    "state.getKeysForResource": _get_state_keys,
    "state.getForResource": _get_state,
    "state.putForResource": _put_state,
    "state.deleteForResource": _delete_state,
}


def cache_frame(store: Store, name: str) -> pd.DataFrame:
    entries = store.caches.get(store.find("lookupcaches", name)["_id"], {})
    rows = [(key, json.loads(text)) for key, text in entries.items()]
    return RedactedFrame(rows, columns=["key", "value"], dtype=object)


def state_frame(store: Store) -> pd.DataFrame:
    rows = [
        (family, store.name_or_id(family, owner), key, json.loads(text))
        for (family, owner), values in store.state.items()
        for key, text in values.items()
    ]
    return RedactedFrame(rows, columns=["type", "resource", "key", "value"], dtype=object)

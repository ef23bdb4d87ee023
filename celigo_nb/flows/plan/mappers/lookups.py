"""Checks static, cached and live lookups, and finds the caches that they and templates read."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.lookups import is_live
from celigo_nb.flows.documents.model import Document, Model, typed
from celigo_nb.flows.plan.mapper_model import CacheRead, LiveRead, NamedLookup
from celigo_nb.flows.plan.mappers.stored import texts_in
from celigo_nb.flows.plan.paths import json_path
from celigo_nb.flows.plan.scope import FlowScope

_ALIAS = re.compile(r"""getLookupCacheData\s+(?:"([^"]*)"|'([^']*)')""")


class _Lookup(Model):
    name: str
    map: Document | None = None
    cache_id: str | None = msgspec.field(default=None, name="_lookupCacheId")
    extract: str | None = None
    result_field: str | None = None
    record_type: str | None = None
    s_object_type: str | None = None
    search_field: str | None = None
    operator: str | None = None
    expression: str | None = None
    default: Any | UnsetType = UNSET
    allow_failures: bool | None = None
    use_default_on_multiple_matches: bool | None = None


def named_lookups(scope: FlowScope, stored: Iterable[tuple[Document, Place]], readers: Any) -> list[NamedLookup]:
    """`readers` holds the mappings and templates that may name these lookups, or a cache's alias."""
    texts = list(texts_in(readers))
    templates = [text for _, text in texts if "{{" in text]
    named = {text for key, text in texts if key.endswith("ookupName")}
    aliases = sorted({"".join(quoted) for text in templates for quoted in _ALIAS.findall(text)})
    lookups = [_lookup(document, place) for document, place in stored]
    lookups += (_alias(scope, alias) for alias in aliases)
    carried = set()
    for lookup in lookups:
        if lookup.fails_on_miss and lookup.default not in (UNSET, None, ""):
            field, advice = f'The default of "{lookup.name}"', "Set allowFailures: true."
            scope.note("setting-unused", field=field, reason="while a miss fails the record", advice=advice)
        if not lookup.cache:
            continue
        entries = scope.store.caches.get(lookup.cache.id, {})
        if not entries and (lookup.name in named or any(lookup.name in text for text in templates)):
            scope.note("lookup-unbound", lookup=lookup.name)
        if lookup.cache.id not in carried:
            carried.add(lookup.cache.id)
            lookup.cache.entries = dict(entries)
    return lookups


def _lookup(document: Document, place: Place) -> NamedLookup:
    stored = typed(_Lookup, document, place)
    if stored.allow_failures is False and stored.default not in (UNSET, None, ""):
        raise DocumentError("Lookups with default set can not have allowFailures explicitly set to false.", place)
    lookup = NamedLookup(
        name=stored.name, live=is_live(document), default=stored.default, fails_on_miss=stored.allow_failures is False
    )
    if stored.cache_id:
        lookup.cache = CacheRead(id=stored.cache_id, entries=None, path=json_path(stored.extract or "$"))
    else:
        lookup.map = stored.map
        lookup.search = _search(stored) if lookup.live else None
        # Unlike any other lookup, a NetSuite search fails a miss unless it is told not to.
        lookup.fails_on_miss |= bool(stored.record_type) and not stored.allow_failures
    return lookup


def _search(stored: _Lookup) -> LiveRead:
    # NetSuite and Salesforce name the value in resultField; HTTP and the databases in extract.
    own_id = "internalid" if stored.record_type else "Id" if stored.s_object_type else None
    path = keys_of(stored.result_field or own_id or stored.extract or "")
    # A flat table has the value in a column named after the whole path, or after its last name.
    flat = [".".join(path), *[key for key in path if not key.isdecimal()][-1:]] if len(path) > 1 else []
    return LiveRead(
        paths=[path, *([key] for key in flat)],
        record_type=stored.record_type or None,
        default_on_several=bool(stored.use_default_on_multiple_matches),
        s_object_type=stored.s_object_type or None,
        search_field=None if stored.expression else stored.search_field or None,
        operator=stored.operator or "is",
    )


def _alias(scope: FlowScope, alias: str) -> NamedLookup:
    """The flow's aliases come first, then its integration's, then the caches' own names."""
    store = scope.store
    owners = (store.get("flows", scope.flow.id), store.get("integrations", scope.flow.integration_id))
    declared = [
        each for owner in owners if owner and isinstance(owner.get("aliases"), list) for each in owner["aliases"]
    ]
    ids = [each.get("_lookupCacheId") for each in declared if isinstance(each, dict) and each.get("alias") == alias]
    ids += (cache["_id"] for cache in store.named("lookupcaches", alias))
    cache = CacheRead(id=str(next(filter(None, ids), "")), entries=None, path=[])
    return NamedLookup(name=alias, live=False, cache=cache, is_alias=True)


def note_lookup_per_line(scope: FlowScope, name: str) -> None:
    scope.not_simulated(
        f'A search for each line by the live lookup "{name}"', "every line of a record got the same answer"
    )

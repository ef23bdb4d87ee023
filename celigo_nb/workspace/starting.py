"""Reads the arguments that narrow or vary one run: `start`, `only` and `settings`."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from celigo_nb.data.bindings import by_name
from celigo_nb.data.encode import Encoder
from celigo_nb.data.envelopes import is_retry_data, without_retry_envelope
from celigo_nb.data.keys import trace_keys
from celigo_nb.errors import CeligoError, DataError
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.settings import by_scope
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.redactor import redactor


def with_only(only: Any, options: RunOptions) -> RunOptions:
    if only is None:
        return options
    if not (keys := sorted(trace_keys(only.to_pylist() if hasattr(only, "to_pylist") else only))):
        raise CeligoError("only names one trace key or more, as in only=[1003], and this has none.")
    return replace(options, only=keys, partial=True)


def with_settings(settings: Any, options: RunOptions) -> RunOptions:
    if settings is None:
        return options
    if not isinstance(settings, Mapping):
        raise CeligoError(f'settings is a dict such as {{"flow": {{"region": "EU"}}}}, not {type(settings).__name__}.')
    # Through JSON, so that a later change to the caller's dict changes no retry.
    scopes = by_scope(json.loads(Encoder().encode(settings, "settings")))
    redactor.learn(scopes)
    for scope, values in scopes.items():
        if not isinstance(values, dict):
            raise CeligoError(f'The scope "{scope}" of settings takes a dict, not {type(values).__name__}.')
    return replace(options, settings=scopes)


def started_at(
    start: Any, flow: Document, store: Store, data: Any, options: RunOptions
) -> tuple[dict[Any, Any], RunOptions]:
    """The bindings and the options of a run whose data enters at `start`."""
    if not isinstance(start, str) or not start:
        raise CeligoError(f'start is the name or id of a step or router, as in start="erp", not {start!r:.60}.')
    if options.sources is not None or options.since or options.until:
        raise CeligoError("start cannot go with sources or window, as it says itself where the data enters.")
    flow, store = resolved(flow, store)
    ids = step_ids(flow)

    def exports_named(name: Any, among: list[str]) -> list[str]:
        return [each["_id"] for each in store.named("exports", str(name)) if each["_id"] in among]

    bindings = {None: data} if is_retry_data(data) else dict(by_name(data))
    sources = exports_named(start, ids.sources)
    # Under a lookup's name stands what answers it, so its records go under a source's.
    is_lookup = not sources and exports_named(start, ids.all)
    names = [name for name in bindings if name is None or (name == start and not is_lookup)]
    names = names or [name for name in bindings if exports_named(name, sources or ids.sources)]
    if len(names) != 1:
        raise DataError(
            f'A run that starts at "{start}" needs one set of records to enter there, and has {len(names)}. '
            "Give them as the data itself or, beside the bindings of lookups, under the name of the flow's source."
        )
    records = without_retry_envelope(bindings.pop(names[0]))
    if sources:
        return bindings | {sources[0]: records}, replace(options, sources=sources[:1], partial=True)
    return bindings, replace(options, starts={start: records}, partial=True)


def starts_still_in(flow: Document, starts: Mapping[str, Any]) -> Mapping[str, Any]:
    """An earlier run's starts, by id, if the flow has them all still."""
    ids = {*step_ids(flow).all, *(router.get("id") for router in flow.get("routers") or [])}
    return starts if starts.keys() <= ids else {}

"""What a finished run does to the open errors: it closes some, and opens its own."""

from collections.abc import Mapping
from functools import partial
from itertools import compress
from typing import Any

from celigo_nb.documents.model import Document
from celigo_nb.documents.store import Store, name_of
from celigo_nb.plan.model import Plan, live_lookup_key
from celigo_nb.plan.occasion import Occasion, as_time
from celigo_nb.results.key_hashes import are_among, hashes_of
from celigo_nb.results.trace import Trace
from celigo_nb.retries.failures import Failure, OpenError, Place, failures_in, places_in
from celigo_nb.retries.ledger import Job, Ledger
from celigo_nb.retries.packs import packed
from celigo_nb.retries.reached import keys_decided
from celigo_nb.retries.reentry import Reentry
from celigo_nb.run import Run


def resolves_by_itself(flow: Document) -> bool:
    return flow.get("autoResolveMatchingTraceKeys") is not False


def take_in(ledger: Ledger, run: Run, flow: Document, bound: Mapping[str, Any], reentry: Reentry | None) -> None:
    trace, plan = run._trace, run._trace.plan
    with ledger.lock:
        number = ledger.numbers[run] = next(ledger.run_numbers)
        retried = {each.job for each in reentry.chosen} if reentry else set()
        lineage = frozenset({number}.union(*(job.lineage for job in retried)))
        if reentry:
            _close_retried(ledger, trace, reentry)
        if resolves_by_itself(flow):
            # Records of one run can share a key, and one's retry says nothing of another.
            earlier = [job for job in ledger.jobs if job.flow_id == flow["_id"] and not job.lineage & lineage]
            _resolve_matching(ledger, trace, [job for job in earlier if job.key_field == plan.key_field])
        skipping = () if reentry else _skipping_sources(plan, flow, run._origin.store)
        if packs := list(packed(failures_in(trace, ledger.error_ids, skipping))):
            windows = {step.id: step.window for step in plan.steps if step.window}
            occasion = Occasion(now=as_time(plan.now), windows=windows)
            bindings = _kept_bindings(plan, bound, run._origin.store)
            job = Job(number, flow["_id"], plan.flow, plan.key_field, *bindings, lineage, occasion, packs)
            ledger.jobs = [*ledger.jobs, job]


def _close_retried(ledger: Ledger, trace: Trace, reentry: Reentry) -> None:
    chosen, doubtful = reentry.chosen, set()
    if trace.status != "completed":
        # A record that the retry did not get to must not be lost with it.
        steps = dict(zip(places_in(trace.plan), trace.plan.steps, strict=True))
        decided = {place: keys_decided(trace, steps[place]) for place in {each.failure.place for each in chosen}}
        got_to = [are_among(hashes_of([each.failure.key]), decided[each.failure.place])[0] for each in chosen]
        left = [each.failure for each, is_decided in zip(chosen, got_to, strict=True) if not is_decided]
        sent = {each["key"] for each in trace.verdicts("dropped") if each["reason"].endswith("already sent")}
        doubtful = {error.id for failure in left for error in failure.errors if error.key in sent}
        chosen = list(compress(chosen, got_to))
    ledger.close_ids({error.id for each in chosen for error in each.failure.errors})
    for job in {each.job for each in reentry.chosen} if doubtful else ():
        for pack in [each for each in job.packs if each.may_hold(doubtful)]:
            failures = pack.failures()
            for error in (error for failure in failures for error in failure.errors if error.id in doubtful):
                error.risk = "cut short"
            job.repack(pack, failures)


def _resolve_matching(ledger: Ledger, trace: Trace, jobs: list[Job]) -> None:
    places = {place for job in jobs for pack in job.packs for place in pack.places}
    steps = dict(zip(places_in(trace.plan), trace.plan.steps, strict=True))
    decided = {place: keys_decided(trace, steps[place]) for place in places & steps.keys()}
    for job in jobs:
        for pack in job.packs:
            matching = {place: pack.keys_among(decided[place]) for place in pack.places & decided.keys()}
            if any(matching.values()):
                ledger.close(job, pack, partial(_is_matched, matching))


def _is_matched(hashes: dict[Place, set[int]], failure: Failure, error: OpenError) -> bool:
    return hash(error.key) in hashes.get(failure.place, ()) and error.has_own_key


def _skipping_sources(plan: Plan, flow: Document, store: Store) -> set[int]:
    entries = {entry.get("_exportId"): entry for entry in flow.get("pageGenerators") or [flow]}
    return {
        number
        for number, step in enumerate(plan.steps)
        if step.kind == "source"
        if any(each.get("skipRetries") for each in (entries.get(step.id, {}), store.get("exports", step.id) or {}))
    }


def _kept_bindings(plan: Plan, values: Mapping[str, Any], store: Store) -> tuple[dict[str, Any], dict[str, Any]]:
    """As `data` and `responses`. A retry reads no source, so their data is let go, unless a script may run them."""
    runs_steps = any(script.calls_api for script in plan.scripts)
    unread = set() if runs_steps else {step.id for step in plan.steps if step.kind == "source"}
    prefix = live_lookup_key("")
    live = {name.removeprefix(prefix): value for name, value in values.items() if name.startswith(prefix)}
    data = {
        step_id: () if step_id in unread else value
        for step_id, value in values.items()
        # A live lookup's name binds an export of that name too.
        if (export := store.get("exports", step_id)) and name_of(export) not in live
    }
    return data | live, {step_id: value for step_id, value in values.items() if store.get("imports", step_id)}

"""Runs a case's inputs and answers through a workspace's present documents."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from msgspec.structs import replace

from celigo_nb.data.encode import dump_json
from celigo_nb.data.sources import ParsedFile, ParsedFiles
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.lookups import live_lookup_names
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.operations import operation_of
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.plan.model import Retry
from celigo_nb.flows.plan.run_options import RunOptions, Window, as_time
from celigo_nb.redactor import redactor
from celigo_nb.workspace.cases.file import Case, PinnedStep
from celigo_nb.workspace.cases.mismatches import Mismatch, mismatches
from celigo_nb.workspace.cases.recorded import RecordedAnswers, RecordedCalls
from celigo_nb.workspace.retries.retry_input import RetryInput, RetryRecord
from celigo_nb.workspace.running import run_once
from celigo_nb.workspace.state import WorkspaceState


class PinnedSourceError(Exception):
    """Stands for whatever a source raised in the pinned run."""


def replay(case: Case, workspace: WorkspaceState) -> list[Mismatch]:
    redactor.learn(case.settings)
    store = _with_caches(workspace.store, case)
    flow = store.get("flows", case.flow.id) or store.find("flows", case.flow.name)
    flow, store = resolved(flow, store)
    steps = _steps_of(flow, store)
    present = {step.name: found for step in case.steps if (found := _counterpart(step, steps))}
    shown = _shown_names(steps)
    retry_input = _retry_input(case, present) if case.retried else None
    case = _renamed(case, {name: shown[document["_id"]] for name, document in present.items()})
    ids = {name: step_id for step_id, name in shown.items()}

    answers = RecordedAnswers(case.answers)
    live = {name for each in steps for name in live_lookup_names(each, place_of("steps", each))}
    data: dict[str, Any] = {name: answers for step in case.steps for name in step.lookups if name in live}
    searched = {(ids.get(step.name), name) for step in case.steps for name in step.lookups}
    for each in steps:
        if (operation := operation_of(each)) and (each["_id"], operation.search_name) in searched:
            data[each["_id"] + operation.search_name] = answers
    responses = {}
    for step in case.steps:
        if not step.bound or step.name not in ids:
            continue
        if step.kind == "import":
            responses[ids[step.name]] = answers
        elif step.name not in data:
            data[ids[step.name]] = ParsedFiles(_files(case, step)) if step.kind == "source" else answers

    workspace.time_limit, workspace.memory_limit = case.limits.seconds, case.limits.bytes
    run = run_once(
        workspace,
        flow,
        data,
        responses,
        key=case.key,
        answerer=answers,
        scratch=LiveStore(store),
        options=_run_options(case, ids),
        api=RecordedCalls(case.calls),
        retry_input=retry_input,
    )
    return mismatches(case, run.trace, answers.unanswered)


def _retry_input(case: Case, present: dict[str, Document]) -> RetryInput:
    """`present` has the documents that the case's steps are now, by their names in the case."""
    ids = [present[step.name]["_id"] if step.name in present else step.id for step in case.steps]
    places = {step.name: (ids[at], ids[:at].count(ids[at])) for at, step in enumerate(case.steps)}
    records = []
    for each in case.retried:
        children = each.children and [(at, _as_text(child)) for at, child in each.children]
        where = places.get(each.step, (each.step, 0)), each.step, each.paged, each.batch
        records.append(RetryRecord(*where, each.key, _as_text(each.record), children, each.path))
    return RetryInput(records, Retry(records=len(records), pulled=case.pulled))


def _as_text(record: Any) -> str:
    return dump_json(record).decode()


def _run_options(case: Case, ids: dict[str, str]) -> RunOptions:
    sources = [step for step in case.steps if step.kind == "source"]
    read = [ids.get(step.name, step.name) for step in sources if not step.idle]
    starts = {step.enters_at: ParsedFiles(_files(case, step)) for step in sources if step.enters_at}
    return RunOptions(
        test=case.test,
        now=as_time(case.now),
        sources=read if len(read) < len(sources) and not starts else None,
        starts=starts,
        only=case.only,
        settings=case.settings,
        windows={ids[step.name]: Window(*step.window) for step in sources if step.window and step.name in ids},
    )


def _files(case: Case, source: PinnedStep) -> Iterator[ParsedFile]:
    records, files = case.inputs.get(source.name, []), [each for each in case.files if each.step == source.name]
    if not files:
        yield ParsedFile(None, records)
    for file, end in zip_longest(files, [each.start for each in files[1:]]):
        yield ParsedFile(file.meta, records[file.start : end])
    if source.fails:
        raise PinnedSourceError("The source failed here in the pinned run.")


def _with_caches(store: Store, case: Case) -> Store:
    caches: dict[str, dict[str, str]] = {}
    for entry in case.caches:
        caches.setdefault(entry.cache, {})[entry.key] = json.dumps(entry.value)
    for cache_id, entries in caches.items():
        store = store.filling(store.cache_named(cache_id), entries)
    return store


def _steps_of(flow: Document, store: Store) -> list[Document]:
    used = dict.fromkeys(step_ids(flow).all)
    return [found for each in used if (found := store.get("exports", each) or store.get("imports", each))]


def _counterpart(step: PinnedStep, steps: list[Document]) -> Document | None:
    """By id, which outlasts a new name; else by name, which outlasts a copy to another account."""
    found = [each for each in steps if each["_id"] == step.id] or [each for each in steps if name_of(each) == step.name]
    return found[0] if found and step.kind != "router" else None


def _shown_names(steps: list[Document]) -> dict[str, str]:
    names = [name_of(each) for each in steps]
    return {
        each["_id"]: f"{name} ({each['_id']})" if names.count(name) > 1 else name
        for each, name in zip(steps, names, strict=True)
    }


def _renamed(case: Case, names: dict[str, str]) -> Case:
    def now(name: str) -> str:
        return names.get(name, name)

    return replace(
        case,
        steps=[
            replace(step, name=now(step.name), enters_at=step.enters_at and now(step.enters_at)) for step in case.steps
        ],
        inputs={now(name): records for name, records in case.inputs.items()},
        files=[replace(each, step=now(each.step)) for each in case.files],
        answers=[replace(each, step=now(each.step)) for each in case.answers],
        expected=replace(
            case.expected,
            counts={now(name): counts for name, counts in case.expected.counts.items()},
            records=[replace(each, step=now(each.step)) for each in case.expected.records],
        ),
    )

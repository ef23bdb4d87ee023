"""Makes a case of a run."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from celigo_nb.atomic import write_atomically
from celigo_nb.collector import collector_paused
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.live_store import Origin
from celigo_nb.flows.downloads.reading import as_path
from celigo_nb.flows.plan.model import FileFilter, PreParse, has_stand_in
from celigo_nb.flows.plan.run_options import as_time
from celigo_nb.redactor import redactor
from celigo_nb.trace.calls import Question
from celigo_nb.trace.changes import changes
from celigo_nb.trace.exchanges import exchanges_of
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.cases.file import (
    FORMAT,
    VERSION,
    Answer,
    CacheEntry,
    Case,
    InputFile,
    Limits,
    Named,
    PinnedStep,
    Retried,
    case_bytes,
    is_case,
)
from celigo_nb.workspace.cases.outcomes import CaseResults, inputs_of
from celigo_nb.workspace.cases.recorded import pinned_calls
from celigo_nb.workspace.cases.secrecy import SecretDigester, digest, leaves
from celigo_nb.workspace.retries.failures import step_refs
from celigo_nb.workspace.retries.retry_input import unpacked_records
from celigo_nb.workspace.run_state import RunState


@collector_paused()
def pin(run: RunState, target: str | os.PathLike[str], *, allow_secrets: bool) -> Path:
    trace = run.trace
    if not isinstance(target, str | os.PathLike) or not os.fspath(target):
        raise CeligoError(f'pin takes the path of a file, such as "cases/orders.json", not {target!r:.60}.')
    if trace.status == "canceled":
        raise CeligoError("A canceled run cannot be pinned, as a replay would not stop where it did. Run it again.")
    if trace.plan.tried:
        raise CeligoError(
            f"A {trace.plan.flow} alone has no flow to replay. Put it into a flow, and pin a run of that."
        )
    if trace.plan.show_calls:
        raise CeligoError("A single hook's run has no flow to replay. Wire the hook into a flow, and pin a run of it.")
    if not trace.plan.is_flow:
        raise CeligoError("This run is of one step or function, and has no flow to replay. Pin a run of a flow.")
    for step, stage in trace.slots:
        if has_stand_in(stage) and not step.idle:
            raise CeligoError(
                f'{stage.name} of "{step.name}" ran as a Python stand-in, and a case cannot hold a function. '
                "Port it to JavaScript, check the port with run.compare, and pin that run."
            )
        if isinstance(stage, FileFilter | PreParse) and trace.tallies[stage.slot]["failed"]:
            raise CeligoError(
                f'A file of "{step.name}" failed at {stage.name}, and a case holds only parsed records. '
                "See run.errors, and pin a run in which every file is read."
            )
    path = as_path(target)
    case, digester = _case_of(trace, run.origin, path)
    case.retried = _retried(run)
    if case.pulled and not allow_secrets:
        raise CeligoError(
            "These records were pulled from an account, so they are private, and a replay needs them as they are. "
            "If the file may hold them, write it with run.pin(path, allow_secrets=True)."
        )
    if not allow_secrets and (secret := next(_secrets(case, trace, digester), None)):
        raise CeligoError(
            f"{secret}, and a replay needs it as it is. Replace it and run again, or write it to the file with "
            "run.pin(path, allow_secrets=True). If it is no secret, say so once: celigo_nb.not_secret(NAME)."
        )
    try:
        if path.exists() and path.stat().st_size and not is_case(path):
            raise CeligoError(f"{path} exists and is not a case, so it is left alone. Choose another name.")
        write_atomically(path, case_bytes(case))
    except OSError as error:
        raise CeligoError(f"The case cannot be written to {path}: {error.strerror}.") from None
    return path


def _case_of(trace: Trace, origin: Origin, path: Path) -> tuple[Case, SecretDigester]:
    plan, home, failure = trace.plan, origin.live_store.home, trace.source_failure
    assert trace.limits
    exchanges = list(exchanges_of(trace))
    read = {lookup.cache.id for step in plan.steps for lookup in step.lookups if lookup.cache}
    caches = [
        CacheEntry(cache=cache_id, key=key, value=json.loads(text))
        for cache_id, entries in sorted(origin.store.caches.items())
        if cache_id in read
        for key, text in sorted(entries.items())
    ]
    calls = pinned_calls(trace)
    outcomes = CaseResults(trace)
    case = Case(
        format=FORMAT,
        version=VERSION,
        flow=Named(name=plan.flow, id=plan.flow_id),
        documents=Path(os.path.relpath(home, path.resolve().parent)).as_posix() if home else None,
        key=plan.key_field,
        test=plan.test,
        now=as_time(plan.now),
        only=plan.only,
        settings=plan.settings,
        limits=Limits(seconds=trace.limits[0], bytes=trace.limits[1]),
        steps=[
            PinnedStep(
                name=step.name,
                id=step.id,
                kind=step.kind,
                bound=step.answer == "binding",
                lookups=step.bound_lookups,
                fails=failure is not None and failure.step == number,
                idle=step.idle,
                enters_at=plan.steps[step.successors[0]].name if step.stands_in else None,
                window=step.window,
            )
            for number, step in enumerate(plan.steps)
        ],
        inputs={
            step.name: inputs_of(trace, number)
            for number, step in enumerate(plan.steps)
            if step.kind == "source" and step.answer == "binding"
        },
        files=[InputFile(step=plan.steps[step].name, start=start, meta=meta) for step, start, meta in trace.files_read],
        pulled=bool(plan.retry and plan.retry.pulled),
        caches=caches,
        answers=_answers(exchanges, trace, outcomes.digester),
        calls=calls,
        expected=outcomes.expected(),
    )
    return case, outcomes.digester


def _retried(run: RunState) -> list[Retried]:
    steps = dict(zip(step_refs(run.trace.plan), run.trace.plan.steps, strict=True))
    return [
        Retried(
            step=steps[each.place].name,
            paged=each.paged,
            batch=each.batch,
            key=each.key,
            record=json.loads(each.record or "null"),
            children=each.children and [(at, json.loads(text or "null")) for at, text in each.children],
            path=each.path,
        )
        for each in (unpacked_records(run.retried) if run.retried else [])
    ]


def _answers(exchanges: list[tuple[Question, Any]], trace: Trace, digester: SecretDigester) -> list[Answer]:
    """Step by step, so that their order does not depend on the size of a page."""
    numbers = {step.name: number for number, step in enumerate(trace.plan.steps)}
    asked = Counter((question.step.name, question.lookup, question.key) for question, _ in exchanges)
    keys = digester.keys(question.key for question, _ in exchanges)
    answers = [
        Answer(
            step=each.step.name,
            lookup=each.lookup,
            key=keys[each.key],
            request=digest(each.value) if asked[each.step.name, each.lookup, each.key] > 1 else None,
            answer=answer,
        )
        for each, answer in exchanges
    ]
    return sorted(answers, key=lambda each: (numbers[each.step], each.lookup or ""))


def _secrets(case: Case, trace: Trace, digester: SecretDigester) -> Iterator[str]:
    """Where the parts that a digest cannot stand in for hold something secret."""
    for step, records in case.inputs.items():
        if records and trace.step(step).private_mock:
            yield f'The data for "{step}" may come from a saved mock or a pulled record'
        for at in redactor.suspects(records):
            yield from _credentials(digester, records[at], f'The data for "{step}", row {at + 1},')
    yield from _credentials(digester, case.settings, "The run's settings=")
    if any(digester.key(key) != key for key in case.only or []):
        yield "A trace key in only= looks like a credential, or comes from a saved mock"
    retried = [
        {"key": each.key, "record": each.record, "children": [child for _, child in each.children or []]}
        for each in case.retried
    ]
    suspects = set(redactor.suspects(retried))
    exposed = {step.name for step in trace.plan.steps if trace.gets_private_records(step)}
    private_sources = {step.name for step in trace.plan.steps if step.kind == "source" and step.private_mock}
    for at, record in enumerate(case.retried):
        where = f'The retry data for "{record.step}"'
        if record.step in exposed or record.step in private_sources:
            yield f"{where} may come from a saved mock or a pulled record"
        if at in suspects:
            yield from _credentials(digester, retried[at], where)
    for file in case.files:
        yield from _credentials(digester, file.meta, f'The fileMeta of "{file.step}"')
    entries = [{entry.key: entry.value} for entry in case.caches]
    for at in redactor.suspects(entries):
        yield from _credentials(digester, entries[at], f"The lookup cache {case.caches[at].cache}")
    for _, call, _, (result, _, nested) in trace.api_calls:
        yield from _credentials(digester, result, f"The result of {call}()")
        if nested and nested.trace.private_slots and call != "flows.run":
            yield f"The result of {call}() comes from a saved mock"
    suspects = set(redactor.suspects([each.answer for each in case.answers]))
    for at, each in enumerate(case.answers):
        where = f'An answer to "{each.lookup or each.step}"'
        if at in suspects:
            yield from _credentials(digester, each.answer, where)
        for field, value in leaves(each.answer) if each.step in exposed else []:
            if digester.holds_mock_text(value):
                yield f"{where} repeats text from a saved mock in {field}"


def _credentials(digester: SecretDigester, value: Any, where: str) -> Iterator[str]:
    for change in changes(value, digester.value(value)):
        yield f"{where} holds what looks like a credential in {change.field}"

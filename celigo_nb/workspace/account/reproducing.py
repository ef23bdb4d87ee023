"""Sets what a retry made of each pulled record beside what the account said of it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from celigo_nb.display.account import Reproduction, ReproductionRow, Result
from celigo_nb.flows.plan.model import Step
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.account.masking import masking
from celigo_nb.workspace.cases.secrecy import private_mocks
from celigo_nb.workspace.retries.failures import Failure, OpenError, failures_in, step_refs
from celigo_nb.workspace.retries.open_errors import PulledJob
from celigo_nb.workspace.retries.progress import Progress
from celigo_nb.workspace.retries.retry_input import RetryInput

_APPLICATION = "application"
_NOT_SIMULATED = ("connection", "internal", "_hook_ss")
"""How the sources of errors end that arise in the platform's connections, in its own work, or inside NetSuite."""

_PAGE_WAS_SPLIT = "A throw fails a whole page, so the cause may be a record that was not on its page here."

_Verdict = tuple[Result, OpenError | None, str | None]
"""The result, the error that the record met here, and the reason."""


def reproduction_of(trace: Trace, retry_input: RetryInput, job: PulledJob) -> Reproduction:
    """Also notes in `job` which errors reproduced, as only those can be called mended later."""
    rows = list(_with_page_advice([*_retried_rows(trace, retry_input, job)], job))
    for _, failure, asked in retry_input.left_out:
        for error in asked:
            lacking = job.details[error.id].no_record
            why = f"It has no retry data. {lacking}" if lacking else "The flow here does not have this step."
            rows.append(
                ReproductionRow(error.id, failure.step, failure.key, "not retried", error.message, None, None, why)
            )
    edited = [json.loads(each.failure.edited) for each in retry_input.chosen if each.failure.edited]
    private = [*job.private_values(), edited, private_mocks(trace.plan)]
    return Reproduction(sorted(rows, key=lambda row: row.error_id), masking(private))


def _retried_rows(trace: Trace, retry_input: RetryInput, job: PulledJob) -> Iterator[ReproductionRow]:
    progress, steps = Progress(trace), dict(zip(step_refs(trace.plan), trace.plan.steps, strict=True))
    result_at = cache(lambda place: progress.result_at(steps[place]))
    failures: dict[int, list[Failure]] = defaultdict(list)
    for failure in failures_in(trace):
        if failure.record >= 0:
            failures[progress.parent.item(failure.record)].append(failure)
    admitted = iter(progress.admitted())
    for _, pulled, asked in retry_input.in_order:
        record, step = next(admitted, None), steps[pulled.place]
        met = [] if record is None else failures[record]
        here = [error for each in met if each.place == pulled.place for error in each.errors]
        for theirs in asked:
            verdict: _Verdict
            if here:
                verdict = _failed_again(theirs, here, step, job)
            elif record is None or progress.in_flight[record]:
                verdict = "not retried", None, "The retry ended before this record was through."
            elif not result_at(pulled.place).decided[record]:
                verdict = "left out", None, "It is ignored or dropped at this step here: run.why(trace_key) says why."
            else:
                verdict = _passed(theirs, pulled, met, step, job)
            result, ours, why = verdict
            said = theirs.message, ours.message if ours else None, ours.location if ours else None
            yield ReproductionRow(theirs.id, step.name, pulled.key, result, *said, why)


def _with_page_advice(rows: list[ReproductionRow], job: PulledJob) -> Iterator[ReproductionRow]:
    """A record that a hook failed along with its page passes when it is parted from the record at fault."""
    retried = {row.error_id for row in rows}
    partly_retried = {error.batch for error_id, error in job.details.items() if error_id not in retried}
    still_failing = {job.details[row.error_id].batch for row in rows if row.result == "reproduced"}
    doubtful = {"mended": partly_retried, "not reproduced": partly_retried | still_failing}
    for row in rows:
        error = job.details[row.error_id]
        is_doubtful = error.from_hook and error.batch in doubtful.get(row.result, ())
        yield row._replace(why=f"{row.why} {_PAGE_WAS_SPLIT}") if is_doubtful else row


def _failed_again(theirs: OpenError, here: list[OpenError], step: Step, job: PulledJob) -> _Verdict:
    """The same error has the same words or, as the platform words some its own way, arises in the same place."""
    if ours := next((each for each in here if _say_the_same(theirs.message, each.message)), None):
        job.reproduced[theirs.id] = ours.message
        return "reproduced", ours, None
    lacking = _lacking(theirs, step)
    for ours in here:
        same_place = theirs.source in ("", ours.source) and (ours.source != _APPLICATION or theirs.code == ours.code)
        if same_place and not lacking and job.reproduced.setdefault(theirs.id, ours.message) == ours.message:
            return "reproduced", ours, "It fails in the same place, in other words."
    return "fails differently", here[0], f"It fails at {here[0].stage} here. {lacking or ''}".strip()


def _say_the_same(first: str, second: str) -> bool:
    """The platform often puts words of its own round a script's message or an application's."""
    shorter, longer = sorted((first.strip().lower(), second.strip().lower()), key=len)
    return bool(shorter) and shorter in longer


def _passed(theirs: OpenError, pulled: Failure, later: list[Failure], step: Step, job: PulledJob) -> _Verdict:
    ours = later[0].errors[0] if later else None
    then = f' It then fails at "{later[0].step}".' if later else ""
    lacking = _lacking(theirs, step)
    if theirs.id in job.reproduced and not (lacking and theirs.source == _APPLICATION):
        how = "It passes this step as you edited it." if pulled.edited else "It passes this step now."
        return "fails later" if later else "mended", ours, how + then
    changed = "It passes this step here. The flow, a script, a setting or the data may have changed since it failed."
    return "not reproduced", ours, (lacking or changed) + then


def _lacking(theirs: OpenError, step: Step) -> str | None:
    """What the account had when the error arose, and this retry has not."""
    name = json.dumps(step.name, ensure_ascii=False)
    if theirs.source.endswith(_NOT_SIMULATED):
        return f'Errors from "{theirs.source}" arise outside the flow\'s rules and scripts, and are not simulated.'
    if step.kind == "source":
        return "The source itself failed, and a retry reads no source." if theirs.source == _APPLICATION else None
    needs_answer = step.answer != "binding" and not _precedes_the_call(theirs, step)
    if step.kind == "import" and needs_answer:
        cause = "The destination refused it" if theirs.source == _APPLICATION else "It may depend on the destination"
        return f"{cause}, and nothing here answers as that does. Give a responder: responses={{{name}: ...}}."
    unbound = [step.name] * (step.kind == "lookup" and needs_answer) + step.unbound_lookups
    if unbound and not _precedes(theirs, step, "lookups", "mapping"):
        names = ", ".join(f"{json.dumps(each, ensure_ascii=False)}: ..." for each in unbound)
        return f"It may depend on what a lookup finds. Bind it: data={{{names}}}."
    return None


def _precedes_the_call(error: OpenError, step: Step) -> bool:
    # A mapping's live lookup fails under a source that no stage has.
    return _precedes(error, step, "submit", "read") or (error.source == "lookup" and step.kind == "import")


def _precedes(error: OpenError, step: Step, *names: str) -> bool:
    """Whether errors of its source arise before the first of these stages."""
    end = next((at for at, stage in enumerate(step.stages) if stage.name in names), 0)
    return error.source != _APPLICATION and any(stage.error_source == error.source for stage in step.stages[:end])

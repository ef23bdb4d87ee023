"""Where a replay departs from what its case expects."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import dump_json
from celigo_nb.flows.plan.model import Plan
from celigo_nb.redactor import redactor
from celigo_nb.trace.calls import Question
from celigo_nb.trace.changes import ABSENT, field_path
from celigo_nb.trace.comparison import NOT_REACHED, Identity
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.cases.file import Case, RecordResult
from celigo_nb.workspace.cases.outcomes import CaseResults, Found
from celigo_nb.workspace.cases.secrecy import digest, is_digest, leaves

_HIDDEN = "(not shown)"


class Mismatch(NamedTuple):
    """In words that are safe to print."""

    key: str
    """Empty for the run as a whole."""
    step: str
    field: str
    expected: str
    got: str
    error: str = ""
    """The record's errors in the replay that the case does not expect, each with its script line."""


@collector_paused()
def mismatches(case: Case, trace: Trace, unanswered: list[Question]) -> list[Mismatch]:
    """Records first, since they explain the totals."""
    got = CaseResults(trace)
    found = []
    for step, lookup, key, *_ in unanswered:
        field = f"answer of {lookup}" if lookup else "answer"
        found.append(Mismatch(_plain(got.digester.key(key)), step.name, field, "no request", "no recorded answer"))
    found += _records(case, got, trace.plan)
    if case.expected.status != trace.status:
        found.append(Mismatch("", "", "status", case.expected.status, trace.status))
    for name in case.expected.counts | got.counts:
        before, after = case.expected.counts.get(name, {}), got.counts.get(name, {})
        for count in before | after:
            if (was := before.get(count, 0)) != (now := after.get(count, 0)):
                found.append(Mismatch("", name, f"counts.{count}", f"{was:,}", f"{now:,}"))
    return found


def _records(case: Case, got: CaseResults, plan: Plan) -> Iterator[Mismatch]:
    # Results are first compared as text, which is far quicker, and in which true is not 1.
    if dump_json(case.expected.records) == dump_json([result for result, _ in got.results]):
        return
    expected: dict[Identity, dict[str, RecordResult]] = {}
    for result in case.expected.records:
        expected.setdefault(Identity(result.key, result.kind, result.repeat), {})[result.step] = result
    actual: dict[Identity, dict[str, Found]] = {}
    keys = {key for key, _, _ in expected}
    new_keys = got.digester.keys(result.key for result, _ in got.results if result.key not in keys)
    for result, errors in got.results:
        key = result.key if result.key in keys else digest(result.key)
        key = key if key in keys else new_keys[result.key]
        actual.setdefault(Identity(key, result.kind, result.repeat), {})[result.step] = result, errors
    unlike: list[tuple[Identity, RecordResult, Found]] = []
    for record in dict.fromkeys([*expected, *actual]):
        before, after = expected.get(record, {}), actual.get(record, {})
        for step in dict.fromkeys([*before, *after]):
            unreached = RecordResult(key=record.key, step=step, outcome=NOT_REACHED)
            was, found = before.get(step, unreached), after.get(step, (unreached, []))
            if dump_json(was) != dump_json(found[0]):
                unlike.append((record, was, found))
    for (record, was, (now, errors)), shown in zip(unlike, got.digested([each[2] for each in unlike]), strict=True):
        beside = _new_errors(was, now, shown, errors, plan)
        for row in _at_step(was, now, shown):
            yield Mismatch(_plain(record.key) + record.qualifier, was.step, *row, beside)
            beside = ""


def _at_step(was: RecordResult, now: RecordResult, shown: RecordResult) -> Iterator[tuple[str, str, str]]:
    """`shown` is `now` with its secrets digested."""
    same_outcome = was.outcome == now.outcome
    if not same_outcome:
        yield "outcome", was.outcome, now.outcome
    if was.branch != now.branch and NOT_REACHED not in (was.outcome, now.outcome):
        yield "branch", was.branch or "no branch", now.branch or "no branch"
    # Another outcome has said already why one side sent nothing, or has other errors.
    if same_outcome or (was.sent and now.sent):
        yield from _in_lists("sent", was.sent, now.sent, shown.sent)
    if same_outcome:
        yield from _in_lists("error", was.errors, now.errors, shown.errors)


def _in_lists(field: str, was: list[Any], now: list[Any], shown: list[Any]) -> Iterator[tuple[str, str, str]]:
    if max(len(was), len(now)) == 1:
        return _in_values(field, *(each[0] if each else ABSENT for each in (was, now, shown)))
    return _in_values(field, was, now, shown)


def _in_values(field: str, was: Any, now: Any, shown: Any) -> Iterator[tuple[str, str, str]]:
    if isinstance(was, dict | list) and type(was) is type(now):
        old, new = _members(was), _members(now)
        members = {} if is_digest(shown) else _members(shown)
        for name in old | new:
            if name in old and name in new and dump_json(old[name]) == dump_json(new[name]):
                continue
            if not is_digest(shown):
                inner, path = members.get(name, ABSENT), field_path(field, name)
            else:
                # The names of a private record's fields may be data too.
                inner, path = shown if name in new else ABSENT, field_path(field, name if name in old else _HIDDEN)
            yield from _in_values(path, old.get(name, ABSENT), new.get(name, ABSENT), inner)
    elif not _same(was, now):
        yield field, _json(was), _json(shown)


def _members(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else dict(enumerate(value))


def _same(was: Any, now: Any) -> bool:
    """As in JSON, true is not 1."""
    if was == now:
        return isinstance(was, bool) == isinstance(now, bool)
    return now is not ABSENT and is_digest(was) and was == digest(now)


def _new_errors(
    was: RecordResult, now: RecordResult, shown: RecordResult, errors: list[dict[str, Any]], plan: Plan
) -> str:
    lines = []
    for text, digested, error in zip(now.errors, shown.errors, errors, strict=True):
        if not any(_same(each, text) for each in was.errors):
            location = error.get("location")
            source = redactor.text(plan.source_line(location) or "")
            lines += [_plain(digested), *([f"at {location}  {source}".rstrip()] if location else [])]
    return "\n".join(lines)


def _plain(text: str) -> str:
    return _HIDDEN if is_digest(text) else text


def _json(value: Any) -> str:
    if value is ABSENT:
        return "absent"
    return _HIDDEN if any(is_digest(each) for _, each in leaves(value)) else json.dumps(value, ensure_ascii=False)

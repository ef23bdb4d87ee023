"""Why a record met its fate, in plain words. Rules are put to the engine again, part by part."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from celigo_nb.flows.plan.model import (
    FanOut,
    Filter,
    ForeignScript,
    PostMap,
    PostSubmit,
    Rejoin,
    ResponseTransform,
    Route,
    Rules,
    Stage,
    Submit,
    script_of,
)
from celigo_nb.trace.key_search import ids_led_to, ids_with_key
from celigo_nb.trace.probes import Evaluated, Prober, evaluate
from celigo_nb.trace.rule_words import Explanation, part_key, parts_of, value_words
from celigo_nb.trace.trace import Trace
from celigo_nb.trace.way import Stop, messages_of, outcome_at, stops_of

_MAX_VALUES = 6
# Each verb as a sentence starts with it, and as it follows "A child" or "A result".
_VERBS = {
    "passed": ("Passed", "passed"),
    "sent": ("Sent", "was sent"),
    "failed": ("Failed", "failed"),
    "ignored": ("Ignored", "was ignored"),
    "dropped": ("Dropped", "was dropped"),
    "unknown": ("Lost sight of", "was lost sight of"),
    "grouped": ("Became", "became"),
}
_ANSWERERS = {"binding": "your function", "mock": "its saved mock", "placeholder": "the placeholder"}
_UNREPEATABLE = "its rule gives another answer now, so it depends on more than the record and the settings"


class Line(NamedTuple):
    text: str
    slot: int
    is_detail: bool = False


@dataclass
class Story:
    title: str
    lines: list[Line] = field(default_factory=list)


@dataclass
class _Visit:
    """One record at one stage. At a router, all of its copies."""

    stop: Stop
    branches: list[int]
    verdict: dict[str, Any]
    """One that the record got at this stage, or nothing."""
    values: dict[str, Evaluated] = field(default_factory=dict)
    """Of every part of the stage's rules."""
    review: Stop | None = None
    """The same record at the `postSubmit` that was shown this stage's outcome."""


def stories(trace: Trace, prober: Prober, key: str) -> list[Story]:
    """One for each record that has the key, for each group or child that it leads to, and for each automatic retry."""
    records = _records(trace, prober, ids_with_key(trace, key))
    told = _stories(trace, records, "")
    for attempt, retry in enumerate(trace.retries, 1):
        # A retry knows a record by the key of its error, which may be that of its group.
        failed = {visit.stop.key for visits in records for visit in visits if visit.stop.outcome == "failed"}
        ids = ids_led_to(retry, key) or {each for other in failed for each in ids_led_to(retry, other)}
        if not ids:
            break
        records = _records(retry, prober, ids)
        told += _stories(retry, records, f", in automatic retry {attempt}")
    return told


def _stories(trace: Trace, records: list[list[_Visit]], suffix: str) -> list[Story]:
    firsts = [visits[0].stop for visits in records]
    read = [stop.number for stop in firsts if stop.step.kind == "source" and stop.stage.name == "read"]
    places = {number: f" ({at} of {len(read)})" for at, number in enumerate(read, 1) if len(read) > 1}
    told = []
    for first, visits in zip(firsts, records, strict=True):
        key = visits[-1].stop.key
        if first.stage.name == "group":
            title = "Its group"
        elif first.stage.name == "traceKey" and first.step.kind != "source":
            title = f"Its child {key}"
        else:
            title = f"Record {key}{places.get(first.number, '')}"
        told.append(Story(title + suffix, [line for visit in visits for line in _lines(trace, visit)]))
    return [story for story in told if story.lines] or told


def _records(trace: Trace, prober: Prober, ids: set[int]) -> list[list[_Visit]]:
    """The visits of each of these records."""
    parts = trace.outline.parts_holding(list(ids))
    owners = {part: trace.segments[part].events()["id"] for part in parts}
    verdicts = {(x["slot"], x["id"]): x for part in parts for x in trace.segments[part].details("verdicts")}
    records: dict[int, list[_Visit]] = defaultdict(list)
    by_event: dict[int | None, _Visit] = {}
    for stop in stops_of(trace, ids):
        owner = int(owners[stop.part][stop.position])
        if stop.branch is not None and stop.before is None:
            records[owner][-1].branches.append(stop.branch)
            continue
        visit = _Visit(stop, [] if stop.branch is None else [stop.branch], verdicts.get((stop.stage.slot, owner), {}))
        records[owner].append(visit)
        # Only an accepted response is transformed, and `postSubmit` then follows from the transform.
        earlier = by_event.get(stop.previous)
        by_event[stop.number] = earlier if earlier and isinstance(stop.stage, ResponseTransform) else visit
        if earlier and isinstance(stop.stage, PostSubmit):
            earlier.review = stop
            if (own := earlier.stop).outcome in ("failed", "ignored"):
                # The verdict's own words, to compare with what the hook was shown.
                earlier.stop = own._replace(messages=outcome_at(trace, own.part, own.position)[1])
    _evaluate_rules(trace, prober, [visit for visits in records.values() for visit in visits])
    return list(records.values())


def _rules_of(stage: Stage) -> list[Rules]:
    if isinstance(stage, Route):
        return [each.rules for each in stage.branches if each.rules]
    return [stage.rules] if isinstance(stage, Filter) and stage.rules else []


def _was_evaluated(stop: Stop) -> bool:
    """False for a record that was waiting when the run ended, or on which the engine ran out of time."""
    return not stop.messages or not stop.messages[0].startswith(("in flight", "script_error"))


def _evaluate_rules(trace: Trace, prober: Prober, visits: list[_Visit]) -> None:
    by_slot: dict[int, list[_Visit]] = defaultdict(list)
    for visit in visits:
        if _rules_of(visit.stop.stage) and _was_evaluated(visit.stop):
            by_slot[visit.stop.stage.slot].append(visit)
    for slot, here in by_slot.items():
        step, stage = trace.slots[slot]
        parts = {part_key(part): part for rules in _rules_of(stage) for part in parts_of(rules.rules)}
        rows = [visit.stop.before or b"null" for visit in here]
        for visit, values in zip(here, evaluate(prober, trace.plan, step, list(parts.values()), rows), strict=True):
            visit.values = dict(zip(parts, values, strict=False))


def _lines(trace: Trace, visit: _Visit) -> Iterator[Line]:
    stage = visit.stop.stage
    if isinstance(stage, Route):
        yield Line(_routing(trace, stage, visit), stage.slot)
        yield from (Line(text, stage.slot, is_detail=True) for text in _branches(stage, visit))
    elif text := _sentence(trace, visit):
        yield Line(text, stage.slot)


def _opening(stop: Stop, verb: str) -> str:
    """The verb, with its subject where a child or a lookup's result stands in for the record."""
    bounds = [stage.slot for stage in stop.step.stages if isinstance(stage, FanOut | Rejoin)]
    alone, after_subject = _VERBS[verb]
    if stop.stage.slot in stop.step.result_slots:
        return f"A result {after_subject}"
    return f"A child {after_subject}" if bounds and bounds[0] < stop.stage.slot < bounds[-1] else alone


def _sentence(trace: Trace, visit: _Visit) -> str | None:
    stop = visit.stop
    step, stage, outcome = stop.step, stop.stage, stop.outcome
    if isinstance(stage, Filter) and stage.rules and outcome in ("passed", "ignored"):
        because = _because(stage.rules, visit, outcome == "passed", _owner(stop))
        if outcome == "passed":
            return f"{_opening(stop, outcome)} {_owner(stop)}: {because}."
        return f"{_opening(stop, outcome)} at {step.name}: {because}.{' It skipped only this step.' * stage.skips_step}"
    if isinstance(stage, Submit) and stop.was_sent and outcome != "dropped":
        return _submission(stage, visit)
    if isinstance(stage, ResponseTransform) and outcome == "passed" and stop.before != stop.after:
        return f"{_owner(stop)} changed the body of the response."
    if isinstance(stage, ForeignScript) and outcome == "passed":
        return f"Written to the output of {step.name}."
    if outcome == "grouped":
        return f"{_opening(stop, outcome)} a row of a group at {step.name}."
    if outcome == "no children":
        return f"Had no children for {step.name}."
    if outcome == "no results":
        return f"{step.name} found nothing for {'a child' if _opening(stop, 'sent') != 'Sent' else 'it'}."
    return _loss(trace, visit) if outcome in ("failed", "ignored", "dropped", "unknown") else None


def _owner(stop: Stop) -> str:
    return f"{stop.step.name}'s {stop.stage.name}"


def _listed(messages: list[str]) -> str:
    return "; ".join(messages).rstrip(".") or "no reason was recorded"


def _errors_shown_to(review: Stop) -> list[str]:
    """The errors in the response that `postSubmit` was given."""
    errors = json.loads(review.before or b"{}").get("errors")
    return messages_of({"errors": errors}) if errors and isinstance(errors, list) else []


def _loss(trace: Trace, visit: _Visit) -> str:
    """A record that a stage failed, ignored or dropped, in the stage's own words before any hook changed them."""
    stop = visit.stop
    original, reviser = stop.messages, ""
    if "original" in visit.verdict:
        original, reviser = messages_of({"errors": visit.verdict["original"]}), "preSavePage"
    elif visit.review and (shown := _errors_shown_to(visit.review)):
        original, reviser = shown, "postSubmit"
    revised = original != stop.messages
    said = f"{_opening(stop, 'failed' if revised else stop.outcome)} at {_owner(stop)}: {_listed(original)}."
    if _was_evaluated(stop) or stop.outcome == "failed":
        said += _script_saw(trace, stop)
    rules = stop.stage.rules if isinstance(stop.stage, Filter) and visit.values else None
    if rules and (dates := Explanation(rules.rules, visit.values).bad_dates):
        said += f" Here {dates}."
    if "alone" in visit.verdict:
        said += " A throw fails the whole page, so another record may be the cause: run.diagnose() looks for it."
    if revised and stop.outcome == "failed":
        said += f" After {reviser}, the error reads: {_listed(stop.messages)}."
    elif revised:
        said += f" {reviser} cleared the error. It was never sent, so it counts as ignored."
    return said


def _submission(stage: Submit, visit: _Visit) -> str:
    """What the destination answered, and then what `postSubmit` made of that."""
    stop, review, answerer = visit.stop, visit.review, _ANSWERERS[stage.answer]
    sent = f"{_opening(stop, 'sent')} by {stop.step.name}"
    response = json.loads(review.before or b"{}") if review else {}
    errors = _errors_shown_to(review) if review else stop.messages if stop.outcome == "failed" else []
    succeeded = stop.outcome == "passed" and (review is None or review.outcome == "passed")
    if not errors:
        if stop.outcome != "ignored" and response.get("ignored") is not True:
            return f"{sent}, and accepted by {answerer}."
        overruled = " postSubmit made it count as a success." * succeeded
        return f"{sent}, and ignored: the response from {answerer} says so.{overruled}"
    raised = stage.answer == "binding" and errors[0].startswith("responder_error")
    if stop.outcome == "failed":
        said = f"{_opening(stop, 'failed')} at {_owner(stop)}: {_listed(errors)}."
        said += f" Calling {answerer} raised that exception." if raised else f" That was the answer of {answerer}."
        return said + f" After postSubmit, the error reads: {_listed(stop.messages)}." * (errors != stop.messages)
    status = f" with status {response['statusCode']}" if "statusCode" in response else ""
    refusal = f"calling {answerer} raised an exception" if raised else f"refused by {answerer}{status}"
    success = ", so it counts as a success" * succeeded
    return f"{sent}, and {refusal}: {_listed(errors)}. postSubmit cleared the error{success}."


def _because(rules: Rules, visit: _Visit, held: bool | None, needer: str) -> str:
    """`held` is what the run decided, or None if the rule failed the record."""
    if not visit.values:
        return "its rule ran out of time when it was tried again"
    explanation = Explanation(rules.rules, visit.values)
    return explanation.words(needer) if explanation.holds == held else _UNREPEATABLE


def _script_saw(trace: Trace, stop: Stop) -> str:
    """The function, and the values that the stage's input has for the names that the function mentions."""
    if (call := script_of(stop.stage)) is None:
        return ""
    given = json.loads(stop.before or b"null")
    names = [name for name in trace.plan.names_read_by(call) if isinstance(given, dict) and name in given]
    whose = "the response's " if isinstance(stop.stage, PostSubmit | ResponseTransform) else ""
    whose = "the mapped record's " if isinstance(stop.stage, PostMap) else whose
    values = " and ".join(value_words(whose + name, given[name]) for name in names[:_MAX_VALUES])
    return f" The function is {trace.plan.scripts[call.script].name}.{call.function}{values and f', and {values}'}."


def _routing(trace: Trace, route: Route, visit: _Visit) -> str:
    stop = visit.stop
    names = [
        route.branches[number].name + ", which discards it" * (route.branches[number].next is None)
        for number in visit.branches
    ]
    if names:
        headline = f"At {stop.step.name} it went down {' and '.join(names)}."
    elif stop.outcome == "dropped" and _was_evaluated(stop):
        headline = f"Dropped at {stop.step.name}: no branch took it, and the platform counts nothing for that."
    else:
        cause = _listed(stop.messages).partition("; record=")[0].rstrip(".")
        headline = f"{_opening(stop, stop.outcome)} at {stop.step.name}: {cause}."
    return headline + _script_saw(trace, stop) * (_was_evaluated(stop) or stop.outcome == "failed")


def _branches(route: Route, visit: _Visit) -> Iterator[str]:
    """A line for each branch of a router that goes by rules."""
    if route.script or not _rules_of(route) or not _was_evaluated(visit.stop):
        return
    failed, skipped = visit.stop.outcome == "failed", ""
    for number, branch in enumerate(route.branches):
        matched: bool | None = number in visit.branches
        if skipped:
            yield f"{branch.name} was not tried, because {skipped}."
            continue
        # A failed record took no branch, so only the engine's second answer says which rule was to blame.
        if failed:
            matched = Explanation(branch.rules.rules, visit.values).holds if branch.rules and visit.values else True
        because = _because(branch.rules, visit, matched, "it") if branch.rules else "it has no filter"
        if matched is None:
            skipped = "the record had failed"
            yield f"{branch.name}: {because}."
            continue
        if matched and not route.all_matching:
            skipped = "the first match wins"
        yield f"{branch.name} {'matched' if matched else 'did not match'}: {because}."

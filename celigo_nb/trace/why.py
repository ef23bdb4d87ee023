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
from celigo_nb.flows.reasons import IN_FLIGHT
from celigo_nb.trace.key_search import ids_led_to, ids_with_key
from celigo_nb.trace.probes import PlanRunner, RuleValue, evaluate
from celigo_nb.trace.record_path import Visit, messages_of, outcome_at, visits_of
from celigo_nb.trace.rule_words import RuleExplanation, part_key, parts_of, value_words
from celigo_nb.trace.trace import Trace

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
class Explanation:
    title: str
    lines: list[Line] = field(default_factory=list)


@dataclass
class _Decision:
    """One record at one stage. At a router, all of its copies."""

    visit: Visit
    branches: list[int]
    verdict: dict[str, Any]
    """One that the record got at this stage, or nothing."""
    values: dict[str, RuleValue] = field(default_factory=dict)
    """Of every part of the stage's rules."""
    review: Visit | None = None
    """The same record at the `postSubmit` that was shown this stage's outcome."""


def explain(trace: Trace, run_plan: PlanRunner, key: str) -> list[Explanation]:
    """One for each record that has the key, for each group or child that it leads to, and for each automatic retry."""
    records = _records(trace, run_plan, ids_with_key(trace, key))
    told = _explanations(trace, records, "")
    for attempt, retry in enumerate(trace.retries, 1):
        # A retry knows a record by the key of its error, which may be that of its group.
        failed = {
            decision.visit.key for decisions in records for decision in decisions if decision.visit.outcome == "failed"
        }
        ids = ids_led_to(retry, key) or {each for other in failed for each in ids_led_to(retry, other)}
        if not ids:
            break
        records = _records(retry, run_plan, ids)
        told += _explanations(retry, records, f", in automatic retry {attempt}")
    return told


def _explanations(trace: Trace, records: list[list[_Decision]], suffix: str) -> list[Explanation]:
    firsts = [decisions[0].visit for decisions in records]
    read = [visit.number for visit in firsts if visit.step.kind == "source" and visit.stage.name == "read"]
    places = {number: f" ({at} of {len(read)})" for at, number in enumerate(read, 1) if len(read) > 1}
    told = []
    for first, decisions in zip(firsts, records, strict=True):
        key = decisions[-1].visit.key
        if first.stage.name == "group":
            title = "Its group"
        elif first.stage.name == "traceKey" and first.step.kind != "source":
            title = f"Its child {key}"
        else:
            title = f"Record {key}{places.get(first.number, '')}"
        told.append(Explanation(title + suffix, [line for decision in decisions for line in _lines(trace, decision)]))
    return [each for each in told if each.lines] or told


def _records(trace: Trace, run_plan: PlanRunner, ids: set[int]) -> list[list[_Decision]]:
    """The decisions of each of these records."""
    parts = trace.segment_index.parts_holding(list(ids))
    owners = {part: trace.segments[part].events()["id"] for part in parts}
    verdicts = {(x["slot"], x["id"]): x for part in parts for x in trace.segments[part].details("verdicts")}
    records: dict[int, list[_Decision]] = defaultdict(list)
    by_event: dict[int | None, _Decision] = {}
    for visit in visits_of(trace, ids):
        owner = int(owners[visit.part][visit.position])
        if visit.branch is not None and visit.before is None:
            records[owner][-1].branches.append(visit.branch)
            continue
        decision = _Decision(
            visit, [] if visit.branch is None else [visit.branch], verdicts.get((visit.stage.slot, owner), {})
        )
        records[owner].append(decision)
        # Only an accepted response is transformed, and `postSubmit` then follows from the transform.
        earlier = by_event.get(visit.previous)
        by_event[visit.number] = earlier if earlier and isinstance(visit.stage, ResponseTransform) else decision
        if earlier and isinstance(visit.stage, PostSubmit):
            earlier.review = visit
            if (own := earlier.visit).outcome in ("failed", "ignored"):
                # The verdict's own words, to compare with what the hook was shown.
                earlier.visit = own._replace(messages=outcome_at(trace, own.part, own.position)[1])
    _evaluate_rules(trace, run_plan, [decision for decisions in records.values() for decision in decisions])
    return list(records.values())


def _rules_of(stage: Stage) -> list[Rules]:
    if isinstance(stage, Route):
        return [each.rules for each in stage.branches if each.rules]
    return [stage.rules] if isinstance(stage, Filter) and stage.rules else []


def _was_evaluated(visit: Visit) -> bool:
    """False for a record that was waiting when the run ended, or on which the engine ran out of time."""
    verdict = visit.verdict or {}
    codes = [error["code"] for error in verdict.get("errors", [])]
    return verdict.get("reason") not in IN_FLIGHT and codes[:1] != ["script_error"]


def _evaluate_rules(trace: Trace, run_plan: PlanRunner, decisions: list[_Decision]) -> None:
    by_slot: dict[int, list[_Decision]] = defaultdict(list)
    for decision in decisions:
        if _rules_of(decision.visit.stage) and _was_evaluated(decision.visit):
            by_slot[decision.visit.stage.slot].append(decision)
    for slot, here in by_slot.items():
        step, stage = trace.slots[slot]
        parts = {part_key(part): part for rules in _rules_of(stage) for part in parts_of(rules.rules)}
        rows = [decision.visit.before or b"null" for decision in here]
        for decision, values in zip(
            here, evaluate(run_plan, trace.plan, step, list(parts.values()), rows), strict=True
        ):
            decision.values = dict(zip(parts, values, strict=False))


def _lines(trace: Trace, decision: _Decision) -> Iterator[Line]:
    stage = decision.visit.stage
    if isinstance(stage, Route):
        yield Line(_routing(trace, stage, decision), stage.slot)
        yield from (Line(text, stage.slot, is_detail=True) for text in _branches(stage, decision))
    elif text := _sentence(trace, decision):
        yield Line(text, stage.slot)


def _opening(visit: Visit, verb: str) -> str:
    """The verb, with its subject where a child or a lookup's result stands in for the record."""
    bounds = [stage.slot for stage in visit.step.stages if isinstance(stage, FanOut | Rejoin)]
    alone, after_subject = _VERBS[verb]
    if visit.stage.slot in visit.step.result_slots:
        return f"A result {after_subject}"
    return f"A child {after_subject}" if bounds and bounds[0] < visit.stage.slot < bounds[-1] else alone


def _sentence(trace: Trace, decision: _Decision) -> str | None:
    visit = decision.visit
    step, stage, outcome = visit.step, visit.stage, visit.outcome
    if isinstance(stage, Filter) and stage.rules and outcome in ("passed", "ignored"):
        because = _because(stage.rules, decision, outcome == "passed", _owner(visit))
        if outcome == "passed":
            return f"{_opening(visit, outcome)} {_owner(visit)}: {because}."
        return (
            f"{_opening(visit, outcome)} at {step.name}: {because}.{' It skipped only this step.' * stage.skips_step}"
        )
    if isinstance(stage, Submit) and visit.was_sent and outcome != "dropped":
        return _submission(stage, decision)
    if isinstance(stage, ResponseTransform) and outcome == "passed" and visit.before != visit.after:
        return f"{_owner(visit)} changed the body of the response."
    if isinstance(stage, ForeignScript) and outcome == "passed":
        return f"Written to the output of {step.name}."
    if outcome == "grouped":
        return f"{_opening(visit, outcome)} a row of a group at {step.name}."
    if outcome == "no children":
        return f"Had no children for {step.name}."
    if outcome == "no results":
        return f"{step.name} found nothing for {'a child' if _opening(visit, 'sent') != 'Sent' else 'it'}."
    return _loss(trace, decision) if outcome in ("failed", "ignored", "dropped", "unknown") else None


def _owner(visit: Visit) -> str:
    return f"{visit.step.name}'s {visit.stage.name}"


def _listed(messages: list[str]) -> str:
    return "; ".join(messages).rstrip(".") or "no reason was recorded"


def _errors_shown_to(review: Visit) -> list[str]:
    """The errors in the response that `postSubmit` was given."""
    errors = json.loads(review.before or b"{}").get("errors")
    return messages_of({"errors": errors}) if errors and isinstance(errors, list) else []


def _loss(trace: Trace, decision: _Decision) -> str:
    """A record that a stage failed, ignored or dropped, in the stage's own words before any hook changed them."""
    visit = decision.visit
    original, reviser = visit.messages, ""
    if "original" in decision.verdict:
        original, reviser = messages_of({"errors": decision.verdict["original"]}), "preSavePage"
    elif decision.review and (shown := _errors_shown_to(decision.review)):
        original, reviser = shown, "postSubmit"
    revised = original != visit.messages
    said = f"{_opening(visit, 'failed' if revised else visit.outcome)} at {_owner(visit)}: {_listed(original)}."
    if _was_evaluated(visit) or visit.outcome == "failed":
        said += _script_saw(trace, visit)
    rules = visit.stage.rules if isinstance(visit.stage, Filter) and decision.values else None
    if rules and (dates := RuleExplanation(rules.rules, decision.values).bad_dates):
        said += f" Here {dates}."
    if "alone" in decision.verdict:
        said += " A throw fails the whole page, so another record may be the cause: run.diagnose() looks for it."
    if revised and visit.outcome == "failed":
        said += f" After {reviser}, the error reads: {_listed(visit.messages)}."
    elif revised:
        said += f" {reviser} cleared the error. It was never sent, so it counts as ignored."
    return said


def _submission(stage: Submit, decision: _Decision) -> str:
    """What the destination answered, and then what `postSubmit` made of that."""
    visit, review, answerer = decision.visit, decision.review, _ANSWERERS[stage.answer]
    sent = f"{_opening(visit, 'sent')} by {visit.step.name}"
    response = json.loads(review.before or b"{}") if review else {}
    errors = _errors_shown_to(review) if review else visit.messages if visit.outcome == "failed" else []
    succeeded = visit.outcome == "passed" and (review is None or review.outcome == "passed")
    if not errors:
        if visit.outcome != "ignored" and response.get("ignored") is not True:
            return f"{sent}, and accepted by {answerer}."
        overruled = " postSubmit made it count as a success." * succeeded
        return f"{sent}, and ignored: the response from {answerer} says so.{overruled}"
    raised = stage.answer == "binding" and errors[0].startswith("responder_error")
    if visit.outcome == "failed":
        said = f"{_opening(visit, 'failed')} at {_owner(visit)}: {_listed(errors)}."
        said += f" Calling {answerer} raised that exception." if raised else f" That was the answer of {answerer}."
        return said + f" After postSubmit, the error reads: {_listed(visit.messages)}." * (errors != visit.messages)
    status = f" with status {response['statusCode']}" if "statusCode" in response else ""
    refusal = f"calling {answerer} raised an exception" if raised else f"refused by {answerer}{status}"
    success = ", so it counts as a success" * succeeded
    return f"{sent}, and {refusal}: {_listed(errors)}. postSubmit cleared the error{success}."


def _because(rules: Rules, decision: _Decision, held: bool | None, needer: str) -> str:
    """`held` is what the run decided, or None if the rule failed the record."""
    if not decision.values:
        return "its rule ran out of time when it was tried again"
    explanation = RuleExplanation(rules.rules, decision.values)
    return explanation.words(needer) if explanation.holds == held else _UNREPEATABLE


def _script_saw(trace: Trace, visit: Visit) -> str:
    """The function, and the values that the stage's input has for the names that the function mentions."""
    if (call := script_of(visit.stage)) is None:
        return ""
    given = json.loads(visit.before or b"null")
    names = [name for name in trace.plan.names_read_by(call) if isinstance(given, dict) and name in given]
    whose = "the response's " if isinstance(visit.stage, PostSubmit | ResponseTransform) else ""
    whose = "the mapped record's " if isinstance(visit.stage, PostMap) else whose
    values = " and ".join(value_words(whose + name, given[name]) for name in names[:_MAX_VALUES])
    return f" The function is {trace.plan.scripts[call.script].name}.{call.function}{values and f', and {values}'}."


def _routing(trace: Trace, route: Route, decision: _Decision) -> str:
    visit = decision.visit
    names = [
        route.branches[number].name + ", which discards it" * (route.branches[number].next is None)
        for number in decision.branches
    ]
    if names:
        headline = f"At {visit.step.name} it went down {' and '.join(names)}."
    elif visit.outcome == "dropped" and _was_evaluated(visit):
        headline = f"Dropped at {visit.step.name}: no branch took it, and the platform counts nothing for that."
    else:
        cause = _listed(visit.messages).partition("; record=")[0].rstrip(".")
        headline = f"{_opening(visit, visit.outcome)} at {visit.step.name}: {cause}."
    return headline + _script_saw(trace, visit) * (_was_evaluated(visit) or visit.outcome == "failed")


def _branches(route: Route, decision: _Decision) -> Iterator[str]:
    """A line for each branch of a router that goes by rules."""
    if route.script or not _rules_of(route) or not _was_evaluated(decision.visit):
        return
    failed, skipped = decision.visit.outcome == "failed", ""
    for number, branch in enumerate(route.branches):
        matched: bool | None = number in decision.branches
        if skipped:
            yield f"{branch.name} was not tried, because {skipped}."
            continue
        # A failed record took no branch, so only the engine's second answer says which rule was to blame.
        if failed:
            matched = (
                RuleExplanation(branch.rules.rules, decision.values).holds if branch.rules and decision.values else True
            )
        because = _because(branch.rules, decision, matched, "it") if branch.rules else "it has no filter"
        if matched is None:
            skipped = "the record had failed"
            yield f"{branch.name}: {because}."
            continue
        if matched and not route.all_matching:
            skipped = "the first match wins"
        yield f"{branch.name} {'matched' if matched else 'did not match'}: {because}."

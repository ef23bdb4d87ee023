"""Explains in plain words what became of a record. Its rules are put to the engine again, part by part."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from celigo_nb.collector import collector_paused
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
    has_stand_in,
    script_of,
)
from celigo_nb.flows.reasons import IN_FLIGHT
from celigo_nb.trace.key_search import ids_with_key
from celigo_nb.trace.probes import PlanRunner, RuleValue, evaluate
from celigo_nb.trace.record_path import Visit, messages_of, record_path
from celigo_nb.trace.rule_words import RuleExplanation, part_key, parts_of, value_words
from celigo_nb.trace.search_words import search_sentences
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


class Explanation(NamedTuple):
    """What became of one record."""

    title: str
    lines: list[Line]


@dataclass
class _Decision:
    """A visit, with what explains it. At a router it stands for all of the record's copies."""

    visit: Visit
    branches: list[int]
    values: dict[str, RuleValue] = field(default_factory=dict)
    """Of every part of the stage's rules."""


@collector_paused()
def explain(trace: Trace, run_plan: PlanRunner, key: str) -> list[Explanation]:
    """One for each record that has the key, for each group or child that it leads to, and for each automatic retry."""
    path = record_path(trace, key, ids_with_key(trace, key))
    visits = sorted(path.all_visits(), key=lambda visit: (visit.attempt, visit.number))
    explanations = []
    for attempt, own in groupby(visits, lambda visit: visit.attempt):
        explanations += _explain_attempt([trace, *trace.retries][attempt], run_plan, list(own))
    return explanations


def _explain_attempt(trace: Trace, run_plan: PlanRunner, visits: list[Visit]) -> list[Explanation]:
    records: dict[int, list[_Decision]] = defaultdict(list)
    for visit in visits:
        if visit.branch is not None and visit.before is None:
            records[visit.record_id][-1].branches.append(visit.branch)
        else:
            records[visit.record_id].append(_Decision(visit, [] if visit.branch is None else [visit.branch]))
    _evaluate_rules(trace, run_plan, [each for decisions in records.values() for each in decisions])
    read = [visit.record_id for visit in visits if visit.step.kind == "source" and visit.stage.name == "read"]
    places = {record_id: f" ({at} of {len(read)})" for at, record_id in enumerate(read, 1) if len(read) > 1}
    told = []
    for record_id, decisions in records.items():
        first, key = decisions[0].visit, decisions[-1].visit.key
        if first.stage.name == "group":
            title = "Its group"
        elif first.stage.name == "traceKey" and first.step.kind != "source":
            title = f"Its child {key}"
        else:
            title = f"Record {key}{places.get(record_id, '')}"
        if first.attempt:
            title += f", in automatic retry {first.attempt}"
        told.append(Explanation(title, [line for each in decisions for line in _lines(trace, each)]))
    return [each for each in told if each.lines] or told


def _rules_of(stage: Stage) -> list[Rules]:
    if isinstance(stage, Route):
        return [each.rules for each in stage.branches if each.rules]
    return [stage.rules] if isinstance(stage, Filter) and stage.rules else []


def _was_evaluated(visit: Visit) -> bool:
    """Whether the stage judged the record: not if the run ended first, or the engine ran out of time."""
    codes = [error["code"] for error in visit.verdict.get("errors", [])]
    return visit.verdict.get("reason") not in IN_FLIGHT and codes[:1] != ["script_error"]


def _evaluate_rules(trace: Trace, run_plan: PlanRunner, decisions: list[_Decision]) -> None:
    by_slot: dict[int, list[_Decision]] = defaultdict(list)
    for decision in decisions:
        if _rules_of(decision.visit.stage) and _was_evaluated(decision.visit):
            by_slot[decision.visit.stage.slot].append(decision)
    for slot, here in by_slot.items():
        step, stage = trace.slots[slot]
        parts = {part_key(part): part for rules in _rules_of(stage) for part in parts_of(rules.rules)}
        rows = [decision.visit.before or b"null" for decision in here]
        answers = evaluate(run_plan, trace.plan, step, list(parts.values()), rows)
        for decision, values in zip(here, answers, strict=True):
            decision.values = dict(zip(parts, values, strict=False))


def _lines(trace: Trace, decision: _Decision) -> Iterator[Line]:
    stage = decision.visit.stage
    yield from (Line(text, stage.slot, is_detail=at > 0) for at, text in enumerate(search_sentences(decision.visit)))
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
        because = _because(stage.rules, decision, outcome == "passed", _stage_name(visit))
        if outcome == "passed":
            return f"{_opening(visit, outcome)} {_stage_name(visit)}: {because}."
        return (
            f"{_opening(visit, outcome)} at {step.name}: {because}.{' It skipped only this step.' * stage.skips_step}"
        )
    if isinstance(stage, Submit) and visit.was_sent and outcome != "dropped":
        return _submission(stage, visit)
    if isinstance(stage, ResponseTransform) and outcome == "passed" and visit.before != visit.after:
        return f"{_stage_name(visit)} changed the body of the response."
    if isinstance(stage, ForeignScript) and outcome == "passed":
        return f"Written to the output of {step.name}."
    if outcome == "grouped":
        return f"{_opening(visit, outcome)} a row of a group at {step.name}."
    if outcome == "no children":
        return f"Had no children for {step.name}."
    if outcome == "no results":
        return f"{step.name} found nothing for {'a child' if _opening(visit, 'sent') != 'Sent' else 'it'}."
    return _stopped(trace, decision) if outcome in ("failed", "ignored", "dropped", "unknown") else None


def _stage_name(visit: Visit) -> str:
    return f"{visit.step.name}'s {visit.stage.name}"


def _listed(messages: list[str]) -> str:
    return "; ".join(messages).rstrip(".") or "no reason was recorded"


def _errors_shown_to(review: Visit) -> list[str]:
    """The errors in the response that `postSubmit` was given."""
    errors = json.loads(review.before or b"{}").get("errors")
    return messages_of({"errors": errors}) if errors and isinstance(errors, list) else []


def _stopped(trace: Trace, decision: _Decision) -> str:
    """The sentence for a record that a stage failed, ignored or dropped, and what a hook made of that."""
    visit = decision.visit
    original, reviser = visit.reasons, ""
    if "original" in visit.verdict:
        original, reviser = messages_of({"errors": visit.verdict["original"]}), "preSavePage"
    elif visit.post_submit and (shown := _errors_shown_to(visit.post_submit)):
        original, reviser = shown, "postSubmit"
    revised = original != visit.reasons
    said = f"{_opening(visit, 'failed' if revised else visit.outcome)} at {_stage_name(visit)}: {_listed(original)}."
    said += f" {visit.judgement}" * bool(visit.judgement)
    if _was_evaluated(visit) or visit.outcome == "failed":
        said += _script_saw(trace, visit)
    rules = visit.stage.rules if isinstance(visit.stage, Filter) and decision.values else None
    if rules and (dates := RuleExplanation(rules.rules, decision.values).bad_dates):
        said += f" Here {dates}."
    if "alone" in visit.verdict:
        said += " A throw fails the whole page, so another record may be the cause: run.culprits() looks for it."
    if revised and visit.outcome == "failed":
        said += f" After {reviser}, the error reads: {_listed(visit.reasons)}."
    elif revised:
        said += f" {reviser} cleared the error. It was never sent, so it counts as ignored."
    return said


def _rules_met(stage: Submit) -> str:
    """The rules that an accepted body was put to, if they are the same for each of the import's requests."""
    paths = [(rules.fail, rules.success, rules.id) if rules else () for rules in stage.rules]
    choices = {" and ".join(f'{each.name} "{each.text}"' for each in own if each) for own in paths}
    return f" Its body passed {names}." if len(choices) == 1 and (names := choices.pop()) else ""


def _submission(stage: Submit, visit: Visit) -> str:
    """What the destination answered, and then what `postSubmit` made of that."""
    review, answerer = visit.post_submit, _ANSWERERS[stage.answer]
    sent = f"{_opening(visit, 'sent')} by {visit.step.name}"
    response = json.loads(review.before or b"{}") if review else {}
    errors = _errors_shown_to(review) if review else visit.reasons if visit.outcome == "failed" else []
    succeeded = visit.outcome == "passed" and (review is None or review.outcome == "passed")
    if not errors:
        if visit.outcome != "ignored" and response.get("ignored") is not True:
            return f"{sent}, and accepted by {answerer}.{_rules_met(stage)}"
        overruled = " postSubmit made it count as a success." * succeeded
        return f"{sent}, and ignored: the response from {answerer} says so.{overruled}"
    raised = stage.answer == "binding" and errors[0].startswith("responder_error")
    if visit.outcome == "failed":
        said = f"{_opening(visit, 'failed')} at {_stage_name(visit)}: {_listed(errors)}."
        origin = f"Calling {answerer} raised that exception." if raised else f"That was the answer of {answerer}."
        said += f" {visit.judgement or origin}"
        return said + f" After postSubmit, the error reads: {_listed(visit.reasons)}." * (errors != visit.reasons)
    status = f" with status {response['statusCode']}" if "statusCode" in response else ""
    refusal = f"calling {answerer} raised an exception" if raised else f"refused by {answerer}{status}"
    success = ", so it counts as a success" * succeeded
    if visit.judgement:
        return f"{sent}, and answered by {answerer}. {visit.judgement} postSubmit cleared the error{success}."
    return f"{sent}, and {refusal}: {_listed(errors)}. postSubmit cleared the error{success}."


def _because(rules: Rules, decision: _Decision, held: bool | None, subject: str) -> str:
    """Why a rule gave its answer. `held` is what the run decided, or None if the rule failed the record."""
    if not decision.values:
        return "its rule ran out of time when it was tried again"
    explanation = RuleExplanation(rules.rules, decision.values)
    return explanation.words(subject) if explanation.holds == held else _UNREPEATABLE


def _script_saw(trace: Trace, visit: Visit) -> str:
    """The function, and the values that the stage's input has for the names that the function mentions."""
    if has_stand_in(visit.stage):
        did = "gets the whole page at once" if visit.outcome == "failed" else "left its row out"
        return f" The function is a Python stand-in, which {did}."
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
        cause = _listed(visit.reasons).partition("; record=")[0].rstrip(".")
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

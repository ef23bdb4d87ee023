"""What lint says of a router's and a filter's rules, from what holds for every possible record."""

from collections.abc import Callable, Iterator, Sequence

from celigo_nb.errors import Place
from celigo_nb.flows.plan.model import Filter, Route, Step
from celigo_nb.flows.proving.clauses import uses
from celigo_nb.flows.proving.routers import Fact, prove
from celigo_nb.flows.proving.space import Evaluate
from celigo_nb.flows.proving.wording import with_example
from celigo_nb.flows.review.problems import Problem, item

EvaluatorFor = Callable[[Step], Evaluate]
"""Gives the engine, with a step's settings."""

_MAX_GAPS = 3


def filter_checks(step: Step, place: Place, evaluator_for: EvaluatorFor) -> Iterator[Problem]:
    for stage in step.stages:
        if isinstance(stage, Filter) and stage.rules:
            proof = prove([stage.rules.rules], evaluator_for(step))
            passes_nothing = any(each.kind == "impossible" for each in proof.facts)
            if passes_nothing or proof.has_no_gap:
                code = "filter-passes-nothing" if passes_nothing else "filter-passes-everything"
                where = place.at(*(["file", "filter"] if type(stage) is not Filter else [stage.name]))
                yield _as_settings_allow(item(code, where), [stage.rules.rules])


def router_checks(step: Step, place: Place, evaluator_for: EvaluatorFor) -> Iterator[Problem]:
    """Gaps and overlaps are often meant, so they are told briefly, as reminders."""
    route = step.first_stage
    if not isinstance(route, Route) or route.script:
        return
    rules = [branch.rules.rules if branch.rules else None for branch in route.branches]
    names = [branch.name for branch in route.branches]
    facts = prove(rules, evaluator_for(step), all_matching=route.all_matching).facts
    idle = [each for each in facts if each.kind in ("impossible", "unreachable")]
    for fact in idle:
        at = fact.branch or 0
        if fact.kind == "unreachable" and not route.all_matching and None in rules[:at]:
            yield item("catch-all-not-last", place.at("branches", rules.index(None)))
        # A last catch-all that gets nothing is a safeguard.
        elif rules[at] is not None:
            problem = item(f"branch-{fact.kind}", place.at("branches", at), fact=with_example(fact, names))
            yield _as_settings_allow(problem, rules[at if fact.kind == "impossible" else 0 : at + 1])

    def is_worth_telling(overlap: Fact) -> bool:
        pair = (overlap.branch or 0, overlap.other or 0)
        is_plain = overlap.is_nested and not route.all_matching
        return not is_plain and all(rules[at] is not None and all(each.branch != at for each in idle) for at in pair)

    gaps = [each for each in facts if each.kind == "gap"]
    for code, found, most in (
        ("routing-boundary-gap", [each for each in gaps if each.is_boundary], _MAX_GAPS),
        ("routing-gap", [each for each in gaps if not each.is_boundary], _MAX_GAPS),
        ("routing-overlap", [each for each in facts if each.kind == "overlap" and is_worth_telling(each)], 1),
        ("routing-undecided", [each for each in facts if each.kind == "undecided"], 1),
    ):
        if found:
            more = [f"The routing lab lists {len(found) - most} more."] * (len(found) > most)
            words = " ".join([*(with_example(each, names) for each in found[:most]), *more])
            yield item(code, place, fact=words)


def _as_settings_allow(problem: Problem, rules: Sequence[object]) -> Problem:
    """A rule that reads a setting may be switched off on purpose."""
    if not any(uses(each, "settings") for each in rules):
        return problem
    return problem._replace(level="reminder", message=f"{problem.message} That is with the settings as they are now.")

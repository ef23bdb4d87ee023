"""Finds the clause at fault: the first part of a condition that a record does not meet. The engine judges each part."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from celigo_nb.flows.cells.condition_text import condition_text, is_one_clause
from celigo_nb.flows.cells.conditions import stored_path
from celigo_nb.flows.plan.model import Filter, Plan, Rules, Step
from celigo_nb.trace.probes import PlanRunner, RuleValue, evaluate
from celigo_nb.trace.trace import Trace

_BY_RULES = ("filter-rules", "step-filter-rules")
_ROWS_AT_ONCE = 20_000


class ClauseGroup(NamedTuple):
    """The records that one clause stopped at one stage."""

    text: str
    places: dict[int, set[int]]
    """By segment, their positions among its verdicts."""

    @property
    def records(self) -> int:
        return sum(map(len, self.places.values()))


def clauses_at_fault(
    run_plan: PlanRunner, plan: Plan, step: Step, rules: Rules, rows: Sequence[bytes]
) -> list[str | None]:
    """For each row of JSON text, the first clause that it does not meet, written as a condition.

    It is None for a row that meets them all, and where the engine gives no answer. `step` supplies the settings.
    """
    parts = list(_clauses(rules.rules))
    texts = [_text(part) for part in parts]
    found: list[str | None] = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        answers = evaluate(run_plan, plan, step, parts, rows[start : start + _ROWS_AT_ONCE])
        found += (_first_unmet(texts, values) for values in answers)
    return found


def _first_unmet(texts: list[str], values: list[RuleValue]) -> str | None:
    for text, (kind, value) in zip(texts, values, strict=False):
        if value is not True:
            return None if kind == "error" else text
    return None


def _clauses(rule: Any) -> Iterator[Any]:
    """The parts that must all hold. `x not in [1, 2]` is stored as an `and`, but its writer sees one test."""
    if isinstance(rule, list) and rule[0] == "and" and not is_one_clause(_as_stored(rule)):
        for part in rule[1:]:
            yield from _clauses(part)
    else:
        yield rule


def _text(clause: Any) -> str:
    stored = _as_stored(clause)
    return condition_text(stored) or json.dumps(stored, ensure_ascii=False)


def _as_stored(rule: Any) -> Any:
    """Undoes what planning does to a rule's paths and templates."""
    match rule:
        case ["extract" | "settings" as operator, *keys]:
            return [operator, stored_path(keys)]
        case ["template", source]:
            return source
        case list():
            return [_as_stored(each) for each in rule]
    return rule


def clauses_of(trace: Trace, run_plan: PlanRunner | None, verdicts: Sequence[dict[str, Any]]) -> list[str | None]:
    """For each verdict, the clause that had its record ignored, if a filter's rules did."""
    by_slot: dict[int, list[int]] = defaultdict(list)
    for at, verdict in enumerate(verdicts):
        if verdict.get("reason") in _BY_RULES:
            by_slot[verdict["slot"]].append(at)
    found: dict[int, str | None] = {}
    for slot, positions in by_slot.items():
        step, stage = trace.slots[slot]
        assert isinstance(stage, Filter) and stage.rules
        first, *others = _clauses(stage.rules.rules)
        if not others:
            # The run itself has judged the only clause.
            found |= dict.fromkeys(positions, _text(first))
        elif run_plan:
            rows = [verdicts[at].get("record", "null").encode() for at in positions]
            found.update(zip(positions, clauses_at_fault(run_plan, trace.plan, step, stage.rules, rows), strict=True))
    return [found.get(at) for at in range(len(verdicts))]


def clause_groups(trace: Trace, run_plan: PlanRunner | None, slot: int) -> list[ClauseGroup]:
    """A stage's ignored records by the clause that stopped them, the largest group first."""
    groups: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for batch in _in_batches(_ignored_at(trace, slot)):
        clauses = clauses_of(trace, run_plan, [verdict for _, _, verdict in batch])
        for (part, position, _), clause in zip(batch, clauses, strict=True):
            if clause is not None:
                groups[clause][part].add(position)
    return sorted((ClauseGroup(text, dict(places)) for text, places in groups.items()), key=lambda each: -each.records)


def _ignored_at(trace: Trace, slot: int) -> Iterator[tuple[int, int, dict[str, Any]]]:
    for part in trace.segment_index.parts_at([slot], "ignored"):
        verdicts = enumerate(trace.segments[part].details("verdicts"))
        yield from ((part, at, each) for at, each in verdicts if (each["slot"], each["outcome"]) == (slot, "ignored"))


def _in_batches(items: Iterator[Any]) -> Iterable[list[Any]]:
    return iter(lambda: list(islice(items, _ROWS_AT_ONCE)), [])

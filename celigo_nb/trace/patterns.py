"""What the records with one outcome have in common. `data/patterns/` proposes conditions, and the engine counts."""

import math
from collections.abc import Collection, Iterator
from itertools import chain, compress, islice
from typing import Any, NamedTuple

import numpy as np

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import parse_json
from celigo_nb.data.patterns.candidates import families_of
from celigo_nb.data.patterns.clauses import Mask, Part
from celigo_nb.data.patterns.search import Condition, likely_conditions, telling_paths
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.plan.paths import FieldPath
from celigo_nb.trace.culprits import throw_alone
from celigo_nb.trace.error_groups import group_rows
from celigo_nb.trace.matching import Matcher, RuleEngine
from celigo_nb.trace.outcomes import OUTCOMES, RunOutcomes
from celigo_nb.trace.records import RecordSequence, Selection, fields_of
from celigo_nb.trace.storage.segment import error_hash
from celigo_nb.trace.trace import Trace

_SAMPLE_RECORDS = 20_000
_SAMPLE_BYTES = 16_000_000
_MIN_SAMPLE = 200
_REFINING_RECORDS = 200_000
_MORE_FIELDS = 3


class Subject(NamedTuple):
    """Which records are asked about."""

    outcome: str
    step: str | None = None
    stage: str | None = None
    group: int | None = None


class Pattern(NamedTuple):
    condition: str
    records: int
    others: int


class Patterns(NamedTuple):
    subject: Subject
    rows: list[Pattern]
    selections: list[Selection]
    """The versions of the records that the conditions are about."""
    wanted: int
    others: int
    explained: int
    """How many of the wanted records some row catches."""
    bystanders: int
    """How many of them failed only because another record of their page threw."""


def compared_records(trace: Trace, subject: Subject) -> list[Selection]:
    """For each source, the records that `find_patterns` counts, as its conditions read them."""
    slots, outcomes = _slots_of(trace, subject), RunOutcomes(trace)
    wanted, stops, _ = _wanted(trace, outcomes, subject, slots)
    compared = _compared(trace, outcomes, slots, wanted, stops)
    return [each.keeping(trace, np.isin(records, compared)) for each, records in _versions(trace, outcomes, stops)]


def _compared(trace: Trace, outcomes: RunOutcomes, slots: list[int], wanted: Any, stops: set[int]) -> Any:
    """The wanted records, and the others that had the chance of their outcome."""
    reached = outcomes.records_reaching(slots)
    if trace.plan.retry or all(trace.slots[slot][0].kind == "source" for slot in stops):
        return reached
    # A pattern would otherwise repeat the source's filter, to shed the records that it stopped.
    exits = [step.exit.slot for step in trace.plan.steps if step.kind == "source"]
    return reached[np.isin(reached, np.concatenate([wanted, outcomes.records_reaching(exits)]))]


@collector_paused()
def find_patterns(trace: Trace, engine: RuleEngine, subject: Subject) -> Patterns:
    slots, outcomes = _slots_of(trace, subject), RunOutcomes(trace)
    wanted, stops, failures = _wanted(trace, outcomes, subject, slots)
    versions = _versions(trace, outcomes, stops)
    selections = [selection for selection, _ in versions]
    records = np.concatenate([np.empty(0, np.int64), *(each for _, each in versions)])
    among = np.isin(records, _compared(trace, outcomes, slots, wanted, stops))
    target = among & np.isin(records, wanted)

    tried = throw_alone(trace, engine.run_plan, failures)
    guilty, innocent = (
        target & np.isin(records, outcomes.records_of([each for each, throws in tried if throws is answer]))
        for answer in (True, False)
    )
    untried = np.isin(records, outcomes.records_of([each for each, throws in tried if throws is None]))
    bystanders = innocent & ~guilty
    found = _Finder(trace, engine, selections, Part(among & (guilty | ~untried), target & ~bystanders)).find()

    rows = [Pattern(text, int((kept & target).sum()), int((kept & among & ~target).sum())) for text, kept in found]
    explained = target & _any([kept for _, kept in found], target)
    counts = [int(each.sum()) for each in (target, among & ~target, explained, bystanders)]
    return Patterns(subject, rows, selections, *counts)


def _slots_of(trace: Trace, subject: Subject) -> list[int]:
    outcome, step, stage, group = subject
    if outcome not in OUTCOMES:
        raise CeligoError(f'There is no outcome "{outcome}". The outcomes are {", ".join(OUTCOMES)}.')
    if group is not None and outcome != "failed":
        raise CeligoError('Only errors come in groups, so give group= with "failed".')
    if step is None:
        if stage is not None:
            raise CeligoError(f'Name the step too, as in patterns("{outcome}", "erp", stage="{stage}").')
        return list(range(len(trace.slots)))
    chosen = trace.step(step)
    if stage is None:
        return [each.slot for each in chosen.stages]
    slots = {each.name: each.slot for each in trace.shown_stages(chosen)}
    if stage not in slots:
        raise CeligoError(f'Step "{chosen.name}" has no stage "{stage}". {suggest(str(stage), slots)}')
    return [slots[stage]]


def _wanted(
    trace: Trace, outcomes: RunOutcomes, subject: Subject, slots: list[int]
) -> tuple[Any, set[int], list[dict[str, Any]]]:
    """The records that are asked about, the slots where they stopped, and the verdicts if they failed."""
    failed = trace.verdicts("failed") if subject.outcome == "failed" else ()
    failures = [each for each in failed if each["slot"] in slots]
    if subject.group is not None:
        hashes = set(group_rows(trace, subject.group)["hash"].tolist())
        failures = [each for each in failures if any(error_hash(each["slot"], e) in hashes for e in each["errors"])]
        return outcomes.records_of(failures), {each["slot"] for each in failures}, failures
    endings = outcomes.endings
    # At a step, what became of a record's copies elsewhere does not count. Every record has a `passed` ending.
    if subject.step is None or subject.outcome == "passed":
        endings = endings.sort_values("outcome", kind="stable").drop_duplicates("record")
    endings = endings[(endings["outcome"] == subject.outcome) & endings["slot"].isin(slots)]
    went_on = subject.outcome in ("passed", "delivered")
    return endings["record"].to_numpy(), set() if went_on else set(endings["slot"].tolist()), failures


def _versions(trace: Trace, outcomes: RunOutcomes, stops: set[int]) -> list[tuple[Selection, Any]]:
    """Where the records are read, and which record each one there is.

    That is as they left their source. If wanted ones stopped inside it, all are read where the first of those did, or
    what the later stages add would seem to set them apart.
    """
    if trace.plan.retry:
        arrivals = ((Selection(slot, "input"), is_first) for slot, is_first in outcomes.arrivals())
        return [(each.keeping(trace, first), outcomes.records_at(each)[first]) for each, first in arrivals]
    selections = []
    for step in (each for each in trace.plan.steps if each.kind == "source"):
        inside = [each.slot for each in step.stages if each.slot in stops and trace.tallies[each.slot]["input"]]
        selections.append(Selection(inside[0], "input") if inside else Selection(step.exit.slot, "output"))
    return [(each, outcomes.records_at(each)) for each in selections]


def _any(masks: list[Mask], like: Mask) -> Mask:
    return np.asarray(np.logical_or.reduce([np.zeros_like(like), *masks]))


class _Finder:
    """Searches a sample. Unless that gives an exact answer, it searches again on more records and fewer fields."""

    def __init__(self, trace: Trace, engine: RuleEngine, selections: list[Selection], part: Part) -> None:
        self._trace, self._selections, self._part = trace, selections, part
        self._matchers = [Matcher(engine, trace, each.slot, fields_of(trace, each)) for each in selections]

    def find(self) -> list[tuple[str, Mask]]:
        part = self._part
        if not part.is_mixed:
            return []
        sizes = [len(each) for each in islice(self._texts(), _MIN_SAMPLE)]
        sample = self._sample(min(_SAMPLE_RECORDS, max(_SAMPLE_BYTES * len(sizes) // sum(sizes), _MIN_SAMPLE)))
        families = families_of(list(self._records(sample)))
        conditions = likely_conditions(families, part.wanted[sample])
        found = self._confirmed(conditions)
        caught = _any([kept for _, kept in found], sample) & part.inside
        if not conditions or np.array_equal(sample, part.inside) or np.array_equal(caught, part.wanted):
            return found
        paths = {clause.family.path for each in conditions for clause in each.clauses}
        paths.update(telling_paths(families, part.wanted[sample])[:_MORE_FIELDS])
        fields = len({each.path for each in families})
        sample = self._sample(_REFINING_RECORDS)
        families = families_of([_only(each, paths) for each in self._records(sample)], only=paths)
        # These fields were picked from all of them.
        for family in families:
            family.cost += math.log(fields / len(paths))
        return self._confirmed(likely_conditions(families, part.wanted[sample])) or found

    def _sample(self, most: int) -> Mask:
        """As many wanted records as others, where there are enough. Fisher's test holds for such a sample too."""
        wanted, others = self._part.wanted_rows, np.flatnonzero(self._part.inside & ~self._part.wanted)
        pick, sample = np.random.default_rng(0), np.zeros_like(self._part.inside)
        for rows, rest in ((wanted, others), (others, wanted)):
            sample[pick.permutation(rows)[: max(most // 2, most - len(rest))]] = True
        return sample

    def _texts(self) -> Iterator[bytes]:
        return chain.from_iterable(RecordSequence(self._trace, each).texts() for each in self._selections)

    def _records(self, sample: Mask) -> Iterator[Any]:
        return map(parse_json, compress(self._texts(), sample.tolist()))

    def _confirmed(self, conditions: list[Condition]) -> list[tuple[str, Mask]]:
        """What each keeps, by the engine. One goes if a filter would fail a record on it, or if chance explains it."""
        for matcher in self._matchers if conditions[1:] else ():
            # One pass over the records then reads the fields of them all.
            matcher.match(" and ".join(each.text for each in conditions))
        matched = [(each, [matcher.match(each.text) for matcher in self._matchers]) for each in conditions]
        kept = [
            (condition, np.concatenate([each.kept for each in matches]))
            for condition, matches in matched
            if not any(each.failed.any() for each in matches)
        ]
        confirmed = []
        for condition, keeps in kept:
            explained = _any([other for _, other in kept if other is not keeps], keeps)
            if Part(self._part.inside & ~explained, self._part.wanted).surprise_of(keeps) > condition.cost:
                confirmed.append((condition.text, keeps))
        return confirmed


def _only(record: Any, paths: Collection[FieldPath]) -> Any:
    return {path[0]: record[path[0]] for path in paths if path[0] in record} if type(record) is dict else record

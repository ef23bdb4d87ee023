"""Finds a router's gaps, its overlaps and its branches that take nothing. A filter is a router of one branch."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, combinations, islice, zip_longest
from typing import Any, Literal, NamedTuple

from celigo_nb.flows.proving.diagrams import NOTHING, Choice, Diagrams, Node, TooLargeError
from celigo_nb.flows.proving.fields import Sort
from celigo_nb.flows.proving.space import Evaluate, Space, Verdict, verdicts_on
from celigo_nb.flows.proving.texts import UNNAMED

FactKind = Literal["gap", "impossible", "unreachable", "overlap", "undecided"]
KINDS: tuple[FactKind, ...] = ("gap", "impossible", "unreachable", "overlap", "undecided")

MAX_GAPS = 10
MAX_BRANCHES = 100
_MAX_STEPS = 1_500_000
_MAX_STEPS_A_QUESTION = 400_000
_TOO_LARGE = "there are too many combinations to try"
_NO_EXAMPLE = "no example was found, and none was ruled out"


@dataclass(frozen=True)
class Fact:
    """One thing that holds of a router. Branches are given by position."""

    kind: FactKind
    branch: int | None = None
    other: int | None = None
    example: dict[str, Any] | None = None
    reason: str = ""
    """Why it is undecided."""
    is_boundary: bool = False
    """The gap is a number at which one branch ends and another begins."""
    is_nested: bool = False
    """The overlap is all of the earlier branch, as when a narrow rule stands before a wide one."""


@dataclass
class Proof:
    facts: list[Fact] = field(default_factory=list)
    has_no_gap: bool = False


class _Claim(NamedTuple):
    """Something that only an example shows, once the engine has borne it out."""

    fact: Fact | None
    choice: Choice | None
    holds: Callable[[list[Verdict]], bool]
    about: tuple[int | None, int | None]


def prove(rules: list[Any], evaluate: Evaluate, *, all_matching: bool = False) -> Proof:
    """`rules` has each branch's planned rules, or None for one that takes every record."""
    with suppress(TooLargeError, RecursionError):
        if len(rules) <= MAX_BRANCHES:
            return _Prover(rules, evaluate, all_matching=all_matching).prove()
    return Proof([Fact("undecided", reason=_TOO_LARGE)])


def _is_same_gap(first: Fact, second: Fact) -> bool:
    """Beside a value that makes a gap, it is no new cause that another field is absent and not some other text."""
    return first.kind == second.kind == "gap" and _named(first.example) == _named(second.example) != {}


def _named(example: Any) -> Any:
    """The example without the fields that hold a text which no rule names."""
    if not isinstance(example, dict):
        return json.dumps(example)
    return {key: inner for key, value in example.items() if value != UNNAMED and (inner := _named(value))}


class _Routing:
    """The records that each branch matches and takes, with the loose clauses `free` or as they were tried."""

    def __init__(self, rules: list[Any], space: Space, sets: Diagrams, *, all_matching: bool, free: bool) -> None:
        self._sets, self._all_matching = sets, all_matching
        self._fails = [space.failing(each, free=free) for each in rules]
        self.possible = space.possible(free=free)
        holding = (space.matching(each, free=free) for each in rules)
        self.matches = [sets.without(each, fails) for each, fails in zip(holding, self._fails, strict=True)]
        self._untaken = [self.possible]

    def untaken(self, count: int) -> Node:
        """The records that the first so many branches neither match nor fail."""
        for at in range(len(self._untaken) - 1, count):
            self._untaken.append(
                self._sets.without(self._untaken[at], self._sets.some(self.matches[at], self._fails[at]))
            )
        return self._untaken[count]

    def matched(self, *branches: int) -> Node:
        return self._sets.every(*(self.matches[at] for at in branches), self.possible)

    def routed(self, *branches: int) -> Node:
        """The records that match these branches, and that the router does not fail."""
        sets, found = self._sets, self.matched(*branches)
        for at, fails in enumerate(self._fails if self._all_matching else self._fails[: branches[0]]):
            spared = self.matches[:at] if fails and not self._all_matching else []
            found = sets.without(found, sets.every(found, fails, *map(sets.complement, spared)))
        return found

    def taken(self, branch: int) -> Node:
        return (
            self.routed(branch) if self._all_matching else self._sets.every(self.matches[branch], self.untaken(branch))
        )


class _Prover:
    def __init__(self, rules: list[Any], evaluate: Evaluate, *, all_matching: bool) -> None:
        self._rules, self._evaluate, self._all_matching = rules, evaluate, all_matching
        self._sets = Diagrams(_MAX_STEPS)
        self._space = Space([each for each in rules if each is not None], evaluate, self._sets)
        routing = partial(_Routing, rules, self._space, self._sets, all_matching=all_matching)
        self._tried = routing(free=False)
        self._free = self._tried if self._space.is_exact else routing(free=True)
        self._proof = Proof()
        self._claims: list[_Claim] = []

    def prove(self) -> Proof:
        positions = range(len(self._rules))
        for at in positions:
            if obstacle := next(
                (each.obstacle for each in self._space.clauses_of(self._rules[at]) if each.obstacle), None
            ):
                self._proof.facts.append(Fact("undecided", at, reason=f"{obstacle} is only tried on examples"))
        # A last catch-all is meant to overlap.
        has_rest = self._rules[-1] is None and not self._all_matching
        for first, second in combinations(positions[: len(positions) - has_rest], 2):
            with self._question(first, second):
                self._find_overlap(first, second)
        for at in positions:
            with self._question(at, None):
                self._find_use(at)
        with self._question(None, None):
            self._find_gaps()
        self._confirm()
        self._proof.facts.sort(key=lambda each: KINDS.index(each.kind))
        return self._proof

    @contextmanager
    def _question(self, branch: int | None, other: int | None) -> Iterator[None]:
        """Gives a question a share of the steps, so that a hard one leaves some for the others."""
        saved = max(0, self._sets.steps - _MAX_STEPS_A_QUESTION)
        self._sets.steps -= saved
        try:
            yield
        except (TooLargeError, RecursionError):
            self._leave_open(branch, other, _TOO_LARGE)
        self._sets.steps += saved

    def _leave_open(self, branch: int | None, other: int | None, reason: str) -> None:
        told = {each.branch for each in self._proof.facts if each.kind == "undecided" and each.other is None}
        if branch not in told and (other is None or other not in told):
            self._proof.facts.append(Fact("undecided", branch, other, reason=reason))

    def _example(self, node: Node) -> Choice | None:
        return self._space.plainest(self._space.telling(node)) if node else None

    def _find_overlap(self, first: int, second: int) -> None:
        if not self._free.routed(first, second):
            return
        choice = self._example(both := self._tried.routed(first, second))
        read = {
            path for at in (first, second) for each in self._space.clauses_of(self._rules[at]) for path in each.paths
        }
        brief = {
            at: n
            for at, n in (choice or {}).items()
            if at not in self._space.fields or self._space.fields[at].path in read
        }
        is_nested = self._free.matched(first, second) == self._free.matched(first)
        self._claims.append(
            _Claim(
                Fact("overlap", first, second, is_nested=is_nested),
                brief if choice and self._sets.holds(both, brief) else choice,
                lambda verdicts: bool(verdicts[first] and verdicts[second] and self._takers(verdicts)),
                (first, second),
            )
        )

    def _find_use(self, at: int) -> None:
        sets, free = self._sets, self._free
        if not (matched := free.matched(at)):
            self._proof.facts.append(Fact("impossible", at))
        elif free.taken(at):
            choice = self._example(self._tried.taken(at))
            self._claims.append(_Claim(None, choice, lambda verdicts: at in self._takers(verdicts), (at, None)))
        else:
            earlier = range(0 if self._all_matching else at)
            # The branch at fault is one that takes them all, if there is one.
            covering = (each for each in earlier if not sets.without(matched, free.matches[each]))
            sharing = (each for each in earlier if self._tried.matched(each, at))
            fact = Fact("unreachable", at, next(chain(covering, sharing), None))
            choice = self._example(self._tried.matched(at, *([] if fact.other is None else [fact.other])))
            self._claims.append(
                _Claim(fact, choice, lambda said: bool(said[at]) and at not in self._takers(said), (at, None))
            )

    def _find_gaps(self) -> None:
        if None in self._rules or not self._free.untaken(len(self._rules)):
            self._proof.has_no_gap = True
            return
        gap = self._tried.untaken(len(self._rules))
        claim = partial(_Claim, holds=lambda verdicts: all(each is False for each in verdicts), about=(None, None))
        causes: list[tuple[int, Choice]] = []
        # A gap is certain by now, even if listing its causes takes too long.
        with suppress(TooLargeError):
            causes.extend(islice(self._causes(self._space.telling(gap)), MAX_GAPS))
        for at, choice in sorted(causes, key=lambda cause: self._oddness(cause[1])):
            self._claims.append(claim(Fact("gap", is_boundary=self._is_boundary(at, choice)), choice))
        if not causes:
            self._claims.append(claim(Fact("gap"), self._space.plainest(gap) if gap else None))

    def _oddness(self, choice: Choice) -> Sort:
        classes = self._space.classes
        return max(classes[at][number].sort for at, number in choice.items() if at in classes)

    def _causes(self, gap: Node) -> Iterator[tuple[int, Choice]]:
        """An example for each class of a field that can put a record in the gap, where another class would not."""
        sets, space = self._sets, self._space
        unrouted = sets.complement(sets.some(*self._tried.matches))
        decisive = {at: sets.without(gap, sets.whatever(unrouted, space.family_of(at))) for at in space.fields}
        ranked = {
            at: sorted(enumerate(classes), key=lambda each: UNNAMED not in each[1].members)
            for at, classes in space.classes.items()
        }
        groups = [
            [(at, number) for number, each in ranked[at] if each.sort is sort] for sort in Sort for at in space.fields
        ]
        shown: set[tuple[int, int]] = set()
        # In turns, so that one field's many classes do not crowd out another's first.
        for at, number in filter(None, chain.from_iterable(zip_longest(*groups))):
            classes = space.classes[at]
            # Absent, null and "" are one cause, as are all the texts that are no number.
            sort = classes[number].sort
            is_told = sort > Sort.HOLDER and any(own == at and classes[n].sort is sort for own, n in shown)
            if is_told or (at, number) in shown:
                continue
            if found := sets.every(decisive[at], sets.where(at, (each == number for each in range(len(classes))))):
                choice = {at: number} | space.plainest(found)
                shown |= {each for each in choice.items() if sets.holds(decisive.get(each[0], NOTHING), choice)}
                yield at, choice

    def _is_boundary(self, at: int, choice: Choice) -> bool:
        classes = self._space.classes[at]
        numbers = sorted(
            (value, n) for n, each in enumerate(classes) for value in each.members if type(value) in (int, float)
        )
        own = [position for position, (_, number) in enumerate(numbers) if number == choice[at]]
        if len(own) != 1 or not 0 < own[0] < len(numbers) - 1:
            return False
        below, above = (
            {
                n
                for n, each in enumerate(self._tried.matches)
                if self._sets.holds(each, choice | {at: numbers[beside][1]})
            }
            for beside in (own[0] - 1, own[0] + 1)
        )
        return bool(below and above and below != above)

    def _takers(self, verdicts: list[Verdict]) -> list[int]:
        """The branches that get a record. A rule fails it only if the router gets as far as that rule."""
        met = [at for at, each in enumerate(verdicts) if each is not False][: None if self._all_matching else 1]
        return met if all(verdicts[at] for at in met) else []

    def _confirm(self) -> None:
        """Runs every example through the whole rules. A claim that none bears out is left undecided."""
        tries = [[] if each.choice is None else list(self._space.records(each.choice)) for each in self._claims]
        rules = [True if each is None else each for each in self._rules]
        records = list(chain.from_iterable(tries))
        is_plain = all(each is None for each in self._rules)
        answers = iter([rules] * len(records) if is_plain else verdicts_on(self._evaluate, rules, records))
        facts, failed = self._proof.facts, []
        for claim, examples in zip(self._claims, tries, strict=True):
            good = [example for example, verdicts in zip(examples, answers, strict=False) if claim.holds(verdicts)]
            if claim.fact and (good or claim.fact.kind == "unreachable"):
                fact = replace(claim.fact, example=next(iter(good), None))
                if not any(fact == each or _is_same_gap(fact, each) for each in facts):
                    facts.append(fact)
            elif not good:
                failed.append(claim.about)
        for branch, other in failed:
            if branch is not None or not any(each.kind == "gap" for each in facts):
                self._leave_open(branch, other, _NO_EXAMPLE)

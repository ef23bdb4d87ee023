"""Every possible record, as classes of each field's values. The engine says what each clause makes of each value."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any, NamedTuple

from celigo_nb.flows.proving.clauses import Clause, Path, clauses_in, is_clause, key_of, read_clause
from celigo_nb.flows.proving.diagrams import EVERYTHING, Choice, Diagrams, Node, TooLargeError
from celigo_nb.flows.proving.fields import ABSENT, Field, Sort, record_of

Evaluate = Callable[[list[Any], Sequence[bytes]], Sequence[Sequence[tuple[str, Any]]]]
"""Asks the engine. By record, the kind and the value of each part of a rule, as in `RuleValue`."""
Verdict = bool | None
"""What a rule says of a record. None if it fails the record."""

_MAX_ANSWERS = 400_000
_MAX_COMPARISONS = 20_000_000
_MAX_GUESSES = 64
_GUESSES = (1, 2, 0, 1_000_000)


class Class(NamedTuple):
    """Values of one sort, on which the field's clauses agree."""

    members: list[Any]
    sort: Sort
    verdicts: dict[Clause, Verdict]


def verdicts_on(evaluate: Evaluate, rules: list[Any], records: list[dict[str, Any]]) -> list[list[Verdict]]:
    if not records or not rules:
        return [[] for _ in records]
    answers = evaluate(rules, [json.dumps(each).encode() for each in records])
    if not all(answers):
        raise TooLargeError
    return [[None if kind == "error" else value is True for kind, value in row] for row in answers]


class Space:
    """A loose clause is one that the tried values may not cover. It has a variable of its own, for true and false.

    So a rule has two sets. With its loose clauses free, the set has every record that could match, and proves what
    cannot happen. With them as they were on the tried values, it has records that do match, and gives examples.
    """

    def __init__(self, rules: list[Any], evaluate: Evaluate, sets: Diagrams) -> None:
        self._sets = sets
        self._clauses = {key_of(each): read_clause(each) for rule in rules for each in clauses_in(rule)}
        clauses = list(self._clauses.values())
        _find_constants(clauses, evaluate)
        paths = list(dict.fromkeys(path for each in clauses for path in each.paths or [()]))
        self.fields: dict[int, Field] = {}
        self._free: dict[Clause, int] = {}
        # A diagram stays small if the variables that bear on each other are neighbours.
        for path in paths:
            own = [each for each in clauses if path in (each.paths or [()])]
            field = Field(path, own, is_holder=any(_is_under(each, path) for each in paths))
            self.fields[len(self.fields) + len(self._free)] = field
            for clause in field.loose:
                self._free.setdefault(clause, len(self.fields) + len(self._free))
        self.classes = self._classify(evaluate)
        self._variables = {clause: at for at, classes in self.classes.items() for clause in classes[0].verdicts}
        self._untried = [at for clause, at in self._free.items() if clause not in self._variables]
        """The variables of the clauses that no one field decides."""
        self._odd_arrays = sets.some(*self._unlike_arrays())
        self._costs = {at: [each.sort.value for each in classes] for at, classes in self.classes.items()}
        self._costs |= {at: [0, 0] for at in self._free.values()}

    @property
    def is_exact(self) -> bool:
        return not self._free

    def clauses_of(self, rule: Any) -> list[Clause]:
        return [] if rule is None else [self._clauses[key_of(each)] for each in clauses_in(rule)]

    def matching(self, rule: Any, *, free: bool) -> Node:
        sets = self._sets
        if rule is None:
            return EVERYTHING
        if is_clause(rule):
            clause = self._clauses[key_of(rule)]
            is_free = clause in self._free and (free or clause not in self._variables)
            return self._assumed(clause) if is_free else self._giving(clause, verdict=True)
        parts = [self.matching(each, free=free) for each in rule[1:]]
        if rule[0] == "not":
            return sets.complement(parts[0])
        return sets.every(*parts) if rule[0] == "and" else sets.some(*parts)

    def failing(self, rule: Any, *, free: bool) -> Node:
        """Any clause can fail the record, as all are evaluated. A free one is taken not to, which hides nothing."""
        known = (
            each for each in self.clauses_of(rule) if each in self._variables and not (free and each in self._free)
        )
        return self._sets.some(*(self._giving(each, verdict=None) for each in known))

    def possible(self, *, free: bool) -> Node:
        """Leaves out the mixes of classes that no record has."""
        impossible = [*self._orphans(), *(self._contradictions() if free else ())]
        return self._sets.complement(self._sets.some(*impossible))

    def having(self, variable: int, wanted: Callable[[Class], bool]) -> Node:
        return self._sets.where(variable, map(wanted, self.classes[variable]))

    def family_of(self, variable: int) -> list[int]:
        """A field, and those that come and go with it: the fields under it, or the elements that it counts."""
        path = self.fields[variable].path
        holder = path[:-1] if path[-1:] == ("length",) else path
        return [at for at, each in self.fields.items() if at == variable or _is_under(each.path, holder)]

    def telling(self, node: Node) -> Node:
        """The part of a set that makes the best examples: with real arrays, and resting on no untried clause."""
        node = self._sets.without(node, self._odd_arrays) or node
        return self._sets.whatever(node, self._untried) or node

    def plainest(self, node: Node) -> Choice:
        return self._sets.cheapest(node, self._costs)[1]

    def records(self, choice: Choice) -> Iterator[dict[str, Any]]:
        """The record with these classes and, if it rests on clauses that were not tried, guesses to make them so."""
        values = {field.path: self._value(at, choice[at]) for at, field in self.fields.items() if at in choice}
        yield record_of(values)
        untried = [clause for clause, at in self._free.items() if at in choice and at in self._untried]
        paths = list(dict.fromkeys(path for clause in untried for path in clause.paths))
        options = [[values[path], *_GUESSES] if path in values else _GUESSES for path in paths]
        for guess in islice(product(*options), _MAX_GUESSES if paths else 0):
            yield record_of(values | dict(zip(paths, guess, strict=True)))

    def _value(self, variable: int, number: int) -> Any:
        classes = self.classes[variable]
        chosen = classes[number]
        is_like_empty = any({} in each.members and each.verdicts == chosen.verdicts for each in classes)
        return {} if chosen.sort is Sort.HOLDER and is_like_empty else chosen.members[0]

    def _unlike_arrays(self) -> Iterator[Node]:
        """The records in which a `length` is no array's. An object could have such a field, but few do."""
        for at, field in self.fields.items():
            if len(field.path) < 2 or field.path[-1] != "length":
                continue
            yield self.having(at, lambda each: each.sort is Sort.MISTYPED)
            lengths, array = [each.members[0] for each in self.classes[at]], field.path[:-1]
            for inner, element in self.fields.items():
                if _is_under(element.path, array) and (position := element.path[len(array)]).isdecimal():
                    is_long_enough = self._sets.where(at, (type(n) is int and n > int(position) for n in lengths))
                    yield self._sets.without(self._present(inner), is_long_enough)

    def _present(self, variable: int) -> Node:
        return self.having(variable, lambda each: ABSENT not in each.members)

    def _assumed(self, clause: Clause) -> Node:
        return self._sets.where(self._free[clause], [False, True])

    def _giving(self, clause: Clause, *, verdict: Verdict) -> Node:
        return self.having(self._variables[clause], lambda each: each.verdicts[clause] is verdict)

    def _classify(self, evaluate: Evaluate) -> dict[int, list[Class]]:
        """One question tries all fields side by side. Each is moved to a key of its own, as one may hold another."""
        tried = [(at, each) for at, field in self.fields.items() for each in field.clauses if each.reads_one_field]
        rows: list[dict[str, Any]] = [
            {} for _ in range(max((len(each.values) for each in self.fields.values()), default=0))
        ]
        comparisons = len(rows) * sum(len(each.operands) for _, each in tried)
        if len(rows) * len(tried) > _MAX_ANSWERS or comparisons > _MAX_COMPARISONS:
            raise TooLargeError
        for at, field in self.fields.items():
            for row, (value, _) in zip(rows[1:], field.values[1:], strict=False):
                row[f"field{at}"] = value
        answers = verdicts_on(evaluate, [_reading(each.rule, f"field{at}") for at, each in tried], rows)
        found = {}
        for at, field in self.fields.items():
            columns = {clause: column for column, (own, clause) in enumerate(tried) if own == at}
            classes: dict[object, Class] = {}
            for (value, sort), said in zip(field.values, answers, strict=False):
                verdicts = {clause: said[column] for clause, column in columns.items()}
                classes.setdefault((sort, *verdicts.values()), Class([], sort, verdicts)).members.append(value)
            found[at] = list(classes.values())
        return found

    def _orphans(self) -> Iterator[Node]:
        """A field that is there, under one that holds nothing."""
        sets = self._sets
        for (outer, holder), (inner, field) in product(self.fields.items(), repeat=2):
            if _is_under(field.path, holder.path):
                holds = self.having(outer, lambda each: each.sort is Sort.HOLDER)
                if field.path == (*holder.path, "length"):
                    is_zero = self.having(inner, lambda each: 0 in each.members or "0" in each.members)
                    holds = sets.some(holds, sets.every(is_zero, self.having(outer, lambda each: [] in each.members)))
                yield sets.without(self._present(inner), holds)

    def _contradictions(self) -> Iterator[Node]:
        """What the tried values do prove of loose clauses."""
        sets = self._sets
        for at, field in self.fields.items():
            loose = [each for each in field.loose if each in self._variables]
            # Each missing or listed value was itself tried. Only a date tells the number 5 from the listed "5".
            listings = [] if any("epochtime" in each.conversions for each in field.clauses) else field.listings
            tried = sets.where(at, (_is_named(each, listings) for each in self.classes[at]))
            for clause in loose:
                said, assumed = self._giving(clause, verdict=True), self._assumed(clause)
                yield sets.every(tried, sets.some(sets.without(said, assumed), sets.without(assumed, said)))
            for pair in combinations(loose, 2):
                if field.covers_pair(*pair):
                    seen = {tuple(each.verdicts[clause] for clause in pair) for each in self.classes[at]}
                    for verdicts in {*product((False, True), repeat=2)} - seen:
                        sides = zip(pair, verdicts, strict=True)
                        yield sets.every(
                            *(sets.where(self._free[each], [not said, bool(said)]) for each, said in sides)
                        )


def _is_named(values: Class, listings: list[Clause]) -> bool:
    is_listed = any(values.verdicts[each] is (each.rule[0] in ("equals", "or")) for each in listings)
    return is_listed or values.sort is Sort.MISSING


def _is_under(path: Path, other: Path) -> bool:
    return 0 < len(other) < len(path) and path[: len(other)] == other


def _reading(rule: Any, key: str) -> Any:
    if not isinstance(rule, list):
        return rule
    return ["extract", key] if rule[0] == "extract" else [_reading(each, key) for each in rule]


def _find_constants(clauses: list[Clause], evaluate: Evaluate) -> None:
    """Has the engine work out the operands that are no literals, such as settings."""
    asked = [each for clause in clauses for each in clause.operands if isinstance(each, list)]
    answers = iter(evaluate(asked, [b"{}"])[0] if asked else [])
    for clause in clauses:
        values = (
            next(answers, ("error", None)) if isinstance(each, list) else ("value", each) for each in clause.operands
        )
        clause.constants = [value for kind, value in values if kind == "value"]

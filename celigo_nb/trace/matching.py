"""Which records a condition keeps, as the engine says. It is asked once for each distinct value that a clause reads."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from celigo_nb.data.columns import Container
from celigo_nb.data.encode import dump_json
from celigo_nb.data.field_values import FieldValues, Keys, RecordFields
from celigo_nb.data.path_texts import path_label
from celigo_nb.data.summaries import ABSENT
from celigo_nb.errors import CeligoError, DocumentError, Place, nearest
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.plan.filters import ProblemIn, plan_rules
from celigo_nb.redactor import redactor
from celigo_nb.trace.probes import PlanRunner, try_filter
from celigo_nb.trace.trace import Trace

Mask = NDArray[np.bool_]

_MAX_CACHED_CLAUSES = 32
_MAX_ROW_BYTES = 1_000_000
_ROW_RECORDS = 10_000


class RuleEngine(NamedTuple):
    """What it takes to try rules on a run's records."""

    run_plan: PlanRunner
    problem_in: ProblemIn

    def __reduce__(self) -> tuple[Any, ...]:
        """`Records` can be pickled, and a worker cannot."""
        return RuleEngine, (_no_engine, _no_engine)

    def __deepcopy__(self, _: object) -> "RuleEngine":
        return self


def _no_engine(*_: Any) -> NoReturn:
    raise CeligoError("These records were unpickled without their engine. Run them through a flow to try a condition.")


class Matches(NamedTuple):
    kept: Mask
    failed: Mask
    """A filter would fail these records, as it does for a date that cannot be read. None of them is kept."""
    error: str | None = None
    """Why the first of them fails."""

    @property
    def remark(self) -> str | None:
        failed = int(self.failed.sum())
        return f"A filter would fail {failed:,} of the records with this condition: {self.error}" if failed else None


class Matcher:
    """Tries conditions on records, with the settings of the step that has the stage `slot`."""

    def __init__(self, engine: RuleEngine, trace: Trace, slot: int, fields: RecordFields) -> None:
        self._engine, self._plan, self._step, self.fields = engine, trace.plan, trace.slots[slot][0], fields
        self._is_private = slot in trace.private_slots
        self._cached: dict[str, Matches] = {}

    def match(self, condition: str | list[Any]) -> Matches:
        """Takes a condition as a flow cell does, or the platform's rules. An empty one keeps every record."""
        # A filter evaluates every clause, whatever the others give, so those of different fields can be tried apart.
        by_paths: dict[tuple[Keys, ...], list[Any]] = {}
        for clause in clauses_of(self._planned(condition)):
            by_paths.setdefault(tuple(dict.fromkeys(_paths_in(clause))), ["and"]).append(clause)
        self.fields.read([path for paths in by_paths for path in paths])
        kept, failed, error = np.ones(self.fields.count, bool), np.zeros(self.fields.count, bool), None
        for each in map(self._match_clause, by_paths.values()):
            kept, failed, error = kept & each.kept, failed | each.failed, error or each.error
        # A message can quote a value.
        return Matches(kept, failed, "(private)" if error and self._is_private else error)

    def unknown_field(self, condition: str | list[Any], own_columns: Collection[str] = ()) -> str | None:
        """Says so if the condition reads a field that no record has. `own_columns` stand beside the records' fields."""
        paths = list(dict.fromkeys(_paths_in(self._planned(condition) or None)))
        unknown = (keys for keys, found in zip(paths, self.fields.read(paths), strict=True) if found.values == [ABSENT])
        if not (keys := next(unknown, None)):
            return None
        name = path_label(keys)
        said = f'No record has the field "{name}".'
        if name in own_columns:
            return f"{said} That column is the table's own, and a condition reads the record. Use Search for it."
        if re.search(rf"(==|!=|[\[,]|with\()\s*{re.escape(name)}\s*($|[\],)]|and\b|or\b)", str(condition)):
            return f'{said} If it is text, put it in quotes: "{name}".'
        parents = [keys[:end] for end in range(len(keys))]
        self.fields.read([], parents)
        for parent, key in zip(() if self._is_private else parents, keys, strict=False):
            if key not in self.fields.names[parent] and (near := nearest(key, self.fields.names[parent])):
                return f'{said} Did you mean "{path_label((*parent, near))}"?'
        return said

    def _planned(self, condition: str | list[Any]) -> list[Any]:
        if not isinstance(condition, str | list):
            raise CeligoError(f'A condition is text, such as "total > 100", not {type(condition).__name__}.')
        try:
            rules = condition if isinstance(condition, list) else condition.strip() and parse_condition(condition)
            redactor.learn(rules)
            return plan_rules(rules, Place("", "the condition"), self._engine.problem_in) if rules else []
        except (ConditionError, DocumentError) as error:
            reason = error.sentence if isinstance(error, ConditionError) else error.reason
            raise CeligoError(f"The condition cannot be read. {reason}") from None

    def _match_clause(self, clause: list[Any]) -> Matches:
        key = json.dumps(clause)
        found = self._cached.pop(key, None) or self._ask_by_value(clause) or self._ask(clause, self.fields.batches())
        self._cached[key] = found
        if len(self._cached) > _MAX_CACHED_CLAUSES:
            del self._cached[next(iter(self._cached))]
        return found

    def _ask_by_value(self, clause: list[Any]) -> Matches | None:
        """None if the clause needs whole records: for a template, or for what is inside an object."""
        paths = list(dict.fromkeys(_paths_in(clause)))
        columns = self.fields.read(paths)
        has_containers = any(Container in set(map(type, each.values)) for each in columns)
        looks_inside = has_containers and any(each[0] not in ("empty", "notempty") for each in clause[1:])
        if not paths or looks_inside or _has_template(clause):
            return None
        records, codes = _distinct_records(columns)
        found = self._ask(_reading_by_number(clause, paths), [records])
        return Matches(found.kept[codes], found.failed[codes], found.error)

    def _ask(self, rules: list[Any], batches: Iterable[Sequence[Any]]) -> Matches:
        rows = [row for batch in batches for row in _rows(batch)]
        verdicts, error = try_filter(self._engine.run_plan, self._plan, self._step, rules, rows)
        letters = np.frombuffer(verdicts.encode(), "S1")
        # A failure's message ends with the record, which may only be one of `_distinct_records`.
        return Matches(letters == b"y", letters == b"!", error and error.partition("; record=")[0])


def clauses_of(rules: list[Any]) -> list[list[Any]]:
    """The parts of a rule that must all hold."""
    if rules[:1] == ["and"] and all(isinstance(each, list) for each in rules[1:]):
        return [clause for each in rules[1:] for clause in clauses_of(each)]
    return [rules] if rules else []


def _paths_in(rule: Any) -> Iterator[Keys]:
    if isinstance(rule, list) and rule[0] == "extract":
        yield tuple(rule[1:])
    elif isinstance(rule, list):
        for operand in rule[1:]:
            yield from _paths_in(operand)


def _has_template(rule: Any) -> bool:
    return isinstance(rule, list) and (rule[0] == "template" or any(map(_has_template, rule[1:])))


def _reading_by_number(rule: Any, paths: list[Keys]) -> Any:
    """The rule for the records of `_distinct_records`."""
    if not isinstance(rule, list):
        return rule
    if rule[0] == "extract":
        return ["extract", f"f{paths.index(tuple(rule[1:]))}"]
    return [_reading_by_number(each, paths) for each in rule]


def _distinct_records(columns: list[FieldValues]) -> tuple[list[dict[str, Any]], NDArray[Any]]:
    """A small record for each combination of values that occurs, and which of them stands for each real record."""
    if len(columns) == 1:
        return [{} if value is ABSENT else {"f0": value} for value in columns[0].values], columns[0].codes
    codes, firsts = np.zeros(len(columns[0].codes), np.int64), np.empty(0, np.intp)
    for column in columns:
        _, firsts, codes = np.unique(codes * len(column.values) + column.codes, return_index=True, return_inverse=True)
    combinations = zip(*([each.values[code] for code in each.codes[firsts].tolist()] for each in columns), strict=True)
    return [{f"f{at}": value for at, value in enumerate(each) if value is not ABSENT} for each in combinations], codes


def _rows(records: Sequence[Any]) -> Iterator[bytes]:
    """Many records go in one row, as the engine's bookkeeping for a row costs far more than a test."""
    if len(records) <= _ROW_RECORDS:
        row = dump_json({"id": 1, "records": records})
        if len(row) <= _MAX_ROW_BYTES or len(records) == 1:
            yield row
            return
    yield from _rows(records[: len(records) // 2])
    yield from _rows(records[len(records) // 2 :])

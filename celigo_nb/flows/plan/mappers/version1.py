"""Checks version 1 rows: those of Mapper 1.0, Transformation 1.0 and response mappings."""

import re
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any, NamedTuple

from msgspec import UNSET

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents.model import Document, Model, typed
from celigo_nb.flows.plan.mapper_model import Constant, DataType, Field, Lines, Loop, Reference, Shape, Template
from celigo_nb.flows.plan.mappers.lookups import note_lookup_per_line
from celigo_nb.flows.plan.mappers.stored import MAX_DEPTH, StoredRow, no_destination, too_deep
from celigo_nb.flows.plan.paths import EVERY, FieldPath, field_path, target_path
from celigo_nb.flows.plan.scope import FlowScope

_DATA_TYPES: tuple[DataType, ...] = ("string", "number", "boolean", "stringarray", "numberarray", "json")
_CONDITIONS = ("record_created", "record_updated", "extract_not_empty", "lookup_not_empty", "lookup_empty")
_MAX_POSITION = 10_000
_TAG = re.compile(r"\{\{.*?}}", re.DOTALL)
_TAG_WORD = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?P<path>(?:\[[^\]]*]|[^\s(){}"'=~|#\[\]])+)""")

Target = tuple[str | int | None, ...]
Walked = dict[FieldPath, int]
"""The arrays that enclosing loops walk: a loop's number by the path up to its wildcard."""


class _Row(StoredRow):
    discard_if_empty: bool | None = None
    immutable: bool | None = None
    sub_record_mapping: Document | None = None


class _List(Model):
    generate: str | None = None
    fields: list[Document | None] | None = None
    json_path: str | None = None


class _Mapping(Model):
    fields: list[Document | None] | None = None
    lists: list[_List | None] | None = None


class Rule(NamedTuple):
    row: _Row
    place: Place
    target: Target
    """What is left of `generate`, from the object being built."""
    group: int = 0
    """Two lists with one name build their lines apart."""

    @property
    def is_xml(self) -> bool:
        return (self.row.extract or "").startswith("/") and not self.is_template

    @property
    def is_template(self) -> bool:
        return "{{" in (self.row.extract or "")

    @property
    def path(self) -> FieldPath:
        extract = self.row.extract or ""
        return field_path(extract.replace("/", ".") if self.is_xml else extract)

    @property
    def paths_read(self) -> list[FieldPath]:
        if not self.is_template:
            return [self.path]
        words = (word["path"] for tag in _TAG.findall(self.row.extract or "") for word in _TAG_WORD.finditer(tag))
        return [field_path(word) for word in words if word]


class ShapePlanner:
    def __init__(self, scope: FlowScope, live_lookups: Collection[str] = (), *, netsuite: bool = False) -> None:
        self._scope, self._live_lookups, self._netsuite = scope, live_lookups, netsuite
        self._loop_numbers = count()

    def rules(self, rows: Iterable[Any], place: Place) -> list[Rule]:
        rules = []
        for number, document in enumerate(rows):
            where = place.at(number)
            row = typed(_Row, document or {}, where)
            if row.sub_record_mapping and row.sub_record_mapping.get("mapping"):
                feature = f'The subrecord mapping "{row.generate}"'
                self._scope.not_simulated(feature, "it is left out of the mapped record")
            elif row.generate or row.has_source:
                rules.append(Rule(row, where, self._target(row.generate, where)))
        return rules

    def fields_and_lists(self, mapping: Any, place: Place) -> tuple[list[Rule], list[Rule]]:
        stored = typed(_Mapping, mapping or {}, place)
        lines = []
        for number, each in enumerate(stored.lists or []):
            where = place.at("lists", number)
            if not each or not (rules := self.rules(each.fields or [], where.at("fields"))):
                continue
            if each.json_path and each.json_path != "$":
                feature = f'The jsonPath of the list "{each.generate}"'
                self._scope.not_simulated(feature, "the rows' own paths gave its lines")
            array = self._target(each.generate, where)
            start = array if array[-1] is EVERY else (*array, EVERY)
            lines += [rule._replace(target=(*start, *rule.target), group=number + 1) for rule in rules]
        return self.rules(stored.fields or [], place.at("fields")), lines

    def shape(self, rules: list[Rule], walked: Walked | None = None) -> Shape:
        """`walked` is None for the record itself, which is no line of a list."""
        lists: dict[tuple[Target, int], list[Rule]] = {}
        for rule in rules:
            if max(len(path) for path in (rule.target, *rule.paths_read)) > MAX_DEPTH:
                raise too_deep(rule.place)
            if EVERY in rule.target:
                at = rule.target.index(EVERY)
                lists.setdefault((rule.target[:at], rule.group), []).append(rule._replace(target=rule.target[at + 1 :]))
        own = self._in_writing_order([rule for rule in rules if EVERY not in rule.target], walked is not None)
        return Shape(
            fields=[self._field(rule, walked) for rule in own],
            lists=[self._lines(target, members, dict(walked or {})) for (target, _), members in lists.items()],
        )

    def _target(self, generate: str | None, place: Place) -> Target:
        if self._netsuite and generate:
            # NetSuite's field ids are flat, whatever dots they hold.
            sublist, wildcard, column = generate.partition("[*].")
            return (sublist, EVERY, column) if wildcard else (generate,)
        if not (target := target_path(generate or "")):
            raise no_destination(place)
        if any(isinstance(key, int) and key > _MAX_POSITION for key in target):
            raise DocumentError(f"A position in generate is {_MAX_POSITION} at most.", place.at("generate"))
        return target

    def _in_writing_order(self, rules: list[Rule], in_list: bool) -> list[Rule]:
        """Of rows that share a `generate`, the last to write a value wins."""
        if self._netsuite:
            deciding = {rule.target: rule for rule in rules}
            deciding |= {rule.target: rule for rule in rules if in_list and rule.row.is_hard_coded}
            return list(deciding.values())
        ordered: list[Rule] = []
        for rule in rules:
            fixed = (at for at, each in enumerate(ordered) if each.row.immutable and each.target == rule.target)
            ordered.insert(next(fixed, len(ordered)), rule)
        return ordered

    def _lines(self, target: Target, rules: list[Rule], walked: Walked) -> Lines:
        loops: list[Loop] = []
        own: dict[int, Loop] = {}
        for rule in rules:
            for path in rule.paths_read:
                ends = [at + 1 for at, key in enumerate(path) if key is EVERY]
                # A path's last wildcards are for the lists within this one.
                for end in ends[: max(0, len(ends) - rule.target.count(EVERY))]:
                    if path[:end] in walked:
                        continue
                    over = _reference(path[:end], walked, xml=rule.is_xml)
                    loop = Loop(number=next(self._loop_numbers), over=over, inner=[])
                    (own[over.loop].inner if over.loop in own else loops).append(loop)
                    walked[path[:end]], own[loop.number] = loop.number, loop
        return Lines(target=_without_wildcards(target), loops=loops, shape=self.shape(rules, walked))

    def _field(self, rule: Rule, walked: Walked | None) -> Field:
        row = rule.row
        field = Field(
            name=row.generate or "",
            data_type=self._data_type(row),
            default=row.default,
            target=_without_wildcards(rule.target),
            source=_source(rule, walked or {}),
            unmatched="" if self._netsuite and walked is None and row.extract else UNSET,
            discard_if_empty=bool(row.discard_if_empty),
            only_on_create=self._netsuite and bool(row.immutable),
        )
        if not row.is_hard_coded:
            field.lookup, field.dates = row.lookup_name or None, row.dates
        self._add_condition(field, rule, walked or {})
        for name in (field.lookup, field.when_lookup):
            if walked and name and name in self._live_lookups:
                note_lookup_per_line(self._scope, name)
        return field

    def _data_type(self, row: _Row) -> DataType | None:
        data_type = (row.data_type or "").lower()
        return data_type if data_type in _DATA_TYPES else None

    def _add_condition(self, field: Field, rule: Rule, walked: Walked) -> None:
        conditional, place = rule.row.conditional, rule.place.at("conditional")
        field.when = rule.row.when((*_CONDITIONS, "ignore_if_set" if self._netsuite else "expression"), rule.place)
        if conditional and field.when in ("lookup_not_empty", "lookup_empty"):
            field.when_lookup = conditional.lookup_name or rule.row.lookup_name
            if not field.when_lookup:
                raise DocumentError(f"{field.when} needs a lookupName.", place)
        elif conditional and field.when == "expression":
            if not conditional.expression:
                raise DocumentError("This condition needs an expression.", place)
            field.when_expression = _template(conditional.expression, walked)


def _without_wildcards(target: Target) -> tuple[str | int, ...]:
    return tuple(key for key in target if key is not None)


def _source(rule: Rule, walked: Walked) -> Constant | Reference | Template | None:
    row = rule.row
    if row.is_hard_coded:
        if row.extract:
            raise DocumentError("A row takes an extract or a hardCodedValue, not both.", rule.place)
        return Constant(value=row.hard_coded_value)
    if not row.extract:
        return None
    return _template(row.extract, walked) if rule.is_template else _reference(rule.path, walked, xml=rule.is_xml)


def _reference(path: FieldPath, walked: Walked, *, xml: bool = False) -> Reference:
    start = next((end for end in range(len(path), 0, -1) if path[:end] in walked), 0)
    return Reference(loop=walked.get(path[:start]), path=path[start:], xml=xml)


def _template(text: str, walked: Walked) -> Template:
    """Handlebars has no wildcards, so each path with one gives way to a name."""
    references: dict[str, Reference] = {}

    def renamed(word: re.Match[str]) -> str:
        path = field_path(word["path"] or "")
        if EVERY not in path:
            return word[0]
        name = f"$each{len(references)}"
        references[name] = _reference(path, walked)
        return f"@root.{name}"

    return Template(text=_TAG.sub(lambda tag: _TAG_WORD.sub(renamed, tag[0]), text), references=references)

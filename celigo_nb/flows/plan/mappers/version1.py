"""Checks version 1 rows: those of Mapper 1.0, Transformation 1.0 and response mappings."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Any, NamedTuple

from msgspec import UNSET

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents.lookups import is_live, is_search, listed_lookups
from celigo_nb.flows.documents.model import Document, Model, typed
from celigo_nb.flows.plan.mapper_model import (
    Constant,
    DataType,
    Field,
    Lines,
    Loop,
    Reference,
    RowSearch,
    Shape,
    Subrecord,
    Template,
)
from celigo_nb.flows.plan.mappers.criteria import plan_criteria
from celigo_nb.flows.plan.mappers.lookups import named_lookups, note_lookup_per_line
from celigo_nb.flows.plan.mappers.references import Walked, reference_at, template_at, words_of_tags
from celigo_nb.flows.plan.mappers.searching import lookups_named, searching_rows
from celigo_nb.flows.plan.mappers.stored import MAX_DEPTH, StoredRow, no_destination, too_deep
from celigo_nb.flows.plan.paths import EVERY, FieldPath, field_path, json_path, target_path
from celigo_nb.flows.plan.scope import FlowScope

_DATA_TYPES: tuple[DataType, ...] = ("string", "number", "boolean", "stringarray", "numberarray", "json")
_CONDITIONS = ("record_created", "record_updated", "extract_not_empty", "lookup_not_empty", "lookup_empty")
_MAX_POSITION = 10_000

Target = tuple[str | int | None, ...]


class _Subrecord(Model):
    json_path: str | None = None
    mapping: Document | None = None
    lookups: Any = None


class _Row(StoredRow):
    discard_if_empty: bool | None = None
    immutable: bool | None = None
    sub_record_mapping: _Subrecord | None = None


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
    first_only: bool = False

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
        return [field_path(word) for words in words_of_tags(self.row.extract or "") for word in words if word]


@dataclass(frozen=True)
class ShapePlanner:
    scope: FlowScope
    lookups: Mapping[str, tuple[Document, Place]] = dataclasses.field(default_factory=dict)
    netsuite: bool = False
    start: tuple[str, ...] = ()
    """The `jsonPath` of each subrecord that its rows stand in."""
    lines_around: tuple[int, ...] = ()
    """The loops of the lists that those subrecords stand in."""
    loop_numbers: Iterator[int] = dataclasses.field(default_factory=count)
    key_sources: dict[tuple[str | int, ...], tuple[str, ...]] = dataclasses.field(default_factory=dict)
    """By a lookup's name and the loops round its row: where the row's key comes from."""

    def rules(self, rows: Iterable[Any], place: Place) -> list[Rule]:
        rules = []
        for number, document in enumerate(rows):
            where = place.at(number)
            row = typed(_Row, document or {}, where)
            if row.generate or row.has_source:
                rules.append(Rule(row, where, self._target(row.generate, where)))
        return rules

    def fields_and_lists(self, mapping: Any, place: Place) -> tuple[list[Rule], list[Rule]]:
        stored = typed(_Mapping, mapping or {}, place)
        lines = []
        for number, each in enumerate(stored.lists or []):
            where = place.at("lists", number)
            if not each or not (rules := self.rules(each.fields or [], where.at("fields"))):
                continue
            has_path = each.json_path not in (None, "", "$")
            if has_path and self.netsuite:
                self.scope.note("first-line-only", list=each.generate or "")
                rules = [rule._replace(first_only=True) for rule in rules]
            elif has_path:
                feature = f'The jsonPath of the list "{each.generate}"'
                self.scope.not_simulated(feature, "the rows' own paths gave its lines")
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
        fields = [self._field(rule, walked) for rule in own]
        searches = {name: stored for name, stored in self.lookups.items() if is_search(stored[0])}
        named = dict.fromkeys(name for field in fields for name in lookups_named(field, searches))
        return Shape(
            fields=fields,
            searches=[RowSearch(lookup=name, criteria=plan_criteria(*searches[name], walked)) for name in named],
            lists=[self._lines(target, members, dict(walked or {})) for (target, _), members in lists.items()],
        )

    def _target(self, generate: str | None, place: Place) -> Target:
        if self.netsuite and generate:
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
        if self.netsuite:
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
                    over = reference_at(path[:end], walked, xml=rule.is_xml)
                    loop = Loop(number=next(self.loop_numbers), over=over, inner=[])
                    (own[over.loop].inner if over.loop in own else loops).append(loop)
                    walked[path[:end]], own[loop.number] = loop.number, loop
        shape = self.shape(rules, walked)
        return Lines(
            target=_without_wildcards(target),
            loops=loops,
            shape=shape,
            first_only=rules[0].first_only,
            has_searches=searching_rows(shape) is not None,
        )

    def _field(self, rule: Rule, walked: Walked | None) -> Field:
        row = rule.row
        field = Field(
            name=row.generate or "",
            data_type=self._data_type(row),
            default=row.default,
            target=_without_wildcards(rule.target),
            source=_source(rule, walked or {}),
            unmatched="" if self.netsuite and walked is None and row.extract else UNSET,
            discard_if_empty=bool(row.discard_if_empty),
            only_on_create=self.netsuite and bool(row.immutable),
            is_id=self.netsuite and not self.start and walked is None and str(row.generate).lower() == "internalid",
        )
        if subrecord := self._subrecord(rule, walked or {}):
            field.source, field.data_type, field.unmatched = subrecord, None, UNSET
        elif not row.is_hard_coded:
            field.lookup, field.dates, field.extract = row.lookup_name or None, row.dates, row.extract or None
        self._add_condition(field, rule, walked or {})
        self._note_shared_answers(field, walked or {})
        return field

    def _note_shared_answers(self, field: Field, walked: Walked) -> None:
        """A binding gets the record and not the row, so it cannot always tell two of its questions apart."""
        for name in filter(None, (field.lookup, field.when_lookup)):
            lookup = self.lookups[name][0] if name in self.lookups else None
            if lookup is None or not is_live(lookup):
                continue
            if walked and not is_search(lookup):
                note_lookup_per_line(self.scope, name)
            elif name == field.lookup and lookup.get("searchField") and not lookup.get("expression"):
                key = (*(path for path in self.start if path != "$"), field.extract or "")
                if self.key_sources.setdefault((name, *self.lines_around, *walked.values()), key) != key:
                    feature = f'A search by "{name}" for each row that gives it another key'
                    self.scope.not_simulated(feature, "they all got one answer, unless each has its own lookup")

    def _subrecord(self, rule: Rule, walked: Walked) -> Subrecord | None:
        if (stored := rule.row.sub_record_mapping) is None:
            return None
        place = rule.place.at("subRecordMapping")
        inner = replace(
            self,
            lookups=listed_lookups({"lookups": stored.lookups}, place),
            start=(*self.start, stored.json_path or "$"),
            lines_around=(*self.lines_around, *walked.values()),
        )
        fields, lines = inner.fields_and_lists(stored.mapping, place.at("mapping"))
        if not fields and not lines:
            return None
        path, shape = json_path(stored.json_path or "$"), inner.shape([*fields, *lines])
        keys = [str(key) for key in takewhile(lambda each: isinstance(each, str), path or [])]
        if (path or [])[len(keys) :] not in ([], [EVERY]) and any(each.has_searches for each in shape.lists):
            self.scope.not_simulated(f'A search for each line of "{stored.json_path}"', "they all got one answer")
        # Of arrays within each other, the innermost holds the current line.
        loop = walked[max(walked, key=lambda each: each.count(EVERY))] if walked else None
        lookups = named_lookups(self.scope, inner.lookups.values(), stored.mapping)
        return Subrecord(loop=loop, path=path, keys=keys, shape=shape, lookups=lookups)

    def _data_type(self, row: _Row) -> DataType | None:
        data_type = (row.data_type or "").lower()
        return data_type if data_type in _DATA_TYPES else None

    def _add_condition(self, field: Field, rule: Rule, walked: Walked) -> None:
        conditional, place = rule.row.conditional, rule.place.at("conditional")
        field.when = rule.row.when((*_CONDITIONS, "ignore_if_set" if self.netsuite else "expression"), rule.place)
        if conditional and field.when in ("lookup_not_empty", "lookup_empty"):
            field.when_lookup = conditional.lookup_name or rule.row.lookup_name
            if not field.when_lookup:
                raise DocumentError(f"{field.when} needs a lookupName.", place)
        elif conditional and field.when == "expression":
            if not conditional.expression:
                raise DocumentError("This condition needs an expression.", place)
            field.when_expression = template_at(conditional.expression, walked)


def plan_extract(extract: str, place: Place) -> Reference | Template:
    """A path or a template that stands outside any row."""
    rule = Rule(_Row(extract=extract), place, ())
    return template_at(extract, {}) if rule.is_template else reference_at(rule.path, {}, xml=rule.is_xml)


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
    return template_at(row.extract, walked) if rule.is_template else reference_at(rule.path, walked, xml=rule.is_xml)

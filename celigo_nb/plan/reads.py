"""The record fields that a stage's rules, mappings and templates read."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET

from celigo_nb.documents.field_keys import keys_of
from celigo_nb.plan.mapper_model import JsonPath, Reference, Row, Shape, Template, Version1, Version2
from celigo_nb.plan.model import Filter, FindResults, Group, Request, Route, SourceRequest, Stage, TraceKey

_RECORD_PATH = re.compile(r"(?P<alone>\{\{\{?)?(?<![\w./\"'])record(?P<path>(?:\.(?:\w+|\[[^\]]+]))+)(?P<end>}})?")


class FieldRead(NamedTuple):
    path: tuple[str | None, ...]
    """None stands for every element."""
    optional: bool = False
    """Its reader provides for its absence, so only a near miss is worth mentioning."""
    enters_arrays: bool = False
    """Whether a name also reaches into the elements of an array."""
    whole_name: str | None = None
    """A top-level field that would serve as well."""

    def __str__(self) -> str:
        return ".".join("[*]" if key is None else key for key in self.path).replace(".[*]", "[*]")


def reads_of(stage: Stage) -> Iterator[FieldRead]:
    mapper = getattr(stage, "mapper", None)
    if isinstance(stage, Filter) and stage.rules:
        yield from rule_reads(stage.rules.rules)
    elif isinstance(stage, Route):
        yield from (read for branch in stage.branches if branch.rules for read in rule_reads(branch.rules.rules))
    elif isinstance(mapper, Version2) and not mapper.envelope:
        yield from _row_reads(mapper.rows, in_array=False)
    elif isinstance(mapper, Version1):
        yield from _shape_reads(mapper.shape)
    elif isinstance(stage, Group | FindResults):
        names = [field.name for field in stage.fields] if isinstance(stage, Group) else stage.key_fields
        yield from (FieldRead(tuple(keys_of(name)), enters_arrays=True, whole_name=name) for name in names)
    elif isinstance(stage, TraceKey) and not stage.bare_names:
        yield from _template_reads(stage.template)
    elif isinstance(stage, Request) and not isinstance(stage, SourceRequest) and stage.sends_mapped:
        yield from (read for operation in stage.operations for read in _template_reads(operation.body or ""))


def rule_reads(rule: Any, *, optional: bool = False) -> Iterator[FieldRead]:
    if not isinstance(rule, list) or rule[0] == "settings":
        return
    if rule[0] == "extract":
        yield FieldRead(tuple(rule[1:]), optional, enters_arrays=True)
    elif rule[0] == "template":
        yield from _template_reads(rule[1])
    else:
        for operand in rule[1:]:
            yield from rule_reads(operand, optional=optional or rule[0] == "empty")


def _template_reads(template: str, *, optional: bool = False) -> Iterator[FieldRead]:
    for tag in re.findall(r"\{\{.*?}}", template, re.DOTALL):
        for match in _RECORD_PATH.finditer(tag):
            printed = match["alone"] and match["end"] and "{{#" not in template
            yield FieldRead(tuple(keys_of(match["path"])), optional or not printed, enters_arrays=True)


def _path(segments: Sequence[object]) -> tuple[str | None, ...] | None:
    """None for a path with a slice or a search in it, which is too loose to call wrong."""
    plain = all(each is None or isinstance(each, str | int) for each in segments)
    return tuple(None if each is None else str(each) for each in segments) if plain else None


def _row_reads(rows: list[Row], *, in_array: bool) -> Iterator[FieldRead]:
    for row in rows:
        optional = row.default is not UNSET or row.when == "extract_not_empty"
        for source in [row.source, *(entry.source for entry in row.entries or [])]:
            if isinstance(source, Template):
                yield from _template_reads(source.text, optional=optional)
            elif isinstance(source, JsonPath) and (path := _path(source.path or [])):
                yield FieldRead(path, optional, in_array)
        yield from _row_reads(row.rows or [], in_array=in_array)
        for entry in row.entries or []:
            yield from _row_reads(entry.rows or [], in_array=True)


def _shape_reads(shape: Shape) -> Iterator[FieldRead]:
    sources = [(each.source, each.default is not UNSET or each.discard_if_empty) for each in shape.fields]
    sources += [(loop.over, False) for lines in shape.lists for loop in lines.loops]
    for source, optional in sources:
        if isinstance(source, Reference) and source.loop is None and not source.xml:
            path = tuple(str(key) for key in source.path if key is not None)
            yield FieldRead(path, optional, enters_arrays=True, whole_name=".".join(path))
    for lines in shape.lists:
        yield from _shape_reads(lines.shape)

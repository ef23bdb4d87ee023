"""Lists the paths that a stage's rules, mappings and templates read. The engine reports which of them it finds."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.plan.mapper_model import (
    JsonPath,
    Loop,
    Reference,
    Row,
    Shape,
    Subrecord,
    Template,
    Version1,
    Version2,
)
from celigo_nb.flows.plan.model import (
    FieldRead,
    Filter,
    FindExisting,
    Group,
    Request,
    Route,
    SourceRequest,
    Stage,
    TraceKey,
    Upsert,
)
from celigo_nb.flows.plan.paths import EVERY, FieldPath, field_path

TEMPLATE_NAME = r"""[^\s!"#%-,./;->@\[-^`{-~]+"""
"""A key that Handlebars takes without brackets."""

_TEMPLATE_PATH = re.compile(
    r"""(?P<alone>\{\{\{?\s*)?(?<![\w./"'-])"""
    rf"(?P<path>(?:record|rows|settings)(?:\.(?:{TEMPLATE_NAME}|\[[^\]]+]))+)(?P<end>\s*}}}})?"
)
_PRINTED_PATH = re.compile(r"\{\{\{((?:\w|\.|\[[^\]]*])+)}}}")
_QUOTED = re.compile(r"""(?<=\s)(?:"[^"]*"|'[^']*')""")
_TEXT_TESTS = ("equals", "notequals", "contains", "doesnotcontain", "startswith", "endswith", "matches")
_SUPPLIED_BY_THE_PLATFORM = ("job", "testMode", "fileMeta", "headers", "queryParams")


def reads_of(stage: Stage) -> Iterator[FieldRead]:
    """Every path of the stage that is definite enough to call wrong."""
    mapper = getattr(stage, "mapper", None)
    if isinstance(stage, Filter) and stage.rules:
        yield from _rule_reads(stage.rules.rules)
    elif isinstance(stage, Route):
        yield from (read for branch in stage.branches if branch.rules for read in _rule_reads(branch.rules.rules))
    elif isinstance(mapper, Version2):
        yield from _row_reads(mapper.rows, FieldRead(syntax="jsonPath", path=(), envelope=mapper.envelope))
    elif isinstance(mapper, Version1):
        yield from _shape_reads(mapper.shape, {})
    elif isinstance(stage, FindExisting | Upsert) and isinstance(stage.key, Reference) and not stage.key.xml:
        yield FieldRead(syntax="version1", path=stage.key.path)
    elif isinstance(stage, FindExisting) and stage.criteria:
        yield from _criteria_reads(stage.criteria.text)
    elif isinstance(stage, Group):
        yield from key_reads(field.name for field in stage.fields)
    elif isinstance(stage, TraceKey) and not stage.bare_names:
        yield from _template_reads(stage.template)
    elif isinstance(stage, Request) and not isinstance(stage, SourceRequest):
        for operation in stage.operations:
            unmapped = not stage.sends_mapped and operation.sql is None
            yield from (replace(x, unmapped=unmapped) for x in _template_reads(operation.sql or operation.body or ""))


def key_reads(names: Iterable[str], *, unmapped: bool = False) -> list[FieldRead]:
    """For the fields that rows are grouped by, or that a `Lookup` table is matched on."""
    return [
        FieldRead(syntax="version1", path=field_path(name), unmapped=unmapped)
        if EVERY in field_path(name)
        else FieldRead(syntax="key", path=tuple(keys_of(name)), whole_name=name, unmapped=unmapped)
        for name in names
    ]


def _criteria_reads(text: str) -> Iterator[FieldRead]:
    """The paths that a search's template prints, unless a block may provide for their absence."""
    for path in [] if "{{#" in text else _PRINTED_PATH.findall(text):
        if path.split(".")[0] not in ("settings", "connection", "import", "lookup", *_SUPPLIED_BY_THE_PLATFORM):
            yield FieldRead(syntax="version1", path=field_path(path))


def _rule_reads(rule: Any, *, optional: bool = False, beside_field: bool = False) -> Iterator[FieldRead]:
    match rule:
        case ["extract", *path]:
            yield FieldRead(syntax="rule", path=tuple(path), optional=optional, may_be_text=beside_field)
        case ["settings", *path]:
            yield FieldRead(syntax="setting", path=("settings", *path), optional=optional)
        case ["template", text]:
            yield from _template_reads(text, optional=optional)
        case [operator, *operands]:
            two_fields = operator in _TEXT_TESTS and isinstance(operands[0], list)
            for number, operand in enumerate(operands):
                beside = beside_field or (two_fields and number == 1)
                yield from _rule_reads(operand, optional=optional or operator == "empty", beside_field=beside)


def template_keys(path: str) -> tuple[str, ...]:
    """Handlebars takes whatever stands in brackets as the name, quotes included."""
    return tuple(bracketed or bare for bracketed, bare in re.findall(r"\[([^\]]+)]|([^.]+)", path))


def _template_reads(template: str, *, optional: bool = False) -> Iterator[FieldRead]:
    for tag in re.findall(r"\{\{(?!!).*?}}", template, re.DOTALL):
        for match in _TEMPLATE_PATH.finditer(_QUOTED.sub("", tag)):
            path, in_blocks = template_keys(match["path"]), "{{#" in template
            printed = bool(match["alone"] and match["end"]) and not in_blocks
            # Inside a block, `rows` and `settings` may be fields of the block's own context.
            if path[0] == "record" or not in_blocks:
                yield FieldRead(syntax="template", path=path, optional=optional or not printed)


def _row_reads(rows: list[Row], base: FieldRead) -> Iterator[FieldRead]:
    """`base` says where the rows stand: in an envelope or not, and within which array entries."""
    for row in rows:
        optional = _provides_for_absence(row.default, row.when)
        yield from _source_reads(row.source, replace(base, optional=optional, takes_many=row.data_type == "string"))
        yield from _row_reads(row.rows or [], base)
        for entry in row.entries or []:
            lenient = optional or _provides_for_absence(entry.default, entry.when)
            yield from _source_reads(entry.source, replace(base, optional=lenient, takes_many=True))
            if entry.source is None:
                yield from _row_reads(entry.rows or [], base)
            elif isinstance(entry.source, JsonPath) and entry.source.path is not None:
                yield from _row_reads(entry.rows or [], replace(base, within=[*base.within, entry.source.path]))


def _provides_for_absence(default: Any, when: str | None) -> bool:
    return default is not UNSET or when == "extract_not_empty"


def _source_reads(source: object, base: FieldRead) -> Iterator[FieldRead]:
    if isinstance(source, Template):
        for read in _template_reads(source.text, optional=base.optional):
            yield replace(read, within=base.within, envelope=base.envelope)
    elif isinstance(source, JsonPath) and source.path:
        path = tuple(each for each in source.path if each is EVERY or isinstance(each, str))
        # A slice or a search is too loose to call wrong.
        if len(path) == len(source.path) and not (base.envelope and path[0] in _SUPPLIED_BY_THE_PLATFORM):
            yield replace(base, path=path)


def _shape_reads(shape: Shape, loop_paths: dict[int | None, FieldPath]) -> Iterator[FieldRead]:
    for field in shape.fields:
        if isinstance(source := field.source, Reference) and not source.xml:
            path = (*loop_paths.get(source.loop, ()), *source.path)
            yield FieldRead(syntax="version1", path=path, optional=field.default is not UNSET or field.discard_if_empty)
        elif isinstance(source, Subrecord) and source.path == source.keys:
            start = (*loop_paths.get(source.loop, ()), *source.keys)
            reads = _shape_reads(source.shape, loop_paths | {None: start})
            # What `jsonPath` picks may be absent, or an array, whose first row its paths then read.
            yield from (replace(read, optional=bool(source.keys) or read.optional) for read in reads)
    for search in shape.searches:
        yield from _criteria_reads(search.criteria.text) if search.criteria and None not in loop_paths else ()
    for lines in shape.lists:
        _add_loop_paths(lines.loops, loop_paths)
        yield from _shape_reads(lines.shape, loop_paths)


def _add_loop_paths(loops: list[Loop], paths: dict[int | None, FieldPath]) -> None:
    for loop in loops:
        paths[loop.number] = (*paths.get(loop.over.loop, ()), *loop.over.path)
        _add_loop_paths(loop.inner, paths)

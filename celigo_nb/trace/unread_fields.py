"""Findings on text that names a field of the records, and that the platform does not read as one."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from celigo_nb.data.path_texts import extract_text
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.plan.mapper_model import Constant, JsonPath, Row, Template, Version2
from celigo_nb.flows.plan.model import Request, Stage, Step
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.flows.plan.reads import TEMPLATE_NAME, template_keys
from celigo_nb.trace.missing_fields import any_has
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import StageFinding, Trace, finding_at

_SAMPLE_RECORDS = 50
_COLUMN = re.compile(r"""(?:df|row|record)\.(?P<path>.+)|\w+(?P<keys>(?:\[(["']).+?\3])+)""")
"""A field as pandas or a script reads it."""
_TAG = re.compile(r"(?<!\\)\{\{+~?(?P<mark>[#/!]?)(?P<words>.*?)~?}}", re.DOTALL)
_KEY = rf"(?:{TEMPLATE_NAME}|\[[^\]]+])"
_WORD = re.compile(rf""""[^"]*"|'[^']*'|[(@][^\s()]+|\w+=|(?P<path>{_KEY}(?:\.{_KEY})*)""")
_SAME_CONTEXT = ("if", "unless", "compare")
_ALWAYS_THERE = {
    *("record", "rows", "data", "batch_of_records", "request", "lookup", "hashOptions", "hmacOptions"),
    *("this", "else", "true", "false", "null", "timestamp"),
}


def unread_fields(trace: Trace) -> Iterator[StageFinding]:
    """The findings `field-name-as-text` and `field-without-record`."""
    for step, stage in trace.slots:
        if trace.tallies[stage.slot]["input"]:
            yield from dict.fromkeys(_StageCheck(trace, step, stage).findings())


class _StageCheck:
    def __init__(self, trace: Trace, step: Step, stage: Stage) -> None:
        self._trace, self._step, self._stage = trace, step, stage
        self._finding = partial(finding_at, trace, stage.slot, records=trace.tallies[stage.slot]["input"])
        self._sample = cache(self._first_records)

    def findings(self) -> Iterator[StageFinding]:
        stage = self._stage
        if isinstance(mapper := getattr(stage, "mapper", None), Version2):
            yield from self._in_rows(mapper.rows, (), envelope=mapper.envelope)
        # A lookup's templates, and an import's URI, do see bare names.
        elif isinstance(stage, Request) and self._step.kind == "import" and stage.batch_size == 1:
            unmapped = next((each for each in self._step.stages if each.name == "mapping"), stage).slot
            for operation in stage.operations:
                slot = stage.slot if stage.sends_mapped or operation.sql else unmapped
                yield from self._in_template(operation.sql or operation.body or "", slot)
            for _, value in stage.headers:
                yield from self._in_template(value, unmapped)

    def _first_records(self, slot: int) -> list[Any]:
        return list(RecordSequence(self._trace, Selection(slot, "input"))[:_SAMPLE_RECORDS])

    def _in_rows(self, rows: list[Row], within: FieldPath, *, envelope: bool) -> Iterator[StageFinding]:
        """`within` is the path of the array element that the rows are mapped for."""
        for row in rows:
            if isinstance(row.source, Template):
                yield from self._in_template(row.source.text, self._stage.slot)
            elif isinstance(row.source, Constant) and row.source.is_extract:
                text = str(row.source.value)
                if keys := self._field_meant(text, within):
                    instead = extract_text([*[self._root(self._stage.slot)] * envelope, *keys])
                    yield self._finding("field-name-as-text", row=row.name, text=text, instead=instead)
            yield from self._in_rows(row.rows or [], within, envelope=envelope)
            for entry in row.entries or []:
                path = entry.source.path or [] if isinstance(entry.source, JsonPath) else []
                inner = tuple(key for key in path[envelope:] if key is EVERY or isinstance(key, str))
                yield from self._in_rows(entry.rows or [], inner or within, envelope=envelope)

    def _field_meant(self, text: str, within: FieldPath) -> list[str] | None:
        column = _COLUMN.fullmatch(text)
        keys = tuple(keys_of(column["path"] or column["keys"] if column else text.strip("`")))
        for path in (each for each in [(*within, *keys), keys, (text,)] if keys):
            if any_has(self._sample(self._stage.slot), path):
                return [key for key in path if key is not None]
        return list(keys) if column and column["keys"] else None

    def _in_template(self, template: str, slot: int) -> Iterator[StageFinding]:
        for name in _outer_paths(template):
            keys = template_keys(name)
            is_known = keys[0] in _ALWAYS_THERE or keys[0] in self._step.variables or name.isdecimal()
            if not is_known and any_has(self._sample(slot), keys):
                root = self._root(slot)
                instead = f"{root}{'.[0]' * (root == 'rows')}.{name}"
                yield self._finding("field-without-record", name=name, root=root, instead=instead)

    def _root(self, slot: int) -> str:
        return "rows" if isinstance(self._sample(slot)[0], list) else "record"


def _outer_paths(template: str) -> Iterator[str]:
    """The paths that a template reads outside any block that has a context of its own."""
    depth = 0
    for tag in _TAG.finditer(template):
        words = [each["path"] for each in _WORD.finditer(tag["words"])]
        if tag["mark"] in ("", "#") and not depth:
            # The first of several words is a helper.
            yield from filter(None, words[len(words) > 1 :])
        if words and words[0] not in _SAME_CONTEXT:
            depth += {"#": 1, "/": -1}.get(tag["mark"], 0)

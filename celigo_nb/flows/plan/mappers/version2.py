"""Checks Mapper 2.0 rows, which Transformation 2.0 has too."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from msgspec import UNSET

from celigo_nb.errors import DocumentError, NotSimulatedError, Place, suggest
from celigo_nb.flows.documents.model import Document, typed
from celigo_nb.flows.plan.mapper_model import ArrayEntry, Constant, DataType, JsonPath, Row, Template
from celigo_nb.flows.plan.mappers.lookups import note_lookup_per_line
from celigo_nb.flows.plan.mappers.stored import MAX_DEPTH, StoredRow, too_deep
from celigo_nb.flows.plan.paths import json_path
from celigo_nb.flows.plan.scope import FlowScope

_ARRAYS: tuple[DataType, ...] = ("stringarray", "numberarray", "booleanarray", "objectarray")
_DATA_TYPES: tuple[DataType, ...] = ("string", "number", "boolean", "object", *_ARRAYS)
_OTHER_TYPE_NAMES = {
    "number": ("int", "integer", "float", "double", "decimal"),
    "string": ("str", "text", "date", "datetime"),
    "boolean": ("bool",),
    "object": ("dict",),
}
_STATUSES = ("Active", "Draft", "Inactive")
_WHEN_EMPTY = ("extract_not_empty", "fail_record_when_empty")
_CONDITIONS = (*_WHEN_EMPTY, "record_created", "record_updated")
_MAX_EXTRACT = 1024
_LOSES_THE_ARRAY = re.compile(r"\$\[\d+](,|$)")


class _Row(StoredRow):
    status: str | None = None
    mappings: list[Document] | None = None
    build_array_helper: list[Document] | None = None

    @property
    def is_blank(self) -> bool:
        """The platform drops such a row on saving."""
        return not (self.generate or self.has_source or self.mappings or self.build_array_helper)

    @property
    def has_destination(self) -> bool:
        """An unnamed object's children are written into its parent, and an `arrayarray` fails wherever it is."""
        return bool(self.generate or (self.data_type == "object" and self.mappings) or self.data_type == "arrayarray")


@dataclass(frozen=True)
class RowPlanner:
    scope: FlowScope
    live_lookups: Collection[str] = ()
    defaults_to_null: bool = False
    """Database and table-file imports gain `default: null` on saving."""
    depth: int = 0
    per_line: bool = False

    def rows(self, documents: list[Document], place: Place) -> list[Row]:
        if self.depth > MAX_DEPTH:
            raise too_deep(place)
        stored = [(typed(_Row, each, place.at(number)), place.at(number)) for number, each in enumerate(documents)]
        active = [(row, where) for row, where in stored if not row.is_blank and _is_active(row, where)]
        writing = [(row, where) for row, where in active if row.has_destination]
        if not writing and self.depth == 0:
            arrays = [(row, where) for row, where in active if row.data_type == "objectarray"]
            # A lone unnamed array is the whole output.
            writing = arrays if len(arrays) == 1 else []
        used = {where for _, where in writing}
        for _, where in active:
            if where not in used:
                self.scope.note("row-without-destination", row=str(where))
        return [self._row(row, where) for row, where in writing]

    def _row(self, stored: _Row, place: Place) -> Row:
        if stored.data_type == "arrayarray":
            name, when = stored.generate or "", _condition(stored, _CONDITIONS, place)
            self.scope.note("array-of-arrays", row=name)
            return Row(name=name, data_type="objectarray", when=when, is_array_of_arrays=True)
        if stored.data_type not in _DATA_TYPES:
            raise DocumentError(_no_data_type(stored.data_type), place, "mandatory_destination_datatype")
        when = _condition(stored, _CONDITIONS, place)
        row = Row(name=stored.generate or "", data_type=stored.data_type, when=when, default=stored.default)
        has_children = stored.build_array_helper if stored.data_type in _ARRAYS else stored.mappings
        if stored.is_hard_coded and (stored.has_source or not has_children):
            row.source = _hard_coded(stored, place.at("hardCodedValue"))
            return row
        row.lookup, row.dates = stored.lookup_name or None, stored.dates
        if row.lookup in self.live_lookups and self.per_line:
            note_lookup_per_line(self.scope, str(row.lookup))
        if stored.data_type in _ARRAYS:
            row.entries = self._entries(stored, place)
        elif stored.data_type == "object" and stored.mappings:
            if stored.extract:
                raise DocumentError('"extract" should not be present if "mappings" field is present', place)
            row.rows = replace(self, depth=self.depth + 1).rows(stored.mappings, place.at("mappings"))
        else:
            row.source, row.default = _source(stored.extract, place), self._default(stored, when)
        return row

    def _default(self, stored: _Row, when: str | None) -> Any:
        gains_null = self.defaults_to_null and not stored.lookup_name and when not in _WHEN_EMPTY
        return None if gains_null and stored.default is UNSET else stored.default

    def _entries(self, row: _Row, place: Place) -> list[ArrayEntry]:
        if row.data_type == "objectarray" and not row.build_array_helper:
            reason = '"buildArrayHelper" or "hardCodedValue" must be present for object array datatype.'
            raise DocumentError(reason, place)
        if row.lookup_name in self.live_lookups:
            note_lookup_per_line(self.scope, str(row.lookup_name))
        places = (place.at("buildArrayHelper", number) for number, _ in enumerate(row.build_array_helper or []))
        stored = [(typed(_Row, each, at), at) for each, at in zip(row.build_array_helper or [], places, strict=True)]
        entries = [self._entry(entry, row.data_type == "objectarray", where) for entry, where in stored]
        name = row.generate or ""
        if row.extract and not stored:
            extract = json.dumps(row.extract, ensure_ascii=False)
            is_constant = isinstance(_source(row.extract, place), Constant)
            instead = f"hardCodedValue: {extract}" if is_constant else f"buildArrayHelper: [{{extract: {extract}}}]"
            self.scope.note("array-extract-unused", row=name, type=str(row.data_type), instead=instead)
        for entry, _ in stored:
            if _LOSES_THE_ARRAY.match(entry.extract or ""):
                self.scope.note("array-entry-lost", row=name, extract=str(entry.extract))
                return []
        return [entry for entry in entries if entry.source or entry.rows is not None]

    def _entry(self, stored: _Row, of_objects: bool, place: Place) -> ArrayEntry:
        when = _condition(stored, _WHEN_EMPTY, place)
        source = _source(stored.extract, place)
        if isinstance(source, Constant):
            raise DocumentError("extract only supports json path or handlebars expression", place.at("extract"))
        if not (of_objects and stored.mappings):
            return ArrayEntry(source=source, rows=None, default=self._default(stored, when), when=when)
        if isinstance(source, Template):
            raise NotSimulatedError("An entry that has both a template and child mappings is not simulated.", place)
        source = None if stored.extract == "$" else source
        inner = replace(self, depth=self.depth + 1, per_line=self.per_line or source is not None)
        rows = inner.rows(stored.mappings, place.at("mappings"))
        return ArrayEntry(source=source, rows=rows, default=stored.default, when=when)


def _no_data_type(given: str | None) -> str:
    refusal = "Destination datatype is a required field."
    if not given:
        return refusal
    meant = (name for name, others in _OTHER_TYPE_NAMES.items() if given.lower().rstrip("0123456789") in others)
    advice = suggest(next(meant, given), _DATA_TYPES)
    return f'There is no dataType "{given}". {advice} The platform says: {refusal}'


def _is_active(row: _Row, place: Place) -> bool:
    if not row.status:
        raise DocumentError("Mapping object must have status field present.", place, "status_field_absent")
    if row.status not in _STATUSES:
        reason = f"{row.status} is not a valid enum for status field. {suggest(row.status, _STATUSES)}"
        raise DocumentError(reason, place.at("status"), "invalid_status_enums")
    return row.status == "Active"


def _condition(row: _Row, choices: tuple[str, ...], place: Place) -> str | None:
    when = row.when(choices, place)
    rivals = {"default": row.default, "lookupName": row.lookup_name or UNSET, "hardCodedValue": row.hard_coded_value}
    for key, value in rivals.items():
        if when == "fail_record_when_empty" and value is not UNSET:
            reason = f'"{key}" and conditional.when "{when}" cannot be present in mapping simultaneously.'
            raise DocumentError(reason, place, "unsupported_mapping")
    return when


def _source(extract: str | None, place: Place) -> Constant | JsonPath | Template | None:
    if not extract:
        return None
    if len(extract) > _MAX_EXTRACT:
        reason = f"The maximum size of the field extract should be {_MAX_EXTRACT} characters."
        raise DocumentError(reason, place.at("extract"), "size_limit_exceeded")
    if "{{" in extract:
        return Template(text=extract)
    return JsonPath(path=json_path(extract)) if extract.startswith("$") else Constant(value=extract, is_extract=True)


def _hard_coded(row: _Row, place: Place) -> Constant:
    value = row.hard_coded_value
    if value is None or row.data_type not in ("object", "objectarray"):
        return Constant(value=[] if value == "" and row.data_type in _ARRAYS else value)
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = None
    members = parsed if row.data_type == "objectarray" and isinstance(parsed, list) else [parsed]
    if not all(isinstance(member, dict) for member in members):
        expected = "a JSON object" if row.data_type == "object" else "a JSON object, or an array of them"
        raise DocumentError(f"The hardCodedValue of an {row.data_type} row must be {expected}.", place)
    return Constant(value=value)

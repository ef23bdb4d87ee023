"""Refuses what is typed in a flow cell and would do nothing: a misspelt, misplaced or overruled field."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from celigo_nb.errors import nearest
from celigo_nb.flows.cells.known_keys import FILE_PARTS, PARTS, STEP_WORDS, misspelt_field
from celigo_nb.flows.cells.netsuite import is_short_netsuite
from celigo_nb.flows.cells.yaml_reading import CellYaml
from celigo_nb.flows.documents.model import MOCKS, Document, Path
from celigo_nb.flows.documents.store import Store, inline_id

_STEPS = ("source", "lookup", "import")
_ENTRIES = ("generator", "processor")
_TABLES = ("mappings", "responseMapping", "settings", "map", "configuration")
"""Their keys are the user's own names."""
_FLOW_WORDS = {
    *("pageGenerators", "pageProcessors", "nextRouterId", "inputFilter", "proceedOnFailure", "responseMapping"),
    *("oneToMany", "pathToMany", "ignoreExisting", "ignoreMissing", "traceKeyTemplate", "responseTransform"),
    *("mockOutput", "mockResponse"),
}
"""Fields whose names no user would give to a constant of their own."""
_DATA_TYPE = re.compile("(string|number|boolean|object)(array)?")
_COMPARISON = re.compile(r"[^${]*\s(?:[=!<>]=|[<>]|is)\s.*")
_EXPORT_TYPES = ("delta", "once", "test")
_EMPTY: tuple[Any, ...] = (None, False, "", [], {})
_ALSO_IN_ADAPTORS = ("test", "file", "settings", "lookup", "export", "import", "http")

_ValuesByKey = dict[tuple[str, str], list[Any]]
"""Values by the key of the object that they stand in, and their own key."""


@dataclass(frozen=True)
class _Object:
    """An object in the cell, such as a branch or a mapping row, with what surrounds it."""

    fields: Document
    path: Path
    part: str
    outer: "_Object | None"
    stored: _ValuesByKey
    """The fields of its document as the workspace holds it, unless this cell wrote that version."""
    is_pasted: bool
    """Whether the document has an id that the workspace does not know."""
    under: str = ""
    """The key that it stands under."""

    def outwards(self) -> Iterator["_Object"]:
        yield self
        yield from self.outer.outwards() if self.outer else ()

    def stored_values(self, key: str) -> list[Any]:
        return self.stored.get((self.under, key), [])


def _values_by_key(documents: Iterable[Document | None]) -> _ValuesByKey:
    found: _ValuesByKey = {}
    pending: list[tuple[str, Any]] = [("", each) for each in documents]
    while pending:
        under, value = pending.pop()
        if isinstance(value, list):
            pending += ((under, each) for each in value)
        elif isinstance(value, dict) and under not in MOCKS:
            pending += value.items()
            for key, each in value.items():
                found.setdefault((under, key), []).append(each)
    return found


def _is_table(key: str, value: Any) -> bool:
    return isinstance(value, dict) and key in _TABLES and (key != "responseMapping" or is_short_merge(value))


def is_short_merge(merge: Document) -> bool:
    """Whether a responseMapping is written as `field: path` rows."""
    return bool(merge) and all(isinstance(merge[key], str) for key in ("fields", "lists") if key in merge)


class CellChecker:
    """Checks each field of a cell. One that the platform itself wrote is never refused, however odd it looks."""

    def __init__(self, yaml: CellYaml, store: Store, flow_name: str) -> None:
        self._yaml, self._store, self._flow_name = yaml, store, flow_name

    def check(self, flow: Document, flow_id: str) -> None:
        self._object(self._document(flow, (), "flow", None, "flows", flow_id))

    @cached_property
    def _loaded_fields(self) -> _ValuesByKey:
        return _values_by_key(each for members in self._store.loaded.values() for each in members.values())

    def _document(
        self, value: Document, path: Path, part: str, outer: _Object | None, family: str, key: str
    ) -> _Object:
        stored = self._store.get(family, key)
        # A cell without the id wrote the stored version itself.
        is_foreign = bool(value.get("_id")) or key not in self._store.typed_in
        versions = [self._store.loaded.get(family, {}).get(key), stored if is_foreign else None]
        return _Object(value, path, part, outer, _values_by_key(versions), bool(value.get("_id") and not stored))

    def _object(self, where: _Object) -> None:
        part = PARTS[where.part]
        for key, value in where.fields.items():
            if not any(each == value or each not in _EMPTY for each in where.stored_values(key)):
                self._key(where, key)
        for key, reason in _overruled(where.part, where.fields, where.under):
            if where.fields[key] not in where.stored_values(key) and not where.is_pasted:
                self._yaml.refuse_at((*where.path, key), reason)
        for key, value in where.fields.items():
            if _is_table(key, value):
                self._table(where, key)
            elif key == "netsuite" and where.part == "import" and is_short_netsuite(where.fields):
                # The shorthand checks itself as it is expanded.
                continue
            elif key in part.children:
                self._members(where, key, value, (*where.path, key))

    def _members(self, outer: _Object, key: str, value: Any, path: Path) -> None:
        part = PARTS[outer.part].children[key]
        if isinstance(value, list):
            for number, each in enumerate(value):
                self._members(outer, key, each, (*path, number))
        elif isinstance(value, dict) and part in _STEPS:
            family = STEP_WORDS[key]
            step_id = str(value.get("_id") or inline_id(self._flow_name, family, str(value.get("name"))))
            self._object(self._document(value, path, part, outer, family, step_id))
        elif isinstance(value, dict):
            self._object(replace(outer, fields=value, path=path, part=part, outer=outer, under=key))

    def _table(self, where: _Object, key: str) -> None:
        """Refuses a field that wrong indentation has put among the user's own names, as among mapping rows."""
        above: Any = ""
        for name, value in where.fields[key].items():
            path = (*where.path, key, name)
            if (
                key in ("mappings", "responseMapping")
                and _is_field(name, value)
                and (home := _right_place(where, name))
            ):
                self._yaml.refuse_at(path, f'"{name}" is indented under `{key}:`, and belongs {home}.')
            if key == "mappings" and not isinstance(above, str) and _is_field_of_row(name, value, above):
                self._yaml.refuse_at(path, f'"{name}" belongs to the row above it: indent it under that row\'s name.')
            if key == "mappings" and key in PARTS[where.part].children and isinstance(value, dict):
                self._members(where, key, value, path)
            above = value

    def _key(self, where: _Object, key: str) -> None:
        part, path = PARTS[where.part], (*where.path, key)
        if where.part in _ENTRIES and where.fields.keys() & STEP_WORDS:
            self._beside_step(where, key)
        if key in part.keys:
            return
        synonym = None if where.is_pasted else part.synonyms.get(key)
        if not synonym and (home := _right_place(where, key)):
            self._yaml.refuse_at(path, f'"{key}" belongs {home}.')
        if (where.under, key) in self._loaded_fields:
            return
        if real := synonym or misspelt_field(key, part):
            self._yaml.refuse_at(path, f'There is no field "{key}" here. Did you mean "{real}"?')
        if part.only and not (where.is_pasted and where.fields.keys() & part.children):
            self._yaml.refuse_at(path, f'"{key}" would do nothing here. {part.only}')
        if not where.is_pasted and not part.is_open:
            self._unknown_key(where, key)

    def _beside_step(self, entry: _Object, key: str) -> None:
        """Checks a key that stands beside `export:`, `lookup:` or `import:`."""
        word, path = next(each for each in entry.fields if each in STEP_WORDS), (*entry.path, key)
        if entry.part == "generator" and key in ("import", "lookup"):
            self._yaml.refuse_at(path, f"A source is an export. Put this {key} under pageProcessors.")
        if key in STEP_WORDS and key != word:
            self._yaml.refuse_at(path, "One entry holds one step. Start the next with a dash.")
        if key in ("_importId", "_exportId") and entry.fields[key]:
            self._yaml.refuse_at(path, f"`{word}:` and {key} both say which step this is. Keep one of them.")
        kind = "import" if word == "import" else "export"
        if key == "type" and entry.part == "processor" and entry.fields[key] != kind:
            self._yaml.refuse_at(path, f'The type of an entry with `{word}:` is "{kind}". Leave it out.')
        of_step = key in (*PARTS["import"].keys, *PARTS["lookup"].keys) and key != "_id"
        is_filter = key in ("filter", "inputFilter") and isinstance(entry.fields[key], str)
        is_export_type = key == "type" and entry.fields[key] in _EXPORT_TYPES
        if (of_step and key not in PARTS[entry.part].keys) or is_filter or is_export_type:
            self._yaml.refuse_at(path, f'"{key}" belongs {PARTS["import"].place.format(word=word)}.')

    def _unknown_key(self, where: _Object, key: str) -> None:
        """Refuses a key that is known nowhere, if it is a row outside its table, or a typo that is misplaced too."""
        fields, value, path = where.fields, where.fields[key], (*where.path, key)
        known = PARTS[where.part].keys
        above = next((each for each in reversed(list(fields)[: list(fields).index(key)]) if each in known), "")
        slid_out = above == "responseMapping" and isinstance(value, str) and _is_table(above, fields[above])
        if (above in _TABLES and fields[above] is None) or slid_out:
            self._yaml.refuse_at(path, f'"{key}" is no field here. If it is part of `{above}:`, indent it under that.')
        if _is_row(value) and where.part in ("logic", "expression"):
            self._yaml.refuse_at(
                path, f'"{key}" is a mapping row. Write `rulesTwoDotZero: {{mappings: {{{key}: ...}}}}`.'
            )
        if _is_row(value):
            self._yaml.refuse_at(
                path, f'"{key}" is no field here. A mapping row goes under `mappings:`, in its step or row.'
            )
        for name in _neighbours(where) if len(key) > 6 else ():
            if real := nearest(key, PARTS[name].own, 0.87):
                self._yaml.refuse_at(
                    path, f'There is no field "{key}". Did you mean "{real}"? It belongs {_right_place(where, real)}.'
                )


def _is_row(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value.keys() & {"extract", "hardCodedValue"})
    return isinstance(value, str) and (value.startswith("$") or "{{" in value)


def _is_field(name: str, value: Any) -> bool:
    """Whether what stands among the rows of a mapping can only have been meant as a field of the step or flow."""
    if name == "filter":
        return isinstance(value, str) and bool(_COMPARISON.fullmatch(value))
    if name == "hooks":
        return isinstance(value, dict) and any(map(PARTS["hooks"].owns, value))
    return name in _FLOW_WORDS and not _is_row(value)


def _is_field_of_row(name: str, value: Any, row_above: Any) -> bool:
    if name == "extract":
        return row_above is None
    if name == "dataType":
        return bool(_DATA_TYPE.fullmatch(str(value)))
    return name not in ("default", "generate", "mappings") and PARTS["row"].owns(name) and not _is_row(value)


def _neighbours(where: _Object) -> list[str]:
    """The parts that a slip of indentation leads to, likeliest first."""
    children = PARTS[where.part].children
    typed = [children[key] for key in reversed(where.fields) if key in children]
    inner = ["transformation"] if where.part in ("logic", "expression") else []
    return list(dict.fromkeys([*inner, *typed, *(each.part for each in where.outwards()), *children.values()]))


def _right_place(where: _Object, key: str) -> str | None:
    """Where a field that is out of place would take effect."""
    names = _neighbours(where)
    if PARTS[where.part].is_open:
        # An adaptor has fields of its own that are named like those of a mapping row or a flow.
        related = (*_STEPS, "processor", *FILE_PARTS)
        names = [] if where.is_pasted or key in _ALSO_IN_ADAPTORS else [name for name in names if name in related]
    elif where.is_pasted:
        names = [name for name in names if name in ("processor", "router", "branch", "hooks")]
    else:
        names += ["import", "source", "lookup", "processor", "generator", "branch", "router", "flow", "hooks"]
    name = next((each for each in names if PARTS[each].owns(key)), None)
    if name is None:
        return None
    words = (
        each for outer in where.outwards() if outer.part in _ENTRIES for each in outer.fields if each in STEP_WORDS
    )
    word, around = next(words, "import"), [each.part for each in where.outwards()]
    if name in _STEPS and not (name in around or name in _neighbours(where)[:1]):
        word = "export" if PARTS["source"].owns(key) and not PARTS["import"].owns(key) else name
        return f"in {'a' if word == 'lookup' else 'an'} {word}: put it directly under `{word}:`"
    if key in STEP_WORDS:
        return "in an entry of pageGenerators or pageProcessors: start it with a dash"
    return PARTS[name].place.format(word="import" if "generator" in around and name == "processor" else word, key=key)


def _overruled(part: str, fields: Document, under: str) -> Iterator[tuple[str, str]]:
    """Each field that does nothing because of another field, or for want of one, with the reason."""
    given = {key: value for key, value in fields.items() if value not in _EMPTY}
    if part in _STEPS:
        yield from _overruled_in_step(part, fields, given)
    elif part == "flow" and "overrides" in given and "_abstractFlowId" not in given:
        yield "overrides", "Only an instance flow has overrides. Give this flow an _abstractFlowId."
    elif (
        part == "script" and under != "script" and "function" in given and not given.keys() & {"_scriptId", "_stackId"}
    ):
        yield "function", f"This hook names no script. Write `{under}: script.{given['function']}`."
    elif part == "processor" and "schedule" in given:
        yield "schedule", '"schedule" belongs to the flow, or in an entry of pageGenerators.'
    elif part == "router" and "nextRouterId" in given:
        yield "nextRouterId", f'"nextRouterId" belongs {PARTS["branch"].place}.'
    elif part == "export file" and isinstance(given.get("filter"), list):
        advice = 'Write a condition, such as `filter: fileName.endswith(".csv")`, or `filter: {rules: [...]}`.'
        yield "filter", f"The platform stores no filter for a bare list of rules. {advice}"
    elif part == "row":
        if "extract" in given and "hardCodedValue" in given:
            yield "extract", "With hardCodedValue beside it, extract is not read. For a fallback, write `default`."
        data_type = str(given.get("dataType") or "")
        if "mappings" in given and data_type not in ("", "object", "objectarray"):
            yield "mappings", f'A row of dataType {data_type} has no mappings. Its dataType must be "object".'
        if "buildArrayHelper" in given and data_type and not data_type.endswith("array"):
            yield "buildArrayHelper", f"buildArrayHelper needs the dataType of an array, not {data_type}."
    elif part in ("logic", "expression"):
        if given.get("type") == "expression" and isinstance(given.get("script"), str):
            yield "script", 'This script would not run, because type is "expression". Write `type: script`.'
        if given.get("type") == "script" and "script" not in given:
            yield "type", "This needs its script. Add `script: name.function`."
        rules = given.get("rulesTwoDotZero")
        if isinstance(rules, dict) and under in ("filter", "inputFilter") and rules.get("mappings"):
            yield "rulesTwoDotZero", "A filter has no mappings. They belong in a `transform`."
        if isinstance(rules, dict) and isinstance(rules.get("mappings"), dict) and str(given.get("version")) == "1":
            yield "rulesTwoDotZero", 'rulesTwoDotZero is read only under version "2".'


def _overruled_in_step(part: str, fields: Document, given: Document) -> Iterator[tuple[str, str]]:
    kind, older = given.get("type"), given.get("mapping")
    if "mappings" in given and isinstance(older, dict) and (older.get("fields") or older.get("lists")):
        yield "mapping", "With `mappings` beside it, `mapping` is not read. Keep one of them."
    if part == "source":
        for key in given.keys() & {"mappings", "mapping"}:
            yield key, f'A source has no "{key}". Put "mappings" on an import, or give the source a `transform`.'
        if "oneToMany" in given:
            yield "oneToMany", '"oneToMany" belongs in an import or a lookup. A source has no records to split.'
        if isinstance(size := fields.get("pageSize"), int) and size < 1:
            yield "pageSize", "pageSize is 1 or more."
        if isinstance(kind, str) and kind not in _EXPORT_TYPES and (real := nearest(kind, _EXPORT_TYPES, 0.75)):
            yield "type", f'There is no export type "{kind}". Did you mean "{real}"?'
        for key in _EXPORT_TYPES:
            if key in given and not kind:
                yield key, f"`{key}:` is read only beside `type: {key}`. Add that."
    if part == "lookup" and fields.get("isLookup") is False:
        yield "isLookup", "An export among the pageProcessors is a lookup. Leave isLookup out."
    if "pathToMany" in given and "oneToMany" not in fields:
        yield "pathToMany", "pathToMany is read only beside `oneToMany: true`. Add that."
    if "ignoreExisting" in given and "ignoreMissing" in given:
        yield "ignoreMissing", "With ignoreExisting set, ignoreMissing is not read. Keep one of them."

"""Expands an import's `netsuite:` shorthand to the platform's `netsuite_da`."""

import json
import re
from collections.abc import Collection
from typing import Any

from celigo_nb.errors import suggest
from celigo_nb.flows.cells.known_keys import PARTS, misspelt_field
from celigo_nb.flows.cells.netsuite_writing import ADAPTOR, NATIVE_KEYS, short_netsuite
from celigo_nb.flows.cells.yaml_reading import CellYaml
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.model import Document, Path, same_json
from celigo_nb.flows.documents.operations import operation_of
from celigo_nb.flows.fields.survey import is_empty, unknown_fields

_SYNONYMS = {
    **dict.fromkeys(("mappings", "fields", "lists", "lines"), "mapping"),
    **dict.fromkeys(("search", "find", "existing", "idLookup"), "internalIdLookup"),
    "type": "recordType",
}


def is_short_netsuite(step: Document) -> bool:
    """The platform's older NetSuite adaptor has a `netsuite` too, which holds no mapping and has another type."""
    settings = step.get("netsuite")
    if not isinstance(settings, dict) or is_empty(settings):
        return False
    return "mapping" in settings or (step.get("adaptorType") in (None, ADAPTOR) and "netsuite_da" not in step)


def native_netsuite(step: Document, path: Path, yaml: CellYaml, stored: Document) -> Document:
    """The import at `path` in its native shape. `stored` is the workspace's version of it, if any."""
    for key in ("netsuite_da", "mapping", "mappings", "lookups"):
        if not is_empty(step.get(key)):
            advice = f"Put {'mapping' if key == 'mappings' else 'it'} under `netsuite:`."
            yaml.refuse_at((*path, key), f'Beside `netsuite:`, an import has no "{key}". {advice}')
    if step.get("adaptorType") not in (None, ADAPTOR):
        yaml.refuse_at((*path, "adaptorType"), f"`netsuite:` makes this a {ADAPTOR}. Leave adaptorType out.")
    rest = {key: value for key, value in step.items() if key not in NATIVE_KEYS}
    if same_json((short_netsuite(stored) or {}).get("netsuite"), step["netsuite"]):
        # The shorthand leaves out empty lists and the like, which an import that is not edited must keep.
        return rest | {key: stored[key] for key in NATIVE_KEYS if key in stored}
    tolerated = {each.rpartition(".")[2] for each in unknown_fields(stored, "import")}
    settings = _Expansion(yaml, tolerated).settings(step["netsuite"], (*path, "netsuite"), (*path, "netsuite_da"))
    # The platform keeps the lookups in both places.
    mirror = {"lookups": settings["lookups"]} if settings.get("lookups") else {}
    native = rest | {"adaptorType": ADAPTOR, "netsuite_da": settings} | mirror
    if (operation := operation_of(native)) and operation.needs_search and not operation.has_search:
        reason = (
            "This import has to find the existing record. Add a search, such as `internalIdLookup: {externalid: id}`."
        )
        yaml.refuse_at((*path, "netsuite", "operation"), reason)
    return native


class _Expansion:
    """Each `path` leads to what was typed, and each `home` to what that becomes, whose refusals then show its line."""

    def __init__(self, yaml: CellYaml, tolerated: Collection[str]) -> None:
        self._yaml, self._tolerated = yaml, tolerated

    def settings(self, typed: Document, path: Path, home: Path) -> Document:
        settings = self._checked(typed, "netsuite_da", path, home)
        for key, example in (("recordType", "salesorder"), ("operation", "addupdate")):
            if not settings.get(key) or not isinstance(settings[key], str):
                self._yaml.refuse_at((*path, key), f"A NetSuite import needs its {key}, such as `{key}: {example}`.")
        if "internalIdLookup" in settings:
            key = "internalIdLookup"
            settings[key] = self._search(settings[key], (*path, key), (*home, key))
        return self._with_rows(settings, path, home)

    def _checked(self, value: Any, part_name: str, path: Path, home: Path) -> Document:
        if not isinstance(value, dict):
            self._yaml.refuse_at(path, f"Expected the fields of {path[-1]}, written as `field: value` lines.")
        part = PARTS[part_name]
        self._yaml.line_of[home] = self._yaml.line_at(path)
        for key in value:
            self._yaml.line_of[(*home, key)] = self._yaml.line_at((*path, key))
            if key in part.keys or key in self._tolerated or key == "_id":
                continue
            real = (_SYNONYMS if part_name in ("netsuite_da", "subrecord") else part.synonyms).get(key)
            if not real and part_name == "netsuite_da" and PARTS["import"].owns(key):
                self._yaml.refuse_at((*path, key), f'"{key}" belongs {PARTS["import"].place.format(word="import")}.')
            real = real if real in part.keys else misspelt_field(key, part)
            advice = f'Did you mean "{real}"?' if real else suggest(key, part.own)
            self._yaml.refuse_at((*path, key), f'There is no field "{key}" here. {advice}')
        return dict(value)

    def _search(self, value: Any, path: Path, home: Path) -> Document:
        if isinstance(value, str | list):
            return {"expression": _as_expression(value)}
        part = PARTS["internalIdLookup"]
        if not isinstance(value, dict) or any(key in part.keys or misspelt_field(key, part) for key in value):
            return _with_expression(self._checked(value, "internalIdLookup", path, home))
        for field, extract in value.items():
            if not extract or not isinstance(extract, str):
                self._yaml.refuse_at((*path, field), f'"{field}" needs a path into the record, such as id.')
        if len(value) == 1:
            ((field, extract),) = value.items()
            return {"searchField": field, "operator": "is", "extract": extract}
        tests = [each for field, extract in value.items() for each in ("AND", [field, "is", _as_template(extract)])]
        return {"expression": _as_expression(tests[1:])} if tests else {}

    def _with_rows(self, owner: Document, path: Path, home: Path) -> Document:
        """An import's settings or a subrecord, with its `lookups` and `mapping` expanded."""
        lookups = self._lookups(owner.get("lookups") or {}, (*path, "lookups"), (*home, "lookups"))
        names = [each["name"] for each in lookups]
        mapping = self._mapping(owner.get("mapping") or {}, names, (*path, "mapping"), (*home, "mapping"))
        return owner | {"mapping": mapping, "lookups": lookups}

    def _lookups(self, table: Any, path: Path, home: Path) -> list[Document]:
        if not isinstance(table, dict):
            example = "customers: {recordType: customer, searchField: email}"
            self._yaml.refuse_at(path, f"Here lookups go by name, without a dash: `{example}`.")
        lookups: list[Document] = []
        for name, value in table.items():
            lookup = _with_expression(self._checked(value, "lookup table", (*path, name), (*home, len(lookups))))
            searches = lookup.get("searchField") or lookup.get("expression")
            if not (lookup.get("recordType") and searches) and (searches or lookup.get("map") is None):
                reason = f'"{name}" needs a recordType with a searchField or an expression, or else a map.'
                self._yaml.refuse_at((*path, name), reason)
            if lookup.get("name", name) != name:
                self._yaml.refuse_at((*path, name, "name"), f'This lookup is named "{name}" already.')
            result = {"resultField": lookup.get("resultField", "internalid")} if searches else {}
            lookups.append({"name": name} | lookup | result)
        return lookups

    def _mapping(self, table: Any, lookups: list[str], path: Path, home: Path) -> Document:
        if not isinstance(table, dict):
            self._yaml.refuse_at(path, "Here a mapping is `field: path` lines, such as `item[*].rate: lines[*].price`.")
        fields: list[Document] = []
        lists: dict[str, list[Document]] = {}
        for generate, value in table.items():
            sublist, wildcard, column = generate.partition("[*].")
            if not sublist or (wildcard and not column) or "*" in (sublist + column):
                self._yaml.refuse_at((*path, generate), "Write a sublist's field as in `item[*].quantity`.")
            rows = lists.setdefault(sublist, []) if wildcard else fields
            where = ("lists", list(lists).index(sublist), "fields") if wildcard else ("fields",)
            row = self._row(value, lookups, (*path, generate), (*home, *where, len(rows)))
            rows.append({"generate": column or generate} | row)
        return {"fields": fields, "lists": [{"generate": name, "fields": rows} for name, rows in lists.items()]}

    def _row(self, value: Any, lookups: list[str], path: Path, home: Path) -> Document:
        if isinstance(value, list):
            self._yaml.refuse_at(path, "Here each row is a `field: path` line, such as `item[*].rate: lines[*].price`.")
        if not isinstance(value, str | dict):
            constant = f"`{{hardCodedValue: {json.dumps(value)}}}`"
            self._yaml.refuse_at(path, f'"{path[-1]}" needs a path into the record. For a constant, write {constant}.')
        row = self._checked({"extract": value} if isinstance(value, str) else value, "row 1.0", path, home)
        if "generate" in row:
            self._yaml.refuse_at((*path, "generate"), f'This row writes "{path[-1]}" already. Leave generate out.')
        if not row.keys() & {"extract", "hardCodedValue", "lookupName", "subRecordMapping"}:
            self._yaml.refuse_at(path, f'"{path[-1]}" needs an extract, a hardCodedValue or a lookupName.')
        key = "conditional"
        conditional = self._checked(row[key], key, (*path, key), (*home, key)) if row.get(key) else {}
        for name in (row.get("lookupName"), conditional.get("lookupName")):
            if name and name not in lookups:
                advice = suggest(str(name), lookups) if lookups else "Define it under `lookups:`, beside `mapping:`."
                self._yaml.refuse_at((*path, "lookupName"), f'There is no lookup "{name}". {advice}')
        if not is_empty(row.get(key := "subRecordMapping")):
            path, home = (*path, key), (*home, key)
            row[key] = self._with_rows(self._checked(row[key], "subrecord", path, home), path, home)
        return row


def _as_expression(value: Any) -> Any:
    """The platform keeps an expression as text, and YAML reads one without quotes as a list."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if isinstance(value, list) else value


def _with_expression(search: Document) -> Document:
    return {key: _as_expression(value) if key == "expression" else value for key, value in search.items()}


def _as_template(extract: str) -> str:
    if "{{" in extract:
        return extract
    keys = (key if re.fullmatch(r"[A-Za-z_]\w*", key) else f"[{key}]" for key in keys_of(extract.removeprefix("$")))
    return "{{{" + ".".join(keys) + "}}}"

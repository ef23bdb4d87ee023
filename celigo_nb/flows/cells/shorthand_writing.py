"""Native documents in a flow cell's shorthand. A short form is used only if it reads back as the same documents."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from celigo_nb.errors import DocumentError
from celigo_nb.flows.cells.condition_text import condition_text
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.cells.known_keys import STEP_WORDS
from celigo_nb.flows.cells.netsuite_writing import short_netsuite
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.documents.model import MOCKS, Document, json_key, same_json
from celigo_nb.flows.documents.store import Store, inline_id, name_of, stable_id
from celigo_nb.secret_names import without_credentials


def name_in_cell(family: str, document: Document, store: Store) -> str:
    """A document's name, or its id if the name would not find it."""
    name = name_of(document)
    return name if store.named(family, name) == [document] else str(document["_id"])


def _without(document: Document, *keys: str) -> Document:
    return {key: value for key, value in document.items() if key not in keys}


class ShorthandWriter:
    """Gives the parts of one flow in shorthand, with credentials masked and no mock that was not typed in a cell.

    A branch's filter that means the same as one of `conditions` is written in those words.
    """

    def __init__(self, flow: Document, store: Store, conditions: Iterable[str] = ()) -> None:
        self._flow, self._store = flow, store
        self.inline: set[str] = set()
        """Ids of the steps that the cell holds already, and that further entries only refer to."""
        self._conditions: dict[str, str] = {}
        for condition in conditions:
            with suppress(ConditionError):
                self._conditions[json_key({"version": "1", "rules": parse_condition(condition)})] = condition.strip()

    def flow(self) -> Document:
        flow, store = self._flow, self._store
        # With its id, a flow that came from elsewhere can be renamed in its cell.
        is_own = flow["_id"] in store.typed_in and not store.was_loaded("flows", flow)
        implied = ["name", "_id"] if is_own and flow["_id"] == stable_id("flows", name_of(flow)) else ["name"]
        return {key: self.field("", key, value) for key, value in _without(flow, *implied).items()}

    def field(self, within: str, key: str, value: Any) -> Any:
        """A field of the flow or, if `within` is "routers" or "branches", of one of those."""
        value = without_credentials({key: value})[key]
        match within, key, value:
            case ("", "pageGenerators", list()) | ("" | "branches", "pageProcessors", list()):
                return [self.entry(key, each) for each in value]
            case ("", "routers", list()) | ("routers", "branches", list()):
                return [{name: self.field(key, name, each) for name, each in member.items()} for member in value]
            case "routers", "script", _:
                return self._script_ref(value)
            case "branches", "inputFilter", dict():
                texts = filter(None, [self._conditions.get(json_key(value)), condition_text(value.get("rules"))])
                native, *forms = ({"branches": [{key: each}]} for each in (value, *texts))
                return self._first_faithful("routers", native, forms)["branches"][0][key]
        return value

    def entry(self, key: str, entry: Document) -> Document:
        """An entry of pageGenerators or pageProcessors, as `key` says, with its step inline the first time."""
        entry = dict(without_credentials(entry))
        word = "export" if key == "pageGenerators" else "import" if entry.get("_importId") else "lookup"
        family, id_key = STEP_WORDS[word], "_importId" if word == "import" else "_exportId"
        step = self._store.get(family, entry.get(id_key))
        if step is None or step["_id"] in self.inline:
            return entry
        self.inline.add(step["_id"])
        private = [] if step["_id"] in self._store.typed_in else [each for each in MOCKS if each in step]
        # Only a step given by its id keeps the mock that the cell leaves out.
        by_id = private or self._store.was_loaded(family, step)
        derived = not by_id and step["_id"] == inline_id(name_of(self._flow), family, name_of(step))
        plain = _without(without_credentials(step), *private, *["_id"] * derived, *["isLookup"] * (word == "lookup"))
        rest = _without(entry, id_key, *["type"] * (word != "export"))
        shortest = [self._shortened(each) for each in (short_netsuite(plain), plain) if each]
        steps = [*shortest, plain, name_in_cell(family, step, self._store)]
        forms = [{word: each} | beside for each in steps for beside in (self._shortened(rest), rest)]
        return self._first_faithful(key, entry, forms)

    def _first_faithful(self, key: str, native: Document, forms: list[Document]) -> Document:
        """The first of `forms` that, as a member of the flow's list `key`, expands to `native`."""
        for form in forms:
            with suppress(DocumentError):
                cell = FlowCell(self._flow["_id"], json.dumps({key: [form]}), self._store)
                if same_json(without_credentials(cell.flow[key]), [native]) and not cell.changes_steps:
                    return form
        return native

    def _shortened(self, owner: Document) -> Document:
        return {key: self._short_field(key, value) for key, value in owner.items()}

    def _short_field(self, key: str, value: Any) -> Any:
        match key, value:
            case "hooks", dict():
                return {name: self._script_ref(ref) for name, ref in value.items()}
            case "mappings", list():
                return _short_mappings(value)
            case "responseMapping", {"fields": list(rows), "lists": []} if rows and all(map(_is_row, rows)):
                return {row["generate"]: row.get("extract") for row in rows}
            case "filter" | "inputFilter", {"expression": {"rules": rules}}:
                native = {"type": "expression", "expression": {"version": "1", "rules": rules}}
                return (value == native and condition_text(rules)) or value
            case "filter" | "inputFilter" | "transform" | "responseTransform", {"type": "script", "script": ref}:
                short = self._script_ref(ref)
                return short if len(value) == 2 and isinstance(short, str) else value
        return value

    def _script_ref(self, ref: Any) -> Any:
        match ref:
            case {"_scriptId": str(script_id), "function": str(function)} if len(ref) == 2 and function.isidentifier():
                if script := self._store.get("scripts", script_id):
                    return f"{name_in_cell('scripts', script, self._store)}.{function}"
        return ref


def _is_row(row: Any) -> bool:
    return isinstance(row, dict) and isinstance(row.get("generate"), str)


def _short_mappings(rows: list[Any]) -> Any:
    if not rows or not all(_is_row(row) and "status" in row and "dataType" in row for row in rows):
        return rows
    short: Document = {}
    for row in rows:
        implied = {"generate": row["generate"], "status": "Active"}
        if "buildArrayHelper" not in row:
            implied["dataType"] = "object" if "mappings" in row else "string"
        fields = {key: value for key, value in row.items() if (key, value) not in implied.items()}
        fields = dict(sorted(fields.items(), key=lambda field: field[0] != "extract"))
        if isinstance(fields.get("mappings"), list):
            fields["mappings"] = _short_mappings(fields["mappings"])
        short[row["generate"]] = fields["extract"] if fields.keys() == {"extract"} else fields
    return short if len(short) == len(rows) else rows

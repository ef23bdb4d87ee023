"""Documents as the cells that define them. A wording is used only if reading it back gives the same documents."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from ruamel.yaml.error import YAMLError

from celigo_nb.errors import CeligoError, DocumentError, suggest
from celigo_nb.flows.cells.condition_text import condition_text
from celigo_nb.flows.cells.known_keys import STEP_WORDS
from celigo_nb.flows.cells.line_ends import with_unedited_lines
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.cells.update import updated_body
from celigo_nb.flows.cells.yaml_writing import yaml_text
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.model import MOCKS, Document, Flow, Script, json_key, typed
from celigo_nb.flows.documents.store import Store, inline_id, name_of, place_of, stable_id
from celigo_nb.secret_names import without_credentials


def cell_for(name: str, family: str | None, store: Store) -> str:
    """The cell that defines the flow or script of that name. `family` chooses between the two."""
    if family not in (None, "flows", "scripts"):
        raise CeligoError(f'Only "flows" and "scripts" have cells, not "{family}".')
    families = [family] if family else [each for each in ("flows", "scripts") if store.named(each, name)]
    if len(families) > 1:
        raise CeligoError(f'"{name}" is both a flow and a script. Add --flow or --script.')
    if not families:
        if store.named("exports", name) or store.named("imports", name):
            raise CeligoError(f'"{name}" is a step, and is edited in the cell of a flow that uses it.')
        known = map(name_of, store.all("flows") + store.all("scripts"))
        raise CeligoError(f'There is no flow or script "{name}". {suggest(name, known)}')
    document = store.find(families[0], name)
    typed(Flow if families == ["flows"] else Script, document, place_of(families[0], document))
    if families == ["scripts"]:
        return script_cell(document, store)
    body = store.cell_of(document["_id"])
    return flow_cell(document, store, [body] if body and _shows_every_step(body, document, store) else [])


def _shows_every_step(body: str, flow: Document, store: Store) -> bool:
    """Whether a typed cell is YAML, and so may have comments to keep, with all of the flow's steps inline."""
    with suppress(DocumentError):
        cell = FlowCell(flow["_id"], body, store)
        inline = {each["_id"] for family in ("exports", "imports") for each in cell.documents[family]}
        return not cell.yaml.is_json and inline >= set(step_ids(cell.flow).all)
    return False


def with_code(script: Document, code: str) -> Document:
    """The script with `code` as its content. Lines that the user did not edit stay byte for byte."""
    earlier = script.get("content")
    return script | {"content": with_unedited_lines(earlier, code) if isinstance(earlier, str) else code}


def flow_cell(flow: Document, store: Store, typed_bodies: Sequence[str] = (), conditions: Sequence[str] = ()) -> str:
    """A `%%celigo_flow` cell for a flow that `store` holds. It has no mock that was not typed in a cell.

    It is the first of `typed_bodies` that can still be read, changed only where the flow differs from it, or else a
    new cell. `conditions` holds the user's wording of any new conditions.
    """
    writer = _Writer(flow, store)
    reason = "it would read back differently"
    updated = (body for each in typed_bodies for body in _updated(each, flow, store, conditions))
    for body in chain(updated, writer.bodies()):
        try:
            cell = FlowCell(flow["_id"], body, store)
        except DocumentError as error:
            reason = error.reason
        else:
            if _same(cell.flow, flow) and writer.keeps_steps(cell):
                return f"%%celigo_flow {_argument('flows', flow, store)}\n{body}"
    raise CeligoError(f'The flow "{name_of(flow)}" cannot be written as a cell: {reason}')


def _updated(body: str, flow: Document, store: Store, conditions: Sequence[str]) -> Iterator[str]:
    """Gives nothing if the cell can no longer be read, as when a script that it names has gone."""
    with suppress(DocumentError, YAMLError):
        cell, writer = FlowCell(flow["_id"], body, store), _Writer(flow, store)
        if _same(cell.flow, flow) and writer.keeps_steps(cell):
            yield body
        yield updated_body(cell, body, flow, store, writer, conditions)


def script_cell(script: Document, store: Store) -> str:
    return f"%%celigo_script {_argument('scripts', script, store)}\n{script.get('content') or ''}"


def _handle(family: str, document: Document, store: Store) -> str:
    """Its name, or its id if the name would not find it."""
    name = name_of(document)
    return name if store.named(family, name) == [document] else str(document["_id"])


def _argument(family: str, document: Document, store: Store) -> str:
    name = _handle(family, document, store)
    if re.fullmatch(r"\w[\w.-]*", name):
        return name
    quote = next((each for each in "\"'" if each not in name and name.isprintable() and name.strip()), None)
    return f"{quote}{name}{quote}" if quote else str(document["_id"])


def _same(first: Any, second: Any) -> bool:
    return json_key(first) == json_key(second)


def _without(document: Document, *keys: str) -> Document:
    return {key: value for key, value in document.items() if key not in keys}


def _with_each(owner: Document, key: str, write: Callable[[Document], Document]) -> Document:
    return owner | {key: [write(each) for each in owner[key]]} if owner.get(key) else owner


class _Writer:
    def __init__(self, flow: Document, store: Store) -> None:
        self._flow, self._store = flow, store
        self.inline: set[str] = set()

    def bodies(self) -> Iterator[str]:
        flow = without_credentials(self._flow)
        # With its id, a flow that came from elsewhere can be renamed in its cell.
        derived = flow["_id"] == stable_id("flows", name_of(flow)) and flow["_id"] in self._store.typed_in
        value = _without(flow, "name", *["_id"] * (derived and not self._store.was_loaded("flows", flow)))
        value = _with_each(value, "pageGenerators", lambda entry: self.entry("pageGenerators", entry))
        value = _with_each(self._with_processors(value), "routers", self._router)
        yield yaml_text(value)
        # YAML has no way to put a number where a cell expects text.
        yield json.dumps(value, indent=2) + "\n"

    def keeps_steps(self, cell: FlowCell) -> bool:
        steps = ((family, each) for family in ("exports", "imports") for each in cell.documents[family])
        return all(_same(each, self._store.get(family, each["_id"])) for family, each in steps)

    def _first_faithful(self, key: str, native: Document, wordings: list[Document]) -> Document:
        """The first wording of an entry of the flow's `key` that expands to `native`."""
        for wording in wordings:
            with suppress(DocumentError):
                cell = FlowCell(self._flow["_id"], json.dumps({key: [wording]}), self._store)
                if _same(without_credentials(cell.flow[key]), [native]) and self.keeps_steps(cell):
                    return wording
        return native

    def _with_processors(self, owner: Document) -> Document:
        return _with_each(owner, "pageProcessors", lambda entry: self.entry("pageProcessors", entry))

    def _router(self, router: Document) -> Document:
        written = _with_each(router, "branches", self._branch)
        return written | {"script": self.script_ref(router["script"])} if "script" in router else written

    def _branch(self, branch: Document) -> Document:
        worded = {"inputFilter": self.condition(branch["inputFilter"])} if "inputFilter" in branch else {}
        return self._with_processors(branch | worded)

    def condition(self, input_filter: Any, typed: str | None = None) -> Any:
        """A branch's filter as `typed`, or else as a condition, if that reads back the same."""
        texts = filter(None, [typed, condition_text((input_filter or {}).get("rules"))])
        native, *wordings = ({"branches": [{"inputFilter": each}]} for each in (input_filter, *texts))
        return self._first_faithful("routers", native, wordings)["branches"][0]["inputFilter"]

    def entry(self, key: str, entry: Document) -> Document:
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
        steps = [self._shortened(plain), plain, _handle(family, step, self._store)]
        wordings = [{word: each} | beside for each in steps for beside in (self._shortened(rest), rest)]
        return self._first_faithful(key, entry, wordings)

    def _shortened(self, owner: Document) -> Document:
        return {key: self._short_field(key, value) for key, value in owner.items()}

    def _short_field(self, key: str, value: Any) -> Any:
        match key, value:
            case "hooks", dict():
                return {name: self.script_ref(ref) for name, ref in value.items()}
            case "mappings", list():
                return _short_mappings(value)
            case "responseMapping", {"fields": list(rows), "lists": []} if rows and all(map(_is_row, rows)):
                return {row["generate"]: row.get("extract") for row in rows}
            case "filter" | "inputFilter", {"expression": {"rules": rules}}:
                native = {"type": "expression", "expression": {"version": "1", "rules": rules}}
                return (value == native and condition_text(rules)) or value
            case "filter" | "inputFilter" | "transform" | "responseTransform", {"type": "script", "script": ref}:
                short = self.script_ref(ref)
                return short if len(value) == 2 and isinstance(short, str) else value
        return value

    def script_ref(self, ref: Any) -> Any:
        match ref:
            case {"_scriptId": str(script_id), "function": str(function)} if len(ref) == 2 and function.isidentifier():
                if script := self._store.get("scripts", script_id):
                    return f"{_handle('scripts', script, self._store)}.{function}"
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

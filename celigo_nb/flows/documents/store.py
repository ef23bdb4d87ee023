"""A workspace's documents, by REST family and id."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from celigo_nb.errors import CeligoError, DocumentError, Place, as_in_editor, suggest
from celigo_nb.flows.documents.model import MOCKS, Document, Export, Flow, Import, Integration, Resource, Script, typed
from celigo_nb.flows.documents.refusals import check_flow
from celigo_nb.nesting import deeper_than
from celigo_nb.redactor import redactor

MODELS: dict[str, type[Resource]] = {
    "flows": Flow,
    "exports": Export,
    "imports": Import,
    "scripts": Script,
    "stacks": Script,
    "integrations": Integration,
    "connections": Resource,
    "iclients": Resource,
    "lookupcaches": Resource,
    "apis": Resource,
}
FAMILIES = (*MODELS, "asynchelpers", "filedefinitions", "ediprofiles", "tools")
"""The REST API's kinds of document. No run reads those beyond MODELS, but a download saves back whole."""

# Room for the deepest mapping, whose rows take up to four levels each.
MAX_DEPTH = 250

Families = Mapping[str, Mapping[str, Document]]


def stable_id(*names: str) -> str:
    """A platform-style id that the same names always give."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:24]


def inline_id(flow_name: str, family: str, step_name: str) -> str:
    """The id of a step that a flow's cell holds inline, without an `_id`."""
    return stable_id(flow_name, family, step_name)


def is_id(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{24}", text))


def name_of(document: Document) -> str:
    return str(document.get("name") or document["_id"])


def document_label(family: str, document: Document) -> str:
    """How a message names a document, as in `flow "Order sync"`."""
    return f'{family.removesuffix("s")} "{name_of(document)}"'


def place_of(family: str, document: Document) -> Place:
    label = document_label(family, document)
    return Place(document["_id"], label[0].upper() + label[1:])


def checked(documents: Mapping[str, Iterable[Document]]) -> dict[str, list[Document]]:
    """A private copy of what a user hands over, refused if any of it is wrong in itself."""
    if not isinstance(documents, Mapping):
        raise DocumentError('Expected documents by family, such as {"flows": [...], "exports": [...]}.')
    copies: dict[str, list[Document]] = {}
    for family, members in documents.items():
        if family not in FAMILIES:
            raise DocumentError(f'There is no document family "{family}". {suggest(str(family), FAMILIES)}')
        if isinstance(members, Mapping | str) or not isinstance(members, Iterable):
            raise DocumentError(f'"{family}" must be a list of documents.')
        copies[family] = [_checked(family, number, member) for number, member in enumerate(members)]
    return copies


def _checked(family: str, number: int, member: Any) -> Document:
    too_deep = DocumentError(f"{family}[{number}] is nested more than {MAX_DEPTH} levels deep.")
    try:
        document = json.loads(json.dumps(member, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise DocumentError(f"{family}[{number}] is not JSON: {error}.") from None
    except RecursionError:
        raise too_deep from None
    if deeper_than(MAX_DEPTH, document):
        raise too_deep
    if not isinstance(document, dict) or not (document.get("_id") or document.get("name")):
        raise DocumentError(f"{family}[{number}] must be an object with an _id or a name.")
    redactor.learn(document)
    document["_id"] = document.get("_id") or stable_id(family, str(document["name"]))
    place = place_of(family, document)
    model = typed(MODELS.get(family, Resource), document, place)
    if isinstance(model, Flow):
        check_flow(model, place)
    return document


def _by_id(documents: Mapping[str, list[Document]]) -> Families:
    return {family: {each["_id"]: each for each in members} for family, members in documents.items()}


def _merged(earlier: Families, added: Families) -> Families:
    return {family: {**earlier.get(family, {}), **added.get(family, {})} for family in (*MODELS, *earlier, *added)}


class ScriptFile(NamedTuple):
    """The file that a script or a stack lives in, as it was last read."""

    family: str
    path: Path
    text: str | None = None
    problem: str | None = None
    """Why it could not be read."""


@dataclass(frozen=True)
class Store:
    """All of a workspace's documents. Each change gives a new store, so a refused one leaves the earlier standing."""

    families: Families = field(default_factory=dict)
    typed_in: frozenset[str] = frozenset()
    """Ids of the flows and steps written in a cell, whose mocks the notebook therefore holds already."""
    caches: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The entries of each lookup cache, as JSON text by key. On the platform too they are no part of its document."""
    state: Mapping[tuple[str, str], Mapping[str, str]] = field(default_factory=dict)
    """What scripts keep on a resource, by its family and id: JSON text by key."""
    loaded: Families = field(default_factory=dict)
    """The documents that came from a download or an account, as they came."""
    homes: Mapping[str, str] = field(default_factory=dict)
    """The integration that each loaded flow came with, which its own document often does not say."""
    before_overrides: Families = field(default_factory=dict)
    """The documents that an instance flow's overrides have changed, as the workspace holds them."""
    cells: Mapping[str, str] = field(default_factory=dict)
    """The text of each flow's cell, by the flow's id."""
    secret_cells: frozenset[str] = frozenset()
    """Ids of the flows whose text holds a secret and came from Python, so that no notebook may be given it."""
    script_files: Mapping[str, ScriptFile] = field(default_factory=dict)
    """By the id of the script that follows each."""

    script_cells: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """By the id of each script that a cell defined: its content then, and the editor's lines above that."""

    def source_of(self, script: Document) -> str:
        """A script's code, on the lines that it has in its cell if it is still as that cell defined it."""
        content: str = script.get("content") or ""
        typed, lines_above = self.script_cells.get(script["_id"], ("", 0))
        is_typed = content == typed and script["_id"] not in self.script_files
        return as_in_editor(content, lines_above) if is_typed else content

    def with_draft(self, script: Document) -> "Store":
        """With a script from an editor of its own, whose lines are not those of a cell."""
        return replace(self.adding({"scripts": [script]}), script_cells={})

    def cell_of(self, flow_id: str) -> str | None:
        """The text that defines a flow, unless it is secret or the flow has been replaced in another way since."""
        return self.cells.get(flow_id) if flow_id in self.typed_in - self.secret_cells else None

    def with_cell(self, flow_id: str, text: str, *, is_secret: bool = False) -> "Store":
        secret = self.secret_cells | {flow_id} if is_secret else self.secret_cells - {flow_id}
        cells = {**self.cells, flow_id: text}
        return replace(self, cells=cells, secret_cells=secret, typed_in=self.typed_in | {flow_id})

    def all(self, family: str) -> list[Document]:
        return list(self.families.get(family, {}).values())

    def by_family(self) -> dict[str, list[Document]]:
        return {family: self.all(family) for family in self.families}

    def get(self, family: str, document_id: str | None) -> Document | None:
        return self.families.get(family, {}).get(document_id or "")

    def named(self, family: str, name: str) -> list[Document]:
        """The documents that a name, an id or `name (id)` stands for."""
        if document := self.get(family, name):
            return [document]
        return [each for each in self.all(family) if name in (name_of(each), f"{name_of(each)} ({each['_id']})")]

    def label(self, family: str, document: Document) -> str:
        """A document's name, or `name (id)` if others share it."""
        name = name_of(document)
        return name if len(self.named(family, name)) < 2 else f"{name} ({document['_id']})"

    def find(self, family: str, name: str) -> Document:
        matches, kind = self.named(family, name), family.removesuffix("s")
        if not matches:
            raise CeligoError(f'There is no {kind} "{name}". {suggest(name, map(name_of, self.all(family)))}')
        if len(matches) > 1:
            ids = ", ".join(each["_id"] for each in matches)
            raise CeligoError(f'{len(matches)} {family} are named "{name}". Use one of their ids: {ids}.')
        return matches[0]

    def referred_to(self, family: str, document_id: str, place: Place) -> Document:
        """The document whose id stands at `place`."""
        if (document := self.get(family, document_id)) is not None:
            return document
        kind, named = family.removesuffix("s"), self.named(family, document_id)
        advice = f"That is the name of {named[0]['_id']}; use the id." if named else f"Add that {kind} first."
        raise DocumentError(
            f"Invalid reference: there is no {kind} with _id {document_id}. {advice}", place, "invalid_ref"
        )

    def name_or_id(self, family: str, document_id: str) -> str:
        return name_of(self.get(family, document_id) or {"_id": document_id})

    def integration_of(self, flow: Document) -> str | None:
        loaded = self.loaded.get("flows", {}).get(flow["_id"], {})
        return flow.get("_integrationId") or loaded.get("_integrationId") or self.homes.get(flow["_id"])

    def adding(self, documents: Mapping[str, list[Document]], *, typed_in: bool = False) -> "Store":
        added = _by_id(documents)
        families = _merged(self.families, added)
        ids = {document_id for members in added.values() for document_id in members}
        if not typed_in:
            self._learn_mocks(added)
        return replace(self, families=families, typed_in=self.typed_in | ids if typed_in else self.typed_in - ids)

    def _learn_mocks(self, added: Families) -> None:
        """A mock is private, unless it is the very one that a cell gave."""
        for family, members in added.items():
            for document_id, document in members.items():
                typed = (self.get(family, document_id) or {}) if document_id in self.typed_in else {}
                for name in MOCKS:
                    if document.get(name) != typed.get(name):
                        redactor.learn_private(document.get(name))

    def loading(self, documents: Mapping[str, list[Document]], homes: Mapping[str, str]) -> "Store":
        redactor.learn(list(documents.values()))
        loaded = _merged(self.loaded, _by_id(documents))
        return replace(self.adding(documents), loaded=loaded, homes={**self.homes, **homes})

    def overlaid(self, versions: Families) -> "Store":
        """The store that an instance flow runs from, with its own `versions` of documents. No workspace keeps it."""
        originals = {
            family: {key: stored for key in members if (stored := self.as_stored(family, key))}
            for family, members in versions.items()
        }
        before_overrides = _merged(self.before_overrides, originals)
        return replace(self, families=_merged(self.families, versions), before_overrides=before_overrides)

    def as_stored(self, family: str, document_id: str) -> Document | None:
        return self.before_overrides.get(family, {}).get(document_id) or self.get(family, document_id)

    def was_loaded(self, family: str, document: Document) -> bool:
        return document["_id"] in self.loaded.get(family, {})

    def cache_named(self, name: str) -> Document:
        """The lookup cache of that name or id, or else a document for a new one."""
        if self.named("lookupcaches", name):
            return self.find("lookupcaches", name)
        return {"_id": name if is_id(name) else stable_id("lookupcaches", name), "name": name}

    def filling(self, cache: Document, entries: Mapping[str, str]) -> "Store":
        redactor.learn_json("\n".join(f"{json.dumps(key)}:{text}" for key, text in entries.items()).encode())
        return replace(self.adding({"lookupcaches": [cache]}), caches={**self.caches, cache["_id"]: entries})

    def removing(self, ids: set[str]) -> "Store":
        families = {
            family: {key: each for key, each in members.items() if key not in ids}
            for family, members in self.families.items()
        }
        return replace(self, families=families)

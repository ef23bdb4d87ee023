"""Writes the cell that defines a flow or a script, as `%celigo_edit` and the routing lab give it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ruamel.yaml.error import YAMLError

from celigo_nb.errors import CeligoError, DocumentError, suggest
from celigo_nb.flows.cells.line_ends import with_unedited_lines
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.cells.shorthand_writing import ShorthandWriter, name_in_cell
from celigo_nb.flows.cells.update import updated_body
from celigo_nb.flows.cells.yaml_writing import yaml_text
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.model import Document, Flow, Script, same_json, typed
from celigo_nb.flows.documents.store import Store, name_of, place_of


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
        return not cell.yaml.is_json and cell.steps.keys() >= set(step_ids(cell.flow).all)
    return False


def with_code(script: Document, code: str) -> Document:
    """The script with `code` as its content. Lines that the user did not edit stay byte for byte."""
    earlier = script.get("content")
    return script | {"content": with_unedited_lines(earlier, code) if isinstance(earlier, str) else code}


def flow_cell(flow: Document, store: Store, typed_bodies: Sequence[str] = (), conditions: Sequence[str] = ()) -> str:
    """A `%%celigo_flow` cell for a flow that `store` holds. It has no mock or credential that was not typed in a cell.

    It is the first of `typed_bodies` that can still be read, changed only where the flow differs from it, or else a
    new cell. `conditions` holds the user's wording of any new conditions.
    """
    for body in _possible_bodies(flow, store, typed_bodies, conditions):
        try:
            cell = FlowCell(flow["_id"], body, store)
        except DocumentError as error:
            reason = error.reason
        else:
            if same_json(cell.flow, flow) and not cell.changes_steps:
                return f"%%celigo_flow {_argument('flows', flow, store)}\n{body}"
            reason = "it would read back differently"
    raise CeligoError(f'The flow "{name_of(flow)}" cannot be written as a cell: {reason}')


def edited_bodies(flow: Document, store: Store, typed: Sequence[str], conditions: Sequence[str]) -> Iterator[str]:
    """Each typed text, as it is and then changed only where the flow differs from it."""
    for body in typed:
        yield body
        # A typed cell may no longer be readable, as when a script that it names has gone.
        with suppress(DocumentError, YAMLError):
            yield updated_body(body, flow, store, conditions)


def _possible_bodies(flow: Document, store: Store, typed: Sequence[str], conditions: Sequence[str]) -> Iterator[str]:
    """Texts that may define the flow, the nearest to what the user typed first."""
    yield from edited_bodies(flow, store, typed, conditions)
    fields = ShorthandWriter(flow, store, conditions).flow()
    yield yaml_text(fields)
    # YAML has no way to put a number where a cell expects text.
    yield json.dumps(fields, indent=2) + "\n"


def script_cell(script: Document, store: Store) -> str:
    if file := store.script_files.get(script["_id"]):
        quote = "'" if '"' in str(file.path) else '"'
        return f"%celigo_script {_argument('scripts', script, store)} --file {quote}{file.path}{quote}"
    return f"%%celigo_script {_argument('scripts', script, store)}\n{script.get('content') or ''}"


def _argument(family: str, document: Document, store: Store) -> str:
    """A document's name as a magic's line takes it."""
    name = name_in_cell(family, document, store)
    if re.fullmatch(r"\w[\w.-]*", name):
        return name
    quote = next((each for each in "\"'" if each not in name and name.isprintable() and name.strip()), None)
    return f"{quote}{name}{quote}" if quote else str(document["_id"])

"""Runs one template or one mapping alone, in the smallest flow that holds it."""

import json
from collections.abc import Callable
from typing import Any

from celigo_nb.errors import CeligoError, DocumentError, suggest
from celigo_nb.flows.cells.mapping_cell import mapping_cell
from celigo_nb.flows.documents.hook_flow import import_flow
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import checked
from celigo_nb.flows.plan.model import Note, Plan, Tried
from celigo_nb.flows.template_places import TEMPLATE_PLACES
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.running import run_once
from celigo_nb.workspace.state import WorkspaceState


def run_template(
    state: WorkspaceState, template: str, data: Any, place: str, settings: Any, key: str | None, lines_above: int = 0
) -> RunState:
    if not isinstance(template, str) or not template.strip():
        raise CeligoError("Give the template as text, such as {{uppercase record.name}}.")
    if not isinstance(place, str) or place not in TEMPLATE_PLACES:
        raise CeligoError(f'A template has no place "{place}". {suggest(str(place), TEMPLATE_PLACES)}')
    stage, result, caption, fields = TEMPLATE_PLACES[place]

    def line_of(note: Note) -> int | None:
        if "line" in note.details:
            return lines_above + int(note.details["line"])
        before, found, _ = template.partition(note.details.get("helper", "{{"))
        return lines_above + 1 + before.count("\n") if found else None

    tried = Tried(stage=stage, result=result, caption=caption)
    try:
        return _run(state, import_flow("template", fields(template), settings), data, key, tried, line_of)
    except DocumentError as error:
        if error.code == "size_limit_exceeded":
            error.reason += ' A request\'s body can be longer: try it with --place json, or place="json".'
        raise


def run_mapping(state: WorkspaceState, mapping: Any, data: Any, settings: Any, key: str | None) -> RunState:
    cell = mapping_cell(_as_text(mapping), state.store)
    (step,) = cell.documents["imports"]

    def line_of(note: Note) -> int | None:
        return cell.line_at(note.place) if isinstance(mapping, str) else None

    try:
        return _run(state, import_flow("mapping", step, settings), data, key, Tried(stage="mapping"), line_of)
    except DocumentError as error:
        cell.locate(error)
        if error.line:
            # The user has not seen the import that holds the rows.
            error.place, error.reason = None, f"The mapping, line {error.line}: {error.reason}"
        raise


def _as_text(mapping: Any) -> str:
    try:
        return mapping if isinstance(mapping, str) else json.dumps(mapping, indent=2, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise CeligoError(f'A mapping is text, or a dict such as {{"externalId": "$.id"}}: {error}.') from None


def _run(
    state: WorkspaceState,
    documents: dict[str, list[Document]],
    data: Any,
    key: str | None,
    tried: Tried,
    line_of: Callable[[Note], int | None],
) -> RunState:
    if data is None:
        raise CeligoError("DATA is missing. Give records to try it on.")

    def prepare(plan: Plan) -> None:
        if not any(stage.name == tried.stage for _, stage in plan.slots()):
            raise CeligoError("The mapping has no rows. Write one for each field to send, such as `externalId: $.id`.")
        plan.show_calls, plan.tried = True, tried
        # The user has not seen the flow's documents, so a field of theirs is named by its line.
        for note in plan.notes:
            if note.place and "field" in note.details and (line := line_of(note)):
                note.details["field"] = f"line {line}"

    scratch = LiveStore(state.store.adding(checked(documents), typed_in=True))
    source = {documents["exports"][0]["_id"]: data}
    return run_once(state, documents["flows"][0], source, {}, key=key, scratch=scratch, prepare=prepare)

"""Changes a workspace's documents: by defining, loading or restoring them. A refused change leaves all as it was."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from celigo_nb.display.reports import LoadReport, RestoreReport
from celigo_nb.errors import CeligoError, DocumentError, as_in_editor
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.cells.text import with_code
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.references import references
from celigo_nb.flows.documents.script_files import following, not_following, read_script
from celigo_nb.flows.documents.store import Store, checked, inline_id, name_of, stable_id
from celigo_nb.flows.downloads.reading import Download, PathLike, as_path
from celigo_nb.flows.downloads.set_aside import unsaved_edits, with_download
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.cell_notes import note_shared_changes
from celigo_nb.flows.plan.model import Plan
from celigo_nb.flows.plan.scope import inspected
from celigo_nb.flows.review.problems import Problem
from celigo_nb.flows.review.script_checks import script_checks
from celigo_nb.flows.review.wiring import broken_by
from celigo_nb.workspace.state import WorkspaceState


def add(state: WorkspaceState, documents: Mapping[str, Iterable[Document]]) -> None:
    copies = checked(documents)
    for script in [*copies.get("scripts", []), *copies.get("stacks", [])]:
        state.pool.inspect(name_of(script), script.get("content") or "")
    state.live_store.replace(state.store.adding(copies))


def define_script(
    state: WorkspaceState,
    name: str,
    code: str | None,
    path: PathLike | None = None,
    *,
    stack: bool,
    lines_above: int = 0,
) -> tuple[list[str], list[str], list[Problem]]:
    """Gives its functions' names, what fails because one that is wired is not among them, and what lint says of it."""
    family, store = "stacks" if stack else "scripts", state.store
    earlier = store.find(family, name) if store.named(family, name) else {"_id": stable_id(family, name), "name": name}
    if path is not None and code is None:
        store = following(store, earlier, read_script(family, as_path(path).absolute()))
    elif path is None and isinstance(code, str):
        store = not_following(store, earlier["_id"]).adding(checked({family: [with_code(earlier, code)]}))
    else:
        raise CeligoError("A script takes its code, or the file that holds it (path= or --file), and not both.")
    document = store.get(family, earlier["_id"]) or earlier
    typed = document.get("content") or "", lines_above
    store = replace(store, script_cells={**store.script_cells, document["_id"]: typed})
    script = inspected(document, store, state.pool)
    problems = [] if stack else list(script_checks(name, store.source_of(document), state.pool))
    state.live_store.replace(store)
    functions = list(script.stack_hooks if stack else script.functions)
    return functions, broken_by(store, state.pool, family, earlier), problems


def checked_store(state: WorkspaceState) -> Store:
    """The store, for handing every document over. Refuses if a script's file is missing or broken."""
    store = state.store
    for script_id, file in store.script_files.items():
        inspected(store.find(file.family, script_id), store, state.pool)
    return store


def define_flow(state: WorkspaceState, name: str, text: str, *, lines_above: int = 0) -> Plan:
    """With `lines_above`, the text is a cell's own, so that a secret in it may be written to a cell again."""
    cell = FlowCell(name, as_in_editor(text, lines_above), state.store)
    try:
        store = state.store.adding(checked(cell.documents), typed_in=True)
        store = replace(store, typed_in=store.typed_in - cell.private_mocks)
        store = store.with_cell(cell.flow["_id"], text, is_secret=not lines_above and cell.holds_secrets)
        plan = build_plan(cell.flow, store, state.pool)
    except DocumentError as error:
        cell.locate(error)
        raise
    note_shared_changes(plan, cell.flow["_id"], state.store, store)
    earlier = {each["_id"] for each in state.store.named("flows", name)}
    store = store.removing(earlier - {cell.flow["_id"]} if len(earlier) == 1 else set())
    state.live_store.replace(_without_unused_steps(store, cell.flow["name"]))
    return plan


def replace_flow(state: WorkspaceState, documents: dict[str, list[Document]]) -> None:
    """Checks one flow with the documents that come with it, and puts them in the workspace."""
    store, (flow,) = state.store.adding(checked(documents)), documents["flows"]
    build_plan(flow, store, state.pool)
    state.live_store.replace(_without_unused_steps(store, name_of(flow)))


def _without_unused_steps(store: Store, flow_name: str) -> Store:
    """Removes the steps that an earlier version of the flow's cell held, and that no flow uses now."""
    used = {step_id for flow in store.all("flows") for _, step_id in references(flow)}
    unused = {
        each["_id"]
        for family in ("exports", "imports")
        for each in store.all(family)
        if each["_id"] == inline_id(flow_name, family, name_of(each)) and each["_id"] not in used
        if not store.was_loaded(family, each)
    }
    return store.removing(unused)


def add_download(state: WorkspaceState, download: Download) -> LoadReport:
    store = with_download(state.store, download)
    report = LoadReport(download, store, state.pool)
    report.set_aside, report.restore_number = _set_aside(state, download.documents)
    note_loaded(state, store, download)
    return report


def note_loaded(state: WorkspaceState, store: Store, download: Download) -> None:
    state.live_store.replace(store)
    state.history.note_load(download)
    state.live_store.home = download.path or state.live_store.home


def restore(state: WorkspaceState, number: int) -> RestoreReport:
    edits = state.set_aside.find(number)
    report = RestoreReport(edits.labels, *_set_aside(state, edits.documents))
    state.live_store.replace(edits.restored_in(state.store))
    return report


def _set_aside(state: WorkspaceState, incoming: dict[str, list[Document]]) -> tuple[list[str], int | None]:
    """Keeps the unsaved edits that `incoming` will replace. Gives their names, and their number for `restore`."""
    edits = unsaved_edits(state.store, incoming, state.history.last_saved)
    return edits.labels, state.set_aside.keep(edits) if edits.documents else None

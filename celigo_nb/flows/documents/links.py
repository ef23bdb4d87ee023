"""How a flow points at other flows: those that it starts next, and those that its delta exports stay behind."""

from collections.abc import Iterator
from typing import NamedTuple

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document, Flow, Generator, Path
from celigo_nb.flows.documents.store import Store, name_of


class Link(NamedTuple):
    flow_id: str | None
    """None if the link names an export, and no flow that has it."""
    export_id: str | None
    """One of that flow's sources. None is the whole flow."""
    path: Path
    """Where the link stands in its own flow."""

    def words(self, store: Store) -> str:
        flow = f"flow {_named(store, 'flows', self.flow_id)}" if self.flow_id else ""
        export = f"export {_named(store, 'exports', self.export_id)}" if self.export_id else ""
        return " of the ".join(filter(None, [export, flow])) or "flow"

    def fault(self, store: Store) -> str | None:
        """Why it leads nowhere."""
        if not self.flow_id:
            return "It has no _flowId, and is a source of no other flow in the workspace."
        if not (flow := store.get("flows", self.flow_id)):
            return "The workspace has no flow with that _id."
        if self.export_id and not flow.get("isAbstract") and self.export_id not in source_ids(flow, store):
            return "That flow has no such source."
        return None


def _named(store: Store, family: str, document_id: str) -> str:
    document = store.get(family, document_id)
    return f'"{name_of(document)}"' if document else f"{document_id} (not in the workspace)"


def source_ids(flow: Document, store: Store) -> list[str]:
    try:
        return [] if flow.get("isAbstract") else step_ids(resolved(flow, store)[0]).sources
    except CeligoError:
        # A malformed flow loads, and says what is wrong when it is run itself.
        return []


def next_links(flow: Flow, store: Store) -> Iterator[Link]:
    """What a completed run starts. An instance flow must have been `resolved` first."""
    for number, flow_id in enumerate(flow.run_next_flow_ids or []):
        yield Link(flow_id, None, ("_runNextFlowIds", number))
    for number, each in enumerate(flow.run_next_export_ids or []):
        flow_id_given, export_id = (None, each) if isinstance(each, str) else (each.flow_id, each.export_id)
        path = ("_runNextExportIds", number)
        if flow_id_given:
            yield Link(flow_id_given, export_id, path)
            continue
        others = (other for other in store.all("flows") if other["_id"] != flow.id)
        links = [Link(other["_id"], export_id, path) for other in others if export_id in source_ids(other, store)]
        yield from links or [Link(None, export_id, path)]


def delta_leader(flow: Flow, entry: Generator, entry_path: Path = ()) -> Link | None:
    """The flow whose checkpoint a source must not pass. What its entry says wins over what the flow says."""
    if entry.keep_delta_behind_flow_id:
        path = (*entry_path, "_keepDeltaBehindFlowId")
        return Link(entry.keep_delta_behind_flow_id, entry.keep_delta_behind_export_id, path)
    if flow.keep_delta_behind_flow_id:
        export_id = entry.keep_delta_behind_export_id or flow.keep_delta_behind_export_id
        return Link(flow.keep_delta_behind_flow_id, export_id, ("_keepDeltaBehindFlowId",))
    return None

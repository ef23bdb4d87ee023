"""A workspace's documents in the form that the platform takes."""

from collections.abc import Mapping

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.references import with_references
from celigo_nb.flows.documents.store import Store, is_id, name_of, stable_id

Key = tuple[str, str]
"""A document's family and platform id."""


def platform_id(family: str, document_id: str) -> str:
    """An id of 24 hex digits, which the platform needs, for one such as "f1"."""
    return document_id if is_id(document_id) else stable_id(family, document_id)


def by_platform_id(documents: Mapping[str, list[Document]]) -> dict[Key, Document]:
    members = ((family, each) for family, members in documents.items() for each in members)
    return {(family, platform_id(family, each["_id"])): each for family, each in members}


def new_integration(name: str) -> Document:
    """The integration that a save makes up for new flows that have none."""
    return {"_id": stable_id("new integration", name), "name": name}


def with_platform_ids(family: str, document: Document) -> Document:
    copy: Document = with_references(document, platform_id) | {"_id": platform_id(family, document["_id"])}
    groupings = copy.get("flowGroupings") if family == "integrations" else None
    for grouping in groupings if isinstance(groupings, list) else []:
        if isinstance(grouping, dict) and isinstance(grouping.get("_id"), str):
            grouping["_id"] = platform_id("flowgroupings", grouping["_id"])
    return copy


def native_documents(store: Store) -> dict[str, list[Document]]:
    """Every document as a save writes it, by family. The first integration goes in integration.json."""
    documents = store.by_family()
    flows, integrations = [with_loaded_status(each, store) for each in store.all("flows")], store.all("integrations")
    unplaced = [each for each in flows if not store.was_loaded("flows", each) and not each.get("_integrationId")]
    if unplaced and len(integrations) != 1:
        integrations.append(new_integration(name_of(unplaced[0])))
    documents["integrations"] = integrations
    documents["flows"] = [_placed(flow, store, [each["_id"] for each in integrations]) for flow in flows]
    return {
        family: [with_platform_ids(family, each) for each in members]
        for family, members in documents.items()
        if members
    }


def with_loaded_status(flow: Document, store: Store) -> Document:
    """A loaded flow that is defined again stays on or off, and in its integration, unless it says otherwise."""
    flows = store.loaded.get("flows", {})
    loaded = flows.get(flow["_id"]) or flows.get(platform_id("flows", flow["_id"]), {})
    return flow | {
        key: loaded[key] for key in ("disabled", "_integrationId") if key in loaded and flow.get(key) is None
    }


def _placed(flow: Document, store: Store, integrations: list[str]) -> Document:
    if not store.was_loaded("flows", flow):
        # A new flow must not start running on its schedule before anyone has looked at it.
        disabled = flow.get("disabled") is not False
        return flow | {"disabled": disabled, "_integrationId": flow.get("_integrationId") or integrations[-1]}
    home = store.integration_of(flow)
    return flow if not home or integrations[:1] == [home] else flow | {"_integrationId": home}

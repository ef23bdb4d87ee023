"""A workspace's documents in the form that the platform takes."""

from celigo_nb.documents.model import Document
from celigo_nb.documents.references import with_references
from celigo_nb.documents.store import Store, is_id, name_of, stable_id


def platform_id(family: str, document_id: str) -> str:
    return document_id if is_id(document_id) else stable_id(family, document_id)


def with_platform_ids(family: str, document: Document) -> Document:
    copy: Document = with_references(document, platform_id) | {"_id": platform_id(family, document["_id"])}
    groupings = copy.get("flowGroupings") if family == "integrations" else None
    for grouping in groupings if isinstance(groupings, list) else []:
        if isinstance(grouping, dict) and isinstance(grouping.get("_id"), str):
            grouping["_id"] = platform_id("flowgroupings", grouping["_id"])
    return copy


def native_documents(store: Store) -> dict[str, list[Document]]:
    """By family. The first integration is the one that a download keeps in integration.json."""
    documents = {family: store.all(family) for family in store.families}
    flows, integrations = store.all("flows"), store.all("integrations")
    unplaced = [each for each in flows if not store.was_loaded("flows", each) and not each.get("_integrationId")]
    if unplaced and len(integrations) != 1:
        name = name_of(unplaced[0])
        integrations.append({"_id": stable_id("new integration", name), "name": name})
    documents["integrations"] = integrations
    documents["flows"] = [_placed(flow, store, [each["_id"] for each in integrations]) for flow in flows]
    return {
        family: [with_platform_ids(family, each) for each in members]
        for family, members in documents.items()
        if members
    }


def _placed(flow: Document, store: Store, integrations: list[str]) -> Document:
    if not store.was_loaded("flows", flow):
        # A new flow must not start running on its schedule before anyone has looked at it.
        disabled = flow.get("disabled") is not False
        return flow | {"disabled": disabled, "_integrationId": flow.get("_integrationId") or integrations[-1]}
    home = store.integration_of(flow)
    return flow if not home or integrations[:1] == [home] else flow | {"_integrationId": home}

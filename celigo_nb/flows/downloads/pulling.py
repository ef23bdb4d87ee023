"""Gathers one integration from an account: its flows, and all that they refer to."""

from contextlib import closing
from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.references import parts_of
from celigo_nb.flows.documents.store import Store, is_id, name_of
from celigo_nb.flows.downloads.api_client import ApiClient, UnavailableError, client_for
from celigo_nb.flows.downloads.reading import Download

# Other flows and integrations are not this one's, and iClients and stacks are mostly credentials.
_NOT_FOLLOWED = {"flows", "integrations", "flowgroupings", "iclients", "stacks", "apis"}


def pull_integration(integration: str, region: str, account: Any) -> Download:
    if not isinstance(integration, str):
        raise CeligoError("pull takes an integration's name or id.")
    with closing(client_for(region, account)) as client:
        home = _integration(client, integration)
        flows = [each for each in client.documents("flows") if each.get("_integrationId") == home["_id"]]
        download = Download(name_of(home), {"integrations": [home], "flows": flows})
        download.homes = {each["_id"]: home["_id"] for each in flows}
        _add_referred(client, [home, *flows], download)
    return download


def _integration(client: ApiClient, name: str) -> Document:
    if is_id(name):
        return client.document("integrations", name)
    return Store().adding({"integrations": client.documents("integrations")}).find("integrations", name)


def _add_referred(client: ApiClient, pending: list[Document], download: Download) -> None:
    """Adds all that the `pending` documents refer to. Each is read singly, as a list of scripts has no code."""
    seen = {("flows", each["_id"]) for each in download.documents["flows"]}
    while pending:
        referrer = pending.pop(0)
        # An instance has no steps of its own, so it cannot run without its abstract flow.
        abstract = ("flows", referrer.get("_abstractFlowId"))
        for family, document_id in parts_of(referrer):
            followed = family not in _NOT_FOLLOWED or (family, document_id) == abstract
            if not followed or not is_id(document_id) or (family, document_id) in seen:
                continue
            seen.add((family, document_id))
            try:
                document = client.document(family, document_id)
            except UnavailableError as error:
                download.unavailable.append(str(error))
            else:
                download.documents.setdefault(family, []).append(document)
                pending.append(document)

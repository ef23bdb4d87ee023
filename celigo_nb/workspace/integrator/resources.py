"""Which documents a script may call on, and the calls that read and write them."""

import secrets
from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.credentials import with_credentials
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.references import parts_of
from celigo_nb.flows.documents.store import FAMILIES, Store, checked
from celigo_nb.secret_names import without_credentials

_REGISTERS = {"lookupcaches": "_registeredLookupCacheIds", "connections": "_registeredConnectionIds"}


class UnsimulatedCallError(CeligoError):
    """It also gives a finding, because a script may catch it and go on as if the platform had refused."""

    def __init__(self, feature: str, advice: str = "") -> None:
        super().__init__(f"{feature} is not simulated. {advice}".rstrip())
        self.feature = feature


def reached(store: Store, flow: Document | None, family: str, document_id: Any) -> Document:
    """A flow's scripts reach its integration. A script outside any flow reaches the whole workspace."""
    kind = family.removesuffix("s")
    if not isinstance(document_id, str) or not document_id:
        raise CeligoError(f"_id must be the {kind}'s id.")
    home = store.integration_of(flow) if flow else None
    # A flow runs without its integration's document, and its scripts can still keep state there.
    if family == "integrations" and document_id == home:
        return store.get(family, home) or {"_id": home}
    document = store.get(family, document_id)
    if document and (flow is None or _belongs(store, family, document, home)):
        return document
    named = [] if document else store.named(family, document_id)
    advice = f" That is the name of {named[0]['_id']}; use the id." if named else ""
    raise CeligoError(
        f"{kind}: {document_id} doesn't belong to this integration. Check and use the correct {kind}.{advice}"
    )


def _belongs(store: Store, family: str, document: Document, home: str | None) -> bool:
    if family not in _REGISTERS:
        return home in _homes(store, family, document)
    registered = (store.get("integrations", home) or {}).get(_REGISTERS[family])
    return not isinstance(registered, list) or document["_id"] in registered


def _homes(store: Store, family: str, document: Document) -> set[str | None]:
    """None stands for the flows with no integration, which count as one."""
    if family == "integrations":
        return {document["_id"]}
    if family == "flows":
        return {store.integration_of(document)}
    flows = store.all("flows")
    using = {each["_id"] for each in flows if (family, document["_id"]) in parts_of(each)}
    users = [each for each in flows if each["_id"] in using or each.get("_abstractFlowId") in using]
    own = {document["_integrationId"]} if document.get("_integrationId") else set()
    return {store.integration_of(each) for each in users} | own or {None}


VERBS = ("find", "get", "create", "update", "patch", "delete")
MANAGED = (*FAMILIES, "accesstokens")
QUERY_FIELDS = {"externalId"}


def as_object(call: str, options: Any) -> dict[str, Any]:
    if not isinstance(options, dict):
        raise CeligoError(f"{call}() takes an object, such as {{ _id }}.")
    return options


def manage(live_store: LiveStore, family: str, verb: str, options: Any) -> Any:
    """Credentials come back masked, as they do from the REST API."""
    store = live_store.store
    if verb == "patch" or family not in FAMILIES:
        raise UnsimulatedCallError(f"{family}.{verb}()", "Use get() and update()." * (family in FAMILIES))
    if verb == "get":
        if not isinstance(options, str):
            raise CeligoError(f"{family}.get() takes the id itself, as in {family}.get(_id).")
        return (found := store.get(family, options)) and without_credentials(found)
    options = as_object(
        f"{family}.{verb}", {"_id": options} if verb == "delete" and isinstance(options, str) else options
    )
    if verb == "find":
        wanted = {key: value for key, value in options.items() if key in QUERY_FIELDS}
        return [without_credentials(each) for each in store.all(family) if wanted.items() <= each.items()]
    if verb == "create":
        document = options | {"_id": secrets.token_hex(12)}
    elif (stored := store.get(family, str(options.get("_id")))) is None:
        raise CeligoError(f"There is no {family.removesuffix('s')} with _id {options.get('_id')}.")
    elif verb == "delete":
        return live_store.replace(store.removing({stored["_id"]}))
    else:
        document = with_credentials(options, stored)
    live_store.replace(store.adding(checked({family: [document]})))
    return without_credentials(document)

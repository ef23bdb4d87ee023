"""The calls that read and write documents, which only `handleRequest` may make."""

import secrets
from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.credentials import restored
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.store import checked
from celigo_nb.secret_names import without_credentials

VERBS = ("find", "get", "create", "update", "patch", "delete")


def manage(live_store: LiveStore, family: str, verb: str, options: dict[str, Any]) -> Any:
    """Credentials come back masked, as they do from the REST API."""
    store = live_store.store
    if verb == "patch":
        raise CeligoError(f"{family}.patch() is not simulated. Use get() and update().")
    if verb == "find":
        return [without_credentials(each) for each in store.all(family) if options.items() <= each.items()]
    if verb == "create":
        document = options | {"_id": secrets.token_hex(12)}
    elif (stored := store.get(family, str(options.get("_id")))) is None:
        raise CeligoError(f"There is no {family.removesuffix('s')} with _id {options.get('_id')}.")
    elif verb == "get":
        return without_credentials(stored)
    elif verb == "delete":
        return live_store.replace(store.removing({stored["_id"]}))
    else:
        document = restored(options, stored, without_credentials(stored))
    live_store.replace(store.adding(checked({family: [document]})))
    return without_credentials(document)

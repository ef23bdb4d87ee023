"""The calls that read and write documents, which only `handleRequest` may make."""

import secrets
from typing import Any

from celigo_nb.documents.credentials import restored
from celigo_nb.documents.shelf import Shelf
from celigo_nb.documents.store import checked
from celigo_nb.errors import CeligoError
from celigo_nb.redaction.names import without_credentials

VERBS = ("find", "get", "create", "update", "patch", "delete")


def manage(shelf: Shelf, family: str, verb: str, options: dict[str, Any]) -> Any:
    """Credentials come back masked, as they do from the REST API."""
    store = shelf.store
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
        return shelf.replace(store.removing({stored["_id"]}))
    else:
        document = restored(options, stored, without_credentials(stored))
    shelf.replace(store.adding(checked({family: [document]})))
    return without_credentials(document)

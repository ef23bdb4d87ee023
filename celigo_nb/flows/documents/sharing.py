"""Which flows use a step or a script."""

from contextlib import suppress

from celigo_nb.errors import CeligoError, DocumentError, suggest
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.references import parts_of, references
from celigo_nb.flows.documents.store import Store, name_of

_SHARED = ("exports", "imports", "scripts")


def _used(flow: Document, store: Store) -> set[tuple[str, str]]:
    with suppress(DocumentError):
        flow, store = resolved(flow, store, lambda _: None)
    direct = parts_of(flow)
    steps = (store.get(family, each) for family, each in direct if family in ("exports", "imports"))
    return {*direct, *(each for step in steps if step for each in references(step))}


def flows_using(store: Store, family: str, document_id: str, but: str | None = None) -> list[str]:
    flows = (flow for flow in store.all("flows") if flow["_id"] != but)
    return [store.label("flows", flow) for flow in flows if (family, document_id) in _used(flow, store)]


def used_by(store: Store, name: str) -> list[str]:
    matches = [(family, each["_id"]) for family in _SHARED for each in store.named(family, name)]
    if not matches:
        known = (name_of(each) for family in _SHARED for each in store.all(family))
        raise CeligoError(f'There is no step or script "{name}". {suggest(str(name), known)}')
    if len(matches) > 1:
        choices = ", ".join(f"{each} ({family.removesuffix('s')})" for family, each in matches)
        raise CeligoError(f'{len(matches)} documents are named "{name}". Use one of their ids: {choices}.')
    return flows_using(store, *matches[0])

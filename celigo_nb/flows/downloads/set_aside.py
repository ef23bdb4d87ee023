"""Keeps the unsaved edits that a load replaces, so that they can be brought back."""

from dataclasses import dataclass, field

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document, same_json
from celigo_nb.flows.documents.references import references, with_references
from celigo_nb.flows.documents.store import Families, Store, document_label
from celigo_nb.flows.downloads.native import by_platform_id, platform_id
from celigo_nb.flows.downloads.reading import Download


@dataclass(frozen=True)
class Edits:
    """The edited documents that one load, pull or restore replaced."""

    documents: dict[str, list[Document]]
    all_documents: Families = field(compare=False)
    """All that the workspace held then: an edited flow may use a step that has gone since."""

    @property
    def labels(self) -> list[str]:
        return [document_label(family, each) for family, members in self.documents.items() for each in members]

    def restored_in(self, store: Store) -> Store:
        store = _adding(store, self.documents)
        pending = [each for members in self.documents.values() for each in members]
        while pending:
            for family, document_id in references(pending.pop()):
                used = self.all_documents.get(family, {}).get(document_id)
                ids = (document_id, platform_id(family, document_id))
                if used and not any(store.get(family, each) for each in ids):
                    store = store.adding({family: [used]})
                    pending.append(used)
        return store


class SetAside:
    """Every set of edits that was replaced, numbered from 1."""

    def __init__(self) -> None:
        self._edits: list[Edits] = []

    def keep(self, edits: Edits) -> int:
        """Keeps edits, and gives the number that restores them."""
        if edits not in self._edits:
            self._edits.append(edits)
        return self._edits.index(edits) + 1

    def find(self, number: object) -> Edits:
        if type(number) is int and 0 < number <= len(self._edits):
            return self._edits[number - 1]
        listed = "".join(f"\n  {at}: {', '.join(each.labels)}" for at, each in enumerate(self._edits, 1))
        raise CeligoError(f"Give the number of the edits to restore:{listed}" if listed else "No edits were set aside.")


def with_download(store: Store, download: Download) -> Store:
    return _adding(store, download.documents).loading(download.documents, download.homes)


def _adding(store: Store, documents: dict[str, list[Document]]) -> Store:
    """Adds documents. A save changes ids such as "f1", so one may replace a document that is held by its other id."""
    held, added = by_platform_id(store.by_family()), by_platform_id(documents)
    pairs = ((key[0], held[key]["_id"], each["_id"]) for key, each in added.items() if key in held)
    new_ids = {(family, old): new for family, old, new in pairs if old != new}
    if new_ids:
        for (family, _), each in held.items():
            if new_ids.keys() & set(references(each)):
                store = store.adding({family: [with_references(each, lambda *key: new_ids.get(key, key[1]))]})
        store = store.removing({old for _, old in new_ids})
    return store.adding(documents)


def unsaved_edits(store: Store, incoming: dict[str, list[Document]], last_saved: Families) -> Edits:
    """The documents that `incoming` would replace, and that exist nowhere else as they are."""
    replacing, lost = by_platform_id(incoming), dict[str, list[Document]]()
    for key, held in by_platform_id(store.by_family()).items():
        elsewhere = [each.get(key[0], {}).get(held["_id"]) for each in (store.loaded, last_saved)]
        if key in replacing and not any(same_json(held, each) for each in [*elsewhere, replacing[key]]):
            lost.setdefault(key[0], []).append(held)
    return Edits(lost, store.families)

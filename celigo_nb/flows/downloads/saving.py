"""Saves a workspace in a download's layout."""

from dataclasses import dataclass
from pathlib import Path

from celigo_nb.atomic import write_atomically
from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.credentials import holds_credentials
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import MOCKS, Document
from celigo_nb.flows.documents.step_kinds import needs_connection
from celigo_nb.flows.documents.store import Store, document_label, is_id, name_of
from celigo_nb.flows.downloads.conflicts import SavePlan
from celigo_nb.flows.downloads.history import History
from celigo_nb.flows.downloads.layout import Contents, digest
from celigo_nb.flows.downloads.native import native_documents
from celigo_nb.flows.downloads.reading import PathLike, as_path
from celigo_nb.flows.downloads.targets import opened, zipped

BACKUPS = ".celigo-nb-backups"


@dataclass(frozen=True, repr=False)
class Saved:
    """What `Workspace.save` wrote, and what is still to do on the platform.

    Args:
        path: the zip or folder.
        counts: how many documents of each family it holds.
        unconnected: the steps that still need a connection.
        mocks: the mocks written, each as `step (field)`.
        credentials: the documents written with a credential in clear, each as `flow "name"`.
        caches: the lookup caches whose entries stayed behind.
        replaced: the documents that were replaced or removed, though the workspace had not built on them.
        backup: if there were any, a zip of all that was there before.
        kept: the documents that stayed, though the workspace does not hold them.

    Example:
        ws.save("integration.zip").unconnected
    """

    path: Path
    counts: dict[str, int]
    unconnected: list[str]
    mocks: list[str]
    credentials: list[str]
    caches: list[str]
    replaced: list[str]
    backup: Path | None
    kept: list[str]


def save_download(live_store: LiveStore, history: History, location: PathLike, *, overwrite: bool) -> Saved:
    store = live_store.store
    path, documents = as_path(location), native_documents(store)
    if not documents:
        raise CeligoError("There is nothing to save: the workspace has no documents.")
    if path.suffix.lower() == ".json":
        raise CeligoError(f"A download is a zip or a folder, not one JSON file. Try {path.with_suffix('.zip')}.")
    try:
        with opened(path.resolve()) as target:
            plan = SavePlan(target, documents, live_store, history)
            if plan.conflicts and not overwrite:
                raise plan.refusal()
            kept = [] if overwrite else plan.kept
            replaced = plan.labels([*plan.backed_up, *plan.conflicts, *(plan.kept if overwrite else [])])
            backup = _back_up(target.path, plan.before) if replaced else None
            plan.write(kept)
    except OSError as error:
        raise CeligoError(f"{path} cannot be written: {error.strerror}. Nothing was saved.") from None
    steps = [(store.label(family, step), step) for family in ("exports", "imports") for step in store.all(family)]
    return Saved(
        path=path,
        counts={family: len(members) for family, members in documents.items()},
        unconnected=[name for name, step in steps if _lacks_connection(step, store)],
        mocks=[f"{name} ({key})" for name, step in steps for key in MOCKS if step.get(key)],
        credentials=[
            document_label(family, each)
            for family, members in documents.items()
            for each in members
            if holds_credentials(each)
        ],
        caches=[name_of(each) for each in store.all("lookupcaches") if store.caches.get(each["_id"])],
        replaced=replaced,
        backup=backup,
        kept=plan.labels(kept),
    )


def _back_up(path: Path, contents: Contents) -> Path:
    """Zips the earlier files. The zip goes outside a saved folder, which may be shared, unless the user works there."""
    folder = (path if Path.cwd().is_relative_to(path) else path.parent) / BACKUPS
    packed = zipped(contents)
    backup = folder / f"{path.stem[:50]}-{digest(packed)[:12]}.zip"
    write_atomically(folder / ".gitignore", b"*\n")
    write_atomically(backup, packed)
    return backup


def _lacks_connection(step: Document, store: Store) -> bool:
    connection = str(step.get("_connectionId"))
    return needs_connection(step) and not (is_id(connection) or store.get("connections", connection))

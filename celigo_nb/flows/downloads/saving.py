"""Saves a workspace in a download's layout."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from celigo_nb.atomic import write_atomically
from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.credentials import holds_credentials
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import MOCKS, Document
from celigo_nb.flows.documents.step_kinds import needs_connection
from celigo_nb.flows.documents.store import Store, document_label, is_id, name_of
from celigo_nb.flows.downloads.conflicts import Comparison, Draft
from celigo_nb.flows.downloads.history import History
from celigo_nb.flows.downloads.layout import INTEGRATION, path_for
from celigo_nb.flows.downloads.manifest import Contents, Entry, digest
from celigo_nb.flows.downloads.native import Key, by_platform_id, native_documents
from celigo_nb.flows.downloads.reading import PathLike, as_path
from celigo_nb.flows.downloads.targets import opened, zipped

BACKUPS = ".celigo-nb-backups"


@dataclass(frozen=True, repr=False)
class Saved:
    path: Path
    counts: dict[str, int]
    unconnected: list[str]
    """The steps that still need a connection."""
    mocks: list[str]
    """Each as `step (field)`."""
    credentials: list[str]
    """The documents that were written with a credential in clear, each as `flow "name"`."""
    caches: list[str]
    """The lookup caches whose entries stayed behind."""
    replaced: list[str]
    """The documents that were replaced or removed, though the workspace had not built on them."""
    backup: Path | None
    """A zip of all that was there before, if any were."""
    kept: list[str]
    """The documents that stayed, though the workspace does not hold them."""


def save_download(live_store: LiveStore, history: History, location: PathLike, *, overwrite: bool) -> Saved:
    store = live_store.store
    path, documents = as_path(location), native_documents(store)
    if not documents:
        raise CeligoError("There is nothing to save: the workspace has no documents.")
    if path.suffix.lower() == ".json":
        raise CeligoError(f"A download is a zip or a folder, not one JSON file. Try {path.with_suffix('.zip')}.")
    try:
        with opened(path.resolve()) as target:
            now = time.time_ns()
            draft = _draft(documents, live_store, history, target.path, now)
            found = Comparison(target, draft, history)
            if found.conflicts and not overwrite:
                raise found.refusal()
            kept = [] if overwrite else found.kept
            replaced = found.labels([*found.backed_up, *found.conflicts, *(found.kept if overwrite else [])])
            backup = _back_up(target.path, found.before) if replaced else None
            manifest = {name: _carried(target.manifest.get(name), entry) for name, entry in draft.manifest.items()}
            history.unconfirmed.add(now)
            target.write(
                found.before,
                {**draft.contents, **{name: found.before[name] for name in kept}},
                manifest | {name: target.manifest[name] for name in kept},
            )
            history.note_save(target.path, store, draft.manifest, draft.keys)
            history.unconfirmed.discard(now)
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
        kept=found.labels(kept),
    )


def _draft(
    documents: dict[str, list[Document]], live_store: LiveStore, history: History, path: Path, now: int
) -> Draft:
    held, files = by_platform_id(live_store.store.by_family()), list(_files(documents))
    return Draft(
        contents={name: content for name, _, content in files},
        manifest={name: history.entry(path, key, held.get(key), content, now) for name, key, content in files},
        keys={name: key for name, key, _ in files},
        plain_copies=frozenset(key for key, each in held.items() if history.is_plain_copy(path, key, each)),
        started=live_store.started,
    )


def _carried(earlier: Entry | None, new: Entry) -> Entry:
    """A file that stays the same keeps its time, and loading and saving it does not change whose it is."""
    if earlier is None or earlier.sha256 != new.sha256:
        return new
    return earlier if new.origin == "in place" else replace(new, saved=earlier.saved)


def _back_up(path: Path, contents: Contents) -> Path:
    """Outside a saved folder, which may be shared, unless that is where the user works."""
    folder = (path if Path.cwd().is_relative_to(path) else path.parent) / BACKUPS
    packed = zipped(contents)
    backup = folder / f"{path.stem[:50]}-{digest(packed)[:12]}.zip"
    write_atomically(folder / ".gitignore", b"*\n")
    write_atomically(backup, packed)
    return backup


def _lacks_connection(step: Document, store: Store) -> bool:
    connection = str(step.get("_connectionId"))
    return needs_connection(step) and not (is_id(connection) or store.get("connections", connection))


def _files(documents: dict[str, list[Document]]) -> Iterator[tuple[PurePosixPath, Key, bytes]]:
    for family, members in documents.items():
        for number, document in enumerate(members):
            path = INTEGRATION if (family, number) == ("integrations", 0) else path_for(family, document)
            key, fields = (family, document["_id"]), dict(document)
            if family == "scripts" and isinstance(fields.get("content"), str):
                yield path.with_suffix(".js"), key, _encoded(fields.pop("content"))
            yield path, key, _encoded(json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def _encoded(text: str) -> bytes:
    # Half a surrogate pair becomes the escape that JSON and JavaScript read back as the same.
    return text.encode(errors="backslashreplace")

"""Saves a workspace in a download's layout."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from celigo_nb.documents.model import MOCKS, Document
from celigo_nb.documents.step_kinds import needs_connection
from celigo_nb.documents.store import Store, is_id, name_of
from celigo_nb.downloads.folder_writer import write_folder
from celigo_nb.downloads.layout import INTEGRATION, path_for
from celigo_nb.downloads.native import native_documents
from celigo_nb.downloads.reading import PathLike, as_path
from celigo_nb.downloads.zip_writer import write_zip
from celigo_nb.errors import CeligoError


@dataclass(frozen=True, repr=False)
class Saved:
    path: Path
    counts: dict[str, int]
    unconnected: list[str]
    """The steps that still need a connection."""
    mocks: list[str]
    """Each as `step (field)`."""
    caches: list[str]
    """The lookup caches whose entries stayed behind."""


def save_download(store: Store, location: PathLike) -> Saved:
    path, documents = as_path(location), native_documents(store)
    if not documents:
        raise CeligoError("There is nothing to save: the workspace has no documents.")
    if path.suffix.lower() == ".json":
        raise CeligoError(f"A download is a zip or a folder, not one JSON file. Try {path.with_suffix('.zip')}.")
    contents = dict(_contents(documents))
    try:
        if path.suffix.lower() == ".zip" and not path.is_dir():
            write_zip(path.resolve(), contents)
        else:
            write_folder(path.resolve(), contents, {each["_id"] for members in documents.values() for each in members})
    except OSError as error:
        raise CeligoError(f"{path} cannot be written: {error.strerror}. Nothing was saved.") from None
    steps = [(store.label(family, step), step) for family in ("exports", "imports") for step in store.all(family)]
    return Saved(
        path=path,
        counts={family: len(members) for family, members in documents.items()},
        unconnected=[name for name, step in steps if _lacks_connection(step, store)],
        mocks=[f"{name} ({key})" for name, step in steps for key in MOCKS if step.get(key)],
        caches=[name_of(each) for each in store.all("lookupcaches") if store.caches.get(each["_id"])],
    )


def _lacks_connection(step: Document, store: Store) -> bool:
    connection = str(step.get("_connectionId"))
    return needs_connection(step) and not (is_id(connection) or store.get("connections", connection))


def _contents(documents: dict[str, list[Document]]) -> Iterator[tuple[PurePosixPath, bytes]]:
    for family, members in documents.items():
        for number, document in enumerate(members):
            path = INTEGRATION if (family, number) == ("integrations", 0) else path_for(family, document)
            fields = dict(document)
            if family == "scripts" and isinstance(fields.get("content"), str):
                yield path.with_suffix(".js"), _encoded(fields.pop("content"))
            yield path, _encoded(json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def _encoded(text: str) -> bytes:
    # Half a surrogate pair becomes the escape that JSON and JavaScript read back as the same.
    return text.encode(errors="backslashreplace")

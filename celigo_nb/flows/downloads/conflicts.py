"""Decides which of the files in a folder or a zip a save may replace or remove.

A file may go if the workspace has seen it as it is now. So may one that an earlier run of the same notebook wrote. A
new kernel cannot prove that, only look like it, so what it replaces is backed up.
"""

import time
from functools import cached_property
from pathlib import PurePosixPath

from msgspec.structs import replace

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.references import references
from celigo_nb.flows.documents.store import document_label, inline_id, name_of
from celigo_nb.flows.downloads.history import Entry, History
from celigo_nb.flows.downloads.layout import INTEGRATION, digest, document_files, family_at
from celigo_nb.flows.downloads.native import Key, by_platform_id, new_integration, platform_id
from celigo_nb.flows.downloads.reading import identified, parsed
from celigo_nb.flows.downloads.targets import Target

MAX_NAMED = 20


class SavePlan:
    """The files that a workspace is about to write, and what that does to each file that the target has now."""

    def __init__(self, target: Target, documents: dict[str, list[Document]], live: LiveStore, history: History) -> None:
        self._target, self._history, self._store, self._started = target, history, live.store, live.started
        self._now = time.time_ns()
        held, files = by_platform_id(self._store.by_family()), list(document_files(documents))
        self._contents = {name: content for name, _, content in files}
        self._keys = {name: key for name, key, _ in files}
        self._manifest = {
            name: history.entry(target.path, key, held.get(key), content, self._now) for name, key, content in files
        }
        self._held = {key: self._manifest[name] for name, key in self._keys.items()}
        self._plain_copies = {key for key, each in held.items() if history.is_plain_copy(target.path, key, each)}
        self._documents: dict[PurePosixPath, tuple[Key, Document] | None] = {}
        self.before = {name: target.files.read(name) for name in target.files.names if self._is_ours(name)}
        """The files that the save may have to replace or remove. Any other stays as it is."""
        self.conflicts: dict[PurePosixPath, str] = {}
        """The files that must not go, each with the reason."""
        self.backed_up: list[PurePosixPath] = []
        """The files that may go, though the workspace did not build on them."""
        self.kept: list[PurePosixPath] = []
        """The files that an earlier run added in a later save, which this run may not have reached yet."""
        target.check_free(self.before, self._contents)
        self._check_duplicates()
        for name, content in self.before.items():
            if self._contents.get(name) != content:
                self._sort(name, digest(content))

    def write(self, kept: list[PurePosixPath]) -> None:
        """Carries out the save. Of the files that the workspace does not hold, only those in `kept` stay."""
        earlier, history = self._target.manifest, self._history
        manifest = {name: _entry_after_save(earlier.get(name), entry) for name, entry in self._manifest.items()}
        contents = self._contents | {name: self.before[name] for name in kept}
        history.unconfirmed.add(self._now)
        self._target.write(self.before, contents, manifest | {name: earlier[name] for name in kept})
        history.note_save(self._target.path, self._store, self._manifest, self._keys)
        history.unconfirmed.discard(self._now)

    def labels(self, names: list[PurePosixPath]) -> list[str]:
        """Names the documents that those files belong to."""
        return list(dict.fromkeys(map(self._label, names)))

    def refusal(self) -> CeligoError:
        names = sorted(self.conflicts, key=lambda name: name.parent.name != "flows")
        lines = list({self._label(name): self.conflicts[name] for name in names}.items())
        listed = "".join(f"\n  {label} {reason}" for label, reason in lines[:MAX_NAMED])
        more = f"\n  and {len(lines) - MAX_NAMED:,} more" if len(lines) > MAX_NAMED else ""
        return CeligoError(
            f"Nothing was saved, because work in {self._target.path} would be lost:{listed}{more}\n"
            "To keep that work, load it (%celigo_load, ws.add_from) and save again, or save under another name. "
            "To replace it, save with --overwrite (overwrite=True), which keeps a backup."
        )

    def _label(self, name: PurePosixPath) -> str:
        found = self._document(name)
        return document_label(found[0][0], found[1]) if found else str(name)

    def _document(self, name: PurePosixPath) -> tuple[Key, Document] | None:
        """The document in a file or, for a script's code, in the file beside it."""
        files, name = self._target.files, name.with_suffix(".json") if name.suffix == ".js" else name
        if name not in self._documents:
            self._documents[name] = None
            if name in files and (family := family_at(name)):
                try:
                    document = identified(family, parsed(files.read(name), ""))
                except CeligoError:
                    return None
                if document:
                    self._documents[name] = (family, platform_id(family, document["_id"])), document
        return self._documents[name]

    def _key(self, name: PurePosixPath) -> Key | None:
        return found[0] if (found := self._document(name)) else None

    def _is_ours(self, name: PurePosixPath) -> bool:
        """True of what a save wrote, and of a document that someone put among those and that the workspace knows."""
        if name in self._target.manifest:
            return True
        in_layout = name == INTEGRATION or name.parent == PurePosixPath(family_at(name.with_suffix(".json")) or "/")
        if not (self._target.saved_before and in_layout) or (name.suffix == ".js" and name.parent.name != "scripts"):
            return False
        return self._target.path / name in self._history.seen or self._key(name) in self._held

    def _check_duplicates(self) -> None:
        files = self._target.files
        for name in files.names:
            if name not in self.before and name.suffix == ".json" and self._key(name) in self._held:
                raise CeligoError(
                    f"{files.label(name)} holds one of these documents, which would load twice. "
                    "Nothing was saved. Move that file away, or save to another folder."
                )

    def _sort(self, name: PurePosixPath, found: str) -> None:
        """Decides about a file that the save would replace or remove. `found` is its digest."""
        seen, key = self._history.seen.get(self._target.path / name), self._key(name)
        entry = self._target.manifest.get(name)
        entry = entry if entry and entry.sha256 == found else None
        if seen == found or (entry and entry.saved in self._history.unconfirmed):
            if key in self._plain_copies:
                self.backed_up.append(name)
        elif seen:
            self.conflicts[name] = "has changed since this workspace loaded or saved it"
        elif entry is None:
            self.conflicts[name] = "has changed since it was saved, or was added by hand"
        elif key not in self._held:
            self._sort_unknown(name, entry)
        elif entry.saved > self._started:
            self.conflicts[name] = "was saved by another workspace while this one was open"
        elif _made_alike(entry, self._held[key], plain_copy=key in self._plain_copies):
            self.backed_up.append(name)
        else:
            self.conflicts[name] = "was saved in a version that this workspace has not seen"

    def _sort_unknown(self, name: PurePosixPath, entry: Entry) -> None:
        earlier_run = entry.saved <= self._started and entry.origin != "in place"
        if earlier_run and self._is_left_over(name):
            self.backed_up.append(name)
        elif earlier_run and entry.added_later and name not in self._contents:
            self.kept.append(name)
        else:
            self.conflicts[name] = "would be removed, and this workspace has not seen it"

    def _is_left_over(self, name: PurePosixPath) -> bool:
        """True of what only came with a flow that is being replaced: a step of its cell, or a made-up integration."""
        if not (found := self._document(name)) or found[0] in self._used_by_others:
            return False
        (family, document_id), document = found
        if family == "integrations":
            return document == new_integration(name_of(document))
        return any(document_id == inline_id(flow, family, name_of(document)) for flow in self._replaced_flows)

    @cached_property
    def _replaced_flows(self) -> list[str]:
        found = filter(None, map(self._document, self.before))
        return [name_of(document) for key, document in found if key[0] == "flows" and key in self._held]

    @cached_property
    def _used_by_others(self) -> set[Key]:
        """What the flows that the workspace does not hold refer to."""
        found = filter(None, map(self._document, self._target.files.names))
        others = (document for key, document in found if key[0] == "flows" and key not in self._held)
        return {each for document in others for each in references(document)}


def _made_alike(earlier: Entry, new: Entry, *, plain_copy: bool) -> bool:
    """Whether one notebook could have written both: it defines the document, or loads it from one source."""
    if earlier.origin == "unknown":
        return not plain_copy
    if earlier.origin == "loaded" == new.origin:
        same_source = earlier.source == new.source or earlier.base == new.base
        return same_source and not (earlier.edited and plain_copy)
    return earlier.origin == "defined" == new.origin


def _entry_after_save(earlier: Entry | None, new: Entry) -> Entry:
    """A file that stays the same keeps its time, and loading and saving it does not change whose it is."""
    if earlier is None or earlier.sha256 != new.sha256:
        return new
    return earlier if new.origin == "in place" else replace(new, saved=earlier.saved)

"""Holds a workspace's current store, and tells those who ask when it is replaced."""

import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from celigo_nb.flows.documents.script_files import read_again, without_replaced
from celigo_nb.flows.documents.store import Store, document_label


class LiveStore:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.home: Path | None = None
        """Where the documents were last loaded from or saved to."""
        self.started = 0
        """When it got its first document, in nanoseconds since 1970."""
        self._watchers: list[weakref.WeakMethod[Callable[[], None]]] = []

    @property
    def store(self) -> Store:
        return self._store

    def refreshed(self) -> Store:
        """The store, once the scripts that live in files have been read again."""
        if (store := read_again(self._store)) is not self._store:
            self.replace(store)
        return self._store

    def replace(self, store: Store) -> None:
        self._store = without_replaced(store, self._store)
        if not self.started and any(store.families.values()):
            self.started = time.time_ns()
        self._watchers = [each for each in self._watchers if each()]
        for each in self._watchers:
            if watcher := each():
                watcher()

    def watch(self, method: Callable[[], None]) -> None:
        """Calls `method` after each change, without keeping its owner alive."""
        self._watchers.append(weakref.WeakMethod(method))


@dataclass(frozen=True)
class Origin:
    """The documents that a run was made from."""

    live_store: LiveStore
    store: Store
    used: list[tuple[str, str]]
    """The family and id of each document that the run read."""

    def changed(self) -> list[str]:
        """Names the used documents that the workspace now holds in another form, or no longer holds."""
        now = self.live_store.refreshed()
        unreadable = {script_id for script_id, file in now.script_files.items() if file.problem}
        return [
            document_label(family, then)
            for family, document_id in self.used
            if (then := self.store.as_stored(family, document_id))
            if then != now.get(family, document_id) or document_id in unreadable
        ]

"""The files of a zip or a folder, read in memory and within limits."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.journal import unfinished_changes

MAX_FILES = 50_000
MAX_FILE_BYTES = 32 * 1024**2
MAX_TOTAL_BYTES = 256 * 1024**2

_Member = tuple[PurePosixPath, Callable[[], IO[Any]]]
# RuntimeError is how zipfile reports a password or an unknown compression.
_UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


class Files:
    def __init__(self, source: Path, members: Iterable[_Member] = ()) -> None:
        self.source = source
        listed = list(islice(members, MAX_FILES + 1))
        if len(listed) > MAX_FILES:
            raise CeligoError(f"{source} holds more than {MAX_FILES:,} files, which is too many for a download.")
        self._openers = dict(listed)
        self._contents: dict[PurePosixPath, bytes] = {}
        self._bytes_read = 0
        self.names = sorted(self._openers)

    def __contains__(self, name: PurePosixPath) -> bool:
        return name in self._openers

    def label(self, name: PurePosixPath) -> str:
        return f"{self.source}: {name}"

    def read(self, name: PurePosixPath) -> bytes:
        """A file is read once, so that every use of it sees the same content."""
        if name in self._contents:
            return self._contents[name]
        try:
            with self._openers[name]() as file:
                content: bytes = file.read(MAX_FILE_BYTES + 1)
        except _UNREADABLE as error:
            raise CeligoError(f"{self.label(name)} cannot be read: {error}.") from None
        self._bytes_read += len(content)
        if len(content) > MAX_FILE_BYTES:
            raise CeligoError(f"{self.label(name)} is over the limit of {MAX_FILE_BYTES >> 20} MB for one file.")
        if self._bytes_read > MAX_TOTAL_BYTES:
            raise CeligoError(f"{self.source} is over the limit of {MAX_TOTAL_BYTES >> 20} MB of documents.")
        self._contents[name] = content
        return content


def folder_files(folder: Path) -> Files:
    """The folder as its last finished save left it."""
    undone = unfinished_changes(folder)
    earlier = ((name, partial(old.open, "rb")) for name, old in undone.items() if old)
    return Files(folder, chain(earlier, (each for each in _walk(folder) if each[0] not in undone)))


def single_file(path: Path) -> Files:
    """One file, and the script's code that may lie next to it."""
    paths = [each for each in (path, path.with_suffix(".js")) if each.is_file()]
    return Files(path.parent, ((PurePosixPath(each.name), partial(each.open, "rb")) for each in paths))


@contextmanager
def zip_files(path: Path) -> Iterator[Files]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise CeligoError(f"{path} is not a zip, or is cut short. Download it again.") from None
    except _UNREADABLE as error:
        raise CeligoError(f"{path} cannot be read: {error}.") from None
    with archive:
        yield Files(path, _members(archive))


def _is_clutter(folder: str) -> bool:
    return folder.startswith(".") or folder in ("__MACOSX", "node_modules")


def _members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    for member in archive.infolist():
        name = PurePosixPath(member.filename.replace("\\", "/"))
        is_file = name.name and not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
        if is_file and not any(map(_is_clutter, name.parent.parts)):
            yield name, partial(archive.open, member)


def _walk(root: Path) -> Iterator[_Member]:
    """The files under `root`. Links are not followed: what they point at inside the tree is found where it is."""

    def refuse(error: OSError) -> None:
        raise CeligoError(f"{error.filename} cannot be read: {error.strerror}.")

    for folder, folders, names in os.walk(root, onerror=refuse):
        folders[:] = [each for each in folders if not _is_clutter(each)]
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink() and path.is_file():
                yield PurePosixPath(path.relative_to(root).as_posix()), partial(path.open, "rb")

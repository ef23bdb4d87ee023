"""Writes a folder whole or not at all. A manifest tells our files from everyone else's."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from celigo_nb.downloads.files import Files, folder_files
from celigo_nb.downloads.layout import family_at
from celigo_nb.downloads.reading import parsed
from celigo_nb.errors import CeligoError

MANIFEST = PurePosixPath(".celigo-nb.json")

_Contents = Mapping[PurePosixPath, bytes]
_ADVICE = "Nothing was saved. Move that file away, or save to another folder."


def write_folder(folder: Path, contents: _Contents, ids: Collection[str]) -> None:
    """`ids` are those of the documents in `contents`."""
    exists = folder.exists()
    if exists and not folder.is_dir():
        raise CeligoError(f"{folder} is a file. Name a folder, or a file that ends in .zip.")
    ours: list[PurePosixPath] = []
    if exists:
        files = folder_files(folder)
        ours = _written_earlier(files)
        _check_room(files, ours, contents, ids)
    manifest = json.dumps({str(name): _digest(content) for name, content in contents.items()}, indent=2)
    contents = {**contents, MANIFEST: f"{manifest}\n".encode()}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".celigo-nb-", dir=folder if exists else folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, content in contents.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        if exists:
            _move_all(
                [(folder / each, old / each) for each in ours] + [(new / each, folder / each) for each in contents]
            )
        else:
            new.rename(folder)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _written_earlier(files: Files) -> list[PurePosixPath]:
    """The files that are still as the last save left them."""
    digests = parsed(files.read(MANIFEST), files.label(MANIFEST)) if MANIFEST in files else None
    if not isinstance(digests, dict):
        return []
    listed = (name for name in files.names if str(name) in digests)
    return [MANIFEST, *(name for name in listed if _digest(files.read(name)) == digests[str(name)])]


def _check_room(files: Files, ours: list[PurePosixPath], contents: _Contents, ids: Collection[str]) -> None:
    folder, replaceable = files.source, set(ours)
    for name in sorted({*contents, MANIFEST} - replaceable):
        if (folder / name.parent).is_symlink():
            raise CeligoError(f"{files.label(name.parent)} is a link, which may lead out of the folder. {_ADVICE}")
        if os.path.lexists(folder / name) and not _is_respelt(folder, name, ours):
            raise CeligoError(f"{files.label(name)} was not written by celigo-nb, or has changed since. {_ADVICE}")
    for name in files.names:
        if name not in replaceable and family_at(name) and _id_in(files, name) in ids:
            raise CeligoError(f"{files.label(name)} holds one of these documents, which would load twice. {_ADVICE}")


def _is_respelt(folder: Path, name: PurePosixPath, ours: list[PurePosixPath]) -> bool:
    """Where case does not count, a file of ours answers to the name of its renamed document."""
    found = (folder / name).lstat()
    alike = (each for each in ours if str(each).casefold() == str(name).casefold())
    return any(os.path.samestat(found, (folder / each).lstat()) for each in alike)


def _id_in(files: Files, name: PurePosixPath) -> str | None:
    try:
        value = parsed(files.read(name), files.label(name))
    except CeligoError:
        return None
    return str(value.get("_id")) if isinstance(value, dict) else None


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """If one move fails or is interrupted, those before it are undone."""
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()

"""Changes several files of a folder together, or none of them, even if the process dies.

The earlier files are copied to a journal inside the folder before any is touched. While the journal has its plan, the
change counts as not made: a load reads the earlier files, and the next save puts them back.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from celigo_nb.atomic import write_atomically, write_synced
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.layout import Contents, digest

_JOURNAL = PurePosixPath(".celigo-nb-saving")
_PLAN, _OLD, _NEW = _JOURNAL / "plan.json", _JOURNAL / "old", _JOURNAL / "new"


def change_files(folder: Path, before: Contents, after: Contents) -> None:
    """Turns the files `before` into the files `after`. Those that are the same in both are not touched."""
    written = [name for name in after if before.get(name) != after[name]]
    removed = [name for name in before if name not in after]
    # A renamed document gets its new file first, except where only the case differs: some disks have one file for both.
    folded = {str(name).casefold() for name in written}
    respelt = [name for name in removed if str(name).casefold() in folded]
    names = list(dict.fromkeys([*respelt, *written, *removed]))
    try:
        for name in names:
            if name in before:
                write_synced(folder / _OLD / name, before[name])
                shutil.copystat(folder / name, folder / _OLD / name)
            if name in after:
                write_synced(folder / _NEW / name, after[name])
            if name in before and name in after:
                shutil.copymode(folder / name, folder / _NEW / name)
        plan = {str(name): digest(after[name]) if name in after else None for name in names}
        write_atomically(folder / _PLAN, json.dumps(plan).encode())
        for name in names:
            _change(folder, name, before, after)
        (folder / _PLAN).unlink()
    except BaseException:
        roll_back(folder)
        raise
    shutil.rmtree(folder / _JOURNAL, ignore_errors=True)


def _change(folder: Path, name: PurePosixPath, before: Contents, after: Contents) -> None:
    path = folder / name
    if _content(path) != before.get(name):
        raise CeligoError(f"{path} changed during the save. Nothing was saved.")
    path.parent.mkdir(exist_ok=True)
    if name not in after:
        path.unlink()
    elif name in before:
        (folder / _NEW / name).replace(path)
    else:
        (folder / _NEW / name).rename(path)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def unfinished_changes(folder: Path) -> Mapping[PurePosixPath, Path | None]:
    """The files that an unfinished save changed, each with its earlier copy, or None if it is new.

    A file that someone has edited since is left out, so that the edit stays.
    """
    if (folder / _JOURNAL).is_symlink() or not (folder / _PLAN).is_file():
        return {}
    try:
        plan = {PurePosixPath(name): new for name, new in json.loads((folder / _PLAN).read_bytes()).items()}
    except (ValueError, AttributeError):
        raise CeligoError(f"{folder / _PLAN} is damaged. The files of an earlier save are beside it.") from None
    changes, root = {}, folder.resolve()
    for name, new in plan.items():
        path, old = folder / name, folder / _OLD / name
        # The journal may have come with someone else's folder.
        if all(each.resolve().is_relative_to(root) for each in (path, old)):
            content = _content(path)
            if new == (None if content is None else digest(content)):
                changes[name] = old if old.is_file() else None
    return changes


def roll_back(folder: Path) -> None:
    """Undoes an unfinished save, if there is one, and removes the journal. It can itself be cut short and repeated."""
    for name, old in reversed(list(unfinished_changes(folder).items())):
        if old is None:
            (folder / name).unlink(missing_ok=True)
        else:
            old.replace(folder / name)
    if (folder / _JOURNAL).is_symlink():
        raise CeligoError(f"{folder / _JOURNAL} is a link, which may lead out of the folder. Remove it.")
    (folder / _PLAN).unlink(missing_ok=True)
    shutil.rmtree(folder / _JOURNAL, ignore_errors=True)

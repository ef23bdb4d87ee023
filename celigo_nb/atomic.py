"""Writes a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path


def write_synced(path: Path, content: bytes) -> None:
    """Creates a new file, and waits until it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():
        # Renaming would put a file in the place of a pipe or a device.
        raise OSError(errno.EINVAL, "It is not a regular file", str(path))
    path = Path(os.path.realpath(path))
    # Not tempfile, whose files only their owner can read.
    draft = path.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        write_synced(draft, content)
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise

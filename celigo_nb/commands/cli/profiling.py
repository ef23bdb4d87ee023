"""`celigo-nb profile`."""

from pathlib import Path

import celigo_nb
from celigo_nb.commands.cli.terminal import CLEAN, FAILED, say


def profile_file(file: Path, key: str | None) -> int:
    found = celigo_nb.profile(file, key=key)
    say(repr(found))
    return CLEAN if found.traps.empty else FAILED

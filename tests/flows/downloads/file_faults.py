"""Makes one of a save's file operations go wrong."""

import errno
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

FAULTS = ("interrupt before", "interrupt after", "two interrupts", "full disk", "crash")


class Crash(BaseException):
    """Stands for the process dying: no later file operation happens, so nothing is cleaned up."""


@contextmanager
def failing(fault, at):
    """Injects `fault` at the operation numbered `at`, from 0. Gives the list of the operations that were tried."""
    tried = []

    def guarded(name, operation):
        def call(*arguments, **options):
            number = len(tried)
            tried.append(name)
            if fault == "crash" and number >= at:
                raise Crash
            if fault == "full disk" and number >= at and name in ("fsync", "rename", "replace"):
                raise OSError(errno.ENOSPC, "No space left on device")
            if number in {"interrupt before": [at], "two interrupts": [at, at + 1 + at % 7]}.get(fault, []):
                raise KeyboardInterrupt
            result = operation(*arguments, **options)
            if fault == "interrupt after" and number == at:
                if name == "open":
                    result.close()
                raise KeyboardInterrupt
            return result

        return call

    with ExitStack() as patches:
        for name in ("mkdir", "rename", "replace", "unlink", "rmdir", "chmod"):
            patches.enter_context(patch.object(os, name, guarded(name, getattr(os, name))))
        patches.enter_context(patch.object(os, "fsync", guarded("fsync", lambda _: None)))
        patches.enter_context(patch.object(Path, "open", guarded("open", Path.open)))
        yield tried

"""Child processes that an interrupt of the kernel does not reach, and that end when the kernel does."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

_CHECK_SECONDS = 0.2

# Arguments for Popen. Jupyter interrupts the kernel's whole process group, and Ctrl+C a whole console.
if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    APART: dict[str, Any] = {"start_new_session": True}


def python_command(module: str) -> list[str]:
    """Runs a module that calls `exit_with_owner`. -P keeps the notebook's folder off the import path."""
    return [sys.executable, "-P", "-m", module, str(os.getpid())]


def exit_with_owner() -> None:
    """Ends this process when the one that gave its command ends.

    The parent's id cannot tell: on Windows it never changes, and a virtual environment's launcher stands between.
    Nor can a pipe, which a fork of the kernel may hold open.
    """
    threading.Thread(target=_watch, args=(int(sys.argv.pop()),), daemon=True).start()


def _watch(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        owner = psutil.Process(pid)
        while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_CHECK_SECONDS)
    os._exit(1)

"""Runs a Python or Ruby host as a child process, under the limits that the worker has."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from celigo_nb.engine.recovery import Limits
from celigo_nb.engine.supervisor import MEMORY, TIME
from celigo_nb.errors import CeligoError
from celigo_nb.platforms.journal import Journal

_POLL_SECONDS = 0.02
# Starting an interpreter on a busy machine must not trip a short time limit.
_LEAST_START_SECONDS = 5.0


def _command(language: str) -> list[str]:
    if language == "python":
        return [sys.executable, "-P", "-m", f"{__package__}.python_host"]
    if ruby := shutil.which("ruby"):
        return [ruby, str(Path(__file__).with_name("ruby_host") / "main.rb")]
    raise CeligoError(
        "A Ruby script needs `ruby` on the PATH, and there is none. Install it from https://www.ruby-lang.org, "
        "then restart Jupyter."
    )


def _family(child: psutil.Popen) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [child, *child.children(recursive=True)]
    return []


def _memory(child: psutil.Popen) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in _family(child))
    return 0


@dataclass(frozen=True)
class ChildHost:
    """The child reads the setup and then the documents from its stdin, a line each, and its stdout is the journal."""

    language: str
    setup: dict[str, Any]

    def __call__(self, inputs: list[list[bytes]], journal: Journal, limits: Limits) -> str | None:
        command = _command(self.language)
        # Files, not pipes, so that neither side ever waits for the other.
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as given:
            given.writelines(line + b"\n" for line in (json.dumps(self.setup).encode(), *inputs[0]))
            given.seek(0)
            path = Path(folder) / "journal"
            with path.open("wb") as told, path.open("rb") as heard:
                environment = {name: value for name, value in os.environ.items() if name != "CELIGO_API_TOKEN"}
                # Jupyter interrupts the kernel's whole process group.
                child = psutil.Popen(
                    command,
                    stdin=given,
                    stdout=told,
                    stderr=subprocess.DEVNULL,
                    env=environment,
                    start_new_session=True,
                )
                try:
                    return self._watch(child, heard, journal, limits)
                finally:
                    for process in _family(child):
                        with suppress(psutil.Error):
                            process.kill()
                    child.wait()
                    journal.add(heard.read())

    def _watch(self, child: psutil.Popen, heard: IO[bytes], journal: Journal, limits: Limits) -> str:
        turns, deadline = 0, time.monotonic() + max(limits.seconds, _LEAST_START_SECONDS)
        while child.poll() is None:
            time.sleep(_POLL_SECONDS)
            journal.add(heard.read())
            if journal.turns != turns:
                turns, deadline = journal.turns, time.monotonic() + limits.seconds
            if time.monotonic() > deadline:
                return limits.message(TIME)
            if max(journal.turn_bytes, _memory(child)) > limits.bytes:
                return limits.message(MEMORY)
        return f"the {self.language.title()} process ended early, with exit code {child.returncode}"

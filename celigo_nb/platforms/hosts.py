"""Runs a script's host under the limits: JavaScript in the V8 worker, and Python or Ruby in a child process."""

import codecs
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from celigo_nb.engine import protocol
from celigo_nb.engine.children import APART, python_command
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.process import CRASH, WorkerLostError
from celigo_nb.engine.recovery import Limits
from celigo_nb.engine.supervisor import MEMORY, TIME
from celigo_nb.errors import CeligoError
from celigo_nb.platforms.journal import Journal

_MAX_BATCH_BYTES = 500_000
_POLL_SECONDS = 0.02
# Starting an interpreter on a busy machine must not trip a short time limit.
_MIN_START_SECONDS = 5.0


@dataclass(frozen=True)
class Host:
    """The program that gives a script its platform's globals, calls it, and writes the journal."""

    name: str
    """Either "python", "ruby", or the bundle of a host in labextension/src/hosts."""
    setup: dict[str, Any]
    limits: Limits
    pool: WorkerPool

    def run(self, inputs: list[list[bytes]], journal: Journal) -> str | None:
        """Runs the script on its inputs. Gives the error to report if the journal does not reach its end."""
        if self.name in ("python", "ruby"):
            return self._run_in_child(inputs[0], journal)
        cause = self._run_in_worker(inputs, journal, careful=False)
        if cause == CRASH:
            # The journal's end went with the worker. JavaScript can touch nothing, so running it again is safe.
            journal.clear()
            cause = self._run_in_worker(inputs, journal, careful=True)
        return cause and self.limits.message(cause)

    def _run_in_worker(self, inputs: list[list[bytes]], journal: Journal, *, careful: bool) -> str | None:
        batches = [_batches(rows) for rows in inputs]
        decoder = codecs.getincrementaldecoder("utf-16-le")()
        setup = json.dumps(self.setup | {"careful": careful, "sizes": [len(rows) for rows in inputs]})
        worker = self.pool.take()
        try:
            worker.send(protocol.Execute(self.name, setup, self.limits.seconds, self.limits.bytes))
            while not isinstance(message := worker.receive(lambda: journal.add(b"")), protocol.Executed):
                if isinstance(message, protocol.Ask):
                    worker.send(protocol.Answer(next(batches[json.loads(message.text)["input"]])))
                elif isinstance(message, protocol.Told):
                    journal.add(decoder.decode(message.text).encode())
                if journal.turn_bytes > self.limits.bytes:
                    raise WorkerLostError(protocol.Trouble(MEMORY))
        except BaseException as error:
            worker.kill()
            if isinstance(error, WorkerLostError):
                return error.trouble.cause
            raise
        self.pool.give_back(worker)
        return None

    def _run_in_child(self, rows: list[bytes], journal: Journal) -> str:
        """The child reads the setup and then the rows from its stdin, a line each, and its stdout is the journal."""
        command = _command(self.name)
        environment = {name: value for name, value in os.environ.items() if name != "CELIGO_API_TOKEN"}
        # Files, not pipes, so that neither side ever waits for the other.
        # Windows cannot delete the journal while a killed program still has it open.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as stdin:
            stdin.writelines(line + b"\n" for line in (json.dumps(self.setup).encode(), *rows))
            stdin.seek(0)
            path = Path(folder) / "journal"
            with path.open("wb") as stdout, path.open("rb") as reader:
                child = psutil.Popen(
                    command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=subprocess.DEVNULL,
                    env=environment,
                    **APART,
                )
                try:
                    return self._watch(child, reader, journal)
                finally:
                    for process in _process_tree(child):
                        with suppress(psutil.Error):
                            process.kill()
                    child.wait()
                    journal.add(reader.read())

    def _watch(self, child: psutil.Popen, reader: IO[bytes], journal: Journal) -> str:
        turns, deadline = 0, time.monotonic() + max(self.limits.seconds, _MIN_START_SECONDS)
        while child.poll() is None:
            time.sleep(_POLL_SECONDS)
            journal.add(reader.read())
            if journal.turns != turns:
                turns, deadline = journal.turns, time.monotonic() + self.limits.seconds
            if time.monotonic() > deadline:
                return self.limits.message(TIME)
            if max(journal.turn_bytes, _memory(child)) > self.limits.bytes:
                return self.limits.message(MEMORY)
        return f"the {self.name.title()} process ended early, with exit code {child.returncode}"


def _batches(rows: list[bytes]) -> Iterator[bytes]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row)
        if size > _MAX_BATCH_BYTES or end == len(rows):
            yield b"[" + b",".join(rows[start:end]) + b"]"
            start, size = end, 0


def _command(language: str) -> list[str]:
    if language == "python":
        return python_command(f"{__package__}.python_host")
    if ruby := shutil.which("ruby"):
        return [ruby, str(Path(__file__).with_name("ruby_host") / "main.rb")]
    raise CeligoError(
        "A Ruby script needs `ruby` on the PATH, and there is none. Install it from https://www.ruby-lang.org, "
        "then restart Jupyter."
    )


def _process_tree(child: psutil.Popen) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [child, *child.children(recursive=True)]
    return []


def _memory(child: psutil.Popen) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in _process_tree(child))
    return 0

"""The workspace's end of a worker process."""

import os
import queue
import select
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import msgspec

from celigo_nb.engine import protocol
from celigo_nb.engine.children import APART, python_command
from celigo_nb.engine.interrupts import held

CRASH = "crash"

# Short enough for an interrupt and the progress bar to feel immediate.
_WAKE_SECONDS = 0.05
# Windows can neither poll a pipe nor hand a child a third one, so threads stand in between there.
_DIRECT = hasattr(select, "poll")
_DECODER = msgspec.msgpack.Decoder(protocol.FromWorker)
_ENVIRONMENT = {
    # Where V8 heeds these two, dates keep their native speed. Elsewhere engine/utc.ts does their job.
    "TZ": "UTC",
    "LC_ALL": "en_US.UTF-8",
    # glibc then reuses the memory of one segment for the next, and does not ask the system each time.
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
    # Else each thread keeps that much for itself.
    "MALLOC_ARENA_MAX": "2",
}


class WorkerLostError(Exception):
    def __init__(self, trouble: protocol.Trouble, stderr: str = "") -> None:
        super().__init__(stderr or trouble.cause)
        self.trouble = trouble


class _PolledInbox:
    """Reads the worker's messages on the thread that wants them."""

    def __init__(self, pipe: Any) -> None:
        # Untyped, as it lacks these members on Windows.
        polling: Any = select
        self._pipe, self._poll = pipe.raw, polling.poll()
        self._poll.register(pipe, polling.POLLIN)

    def empty(self) -> bool:
        return not self._poll.poll(0)

    def get(self, timeout: float) -> Any:
        if self._pipe.closed:
            return None
        if not self._poll.poll(timeout * 1000):
            raise queue.Empty
        return protocol.read_message(self._pipe, _DECODER)


class WorkerProcess:
    """Nothing here waits for a busy worker except `receive`, which an interrupt can always break."""

    @held()
    def __init__(self) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the process
        theirs, ours = os.pipe() if _DIRECT else (None, None)
        self._answers = None if ours is None else os.fdopen(ours, "wb")
        try:
            self._process = subprocess.Popen(
                python_command("celigo_nb.engine.worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                env=os.environ | _ENVIRONMENT | {protocol.ANSWER_PIPE: "" if theirs is None else str(theirs)},
                pass_fds=() if theirs is None else (theirs,),
                **APART,
            )
        finally:
            if theirs is not None:
                os.close(theirs)
        files: list[Any] = [self._stderr]
        self._inbox: _PolledInbox | queue.SimpleQueue[protocol.Message | None]
        if _DIRECT:
            self._inbox = _PolledInbox(self._process.stdout)
            files += [self._process.stdout, self._answers]
        else:
            self._inbox = queue.SimpleQueue()
            threading.Thread(target=_read_all, args=(self._process.stdout, self._inbox), daemon=True).start()
        self._outbox: queue.SimpleQueue[protocol.Message | None] = queue.SimpleQueue()
        threading.Thread(target=_write_all, args=(self._process.stdin, self._outbox), daemon=True).start()
        self._end = weakref.finalize(self, _kill, self._process, self._outbox, files, os.getpid())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @held()
    def kill(self) -> None:
        self._end()

    def send(self, message: protocol.Message) -> None:
        if self._answers and isinstance(message, protocol.Answer):
            # The worker is waiting for it, or is dead, which `receive` will notice.
            with suppress(OSError):
                protocol.write_message(self._answers, message)
        else:
            self._outbox.put(message)

    def has_message(self) -> bool:
        return not self._inbox.empty()

    def receive(self, while_waiting: Callable[[], None] = lambda: None) -> protocol.Message:
        while True:
            try:
                message = self._inbox.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                while_waiting()
                continue
            if message is not None and not isinstance(message, protocol.Trouble):
                return message
            self._stderr.seek(0)
            stderr = self._stderr.read(2000).decode(errors="replace").strip()
            self.kill()
            raise WorkerLostError(message or protocol.Trouble(CRASH), stderr)


def _read_all(pipe: IO[bytes], inbox: "queue.SimpleQueue[protocol.Message | None]") -> None:
    try:
        with pipe:
            while message := protocol.read_message(pipe, _DECODER):
                inbox.put(message)
    finally:
        inbox.put(None)


def _write_all(pipe: IO[bytes], outbox: "queue.SimpleQueue[protocol.Message | None]") -> None:
    # A dead worker is noticed by the reader.
    with suppress(OSError), pipe:
        while message := outbox.get():
            protocol.write_message(pipe, message)


def _kill(
    process: "subprocess.Popen[bytes]",
    outbox: "queue.SimpleQueue[protocol.Message | None]",
    files: list[IO[bytes]],
    owner: int,
) -> None:
    # A fork of the kernel inherits this finalizer, but not the worker.
    if os.getpid() == owner:
        process.kill()
        process.wait()
        outbox.put(None)
        for file in files:
            with suppress(OSError):
                file.close()

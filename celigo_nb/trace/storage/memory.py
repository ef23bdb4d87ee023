"""One memory budget for all that runs keep. Past it, the oldest bytes move to a temporary file."""

import mmap
import os
import sys
import threading
import weakref
from collections import OrderedDict, deque
from numbers import Real
from tempfile import TemporaryFile
from typing import Any, Self

import zstandard

from celigo_nb.errors import CeligoError

_MEGABYTE = 1024**2


class _SpillFile:
    """A temporary file with no name, so it goes with the process. It closes with the last bytes that it holds."""

    def __init__(self) -> None:
        with TemporaryFile(prefix="celigo-nb-") as file:
            self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor).atexit = False
        self.size = 0
        self.writer = os.getpid()

    def append(self, data: bytes) -> int:
        """Writes the data and gives where it starts. A write that fails takes no space."""
        start, written = self.size, 0
        os.lseek(self._descriptor, start, os.SEEK_SET)
        while written < len(data):
            written += os.write(self._descriptor, memoryview(data)[written:])
        self.size += written
        return start

    def read(self, start: int, size: int) -> bytes:
        """Reads through a memory map, because other threads and forked processes share the file's position."""
        if size <= 0:
            return b""
        lead = start % mmap.ALLOCATIONGRANULARITY
        with mmap.mmap(self._descriptor, lead + size, access=mmap.ACCESS_READ, offset=start - lead) as mapped:
            return mapped[lead:]


class StoredBytes:
    """Bytes that count against the budget, and read the same wherever they are."""

    __slots__ = ("__weakref__", "home", "size")

    def __init__(self, data: bytes) -> None:
        self.size = len(data)
        self.home: bytes | tuple[_SpillFile, int] = data
        """Replaced in one assignment, so that a reader needs no lock and an interrupt loses nothing."""
        trace_memory._admit(self)  # noqa: SLF001 (same module, and no member for users)

    @classmethod
    def compressed(cls, data: bytes) -> Self:
        # Copied, because zstandard's result keeps the room that the worst case would need.
        return cls(bytes(memoryview(zstandard.compress(data, 1))))

    def decompressed(self) -> bytes:
        return zstandard.decompress(self.read())

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        home, stop = self.home, self.size if stop is None else min(stop, self.size)
        return home[start:stop] if isinstance(home, bytes) else home[0].read(home[1] + start, stop - start)

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredBytes, (self.read(),)


class TraceMemory:
    """The memory that all runs and open errors of this process hold. Past `budget`, the oldest move to disk.

    Example:
        trace_memory.budget = 256 * 1024**2
        print(trace_memory)
    """

    def __init__(self, budget: int = 128 * _MEGABYTE) -> None:
        self._budget = budget
        self._lock = threading.Lock()
        self._resident: OrderedDict[weakref.ref[StoredBytes], int] = OrderedDict()
        """Oldest first, with their sizes."""
        self._spilled: dict[weakref.ref[StoredBytes], int] = {}
        self._resident_bytes = self._spilled_bytes = 0
        self._collected: deque[weakref.ref[StoredBytes]] = deque()
        self._file: _SpillFile | None = None
        self._rewrite_below = sys.maxsize
        self._disk_error: str | None = None

    @property
    def budget(self) -> int:
        """The most bytes that stay in memory, which can be set at any time, as in `trace_memory.budget = 2**28`."""
        return self._budget

    @budget.setter
    def budget(self, size: float) -> None:
        if isinstance(size, bool) or not isinstance(size, Real) or not 0 <= size < sys.maxsize:
            raise CeligoError(f"The budget is a number of bytes, such as 256 * 1024**2, not {size!r}.")
        self._budget = int(size)
        self._rebalance()

    @property
    def in_memory(self) -> int:
        """The bytes that are in memory now, as in `trace_memory.in_memory`."""
        self._rebalance()
        return self._resident_bytes

    @property
    def on_disk(self) -> int:
        """The size of the temporary file in bytes, as in `trace_memory.on_disk`."""
        self._rebalance()
        return file.size if (file := self._file) else 0

    def __repr__(self) -> str:
        held, budget, spilled = (f"{size / _MEGABYTE:,.1f} MB" for size in (self.in_memory, self.budget, self.on_disk))
        trouble = f"; the rest cannot move there: {self._disk_error}" if self._disk_error else ""
        return f"<Traces hold {held} of {budget} in memory, and {spilled} on disk{trouble}>"

    def _admit(self, stored: StoredBytes) -> None:
        with self._lock:
            self._resident[weakref.ref(stored, self._collected.append)] = stored.size
            self._resident_bytes += stored.size
        self._rebalance()

    def _spilled_was_collected(self, reference: weakref.ref[StoredBytes]) -> None:
        self._collected.append(reference)
        # The collector can run in the midst of this thread's own turn with the lock.
        if not self._lock.locked() and not sys.is_finalizing():
            self._rebalance()

    def _rebalance(self) -> None:
        """Forgets what was garbage collected, and moves the oldest bytes to disk until the budget is met."""
        with self._lock:
            while self._collected:
                reference = self._collected.popleft()
                self._resident_bytes -= self._resident.pop(reference, 0)
                self._spilled_bytes -= self._spilled.pop(reference, 0)
            self._give_back_space()
            try:
                while self._resident and self._resident_bytes > self._budget:
                    self._spill_oldest()
                self._disk_error = None
            except OSError as error:
                self._disk_error = error.strerror

    def _spill_oldest(self) -> None:
        reference = next(iter(self._resident))
        if (stored := reference()) is not None:
            # A forked process reads its parent's file, and must not write to it.
            if self._file is None or self._file.writer != os.getpid():
                self._file = _SpillFile()
            stored.home = self._file, self._file.append(stored.read())
            self._spilled[weakref.ref(stored, self._spilled_was_collected)] = stored.size
            self._spilled_bytes += stored.size
        self._resident_bytes -= self._resident.pop(reference)

    def _give_back_space(self) -> None:
        """Once half of the file is of collected runs, the rest moves to a new one."""
        if not self._spilled:
            self._file, self._rewrite_below = None, sys.maxsize
        if self._file is None or self._spilled_bytes > min(self._file.size // 2, self._rewrite_below):
            return
        try:
            file = _SpillFile()
            moved = [(stored, file.append(stored.read())) for each in self._spilled if (stored := each()) is not None]
        except OSError:
            self._rewrite_below = self._spilled_bytes // 2
            return
        for stored, start in moved:
            stored.home = file, start
        self._file, self._rewrite_below = file, sys.maxsize


trace_memory = TraceMemory()

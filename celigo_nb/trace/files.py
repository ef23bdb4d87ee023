"""The files that a run's file imports wrote. Each is made from the trace when it is asked for."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from celigo_nb.data.writer import file_bytes
from celigo_nb.errors import suggest
from celigo_nb.flows.plan.model import WriteFile
from celigo_nb.redactor import redactor
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.trace import Trace


def written_files(trace: Trace) -> Iterator[tuple[str, WriteFile, int]]:
    """The name, stage and number of each file that got a record, in the order of the flow's steps."""
    stages = [(step, stage) for step, stage in trace.slots if isinstance(stage, WriteFile)]
    named = list(trace.details("files"))
    for step, stage in stages:
        for number, slot, name in named:
            if trace.slots[slot][0] is step and trace.tallies[stage.slot][number]:
                yield name, stage, number


class Files(Mapping[str, bytes]):
    """The files that a run wrote, as a mapping of names to bytes. Nothing is on the disk.

    Example:
        {name: len(content) for name, content in run.files.items()}
    """

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._files: dict[str, tuple[WriteFile, int]] = {}
        copies: dict[str, int] = {}
        for name, stage, number in written_files(trace):
            # The destination would overwrite the earlier file; here none is lost.
            unique, suffix = name, PurePosixPath(name).suffix
            while unique in self._files:
                copies[name] = copies.get(name, 1) + 1
                unique = f"{name.removesuffix(suffix)} ({copies[name]}){suffix}"
            self._files[unique] = (stage, number)

    def __getitem__(self, name: str) -> bytes:
        if name not in self._files:
            raise KeyError(redactor.text(f'The run wrote no file "{name}". {suggest(str(name), self._files)}'))
        stage, number = self._files[name]
        records = RecordSequence(self._trace, Selection(stage.slot, "output", number))
        return file_bytes(name, list(records), stage.format)

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        names = ", ".join(map(repr, redactor.value(list(self)[:10])))
        return f"<{len(self):,} file(s): {names}{', ...' * (len(self) > 10)}>"

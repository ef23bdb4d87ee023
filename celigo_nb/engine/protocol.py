"""The messages between a workspace and its worker, and how they cross the pipe."""

import struct
from typing import IO, Any, Literal, NotRequired, TypedDict

import msgspec

from celigo_nb.trace.storage.packed import PackedSegment


class Message(msgspec.Struct, tag=True, rename="camel"):
    """It crosses the pipe as MessagePack. What the worker passes on to V8 is typed there from these classes."""


# To the worker


class Inspect(Message):
    language: str
    """The function of inspector/main.ts to call, such as "script" or "template"."""
    source: str
    """Its argument, as JSON."""


class Start(Message):
    """Begins a run in a clean context, or resumes one from a checkpoint."""

    setup: str
    """A `recovery.Setup`, as JSON."""
    time_limit: float
    memory_limit: int


class Feed(Message):
    """Rows of one source. The worker sends checkpoints until it has finished them."""

    step: int
    rows: bytes
    last: bool
    file_meta: dict[str, Any] | None = None
    ends_file: bool = False
    is_offer: bool = False
    """In place of rows it holds an `Offer`."""


class Offer(TypedDict):
    """A file that is put to the stage `file.filter` or `preParse` before it is parsed."""

    number: int
    slot: int
    fileMeta: dict[str, Any]
    preParseData: NotRequired[str]


class SentRecord(msgspec.Struct):
    step: int
    slot: int
    key: str
    record: str


class Abandon(Message):
    """Ends the run, marking as in flight what it holds and the rest of `batch`."""

    batch: Feed | None
    cause: Literal["canceled", "failed"]
    sent_positions: list[int]
    """The records of the page in progress that a responder has seen."""
    unplaced: list[SentRecord]
    """All that responders have seen since the checkpoint, if no replay can get to that page."""


class Execute(Message):
    """Runs a bundle's `execute` in a context of its own, apart from the pipeline."""

    bundle: str
    setup: str
    time_limit: float
    memory_limit: int


class Answer(Message):
    text: bytes


class Finish(Message):
    """The run is over, so the worker makes sure of a clean context for the next."""


# From the worker


class Inspected(Message):
    text: str


class Progress(msgspec.Struct):
    finished: bool
    """Whether the whole batch has been run."""
    batch: int
    step: int
    rows: int
    aborted: bool
    halted: bool
    turn: int
    repeatable: bool
    """A replay from the checkpoint before would soon come to the same state, so a call may overtake this one."""
    ids: tuple[int, int]
    """The lowest and highest record id in the segment."""


class Checkpoint(Message):
    """The trace since the last checkpoint, compressed, and the state that a new worker could resume from."""

    progress: Progress
    state: str
    segment: PackedSegment


class Ask(Message):
    """A call from the engine, which waits for the `Answer`."""

    text: str


class Told(Message):
    """More of the journal of the bundle being executed, as UTF-16."""

    text: bytes


class Executed(Message):
    """The bundle of an `Execute` has returned."""


class Trouble(Message):
    """The worker must be killed. `slot` is the stage to blame, if that is certain."""

    cause: str
    slot: int = -1
    first_id: int = -1


ANSWER_PIPE = "CELIGO_NB_ANSWER_PIPE"
"""The environment variable that gives the worker a file descriptor to read each `Answer` from, if there is one."""

ToWorker = Inspect | Start | Feed | Abandon | Execute | Answer | Finish
FromWorker = Inspected | Checkpoint | Ask | Told | Executed | Trouble

_LENGTH = struct.Struct("<Q")


def write_message(pipe: IO[bytes], message: Message) -> None:
    body = msgspec.msgpack.encode(message)
    pipe.write(_LENGTH.pack(len(body)))
    pipe.write(body)
    pipe.flush()


def read_message(pipe: IO[bytes], decoder: msgspec.msgpack.Decoder[Any]) -> Any:
    """The next message, or None once the other side has gone."""
    if (head := _read(pipe, _LENGTH.size)) is None or (body := _read(pipe, *_LENGTH.unpack(head))) is None:
        return None
    return decoder.decode(body)


def _read(pipe: IO[bytes], length: int) -> bytes | None:
    """A pipe without a buffer gives only what it holds at the moment."""
    pieces = []
    while length:
        if not (piece := pipe.read(length)):
            return None
        pieces.append(piece)
        length -= len(piece)
    return b"".join(pieces)

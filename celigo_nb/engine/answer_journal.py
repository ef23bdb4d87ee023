"""Keeps Python's answers since the last checkpoint, so that the replay after a lost worker asks no function twice."""

from collections import deque
from dataclasses import dataclass

from celigo_nb.engine.protocol import SentRecord
from celigo_nb.errors import CeligoError
from celigo_nb.trace.calls import Request

_DIVERGED = (
    "The JavaScript engine was restarted, and the scripts then gave other results for the same records. The run was "
    "stopped so that nothing is sent twice. See run.dropped for the records that had been sent."
)


class ReplayDivergedError(CeligoError):
    pass


@dataclass(slots=True)
class Exchange:
    request: Request
    calls_function: bool
    """False for a `Lookup` table, which may be asked any number of times."""
    answer: bytes | None = None
    seen: int = 0
    """How many of its records a function has been called with."""


class AnswerJournal:
    """The engine checkpoints before a call only if a replay could differ. This holds a replay to being the same."""

    def __init__(self) -> None:
        self.replay_to: int | None = None
        """The turn of the last call of a function, if no checkpoint has come since."""
        self._kept: dict[str, Exchange] = {}
        self._asked: list[Exchange] = []
        """By the present worker."""
        self._owed: deque[Exchange] = deque()
        """What the present worker has yet to ask again."""

    def worker_started(self) -> None:
        self._asked = []
        # Within the last turn a lookup may differ, after a template that reads the clock.
        self._owed = deque(
            each
            for each in self._kept.values()
            if each.calls_function and (each.request.turn != self.replay_to or each.request.kind == "submit")
        )

    def has_answered(self, request: Request) -> bool:
        return request.text in self._kept and self._kept[request.text].answer is not None

    def exchange(self, request: Request, *, calls_function: bool) -> Exchange:
        """The one to answer, or that was answered before."""
        exchange = self._kept.get(request.text)
        if self._owed and exchange is self._owed[0]:
            self._owed.popleft()
        if exchange is None:
            if calls_function:
                self.check_replayed(
                    request.turn if request.kind != "submit" and request.turn == self.replay_to else None
                )
                self.replay_to = request.turn
            exchange = self._kept[request.text] = Exchange(request, calls_function)
        self._asked.append(exchange)
        return exchange

    def check_replayed(self, before_turn: int | None = None) -> None:
        """Raises if a call of the lost worker, or one before this turn, has not come again."""
        if self._owed and (before_turn is None or self._owed[0].request.turn < before_turn):
            raise ReplayDivergedError(_DIVERGED)

    def checkpoint_reached(self, turn: int) -> list[tuple[str, bytes]]:
        """Lets go of the requests up to this turn, and gives those for the trace. Later ones can come before it."""
        self.check_replayed(turn + 1)
        done = [each for each in self._asked if each.request.turn <= turn and each.request.kind != "standIn"]
        self._asked = [each for each in self._asked if each.request.turn > turn]
        self._kept = {text: each for text, each in self._kept.items() if each.request.turn > turn}
        if self.replay_to is not None and self.replay_to <= turn:
            self.replay_to = None
        return [(each.request.text, each.answer) for each in done if each.answer]

    def sent_positions(self) -> list[int]:
        """The records of the last turn's page that a responder has seen."""
        last = (each for each in self._submissions() if each.request.turn == self.replay_to)
        return [position for each in last for position in each.request.positions[: each.seen]]

    def give_up_replay(self) -> list[SentRecord]:
        """Forgets all since the checkpoint, and gives the records that responders saw in that time."""
        sent = [
            SentRecord(each.request.step, each.request.slot, key, record)
            for each in self._submissions()
            for key, record in zip(each.request.keys[: each.seen], each.request.records, strict=False)
        ]
        self._kept, self.replay_to = {}, None
        return sent

    def _submissions(self) -> list[Exchange]:
        return [each for each in self._kept.values() if each.request.kind == "submit"]

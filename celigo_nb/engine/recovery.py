"""Decides what a lost worker costs: nothing, or the page that its script was working on."""

import math
from dataclasses import dataclass

import msgspec

from celigo_nb.engine.process import CRASH
from celigo_nb.engine.protocol import Trouble
from celigo_nb.engine.supervisor import MEMORY, TIME
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Plan, Submit

_MIN_MEMORY = 128 * 1024**2
_MAX_RESTARTS_IN_A_ROW = 5


@dataclass(frozen=True)
class Limits:
    seconds: float
    bytes: int

    def __post_init__(self) -> None:
        if not isinstance(self.seconds, int | float) or not 0 < self.seconds < math.inf:
            raise CeligoError(f"time_limit is a number of seconds above 0, not {self.seconds!r}.")
        if not isinstance(self.bytes, int | float) or not _MIN_MEMORY <= self.bytes < 2**63:
            raise CeligoError(f"memory_limit is in bytes, at least {_MIN_MEMORY:,} (128 MB), not {self.bytes!r}.")
        object.__setattr__(self, "bytes", int(self.bytes))

    def message(self, cause: str) -> str:
        if cause == TIME:
            return "script did not terminate within time limit"
        if cause == MEMORY:
            return f"script exceeded the memory limit of {self.bytes / 1024**2:,.0f} MB"
        return "script crashed the JavaScript engine, by asking for too much memory at once or breaking a built-in"


class Blame(msgspec.Struct, rename="camel"):
    """A stage and page that cost a worker, and fail at once when replayed."""

    slot: int
    first_id: int
    message: str


class Setup(msgspec.Struct, rename="camel"):
    """What the engine starts a run from. `state` is that of the last checkpoint, if there is one."""

    plan: Plan
    state: str | None
    blame: list[Blame]
    careful: bool
    replay_to: int | None
    """The turn in which a user's function was last asked, if that came after the checkpoint."""


class Recovery:
    """Decides which page takes the blame for a lost worker.

    A timeout names its stage. A crash does not, and may even have come from outside, so the replay is
    careful: the engine announces each stage, and the blame falls only on one that loses two workers.
    """

    def __init__(self, plan: Plan, limits: Limits) -> None:
        self.restarts = 0
        self._plan, self._limits = plan, limits
        # Records that a responder may have seen must not be written off as never sent.
        self._blameless = {stage.slot for _, stage in plan.slots() if isinstance(stage, Submit)}
        self._blame: dict[tuple[int, int], str] = {}
        self._careful = False
        self._announced: tuple[int, int] | None = None
        self._suspects: set[tuple[int, int]] = set()
        self._restarts_in_a_row = 0

    def setup(self, state: str | None, replay_to: int | None) -> Setup:
        blame = [Blame(*page, text) for page, text in self._blame.items()]
        return Setup(self._plan, state, blame, self._careful, replay_to)

    def entering(self, slot: int, first_id: int) -> None:
        self._announced = (slot, first_id)

    def checkpoint_reached(self, *, batch_finished: bool) -> None:
        self._announced, self._restarts_in_a_row = None, 0
        if batch_finished:
            self._blame, self._careful, self._suspects = {}, False, set()

    def plan_replay(self, trouble: Trouble) -> bool:
        """Notes a lost worker, and says whether a replay is worth trying."""
        self.restarts += 1
        self._restarts_in_a_row += 1
        culprit = (trouble.slot, trouble.first_id) if trouble.slot >= 0 else self._announced
        self._announced = None
        if culprit and trouble.cause == CRASH and culprit not in self._suspects:
            self._suspects.add(culprit)
            culprit = None
        self._careful = culprit is None or culprit[0] in self._blameless
        if culprit and not self._careful:
            self._blame[culprit] = self._limits.message(trouble.cause)
        return self._restarts_in_a_row <= _MAX_RESTARTS_IN_A_ROW

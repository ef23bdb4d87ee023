"""The data behind a `Run`, which the modules of the workspace pass to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from celigo_nb.display.account import Reproduction
from celigo_nb.engine.replay import Replayer
from celigo_nb.flows.documents.live_store import Origin
from celigo_nb.flows.plan.filters import ProblemIn
from celigo_nb.trace.matching import RuleEngine
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.records import RecordSequence, Selection
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.trace import Status, Trace


class KeptBindings(NamedTuple):
    """What a record needs in order to run again."""

    data: dict[str, Any]
    """What answered its lookups. The sources' data is let go."""
    stand_ins: dict[str, Any]
    """The Python functions that stood in for hooks, by their keys in `Bindings.values`."""


@dataclass(eq=False)
class RunState:
    trace: Trace
    origin: Origin
    prober: PlanRunner
    problem_in: ProblemIn
    replayer: Replayer | None = None
    """None for a run of another platform's script."""
    next: "list[RunState]" = field(default_factory=list)
    """The runs of the flows that it started."""
    retries: "list[RunState]" = field(default_factory=list)
    workspace: Callable[[], Any] = lambda: None
    """A weak reference to the `WorkspaceState` whose flow it ran, if any."""
    can_retry: bool = False
    """Whether that workspace keeps its errors open for the Retry button."""
    kept: KeptBindings | None = None
    """None for a run that is not of one of a workspace's flows."""
    retried: StoredBytes | None = None
    """The records that a retry was given, for `pin`."""
    reproduction: Reproduction = field(default_factory=Reproduction)

    @property
    def status(self) -> Status:
        return self.trace.status

    @property
    def rule_engine(self) -> RuleEngine:
        return RuleEngine(self.prober, self.problem_in)

    def output(self) -> RecordSequence:
        """What left its last step."""
        return RecordSequence(self.trace, Selection(self.trace.plan.steps[-1].exit.slot, "output"))

"""The data behind a `Workspace`, which the modules of the workspace pass to each other."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from weakref import WeakValueDictionary

from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.recovery import Limits
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.downloads.history import History
from celigo_nb.flows.downloads.set_aside import SetAside
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.model import Plan
from celigo_nb.workspace.retries.open_errors import Job, OpenErrors
from celigo_nb.workspace.retries.risks import RiskCheck
from celigo_nb.workspace.run_state import RunState


@dataclass(eq=False)
class WorkspaceState:
    time_limit: float
    memory_limit: int
    live_store: LiveStore = field(default_factory=lambda: LiveStore(Store()))
    history: History = field(default_factory=History)
    set_aside: SetAside = field(default_factory=SetAside)
    pool: WorkerPool = field(default_factory=WorkerPool)
    errors: OpenErrors = field(default_factory=OpenErrors)
    checkpoints: dict[str, dict[str, datetime]] = field(default_factory=dict)
    """How far each delta export has read, by flow id and then by export id."""
    mapper_histories: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What each JS Mapper cell keeps between runs, by its name."""
    applied_over: dict[tuple[str, str], frozenset[str]] = field(default_factory=dict)
    """By a flow's or script's id and a text that a routing lab gave it: the earlier texts that it may overwrite."""
    resets: int = 0
    """How many times it has been reset. JS Mappers that belong to no workspace start again when this changes."""
    last_run: RunState | None = None
    last_runs: WeakValueDictionary[str, RunState] = field(default_factory=WeakValueDictionary)
    """Each flow's latest, by the flow's name, for as long as something else holds it."""

    @property
    def store(self) -> Store:
        """Reads the scripts' files again, so that nothing which starts here can use an old version."""
        return self.live_store.refreshed()

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit)

    def risk_check(self) -> RiskCheck:
        def plan(flow: Document, job: Job) -> Plan:
            return build_plan(flow, self.store, self.pool, [*job.data, *job.responses])

        return RiskCheck(self.errors, self.store, plan)

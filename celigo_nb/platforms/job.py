"""One run of another platform's script: reads its inputs, runs its host, and makes the `Run`."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from celigo_nb.data.bindings import check_key
from celigo_nb.data.sources import Source, is_from_private_mock
from celigo_nb.display.blocks import counted
from celigo_nb.display.progress import ProgressBar
from celigo_nb.engine.recovery import Limits
from celigo_nb.errors import CeligoError, script_refusal
from celigo_nb.flows.documents.live_store import Origin
from celigo_nb.flows.plan.model import Exit, ForeignScript, Plan, Read, Script, Stage, Step, StepKind
from celigo_nb.platforms.account import Account, Wording
from celigo_nb.platforms.journal import Host, Journal
from celigo_nb.trace.trace import Status, Trace
from celigo_nb.workspace.run import Run, as_run
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.workspace import current, workspace_state


@dataclass(frozen=True)
class OwnLimits:
    """None stands for the limit of the notebook's workspace."""

    seconds: float | None
    bytes: int | None

    def now(self) -> Limits:
        seconds, size, workspace = self.seconds, self.bytes, current()
        return Limits(
            workspace.time_limit if seconds is None else seconds, workspace.memory_limit if size is None else size
        )


def _plan(name: str, stage: ForeignScript, inputs: Mapping[str, Any], key: str | None) -> Plan:
    def step(title: str, kind: StepKind, first: Stage, following: int | None) -> Step:
        stages = [first, Exit(name="exit", error_source=None, next=following)]
        return Step(id=title, name=title, kind=kind, stages=stages, variables={})

    steps = []
    for title, data in inputs.items():
        read = Read(name="read", error_source="application", page_size=0)
        steps.append(step(title + " (source)" * (title == name), "source", read, len(inputs)))
        steps[-1].answer = None if data is None else "binding"
        steps[-1].private_mock = is_from_private_mock(data)
    steps.append(step(name, "script", stage, None))
    plan = Plan(flow=name, steps=steps, scripts=[], notes=[], timezone=None, used=[], is_flow=False)
    plan.key_field = None if key is None else str(key)
    plan.number_stages()
    return plan


class Job:
    def __init__(
        self, name: str, caption: str, inputs: Mapping[str, Any], key: str | None, most_rows: int | None = None
    ) -> None:
        """Reads all the data, so that a script never starts on data that would be refused."""
        self.stage = ForeignScript(name="script", error_source="script", caption=caption)
        self.plan = _plan(name, self.stage, inputs, key)
        self._sources = {
            number: Source(title, [] if data is None else data, notice=partial(self.plan.note_once, number))
            for number, (title, data) in enumerate(inputs.items())
        }
        check_key(self.plan, {0: self._sources[0]})
        self.inputs = [
            list(islice((row for batch in source.batches() for row in batch.rows), most_rows))
            for source in self._sources.values()
        ]

    def skip(self, reason: str) -> Run:
        account = Account(self.plan, self.inputs)
        account.stop_rest("ignored", reason)
        return self._finish(account, "completed")

    def run(self, code: str, host: Host, limits: Limits, wording: Wording, judge: Callable[[Account], Status]) -> Run:
        """`judge` says how a script ended that was not stopped. After an interrupt the Run is `current().last_run`."""
        name = self.plan.flow
        script = Script(
            name=name, source=code, code="", imports=[], functions={}, stack_hooks=[], keeps_state=False, reads={}
        )
        self.plan.scripts = [script]
        bar = ProgressBar(name, len(self.inputs[0]))
        journal = Journal(bar.update)
        try:
            stopped = host(self.inputs, journal, limits)
        except KeyboardInterrupt:
            account = self._account(journal)
            account.stop_rest("dropped", "run-canceled")
            self._finish(account, "canceled")
            raise
        finally:
            bar.close()
        account = self._account(journal)
        status = judge(account)
        if account.refusal:
            raise script_refusal(name, code, json.loads(account.refusal.json), account.refusal.number)
        if stopped and not account.ended:
            status = "failed"
            account.fail("script_error", stopped)
        if unknown := account.close(wording):
            self.stage.remarks.append(f"{counted(unknown, 'record')} could not be followed. {wording.untied}")
        return self._finish(account, status)

    def _account(self, journal: Journal) -> Account:
        account = Account(self.plan, self.inputs)
        for line in journal.lines():
            account.take(line)
        return account

    def _finish(self, account: Account, status: Status) -> Run:
        sources = self._sources.items()
        trace = Trace(
            plan=self.plan,
            status=status,
            segments=account.segments(),
            state=account.state(),
            unsafe_integers=[(n, each.encoder.unsafe_records, each.encoder.unsafe_example) for n, each in sources],
            rows_given={number: source.total for number, source in sources},
        )
        workspace = workspace_state(current())
        workspace.last_run = RunState(trace, Origin(workspace.live_store, workspace.store, []), _no_probe)
        trace.index()
        return as_run(workspace.last_run)


def _no_probe(*_: Any, **__: Any) -> Trace:
    raise CeligoError("This run has no rules or hooks to try again.")

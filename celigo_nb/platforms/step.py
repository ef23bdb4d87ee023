"""What `JsMapper` and `ScriptSnap` share: their settings, and running a script to a `Run`."""

import json
import re
from collections.abc import Sequence
from typing import Any

from celigo_nb.display.notebook import ProgressBar
from celigo_nb.engine.pool import check_length
from celigo_nb.engine.recovery import Limits
from celigo_nb.errors import CeligoError, script_refusal, suggest
from celigo_nb.flows.documents.live_store import Origin
from celigo_nb.flows.plan.model import Script
from celigo_nb.platforms.hosts import Host
from celigo_nb.platforms.journal import Journal
from celigo_nb.platforms.trace_builder import TraceBuilder
from celigo_nb.trace.calls import ApiCalls
from celigo_nb.trace.trace import Status
from celigo_nb.workspace.run import Run, as_run
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.running import script_api
from celigo_nb.workspace.state import WorkspaceState
from celigo_nb.workspace.workspace import Workspace, current, workspace_state


class ScriptStep:
    """A script step of another platform. It writes to a workspace only if it is given one."""

    def __init__(
        self, name: str, time_limit: float | None, memory_limit: int | None, workspace: Workspace | None
    ) -> None:
        if not isinstance(workspace, Workspace | None):
            raise CeligoError(f"workspace is a Workspace, such as celigo_nb.current(), not {type(workspace).__name__}.")
        self._name, self._time_limit, self._memory_limit = name, time_limit, memory_limit
        self._workspace = workspace and workspace_state(workspace)
        self._last_run: Run | None = None

    @property
    def last_run(self) -> Run | None:
        """Its latest run, even one that an interrupt kept from being returned, as in `JsMapper("").last_run`."""
        return self._last_run

    @property
    def _defaults(self) -> WorkspaceState:
        """The workspace whose limits it takes by default, and whose worker it borrows."""
        return self._workspace or workspace_state(current())

    def _limits(self) -> Limits:
        seconds = self._defaults.time_limit if self._time_limit is None else self._time_limit
        return Limits(seconds, self._defaults.memory_limit if self._memory_limit is None else self._memory_limit)

    def _checked_script(self, code: Any) -> str:
        if not isinstance(code, str):
            raise CeligoError(f'The script of "{self._name}" is text, not {type(code).__name__}.')
        check_length(self._name, code)
        return code

    def _execute(self, host: Host, builder: TraceBuilder) -> None:
        """Runs the script, and adds what it did to the trace."""
        name, code = self._name, host.setup["code"]
        script = Script(
            name=name, source=code, code="", imports=[], functions={}, stack_hooks=[], keeps_state=False, reads={}
        )
        builder.plan.scripts = [script]
        bar = ProgressBar(name, len(builder.inputs[0]))
        journal = Journal(bar.update)
        try:
            stopped = host.run(builder.inputs, journal)
        except KeyboardInterrupt:
            builder.read(journal)
            builder.stop_rest("dropped", "run-canceled")
            self._finish(builder, "canceled")
            raise
        finally:
            bar.close()
        builder.read(journal)
        if builder.refusal:
            said = json.loads(builder.refusal.json)
            reason, column = said if isinstance(said, list) else (said, None)
            raise script_refusal(name, code, reason, builder.refusal.number, column)
        if stopped and not builder.ended:
            builder.fail("script_error", stopped)

    def _finish(self, builder: TraceBuilder, status: Status) -> Run:
        origin = Origin(self._defaults.live_store, self._defaults.store, used=[])
        prober = script_api(self._defaults, {}).prober(ApiCalls())
        state = RunState(builder.build(status), origin, prober, self._defaults.pool.problem_in)
        self._last_run = as_run(state)
        if self._workspace:
            self._workspace.last_run = state
        state.trace.index()
        return self._last_run


def checked_choice(setting: str, given: Any, choices: Sequence[str]) -> str:
    """One of the choices, which may be given as the platform labels it, such as "Validate & Execute"."""
    name = re.sub(r"[\s-]+", "_", str(given).strip().lower().replace("&", "and"))
    if name not in choices:
        raise CeligoError(f'There is no {setting} "{given}". {suggest(name, choices)}')
    return name

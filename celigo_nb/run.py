"""The result of running a flow."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from celigo_nb.cases.pinning import pin
from celigo_nb.data.keys import trace_key
from celigo_nb.documents.shelf import Origin
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.plan.model import Step
from celigo_nb.results import tables
from celigo_nb.results.api_calls import ApiCallRow, api_call_rows
from celigo_nb.results.culprits import culprit_findings
from celigo_nb.results.files import Files
from celigo_nb.results.findings import findings_of
from celigo_nb.results.probes import Prober
from celigo_nb.results.records import Selection, sent_by
from celigo_nb.results.trace import Status, Trace
from celigo_nb.results.why import stories
from celigo_nb.views.bundle import Asks, mime_bundle
from celigo_nb.views.comparison import Comparison
from celigo_nb.views.findings import findings_frame
from celigo_nb.views.records import Records
from celigo_nb.views.run import run_view
from celigo_nb.views.stage import StageRecords
from celigo_nb.views.stale import display_marked, marked_bundle, marked_html, marked_text
from celigo_nb.views.way_frame import way_frame
from celigo_nb.views.why import Why


class Run:
    """What happened to every record. It never changes, and each table is built anew when asked for."""

    def __init__(self, trace: Trace, origin: Origin, prober: Prober) -> None:
        self._prober = prober
        self._trace = trace
        self._origin = origin
        self._next: list[Run] = []
        self._retries: tuple[Run, ...] = ()
        self._retry_answers: Callable[[Run], Asks] = lambda _: {}
        """For the explorer's Retry button. Whoever keeps the run's open errors supplies them."""

    @property
    def status(self) -> Status:
        """`completed` (even with record errors), `failed` or `canceled`."""
        return self._trace.status

    @property
    def next(self) -> "list[Run]":
        """The runs that this one started, by `_runNextFlowIds` and `_runNextExportIds`."""
        return list(self._next)

    @property
    def stale(self) -> list[str]:
        """The flow, steps and scripts of this run that have changed since."""
        return self._origin.changed()

    @property
    def counts(self) -> pd.DataFrame:
        """By step, as the platform counts: `success`, `ignored`, `errors`, `pages`."""
        return tables.counts_frame(self._trace)

    @property
    def stages(self) -> pd.DataFrame:
        """By stage: `input` + `added` = `output` + `ignored` + `errors` + `dropped`."""
        return tables.as_frame(tables.StageRow, tables.stage_rows(self._trace))

    @property
    def errors(self) -> pd.DataFrame:
        """A row for each error, with the record's retry data and the script line of a throw."""
        return tables.as_frame(tables.ErrorRow, tables.error_rows(self._trace))

    @property
    def retries(self) -> "list[Run]":
        """The automatic retries of its intermittent errors, in order."""
        return list(self._retries)

    @property
    def ignored(self) -> pd.DataFrame:
        """The records that the platform counts as ignored, and why."""
        return tables.as_frame(tables.LossRow, tables.loss_rows(self._trace, "ignored"))

    @property
    def dropped(self) -> pd.DataFrame:
        """The records that the platform loses without a count, and those in flight when a run was cut short."""
        return tables.as_frame(tables.LossRow, tables.loss_rows(self._trace, "dropped"))

    @property
    def routes(self) -> pd.DataFrame:
        """How many records each branch took."""
        return tables.as_frame(tables.RouteRow, tables.route_rows(self._trace))

    @property
    def logs(self) -> pd.DataFrame:
        """What scripts wrote to `console`."""
        return tables.as_frame(tables.LogRow, tables.log_rows(self._trace))

    @property
    def api_calls(self) -> pd.DataFrame:
        """Each `integrator-api` call, with its result or error, and the `Run` that it started."""
        return tables.as_frame(ApiCallRow, api_call_rows(self._trace.plan, self._trace.api_calls))

    @property
    def findings(self) -> pd.DataFrame:
        """What is legal, and almost surely not meant, each with its fix."""
        return findings_frame(findings_of(self._trace))

    @property
    def files(self) -> Mapping[str, bytes]:
        """What file imports wrote, by file name. Nothing is on the disk."""
        return Files(self._trace)

    def sent(self, step: str | None = None) -> Records:
        """What an import submitted, accepted or not. `step` is optional in a flow with one import."""
        chosen = self._import(step)
        return Records(self._trace, sent_by(chosen), f"sent by {chosen.name}")

    def responses(self, step: str | None = None) -> pd.DataFrame:
        """What an import's responder answered to each record, before any hook saw it."""
        return tables.as_frame(tables.ResponseRow, tables.response_rows(self._trace, self._import(step)))

    def output(self, step: str | None = None) -> Records:
        """What left a step for the next. `step` is optional in a flow with one last step."""
        ends = [each for each in self._trace.plan.steps if each.kind != "router" and not each.successors]
        chosen = self._choose(step, ends, "last steps")
        last = chosen.stages[0] if chosen.kind == "router" else chosen.exit
        return Records(self._trace, Selection(last.slot, "output"), f"out of {chosen.name}")

    def stage(self, step: str, name: str) -> StageRecords:
        """The records into and out of a stage. A router's id stands for its step, with the stage `route`."""
        chosen = self._trace.step(step)
        slots = {stage.name: stage.slot for stage in self._trace.shown_stages(chosen)}
        if name not in slots:
            raise CeligoError(f'Step "{chosen.name}" has no stage "{name}". {suggest(name, slots)}')
        return StageRecords(self._trace, slots[name])

    def trace(self, key: object) -> pd.DataFrame:
        """The way of the record with this trace key: each stage, its outcome there, and what came out."""
        return way_frame(self._trace, trace_key(key))

    def compare(self, after: "Run") -> Comparison:
        """The records whose branch, outcome or sent value differs in another run, field by field."""
        if not isinstance(after, Run):
            raise CeligoError(f"compare takes another Run, as in before.compare(after), not {type(after).__name__}.")
        return Comparison(self._trace, after._trace)

    def why(self, key: object) -> Why:
        """In plain words, the rules and scripts that decided the fate of each record with this trace key."""
        return Why(stories(self._trace, self._prober, trace_key(key)), self._trace.private_slots)

    def diagnose(self) -> pd.DataFrame:
        """`findings`, and those that take running your hooks again. No responder or lookup is called."""
        culprits = [each for _, each in culprit_findings(self._trace, self._prober)]
        return findings_frame([*findings_of(self._trace), *culprits])

    def pin(self, path: str | os.PathLike[str], *, allow_secrets: bool = False) -> Path:
        """Writes the inputs, the answers of bindings and the results as a case, for `celigo-nb test` to replay.

        No function of yours is called again. Inputs and answers that hold credentials are refused, unless
        `allow_secrets` is set.
        """
        return pin(self._trace, self._origin, path, allow_secrets=allow_secrets)

    def _import(self, name: str | None) -> Step:
        return self._choose(name, [each for each in self._trace.plan.steps if each.kind == "import"], "imports")

    def _choose(self, name: str | None, fitting: list[Step], what: str) -> Step:
        if name is not None:
            return self._trace.step(name)
        if not fitting:
            raise CeligoError(f"This run has no {what}. What left a step is in output().")
        if len(fitting) > 1:
            names = ", ".join(step.name for step in fitting)
            raise CeligoError(f"The flow has {len(fitting)} {what}, so name a step: {names}.")
        return fitting[0]

    def __repr__(self) -> str:
        return marked_text(run_view(self._trace).text(), self.stale)

    def _repr_html_(self) -> str:
        return marked_html(run_view(self._trace).html(), self.stale)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return marked_bundle(self._bundle(), self.stale)

    def _ipython_display_(self) -> None:
        display_marked(self._bundle, self._origin)

    def _bundle(self) -> dict[str, Any]:
        return mime_bundle(run_view(self._trace), lambda: self._explorer)

    @cached_property
    def _explorer(self) -> Any:
        # Only a notebook pays for importing anywidget.
        from celigo_nb.explorer.widget import Explorer

        return Explorer.of_run(self, self._trace, self._origin, self._retry_answers(self))

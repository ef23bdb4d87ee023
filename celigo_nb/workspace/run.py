"""`Run`, as users call it. Its data is a `RunState`."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import pandas as pd

from celigo_nb.data.keys import trace_key
from celigo_nb.data.redacted_tables import withholding
from celigo_nb.display.blocks import View
from celigo_nb.display.comparison import Comparison
from celigo_nb.display.culprits import culprits_answer
from celigo_nb.display.debugger.opening import opener
from celigo_nb.display.debugger.reports import Coverage, Debug
from celigo_nb.display.explorer.answers import Answers
from celigo_nb.display.explorer.expressions import run_expression
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.display.notebook import LiveReport, RunOutput, in_notebook, with_stale_mark
from celigo_nb.display.patterns import patterns_answer, patterns_frame, source_records
from celigo_nb.display.records import Records, StageRecords
from celigo_nb.display.run import findings_frame, run_view
from celigo_nb.display.timeline import Why, path_frame
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.plan.model import Step
from celigo_nb.trace import tables
from celigo_nb.trace.calls import ApiCallRow, api_call_rows
from celigo_nb.trace.culprits import CulpritRow, culprit_findings, culprit_rows
from celigo_nb.trace.files import Files
from celigo_nb.trace.findings import findings_of
from celigo_nb.trace.outcome_table import outcome_table
from celigo_nb.trace.patterns import Subject, find_patterns
from celigo_nb.trace.records import Selection, sent_by
from celigo_nb.trace.trace import Status
from celigo_nb.trace.why import explain
from celigo_nb.workspace import debugging
from celigo_nb.workspace.cases.pinning import pin
from celigo_nb.workspace.rerunning import rerun
from celigo_nb.workspace.retry_button import retry_answers
from celigo_nb.workspace.run_state import RunState


class Run(LiveReport):
    """What happened to every record of a run. It never changes, and each table is built anew when you ask for it.

    Example:
        run = ws.run("order_sync", orders)
        run.sent("erp").df
    """

    def __init__(self, state: RunState) -> None:
        self._state, self._trace = state, state.trace

    @property
    def status(self) -> Status:
        """`completed` (even with record errors), `failed` or `canceled`, as in `run.status == "completed"`."""
        return self._trace.status

    @property
    def next(self) -> "list[Run]":
        """The runs of the flows that this one started, as in `[each.status for each in run.next]`."""
        return [as_run(each) for each in self._state.next]

    @property
    def retries(self) -> "list[Run]":
        """The automatic retries of its intermittent errors, in order, as in `len(run.retries)`."""
        return [as_run(each) for each in self._state.retries]

    @property
    def reproduction(self) -> pd.DataFrame:
        """For a retry of pulled errors, what became of each and why, as in `run.reproduction["result"]`."""
        frame, origin, view = self._state.reproduction.frame(), self._state.origin, self._state.reproduction.view
        marked = FrameWithView.of(frame, lambda: with_stale_mark(view(), origin.changed()), labels=frame.shape[1])
        return withholding(marked, ["trace_key", "account_message", "message"])

    @property
    def stale(self) -> list[str]:
        """The flow, steps and scripts of this run that have changed since, as in `assert not run.stale`."""
        return self._state.origin.changed()

    @property
    def counts(self) -> pd.DataFrame:
        """By step, the platform's counts: `success`, `ignored`, `errors` and `pages`, as in `run.counts.loc["erp"]`."""
        return tables.counts_frame(self._trace)

    @property
    def stages(self) -> pd.DataFrame:
        """By stage: `input` + `added` = `output` + `ignored` + `errors` + `dropped`, as in `run.stages.head()`."""
        return tables.as_frame(tables.StageRow, tables.stage_rows(self._trace))

    @property
    def errors(self) -> pd.DataFrame:
        """A row for each error, with its retry data, page, script line and stack, as in `run.errors["message"]`."""
        return tables.errors_frame(self._trace)

    @property
    def ignored(self) -> pd.DataFrame:
        """The records that the platform counts as ignored, and why, as in `run.ignored["clause"].value_counts()`."""
        return tables.trace_frame(self._trace, tables.IgnoredRow, tables.ignored_rows(self._trace, self._state.prober))

    @property
    def dropped(self) -> pd.DataFrame:
        """The records lost without a count, or in flight at an interrupt, as in `run.dropped["reason"]`."""
        return tables.trace_frame(self._trace, tables.LossRow, tables.loss_rows(self._trace, "dropped"))

    @property
    def outcomes(self) -> pd.DataFrame:
        """What became of each source record, on the index of its DataFrame, as in `orders.assign(**run.outcomes)`."""
        table = outcome_table(self._trace)
        return withholding(table, ["trace_key", "reason"]) if self._trace.is_pulled else table

    @property
    def routes(self) -> pd.DataFrame:
        """How many records each branch took, as in `run.routes[["branch", "records"]]`."""
        return tables.as_frame(tables.RouteRow, tables.route_rows(self._trace))

    @property
    def logs(self) -> pd.DataFrame:
        """What scripts wrote to `console`, with the page, line and record, as in `run.logs["message"]`."""
        return tables.trace_frame(self._trace, tables.LogRow, tables.log_rows(self._trace))

    @property
    def api_calls(self) -> pd.DataFrame:
        """Each `integrator-api` call, with its result and the `Run` that it started, as in `run.api_calls["call"]`."""
        rows = api_call_rows(self._trace.plan, self._trace.api_calls)
        return tables.trace_frame(
            self._trace, ApiCallRow, (row._replace(run=row.run and as_run(row.run)) for row in rows)
        )

    @property
    def findings(self) -> pd.DataFrame:
        """What is legal, and almost surely not meant, each with its fix, as in `run.findings[["code", "fix"]]`."""
        return findings_frame(findings_of(self._trace))

    @property
    def files(self) -> Mapping[str, bytes]:
        """The bytes that file imports wrote, by file name, as in `list(run.files)`. Nothing is on the disk."""
        return Files(self._trace)

    def sent(self, step: str | None = None) -> Records:
        """The records that an import submitted, accepted or not.

        Args:
            step: the import's name, if the flow has several.

        Example:
            run.sent("erp").df
        """
        chosen = self._import(step)
        return Records(self._trace, sent_by(chosen), f"sent by {chosen.name}", self._state.rule_engine)

    def responses(self, step: str | None = None) -> pd.DataFrame:
        """What an import's responder answered to each record, before any rule or hook saw it.

        Args:
            step: the import's name, if the flow has several.

        Example:
            run.responses("erp")["status"].value_counts()
        """
        return tables.trace_frame(
            self._trace, tables.ResponseRow, tables.response_rows(self._trace, self._import(step))
        )

    def output(self, step: str | None = None) -> Records:
        """The records that left a step for the next.

        Args:
            step: its name. By default, the flow's last step, if it has only one.

        Example:
            run.output("shop").df
        """
        ends = [each for each in self._trace.plan.steps if each.kind != "router" and not each.successors]
        chosen = self._choose(step, ends, "last steps")
        last = chosen.stages[0] if chosen.kind == "router" else chosen.exit
        return Records(self._trace, Selection(last.slot, "output"), f"out of {chosen.name}", self._state.rule_engine)

    def stage(self, step: str, name: str) -> StageRecords:
        """The records into and out of one stage, as its `.input` and `.output`.

        Args:
            step: the step's name, or a router's id.
            name: the stage, as `run.stages` names it. A router's is `route`.

        Example:
            run.stage("erp", "mapping").output.df
        """
        chosen = self._trace.step(step)
        slots = {stage.name: stage.slot for stage in self._trace.shown_stages(chosen)}
        if name not in slots:
            raise CeligoError(f'Step "{chosen.name}" has no stage "{name}". {suggest(name, slots)}')
        return StageRecords(self._trace, slots[name], self._state.rule_engine)

    def trace(self, key: object) -> pd.DataFrame:
        """One record's timeline: each stage that it reached, its outcome there, and what came out.

        Args:
            key: the record's trace key, such as its `id`.

        Example:
            run.trace(1003)
        """
        return path_frame(self._trace, trace_key(key))

    def why(self, key: object) -> Why:
        """In plain words, the rules and scripts that decided what became of a record, with the values that they saw.

        Args:
            key: the record's trace key, such as its `id`. Every record with that key is explained.

        Example:
            run.why(1003)
        """
        return Why(explain(self._trace, self._state.prober, trace_key(key)), self._trace.private_slots)

    def debug(
        self, key: object, step: str | None = None, stage: str | None = None, *, index: int | None = None
    ) -> Debug:
        """A hook's source, with the values that each line had for one record. It replays the call, and no binding.

        Args:
            key: the record's trace key.
            step: the step's name, or a router's id. By default, where a hook failed the record, else its first hook.
            stage: the stage, as `run.stages` names it, such as `preMap`.
            index: which one, counted from 0, if the hook got several records, children or retries with that key.

        Example:
            run.debug(1003)
        """
        return debugging.debug(self, self._state, trace_key(key), step, stage, index)

    def coverage(self) -> Coverage:
        """The scripts, with the lines that no record reached marked, as in `run.coverage()`. It calls no binding."""
        return debugging.coverage(self, self._state)

    def rerun(
        self,
        key: object,
        start: str | None = None,
        *,
        index: int | None = None,
        responses: Mapping[str, Callable[[Any], Any]] | None = None,
    ) -> "Run":
        """Runs a record again as it entered a step, with the current scripts, and this run's lookups and settings.

        Args:
            key: the record's trace key.
            start: the step or router. By default, where the record came into this run.
            index: which one, counted from 0, if several with that key entered the step. By default, all.
            responses: by import, a function that answers each record sent. Without any, nothing is sent, and the open
                errors stay as they are.

        Example:
            run.rerun(1003, start="shop")
        """
        return as_run(rerun(self._state, trace_key(key), start, index, responses))

    def compare(self, after: "Run") -> Comparison:
        """The records whose branch, outcome or sent value differs in another run, field by field.

        Args:
            after: the other run, usually of the same data after an edit.

        Example:
            run.compare(ws.run("order_sync", orders))
        """
        if not isinstance(after, Run):
            raise CeligoError(f"compare takes another Run, as in before.compare(after), not {type(after).__name__}.")
        return Comparison(self._trace, run_state(after).trace)

    def culprits(self) -> pd.DataFrame:
        """The records that made a hook throw and so failed their page, as in `run.culprits()`. It calls no binding."""
        return tables.trace_frame(self._trace, CulpritRow, culprit_rows(self._trace, self._state.prober))

    def patterns(
        self, outcome: str, step: str | None = None, *, stage: str | None = None, group: int | None = None
    ) -> pd.DataFrame:
        """Conditions that set the records with an outcome apart, best first. Empty where chance explains them.

        Args:
            outcome: `failed`, `ignored`, `dropped`, `delivered` or `passed`.
            step: only the records with that outcome there, against the others that reached it.
            stage: the same, for one stage of the step.
            group: only the errors of this line in the explorer's list, counted from 0.

        Example:
            run.patterns("failed")
        """
        found = find_patterns(self._trace, self._state.rule_engine, Subject(outcome, step, stage, group))
        return patterns_frame(self._trace, found)

    def pattern_records(
        self,
        outcome: str,
        step: str | None = None,
        *,
        stage: str | None = None,
        group: int | None = None,
        source: str | None = None,
    ) -> Records:
        """The records that `patterns` compares, as it reads them. A condition keeps its `records` and `others`.

        Args:
            outcome: as for `patterns`.
            step: as for `patterns`.
            stage: as for `patterns`.
            group: as for `patterns`.
            source: whose records, if the flow has several sources.

        Example:
            run.pattern_records("failed").where("total > 100")
        """
        selection = source_records(self._trace, Subject(outcome, step, stage, group), source)
        return Records(self._trace, selection, f"compared for patterns of {outcome}", self._state.rule_engine)

    def diagnose(self) -> pd.DataFrame:
        """`findings`, and those that take running hooks again, as in `run.diagnose()`. It calls no binding."""
        culprits = [each for _, each in culprit_findings(self._trace, self._state.prober)]
        return findings_frame([*findings_of(self._trace), *culprits])

    def pin(self, path: str | os.PathLike[str], *, allow_secrets: bool = False) -> Path:
        """Writes the inputs, the bindings' answers and the results as a case, for `celigo-nb test` to replay.

        Args:
            path: the JSON file to write.
            allow_secrets: write inputs and answers that hold credentials or pulled records, which it otherwise refuses.

        Example:
            run.pin("cases/orders.json")
        """
        return pin(self._state, path, allow_secrets=allow_secrets)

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

    def _view(self) -> View:
        view, reproduction = run_view(self._trace, self._state.prober), self._state.reproduction
        return with_stale_mark(
            View(*reproduction.view().blocks, *view.blocks) if reproduction.rows else view, self.stale
        )

    def _live_view(self) -> Any:
        return self._explorer

    def _display_(self) -> Any:
        # marimo closes a widget when the cell that showed it runs again.
        vars(self).pop("_explorer", None)
        return super()._display_()

    def _ipython_display_(self) -> None:
        if not in_notebook():
            # IPython then asks for the `_repr_*_` forms.
            raise NotImplementedError
        if self._state.reproduction.rows:
            # An output of its own, since the explorer takes the place of the run's.
            from IPython.display import display

            display(self._state.reproduction.view())
        RunOutput(run_view(self._trace, self._state.prober), self._live_view, self._state.origin)

    @cached_property
    def _explorer(self) -> Any:
        from celigo_nb.display.explorer.widget import RunExplorer

        retry = retry_answers(self._state, lambda retried: run_expression(as_run(retried)))
        asks = {
            **retry,
            "opened": opener(self, self._trace, debugging.debugger_answers(self._state)["debug"]),
            "culprits": lambda _: culprits_answer(self._trace, self._state.prober),
            "patterns": lambda asked: patterns_answer(
                self._trace, self._state.rule_engine, run_expression(self), asked
            ),
        }
        return RunExplorer(
            Answers(self, self._trace, self._state.rule_engine),
            self._state.origin,
            asks,
            reruns=self._state.kept is not None,
        )


_runs: WeakValueDictionary[int, Run] = WeakValueDictionary()
"""By the id of their state, which lives at least as long."""


def as_run(state: RunState) -> Run:
    """The one `Run` of a state, so that `ws.last_run is run`."""
    return _runs.setdefault(id(state), Run(state))


def run_state(run: Run) -> RunState:
    """The way in for celigo-nb's own modules. It is no member, so that users' completion lists only theirs."""
    return run._state  # noqa: SLF001

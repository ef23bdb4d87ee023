"""What checking an answer gives: whether it passed and, if not, one record that shows why."""

import json
from typing import Any

from msgspec import convert

from celigo_nb.collector import collector_paused
from celigo_nb.course.marking_protocol import (
    Failure,
    MarkingBlock,
    MarkingCell,
    MarkingModel,
    MarkingQuestion,
    RunFacts,
)
from celigo_nb.display.blocks import Cell, Report, View, clipped, clipped_json
from celigo_nb.display.debugger.protocol import DebugQuestion
from celigo_nb.display.notebook import in_notebook, mime_bundle
from celigo_nb.display.run import add_findings
from celigo_nb.flows.findings import Finding
from celigo_nb.trace import tables
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.debugging import debugger_answers
from celigo_nb.workspace.run import Run, run_state

_MARKED_STAGES = ("read", "submit", "postSubmit", "exit")


def _facts(trace: Trace) -> RunFacts:
    slots = [stage.slot for _, stage in trace.slots if stage.__struct_config__.tag in _MARKED_STAGES]
    inputs = {str(slot): [(x.key, x.record) for x in StageTable(trace, Query(slot, "input")).rows()] for slot in slots}
    responses = []
    for segment in trace.segments:
        keys = segment.keys()
        responses += [(keys[number], response) for number, response in segment.details("answers")]
    return RunFacts(
        inputs=inputs,
        failures=[Failure(x.trace_key, x.code, x.message, x.location, x.retry_data) for x in tables.error_rows(trace)],
        ignored=[(row.trace_key, row.reason) for row in tables.loss_rows(trace, "ignored")],
        dropped=[(row.trace_key, row.reason) for row in tables.loss_rows(trace, "dropped")],
        responses=responses,
        ended_paging=bool(trace.state["reading"]["aborted"]),
        logs=[row.message for row in tables.log_rows(trace)],
    )


def _masked(cell: MarkingCell) -> Cell:
    if cell.limit is None:
        return Cell(cell.text, cell.tone)
    if cell.field is None:
        return Cell(clipped(cell.text, cell.limit), cell.tone)
    return Cell(clipped_json(json.loads(cell.text), cell.limit, cell.field), cell.tone)


def _add_blocks(view: View, blocks: list[MarkingBlock]) -> None:
    for block in blocks:
        first, *rest = ([_masked(cell) for cell in row] for row in block.rows)
        texts = [str(cell.value) for cell in first]
        match block.kind:
            case "line":
                view.line(*first)
            case "heading":
                view.heading(*texts)
            case "code":
                view.code(*texts, wraps=True)
            case "folded":
                view.folded(*texts, opened=True)
            case "table":
                view.table(texts, rest)


class Marking(Report):
    """The result of `Exercise.check`. It is true if the answer is right, and shows a record that went wrong if not.

    Attributes:
        passed: whether the answer is right.
        differing: the trace keys of the records that it got wrong.
        run: the answer's `Run`.

    Example:
        exercise = Exercise("keep", hook="filter", solution="const f = () => true", data=orders)
        exercise.check("const f = options => options.record.id > 1002").differing
    """

    @collector_paused()
    def __init__(self, name: str, hook: str, hint: str, expected: Run, run: Run) -> None:
        self._name, self.run = name, run
        state = run_state(run)
        assert state.replayer
        facts = _facts(run_state(expected).trace), _facts(state.trace)
        question = MarkingQuestion(hook, hint, state.trace.plan.steps, *facts)
        self._model = convert(state.replayer.pool.call("marking", question), MarkingModel)
        self.passed, self.differing = self._model.passed, self._model.differing
        ours = set(expected.findings["code"])
        found = [] if self.passed else run.diagnose().itertuples(index=False)
        self._findings = [finding for row in found if (finding := Finding(*row)).code not in ours]

    def _view(self) -> View:
        view = View()
        _add_blocks(view, self._model.verdict)
        add_findings(view, self._findings)
        _add_blocks(view, self._model.advice)
        if not self.passed:
            view.note(f"For a solution, run %celigo_exercise {self._name} --solution in another cell.")
        return view

    def _ipython_display_(self) -> None:
        if not in_notebook():
            # IPython then asks for the `_repr_*_` forms.
            raise NotImplementedError
        from IPython.display import display

        display(self._view())
        if (key := self._model.key) is not None:
            saved = View()
            saved.note("Run this cell in a notebook to debug that record.")
            display(mime_bundle(saved, lambda: self._debug_offer(key)), raw=True)

    def _debug_offer(self, key: str) -> Any:
        # Only a notebook pays for importing anywidget.
        from celigo_nb.display.debugger.widget import debug_widget

        record = DebugQuestion(key=key, step=None, stage=None, index=None)
        return debug_widget(self.run, debugger_answers(run_state(self.run)), record, "offer")

    def __bool__(self) -> bool:
        return self.passed

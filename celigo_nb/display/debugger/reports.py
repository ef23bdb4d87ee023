"""What `run.debug` and `run.coverage` return, and their static views."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.data.redacted_tables import withholding
from celigo_nb.display.blocks import Cell, Row, View, clipped, counted
from celigo_nb.display.debugger.protocol import CoverageModel, DebugLine, DebugModel, DebugQuestion, LineRecords, Throw
from celigo_nb.display.notebook import LiveReport
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.trace.hook_calls import Seen
from celigo_nb.trace.tables import as_frame

Asks = dict[str, Callable[[Any], Any]]
"""What answers each of `protocol.Questions`, by its name."""

_MAX_TURNS = 5
_MAX_TEXT = 40
_NOT_REACHED = Cell("not reached", "warning")


class _ValueRow(NamedTuple):
    script: str
    line: int
    name: str
    value: Any
    trace_key: str | None


class _LogRow(NamedTuple):
    level: str
    message: str
    location: str
    trace_key: str | None


class _LineRow(NamedTuple):
    script: str
    line: int
    hits: int


class _RecordRow(NamedTuple):
    trace_key: str
    step: str
    stage: str


def _in_turns(texts: list[str], turns: int = 0) -> str:
    """What one name held, turn after turn. There were at least `turns` of them."""
    if len(set(texts)) == 1 and turns <= len(texts):
        return texts[0]
    shown = [clipped(text, _MAX_TEXT) for text in texts[:_MAX_TURNS]]
    total = max(len(texts), turns)
    return " | ".join(shown) + (f" ({len(shown)} of {total:,})" if total > len(shown) else "")


def _notes(line: DebugLine, model: DebugModel) -> Iterator[Cell]:
    loops = [loop for loop in model.loops if loop.line == line.number]
    if loops:
        yield Cell(counted(sum(loop.turns for loop in loops), "turn") + ":" * bool(line.values), "quiet")
    by_name = defaultdict(list)
    for value in line.values:
        by_name[value.name].append(value)
    for at, (name, values) in enumerate(by_name.items(), 1):
        cut = [model.loops[number] for number in {each.within[0] for each in values if each.within}]
        # A line that ran in every turn that was kept is taken to stand for the loop.
        turns = sum(loop.turns for loop in cut) if len(values) == sum(len(loop.kept) for loop in cut) else 0
        text = f"{name}{'' if name == 'return' else ' ='} {_in_turns([each.text for each in values], turns)}"
        yield Cell(text + "," * (at < len(by_name)), "plain" if values[0].own else "quiet")
    if line.branches:
        yield Cell(f"→ {_in_turns([str(each.taken).lower() for each in line.branches])}", "strong")
    if line.logs:
        yield Cell(f"logs {_in_turns([each.message for each in line.logs])}")
    if model.error and model.error.line == line.number:
        yield Cell(f"throws{': ' * bool(model.error.cause)}{model.error.cause}", "error")
    elif line.reached is False:
        yield _NOT_REACHED


class Debug(LiveReport):
    """A hook's source, with the values that each line had for one record.

    Example:
        run.debug(1003).values
    """

    def __init__(self, run: object, model: DebugModel, answers: Asks, seen: Seen) -> None:
        self._run, self._model, self._answers, self._seen = run, model, answers, seen

    @property
    def values(self) -> pd.DataFrame:
        """A row for each value, in the order that they arose, as in `run.debug(1003).values[["line", "name"]]`."""
        values = (each for each in self._seen.happenings if each.kind == "value")
        rows = (_ValueRow(self._model.script, x.line, x.name, x.value, self._key(own=x.own)) for x in values)
        return self._private(as_frame(_ValueRow, rows), "value")

    @property
    def logs(self) -> pd.DataFrame:
        """What the call logged for this record, even past the run's cap, as in `run.debug(1003).logs`."""
        rows = ((x.level, x.message, x.location, self._key(own=x.own)) for x in self._seen.logs)
        return self._private(as_frame(_LogRow, rows), "message")

    @property
    def error(self) -> Throw | None:
        """The throw, with its `line`, `message`, `cause` and record's `key`, or None, as in `run.debug(1003).error`."""
        return self._model.error

    def _private(self, table: pd.DataFrame, column: str) -> pd.DataFrame:
        return table if self._model.lines else withholding(table, [column])

    def _key(self, *, own: bool) -> str | None:
        return self._model.key if own else None

    def _view(self) -> View:
        model, view = self._model, View()
        place = f"{model.hook.step}.{model.hook.stage}, page {model.page}, {model.function} in {model.script}"
        view.heading(f"Record {model.key}", place)
        if model.error and model.lines:
            at_line = f"Line {model.error.line}: " if model.error.line else ""
            view.line(Cell(at_line + model.error.message, "error"))
        if model.error and model.error.key not in (None, model.key):
            in_hand = f'The record "{model.error.key}" was in hand at the throw, which failed its whole page.'
            view.line(Cell(in_hand, "warning"))
        for remark in model.remarks:
            view.line(Cell(remark, "warning"))
        if model.lines:
            view.listing([[line.number, Cell(line.text, "code"), *_notes(line, model)] for line in model.lines])
        others = [f"{each.step}.{each.stage}" + f" (index={each.index})" * bool(each.index) for each in model.hooks]
        del others[model.hooks.index(model.hook)]
        if others:
            view.note(f"It was also given to {clipped(', '.join(others), 300)}.")
        return view

    def _live_view(self) -> Any:
        from celigo_nb.display.debugger.widget import debug_widget

        key, hook = self._model.key, self._model.hook
        record = DebugQuestion(key=key, step=hook.step, stage=hook.stage, index=hook.index)

        def answer(question: DebugQuestion) -> Any:
            return self._model if question == record else self._answers["debug"](question)

        return debug_widget(self._run, {"debug": answer}, record)


class Coverage(LiveReport):
    """A run's scripts, with the lines that no record reached marked.

    Example:
        run.coverage().df
    """

    def __init__(self, run: object, model: CoverageModel, answers: Asks) -> None:
        self._run, self._model, self._answers = run, model, answers

    @property
    def df(self) -> pd.DataFrame:
        """How many times each line with a statement ran, as in `run.coverage().df.query("hits == 0")`."""
        lines = ((each.script, line.number, line.hits) for each in self._model.scripts for line in each.lines)
        return as_frame(_LineRow, (line for line in lines if line[2] is not None))

    def records(self, line: int, script: str | None = None) -> pd.DataFrame:
        """The first 1,000 records that reached a line, each with its step and stage.

        Args:
            line: its number, counted from 1.
            script: the script's name, if the run calls several.

        Example:
            run.coverage().records(2)
        """
        names = [each.script for each in self._model.scripts]
        if script is None and len(names) != 1:
            raise CeligoError(f"The run calls {counted(len(names), 'script')}, so name one: {', '.join(names)}.")
        if script is not None and script not in names:
            raise CeligoError(f'The run calls no script "{script}". {suggest(str(script), names)}')
        number = 0 if script is None else names.index(script)
        if not any(each.number == line and each.hits is not None for each in self._model.scripts[number].lines):
            raise CeligoError(f'No statement starts on line {line!r} of "{names[number]}".')
        found: LineRecords = self._answers["lineRecords"]({"script": number, "line": line})
        return as_frame(_RecordRow, ((each.key, each.step, each.stage) for each in found.records))

    def _view(self) -> View:
        view = View()
        for remark in self._model.remarks:
            view.line(Cell(remark, "warning"))
        for each in self._model.scripts:
            hits = [line.hits for line in each.lines if line.hits is not None]
            view.heading(each.script, f"{sum(map(bool, hits)):,} of {counted(len(hits), 'line')} reached")
            rows: list[Row] = []
            for line in each.lines:
                note = Cell(counted(line.records, "record"), "quiet") if line.hits else _NOT_REACHED
                rows.append([line.number, Cell(line.text, "code"), *[note] * (line.hits is not None)])
            view.listing(rows)
        return view

    def _live_view(self) -> Any:
        from celigo_nb.display.debugger.widget import coverage_widget

        return coverage_widget(self._run, self._answers, self._model)

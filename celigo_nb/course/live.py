"""All that a browser needs to run any code at one hook, with no Python: see labextension/src/lesson/worker/."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from itertools import pairwise
from typing import Any

from msgspec import Struct, structs, to_builtins

from celigo_nb.course.exercise import Exercise, run_answer, run_solution
from celigo_nb.errors import CeligoError, ScriptError
from celigo_nb.flows.findings import CATALOGUE
from celigo_nb.flows.hook_points import hook_point, stub
from celigo_nb.flows.plan.model import NameFile, Plan
from celigo_nb.flows.reasons import WORDS
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import MASK, label_of
from celigo_nb.trace.exchanges import exchanges_of
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.run import Run, run_state
from celigo_nb.workspace.workspace import current, shadow_of, workspace_state

_MAX_RECORDS = 1000
_MAX_BYTES = 300_000
_MAX_SECONDS = 10
_MAX_FIELDS_NAMED = 5
_SCRIPT_LIBRARIES = ["dayjs", "sjcl"]
_TEMPLATE_LIBRARIES = ["templates", "bytes", "entities", "hashes"]
_NEEDS_TIME_ZONES = re.compile(r'\{\{[^}]*\b(?:dateAdd|dateFormat|time[sS]tamp)\b|"dates": \{')


class NotLiveError(CeligoError):
    """Says why a cell cannot stay live, in words that can follow "because"."""


class _Part(Struct, rename="camel"):
    """It crosses to the browser as JSON."""


class LiveFeed(_Part):
    """An `engine.protocol.Feed`, with a JSON text for each row."""

    step: int
    rows: list[str]
    last: bool
    file_meta: dict[str, Any] | None = None
    ends_file: bool = False


class RecordedAnswer(_Part):
    is_lookup: bool
    key: str
    record: str
    """What was sent, as JSON."""
    answer: Any


class LiveExercise(_Part):
    name: str
    solution: str
    hint: str


class LiveCell(_Part):
    hook: str
    function: str | None
    """The one that `--function` chose."""
    plan: Plan
    """It has no scripts: the worker puts the learner's in."""
    feeds: list[LiveFeed]
    answers: list[RecordedAnswer]
    libraries: list[str]
    """Those that its templates need."""
    time_limit: float
    exercise: LiveExercise | None = None


class LiveKit(_Part):
    """What all the live cells of one file share."""

    worker: str
    libraries: dict[str, str]
    reasons: dict[str, str]
    findings: dict[str, tuple[str, str]]


def live_kit(cells: Iterable[LiveCell]) -> LiveKit:
    names = dict.fromkeys([*_SCRIPT_LIBRARIES, *(name for cell in cells for name in cell.libraries)])
    return LiveKit(_bundle("lesson-worker"), {name: _bundle(name) for name in names}, WORDS, CATALOGUE)


def _bundle(name: str) -> str:
    return (files("celigo_nb.engine") / "bundles" / f"{name}.js").read_text(encoding="utf-8")


def live_exercise(exercise: Exercise, code: str = "") -> LiveCell:
    """Raises `NotLiveError` if it cannot stay live. `code` is what the cell holds."""
    codes = [exercise.start, code]
    cell = _live_cell(exercise.hook, lambda each: run_answer(exercise, each), codes, lambda: run_solution(exercise))
    _refuse_secrets("its solution or hint", exercise.solution, [exercise.hint])
    cell.exercise = LiveExercise(exercise.name, exercise.solution, exercise.hint)
    return cell


def live_hook(
    hook: str, code: str | None, data: Any = None, *, function: str | None = None, ran: Run | None = None, **more: Any
) -> LiveCell:
    """Takes the arguments of `Workspace.run_hook`, and raises `NotLiveError` if that cell cannot stay live.

    The answers of `ran`, the cell's own run, are the ones kept: a responder may answer otherwise the second time.
    """
    if code is None:
        raise NotLiveError("its code is a script of the workspace, and not in the cell")

    def run(source: str) -> Run:
        chosen = function if source is code else None
        return shadow_of(current()).run_hook(hook, source, data, function=chosen, **more)

    return structs.replace(_live_cell(hook, run, [code], (lambda: ran) if ran else None), function=function)


def _live_cell(
    hook: str, run: Callable[[str], Run], codes: list[str], solve: Callable[[], Run] | None = None
) -> LiveCell:
    point = hook_point(hook)
    if point.called_for == "file":
        raise NotLiveError(f"Python parses the text that {hook} returns")
    _refuse_secrets("its code", *codes)
    try:
        # The solution's answers come first, so they are the ones kept. The stub reads every row and sends it as it is.
        traces = [run_state(each).trace for each in ([solve()] if solve else []) + [run(stub(hook))]]
    except CeligoError as error:
        raise NotLiveError(f"it does not run: {error}") from None
    whole, state = traces[-1], workspace_state(current())
    for code in filter(None, codes):
        with suppress(ScriptError):
            if state.pool.inspect(hook, code).calls_api:
                raise NotLiveError("it imports integrator-api, which Python answers")
            if any(step.kind == "import" and step.answer == "binding" for step in whole.plan.steps):
                traces.append(run_state(run(code)).trace)
    if traces[0].plan.scripts[0].calls_api:
        raise NotLiveError("its solution imports integrator-api, which Python answers")
    if any(trace.private_slots for trace in traces):
        raise NotLiveError("its data is from a saved mock or a pulled record, which may hold secrets")
    plan = structs.replace(whole.plan, scripts=[], notes=[], used=[])
    seconds = min(state.limits.seconds, _MAX_SECONDS)
    cell = LiveCell(hook, None, plan, _feeds(whole), _answers(traces), _libraries(plan), seconds)
    _check_contents(cell)
    return cell


def _feeds(trace: Trace) -> list[LiveFeed]:
    """The rows that the run read, parted by file as engine/feed.py parts them."""
    table = StageTable(trace, Query(trace.plan.steps[0].first_stage.slot, "input"))
    if failure := trace.source_failure:
        raise NotLiveError(f"its data cannot be read: {failure.message}")
    if not len(table):
        raise NotLiveError("its data has no records, or can be read only once")
    if len(table) > _MAX_RECORDS:
        raise NotLiveError(f"it has {len(table):,} records, and a live cell may have {_MAX_RECORDS:,}")
    rows = [(row.content or b"").decode() for row in table.rows()]
    if not (read := trace.files_read):
        return [LiveFeed(0, rows, last=True)]
    bounds = pairwise([*(start for _, start, _ in read), len(rows)])
    feeds = [
        LiveFeed(0, rows[start:end], last=False, file_meta=meta, ends_file=True)
        for (start, end), (_, _, meta) in zip(bounds, read, strict=True)
    ]
    return [*feeds, LiveFeed(0, [], last=True, file_meta=feeds[-1].file_meta)]


def _answers(traces: list[Trace]) -> list[RecordedAnswer]:
    kept: dict[tuple[bool, str, str], Any] = {}
    for trace in traces:
        for question, answer in exchanges_of(trace):
            kept.setdefault((question.step.kind == "lookup", question.key, question.record), answer)
    return [RecordedAnswer(*question, answer) for question, answer in kept.items()]


def _libraries(plan: Plan) -> list[str]:
    stages = [stage for _, stage in plan.slots() if stage.name == "mapping"]
    mappings = json.dumps(to_builtins(stages), default=str)
    if _NEEDS_TIME_ZONES.search(mappings):
        raise NotLiveError("its mappings work with dates, and the library of time zones is too large for a lesson")
    names_a_file = any(isinstance(stage, NameFile) for _, stage in plan.slots())
    return _TEMPLATE_LIBRARIES if names_a_file or "{{" in mappings else []


def _check_contents(cell: LiveCell) -> None:
    text = json.dumps(to_builtins(cell), ensure_ascii=False)
    if len(text) > _MAX_BYTES:
        raise NotLiveError(f"its data takes {len(text) // 1000:,} KB, and a live cell may take {_MAX_BYTES // 1000} KB")
    records = [json.loads(row) for feed in cell.feeds for row in feed.rows]
    _refuse_secrets("its data", records, [feed.file_meta for feed in cell.feeds])
    _refuse_secrets("what its responder gets or gives", [[json.loads(x.record), x.answer] for x in cell.answers])
    _refuse_secrets("its settings, options or mappings", to_builtins(cell.plan))


def _refuse_secrets(place: str, *values: Any) -> None:
    """A value that is a text is read as code."""
    for value in values:
        masked = redactor.text(value, code=True) if isinstance(value, str) else redactor.value(value)
        if masked != value:
            raise NotLiveError(f"there is a secret in {place}{_advice(masked)}")


def _advice(masked: Any) -> str:
    fields = list(dict.fromkeys(filter(None, _masked_fields(masked))))
    if by_name := list(filter(redactor.is_secret, fields))[:_MAX_FIELDS_NAMED]:
        names = ", ".join(json.dumps(name, ensure_ascii=False) for name in by_name)
        return f", under {names}. If that is no secret, call celigo_nb.not_secret({names}) in an earlier cell"
    return f', inside the value of "{fields[0]}". Take it out' if fields else ""


def _masked_fields(masked: Any, name: str = "") -> Iterator[str]:
    if isinstance(masked, dict):
        for key, each in masked.items():
            yield from _masked_fields(each, label_of(masked, key))
    elif isinstance(masked, list | tuple):
        for each in masked:
            yield from _masked_fields(each, name)
    elif isinstance(masked, str) and MASK in masked:
        yield name

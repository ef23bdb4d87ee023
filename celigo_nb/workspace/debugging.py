"""`run.debug` and `run.coverage`: chooses the calls to replay, and has the engine replay them."""

from collections import Counter, deque
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from msgspec import convert, structs

from celigo_nb.data.keys import trace_key
from celigo_nb.display.debugger.models import Replayed, coverage_model, debug_model, line_records
from celigo_nb.display.debugger.protocol import HookChoice
from celigo_nb.display.debugger.reports import Asks, Coverage, Debug
from celigo_nb.engine.replay import Replayer
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.plan.model import PreParse, has_stand_in
from celigo_nb.trace.hook_calls import LineCount, Output, ReplayBatch, ReplayPage, Seen, SegmentPages, script_slots
from celigo_nb.trace.key_search import ids_led_to, ids_with_key
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.run_state import RunState


class _Call(NamedTuple):
    """A hook's call, and a record's place in it."""

    choice: HookChoice
    trace: Trace
    part: int
    segment: SegmentPages
    page: ReplayPage
    position: int
    errors: list[dict[str, Any]]


def debug(owner: object, run: RunState, key: str, step: str | None, stage: str | None, index: int | None) -> Debug:
    """`owner` is the state's `Run`, which the live view names in the Python that it offers."""
    replayed = _replay(run, key, step, stage, index)
    return Debug(owner, debug_model(replayed, _replayer(run).pool.call), debugger_answers(run), replayed.seen)


def coverage(owner: object, run: RunState) -> Coverage:
    answers = debugger_answers(run)
    return Coverage(owner, answers["coverage"]({}), answers)


def debugger_answers(run: RunState) -> Asks:
    """What answers each question of display/debugger/protocol.py."""
    counted = cache(lambda: _count_lines(run))

    def answer_debug(question: dict[str, Any]) -> Any:
        chosen = (question.get(name) for name in ("step", "stage", "index"))
        return debug_model(_replay(run, trace_key(question["key"]), *chosen), _replayer(run).pool.call)

    return {
        "debug": answer_debug,
        "coverage": lambda _: coverage_model(run.trace, *counted()),
        "lineRecords": lambda question: line_records(run.trace, counted()[0], question["script"], question["line"]),
    }


def _replayer(run: RunState) -> Replayer:
    if run.replayer is None:
        raise CeligoError("Only Celigo's scripts can be replayed, and not a JS Mapper or a Script Snap.")
    return run.replayer


def _calls_given(run: Trace, key: str) -> Iterator[_Call]:
    """Each call that a record with this key was given to, in the run and then in its automatic retries."""
    counts: Counter[tuple[str, str]] = Counter()
    for trace in (run, *run.retries):
        ids = ids_with_key(trace, key) if trace is run else ids_led_to(trace, key)
        parts = trace.segment_index.parts_holding(list(ids))
        errors: dict[tuple[int, int], list[dict[str, Any]]] = {}
        for verdict in (each for part in parts for each in trace.segments[part].details("verdicts")):
            if verdict["id"] in ids:
                errors.setdefault((verdict["slot"], verdict["id"]), []).extend(verdict.get("errors", []))
        for part in parts:
            segment = SegmentPages(trace, part, script_slots(trace))
            for page in segment.pages:
                for position, record_id in enumerate(page.ids[: page.count]):
                    if record_id in ids:
                        names, own = names_at(trace, page.slot), errors.get((page.slot, record_id), [])
                        choice = HookChoice(*names, counts[names], bool(own) and segment.stopped(page, position))
                        counts[names] += 1
                        yield _Call(choice, trace, part, segment, page, position, own)


def _choose(trace: Trace, calls: list[_Call], key: str, step: str | None, stage: str | None) -> list[_Call]:
    name = None if step is None else trace.step(step).name
    hooks = [each for slot in script_slots(trace) if name in (None, (each := names_at(trace, slot))[0])]
    owner = "This run" if name is None else f'Step "{name}"'
    for own_step, own in trace.slots:
        is_asked = name in (None, own_step.name) and (stage == own.name or not (hooks or stage))
        if has_stand_in(own) and is_asked and all(stage != each for _, each in hooks):
            raise CeligoError(
                f'{own.name} of "{own_step.name}" ran as a Python stand-in, which debug never calls again. '
                "run.errors has the line and stack of an exception in it."
            )
    if not hooks:
        raise CeligoError(f"{owner} calls no script, so there is nothing to debug. A Python stand-in is not replayed.")
    if stage is not None and stage not in (stages := [each for _, each in hooks]):
        raise CeligoError(f'{owner} calls no script at the stage "{stage}". {suggest(str(stage), stages)}')
    chosen = [call for call in calls if name in (None, call.choice.step) and stage in (None, call.choice.stage)]
    if not chosen:
        asked = ", ".join(f"{step}.{own}" for step, own in hooks if stage in (None, own))
        raise CeligoError(f'The record "{key}" was never given to {asked}. why("{key}") says where it went.')
    return chosen


def _replay(run: RunState, key: str, step: Any, stage: Any, index: Any) -> Replayed:
    replayer, calls = _replayer(run), list(_calls_given(run.trace, key))
    chosen = _choose(run.trace, calls, key, step, stage)
    call = next((each for each in chosen if each.choice.failed), chosen[0])
    if index is not None:
        alike = [
            each for each in chosen if (each.choice.step, each.choice.stage) == names_at(call.trace, call.page.slot)
        ]
        if type(index) is not int or not 0 <= index < len(alike):
            raise CeligoError(
                f'index counts the calls for "{key}" at this hook from 0 to {len(alike) - 1}, not {index!r}.'
            )
        call = alike[index]
    page = structs.replace(call.page, watched=call.position)
    if not _is_kept(call.trace, page):
        raise CeligoError("A run keeps no file of more than 5 MB, so this call of preParse cannot be replayed.")
    seen = convert(replayer.replay(call.trace, _batches_up_to(call, page), []), Seen)
    thrown = [error["message"] for error in call.errors if error["code"] == "script_error"]
    differs = call.segment.differs(page, seen.outputs, page.ids[call.position] if page.per_record else None)
    differs = differs or bool(seen.thrown and thrown and seen.thrown.message not in thrown)
    lost = thrown[0] if page.lost and thrown else None
    hooks = [each.choice for each in calls]
    return Replayed(key, call.trace, call.choice, hooks, page, seen, differs, lost, run.origin.changed())


def _is_kept(trace: Trace, page: ReplayPage) -> bool:
    return page.file >= 0 or not isinstance(trace.slots[page.slot][1], PreParse)


def _batches_up_to(call: _Call, watched: ReplayPage) -> Iterator[ReplayBatch]:
    """The watched page, after all earlier ones if they could have left something behind."""
    trace, slot = call.trace, watched.slot
    script = trace.plan.scripts[watched.script]
    if script.keeps_state or script.built_ins or script.calls_api:
        for part in (each for each in trace.segment_index.parts_at([slot]) if each <= call.part):
            segment = SegmentPages(trace, part, [slot])
            earlier = (page for page in segment.pages if (part, page.start) < (call.part, watched.start))
            yield segment.batch([page for page in earlier if not page.lost and _is_kept(trace, page)])
    yield call.segment.batch([watched])


def _count_lines(run: RunState) -> tuple[dict[int, list[LineCount]], Counter[str]]:
    """By script, its lines' counts. Then how many pages were `left out`, and how many `differ` from the run's."""
    trace, replayer, slots = run.trace, _replayer(run), script_slots(run.trace)
    pages: Counter[str] = Counter()
    awaited: deque[tuple[SegmentPages, ReplayPage]] = deque()

    def batches() -> Iterator[ReplayBatch]:
        for part in trace.segment_index.parts_at(slots):
            segment = SegmentPages(trace, part, slots)
            able = [page for page in segment.pages if not page.lost and _is_kept(trace, page)]
            pages["left out"] += len(segment.pages) - len(able)
            awaited.extend((segment, page) for page in able)
            yield segment.batch(able)

    def compare(outputs: list[Output]) -> None:
        segment, page = awaited.popleft()
        pages["differ"] += segment.differs(page, outputs)

    scripts = sorted(set(slots.values()))
    counts = convert(replayer.replay(trace, batches(), scripts, compare), list[list[LineCount]])
    return dict(zip(scripts, counts, strict=True)), pages

"""Builds the view models of `debug` and `coverage` from what a replay saw."""

import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import convert, structs

from celigo_nb.display.blocks import WITHHELD, counted
from celigo_nb.display.debugger import protocol
from celigo_nb.display.notebook import changed_after_run
from celigo_nb.flows.plan.model import script_of
from celigo_nb.redactor import redactor
from celigo_nb.trace.hook_calls import LineCount, ReplayPage, Seen
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace

_LINE_END = re.compile("\r\n|[\n\r\u2028\u2029]")
_WHY_DIFFERENT = "The script may read the clock or use chance. To fix the clock, run with now=."


class Replayed(NamedTuple):
    key: str
    trace: Trace
    hook: protocol.HookChoice
    hooks: list[protocol.HookChoice]
    page: ReplayPage
    seen: Seen
    differs: bool
    lost: str | None
    """The run's error, for a call that ran out of time or memory."""
    stale: list[str]
    """What has changed since the run."""


def _source_lines(source: str) -> list[tuple[int, str]]:
    # Masked as a whole, since a secret can span lines.
    lines = _LINE_END.split(source.rstrip())
    masked = _LINE_END.split(redactor.text(source.rstrip(), code=True))
    shown = masked if len(masked) == len(lines) else [redactor.text(x, code=True) for x in lines]
    # The blank lines on top stand for the magic's own line.
    first = next((at for at, line in enumerate(lines) if line), 0)
    return list(enumerate(shown, 1))[first:]


def _masked(seen: Seen) -> Seen:
    """The engine cuts long values, and a secret that was cut cannot be recognised."""
    for each in seen.happenings:
        redactor.learn(each.value, each.name)
    for log in seen.logs:
        redactor.learn(log.cells)
    happenings = [
        structs.replace(each, value=redactor.value(each.value, each.name if each.kind == "value" else ""))
        for each in seen.happenings
    ]
    return structs.replace(seen, happenings=happenings, logs=[], outputs=[])


def _remarks(replayed: Replayed) -> list[str]:
    remarks = []
    if replayed.stale:
        remarks.append(f"{changed_after_run(replayed.stale)} This is the script as it ran.")
    if replayed.lost:
        remarks.append(f"The run had to stop this call: {replayed.lost}")
    elif replayed.differs:
        remarks.append(f"The replay's result differs from the run's, so these values may too. {_WHY_DIFFERENT}")
    return remarks


def debug_model(replayed: Replayed, call_engine: Callable[[str, Any], Any]) -> protocol.DebugModel:
    """labextension/src/engine/views/debug.ts fills in the lines, so that a lesson shows the same."""
    key, trace, hook, hooks, page, seen, *_ = replayed
    script, call = trace.plan.scripts[page.script], script_of(trace.slots[page.slot][1])
    assert call
    arguments = [json.dumps(each, ensure_ascii=False) for each in (key, hook.step, hook.stage)]
    has_others = any((each.step, each.stage) == (hook.step, hook.stage) and each.index for each in hooks)
    expression = f".debug({', '.join(arguments + [f'index={hook.index}'] * has_others)})"
    model = protocol.DebugModel(
        key, hook, hooks, script.name, call.function, page.page, [], [], None, [WITHHELD], expression
    )
    if page.slot in trace.private_slots:
        model.error = protocol.Throw(seen.thrown.line, WITHHELD, "", None, None) if seen.thrown else None
        return model
    model.remarks = _remarks(replayed)
    question = {"model": model, "page": page, "seen": _masked(seen), "source": _source_lines(script.source)}
    return convert(call_engine("debugView", question), protocol.DebugModel)


def coverage_model(trace: Trace, counts: dict[int, list[LineCount]], pages: Counter[str]) -> protocol.CoverageModel:
    scripts = []
    for number, own in counts.items():
        script, by_line = trace.plan.scripts[number], {each.line: (each.hits, each.records) for each in own}
        lines = [protocol.CoverageLine(n, text, *by_line.get(n, (None, 0))) for n, text in _source_lines(script.source)]
        scripts.append(protocol.ScriptCoverage(script.name, lines))
    remarks = [] if scripts else ["This run calls no script."]
    if differ := pages["differ"]:
        remarks.append(f"The replay's result differs from the run's on {counted(differ, 'page')}. {_WHY_DIFFERENT}")
    if left_out := pages["left out"]:
        remarks.append(
            f"Not counted: {counted(left_out, 'page')} that ran out of time or memory, or held a large file."
        )
    return protocol.CoverageModel(scripts, remarks)


def line_records(trace: Trace, counts: dict[int, list[LineCount]], script: int, line: int) -> protocol.LineRecords:
    """Private records are counted, and not named."""
    count = next((each for each in list(counts.values())[script] if each.line == line), LineCount(line, 0, 0, []))
    shown = (each for each in count.first if each[0] not in trace.private_slots)
    return protocol.LineRecords(
        count.records, [protocol.LineRecord(key, *names_at(trace, slot)) for slot, key in shown]
    )

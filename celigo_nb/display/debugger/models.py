"""Builds the view models of `debug` and `coverage` from what a replay saw."""

import json
import re
from collections import Counter
from typing import Any, NamedTuple

from celigo_nb.display.blocks import WITHHELD, clipped, counted
from celigo_nb.display.debugger import protocol
from celigo_nb.display.explorer.values import tree
from celigo_nb.display.notebook import changed_after_run
from celigo_nb.flows.plan.model import script_of
from celigo_nb.redactor import redactor
from celigo_nb.trace.hook_calls import Happening, LineCount, ReplayPage, Seen
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace

_MAX_TEXT = 80
_MAX_UNFOLDED_TEXT = 1000
_LINE_END = re.compile("\r\n|[\n\r\u2028\u2029]")
_MARKED = re.compile('"\u2039([^"\u203a]*)\u203a"')
"""A value that JSON cannot hold, such as `undefined`: see replay/looking.ts."""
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


def _line_value(each: Happening) -> protocol.LineValue:
    value: Any = redactor.value(each.value, each.name)
    text = _MARKED.sub(r"\1", json.dumps(value, ensure_ascii=False))
    unfolds = bool(value) if isinstance(value, dict | list) else len(text) > _MAX_TEXT
    whole = tree(clipped(value, _MAX_UNFOLDED_TEXT) if isinstance(value, str) else value) if unfolds else None
    return protocol.LineValue(each.name, clipped(text, _MAX_TEXT), whole, each.own, each.within)


def _debug_lines(source: str, seen: Seen) -> list[protocol.DebugLine]:
    reached = dict.fromkeys(seen.statements, False) | dict.fromkeys(seen.reached, True)
    lines = {n: protocol.DebugLine(n, text, reached.get(n), [], [], []) for n, text in _source_lines(source)}
    for each in seen.happenings:
        line = lines.get(each.line, lines[min(lines)])
        if each.kind == "value":
            line.values.append(_line_value(each))
        elif each.kind == "branch":
            line.branches.append(protocol.LineBranch(each.value, each.within))
        else:
            line.logs.append(protocol.LineLog(each.name, clipped(each.value, _MAX_UNFOLDED_TEXT), each.within))
    return list(lines.values())


def _remarks(replayed: Replayed, error: protocol.Throw | None) -> list[str]:
    seen, remarks = replayed.seen, []
    if replayed.stale:
        remarks.append(f"{changed_after_run(replayed.stale)} This is the script as it ran.")
    if replayed.lost:
        remarks.append(f"The run had to stop this call: {replayed.lost}")
    elif replayed.differs:
        remarks.append(f"The replay's result differs from the run's, so these values may too. {_WHY_DIFFERENT}")
    if error and error.key not in (None, replayed.page.keys[replayed.page.watched or 0]):
        remarks.append(f'The record "{error.key}" was in hand at the throw, which failed its whole page.')
    if seen.in_hand != "own" and not replayed.page.per_record and replayed.page.count > 1:
        if seen.in_hand == "others":
            remarks.append("The script did not get to this record, so only what it did for the whole page shows.")
        else:
            remarks.append("The script took no single record in hand, so the values are those of the whole page.")
    remarks += [f"The hook failed this record: {message}" for message in seen.errors]
    if seen.cut:
        remarks.append("There were too many values to keep, so later turns have none.")
    return remarks


def debug_model(replayed: Replayed) -> protocol.DebugModel:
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
    for each in seen.happenings:
        redactor.learn(each.value, each.name)
    for log in seen.logs:
        redactor.learn(log.cells)
    if thrown := seen.thrown:
        in_hand = None if thrown.record is None else page.keys[thrown.record]
        cause = thrown.cause
        if thrown.record not in (None, page.watched):
            # It stands beside this record's values, which are not at fault.
            cause = f'{cause or "It threw"} for record "{in_hand}"'
        model.error = protocol.Throw(thrown.line, thrown.message, cause, in_hand, thrown.within)
    model.lines, model.remarks = _debug_lines(script.source, seen), _remarks(replayed, model.error)
    model.loops = [protocol.Loop(each.line, each.last_line, each.within, each.turns, each.kept) for each in seen.loops]
    return model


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

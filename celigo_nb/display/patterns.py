"""Words what records have in common, for `run.patterns` and for the explorer."""

import pandas as pd

from celigo_nb.data.redacted_tables import withholding
from celigo_nb.display import protocol
from celigo_nb.display.blocks import WITHHELD, Cell, View, counted
from celigo_nb.display.explorer.expressions import subject_arguments
from celigo_nb.display.explorer.tables import subject_of
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.cells.yaml_writing import for_cell, scalar_text
from celigo_nb.trace.matching import RuleEngine
from celigo_nb.trace.patterns import Pattern, Patterns, Subject, compared_records, find_patterns
from celigo_nb.trace.records import Selection, Side
from celigo_nb.trace.tables import as_frame, names_at
from celigo_nb.trace.trace import Trace


def patterns_frame(trace: Trace, found: Patterns) -> pd.DataFrame:
    table = as_frame(Pattern, found.rows)
    frame = FrameWithView.of(table, lambda: _view(trace, found), labels=table.shape[1])
    return withholding(frame, ["condition"]) if _is_private(trace, found) else frame


def patterns_answer(
    trace: Trace, engine: RuleEngine, run: str, question: protocol.PatternsQuestion
) -> protocol.PatternsAnswer:
    subject = subject_of(trace, question)
    found = find_patterns(trace, engine, subject)
    rows = [protocol.PatternRow(row.condition, for_cell(row.condition), _tally(found, row)) for row in found.rows]
    numbers = {each.name: number for number, each in enumerate(trace.plan.steps)}
    places = [
        protocol.RecordsPlace(numbers[names_at(trace, slot)[0]], slot, side)
        for slot, side in (_shown_at(trace, each) for each in found.selections)
    ]
    python = f"{run}.patterns({subject_arguments(subject)})"
    return protocol.PatternsAnswer(rows, list(_notes(trace, found)), places, python)


def source_records(trace: Trace, subject: Subject, source: str | None) -> Selection:
    """The compared records of the named source, or of the only one."""
    by_name = {names_at(trace, each.slot)[0]: each for each in compared_records(trace, subject)}
    if source is None and len(by_name) == 1:
        return by_name.popitem()[1]
    if source is None or source not in by_name:
        raise CeligoError(f"Name the step that the records came from, with source=. {suggest(source or '', by_name)}")
    return by_name[source]


def _view(trace: Trace, found: Patterns) -> View:
    view, is_private = View(), _is_private(trace, found)
    for row in found.rows:
        view.line(Cell("(private):" if is_private else f"{row.condition}:", "code"), _tally(found, row))
        if not is_private and scalar_text(row.condition) != row.condition:
            view.line(Cell("In a flow cell:", "quiet"), Cell(for_cell(row.condition), "code"))
    for note in _notes(trace, found):
        view.line(Cell(note, "quiet" if found.rows else "plain"))
    if found.rows and is_private:
        view.note(f'{WITHHELD} Ask for them with ["condition"].')
    return view


def _is_private(trace: Trace, found: Patterns) -> bool:
    return any(each.slot in trace.private_slots for each in found.selections)


def _shown_at(trace: Trace, selection: Selection) -> tuple[int, Side]:
    """A step's exit has no table, but the last stage before it gives the same records."""
    step, stage = trace.slots[selection.slot]
    shown = trace.shown_stages(step)
    return (selection.slot, selection.side) if stage in shown or not shown else (shown[-1].slot, "output")


def _noun(found: Patterns) -> str:
    return "failure" if found.subject.outcome == "failed" else f"{found.subject.outcome} record"


def _tally(found: Patterns, row: Pattern) -> str:
    others = counted(row.others, "other") if row.others else "no others"
    return f"{row.records:,} of {counted(found.wanted, _noun(found))}, and {others}"


def _notes(trace: Trace, found: Patterns) -> list[str]:
    step, wanted = found.subject.step, counted(found.wanted, _noun(found))
    there = f" at {step}" if step else ""
    if not found.wanted:
        return [f"No pattern: no record has the outcome {found.subject.outcome}{there}."]
    notes = []
    if found.bystanders:
        notes.append(
            f"{found.bystanders:,} of the {wanted} went down with their page, and do not throw alone. "
            "The search counts those as sound."
        )
    if not found.others and not found.bystanders:
        return [f"No pattern: every record{there} has this outcome, so there are no others to tell them from."]
    if not found.rows:
        return [
            f"No pattern: nothing sets the {wanted}{there} apart from other records more than chance would.",
            *notes,
        ]
    if found.explained < found.wanted and not found.bystanders:
        notes.append(f"No pattern was found for the other {found.wanted - found.explained:,}.")
    for selection in found.selections:
        if selection.side == "input":
            step, stage = names_at(trace, selection.slot)
            notes.append(f"The fields are as they went into {stage} of {step}.")
    return notes

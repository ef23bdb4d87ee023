"""What holds of a lab's draft for every possible record, as a table and for the widget."""

from copy import deepcopy

import pandas as pd

from celigo_nb.display.blocks import Cell, Tone, View
from celigo_nb.display.frame_with_view import FrameWithView
from celigo_nb.flows.proving.routers import Fact, FactKind
from celigo_nb.flows.proving.wording import example_text, sentence, with_example
from celigo_nb.workspace.routing.protocol import CheckRow
from celigo_nb.workspace.routing.state import LabState

_TONES: dict[FactKind, Tone] = {"overlap": "strong", "undecided": "quiet"}


def check_table(state: LabState) -> pd.DataFrame:
    facts, names = deepcopy(state.check()), _names(state)
    rows = [
        (fact.kind, *(None if at is None else names[at] for at in (fact.branch, fact.other)), fact.example)
        for fact in facts
    ]
    table = pd.DataFrame(rows, columns=["kind", "branch", "other", "example"], dtype=object)
    return FrameWithView.of(table, lambda: _view(facts, names), labels=3)


def check_rows(state: LabState) -> list[CheckRow]:
    names = _names(state)
    return [
        CheckRow(fact.kind, sentence(fact, names), example_text(fact.example), state.has_added(fact.example))
        for fact in state.check()
    ]


def _names(state: LabState) -> list[str]:
    return [branch.name for branch in state.draft.branches]


def _view(facts: list[Fact], names: list[str]) -> View:
    view = View()
    if not facts:
        view.line(
            Cell("Proved", "good"), "for every possible record: no gap, no overlap, and each branch can be reached."
        )
    for fact in facts:
        view.line(Cell(fact.kind, _TONES.get(fact.kind, "warning")), with_example(fact, names))
    return view

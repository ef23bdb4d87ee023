"""What the live views of `run.debug` and `run.coverage` ask the kernel."""

from typing import Literal, TypedDict

from msgspec import Struct

from celigo_nb.display.debugger.protocol import CoverageModel, DebugModel, LineQuestion, LineRecords
from celigo_nb.display.protocol import Question, RowQuestion

Shows = Literal["debug", "coverage", "offer"]
"""An offer is a button that opens the debug view."""


class DebuggerTraits(TypedDict):
    shows: Shows


class ChosenHook(TypedDict):
    step: str
    stage: str
    index: int


class Opening(TypedDict, total=False):
    """The record to debug, named by where it was clicked, because a key that a view shows may be masked.

    With no place, it is the record that the widget was made for.
    """

    row: RowQuestion
    group: int
    """The first record of this error group."""
    slot: int
    """The first record that this stage failed, or else its first."""
    line: LineQuestion
    record: int
    """A position among the records that reached `line`."""
    hook: ChosenHook
    """Another of the record's hooks than the one that was clicked."""
    culprit: bool
    """Whether to go on to the record that was in hand when the hook threw."""


class Opened(Struct):
    model: DebugModel
    expression: str


class Covered(Struct):
    model: CoverageModel
    expression: str


class ViewQuestions(TypedDict):
    """Each question by its name, with its answer."""

    opened: tuple[Opening, Opened]
    covered: tuple[Question, Covered]
    lineRecords: tuple[LineQuestion, LineRecords]

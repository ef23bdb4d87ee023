"""What the lab's widget and the kernel say to each other. The widget's TypeScript types are generated from these."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from msgspec import Struct

from celigo_nb.display.protocol import Path, Question, Sort, TableRow, Value
from celigo_nb.flows.proving.routers import FactKind
from celigo_nb.workspace.routing.draft import Branch, Draft

Group = Literal["all", "unrouted", "failed", "mismatches"] | list[int]
"""Records to show. One branch key stands for what that branch takes, and two for what matches both."""


class Count(Struct, rename="camel"):
    now: int
    in_run: int | None
    """None for a branch that the run did not have."""


class BranchResult(Count):
    key: int
    matches: int
    """With the records that an earlier branch takes."""
    steps: list[str]
    added: bool
    """Its one step is an import that the lab makes."""
    problem: str | None
    """Why the condition cannot be read. The counts are then those of the last that could."""
    name_problem: str | None
    remark: str | None


class Result(Struct, rename="camel"):
    """Where a draft sends the records."""

    branches: list[BranchResult]
    unrouted: Count
    failed: Count
    overlaps: list[tuple[int, int, int]]
    """Two branches' keys, and how many records match both."""
    removed: list[tuple[int, list[str]]]
    """The key and the steps of each branch that the draft lacks."""
    script_problem: str | None
    next_key: int
    added_records: int


class Opened(Struct, rename="camel"):
    """What a new view starts from."""

    expression: str
    """Python that gives the lab."""
    flow: str
    router: str
    new_before: str | None
    script_name: str
    records: int
    original: Draft
    draft: Draft
    result: Result


class Completion(Struct):
    typed: str
    """The end of the text before the cursor, which an option replaces."""
    options: list[tuple[str, str]]
    """Each one's text, and a field's type or a value's share of the records."""


@dataclass(frozen=True, repr=False)
class Applied:
    """The text of a flow after `RoutingLab.apply`, to paste over its old cells.

    Attributes:
        cell: the `%%celigo_flow` cell that gives the flow as it now is; None if no cell can, and `warning` says why.
        script_cell: the `%%celigo_script` cell, or None if the router routes by conditions.
        json: the native flow document.
        warning: says that running the old cells would undo the change.

    Example:
        print(lab.apply().cell)
    """

    cell: str | None
    script_cell: str | None
    json: str
    warning: str

    def __repr__(self) -> str:
        return f"Applied. {self.warning} See .cell, {'.script_cell, ' if self.script_cell else ''}.json."


class NotebookCell(Struct):
    source: str
    """Empty unless it is a code cell."""
    editable: bool


class Notebook(Struct, rename="camel"):
    """The notebook that shows the lab, as JupyterLab holds it."""

    cells: list[NotebookCell]
    lab_position: int
    read_only: bool


class CellEdit(Struct, rename="camel"):
    position: int
    source: str
    is_new: bool
    """It goes above the cell at `position`, and not in its place."""
    label: str
    """What the cell defines, such as `flow "sync"`."""


class ApplyStatus(Struct):
    """What the lab last applied, and what the notebook lacks of it."""

    draft: Draft | None = None
    applied: Applied | None = None
    outdated: str | None = None
    """Says what has changed outside the lab."""
    edits: list[CellEdit] = []
    obstacle: str | None = None
    """Why the notebook cannot be edited."""
    cautions: list[str] = []


class StatusQuestion(TypedDict):
    notebook: Notebook | None
    """None outside JupyterLab."""


class ApplyQuestion(StatusQuestion):
    draft: Draft


class ReopenQuestion(TypedDict):
    carrying: Draft | None
    """The draft whose edits to keep."""


class SampleQuestion(TypedDict):
    group: Group
    sort: Sort | None
    offset: int
    version: int
    """Changes with each result, so that the view asks again."""


class Sample(Struct):
    """A page of `size` rows, from `offset` on."""

    columns: list[str]
    rows: list[TableRow]
    total: int
    offset: int
    size: int


class ValueQuestion(TypedDict):
    row: str
    path: Path
    offset: int


class ExampleSummary(Struct):
    field: str | None
    marks: int
    count: int
    """The records that have an answer."""
    mismatches: int
    notes: list[str]
    python: str


class ExpectQuestion(TypedDict):
    field: str
    keep_marks: bool


class ExpectedQuestion(TypedDict):
    row: str
    version: int


class MarkQuestion(TypedDict):
    row: str
    branch: str


class Proposal(Struct):
    """What Learn found."""

    proposed: list[Branch]
    records: list[int]
    """How many each of those branches would take."""
    summary: str
    notes: list[str]


class CheckRow(Struct):
    """One thing that holds for every possible record."""

    kind: FactKind
    words: str
    example: str
    """A record as JSON, or nothing."""
    added: bool


class AddQuestion(TypedDict):
    row: int
    example: str
    """As it was shown, in case the draft has changed since."""


class Questions(TypedDict):
    """Each question by its name, with its answer."""

    editors: tuple[Question, dict[str, str]]
    open: tuple[Question, Opened]
    edit: tuple[dict[str, Draft], Result]
    apply: tuple[ApplyQuestion, ApplyStatus]
    status: tuple[StatusQuestion, ApplyStatus]
    reopen: tuple[ReopenQuestion, None]
    check: tuple[Question, list[CheckRow]]
    add: tuple[AddQuestion, dict[str, str]]
    complete: tuple[dict[str, str], Completion]
    sample: tuple[SampleQuestion, Sample]
    value: tuple[ValueQuestion, Value]
    examples: tuple[Question, ExampleSummary]
    expect: tuple[ExpectQuestion, None]
    expected: tuple[ExpectedQuestion, list[str]]
    mark: tuple[MarkQuestion, None]
    learn: tuple[Question, Proposal]

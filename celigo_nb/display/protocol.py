"""What the explorer's view and the kernel say to each other. `make types` writes the view's types from these.

Rows never enter a trait, which a notebook would save: the view sends `{id, ask, ...question}` as a custom message,
and gets `{id, answer}` or `{id, error}` back. The static views are built from the same answers.
"""

from typing import Any, Literal, NotRequired, TypedDict

from msgspec import Struct

from celigo_nb.data.summaries import ColumnSummary
from celigo_nb.trace.records import Side
from celigo_nb.trace.stage_table import Tab
from celigo_nb.trace.trace import Status

Question = dict[str, Any]
Kind = Literal["string", "number", "boolean", "null", "object", "array", "absent"]
Path = list[str | int]


class _Answer(Struct, rename="camel"):
    """A `step` is a position in `Overview.steps`, a `slot` is a stage's number among all the flow's stages, and an
    `expression` is Python that gives the same as a DataFrame."""


class StageSummary(_Answer):
    slot: int
    name: str
    input: int
    added: int
    output: int
    ignored: int
    errors: int
    dropped: int
    logs: int
    notes: list[str]
    """What `added` is made of, such as "3 with no results"."""
    has_script: bool


class Edge(_Answer):
    """A way out of a step. A router has one for each branch, and any other step at most one."""

    to: int | None
    """None for a branch that discards."""
    branch: str | None
    records: int


class Counts(_Answer):
    success: int
    ignored: int
    errors: int
    dropped: int
    """A router's includes what its discarding branches took."""


class StepSummary(_Answer):
    name: str
    kind: Literal["source", "lookup", "import", "router", "script"]
    branch: str | None
    remark: str
    """Such as "bound", "saved mock" or "first match"; may be empty."""
    counts: Counts
    stages: list[StageSummary]
    edges: list[Edge]


class FindingSummary(_Answer):
    code: str
    step: int
    slot: int
    tab: Tab
    """The table that has its records, perhaps among others."""
    records: int
    message: str
    fix: str
    where: str
    """The condition that keeps only those, if one is known."""


class HookCall(_Answer):
    """The first call of a hook that was run alone, as text laid out to read."""

    slot: int
    options: str
    returned: str


class Pair(_Answer):
    key: str
    record: str
    result: str
    """Or the error's message."""
    failed: bool


class Pairs(_Answer):
    """The first records of a template or a mapping that was tried alone, each beside its result."""

    note: str
    expression: str
    rows: list[Pair]


class Overview(_Answer):
    flow: str
    status: Status | None
    """None for a flow that has only been defined: its counts mean nothing, and it answers no question."""
    totals: list[str]
    remarks: list[str]
    steps: list[StepSummary]
    findings: list[FindingSummary]
    call: HookCall | None
    pairs: Pairs | None = None


class Traits(TypedDict):
    overview: Overview
    stale: list[str]
    """What has changed since the run, such as `script "orders"`."""
    reruns: bool
    """Whether its records can run again, which those of a single hook or script cannot."""


class AboutRecords(_Answer):
    title: str
    remark: str | None
    count: int
    slot: int
    tab: Tab


class RecordsTraits(TypedDict):
    about: AboutRecords


class Sort(TypedDict):
    column: str
    descending: bool


class PatternsQuestion(TypedDict):
    slot: int
    tab: Tab
    group: int | None


class PatternSource(TypedDict):
    question: PatternsQuestion
    source: int
    """A position in the `places` of its answer."""


class TableQuestion(TypedDict):
    """As the arguments of `StageRecords.table`, with the rows and the first column that are wanted."""

    slot: int
    tab: Tab
    page: int | None
    group: int | None
    clause: NotRequired[int]
    """A position in `Clauses`."""
    among: NotRequired[PatternSource]
    """Only the records that this search for patterns compared."""
    where: str
    explode: str | None
    elementWhere: str
    expand: list[str]
    search: str
    sort: Sort | None
    offset: int
    limit: int
    columnOffset: int


class TableRow(_Answer):
    row: str
    """Names it in a `RowQuestion`."""
    key: str | None
    cells: list[tuple[str, Kind]]


class Table(_Answer):
    where_for_cell: str
    """This and the next are the question's conditions as a flow cell takes them."""
    element_where_for_cell: str
    columns: list[str]
    paths: list[str | None]
    """By column, what `expand` and `explode` call it. None for the table's own columns."""
    column_count: int
    rows: list[TableRow]
    total: int
    unfiltered: int
    """The total before conditions and the search."""
    remark: str | None
    pages: tuple[int, int] | None
    """The first and last of the platform's pages that reached the stage."""
    expression: str


class ChosenBar(_Answer):
    """A bar whose condition is part of the table's, and the characters to cut from that to be rid of it."""

    bar: int
    start: int
    end: int


class SummarizedColumn(_Answer):
    name: str
    summary: ColumnSummary
    kept: list[int] | None
    """By bar, the rows that a click on it gives. None if nothing narrows the table."""
    chosen: ChosenBar | None
    containers: list[str]
    """Whether any row has an `object` or an `array` here."""


class Summaries(_Answer, tag=True):
    columns: list[SummarizedColumn]
    column_count: int
    needs_parentheses: bool
    """Whether the condition needs them before an `and`."""


class RowsRead(_Answer, tag=True):
    """The summaries are not ready, and asking again goes on with them."""

    read: int
    total: int


class RowQuestion(TypedDict):
    slot: int
    tab: Tab
    row: str
    attempt: NotRequired[int]
    """The automatic retry whose row it is; 0 for the run itself."""


class ValueQuestion(RowQuestion):
    side: Literal["before", "after"]
    path: Path
    offset: int


class Container(_Answer, tag=True):
    kind: Literal["object", "array"]
    size: int
    members: "list[tuple[str | int, Value]]"


class Scalar(_Answer, tag=True):
    kind: Literal["string", "number", "boolean", "null"]
    size: int
    text: str


Value = Container | Scalar
"""Part of a record. Where `members` or `text` is shorter than `size`, a `ValueQuestion` gets the rest."""


class Change(_Answer):
    kind: Literal["added", "changed", "removed"]
    field: str
    before: str | None
    """This and `after` are JSON, cut if long."""
    after: str | None


class RecordDetail(_Answer):
    key: str | None
    outcome: str
    messages: list[str]
    before: Value | None
    """What went into the stage or, for an error, the retry data."""
    after: Value | None
    changes: list[Change] | None
    """The first of `change_count`. None unless there is a `before` to compare with an `after`."""
    change_count: int


class ErrorGroup(_Answer):
    group: int
    step: int
    slot: int
    code: str
    message: str
    location: str | None
    source_line: str | None
    records: int
    keys: list[str]


class ErrorGroups(_Answer):
    groups: list[ErrorGroup]
    """The largest of `group_count`."""
    group_count: int
    retriable: bool
    expression: str


class GroupCulprits(_Answer):
    group: int
    text: str


class Culprits(_Answer):
    """For the error groups in which some records failed their whole page, a sentence that names those."""

    groups: list[GroupCulprits]


class StageQuestion(TypedDict):
    slot: int


class Clause(_Answer):
    text: str
    records: int


class Clauses(_Answer):
    """The clauses that had a stage's records ignored."""

    clauses: list[Clause]


class ChangedField(_Answer):
    field: str
    change: Literal["added", "removed", "retyped", "changed"]
    records: int
    types: str
    key: str | None
    row: str
    """Names the first such record in a `RowQuestion` about the output."""


class ChangedFields(_Answer):
    summary: str
    fields: list[ChangedField]
    """The first of `field_count`."""
    field_count: int
    expression: str


class PatternRow(_Answer):
    condition: str
    for_cell: str
    tally: str
    """Such as "98 of 98 failures, and no others"."""


class RecordsPlace(_Answer):
    step: int
    slot: int
    tab: Side


class PatternsAnswer(_Answer):
    rows: list[PatternRow]
    notes: list[str]
    places: list[RecordsPlace]
    """The tables of the records that the conditions are about: one for each source."""
    expression: str


class Followed(TypedDict, total=False):
    """The record to follow. A key that the view shows may be masked, so `key` is only ever one that the user typed:
    other records are named as in a `RowQuestion`, or by their position among the keys offered as `near` it."""

    key: str
    near: int
    slot: int
    tab: Tab
    row: str
    attempt: int


class VisitSummary(_Answer):
    """One record at one stage. `slot`, `row` and `attempt` name it in a `RowQuestion`."""

    step: str
    stage: str
    slot: int
    row: str
    attempt: int
    outcome: str
    branch: str | None
    messages: list[str]
    message_count: int
    value: tuple[str, str] | None
    """A verb such as "sent" and JSON, where a stage gives a whole value and no changes."""
    changes: list[Change]
    change_count: int


class TimelineLine(_Answer):
    """A visit, the title of a copy, child or result, or a note on what is left out."""

    depth: int
    visit: VisitSummary | None = None
    title: str = ""
    note: str = ""


class PathSummary(_Answer, tag=True):
    key: str
    lines: list[TimelineLine]
    steps: list[int]
    links: list[str]
    """Each is a step, a space, and the position of its edge or "dropped"."""
    expression: str
    expression_by_row: str | None
    """The same Python without the key in it, for when that is masked."""


class NearKeys(_Answer, tag=True):
    near: list[str]


class WhyText(_Answer):
    text: str


class CellText(_Answer):
    text: str


class RetryPreview(_Answer):
    steps: list[str]
    """In words, how many safe records go back in at each step."""
    risks: list[str]
    """In words, which others might be written twice."""
    safe: int
    records: int
    without_data: int


class RetryQuestion(TypedDict):
    resend: bool


class RetryResult(_Answer):
    status: Status
    totals: list[str]
    remarks: list[str]
    open: int
    first_error: str | None
    expression: str


class Questions(TypedDict):
    """Each question by its name, with its answer."""

    table: tuple[TableQuestion, Table]
    summaries: tuple[TableQuestion, Summaries | RowsRead]
    record: tuple[RowQuestion, RecordDetail]
    value: tuple[ValueQuestion, Value]
    errors: tuple[Question, ErrorGroups]
    clauses: tuple[StageQuestion, Clauses]
    changes: tuple[StageQuestion, ChangedFields]
    culprits: tuple[Question, Culprits]
    patterns: tuple[PatternsQuestion, PatternsAnswer]
    path: tuple[Followed, PathSummary | NearKeys]
    why: tuple[Followed, WhyText]
    rerun: tuple[RowQuestion, CellText]
    retryPreview: tuple[Question, RetryPreview]
    retry: tuple[RetryQuestion, RetryResult]

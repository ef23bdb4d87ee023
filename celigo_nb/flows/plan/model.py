"""The plan: all that a run needs, with every reference resolved and every odd stored shape gone.

The engine's TypeScript types are generated from these classes, by scripts/write_types.py.
"""

from datetime import datetime
from typing import Any, Literal

import msgspec

from celigo_nb.errors import Place
from celigo_nb.flows.documents.operations import Action, binding_name
from celigo_nb.flows.plan.file_settings import FileSettings
from celigo_nb.flows.plan.mapper_model import Criteria, Mapper, Merge, NamedLookup, Reference, Shape, Template
from celigo_nb.flows.plan.part import Part, Tagged
from celigo_nb.flows.plan.paths import FieldPath, Segment
from celigo_nb.flows.plan.run_options import Window

Answer = Literal["binding", "mock", "placeholder"]
StepKind = Literal["source", "import", "lookup", "router", "script"]
BodyPlace = Literal["json", "xml", "form", "text"]
Skip = Literal["existing", "missing"] | None


class ModuleImport(Part):
    module: str
    line: int
    local: str | None
    member: str | None
    """None when the name stands for the whole module."""


class Script(Part, kw_only=True):
    name: str = ""
    source: str = ""
    code: str
    """The source, with `import` and `export` blanked out."""
    imports: list[ModuleImport]
    functions: dict[str, str]
    """The name that a hook reference may use, and the variable that it stands for."""
    stack_hooks: list[str]
    """The names that it sets on `module.hooks`."""
    is_stack: bool = False
    keeps_state: bool
    repeatable: bool = False
    """Nothing in it suggests that the same input could give another result: no state, clock, chance or import."""
    reads: dict[str, list[str]]
    """By variable: the property names that its function reads."""
    built_ins: list[list[str]] = msgspec.field(default_factory=list)
    """The built-ins that it could change, each as the names that lead to it."""
    async_functions: list[str] = msgspec.field(default_factory=list)
    """The variables that hold one."""

    @property
    def calls_api(self) -> bool:
        return any(each.module == "integrator-api" for each in self.imports)


class ScriptCall(Part):
    script: int
    function: str
    options: dict[str, Any]
    unset: list[str]
    """Options that the hook point has, but this flow gives no value."""
    place: str = ""
    """Where it is wired, in words."""
    from_stage: list[str] | None = None
    """When `options` were copied from the platform: the only ones that the stage adds. None is all of its own."""
    withheld: list[str] = msgspec.field(default_factory=list)
    """Options that the platform gave and a capture lacks. The engine notes that the function has read one."""
    stand_in: bool = False
    """A Python function is called in its place, and `script` is the number of none."""


class Rules(Part):
    rules: list[Any]
    """Checked filter rules, in which `extract` and `settings` are followed by a path's keys."""


class Branch(Part):
    name: str
    rules: Rules | None
    next: int | None = None
    """The step that its records go to; None discards them."""


class FieldRead(Part, kw_only=True):
    """A path that a stage reads, for the engine to report whether any record has it."""

    syntax: Literal["rule", "setting", "template", "jsonPath", "version1", "key"]
    path: FieldPath
    """As its reader takes it, so a template's starts with `record`. None stands for every element."""
    within: list[list[Segment]] = msgspec.field(default_factory=list)
    """The paths of the `buildArrayHelper` entries that it stands in, outermost first."""
    envelope: bool = False
    unmapped: bool = False
    """It reads the record as it was before the step's mapping."""
    whole_name: str | None = None
    """A top-level field that would serve as well."""
    optional: bool = False
    """Its reader provides for its absence, so only a near miss is worth mentioning."""
    takes_many: bool = False
    """Its reader can use every element of an array."""
    may_be_text: bool = False
    """It is compared with another field, so it may be text that lacks its quotes."""


class Stage(Tagged, kw_only=True):
    """One thing that a step does to a page of records. Each subclass is a kind of stage.

    The function that runs it is in labextension/src/engine/pipeline/stages/, named as its `kind` is.
    """

    name: str
    error_source: str | None
    """None for the engine's own bookkeeping, which users do not see as a stage."""
    slot: int = -1
    """The stage's number within the whole plan: from 0, through the first step's stages, then the next step's.

    It is the position in `Plan.slots()`. Events, verdicts, logs and findings all name their stage by it.
    """
    joined: bool = False
    """No checkpoint may come between this stage and the one before."""
    asks_python: bool = False
    """It may call a user's function, so a checkpoint comes first unless a replay would ask the same."""
    reads: list[FieldRead] = msgspec.field(default_factory=list)


def script_of(stage: Stage) -> ScriptCall | None:
    """The JavaScript function that the stage calls, if any."""
    if has_stand_in(stage):
        return None
    return stage.script if isinstance(stage, HookStage | Transform | Filter | Route) else None


def has_stand_in(stage: Stage) -> bool:
    """Whether a Python function stands in for the stage's hook."""
    return isinstance(stage, HookStage) and stage.script.stand_in


class Read(Stage):
    page_size: int
    in_pages: bool = False
    """Its records arrive a page at a time, as a webhook's do, and no group or page spans two of those."""


class GroupField(Part):
    name: str
    path: list[str]
    """Tried if no field has the whole name."""


class Group(Stage):
    fields: list[GroupField]
    group_empty: bool


class Only(Stage):
    """In a run with `only=`: ignores all but the chosen records."""

    positions: list[int] | None = None
    """Of those, among the records that reach it. None passes all, for the reading in which they are found."""


class TraceKey(Stage):
    template: str
    bare_names: bool


class FanOut(Stage):
    """One-to-many: puts each record's children in its place, until `Rejoin`."""

    path: list[str]


class Rejoin(Stage):
    path: list[str]
    proceed_on_failure: bool


class Operation(Part):
    """An HTTP request's templates or, with `sql`, a statement's."""

    position: int = 0
    """In the document's lists of methods, URIs and response rules."""
    updates: bool = False
    method: str = ""
    uri: str = ""
    body: str | None = None
    sends_record: bool = False
    """Whether the record is the body, for want of a template."""
    parsed_as: Literal["json", "graphql"] | None = None
    """What the rendered body must be, to be sent."""
    sql: str | None = None


class Request(Stage, kw_only=True):
    operations: list[Operation]
    """Two for a composite import, which chooses by whether the record exists."""
    headers: list[tuple[str, str]] = msgspec.field(default_factory=list)
    body_place: BodyPlace = "json"
    batch_size: int = 1
    """0 is the whole page."""
    sends_mapped: bool = True
    once: bool = False
    skip: Skip = None


class SourceRequest(Request):
    """A source's first request, which has no record."""


class BodyPath(Part):
    """One of an HTTP step's paths into the body of a response."""

    name: str
    """The field that holds it, such as `successPath`."""
    text: str
    keys: list[str]
    values: list[str]
    """Those that count, as text. With none, anything that the path finds does."""


class ResponseRules(Part):
    fail: BodyPath | None = None
    success: BodyPath | None = None
    resource: BodyPath | None = None
    id: BodyPath | None = None
    error: BodyPath | None = None


class FindResults(Stage, kw_only=True):
    mock: list[Any]
    rules: ResponseRules | None


class CollectResults(Stage):
    """Makes what is left of a lookup's results into the response of their record."""


class HookStage(Stage):
    script: ScriptCall


class Transform(Stage):
    script: ScriptCall | None
    mapper: Mapper | None


class Filter(Stage):
    script: ScriptCall | None
    rules: Rules | None
    skips_step: bool


class FileFilter(Filter):
    """An export's `file.filter`, which decides whether a file is read."""


class PreParse(HookStage):
    """The hook that sees a file's text before it is parsed."""


class CutPages(Stage):
    page_size: int
    holds_errors: bool
    """Whether a `preSavePage` follows, which gets to see the page's errors."""


class DataUri(Stage):
    """Renders a source's `dataURITemplate`."""

    template: str


class PreSavePage(HookStage):
    """The `preSavePage` hook of a source."""


class PreSaveResults(HookStage):
    """The `preSavePage` hook of a lookup."""


class Route(Stage):
    script: ScriptCall | None
    branches: list[Branch]
    all_matching: bool


class MatchBranches(Route):
    """After a run: asks what every branch of a router says of each record."""


class Evaluate(Stage):
    """After a run: asks for the values of parts of filter rules."""

    expressions: list[Any]


class TryFilter(Stage):
    """After a run: asks which of the `records` in each row a filter keeps."""

    rules: Rules


class CallHook(HookStage):
    """After a run: calls a hook with each row as its options, to see whether it throws."""


class Respond(Stage):
    """Replaces each record with its response, for an import that runs outside a flow."""


class Handle(HookStage):
    """Calls a `handleRequest` or `contentBasedFlowRouter` function."""


class PreMap(HookStage):
    """The hook before an import's mapping."""


class FindExisting(Stage):
    """NetSuite's `internalIdLookup` or Salesforce's `idLookup`. Its output is the search, and what follows from it."""

    lookup: str
    """Its name among the step's bound lookups."""
    record_type: str
    id_field: str
    criteria: Criteria | None
    search_field: str
    operator: str
    key: Reference | Template | None
    """Without `criteria`, the value that `search_field` is compared with."""
    in_netsuite: bool
    searches_blanks: bool
    """An empty value finds the records whose field is blank."""
    if_found: Action
    if_missing: Action


class ApplyOperation(Stage):
    """Ignores or fails the records that `FindExisting` has ruled out."""


class Upsert(Stage):
    """Reads the value by which Salesforce matches a record."""

    field: str
    extract: str
    key: Reference | Template


class RunSearches(Stage):
    """Makes the searches of a mapping's NetSuite or Salesforce lookups. Its output lists them."""

    shape: Shape
    """The mapping, less the rows that lead to no search."""
    lookups: list[NamedLookup]
    dependent: bool
    """Whether one search's answer can decide on another."""


def lookups_asked_by(stage: Stage) -> list[str]:
    """The live lookups that the stage is there to ask."""
    if isinstance(stage, RunSearches):
        return [each.name for each in stage.lookups]
    return [stage.lookup] if isinstance(stage, FindExisting) else []


class Mapping(Stage):
    mapper: Mapper


class GivenMapping(Stage):
    """Stands for a mapping whose results are known, from the options that a hook is tried on."""

    records: list[Any]


class PostMap(HookStage):
    """The hook after an import's mapping."""


class NameFile(Stage):
    template: str
    by_page: bool
    batch_size: int
    """Records in a file at most; 0 for no limit."""


class FileFormat(Part):
    type: str
    encoding: str
    """As Python names it."""
    column_delimiter: str = ","
    row_delimiter: str = "\n"
    include_header: bool = True
    wrap_with_quotes: bool = False
    replace_tab_with_space: bool = False
    replace_newline_with_space: bool = False
    truncate_last_row_delimiter: bool = False


class WriteFile(Stage):
    format: FileFormat


class PostAggregate(HookStage):
    """The hook that runs once, after a file import has written its one file."""


class Submit(Stage):
    answer: Answer
    mock: list[dict[str, Any]]
    skip: Skip
    rules: list[ResponseRules | None] = msgspec.field(default_factory=list)
    """For a responder's answer to each of the request's operations."""
    data_uri: str | None = None


class ResponseTransform(Transform):
    """Reshapes the body of each response that has not failed."""


class PostSubmit(HookStage):
    """The hook that reviews the destination's responses."""


class Resume(Stage):
    """After the request, makes each record again what entered the step."""

    proceed_on_failure: bool


class ResponseMapping(Stage):
    merge: Merge


class PostResponseMap(HookStage):
    """The hook after response mapping, on the flow's entry for the step."""


class ForeignScript(Stage):
    """Another platform's script step. It runs in `platforms/`, and the pipeline never sees it."""

    caption: str = ""
    remarks: list[str] = msgspec.field(default_factory=list)


class Exit(Stage):
    next: int | None = None
    proceed_on_failure: bool = False


class Existence(Part):
    """How an import tells that the destination already holds a record: by a field of it, or by a lookup."""

    path: list[str] | None = None
    lookup: str | None = None
    otherwise: bool = False
    operation: str | None = None
    """That of a NetSuite or Salesforce import."""
    failure_is_miss: bool = False
    """On HTTP, a lookup that fails counts as one that found nothing."""


class Delta(Part):
    """A delta export's window, as ISO text."""

    start: str
    end: str
    format: str | None
    """The moment format that scripts and templates get it in."""


class Webhook(Part):
    """Where the records are in the body of a request."""

    path_to_records: str
    include_parent_data: bool


class HeldTable(Part):
    """A `Lookup` table that the engine may copy."""

    name: str | None
    """Of a live lookup. None for the step's own table."""
    key: list[FieldRead]
    copy_after: int
    """How many records to ask Python about before a copy is worth making."""


class Step(Part):
    id: str
    name: str
    """Unique in the plan."""
    kind: StepKind
    stages: list[Stage]
    variables: dict[str, Any]
    """What its templates see besides the record."""
    lookups: list[NamedLookup] = msgspec.field(default_factory=list)
    bound_lookups: list[str] = msgspec.field(default_factory=list)
    tables: list[HeldTable] = msgspec.field(default_factory=list)
    unbound_lookups: list[str] = msgspec.field(default_factory=list)
    """The live lookups that nothing answers, by the names that would bind them."""
    suite_app_2: bool = False
    existence: Existence = msgspec.field(default_factory=Existence)
    answer: Answer | None = None
    mock_records: list[Any] = msgspec.field(default_factory=list)
    file: FileSettings | None = None
    """How a source reads a file that is bound to it."""
    file_features: list[str] = msgspec.field(default_factory=list)
    """What a source goes without unless it is given a file."""
    delta: Delta | None = None
    webhook: Webhook | None = None
    """Set if what is bound to it is the bodies of requests."""
    once_field: str | None = None
    skip_retries: bool = False
    """A source whose records keep no retry data."""
    max_rows: int | None = None
    """Where a test export or a test run stops reading."""
    idle: bool = False
    """A source that this run does not read, or a step that it starts after."""
    stands_in: bool = False
    """A source that is none of the flow's: it reads the data that enters at a later step."""
    private_mock: bool = False
    """Its mock came with a document, and may hold secrets that the notebook does not."""
    branch: str | None = None
    """The branch that it stands in."""

    @property
    def exit(self) -> Exit:
        last = self.stages[-1]
        assert isinstance(last, Exit)
        return last

    @property
    def window(self) -> Window | None:
        delta = self.delta
        return Window(datetime.fromisoformat(delta.start), datetime.fromisoformat(delta.end)) if delta else None

    @property
    def result_slots(self) -> range:
        """The stages of a lookup that work on its results, and not on the record."""
        bounds = [stage.slot for stage in self.stages if isinstance(stage, FindResults | CollectResults)]
        return range(bounds[0] + 1, bounds[-1]) if bounds else range(0)

    @property
    def shown_stages(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.error_source is not None]

    @property
    def first_stage(self) -> Stage:
        """The stage that its records meet first."""
        return next(stage for stage in self.stages if not isinstance(stage, SourceRequest | FileFilter | PreParse))

    @property
    def successors(self) -> list[int]:
        first = self.stages[0]
        targets = [branch.next for branch in first.branches] if isinstance(first, Route) else [self.exit.next]
        return [target for target in targets if target is not None]


def live_lookup_key(name: str, step_id: str = "") -> str:
    """What a live lookup goes by among the ids of bound steps."""
    return f"lookup {binding_name(step_id, name)}"


def virtual_import_key(connection_id: str) -> str:
    """What a connection's responder goes by among the ids of bound steps. Its data goes by its own id."""
    return f"import through {connection_id}"


def stand_in_key(name: str) -> str:
    """What the Python function for a hook, named as in "STEP.HOOK", goes by among the ids of bound steps."""
    return f"stand-in for {name}"


class Note(Part):
    """A finding that the documents, or a file being read, give rise to."""

    code: str
    step: int
    details: dict[str, str]
    branch: int | None = None
    at: tuple[str, str, tuple[str | int, ...]] | None = None
    """The parts of `place`."""

    @property
    def place(self) -> Place | None:
        """The field that it is about, if it is about one."""
        return Place(*self.at) if self.at else None


class Tried(Part):
    """A template or a mapping that is tried alone."""

    stage: str
    result: list[str] = msgspec.field(default_factory=list)
    """The path of a template's text in that stage's output."""
    caption: str = ""


class Retry(Part):
    records: int
    attempt: int = 0
    """Which automatic retry it is; 0 for one that the user asked for."""
    without_data: int = 0
    """Records that were chosen too, and have no retry data."""
    pulled: bool = False
    """Its records came from an account's errors, so they are private."""


class Plan(Part):
    flow: str
    steps: list[Step]
    """Sources first, then in the order that records reach them."""
    scripts: list[Script]
    notes: list[Note]
    timezone: str | None
    used: list[tuple[str, str]]
    """The family and id of each document that it was made from."""
    test: bool = False
    now: str | None = None
    """The time that the clock is fixed at."""
    only: list[str] | None = None
    """The trace keys of the records that go on from the read."""
    settings: dict[str, Any] = msgspec.field(default_factory=dict)
    """By scope: what was laid over the documents' custom settings."""
    trial: bool = False
    """It leaves the open errors as they are."""
    is_flow: bool = True
    """False for a step or a function that runs by itself."""
    key_field: str | None = None
    show_calls: bool = False
    """Keep the options and result of each hook's first call."""
    tried: Tried | None = None
    retry: Retry | None = None

    def slots(self) -> list[tuple[Step, Stage]]:
        return [(step, stage) for step in self.steps for stage in step.stages]

    @property
    def starts(self) -> list[Step]:
        """The steps at which the data enters, in a run that reads none of the flow's sources."""
        return [self.steps[number] for step in self.steps if step.stands_in for number in step.successors]

    def number_stages(self) -> None:
        for slot, (_, stage) in enumerate(self.slots()):
            stage.slot = slot

    @property
    def flow_id(self) -> str:
        return next(document_id for family, document_id in self.used if family == "flows")

    def note_once(self, step: int, code: str, **details: str) -> None:
        """Adds a note, unless the step has the same one about another file: those of a zip tend to share faults."""
        said = [{**each.details, "file": ""} for each in self.notes if (each.step, each.code) == (step, code)]
        if {**details, "file": ""} not in said:
            self.notes.append(Note(code=code, step=step, details=details))

    def names_read_by(self, call: ScriptCall) -> list[str]:
        script = self.scripts[call.script]
        return script.reads.get(script.functions.get(call.function, ""), [])

    def source_line(self, location: str | None) -> str | None:
        """The text at an error's `script:line`."""
        name, _, line = (location or "").rpartition(":")
        lines = next((script.source.split("\n") for script in self.scripts if script.name == name), [])
        return lines[int(line) - 1].strip()[:300] if line.isdecimal() and 0 < int(line) <= len(lines) else None

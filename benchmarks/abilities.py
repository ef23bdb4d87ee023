"""Every public ability, with what its time may grow with. growth.py times each call with the display of its result.

A name is that of a member, `%magic`, `cli.COMMAND` or `WIDGET.QUESTION`. Words after a comma tell variants apart.
"""

from collections.abc import Callable
from typing import Any
from warnings import catch_warnings

from msgspec import to_builtins

from benchmarks.scenes import FLOW, KEY, SCRIPT, Scene
from celigo_nb import Exercise, JsMapper, Lookup, ScriptSnap, Workspace, profile, samples

CONSTANT, LINEAR = "constant", "linear"
Growth = dict[str, str]
"""By the shapes of data on which an ability is timed."""

EVERY_RECORD: Growth = dict.fromkeys(["records", "columns", "depth", "lines"], LINEAR)
SOME_RECORDS: Growth = EVERY_RECORD | {"records": CONSTANT}
ONE_KEY: Growth = SOME_RECORDS | {"namesakes": LINEAR}
NO_RECORD: Growth = dict.fromkeys(EVERY_RECORD, CONSTANT)
SMALL_RECORDS: Growth = dict.fromkeys(["records", "columns", "depth"], LINEAR)
"""For what refuses a record as long as an order of 5,000 lines."""
A_COUNT: Growth = {"records": LINEAR}
DOCUMENTS: Growth = {"flows": LINEAR}

_HOOK = "const transform = ({ record }) => ({ ...record, seen: true })"
_MAPPER = "return inputData"
_SNAP = """var hook = new com.snaplogic.scripting.language.ScriptHook({ execute: function () {
  while (input.hasNext()) { var doc = input.next(); output.write(doc, doc) } } })"""
_ROUTER = "const branching = ({ record }) => [record.amount % 2]"
_LINE = {"script": 0, "line": 4}
_LOOKUP = "pageGenerators: [export: {name: left}]\npageProcessors: [lookup: {name: right}]"


def _explore(s: Scene, name: str, /, **question: Any) -> Any:
    return s.ask(s.explorer, name, **question)


def _in_lab(s: Scene, name: str, /, **question: Any) -> Any:
    widget = s.given(lambda: s.new_lab()._widget)
    draft = to_builtins(widget._lab.with_conditions({"Web": "amount > 5"}))
    return s.ask(widget, name, draft=draft, **question)


def _edited(s: Scene, edit: Callable[[Any], object]) -> Any:
    """A lab after an edit, whose display routes the records again."""
    edit(lab := s.new_lab())
    return lab


def _looked_up(s: Scene, answer: Any) -> Any:
    s.given(lambda: s.ws.define_flow("join", _LOOKUP))
    return s.ws.run("join", {"left": s.frame, "right": answer})


def _cache(s: Scene) -> Any:
    s.given(lambda: s.ws.fill_cache("known", s.frame, key="id"))
    return s.ws.cache("known")


def _loaded(s: Scene) -> Any:
    with Workspace.load(s.download) as ws:
        return ws.names("flows")


def _exercise(s: Scene) -> Exercise:
    return s.given(lambda: Exercise("seen", hook="transform", solution=_HOOK, data=s.orders))


def _restored(s: Scene) -> Any:
    def set_aside() -> int:
        download = s.download
        s.ws.define_script("tidy", f"{SCRIPT}// edited")
        with catch_warnings(action="ignore"):
            s.ws.add_from(download)
        return 1

    return s.ws.restore(s.given(set_aside))


ABILITIES: dict[str, tuple[Growth, Callable[[Scene], Any]]] = {
    # Running
    "Workspace.run": (EVERY_RECORD | {"namesakes": LINEAR}, lambda s: s.run_orders().status),
    "Workspace.run, a JSON file": (EVERY_RECORD, lambda s: s.ws.run("inbox", s.file).status),
    "Workspace.run, only": (EVERY_RECORD, lambda s: s.ws.run("orders", s.frame, only=[KEY]).status),
    "Workspace.run, a stand-in": (
        EVERY_RECORD,
        lambda s: s.ws.run("orders", s.frame, hooks={"erp.preMap": lambda page: page}).status,
    ),
    "Workspace.run, a lookup function": (EVERY_RECORD, lambda s: _looked_up(s, lambda order: [order]).status),
    "Lookup": (EVERY_RECORD, lambda s: _looked_up(s, Lookup(s.frame, on="id")).status),
    "Workspace.run_hook": (EVERY_RECORD, lambda s: s.ws.run_hook("transform", _HOOK, s.frame)),
    "Workspace.run_template": (EVERY_RECORD, lambda s: s.ws.run_template("{{record.id}}", s.frame)),
    "Workspace.run_mapping": (EVERY_RECORD, lambda s: s.ws.run_mapping({"all": "$.lines[*].sku"}, s.frame)),
    "Workspace.run_mapping, misspelt": (EVERY_RECORD, lambda s: s.ws.run_mapping(s.misspelt, s.frame).status),
    "Workspace.request": (EVERY_RECORD, lambda s: s.ws.request("echo", "POST", body=s.orders)),
    "Workspace.deliver": (EVERY_RECORD, lambda s: s.ws.deliver("partner", s.file.read_bytes())),
    "Workspace.verify": (EVERY_RECORD, lambda s: s.ws.verify("orders", s.capture)),
    "Workspace.fill_cache": (SMALL_RECORDS, lambda s: s.ws.fill_cache("known", s.frame, key="id")),
    "Workspace.cache": (SMALL_RECORDS, _cache),
    "Workspace.state": (EVERY_RECORD, lambda s: s.archive_run and s.ws.state()),
    "JsMapper.run": (EVERY_RECORD, lambda s: JsMapper(_MAPPER, workspace=s.ws).run(s.frame)),
    "ScriptSnap.run": (EVERY_RECORD, lambda s: ScriptSnap(_SNAP, workspace=s.ws).run(s.frame)),
    "Exercise.check": (EVERY_RECORD, lambda s: _exercise(s).check(_HOOK.replace("true", "false"))),
    # Asking a run
    "Run": (EVERY_RECORD | {"namesakes": LINEAR}, lambda s: s.new_run()._repr_mimebundle_()),
    "Run, misspelt mappings": (SOME_RECORDS, lambda s: s.given(lambda: s.ws.run_mapping(s.misspelt, s.frame))),
    "Run.counts": (NO_RECORD, lambda s: s.run.counts),
    "Run.stages": (NO_RECORD, lambda s: s.run.stages),
    "Run.routes": (NO_RECORD, lambda s: s.run.routes),
    "Run.stale": (NO_RECORD | DOCUMENTS, lambda s: s.run.stale),
    "Run.findings": (SOME_RECORDS, lambda s: s.new_run().findings),
    "Run.errors": (EVERY_RECORD, lambda s: s.run.errors),
    "Run.ignored": (EVERY_RECORD, lambda s: s.run.ignored),
    "Run.dropped": (EVERY_RECORD, lambda s: s.run.dropped),
    "Run.outcomes": (EVERY_RECORD | {"namesakes": LINEAR}, lambda s: s.run.outcomes),
    "Run.logs": (EVERY_RECORD, lambda s: s.run.logs),
    "Run.api_calls": (EVERY_RECORD, lambda s: s.archive_run.api_calls),
    "Run.files": (EVERY_RECORD, lambda s: s.archive_run.files),
    "Run.responses": (EVERY_RECORD, lambda s: s.run.responses("erp")),
    "Run.sent": (SOME_RECORDS, lambda s: s.run.sent("erp")),
    "Run.output": (SOME_RECORDS, lambda s: s.run.output("shop")),
    "Run.stage": (SOME_RECORDS, lambda s: s.run.stage("shop", "filter")),
    "Run.trace": (ONE_KEY, lambda s: s.run.trace(KEY)),
    "Run.why": (ONE_KEY, lambda s: s.run.why(KEY)),
    "Run.debug": (ONE_KEY, lambda s: s.run.debug(KEY, "erp", "preMap")),
    "Run.debug, a line": (ONE_KEY, lambda s: s.run.debug(KEY, "stock", "preMap")),
    "Run.rerun": (SOME_RECORDS, lambda s: s.run.rerun(KEY, "erp")),
    "Run.coverage": (EVERY_RECORD, lambda s: s.run.coverage()),
    "Run.compare": (EVERY_RECORD | {"namesakes": LINEAR}, lambda s: s.run.compare(s.changed_run)),
    "Run.culprits": (EVERY_RECORD, lambda s: s.run.culprits()),
    "Run.patterns": (EVERY_RECORD, lambda s: s.run.patterns("failed", "erp", stage="submit")),
    "Run.pattern_records": (EVERY_RECORD, lambda s: s.run.pattern_records("failed", "erp", stage="submit")),
    "Run.diagnose": (EVERY_RECORD, lambda s: s.run.diagnose()),
    "Run.pin": (EVERY_RECORD, lambda s: s.run.pin(s.path(".json"))),
    "Comparison.df": (EVERY_RECORD, lambda s: s.given(lambda: s.run.compare(s.changed_run)).df),
    "Coverage.df": (NO_RECORD, lambda s: s.coverage.df),
    "Coverage.records": (SOME_RECORDS, lambda s: s.coverage.records(4)),
    "Debug.values": (SOME_RECORDS, lambda s: s.debug.values),
    "Verification.df": (EVERY_RECORD, lambda s: s.given(lambda: s.ws.verify("orders", s.capture)).df),
    "StageRecords.input": (SOME_RECORDS, lambda s: s.run.stage("erp", "preMap").input),
    "StageRecords.output": (SOME_RECORDS, lambda s: s.run.stage("erp", "preMap").output),
    "StageRecords.changes": (EVERY_RECORD, lambda s: s.run.stage("shop", "transform").changes),
    "StageRecords.table": (EVERY_RECORD, lambda s: s.run.stage("erp", "submit").table("errors")),
    # Records and profiles
    "Records": (SOME_RECORDS, lambda s: s.records[-1]),
    "RecordSequence.df": (EVERY_RECORD, lambda s: s.records.df),
    "RecordSequence.page": (SOME_RECORDS, lambda s: s.records.page(0)),
    "RecordSequence.texts": (EVERY_RECORD, lambda s: list(s.records.texts())),
    "Records.where": (EVERY_RECORD, lambda s: s.records.where("amount > 40")),
    "Records.explode": (EVERY_RECORD, lambda s: s.records.explode("lines")),
    "Records.table": (EVERY_RECORD, lambda s: s.records.table(search="web", sort="amount", expand=["notes"])),
    "Records.profile": (EVERY_RECORD, lambda s: s.records.profile()),
    "profile": (EVERY_RECORD, lambda s: profile(s.orders)),
    "profile, a DataFrame": (EVERY_RECORD, lambda s: profile(s.frame)),
    "Profile.df": (SOME_RECORDS, lambda s: s.profile.df),
    "Profile.traps": (SOME_RECORDS, lambda s: s.profile.traps),
    "Profile.examples": (SOME_RECORDS, lambda s: s.profile.examples(0)),
    # Open errors
    "Workspace.open_errors": (EVERY_RECORD, lambda s: s.new_run() and s.ws.open_errors()),
    "Workspace.retry": (EVERY_RECORD, lambda s: s.ws.retry(s.new_run(), resend=True)),
    "Workspace.resolve": (EVERY_RECORD, lambda s: s.ws.resolve(s.new_run())),
    "Workspace.pull_errors": (EVERY_RECORD, lambda s: s.ws.pull_errors("Order sync", account=s.account, limit=10_000)),
    "Run.reproduction": (
        EVERY_RECORD,
        lambda s: (
            s.ws.retry(s.given(lambda: s.ws.pull_errors("Order sync", account=s.account, limit=10_000))).reproduction
        ),
    ),
    # The routing lab
    "Workspace.route": (EVERY_RECORD, lambda s: s.ws.route(s.run)),
    "RoutingLab.counts": (EVERY_RECORD, lambda s: s.new_lab().counts),
    "RoutingLab.overlaps": (EVERY_RECORD, lambda s: s.new_lab().overlaps),
    "RoutingLab.assignments": (EVERY_RECORD, lambda s: s.new_lab().assignments),
    "RoutingLab.records": (EVERY_RECORD, lambda s: s.new_lab().records("Web")),
    "RoutingLab.mismatches": (EVERY_RECORD, lambda s: s.new_lab().mismatches),
    "RoutingLab.learn": (EVERY_RECORD, lambda s: s.new_lab().learn()),
    "RoutingLab.check": (SOME_RECORDS, lambda s: s.new_lab().check()),
    "RoutingLab.expect": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.expect("channel"))),
    "RoutingLab.add": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.add({"channel": "web"}))),
    "RoutingLab.rename": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.rename("Web", "Online"))),
    "RoutingLab.set_branches": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.set_branches({"Web": "id > 5"}))),
    "RoutingLab.set_condition": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.set_condition("Web", "id > 5"))),
    "RoutingLab.set_mode": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.set_mode(all_matching=True))),
    "RoutingLab.set_script": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.set_script(_ROUTER))),
    "RoutingLab.carry_over": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.carry_over())),
    "RoutingLab.start_again": (EVERY_RECORD, lambda s: _edited(s, lambda lab: lab.start_again())),
    "RoutingLab.apply": (DOCUMENTS, lambda s: s.new_lab().apply()),
    # Documents
    "Workspace.add": (DOCUMENTS, lambda s: s.ws.add(s.given(s.ws.documents))),
    "Workspace.define_flow": (DOCUMENTS, lambda s: s.ws.define_flow("orders", FLOW)),
    "Workspace.define_script": (DOCUMENTS, lambda s: s.ws.define_script("tidy", SCRIPT)),
    "Workspace.documents": (DOCUMENTS, lambda s: s.ws.documents()),
    "Workspace.names": (DOCUMENTS, lambda s: s.ws.names("imports")),
    "Workspace.used_by": (DOCUMENTS, lambda s: s.ws.used_by("erp")),
    "Workspace.schedule": (DOCUMENTS, lambda s: s.ws.schedule("inbox")),
    "Workspace.describe": (DOCUMENTS, lambda s: s.ws.describe("orders")),
    "Workspace.lint": (DOCUMENTS, lambda s: s.ws.lint()),
    "Workspace.cell": (DOCUMENTS, lambda s: s.ws.cell("archive")),
    "Workspace.changes": (DOCUMENTS, lambda s: s.ws.changes()),
    "Workspace.save": (DOCUMENTS, lambda s: s.ws.save(s.path())),
    "Workspace.load": (DOCUMENTS, _loaded),
    "Workspace.add_from": (DOCUMENTS, lambda s: s.ws.add_from(s.download)),
    "Workspace.restore": (DOCUMENTS, _restored),
    "Workspace.pull": (DOCUMENTS, lambda s: s.ws.pull("Shop", account=s.account)),
    "Workspace.reset": (A_COUNT, lambda s: s.new_run() and s.ws.reset()),
    "orders": (A_COUNT, lambda s: samples.orders(s.sizes["records"])),
    "feed": (A_COUNT, lambda s: samples.feed(s.sizes["records"])),
    # The widgets' questions
    "explorer.table": (SOME_RECORDS, lambda s: _explore(s, "table", **s.place("shop", "filter"))),
    "explorer.table, errors": (SOME_RECORDS, lambda s: _explore(s, "table", **s.place("erp", "submit", "errors"))),
    "explorer.table, narrowed": (
        EVERY_RECORD,
        lambda s: _explore(s, "table", **s.place("shop", "filter"), where="amount > 9", search="web"),
    ),
    "explorer.summaries": (EVERY_RECORD, lambda s: _explore(s, "summaries", **s.place("shop", "transform"))),
    "explorer.record": (SOME_RECORDS, lambda s: _explore(s, "record", **s.row)),
    "explorer.value": (SOME_RECORDS, lambda s: _explore(s, "value", **s.row, side="before", path=["lines"])),
    "explorer.errors": (SOME_RECORDS, lambda s: _explore(s, "errors")),
    "explorer.clauses": (EVERY_RECORD, lambda s: _explore(s, "clauses", **s.place("shop", "filter"))),
    "explorer.changes": (EVERY_RECORD, lambda s: _explore(s, "changes", **s.place("till", "mapping"))),
    "explorer.culprits": (EVERY_RECORD, lambda s: _explore(s, "culprits")),
    "explorer.patterns": (EVERY_RECORD, lambda s: _explore(s, "patterns", **s.place("shop", "filter", "ignored"))),
    "explorer.path": (ONE_KEY, lambda s: _explore(s, "path", key=str(KEY))),
    "explorer.path, mistyped": (SOME_RECORDS, lambda s: _explore(s, "path", key="12x")),
    "explorer.why": (ONE_KEY, lambda s: _explore(s, "why", key=str(KEY))),
    "explorer.rerun": (ONE_KEY, lambda s: _explore(s, "rerun", **s.row)),
    "debugger.opened, from the explorer": (ONE_KEY, lambda s: _explore(s, "opened", row=s.row)),
    "explorer.retryPreview": (EVERY_RECORD, lambda s: s.ask(s.given(lambda: s.new_run()._explorer), "retryPreview")),
    "explorer.retry": (EVERY_RECORD, lambda s: s.ask(s.given(lambda: s.new_run()._explorer), "retry", resend=True)),
    "debugger.opened": (SOME_RECORDS, lambda s: s.ask(s.debug._live_view(), "opened")),
    "debugger.covered": (NO_RECORD, lambda s: s.ask(s.coverage._live_view(), "covered")),
    "debugger.lineRecords": (SOME_RECORDS, lambda s: s.ask(s.coverage._live_view(), "lineRecords", **_LINE)),
    "profile.outline": (SOME_RECORDS, lambda s: s.ask(s.profile._live_view(), "outline")),
    "profile.details": (SOME_RECORDS, lambda s: s.ask(s.profile._live_view(), "details", rows=range(5))),
    "profile.example": (SOME_RECORDS, lambda s: s.ask(s.profile._live_view(), "example", trap=0, example=0)),
    "lab.open": (EVERY_RECORD, lambda s: _in_lab(s, "open")),
    "lab.edit": (EVERY_RECORD, lambda s: _in_lab(s, "edit")),
    "lab.complete": (EVERY_RECORD, lambda s: _in_lab(s, "complete", before="channel == ")),
    "lab.sample": (
        EVERY_RECORD,
        lambda s: _in_lab(s, "sample", group="all", offset=0, sort={"column": "amount", "descending": True}),
    ),
    "lab.value": (SOME_RECORDS, lambda s: _in_lab(s, "value", row="0", path=[], offset=0)),
    "lab.examples": (EVERY_RECORD, lambda s: _in_lab(s, "examples")),
    "lab.expected": (EVERY_RECORD, lambda s: _in_lab(s, "expected", row="0")),
    "lab.mark": (EVERY_RECORD, lambda s: _in_lab(s, "mark", row="0", branch="Store")),
    "lab.status": (DOCUMENTS, lambda s: _in_lab(s, "status")),
    # The magics that take data. The members that they call have the other shapes.
    "%celigo_run": (A_COUNT, lambda s: s.magic("celigo_run", "orders frame", frame=s.frame)),
    "%celigo_hook": (A_COUNT, lambda s: s.magic("celigo_hook", "transform frame", _HOOK, frame=s.frame)),
    "%celigo_template": (A_COUNT, lambda s: s.magic("celigo_template", "frame", "{{record.id}}", frame=s.frame)),
    "%celigo_mapping": (A_COUNT, lambda s: s.magic("celigo_mapping", "frame", "order: $.id", frame=s.frame)),
    "%celigo_profile": (A_COUNT, lambda s: s.magic("celigo_profile", "frame", frame=s.frame)),
    "%celigo_route": (A_COUNT, lambda s: s.magic("celigo_route", "run", run=s.run)),
    "%js_mapper": (A_COUNT, lambda s: s.magic("js_mapper", "step frame", _MAPPER, frame=s.frame)),
    "%script_snap": (A_COUNT, lambda s: s.magic("script_snap", "step frame", _SNAP, frame=s.frame)),
    # The command line
    "cli.run": (EVERY_RECORD, lambda s: s.command("run", s.download, "orders", s.file, "--json")),
    "cli.test": (EVERY_RECORD, lambda s: s.command("test", s.case, s.download)),
    "cli.verify": (A_COUNT, lambda s: s.command("verify", s.download, "orders", s.capture)),
    "cli.profile": (EVERY_RECORD, lambda s: s.command("profile", s.csv)),
    "cli.lint": (DOCUMENTS, lambda s: s.command("lint", s.download)),
    "cli.describe": (DOCUMENTS, lambda s: s.command("describe", s.download)),
}

EXEMPT: dict[str, str] = {
    "It only keeps its arguments, or gives back something that is kept.": """
        Workspace Exercise JsMapper ScriptSnap Reply Response RoutingLab current not_secret
        Workspace.last_run Workspace.time_limit Workspace.memory_limit Run.status Run.next Run.retries
        ScriptStep.last_run JsMapper.checkpoint RecordSequence.from_private_mock RoutingLab.branches Learned.summary
        TraceMemory.budget TraceMemory.in_memory TraceMemory.on_disk Debug.error Debug.logs LintReport.clean
        LintReport.df PulledErrors.df Verification.matches Verification.stages
    """,
    "It only lets go of something.": "Workspace.close Workspace.forget_errors Workspace.forget_state JsMapper.reset",
    "It has one size.": """
        Erp Erp.sales_orders account billing customers download erp netsuite_flow netsuite_records orders_csv products
        Exercise.cell Exercise.show_solution %celigo_hooks %celigo_stub lab.editors
    """,
    "It hands its arguments to a member that is timed.": """
        %celigo_script %celigo_flow %celigo_reset %celigo_exercise %celigo_describe %celigo_lint %celigo_load
        %celigo_pull %celigo_edit %celigo_changes %celigo_save %celigo_restore
        lab.apply lab.reopen lab.check lab.add lab.expect lab.learn
    """,
    "It starts JupyterLab, or a kernel whose time is that of the cells.": "cli.lab cli.lesson",
}
"""By the reason that they are not timed."""

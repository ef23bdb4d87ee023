"""Plans an export: as a source, with how much it reads, or as a lookup among the page processors."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from celigo_nb.errors import CeligoError, DocumentError, Place, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.links import delta_leader
from celigo_nb.flows.documents.step_kinds import is_webhook, reads_file_meta
from celigo_nb.flows.documents.store import name_of, place_of
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.file_settings import file_settings
from celigo_nb.flows.plan.mappers.build import plan_lookups
from celigo_nb.flows.plan.mocks import mock_records
from celigo_nb.flows.plan.model import (
    CollectResults,
    CutPages,
    DataUri,
    Delta,
    FileFilter,
    FindResults,
    PreParse,
    PreSavePage,
    PreSaveResults,
    Read,
    Stage,
    Step,
    Transform,
    Webhook,
)
from celigo_nb.flows.plan.requests import request_stage
from celigo_nb.flows.plan.responses import response_rules
from celigo_nb.flows.plan.run_options import Window, as_time, iso
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import (
    exit_stage,
    filter_stage,
    group_stage,
    hook_stage,
    is_set,
    mapping_stage,
    only_stage,
    plan_processor,
    trace_key_stage,
    transform_stage,
    wired_hooks,
)
from celigo_nb.nesting import value_at

DEFAULT_PAGE_SIZE = 20
_MAX_TEST_RECORDS = 100


def plan_source(scope: FlowScope, entry: model.Generator, document: model.Document, entry_place: Place) -> Step:
    place = place_of("exports", document)
    export = model.typed(model.Export, document, place)
    wired_hooks(scope, entry.hooks, "page generator", entry_place)
    hooks = wired_hooks(scope, export.hooks, "export", place)
    if is_set(export.input_filter):
        scope.misplaced("inputFilter", "source export", "on a lookup; a source has `filter`")
    scope.note_fields(document, "source")
    page_size = export.page_size if export.page_size and export.page_size > 0 else DEFAULT_PAGE_SIZE
    if export.type == "distributed":
        # Each event arrives by itself.
        page_size = 1
    webhook = _webhook(scope, document, place)
    transform = transform_stage(scope, Transform, export.transform, export, place.at("transform"))
    file = file_settings(document, place)
    has_page_hook = "preSavePage" in hooks or scope.has_stand_in(export, "preSavePage")
    stages: list[Stage] = [
        *request_stage(scope, document, "source", place),
        *filter_stage(scope, "filter", file.filter, export, "output_filter", place.at("file"), FileFilter),
        *hook_stage(scope, PreParse, hooks, export, place),
        Read(name="read", error_source="application", page_size=page_size, in_pages=bool(webhook)),
        *group_stage(document, place, file.key_columns),
        *only_stage(scope),
        *transform,
        *trace_key_stage(export, bare_names=bool(transform)),
        *filter_stage(scope, "filter", export.filter, export, HOOK_POINTS["filter"].error_source, place),
        *_data_uri_stage(export),
        CutPages(
            name="paging",
            error_source=None,
            joined=True,
            page_size=page_size,
            holds_errors=has_page_hook,
        ),
        *hook_stage(scope, PreSavePage, hooks, export, place),
        # The errors raised so far have their links, and the records that the hook returns need new ones.
        *(_data_uri_stage(export) if has_page_hook else []),
        exit_stage(),
    ]
    step = Step(
        id=export.id,
        name=name_of(document),
        kind="source",
        stages=stages,
        file=file,
        webhook=webhook,
        skip_retries=bool(entry.skip_retries or export.skip_retries),
        file_features=list(_file_features(document, hooks)),
        variables=scope.variables(export),
        lookups=plan_lookups(scope, document, place),
    )
    _apply_export_type(scope, step, entry, document, place)
    if export.id in scope.bound:
        step.answer = "binding"
    elif (records := mock_records(export.mock_output, place.at("mockOutput"))) is not None:
        step.answer, step.mock_records = "mock", records
    return step


def _file_features(export: model.Document, hooks: Collection[str]) -> Iterator[str]:
    """The features of a source that need a file, and so do nothing for any other data."""
    if "preParse" in hooks:
        yield "The preParse hook on records that come from no file"
    if reads_file_meta(export):
        yield "`fileMeta` for records that come from no file"
    if value_at(export, "file", "sortByFields"):
        yield "`file.sortByFields` for records that come from no file"


def _data_uri_stage(export: model.Export) -> list[Stage]:
    template = export.data_uri_template
    return [DataUri(name="dataURI", error_source=None, joined=True, template=template)] if template else []


def plan_lookup(scope: FlowScope, entry: model.Processor, document: model.Document, entry_place: Place) -> Step:
    place = place_of("exports", document)
    export = model.typed(model.Export, document, place)
    hooks = wired_hooks(scope, export.hooks, "export", place)
    scope.note_fields(document, "lookup")
    bound = export.id in scope.bound
    mock = None if bound else mock_records(export.mock_output, place.at("mockOutput"))
    # A lookup that nothing answers has a finding of its own, and must not fail every record besides.
    rules = response_rules(scope, document, 0, place) if bound or mock is not None else None
    stages: list[Stage] = [
        *filter_stage(scope, "inputFilter", export.input_filter, export, "input_filter", place),
        *mapping_stage(scope, document, place),
        *request_stage(scope, document, "lookup", place),
        FindResults(name="read", error_source="application", mock=mock or [], rules=rules, asks_python=bound),
        *group_stage(document, place),
        *transform_stage(scope, Transform, export.transform, export, place.at("transform")),
        *filter_stage(scope, "filter", export.filter, export, HOOK_POINTS["filter"].error_source, place),
        *hook_stage(scope, PreSaveResults, hooks, export, place),
        CollectResults(name="collect", error_source=None, joined=True),
    ]
    planned = plan_processor(scope, entry, export, document, stages, entry_place)
    planned.answer = "binding" if bound else None if mock is None else "mock"
    return planned


class _Webhook(model.Model):
    path_to_records: str | None = None
    include_parent_data: bool | None = None


def _webhook(scope: FlowScope, document: model.Document, place: Place) -> Webhook | None:
    if not is_webhook(document):
        return None
    stored = model.typed(_Webhook, document.get("webhook") or {}, place.at("webhook"))
    webhook = Webhook(
        path_to_records=(stored.path_to_records or "").strip(), include_parent_data=bool(stored.include_parent_data)
    )
    # A saved mock holds records, which have been taken out of their request already.
    return webhook if document["_id"] in scope.bound else None


class _Delta(model.Model):
    start_date: str | None = None
    lag_offset: float | None = None
    date_format: str | None = None
    date_field: str | None = None


class _Once(model.Model):
    boolean_field: str | None = None


class _Test(model.Model):
    limit: int | None = None


def _apply_export_type(
    scope: FlowScope, step: Step, entry: model.Generator, document: model.Document, place: Place
) -> None:
    kind = document.get("type")
    if kind == "delta":
        step.delta = _delta(scope, entry, document, place.at("delta"))
    elif kind == "once":
        step.once_field = model.typed(_Once, document.get("once") or {}, place.at("once")).boolean_field
    elif kind == "test":
        limit = model.typed(_Test, document.get("test") or {}, place.at("test")).limit
        step.max_rows = 1 if limit is None else limit
        if not 1 <= step.max_rows <= _MAX_TEST_RECORDS:
            raise DocumentError(f"test.limit is from 1 to {_MAX_TEST_RECORDS}, not {limit}.", place.at("test", "limit"))
    if scope.run_options.test:
        page = next(stage.page_size for stage in step.stages if isinstance(stage, Read))
        # A webhook's rows are requests, and its first page is of the first.
        step.max_rows = 1 if step.webhook else min(page, step.max_rows or page)


def _delta(scope: FlowScope, entry: model.Generator, document: model.Document, place: Place) -> Delta:
    stored = model.typed(_Delta, document.get("delta") or {}, place)
    if stored.date_field and document.get("adaptorType") == "HTTPExport":
        advice = "Put {{lastExportDateTime}} in the request."
        raise DocumentError(f"Unsupported dateField in export.delta.dateField. {advice}", place.at("dateField"))
    start, end = scope.run_options.windows.get(document["_id"]) or _window(scope, entry, document["_id"], stored, place)
    return Delta(start=iso(start), end=iso(end), format=stored.date_format or None)


def _window(scope: FlowScope, entry: model.Generator, export_id: str, stored: _Delta, place: Place) -> Window:
    run_options = scope.run_options
    start = as_time(stored.start_date)
    if stored.start_date and not start:
        raise DocumentError(f'delta.startDate must be an ISO time, not "{stored.start_date}".', place.at("startDate"))
    if checkpoint := (run_options.checkpoints or {}).get(scope.flow.id, {}).get(export_id):
        try:
            start = checkpoint - timedelta(milliseconds=stored.lag_offset or 0)
        except (OverflowError, ValueError):
            raise DocumentError("delta.lagOffset is out of range.", place.at("lagOffset")) from None
    start, end = run_options.since or start, run_options.until or scope.started
    if not run_options.until and (limit := _leaders_checkpoint(scope, entry, export_id)):
        end = min(end, max(limit, start or limit))
    return Window(start or end, end)


def _leaders_checkpoint(scope: FlowScope, entry: model.Generator, export_id: str) -> datetime | None:
    """How far the flow has read that this source is to stay behind."""
    leader, checkpoints = delta_leader(scope.flow, entry), scope.run_options.checkpoints
    if not leader or checkpoints is None:
        return None
    reached = checkpoints.get(leader.flow_id or "", {})
    times = [time for key, time in reached.items() if leader.export_id in (None, key)]
    if not times and export_id in scope.bound:
        scope.note("delta-leader-not-run", leader=leader.words(scope.store))
    return min(times, default=None)


def choose_sources(scope: FlowScope) -> None:
    """Makes idle the sources that this run does not read. A test run reads one."""
    run_options = scope.run_options
    chosen = sources = [step for step in scope.steps if step.kind == "source"]
    if run_options.sources is not None:
        for name in run_options.sources:
            if not any(name in (step.name, step.id) for step in sources):
                raise CeligoError(f'The flow has no source "{name}". {suggest(name, [step.name for step in sources])}')
        chosen = [step for step in sources if step.name in run_options.sources or step.id in run_options.sources]
        if run_options.test and len(chosen) > 1:
            raise CeligoError("A test run reads one source, so name only one.")
    elif run_options.test:
        chosen = [min(sources, key=lambda step: (step.id not in scope.given, step.answer is None))]
    if (run_options.since or run_options.until) and not any(step.delta for step in chosen):
        raise CeligoError('A window needs a source with type "delta", and this run reads none.')
    for step in sources:
        if not any(step is each for each in chosen):
            step.idle, step.answer, step.mock_records = True, None, []

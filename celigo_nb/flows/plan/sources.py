"""Plans a page generator."""

from celigo_nb.errors import Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.step_kinds import reads_events
from celigo_nb.flows.documents.store import name_of, place_of
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.export_types import apply_export_type
from celigo_nb.flows.plan.file_settings import file_settings
from celigo_nb.flows.plan.mappers.build import plan_lookups
from celigo_nb.flows.plan.mocks import mock_records
from celigo_nb.flows.plan.model import CutPages, FileFilter, PreParse, PreSavePage, Read, Stage, Step, Transform
from celigo_nb.flows.plan.requests import request_stage
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import (
    exit_stage,
    filter_stage,
    group_stage,
    hook_stage,
    is_set,
    misplaced,
    trace_key_stage,
    transform_stage,
    wired_hooks,
)
from celigo_nb.flows.plan.unsimulated import file_features, note_unsimulated

DEFAULT_PAGE_SIZE = 20


def plan_source(scope: FlowScope, entry: model.Generator, document: model.Document, entry_place: Place) -> Step:
    place = place_of("exports", document)
    export = model.typed(model.Export, document, place)
    wired_hooks(scope, entry.hooks, "page generator", entry_place)
    hooks = wired_hooks(scope, export.hooks, "export", place)
    if is_set(export.input_filter):
        misplaced(scope, "inputFilter", "source export", "on a lookup; a source has `filter`")
    note_unsimulated(scope, document, hooks, is_source=True)
    page_size = export.page_size if export.page_size and export.page_size > 0 else DEFAULT_PAGE_SIZE
    if reads_events(document):
        # Each event arrives by itself.
        page_size = 1
    transform = transform_stage(scope, Transform, export.transform, export, place.at("transform"))
    file = file_settings(document, place)
    stages: list[Stage] = [
        *request_stage(scope, document, "source", place),
        *filter_stage(scope, "filter", file.filter, export, "output_filter", place.at("file"), FileFilter),
        *hook_stage(scope, PreParse, hooks, export, place),
        Read(name="read", error_source="application", page_size=page_size),
        *group_stage(document, place, file.key_columns),
        *transform,
        *trace_key_stage(export, bare_names=bool(transform)),
        *filter_stage(scope, "filter", export.filter, export, HOOK_POINTS["filter"].error_source, place),
        CutPages(
            name="paging",
            error_source=None,
            joined=True,
            page_size=page_size,
            holds_errors="preSavePage" in hooks,
        ),
        *hook_stage(scope, PreSavePage, hooks, export, place),
        exit_stage(),
    ]
    step = Step(
        id=export.id,
        name=name_of(document),
        kind="source",
        stages=stages,
        file=file,
        skip_retries=bool(entry.skip_retries or export.skip_retries),
        file_features=list(file_features(document, hooks)),
        variables=scope.variables(export),
        lookups=plan_lookups(scope, document, place),
    )
    apply_export_type(scope, step, document, place)
    if export.id in scope.bound:
        step.answer = "binding"
    elif (records := mock_records(export.mock_output, place.at("mockOutput"))) is not None:
        step.answer, step.mock_records = "mock", records
    return step

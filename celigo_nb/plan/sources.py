"""Plans a page generator."""

from celigo_nb.documents import model
from celigo_nb.documents.store import name_of, place_of
from celigo_nb.errors import NotSimulatedError, Place
from celigo_nb.hook_points import HOOK_POINTS
from celigo_nb.plan.mappers.build import plan_transformation
from celigo_nb.plan.mocks import mock_records
from celigo_nb.plan.model import CutPages, PreSavePage, Read, Stage, Step, Transform
from celigo_nb.plan.scope import FlowScope
from celigo_nb.plan.stages import exit_stage, filter_stage, hook_stage, is_set, misplaced, wired_hooks

DEFAULT_PAGE_SIZE = 20


def plan_source(scope: FlowScope, entry: model.Generator, document: model.Document, entry_place: Place) -> Step:
    place = place_of("exports", document)
    export = model.typed(model.Export, document, place)
    wired_hooks(scope, entry.hooks, "page generator", entry_place)
    hooks = wired_hooks(scope, export.hooks, "export", place)
    if is_set(export.input_filter):
        misplaced(scope, "inputFilter", "source export", "on a lookup; a source has `filter`")
    if export.group_by_fields or export.trace_key_template:
        raise NotSimulatedError("groupByFields and traceKeyTemplate are not simulated.", place)
    if "preParse" in hooks:
        scope.note("not-simulated", feature="The preParse hook", effect="the bound data is taken as already parsed")
    if export.type in ("delta", "once", "test"):
        scope.note("not-simulated", feature=f'The export type "{export.type}"', effect="all the bound data is read")

    page_size = export.page_size if export.page_size and export.page_size > 0 else DEFAULT_PAGE_SIZE
    stages: list[Stage] = [
        Read(name="read", error_source="application", page_size=page_size),
        *_transform(scope, export, place),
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
    step = Step(id=export.id, name=name_of(document), kind="source", stages=stages, variables=scope.variables(export))
    if export.id in scope.bound:
        step.answer = "binding"
    elif (records := mock_records(export.mock_output, place.at("mockOutput"))) is not None:
        step.answer, step.mock_records = "mock", records
    return step


def _transform(scope: FlowScope, export: model.Export, place: Place) -> list[Stage]:
    if not export.transform or not is_set(export.transform):
        return []
    where, ref = place.at("transform"), export.transform.wired_script
    script = scope.call("transform", ref, export, where) if ref else None
    mapper = None if ref else plan_transformation(scope, export.transform.stored, where)
    return [
        Transform(name="transform", error_source=HOOK_POINTS["transform"].error_source, script=script, mapper=mapper)
    ]

"""Plans a lookup: an export that stands among the page processors."""

from celigo_nb.errors import Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.store import place_of
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.mocks import mock_records
from celigo_nb.flows.plan.model import CollectResults, FindResults, PreSaveResults, Stage, Step, Transform
from celigo_nb.flows.plan.processors import mapping_stage, plan_processor
from celigo_nb.flows.plan.requests import request_stage, success_path
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import filter_stage, group_stage, hook_stage, transform_stage, wired_hooks
from celigo_nb.flows.plan.unsimulated import note_unsimulated


def plan_lookup(scope: FlowScope, entry: model.Processor, document: model.Document, entry_place: Place) -> Step:
    place = place_of("exports", document)
    export = model.typed(model.Export, document, place)
    hooks = wired_hooks(scope, export.hooks, "export", place)
    note_unsimulated(scope, document, hooks)
    bound = export.id in scope.bound
    mock = None if bound else mock_records(export.mock_output, place.at("mockOutput"))
    # A lookup that nothing answers has a finding of its own, and must not fail every record besides.
    needed = success_path(document, place) if bound or mock is not None else None
    stages: list[Stage] = [
        *filter_stage(scope, "inputFilter", export.input_filter, export, "input_filter", place),
        *mapping_stage(scope, document, place),
        *request_stage(scope, document, "lookup", place),
        FindResults(name="read", error_source="application", mock=mock or [], success_path=needed, asks_python=bound),
        *group_stage(document, place),
        *transform_stage(scope, Transform, export.transform, export, place.at("transform")),
        *filter_stage(scope, "filter", export.filter, export, HOOK_POINTS["filter"].error_source, place),
        *hook_stage(scope, PreSaveResults, hooks, export, place),
        CollectResults(name="collect", error_source=None, joined=True),
    ]
    planned = plan_processor(scope, entry, export, document, stages, entry_place)
    planned.answer = "binding" if bound else None if mock is None else "mock"
    return planned

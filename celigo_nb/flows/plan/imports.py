"""Plans an import."""

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.store import place_of
from celigo_nb.flows.plan.existence import plan_existence
from celigo_nb.flows.plan.file_imports import file_stages
from celigo_nb.flows.plan.mocks import mock_responses
from celigo_nb.flows.plan.model import (
    Answer,
    PostAggregate,
    PostMap,
    PostSubmit,
    PreMap,
    ResponseTransform,
    Stage,
    Step,
    Submit,
)
from celigo_nb.flows.plan.processors import mapping_stage, plan_processor
from celigo_nb.flows.plan.requests import request_stage
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import filter_stage, hook_stage, is_set, misplaced, transform_stage, wired_hooks
from celigo_nb.flows.plan.unsimulated import note_unsimulated


def plan_import(scope: FlowScope, entry: model.Processor, document: model.Document, entry_place: Place) -> Step:
    place = place_of("imports", document)
    step = model.typed(model.Import, document, place)
    hooks = wired_hooks(scope, step.hooks, "import", place)
    if is_set(step.transform):
        misplaced(scope, "transform", "import", "on an export; an import has preMap and mappings")
    if is_set(step.input_filter):
        misplaced(scope, "inputFilter", "import", "as the import's `filter`")
    note_unsimulated(scope, document, hooks)
    bound = step.id in scope.bound
    mock = [] if bound else mock_responses(step.mock_response, place.at("mockResponse"))
    answer: Answer = "binding" if bound else "mock" if mock else "placeholder"
    existence, skip = plan_existence(scope, document, place)
    requests = request_stage(scope, document, "import", place)
    for request in requests:
        request.skip, skip = skip, None
    reviews = [*_response_transform(scope, step, place), *hook_stage(scope, PostSubmit, hooks, step, place)]
    for review in reviews:
        review.joined = True
    files = file_stages(scope, document, place) or ()
    stages = [
        *filter_stage(scope, "filter", step.filter, step, "import_filter", place),
        *hook_stage(scope, PreMap, hooks, step, place),
        *mapping_stage(scope, document, place),
        *hook_stage(scope, PostMap, hooks, step, place),
        *requests,
        *files[:1],
        Submit(name="submit", error_source="application", answer=answer, mock=mock, skip=skip, asks_python=bound),
        *reviews,
        *files[1:],
    ]
    planned = plan_processor(scope, entry, step, document, stages, entry_place)
    if files and not files[0].by_page:
        planned.stages[-1:-1] = hook_stage(scope, PostAggregate, hooks, step, place)
    elif "postAggregate" in hooks:
        misplaced(scope, "postAggregate", "import, which aggregates no file", "on a file import that writes one file")
    planned.answer, planned.existence = answer, existence
    return planned


def _response_transform(scope: FlowScope, step: model.Import, place: Place) -> list[Stage]:
    logic, place = step.response_transform, place.at("responseTransform")
    if logic and is_set(logic) and not logic.wired_script and str(logic.stored.version) == "2":
        raise DocumentError("A responseTransform must be version 1, or a script.", place)
    return transform_stage(scope, ResponseTransform, logic, step, place)

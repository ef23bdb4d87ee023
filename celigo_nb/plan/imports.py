"""Plans an import."""

from celigo_nb.documents import model
from celigo_nb.documents.store import name_of, place_of
from celigo_nb.errors import NotSimulatedError, Place
from celigo_nb.plan.mappers.build import plan_lookups, plan_merge, plan_step_mapper
from celigo_nb.plan.mocks import mock_responses
from celigo_nb.plan.model import (
    Answer,
    Mapping,
    PostMap,
    PostResponseMap,
    PostSubmit,
    PreMap,
    ResponseMapping,
    Resume,
    Stage,
    Step,
    Submit,
)
from celigo_nb.plan.scope import FlowScope
from celigo_nb.plan.stages import exit_stage, filter_stage, hook_stage, is_set, misplaced, wired_hooks


def plan_import(scope: FlowScope, entry: model.Processor, document: model.Document, entry_place: Place) -> Step:
    place = place_of("imports", document)
    step = model.typed(model.Import, document, place)
    hooks = wired_hooks(scope, step.hooks, "import", place)
    if is_set(step.transform):
        misplaced(scope, "transform", "import", "on an export; an import has preMap and mappings")
    if is_set(step.input_filter):
        misplaced(scope, "inputFilter", "import", "as the import's `filter`")
    if "postAggregate" in hooks:
        scope.note("not-simulated", feature="The postAggregate hook", effect="it was not called")
    if step.one_to_many or step.ignore_existing or step.ignore_missing or is_set(step.response_transform):
        raise NotSimulatedError("oneToMany, ignoreExisting and responseTransform are not simulated.", place)

    bound = step.id in scope.bound
    mock = [] if bound else mock_responses(step.mock_response, place.at("mockResponse"))
    answer: Answer = "binding" if bound else "mock" if mock else "placeholder"
    reviews = hook_stage(scope, PostSubmit, hooks, step, place)
    for review in reviews:
        review.joined = True
    stages: list[Stage] = [
        *filter_stage(scope, "filter", step.filter, step, "import_filter", place),
        *hook_stage(scope, PreMap, hooks, step, place),
        *_mapping(scope, document, place),
        *hook_stage(scope, PostMap, hooks, step, place),
        Submit(name="submit", error_source="application", answer=answer, mock=mock),
        *reviews,
        *response_stages(scope, entry, step, entry_place),
    ]
    return Step(
        id=step.id,
        name=name_of(document),
        kind="import",
        stages=stages,
        answer=answer,
        variables=scope.variables(step),
        lookups=plan_lookups(scope, document, place),
    )


def _mapping(scope: FlowScope, document: model.Document, place: Place) -> list[Stage]:
    mapper = plan_step_mapper(scope, document, place)
    return [Mapping(name="mapping", error_source="mapping", mapper=mapper)] if mapper else []


def response_stages(scope: FlowScope, entry: model.Processor, step: model.Step, place: Place) -> list[Stage]:
    """What the flow's own entry does once the step has answered."""
    hooks = wired_hooks(scope, entry.hooks, "page processor", place)
    for name, value in {"filter": entry.filter, "inputFilter": entry.input_filter}.items():
        if value:
            misplaced(scope, name, "page processor", "inside the import or lookup itself")
    proceed = bool(entry.proceed_on_failure)
    stages: list[Stage] = [Resume(name="resume", error_source=None, joined=True, proceed_on_failure=proceed)]
    if merge := plan_merge(scope, entry.response_mapping or {}, place.at("responseMapping")):
        stages.append(ResponseMapping(name="responseMapping", error_source="response_mapping", merge=merge))
    return [
        *stages,
        *hook_stage(scope, PostResponseMap, hooks, step, place),
        exit_stage(proceed_on_failure=proceed),
    ]

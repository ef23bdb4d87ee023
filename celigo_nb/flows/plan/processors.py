"""What imports and lookups share: one-to-many around the step, and the flow's own entry after it."""

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.store import name_of, place_of
from celigo_nb.flows.plan.mappers.build import plan_lookups, plan_merge, plan_step_mapper
from celigo_nb.flows.plan.model import (
    FanOut,
    Filter,
    Mapping,
    PostResponseMap,
    Rejoin,
    Request,
    ResponseMapping,
    Resume,
    Stage,
    Step,
    Submit,
    live_lookup_key,
)
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.stages import exit_stage, hook_stage, trace_key_stage, wired_hooks


def mapping_stage(scope: FlowScope, document: model.Document, place: Place) -> list[Stage]:
    mapper = plan_step_mapper(scope, document, place)
    return [Mapping(name="mapping", error_source="mapping", mapper=mapper)] if mapper else []


def plan_processor(
    scope: FlowScope,
    entry: model.Processor,
    step: model.Step,
    document: model.Document,
    own_stages: list[Stage],
    entry_place: Place,
) -> Step:
    """The whole step, given the stages in which it makes its request and gets its answer."""
    is_import = isinstance(step, model.Import)
    place = place_of("imports" if is_import else "exports", document)
    hooks = wired_hooks(scope, entry.hooks, "page processor", entry_place)
    for name, value in {"filter": entry.filter, "inputFilter": entry.input_filter}.items():
        if value:
            scope.misplaced(name, "page processor", "inside the import or lookup itself")
    if is_import and step.trace_key_template and not step.one_to_many:
        reason = "An import can have a traceKeyTemplate only with oneToMany."
        raise DocumentError(reason, place.at("traceKeyTemplate"), "cannot_set_traceKeyTemplate")

    proceed = bool(entry.proceed_on_failure)
    stages = [*own_stages, Resume(name="resume", error_source=None, joined=True, proceed_on_failure=proceed)]
    if merge := plan_merge(scope, entry.response_mapping or {}, entry_place.at("responseMapping")):
        stages.append(ResponseMapping(name="responseMapping", error_source="response_mapping", merge=merge))
    elif not is_import and "postResponseMap" not in hooks:
        scope.note("lookup-result-unused")
    if step.one_to_many:
        path = keys_of((step.path_to_many or "").removeprefix("$"))
        stages = [
            FanOut(name="oneToMany", error_source="internal", path=path),
            *trace_key_stage(step),
            *stages,
            Rejoin(name="rejoin", error_source=None, joined=True, path=path, proceed_on_failure=proceed),
        ]
    stages += [*hook_stage(scope, PostResponseMap, hooks, step, entry_place), exit_stage(proceed_on_failure=proceed)]
    planned = Step(
        id=step.id,
        name=name_of(document),
        kind="import" if is_import else "lookup",
        stages=stages,
        variables=scope.variables(step),
        lookups=plan_lookups(scope, document, place),
    )
    _bind_live_lookups(scope, planned)
    return planned


def _bind_live_lookups(scope: FlowScope, step: Step) -> None:
    for lookup in step.lookups:
        if lookup.live and live_lookup_key(lookup.name) in scope.bound:
            step.bound_lookups.append(lookup.name)
        elif lookup.live:
            scope.note("lookup-unbound", lookup=lookup.name)
    for stage in step.stages if step.bound_lookups else []:
        stage.asks_python |= isinstance(stage, Filter | Mapping | Request | Submit | ResponseMapping)

"""The stages that several kinds of step have, and what imports and lookups share round their own."""

from collections.abc import Sequence
from typing import Any, TypeVar

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.lookups import live_lookup_names
from celigo_nb.flows.documents.operations import binding_name, uses_suite_app_2
from celigo_nb.flows.documents.store import name_of, place_of
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.filters import plan_rules
from celigo_nb.flows.plan.mapper_model import Version1
from celigo_nb.flows.plan.mappers.build import plan_lookups, plan_merge, plan_step_mapper, plan_transformation
from celigo_nb.flows.plan.mappers.searching import searches_stage
from celigo_nb.flows.plan.model import (
    Exit,
    FanOut,
    Filter,
    FindExisting,
    Group,
    GroupField,
    HookStage,
    Mapping,
    Only,
    PostResponseMap,
    PreSaveResults,
    Rejoin,
    Request,
    ResponseMapping,
    Resume,
    Rules,
    ScriptCall,
    Stage,
    Step,
    Submit,
    TraceKey,
    Transform,
    live_lookup_key,
    lookups_asked_by,
)
from celigo_nb.flows.plan.scope import FlowScope

H = TypeVar("H", bound=HookStage)

_HOMES = {point.name: point.owner for point in HOOK_POINTS.values()}
_WHERE = {
    "export": "in an export's hooks",
    "import": "in an import's hooks",
    "page processor": "in the hooks of the flow's pageProcessors entry, beside the step and not inside it",
    "router": "as a router's script",
    "API": "as an API's script",
    "connection": "under a connection's as2 or van",
}


def wired_hooks(scope: FlowScope, hooks: model.Hooks | None, owner: str, place: Place) -> dict[str, model.ScriptRef]:
    """The hooks that the platform keeps on this kind of owner. It drops the rest on saving."""
    kept = {}
    for name, value in (hooks or {}).items():
        ref = model.typed(model.ScriptRef, value or {}, place.at("hooks", name))
        if not ref.wired:
            continue
        if name in ("filter", "inputFilter", "transform"):
            scope.misplaced(name, owner, f"as the step's own `{name}` field, not in its hooks")
        elif _HOMES.get(name) == owner:
            kept[name] = ref
        else:
            scope.misplaced(name, owner, _WHERE.get(_HOMES.get(name, ""), "under the exact name of a hook point"))
    return kept


def hook_stage(
    scope: FlowScope, kind: type[H], hooks: dict[str, model.ScriptRef], step: model.Step, place: Place
) -> list[H]:
    """The stage, if its hook is wired or a Python function stands in for it."""
    point = HOOK_POINTS["preSavePage" if kind is PreSaveResults else str(kind.__struct_config__.tag)]
    if scope.has_stand_in(step, point.name):
        scope.note("python-stand-in", hook=point.name)
        call = ScriptCall(script=-1, function=point.name, options={}, unset=[], stand_in=True)
        return [kind(name=point.name, error_source=point.error_source, script=call, asks_python=True)]
    if point.name not in hooks:
        return []
    script = scope.call(point.name, hooks[point.name], step, place.at("hooks", point.name))
    return [kind(name=point.name, error_source=point.error_source, script=script)]


def is_set(logic: model.Logic | list[Any] | None) -> bool:
    """Documents are full of filters and transforms that hold nothing."""
    if not isinstance(logic, model.Logic):
        return False
    stored = logic.stored
    return bool(logic.wired_script or any(stored.rules or []) or (stored.rules_two_dot_zero or {}).get("mappings"))


def filter_stage(
    scope: FlowScope,
    name: str,
    logic: model.Logic | list[Any] | None,
    step: model.Step,
    source: str,
    place: Place,
    kind: type[Filter] = Filter,
) -> list[Stage]:
    if isinstance(logic, list) and logic:
        scope.note("filter-not-stored", field=name)
    if not isinstance(logic, model.Logic):
        return []
    if logic.type not in (None, "script", "expression"):
        raise DocumentError(f'A filter\'s type is "expression" or "script", not "{logic.type}".', place.at(name))
    if not is_set(logic):
        return []
    script = rules = None
    if logic.wired_script:
        script = scope.call(name, logic.wired_script, step, place.at(name))
    else:
        rules = Rules(rules=plan_rules(logic.stored.rules or [], place.at(name), scope.inspector.problem_in))
    shown = name if kind is Filter else str(kind.__struct_config__.tag)
    return [kind(name=shown, error_source=source, script=script, rules=rules, skips_step=source != "output_filter")]


def transform_stage(
    scope: FlowScope, kind: type[Transform], logic: model.Logic | None, step: model.Step, place: Place
) -> list[Stage]:
    if not logic or not is_set(logic):
        return []
    ref = logic.wired_script
    script = scope.call("transform", ref, step, place) if ref else None
    mapper = None if ref else plan_transformation(scope, logic.stored, place)
    name, source = str(kind.__struct_config__.tag), HOOK_POINTS["transform"].error_source
    return [kind(name=name, error_source=source, script=script, mapper=mapper)]


class _Grouping(model.Model):
    group_by_fields: list[str] | None = None
    group_empty_values: bool | None = None


def group_stage(export: model.Document, place: Place, key_columns: Sequence[str] = ()) -> list[Stage]:
    file = model.typed(_Grouping, export.get("file") or {}, place.at("file"))
    names = export.get("groupByFields") or file.group_by_fields or key_columns
    fields = [GroupField(name=name, path=keys_of(name)) for name in names if name]
    empty = bool(file.group_empty_values)
    return [Group(name="group", error_source="internal", fields=fields, group_empty=empty)] if fields else []


def trace_key_stage(step: model.Step, *, bare_names: bool = False) -> list[Stage]:
    if not step.trace_key_template:
        return []
    return [TraceKey(name="traceKey", error_source="internal", template=step.trace_key_template, bare_names=bare_names)]


def only_stage(scope: FlowScope) -> list[Stage]:
    return [] if scope.run_options.only is None else [Only(name="only", error_source="application")]


def exit_stage(*, proceed_on_failure: bool = False) -> Exit:
    return Exit(name="output", error_source=None, joined=True, proceed_on_failure=proceed_on_failure)


def mapping_stage(scope: FlowScope, document: model.Document, place: Place) -> list[Stage]:
    mapper = plan_step_mapper(scope, document, place)
    searches = (
        searches_stage(mapper.shape, plan_lookups(scope, document, place)) if isinstance(mapper, Version1) else []
    )
    return [*searches, Mapping(name="mapping", error_source="mapping", mapper=mapper)] if mapper else []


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
    merge_place = entry_place.at("responseMapping")
    if merge := plan_merge(scope, entry.response_mapping or {}, merge_place, of_lookup=not is_import):
        stages.append(ResponseMapping(name="responseMapping", error_source="response_mapping", merge=merge))
    elif not is_import and "postResponseMap" not in hooks and not scope.has_stand_in(step, "postResponseMap"):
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
        suite_app_2=uses_suite_app_2(document),
    )
    _bind_live_lookups(scope, planned, live_lookup_names(document, place))
    return planned


def _bind_live_lookups(scope: FlowScope, step: Step, names: list[str]) -> None:
    existence = [stage.lookup for stage in step.stages if isinstance(stage, FindExisting)]
    for name in [*existence, *names]:
        if live_lookup_key(name, step.id) in scope.bound:
            step.bound_lookups.append(name)
        else:
            step.unbound_lookups.append(binding_name(step.name, name))
            scope.note("lookup-unbound", lookup=step.unbound_lookups[-1])
    bound = set(step.bound_lookups)
    # What a stage of its own has asked, the mapping need not ask again.
    unasked = bound - {name for stage in step.stages for name in lookups_asked_by(stage)}
    for stage in step.stages if bound else []:
        stage.asks_python |= (
            bool(bound.intersection(lookups_asked_by(stage)))
            or (isinstance(stage, Mapping | Submit) and bool(unasked))
            or (isinstance(stage, Filter | Request | ResponseMapping) and bool(bound.intersection(names)))
        )

"""Checks mappings, transformations and lookups as the platform does, and readies them for the engine."""

import re
from typing import Any

import msgspec

from celigo_nb.errors import DocumentError, Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.lookups import is_live, listed_lookups, live_lookup_names, lookups_of
from celigo_nb.flows.documents.operations import operation_of
from celigo_nb.flows.documents.step_kinds import ignores_file_settings
from celigo_nb.flows.plan.mapper_model import Mapper, Merge, NamedLookup, Version1, Version2
from celigo_nb.flows.plan.mappers.lookups import named_lookups
from celigo_nb.flows.plan.mappers.response_paths import note_lookup_rows
from celigo_nb.flows.plan.mappers.stored import chosen, no_destination, texts_in
from celigo_nb.flows.plan.mappers.version1 import Rule, ShapePlanner
from celigo_nb.flows.plan.mappers.version2 import RowPlanner
from celigo_nb.flows.plan.paths import EVERY
from celigo_nb.flows.plan.scope import FlowScope

_OWN_LOOKUPS_OR_NONE = ("transform", "responseTransform", "mockOutput", "mockResponse", "sampleData")
_REQUEST_PART = re.compile(r"(?:^\$\.|\{\{(?:[^}]*[\s(])?\{?)(headers|queryParams)[.\[]")


class _Adaptor(model.Model):
    type: str | None = None
    mapping: model.Document | None = None


class _Step(model.Model):
    adaptor_type: str | None = None
    input_context: str | None = None
    mappings: list[model.Document] | None = None
    mapping: model.Document | None = None
    netsuite_da: _Adaptor | None = msgspec.field(default=None, name="netsuite_da")
    file: _Adaptor | None = None
    http: _Adaptor | None = None
    """Here to be checked: `ignores_file_settings` reads its type."""


class _Transformation(model.Model):
    mode: str | None = None
    input_context: str | None = None
    mappings: list[model.Document] | None = None


def plan_step_mapper(scope: FlowScope, step: model.Document, place: Place) -> Mapper | None:
    """The mapping of an import or a lookup, if it has one."""
    stored = model.typed(_Step, step, place)
    live = live_lookup_names(step, place)
    if stored.mappings:
        rows = RowPlanner(scope, live, _writes_a_table(stored, step)).rows(stored.mappings, place.at("mappings"))
        return Version2(rows=rows, envelope=_is_envelope(stored.input_context, place))
    homes = [
        (stored.netsuite_da and stored.netsuite_da.mapping, place.at("netsuite_da", "mapping"), True),
        (stored.mapping, place.at("mapping"), stored.adaptor_type == "NetSuiteDistributedImport"),
    ]
    for mapping, where, netsuite in homes:
        planner = ShapePlanner(scope, lookups_of(step, place), netsuite=netsuite)
        fields, lines = planner.fields_and_lists(mapping, where)
        if fields or lines:
            return Version1(shape=planner.shape([*fields, *lines]), unsupported=_unsupported(scope, step, fields))
    return None


def _unsupported(scope: FlowScope, step: model.Document, fields: list[Rule]) -> str | None:
    """NetSuite refuses `record_updated` on a body row of an `add`. On a sublist row it lets it pass."""
    operation = operation_of(step)
    for row in (rule.row for rule in fields if EVERY not in rule.target):
        if operation and operation.name == "add" and row.conditional and row.conditional.when == "record_updated":
            scope.note("condition-unsupported", row=row.generate or "")
            return row.conditional.when
    return None


def _writes_a_table(stored: _Step, step: model.Document) -> bool:
    is_table_file = bool(stored.file and stored.file.type in ("csv", "xlsx")) and not ignores_file_settings(step)
    return is_table_file or stored.adaptor_type in ("RDBMSImport", "JDBCImport")


def _is_envelope(input_context: str | None, owner: Place) -> bool:
    return chosen(input_context, ("record", "envelope"), owner.at("inputContext")) == "envelope"


def plan_transformation(scope: FlowScope, stored: model.Expression, place: Place) -> Mapper:
    """The rules of a `transform` or a `responseTransform`."""
    if not isinstance(stored, model.Logic):
        place = place.at("expression")
    implied = "2" if (stored.rules_two_dot_zero or {}).get("mappings") else "1"
    if chosen(str(stored.version or implied), ("1", "2"), place.at("version")) == "2":
        return _transformation_2(scope, stored.rules_two_dot_zero or {}, place.at("rulesTwoDotZero"))
    planner, rules = ShapePlanner(scope), []
    for number, group in enumerate(stored.rules or []):
        if not isinstance(group, list | None):
            reason = "Version 1 rules are a list within a list: [[{extract, generate}, ...]]."
            raise DocumentError(reason, place.at("rules", number))
        rules += planner.rules(group or [], place.at("rules", number))
    if not rules:
        return Version2(rows=[], modifies=True)
    return Version1(shape=planner.shape(rules), lookups=named_lookups(scope, [], stored.rules))


def _transformation_2(scope: FlowScope, document: model.Document, place: Place) -> Mapper:
    stored = model.typed(_Transformation, document, place)
    lookups = listed_lookups(document, place).values()
    for lookup, where in lookups:
        if is_live(lookup):
            raise DocumentError("A transformation's lookup needs a map or a _lookupCacheId.", where)
    envelope = _is_envelope(stored.input_context, place)
    for _, text in texts_in(stored.mappings):
        if (envelope or "{{" in text) and (part := _REQUEST_PART.search(text)):
            scope.not_simulated(f"`{part[1]}` in a transformation", "it held nothing")
    return Version2(
        rows=RowPlanner(scope).rows(stored.mappings or [], place.at("mappings")),
        lookups=named_lookups(scope, lookups, stored.mappings),
        transforms=True,
        modifies=chosen(stored.mode, ("create", "modify"), place.at("mode")) == "modify" or not stored.mappings,
        envelope=envelope,
    )


def plan_merge(scope: FlowScope, mapping: model.Document, place: Place, *, of_lookup: bool) -> Merge | None:
    """A response mapping, if it has any rules."""
    planner = ShapePlanner(scope)
    fields, lines = planner.fields_and_lists(_as_saved(scope, mapping), place)
    if not fields and not lines:
        return None
    if of_lookup:
        note_lookup_rows(scope, [*fields, *lines])
    # A wildcard outside a list is ignored.
    rules = [_merge_rule(rule) for rule in fields if rule.is_template or EVERY not in rule.path]
    rules += map(_merge_rule, lines)
    return Merge(shape=planner.shape(rules), aliases=named_lookups(scope, [], mapping))


def _merge_rule(rule: Rule) -> Rule:
    if not rule.row.extract and not rule.row.is_hard_coded:
        raise DocumentError("A response mapping row needs an extract and a generate.", rule.place)
    # Every row of a grouped record is written to in any case, so `*.f` means `f`.
    target = rule.target[1:] if rule.target[0] is EVERY else rule.target
    if not target or target[0] is EVERY:
        raise no_destination(rule.place)
    return rule._replace(target=(str(target[0]), *target[1:]))


def _as_saved(scope: FlowScope, mapping: model.Document) -> dict[str, Any]:
    """The platform takes rules that are wrapped in `{type: [...]}`, and stores none of them."""
    wrapped = [key for key in ("fields", "lists") if isinstance(mapping.get(key), dict) and "type" in mapping[key]]
    for key in wrapped:
        scope.misplaced(f"responseMapping.{key}", "key `type`", "as a plain list, without `type`")
    return {key: value for key, value in mapping.items() if key not in wrapped}


def plan_lookups(scope: FlowScope, step: model.Document, place: Place) -> list[NamedLookup]:
    """The lookups that a step's mappings and templates can name."""
    kept = lookups_of(step, place)
    for name in listed_lookups(step, place).keys() - kept.keys():
        scope.misplaced(f'Lookup "{name}"', "top level of an HTTP import", "under http.lookups")
    readers = {key: value for key, value in step.items() if key not in _OWN_LOOKUPS_OR_NONE}
    lookups = named_lookups(scope, kept.values(), readers)
    # Downloads often keep lookups that are no longer used.
    if step["_id"] in scope.store.typed_in:
        mentions = [text for key, text in texts_in(step) if key != "name"]
        for name in (name for name in kept if not any(name in text for text in mentions)):
            advice = f"Give a mapping row lookupName: {name}, or remove the lookup."
            scope.note("setting-unused", field=f'The lookup "{name}"', reason="while nothing names it", advice=advice)
    return lookups

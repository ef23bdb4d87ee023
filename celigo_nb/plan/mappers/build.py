"""Checks mappings, transformations and lookups as the platform does, and readies them for the engine."""

from celigo_nb.documents import model
from celigo_nb.documents.lookups import is_live, lookups_of
from celigo_nb.errors import DocumentError, NotSimulatedError, Place
from celigo_nb.plan.mappers.model import Mapper, Merge, NamedLookup
from celigo_nb.plan.mappers.version2 import plan_mappings, plan_response_mapping
from celigo_nb.plan.scope import FlowScope


def plan_step_mapper(scope: FlowScope, step: model.Document, place: Place) -> Mapper | None:
    """The mapping of an import or a lookup, if it has one."""
    if step.get("mappings"):
        return Mapper(rows=plan_mappings(step["mappings"], place.at("mappings")))
    if any((step.get("mapping") or (step.get("netsuite_da") or {}).get("mapping") or {}).values()):
        raise NotSimulatedError("Mapper 1.0 is not simulated.", place)
    return None


def plan_transformation(scope: FlowScope, stored: model.Expression, place: Place) -> Mapper:
    """The rules of a `transform` or a `responseTransform`."""
    raise NotSimulatedError("Transformation rules are not simulated.", place)


def plan_merge(scope: FlowScope, mapping: model.Document, place: Place) -> Merge | None:
    """A response mapping, if it has any rules."""
    for number, row in enumerate(model.typed(model.ResponseMapping, mapping, place).fields or []):
        if row and mapping["fields"][number] and (row.extract is None or not row.generate):
            raise DocumentError("A response mapping row needs an extract and a generate.", place.at("fields", number))
    fields = plan_response_mapping(mapping, place)
    return Merge(fields=fields) if fields else None


def plan_lookups(scope: FlowScope, step: model.Document, place: Place) -> list[NamedLookup]:
    """The lookups that a step's mappings and templates can name."""
    return [NamedLookup(name=name, live=is_live(lookup)) for name, (lookup, _) in lookups_of(step, place).items()]

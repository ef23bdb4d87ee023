"""Plans the stages in which a NetSuite or Salesforce import finds out whether a record exists, and acts on that."""

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.operations import NETSUITE, ImportOperation, operation_of, uses_suite_app_2
from celigo_nb.flows.plan.mappers.criteria import plan_criteria
from celigo_nb.flows.plan.mappers.stored import texts_in
from celigo_nb.flows.plan.mappers.version1 import plan_extract
from celigo_nb.flows.plan.model import ApplyOperation, FindExisting, Stage, Upsert
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.nesting import value_at


class _Search(model.Model):
    search_field: str | None = None
    operator: str | None = None
    extract: str | None = None


def existence_stages(scope: FlowScope, document: model.Document, place: Place) -> list[Stage]:
    """The stages between `preMap` and the mapping. There are none if the operation makes no search."""
    if (operation := operation_of(document)) is None:
        return []
    application, settings = operation.application, operation.settings
    if operation.name not in application.operations:
        reason = (
            f'"{operation.name}" is no {application.name} operation. {suggest(operation.name, application.operations)}'
        )
        raise DocumentError(reason, place.at(application.key, "operation"))
    for flag, action in (("ignoreExisting", operation.if_found), ("ignoreMissing", operation.if_missing)):
        if document.get(flag) and action != "skip" and (operation.has_search or operation.name == "upsert"):
            scope.note("ignore-unused", field=flag, operation=operation.name)
    place = place.at(application.key, application.search)
    stored = settings.get(application.search) or {}
    search = model.typed(_Search, stored, place)
    if operation.name == "upsert":
        return [_upsert(scope, document, search, place)]
    if not operation.needs_search:
        # The platform's editor leaves a search behind when the operation changes, so a download's is no mistake.
        if operation.has_search and document["_id"] in scope.store.typed_in:
            reason, advice = f'when the operation is "{operation.name}"', "Use addupdate, or set ignoreExisting."
            scope.note("setting-unused", field=application.search, reason=reason, advice=advice)
        return []
    if not operation.has_search:
        if operation.if_found != "skip":
            taken = "existing" if operation.name == "update" else "new"
            scope.note("search-missing", operation=operation.name, field=application.search, taken=taken)
        return []
    return [_find(operation, document, search, place), ApplyOperation(name="operation", error_source="application")]


def _find(operation: ImportOperation, document: model.Document, search: _Search, place: Place) -> FindExisting:
    application = operation.application
    criteria = plan_criteria(operation.settings[application.search], place)
    return FindExisting(
        name=application.search,
        error_source="application",
        lookup=operation.search_name,
        record_type=str(operation.settings.get(application.type_field) or "record"),
        id_field=application.id_field,
        criteria=criteria,
        search_field=search.search_field or "",
        operator=search.operator or "is",
        key=None if criteria else plan_extract(search.extract or search.search_field or "", place),
        in_netsuite=application is NETSUITE,
        searches_blanks=uses_suite_app_2(document),
        if_found=operation.if_found,
        if_missing=operation.if_missing,
    )


def _upsert(scope: FlowScope, document: model.Document, search: _Search, place: Place) -> Upsert:
    field = value_at(document, "salesforce", "upsert", "externalIdField")
    if not search.extract or not field:
        raise DocumentError("An upsert needs idLookup.extract and upsert.externalIdField.", place)
    mappings = [document.get("mapping"), document.get("mappings")]
    if any(key == "when" and text in ("record_created", "record_updated") for key, text in texts_in(mappings)):
        scope.not_simulated("Whether an upsert creates or updates", "conditional rows took every record as new")
    key = plan_extract(search.extract, place)
    return Upsert(name="upsert", error_source="application", field=str(field), extract=search.extract, key=key)

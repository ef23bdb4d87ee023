"""How an import tells whether the destination already holds a record."""

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.lookups import lookups_of
from celigo_nb.flows.plan.model import Existence, Skip
from celigo_nb.flows.plan.scope import FlowScope

_ADAPTORS = ("http", "rest", "rdbms", "jdbc", "mongodb", "dynamodb", "wrapper", "salesforce", "netsuite_da")


class _Adaptor(model.Model):
    ignore_extract: str | None = None
    ignore_lookup_name: str | None = None
    existing_extract: str | None = None
    existing_lookup_name: str | None = None
    update_extract: str | None = None
    update_lookup_name: str | None = None
    operation: str | None = None


def plan_existence(scope: FlowScope, document: model.Document, place: Place) -> tuple[Existence, Skip]:
    """The test, and which records it has the import skip."""
    step = model.typed(model.Import, document, place)
    skip: Skip = "existing" if step.ignore_existing else "missing" if step.ignore_missing else None
    updates_only = False
    for key in _ADAPTORS:
        adaptor = model.typed(_Adaptor, document.get(key) or {}, place.at(key))
        updates_only |= adaptor.operation == "update"
        tests = [
            *([(adaptor.ignore_extract, adaptor.ignore_lookup_name)] if skip else []),
            (adaptor.existing_extract, adaptor.existing_lookup_name),
            (adaptor.update_extract, adaptor.update_lookup_name),
        ]
        for extract, lookup in tests:
            if extract:
                return Existence(path=keys_of(extract.removeprefix("$"))), skip
            if lookup and lookup not in (names := lookups_of(document, place)):
                reason = f"Unable to find lookup in mapping configs - {lookup}. {suggest(lookup, names)}"
                raise DocumentError(reason, place.at(key))
            if lookup:
                return Existence(lookup=lookup), skip
    if skip:
        feature = f"ignore{skip.capitalize()} without an ignoreExtract or ignoreLookupName"
        scope.note("not-simulated", feature=feature, effect="no record was ignored")
    return Existence(otherwise=updates_only), None

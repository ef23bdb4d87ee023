"""What a NetSuite or Salesforce import does with a record, and the search by which it finds an existing one."""

from typing import Literal, NamedTuple

from celigo_nb.flows.documents.model import Document
from celigo_nb.nesting import value_at

Action = Literal["create", "update", "delete", "skip", "fail"]


class Application(NamedTuple):
    name: str
    key: str
    """The import's field that holds its settings."""
    search: str
    """The field, among those, that holds the existence search."""
    type_field: str
    id_field: str
    operations: tuple[str, ...]


NETSUITE = Application(
    "NetSuite",
    "netsuite_da",
    "internalIdLookup",
    "recordType",
    "internalid",
    ("add", "update", "addupdate", "delete", "attach", "detach"),
)
SALESFORCE = Application(
    "Salesforce",
    "salesforce",
    "idLookup",
    "sObjectType",
    "Id",
    ("insert", "update", "addupdate", "delete", "upsert", "upsertpicklistvalues"),
)
EXISTENCE_SEARCHES = tuple(f".{each.search}" for each in (NETSUITE, SALESFORCE))
"""These searches have no name. Among a step's lookups they go by these, and they are bound with the step's before."""


class ImportOperation(NamedTuple):
    application: Application
    name: str
    settings: Document
    if_found: Action
    if_missing: Action

    @property
    def needs_search(self) -> bool:
        return self.if_found != self.if_missing

    @property
    def has_search(self) -> bool:
        fields = ("expression", "searchField") if self.application is NETSUITE else ("whereClause",)
        return any(value_at(self.settings, self.application.search, field) for field in fields)

    @property
    def searches(self) -> bool:
        return self.needs_search and self.has_search

    @property
    def search_name(self) -> str:
        return f".{self.application.search}"


def operation_of(step: Document) -> ImportOperation | None:
    """None for any other step, which can still have an empty stub of these applications' settings."""
    for application in (NETSUITE, SALESFORCE):
        name = value_at(step, application.key, "operation")
        is_own = str(step.get("adaptorType") or application.name).startswith(application.name)
        if is_own and name and isinstance(name, str):
            settings = step[application.key]
            return ImportOperation(application, name.lower(), settings, *_actions(name.lower(), step, settings))
    return None


def _actions(operation: str, step: Document, settings: Document) -> tuple[Action, Action]:
    """What becomes of a record that is found, and of one that is not."""
    missing: Action = "skip" if step.get("ignoreMissing") else "fail"
    match operation:
        case "add" | "insert" if step.get("ignoreExisting"):
            return "skip", "create"
        case "addupdate":
            return "update", "create"
        case "update":
            return "update", "create" if settings.get("retryUpdateAsAdd") and missing == "fail" else missing
        case "delete":
            return "delete", missing
    return "create", "create"


def uses_suite_app_2(step: Document) -> bool:
    version = value_at(step, NETSUITE.key, "restletVersion")
    return str(version).lower() == "suiteapp2.0" if version else bool(value_at(step, NETSUITE.key, "useSS2Restlets"))


def binding_name(step: str, lookup: str) -> str:
    """The name that one of a step's live lookups is bound by. `step` is the step's name or id."""
    return step + lookup if lookup in EXISTENCE_SEARCHES else lookup

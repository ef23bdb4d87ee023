"""Virtual exports and imports: a script hands them over unsaved, and their connection's binding answers them."""

from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, checked, name_of
from celigo_nb.flows.plan.exports import DEFAULT_PAGE_SIZE
from celigo_nb.flows.plan.model import virtual_import_key
from celigo_nb.nesting import value_at
from celigo_nb.workspace.integrator.resources import reached

CALLS = ("exports.runVirtual", "exports.runVirtualWithPaging", "imports.runVirtual")


def virtual_step(store: Store, flow: Document | None, call: str, options: dict[str, Any]) -> Document:
    """The call's document, under its connection's name and the id that the connection's binding goes by."""
    family = call.partition(".")[0]
    kind = family.removesuffix("s")
    if not isinstance(connection_id := value_at(options, kind, "_connectionId"), str) or not connection_id:
        raise CeligoError(f"{call}() takes {{ {kind} }}: a document with a _connectionId.")
    connection = reached(store, flow, "connections", connection_id)
    step_id = connection_id if family == "exports" else virtual_import_key(connection_id)
    return checked({family: [options[kind] | {"_id": step_id, "name": name_of(connection)}]})[family][0]


def page_number(options: dict[str, Any]) -> int:
    """Which page a call of `runVirtualWithPaging` asks for, from 0."""
    number = value_at(options, "pagedExportState", "nextPage") or 0
    if type(number) is not int or number < 0:
        raise CeligoError("pagedExportState must be the one that the call before gave.")
    return number


def page_of(result: dict[str, list[Any]], export: Document, number: int) -> dict[str, Any]:
    """One page of an export's whole result."""
    size = max(int(export.get("pageSize") or 0), 0) or DEFAULT_PAGE_SIZE
    start, end = number * size, (number + 1) * size
    state = {"done": end >= len(result["data"]), "nextPage": number + 1}
    return {key: values[start:end] for key, values in result.items()} | {"pagedExportState": state}

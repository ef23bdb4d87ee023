"""The smallest flow that puts one function at one hook point, or one mapping or template in an import."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.settings import by_scope
from celigo_nb.flows.documents.store import stable_id
from celigo_nb.flows.hook_points import HookPoint

STEP = "step"
SCRIPT = "hook"


def _document(family: str, name: str, **fields: Any) -> Document:
    return {"_id": stable_id(SCRIPT, family, name), "name": name, **fields}


def script_holding(code: str) -> Document:
    return _document("scripts", SCRIPT, content=code)


def hook_flow(
    point: HookPoint,
    script: Document,
    function: str,
    *,
    settings: Mapping[str, Any] | None,
    page_size: int | None,
    branches: int | Sequence[str],
    all_matching: bool,
    mappings: Mapping[str, Any] | None,
) -> dict[str, list[Document]]:
    """The documents of a flow that calls `function` at one hook point. The options are `Workspace.run_hook`'s."""
    if mappings is not None and not isinstance(mappings, Mapping):
        raise CeligoError(f'mappings is a dict such as {{"externalId": "$.id"}}, not {mappings!r}.')
    branches = [f"Branch {number}" for number in range(branches)] if isinstance(branches, int) else branches
    ref = {"_scriptId": script["_id"], "function": function}
    documents, step, flow = _surroundings(point.name, settings)
    source = step("exports", STEP if point.owner == "export" else "source") | {"pageSize": page_size}
    names = {"export": ["destination"], "lookup": ["destination"], "router": branches}.get(point.owner, [STEP])
    rows = [
        {"generate": name, "dataType": "string", "status": "Active"}
        | (row if isinstance(row, dict) else {"extract": row})
        for name, row in (mappings or {}).items()
    ]
    imports = [step("imports", name) | ({"mappings": rows} if rows else {}) for name in names]
    if point.name == "postAggregate":
        imports[0]["file"] = {"type": "json"}
    entries: list[Document] = [{"type": "import", "_importId": each["_id"]} for each in imports]
    flow["pageGenerators"] = [{"_exportId": source["_id"]}]

    exports = [source]

    if point.owner == "lookup":
        logic = {"type": "script", "script": ref}
        exports.append(step("exports", STEP) | {"isLookup": True, "inputFilter": logic})
        merge = {"fields": [{"extract": "data[0].found", "generate": "lookedUp"}]}
        flow["pageProcessors"] = [
            {"type": "export", "_exportId": exports[1]["_id"], "responseMapping": merge},
            *entries,
        ]
    elif point.owner == "router":
        flow["routers"] = [
            {
                "id": STEP,
                "routeRecordsTo": "all_matching_branches" if all_matching else "first_matching_branch",
                "routeRecordsUsing": "script",
                "script": ref,
                "branches": [{"name": n, "pageProcessors": [each]} for n, each in zip(names, entries, strict=True)],
            }
        ]
    elif point.in_flow:
        flow["pageProcessors"] = entries
        owner = {"export": source, "import": imports[0], "page processor": entries[0]}[point.owner]
        if point.name in ("transform", "filter"):
            owner[point.name] = {"type": "script", "script": ref}
        else:
            owner["hooks"] = {point.name: ref}
    return documents | {"exports": exports, "imports": imports, "scripts": [script]}


def import_flow(name: str, fields: Document, settings: Mapping[str, Any] | None) -> dict[str, list[Document]]:
    """The documents of a flow that sends each record to one import, which has these fields."""
    documents, step, flow = _surroundings(name, settings)
    source, destination = step("exports", "source"), step("imports", STEP) | fields
    flow["pageGenerators"] = [{"_exportId": source["_id"]}]
    flow["pageProcessors"] = [{"type": "import", "_importId": destination["_id"]}]
    return documents | {"exports": [source], "imports": [destination]}


def _surroundings(
    flow_name: str, settings: Mapping[str, Any] | None
) -> tuple[dict[str, list[Document]], Callable[[str, str], Document], Document]:
    """The documents that hold each scope's settings, a function that makes a step, and the flow, as yet empty."""
    if settings is not None and not isinstance(settings, Mapping):
        raise CeligoError(f'settings is a dict such as {{"flow": {{"region": "EU"}}}}, not {settings!r}.')
    scopes = by_scope(settings or {})
    integration = _document("integrations", "integration", settings=scopes.get("integration"))
    grouping = _document("flowgroupings", "flow group", settings=scopes.get("flowGrouping"))
    integration["flowGroupings"] = [grouping]
    client = _document("iclients", "iClient", settings=scopes.get("iClient"))
    connection = _document("connections", "connection", _iClientId=client["_id"], settings=scopes.get("connection"))
    flow = _document("flows", flow_name, _integrationId=integration["_id"], settings=scopes.get("flow"))
    flow["_flowGroupingId"] = grouping["_id"]

    def step(family: str, name: str) -> Document:
        return _document(family, name, _connectionId=connection["_id"], settings=scopes.get(family[:-1]))

    documents = {"flows": [flow], "integrations": [integration], "connections": [connection], "iclients": [client]}
    return documents, step, flow

"""What arrives from outside a flow: a request to a script-mode API, and an AS2 or VAN message."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qs

from celigo_nb.data.bindings import Bindings
from celigo_nb.data.encode import Encoder
from celigo_nb.errors import CeligoError, DataError, DocumentError, NotSimulatedError, Place
from celigo_nb.flows.documents import hook_flow, model
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.plan import single
from celigo_nb.flows.plan.model import Plan
from celigo_nb.nesting import MAX_DEPTH
from celigo_nb.workspace.integrator.api import ScriptApi, first_error
from celigo_nb.workspace.run_state import RunState

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_FORM = "application/x-www-form-urlencoded"


def bound_by_name(store: Store, data: Any, responses: Any) -> dict[str, Any]:
    if data is not None and not isinstance(data, Mapping):
        raise DataError('There is no flow here, so data names each export, as in {"shop": orders}.')
    return Bindings(single.NO_FLOW, store, data, responses).values


def try_handler(
    api: ScriptApi, point: str, ref: model.Document, data: Any, key: str | None, prepare: Callable[[Plan], None]
) -> RunState:
    """Calls the function once for each record. `prepare` changes the plan before it runs."""
    plan = single.handler_plan(point, hook_flow.STEP, ref, api.live_store.store, api.pool, Place(single.CALLER, point))
    plan.key_field = None if key is None else str(key)
    prepare(plan)
    return api.run_alone(plan, data, manages_documents=point == "handleRequest")


def _fields(given: Any, name: str) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise DataError(f"{name} is a dict, not {type(given).__name__}.")
    return {
        str(key): [str(one) for one in each] if isinstance(each, list) else str(each)
        for key, each in (given or {}).items()
    }


def _text(body: str | bytes) -> str:
    return body.decode(errors="replace") if isinstance(body, bytes) else body


def _request_options(method: str, headers: Any, query: Any, body: Any) -> dict[str, Any]:
    if str(method).upper() not in _METHODS:
        raise DataError(f"The method is one of {', '.join(_METHODS)}, not {method!r}.")
    sent = {key.lower(): each for key, each in _fields(headers, "headers").items() if key.lower() != "authorization"}
    is_text = body is None or isinstance(body, str | bytes)
    raw = _text(body or "") if is_text else Encoder().encode(body, "The request's body").decode()
    options = {"method": method.upper(), "headers": sent, "queryString": _fields(query, "query"), "rawBody": raw}
    if is_text and _FORM in sent.get("content-type", ""):
        form = parse_qs(raw, keep_blank_values=True)
        return options | {"body": {key: each[0] if len(each) == 1 else each for key, each in form.items()}}
    try:
        return options | {"body": json.loads(raw, parse_constant=int)}
    except RecursionError:
        raise DataError(f"The request's body is nested more than {MAX_DEPTH} deep.") from None
    except ValueError:
        return options


def _handled(api: ScriptApi, point: str, family: str, owner: model.Document, ref: Any, options: Any) -> RunState:
    plan = single.handler_plan(point, name_of(owner), ref, api.live_store.store, api.pool, place_of(family, owner))
    return api.run_alone(plan, [options], manages_documents=point == "handleRequest")


def request(
    api: ScriptApi, name: str, method: str, headers: Any, query: Any, body: Any
) -> tuple[int, dict[str, Any], Any, RunState]:
    """Gives the status, headers and body of the reply, and the run that made it."""
    document = api.live_store.store.find("apis", name)
    if document.get("type") not in (None, "script"):
        raise NotSimulatedError('Only an API of type "script" is simulated.', place_of("apis", document))
    options = _request_options(method, headers, query, body)
    run = _handled(api, "handleRequest", "apis", document, document.get("script") or document, options)
    if error := first_error(run):
        status = 501 if error.code == "invalid_extension_response" else 422
        return status, {}, {"errors": [{"code": error.code, "message": error.message}]}, run
    (returned,) = run.output()
    return returned["statusCode"], returned.get("headers") or {}, returned["body"], run


def deliver(
    api: ScriptApi,
    name: str,
    message: str | bytes,
    headers: tuple[Any, Any],
    start: Callable[[model.Document, str, Path | None], RunState],
) -> RunState:
    """`start` runs one source of a flow: on a file, or else on what is bound to it."""
    store = api.live_store.store
    connection = store.find("connections", name)
    holders = (each for kind in ("as2", "van") if isinstance(each := connection.get(kind), dict))
    if not (ref := next(filter(None, (each.get("contentBasedFlowRouter") for each in holders)), None)):
        raise DocumentError("It has no contentBasedFlowRouter under as2 or van.", place_of("connections", connection))
    if not isinstance(message, str | bytes):
        raise DataError(f"A message is text or bytes, not {type(message).__name__}.")
    options = {
        "httpHeaders": _fields(headers[0], "http_headers"),
        "mimeHeaders": _fields(headers[1], "mime_headers"),
        "rawMessageBody": _text(message),
    }
    routing = _handled(api, "contentBasedFlowRouter", "connections", connection, ref, options)
    if error := first_error(routing):
        raise CeligoError(
            f"The message was not routed: {error.message}" + f" ({error.location})" * bool(error.location)
        )
    flow, export = _chosen(store, connection, routing.output()[0])
    if export["_id"] in api.bound:
        return start(flow, export["_id"], None)
    kind = (export.get("file") or {}).get("type")
    if kind not in ("csv", "json", "xml", "xlsx"):
        reason = "The message was routed here, and only a file.type of csv, json, xml or xlsx is parsed."
        raise NotSimulatedError(f"{reason} Give its records in data.", place_of("exports", export))
    with TemporaryDirectory() as folder:
        path = Path(folder, f"message.{kind}")
        path.write_bytes(message if isinstance(message, bytes) else message.encode(errors="replace"))
        return start(flow, export["_id"], path)


def _chosen(store: Store, connection: model.Document, choice: Any) -> tuple[model.Document, model.Document]:
    flow = store.get("flows", choice["_flowId"])
    plain, store = resolved(flow or {}, store)
    export = store.get("exports", choice["_exportId"])
    if flow is None:
        reason = f"there is no flow with _id {choice['_flowId']}"
    elif export is None or export["_id"] not in step_ids(plain).sources:
        reason = f'the flow "{name_of(flow)}" has no source with _id {choice["_exportId"]}'
    elif export.get("_connectionId") not in (None, connection["_id"]):
        reason = f'"{name_of(export)}" listens on another connection'
    elif flow.get("disabled"):
        reason = f'the flow "{name_of(flow)}" is disabled'
    else:
        return flow, export
    raise CeligoError(f"The message was not routed: {reason}.")

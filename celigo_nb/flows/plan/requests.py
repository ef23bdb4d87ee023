"""Plans the `request` stage: the templates of an HTTP, REST or database step."""

import json
import re
from typing import Any, Literal

import msgspec

from celigo_nb.errors import Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.lookups import listed_lookups
from celigo_nb.flows.plan.model import BodyPlace, Operation, Request, SourceRequest, StepKind
from celigo_nb.flows.plan.scope import FlowScope

_BODY_PLACES: dict[str, BodyPlace] = {"json": "json", "xml": "xml", "urlencoded": "form"}
_OPENS_AS_JSON = re.compile(r"\s*(\[|\{(?!\{))")
_NAMES_THE_RECORD = re.compile(r"\{\{(?:[^}]*[\s(])?\{?record\.")
Texts = str | list[str | None] | None
"""An import has one entry for each type of request, and an export a single value."""


class _Header(model.Model):
    name: str | None = None
    value: str | int | float | bool | None = None


class _Http(model.Model):
    method: Texts = None
    relative_uri: Texts = msgspec.field(default=None, name="relativeURI")
    request_type: Texts = None
    body: Any = None
    post_body: Any = None
    headers: list[_Header] | None = None
    batch_size: int | None = None
    request_media_type: str | None = None
    media_type: str | None = None
    send_post_mapped_data: bool | None = None
    form_type: str | None = None


class _Database(model.Model):
    query: Texts = None
    query_type: Texts = None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _entry(value: Any, number: int) -> Any:
    """Lists are aligned by request type, and a missing entry is nothing."""
    return next(iter(_listed(value)[number:]), None)


def http_key(document: model.Document) -> str:
    """The field that holds a step's request: `http`, or the legacy adaptor's `rest`."""
    is_rest = str(document.get("adaptorType")).startswith("REST") or not document.get("http")
    return "rest" if is_rest and document.get("rest") else "http"


def _http_of(document: model.Document, place: Place) -> _Http:
    key = http_key(document)
    return model.typed(_Http, document.get(key) or {}, place.at(key))


def request_stage(scope: FlowScope, document: model.Document, kind: StepKind, place: Place) -> list[Request]:
    stage = SourceRequest if kind == "source" else Request
    request = stage(name="request", error_source="resource", operations=[])
    _add_http(scope, request, document, kind, place)
    for key in ("rdbms", "jdbc"):
        if not request.operations:
            _add_sql(request, model.typed(_Database, document.get(key) or {}, place.at(key)))
    return [request] if request.operations else []


def _add_http(scope: FlowScope, request: Request, document: model.Document, kind: StepKind, place: Place) -> None:
    http = _http_of(document, place)
    connection = scope.store.get("connections", document.get("_connectionId")) or {}
    media = http.request_media_type or _http_of(connection, place.at("_connectionId")).media_type
    request.body_place = _BODY_PLACES.get(media or "json", "text")
    request.headers = [(each.name, _as_text(each.value) or "") for each in http.headers or [] if each.name]
    request.batch_size = max(http.batch_size or 1, 1) if kind == "import" else 1
    request.sends_mapped = http.send_post_mapped_data is not False
    has_record = kind == "import" or (kind == "lookup" and bool(document.get("mappings")))
    for number in range(max(len(_listed(http.method)), len(_listed(http.relative_uri)))):
        method, uri = _entry(http.method, number), _entry(http.relative_uri, number)
        if not method and not uri:
            continue
        method = (method or ("POST" if kind == "import" else "GET")).upper()
        request_type = _entry(http.request_type, number)
        body = _as_text(_entry(http.body or http.post_body, number))
        sends_record = has_record and not body and method not in ("GET", "DELETE")
        if sends_record and request.body_place not in ("json", "form"):
            scope.not_simulated(f"A {media} body without a template", "it is shown as JSON")
        updates = request_type.upper() == "UPDATE" if request_type else method != "POST"
        operation = Operation(updates=updates, method=method, uri=uri or "", body=body, sends_record=sends_record)
        operation.position = number
        operation.parsed_as = _parsed_as(body, http, media) if body and method != "GET" else None
        request.operations.append(operation)
    for name, (lookup, _) in listed_lookups(document.get(http_key(document)) or {}, place).items():
        if _NAMES_THE_RECORD.search(_as_text(lookup.get("body") or lookup.get("postBody")) or ""):
            scope.note("lookup-body-reads-record", lookup=name)


def _parsed_as(body: str, http: _Http, media: str | None) -> Literal["json", "graphql"] | None:
    if http.form_type in ("graph_ql", "assistant_graphql"):
        return "graphql"
    # The media type may be on a connection that the workspace lacks.
    return "json" if media == "json" or (not media and _OPENS_AS_JSON.match(body)) else None


def _as_text(value: Any) -> str | None:
    return value or None if value is None or isinstance(value, str) else json.dumps(value)


def _add_sql(request: Request, database: _Database) -> None:
    types = [str(each) for each in _listed(database.query_type)]
    queries = [query or "" for query in _listed(database.query)]
    if any(each.lower().replace(" ", "_") in ("bulk_insert", "bulk_load") for each in types):
        return
    if len(types) > 1 and len(types) == len(queries):
        pairs = zip(types, queries, strict=True)
        request.operations = [Operation(updates=each == "UPDATE", sql=query) for each, query in pairs]
    elif any(queries):
        request.operations = [Operation(sql="\n".join(queries))]
        request.once = "first_page" in types
        request.batch_size = 0 if request.once or "per_page" in types else 1

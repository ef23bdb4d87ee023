"""Plans the rules by which an HTTP or REST step reads the body of a response."""

import json
from typing import Any

from celigo_nb.errors import Place
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.plan.model import BodyPath, ResponseRules
from celigo_nb.flows.plan.requests import Texts, http_key
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.nesting import value_at

_Value = str | bool | int | float | None
_Values = list[list[_Value] | _Value] | _Value
"""An import has a list for each type of request, and an export one list."""


class _Stored(model.Model):
    fail_path: Texts = None
    fail_values: _Values = None
    success_path: Texts = None
    success_values: _Values = None
    resource_path: Texts = None
    resource_id_path: Texts = None
    response_id_path: Texts = None
    """The legacy REST adaptor's name for `resourceIdPath`."""
    error_path: Texts = None


def response_rules(scope: FlowScope, document: model.Document, operation: int, place: Place) -> ResponseRules | None:
    """The rules for the step's request at this position, if it has any."""
    if http_key(document) == "rest":
        stored = model.typed(_Stored, document["rest"], place.at("rest"))
    else:
        stored = model.typed(_Stored, value_at(document, "http", "response") or {}, place.at("http", "response"))

    def path(name: str, texts: Texts, values: _Values = None) -> BodyPath | None:
        text = _own(texts, operation)
        if not text and _texts(values, operation):
            advice = f"Set {name} to the field that holds those values."
            scope.note("setting-unused", field=name.replace("Path", "Values"), reason=f"without {name}", advice=advice)
        if text and text.startswith("/"):
            scope.not_simulated(f"An XPath as {name}", "no response was read by it")
            return None
        return BodyPath(name=name, text=text, keys=keys_of(text), values=_texts(values, operation)) if text else None

    rules = ResponseRules(
        fail=path("failPath", stored.fail_path, stored.fail_values),
        success=path("successPath", stored.success_path, stored.success_values),
        resource=path("resourcePath", stored.resource_path),
        id=path("resourceIdPath", stored.resource_id_path) or path("responseIdPath", stored.response_id_path),
        error=path("errorPath", stored.error_path),
    )
    return rules if rules != ResponseRules() else None


def _own(value: Any, operation: int) -> Any:
    """A list has an entry for each request, and anything else holds for them all."""
    return next(iter(value[operation:]), None) if isinstance(value, list) else value


def _texts(values: _Values, operation: int) -> list[str]:
    if isinstance(values, list) and any(isinstance(each, list) for each in values):
        values = _own(values, operation)
    listed: list[Any] = values if isinstance(values, list) else [values]
    return [each if isinstance(each, str) else json.dumps(each) for each in listed if each not in (None, "")]

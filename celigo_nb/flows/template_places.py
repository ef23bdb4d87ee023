"""The places in an import where a template can be tried alone. Each escapes its values in its own way."""

from collections.abc import Callable
from typing import Any, NamedTuple


class TemplatePlace(NamedTuple):
    stage: str
    result: list[str]
    """The path of the rendered text in that stage's output."""
    caption: str
    fields: Callable[[str], dict[str, Any]]
    """Those of an import that has the template there."""


def _row(template: str) -> dict[str, Any]:
    return {"mappings": [{"generate": "result", "extract": template, "dataType": "string", "status": "Active"}]}


def _http(**fields: Any) -> dict[str, Any]:
    return {"http": {"method": ["POST"], "relativeURI": ["/"]} | fields}


def _body(media_type: str, caption: str) -> TemplatePlace:
    return TemplatePlace("request", ["body"], caption, lambda text: _http(body=[text], requestMediaType=media_type))


TEMPLATE_PLACES = {
    "mapping": TemplatePlace("mapping", ["result"], "in a mapping", _row),
    "json": _body("json", "as a JSON body"),
    "xml": _body("xml", "as an XML body"),
    "form": _body("urlencoded", "as a form's body"),
    "uri": TemplatePlace("request", ["uri"], "as a URI", lambda text: _http(relativeURI=[text])),
    "header": TemplatePlace(
        "request", ["headers", "result"], "as a header", lambda text: _http(headers=[{"name": "result", "value": text}])
    ),
    "sql": TemplatePlace("request", ["sql"], "as SQL", lambda text: {"rdbms": {"query": [text]}}),
}

"""Typed views of the fields that celigo-nb reads. The store keeps the documents themselves, whole."""

import json
import re
from typing import Any, TypeVar

import msgspec

from celigo_nb.errors import DocumentError, Place

Document = dict[str, Any]
Path = tuple[str | int, ...]
"""The keys that lead to a field of a document."""

MOCKS = ("mockOutput", "mockResponse", "sampleData", "sampleResponseData")
"""The fields of a step that hold saved data, which may be secret."""


def json_key(value: Any) -> str:
    """A text that is equal for equal JSON values. Python itself holds True equal to 1."""
    return json.dumps(value, sort_keys=True)


def same_json(first: Any, second: Any) -> bool:
    return first is second or json_key(first) == json_key(second)


class Model(msgspec.Struct, rename="camel", kw_only=True):
    """The base of the typed views. Every field allows null, which stored documents hold for "not set"."""


class ScriptRef(Model):
    script_id: str | None = msgspec.field(default=None, name="_scriptId")
    stack_id: str | None = msgspec.field(default=None, name="_stackId")
    function: str | None = None
    configuration: Any = None

    @property
    def wired(self) -> bool:
        return bool(self.script_id or self.stack_id)


class Expression(Model):
    version: str | int | None = None
    rules: list[Any] | None = None
    rules_two_dot_zero: Document | None = None


class Logic(Expression):
    """A filter or a transform: rules, or a script."""

    type: str | None = None
    expression: Expression | None = None
    script: ScriptRef | None = None

    @property
    def wired_script(self) -> ScriptRef | None:
        by_script = self.type == "script" or (self.type is None and not self.stored.rules)
        return self.script if by_script and self.script and self.script.wired else None

    @property
    def stored(self) -> Expression:
        """The rules that count. Older documents keep them at the top; where both are there, `expression` wins."""
        if self.type == "script":
            return Expression()
        expression = self.expression
        return expression if expression and (expression.rules, expression.rules_two_dot_zero) != (None, None) else self


Hooks = dict[str, Any]


class Resource(Model):
    id: str = msgspec.field(name="_id")
    name: str | None = None
    settings: Any = None


class Step(Resource):
    connection_id: str | None = msgspec.field(default=None, name="_connectionId")
    adaptor_type: str | None = None
    hooks: Hooks | None = None
    filter: Logic | list[Any] | None = None
    input_filter: Logic | list[Any] | None = None
    transform: Logic | None = None
    one_to_many: bool | None = None
    path_to_many: str | None = None
    trace_key_template: str | None = None
    data_uri_template: str | None = msgspec.field(default=None, name="dataURITemplate")
    mappings: list[Document] | None = None


class Export(Step):
    type: str | None = None
    is_lookup: bool | None = None
    page_size: int | None = None
    group_by_fields: list[str] | None = None
    skip_retries: Any = None
    mock_output: Any = None


class Import(Step):
    mapping: Document | None = None
    response_transform: Logic | None = None
    ignore_existing: bool | None = None
    ignore_missing: bool | None = None
    mock_response: Any = None


class _Entry(Model):
    export_id: str | None = msgspec.field(default=None, name="_exportId")
    hooks: Hooks | None = None
    setup_in_progress: bool | None = None
    schedule: str | None = None
    skip_retries: Any = None


class Generator(_Entry):
    keep_delta_behind_flow_id: str | None = msgspec.field(default=None, name="_keepDeltaBehindFlowId")
    keep_delta_behind_export_id: str | None = msgspec.field(default=None, name="_keepDeltaBehindExportId")


class Processor(_Entry):
    type: str | None = None
    import_id: str | None = msgspec.field(default=None, name="_importId")
    proceed_on_failure: bool | None = None
    response_mapping: Document | None = None
    filter: Any = None
    input_filter: Any = None


class Branch(Model):
    name: str | None = None
    input_filter: Logic | None = None
    page_processors: list[Processor] | None = None
    next_router_id: str | None = None
    branch_id: str | None = None

    @property
    def rules(self) -> list[Any] | None:
        """The rules of its filter, if any. A branch stores `rules` alone, whatever wrapper stands beside them."""
        rules = self.input_filter.rules if self.input_filter else None
        return rules if any(rules or []) else None


def branch_name(name: str | None, position: int) -> str:
    return name or f"Branch {position + 1}"


class Router(Model):
    id: str | None = None
    name: str | None = None
    route_records_to: str | None = None
    route_records_using: str | None = None
    script: ScriptRef | None = None
    branches: list[Branch] | None = None


class Overrides(Model):
    exports: list[Document] | None = None


class NextExport(Model):
    flow_id: str | None = msgspec.field(default=None, name="_flowId")
    export_id: str | None = msgspec.field(default=None, name="_exportId")


class Flow(Resource):
    overrides: Overrides | None = None
    description: str | None = None
    schedule: str | None = None
    timezone: str | None = None
    integration_id: str | None = msgspec.field(default=None, name="_integrationId")
    flow_grouping_id: str | None = msgspec.field(default=None, name="_flowGroupingId")
    page_generators: list[Generator] | None = None
    page_processors: list[Processor] | None = None
    routers: list[Router] | None = None
    export_id: str | None = msgspec.field(default=None, name="_exportId")
    import_id: str | None = msgspec.field(default=None, name="_importId")
    is_abstract: bool | None = None
    abstract_flow_id: str | None = msgspec.field(default=None, name="_abstractFlowId")
    run_page_generators_in_parallel: bool | None = None
    run_next_flow_ids: list[str] | None = msgspec.field(default=None, name="_runNextFlowIds")
    run_next_export_ids: list[NextExport | str] | None = msgspec.field(default=None, name="_runNextExportIds")
    keep_delta_behind_flow_id: str | None = msgspec.field(default=None, name="_keepDeltaBehindFlowId")
    keep_delta_behind_export_id: str | None = msgspec.field(default=None, name="_keepDeltaBehindExportId")


class Integration(Resource):
    flow_groupings: list[Document] | None = None


class Script(Resource):
    content: str | None = None


M = TypeVar("M", bound=msgspec.Struct)


def typed(model: type[M], document: Any, place: Place) -> M:
    """The document as `model`, or a refusal naming the field of the wrong kind."""
    try:
        return msgspec.convert(document, model, strict=False)
    except msgspec.ValidationError as error:
        reason, _, where = str(error).partition(" - at `$")
        path = [int(index) if index else key for key, index in re.findall(r"\.(\w+)|\[(\d+)]", where)]
        plain = reason.replace("`", "").replace(" | null", "").replace(" | ", " or ")
        raise DocumentError(f"{plain}.", place.at(*path)) from None
    except UnicodeError:
        raise DocumentError("Its text holds half of an escaped character.", place) from None

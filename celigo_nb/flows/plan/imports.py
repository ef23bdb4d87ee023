"""Plans an import: its stages, how it tells that a record exists, and the files that it writes."""

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.lookups import lookups_of
from celigo_nb.flows.documents.operations import operation_of
from celigo_nb.flows.documents.step_kinds import ignores_file_settings
from celigo_nb.flows.documents.store import place_of
from celigo_nb.flows.plan.file_settings import CODECS
from celigo_nb.flows.plan.mocks import mock_responses
from celigo_nb.flows.plan.model import (
    Answer,
    Existence,
    FileFormat,
    NameFile,
    PostAggregate,
    PostMap,
    PostSubmit,
    PreMap,
    ResponseTransform,
    Skip,
    Stage,
    Step,
    Submit,
    WriteFile,
)
from celigo_nb.flows.plan.requests import request_stage
from celigo_nb.flows.plan.responses import response_rules
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.flows.plan.searches import existence_stages
from celigo_nb.flows.plan.stages import (
    filter_stage,
    hook_stage,
    is_set,
    mapping_stage,
    plan_processor,
    transform_stage,
    wired_hooks,
)
from celigo_nb.nesting import value_at

_ADAPTORS = ("http", "rest", "rdbms", "jdbc", "mongodb", "dynamodb", "wrapper", "salesforce", "netsuite_da")
_WRITTEN = ("csv", "json", "xlsx")
_AGGREGATIONS = ("all", "page", "key")


def plan_import(scope: FlowScope, entry: model.Processor, document: model.Document, entry_place: Place) -> Step:
    place = place_of("imports", document)
    step = model.typed(model.Import, document, place)
    hooks = wired_hooks(scope, step.hooks, "import", place)
    if is_set(step.transform):
        scope.misplaced("transform", "import", "on an export; an import has preMap and mappings")
    if is_set(step.input_filter):
        scope.misplaced("inputFilter", "import", "as the import's `filter`")
    scope.note_fields(document, "import")
    bound = step.id in scope.bound
    mock = [] if bound else mock_responses(step.mock_response, place.at("mockResponse"))
    answer: Answer = "binding" if bound else "mock" if mock else "placeholder"
    operation, searches = operation_of(document), existence_stages(scope, document, place)
    is_decided = searches or (operation and operation.has_search)
    existence, skip = (Existence(), None) if is_decided else _existence(scope, document, place)
    existence.operation = operation.name if operation else None
    requests = request_stage(scope, document, "import", place)
    for request in requests:
        request.skip, skip = skip, None
    submit = Submit(name="submit", error_source="application", answer=answer, mock=mock, skip=skip, asks_python=bound)
    positions = [each.position for request in requests for each in request.operations] or [0]
    rules = [response_rules(scope, document, position, place) for position in positions]
    submit.rules, submit.data_uri = rules if bound else [], step.data_uri_template or None
    reviews = [*hook_stage(scope, PostSubmit, hooks, step, place), *_response_transform(scope, step, place)]
    for review in reviews:
        review.joined = True
    files = _file_stages(document, place) or ()
    stages = [
        *filter_stage(scope, "filter", step.filter, step, "import_filter", place),
        *hook_stage(scope, PreMap, hooks, step, place),
        *searches,
        *mapping_stage(scope, document, place),
        *hook_stage(scope, PostMap, hooks, step, place),
        *requests,
        *files[:1],
        submit,
        *reviews,
        *files[1:],
    ]
    planned = plan_processor(scope, entry, step, document, stages, entry_place)
    if files and not files[0].by_page:
        planned.stages[-1:-1] = hook_stage(scope, PostAggregate, hooks, step, place)
    elif "postAggregate" in hooks:
        scope.misplaced("postAggregate", "import, which aggregates no file", "on a file import that writes one file")
    planned.answer, planned.existence = answer, existence
    return planned


def _response_transform(scope: FlowScope, step: model.Import, place: Place) -> list[Stage]:
    logic, place = step.response_transform, place.at("responseTransform")
    if logic and is_set(logic) and not logic.wired_script and str(logic.stored.version) == "2":
        raise DocumentError("A responseTransform must be version 1, or a script.", place)
    return transform_stage(scope, ResponseTransform, logic, step, place)


class _Adaptor(model.Model):
    ignore_extract: str | None = None
    ignore_lookup_name: str | None = None
    existing_extract: str | None = None
    existing_lookup_name: str | None = None
    update_extract: str | None = None
    update_lookup_name: str | None = None
    operation: str | None = None


def _existence(scope: FlowScope, document: model.Document, place: Place) -> tuple[Existence, Skip]:
    """How the import tells that the destination holds a record, and which records it then skips."""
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
                return Existence(lookup=lookup, failure_is_miss=key in ("http", "rest")), skip
    if skip:
        feature = f"ignore{skip.capitalize()} without an ignoreExtract or ignoreLookupName"
        scope.not_simulated(feature, "no record was ignored")
    return Existence(otherwise=updates_only), None


class _Aggregation(model.Model):
    type: str | None = None


class _File(model.Model):
    type: str | None = None
    file_name: str | None = None
    encoding: str | None = None
    skip_aggregation: bool | None = None
    aggregation: _Aggregation | None = None
    batch_size: int | None = None
    csv: model.Document | None = None
    xlsx: model.Document | None = None


def _file_stages(document: model.Document, place: Place) -> tuple[NameFile, WriteFile] | None:
    """The stages before and after `submit`, if the import writes files."""
    place = place.at("file")
    file = model.typed(_File, document.get("file") or {}, place)
    if ignores_file_settings(document) or file.type not in _WRITTEN:
        return None
    if file.type == "csv" and document.get("oneToMany"):
        raise DocumentError("One-to-many is not available for a CSV file.", place._replace(path=("oneToMany",)))
    aggregation = (file.aggregation and file.aggregation.type) or ("page" if file.skip_aggregation else "all")
    if aggregation not in _AGGREGATIONS:
        raise DocumentError(f'"{aggregation}" is no aggregation. {suggest(aggregation, _AGGREGATIONS)}', place)
    names = [file.file_name, value_at(document, "ftp", "fileName"), value_at(document, "s3", "fileKey")]
    template = next((name for name in names if name and isinstance(name, str)), f"file.{file.type}")
    by_page = aggregation == "page"
    batch_size = max(file.batch_size or 0, 0) if by_page else 0
    naming = NameFile(name="file", error_source="resource", template=template, by_page=by_page, batch_size=batch_size)
    return naming, WriteFile(name="write", error_source=None, joined=True, format=_format(file, place))


def _format(file: _File, place: Place) -> FileFormat:
    encoding = file.encoding or "utf8"
    if encoding not in CODECS:
        raise DocumentError(f'"{encoding}" is no encoding. {suggest(encoding, CODECS)}', place.at("encoding"))
    options = {"csv": file.csv, "xlsx": file.xlsx}.get(str(file.type)) or {}
    given = {name: value for name, value in options.items() if value not in (None, "")}
    return model.typed(FileFormat, given | {"type": file.type, "encoding": CODECS[encoding]}, place.at(str(file.type)))

"""Plans an import that writes files: which records share one, what it is called, and its format."""

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.step_kinds import ignores_file_settings
from celigo_nb.flows.plan.file_settings import CODECS
from celigo_nb.flows.plan.model import FileFormat, NameFile, WriteFile
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.nesting import value_at

_WRITTEN = ("csv", "json", "xlsx")
_AGGREGATIONS = ("all", "page", "key")


class _Aggregation(model.Model):
    type: str | None = None


class _File(model.Model):
    type: str | None = None
    file_name: str | None = None
    encoding: str | None = None
    compression_format: str | None = None
    skip_aggregation: bool | None = None
    aggregation: _Aggregation | None = None
    batch_size: int | None = None
    csv: model.Document | None = None
    xlsx: model.Document | None = None
    json: model.Document | None = None


def file_stages(scope: FlowScope, document: model.Document, place: Place) -> tuple[NameFile, WriteFile] | None:
    """The stages before and after `submit`, if the import writes files."""
    place = place.at("file")
    file = model.typed(_File, document.get("file") or {}, place)
    sends_records = ignores_file_settings(document)
    if sends_records or file.type not in _WRITTEN:
        if file.type == "xml" and not sends_records:
            scope.note("not-simulated", feature="An XML file", effect="it is not among the run's files")
        return None
    if file.type == "csv" and document.get("oneToMany"):
        raise DocumentError("One-to-many is not available for a CSV file.", place._replace(path=("oneToMany",)))
    aggregation = (file.aggregation and file.aggregation.type) or ("page" if file.skip_aggregation else "all")
    if aggregation not in _AGGREGATIONS:
        raise DocumentError(f'"{aggregation}" is no aggregation. {suggest(aggregation, _AGGREGATIONS)}', place)
    for feature, effect, applies in (
        ("Aggregation by key", "all records are in one file", aggregation == "key"),
        ("A file's compression", "the run's files are not compressed", file.compression_format),
        ("A JSON file's body template", "the file is an array of the records", (file.json or {}).get("body")),
    ):
        if applies:
            scope.note("not-simulated", feature=feature, effect=effect)
    names = [file.file_name, value_at(document, "ftp", "fileName"), value_at(document, "s3", "fileKey")]
    template = next((name for name in names if name and isinstance(name, str)), f"file.{file.type}")
    by_page = aggregation == "page"
    return (
        NameFile(
            name="file",
            error_source="resource",
            template=template,
            by_page=by_page,
            batch_size=max(file.batch_size or 0, 0) if by_page else 0,
        ),
        WriteFile(name="write", error_source=None, joined=True, format=_format(file, place)),
    )


def _format(file: _File, place: Place) -> FileFormat:
    encoding = file.encoding or "utf8"
    if encoding not in CODECS:
        raise DocumentError(f'"{encoding}" is no encoding. {suggest(encoding, CODECS)}', place.at("encoding"))
    options = {"csv": file.csv, "xlsx": file.xlsx}.get(str(file.type)) or {}
    given = {name: value for name, value in options.items() if value not in (None, "")}
    return model.typed(FileFormat, given | {"type": file.type, "encoding": CODECS[encoding]}, place.at(str(file.type)))

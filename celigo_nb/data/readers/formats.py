"""Reads one file's records with the reader of its format. The heavier libraries are imported on first use."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from celigo_nb.data.arrow import python_values
from celigo_nb.data.readers import delimited, json_text
from celigo_nb.data.readers.archives import refusing_damage
from celigo_nb.data.readers.source_file import SourceFile
from celigo_nb.data.values import key_value, sorted_by_value
from celigo_nb.errors import DataError, suggest
from celigo_nb.flows.documents.field_keys import keys_of

_BY_EXTENSION = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    ".json": "json",
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "xlsx"),
    ".xml": "xml",
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
# No export can name these, so they hold records that are parsed already, as a DataFrame does.
_PARSED_FORMATS = ("jsonl", "parquet")
_PARQUET_BATCH_ROWS = 1000


def _named_format(file: SourceFile) -> str | None:
    return _BY_EXTENSION.get(PurePath(file.name).suffix.lower())


def _format_of(file: SourceFile) -> str:
    settings, named = file.settings, _named_format(file)
    if settings.type and settings.type != "filedefinition" and named not in _PARSED_FORMATS:
        return settings.type
    if named:
        return named
    if settings.type:
        raise file.refusal("File definitions are not simulated. Bind the parsed records, for example as JSON.")
    if settings.csv or file.name.lower().endswith(".txt"):
        return "csv"
    raise file.refusal(f"Its format is unknown. Set the export's file.type, or name it {', '.join(_BY_EXTENSION)}.")


def is_text(file: SourceFile) -> bool:
    return _format_of(file) not in ("xlsx", "parquet")


def records_in(file: SourceFile) -> Iterator[Any]:
    if file.settings.output in ("metadata", "blobKeys"):
        yield {"fileMeta": file.meta}
        return
    kind, named = _format_of(file), _named_format(file)
    try:
        with refusing_damage(file):
            records = _read(file, kind)
            yield from _sorted(file, list(records)) if file.settings.sort_by_fields else records
    except DataError as error:
        if named in (kind, None):
            raise
        raise DataError(f"{error}\nIt was read as {kind}, the export's file.type, though named as {named}.") from None


def _read(file: SourceFile, kind: str) -> Iterator[Any]:
    if kind == "xlsx":
        from celigo_nb.data.readers import workbook

        return workbook.read(file)
    if kind == "xml":
        from celigo_nb.data.readers import xml_text

        return xml_text.read(file)
    if kind == "parquet":
        return _read_parquet(file)
    if kind == "csv":
        if (named := _named_format(file)) in ("json", "xml"):
            file.misfit(f"it is named as {named}, and was read as csv", f"Set file.type to {named}, or bind CSV.")
        return delimited.read(file)
    return json_text.read(file) if kind == "json" else json_text.read_lines(file)


def _read_parquet(file: SourceFile) -> Iterator[dict[str, Any]]:
    import pyarrow.parquet

    try:
        with file.open() as stream:
            table = pyarrow.parquet.ParquetFile(stream)
            # pandas saves an index that has no name as such a column.
            names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
            for batch in table.iter_batches(_PARQUET_BATCH_ROWS):
                yield from python_values(batch.select(names).to_struct_array())
    except pyarrow.ArrowException as error:
        raise file.refusal(f"It is not a readable Parquet file: {error}") from None


def _sorted(file: SourceFile, records: list[Any]) -> list[Any]:
    """Applies `sortByFields`, as a stable sort for each field, from the least important."""
    for rule in reversed(file.settings.sort_by_fields or []):
        if not rule.field or not records:
            continue
        keys = keys_of(rule.field)
        pairs = [(record, key_value(record, rule.field, keys)) for record in records]
        if all(value is None for _, value in pairs):
            known = records[0] if isinstance(records[0], dict) else []
            file.misfit(f'no record has a value for "{rule.field}" in sortByFields', suggest(rule.field, known))
        records = sorted_by_value(pairs, descending=bool(rule.descending), lenient=False)
    return records

"""How an export says that its files are to be read."""

from typing import Any

import msgspec

from celigo_nb.errors import DocumentError, Place, suggest
from celigo_nb.flows.documents import model

CODECS = {
    "utf8": "utf-8",
    "win1252": "cp1252",
    "utf-16le": "utf-16-le",
    "gb18030": "gb18030",
    "macroman": "mac-roman",
    "iso88591": "latin-1",
    "shiftjis": "cp932",
}
_CHOICES = {
    "type": ("csv", "json", "xlsx", "xml", "filedefinition"),
    "output": ("records", "metadata", "blobKeys"),
    "encoding": tuple(CODECS),
    "compressionFormat": ("gzip", "zip"),
}


class TableSettings(model.Model):
    has_header_row: bool | None = None
    key_columns: list[str] | None = None


class CsvSettings(TableSettings):
    column_delimiter: str | None = None
    row_delimiter: str | None = None
    trim_spaces: bool | None = None
    rows_to_skip: int | None = None
    disable_quote_and_strip_enclosing_quotes: bool | None = None


class PathSettings(model.Model):
    resource_path: str | None = None


class XmlRules(model.Model):
    automatic: bool | None = msgspec.field(default=None, name="V0_json")
    list_nodes: list[str] | None = None
    include_nodes: list[str] | None = None
    exclude_nodes: list[str] | None = None
    attribute_prefix: str | None = None
    text_node_name: str | None = None
    trim_spaces: bool | None = None
    strip_new_line_chars: bool | None = None


class SortField(model.Model):
    field: str | None = None
    descending: bool | None = None


class FileSettings(model.Model):
    type: str | None = None
    output: str | None = None
    encoding: str | None = None
    compression_format: str | None = None
    filter: model.Logic | list[Any] | None = None
    sort_by_fields: list[SortField] | None = None
    csv: CsvSettings | None = None
    xlsx: TableSettings | None = None
    json: PathSettings | None = None
    xml: PathSettings | None = None
    xml_rules: XmlRules | None = None
    """From the export's `parsers`."""

    @property
    def key_columns(self) -> list[str]:
        table = self.xlsx if self.type == "xlsx" else self.csv if self.type in ("csv", None) else None
        return (table and table.key_columns) or []


def file_settings(export: model.Document, place: Place) -> FileSettings:
    stored = export.get("file") or {}
    settings = model.typed(FileSettings, stored, place.at("file"))
    for key, choices in _CHOICES.items():
        if (value := stored.get(key)) and value not in choices:
            raise DocumentError(f'There is no {key} "{value}". {suggest(value, choices)}', place.at("file", key))
    parsers: Any = export.get("parsers")
    for number, parser in enumerate(parsers if isinstance(parsers, list) else []):
        if isinstance(parser, dict) and parser.get("type") == "xml":
            settings.xml_rules = model.typed(XmlRules, parser.get("rules") or {}, place.at("parsers", number, "rules"))
    return settings

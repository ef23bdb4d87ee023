"""Reads an output schema, for schema.ts to check rows against."""

from collections.abc import Mapping
from typing import Any

from celigo_nb.errors import DocumentError, suggest

_TYPES = {name: name for name in ("integer", "double", "string", "boolean", "datetime", "json")} | {
    "int": "integer",
    "bigint": "integer",
    "number": "double",
    "decimal": "double",
    "float": "double",
    "bool": "boolean",
    "date": "datetime",
    "base64": "string",
    "object": "json",
}
_MAX_DEPTH = 20


def read_schema(schema: Any) -> Any:
    if not isinstance(schema, Mapping) or not schema:
        raise DocumentError(f'A schema gives each column a type, as in {{"ID": "integer"}}, not {schema!r:.80}.')
    return _type(schema, ())


def _type(given: Any, path: tuple[str, ...]) -> Any:
    place = f'The schema, at "{".".join(path)}"'
    if len(path) > _MAX_DEPTH:
        raise DocumentError(f"{place}: it is nested more than {_MAX_DEPTH} deep.")
    if isinstance(given, Mapping):
        return {str(column): _type(member, (*path, str(column))) for column, member in given.items()}
    if isinstance(given, list) and len(given) == 1:
        return [_type(given[0], (*path, "0"))]
    if isinstance(given, str) and given.lower() in _TYPES:
        return _TYPES[given.lower()]
    raise DocumentError(f"{place}: there is no type {given!r:.40}. {suggest(str(given), _TYPES)}")

"""Trace keys as the engine writes them (engine/pipeline/trace-key.ts), for records and for keys given in Python."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from celigo_nb.data.encode import Encoder
from celigo_nb.data.values import as_text
from celigo_nb.errors import CeligoError

ID_FIELDS = (
    *("io_custom_trace_key", "id", "Id", "ID", "internalid", "Internalid", "internalId", "InternalId", "INTERNALID"),
    *("_id", "_Id", "_ID", "internal_id", "internal_Id", "Internal_id", "Internal_Id", "INTERNAL_ID"),
    *("identifier", "IDENTIFIER"),
)
MAX_KEY_LENGTH = 256
"""In UTF-16 code units, as JavaScript counts."""


def trace_key(value: object) -> str:
    """The trace key of a record whose key field holds this value: "1001" for 1001.0, "true" for True."""
    plain = json.loads(Encoder().encode(value, "The trace key"))
    if plain is None:
        raise CeligoError(f'{value} is not a trace key. A record without one goes by its row number, such as "#3".')
    return _key_text(plain)


def trace_keys(values: object) -> set[str]:
    """`trace_key` of one value, or of each in a list, a column or any other collection."""
    if isinstance(values, Iterable) and not isinstance(values, str | Mapping):
        # Iterating over a Series would widen a float32 0.1 to 0.10000000149, which its array does not.
        return {trace_key(value) for value in getattr(values, "array", values)}
    return {trace_key(values)}


def key_of(text: bytes, chosen_field: str | None) -> str | None:
    """The trace key of a record that is given as JSON, if it has one."""
    record = json.loads(text)
    fields = record[0] if record and isinstance(record, list) else record
    for name in (chosen_field, *ID_FIELDS) if isinstance(fields, dict) else ():
        if (value := fields.get(name)) is not None and value != "":
            return _key_text(value)
    return None


def _key_text(value: Any) -> str:
    """The value as text, without its middle if it is too long."""
    units = as_text(value).encode("utf-16-le", "surrogatepass")
    if len(units) > 2 * MAX_KEY_LENGTH:
        # At two bytes a unit, this keeps half of the limit from each end.
        units = units[:MAX_KEY_LENGTH] + units[-MAX_KEY_LENGTH:]
    return units.decode("utf-16-le", "replace")

"""The trace key that a record has by its own fields, as in engine/pipeline/trace-key.ts."""

import json

ID_FIELDS = (
    *("io_custom_trace_key", "id", "Id", "ID", "internalid", "Internalid", "internalId", "InternalId", "INTERNALID"),
    *("_id", "_Id", "_ID", "internal_id", "internal_Id", "Internal_id", "Internal_Id", "INTERNAL_ID"),
    *("identifier", "IDENTIFIER"),
)
_HALF_KEY = 128


def key_of(text: bytes, chosen_field: str | None) -> str | None:
    record = json.loads(text)
    fields = record[0] if record and isinstance(record, list) else record
    for name in (chosen_field, *ID_FIELDS) if isinstance(fields, dict) else ():
        if (value := fields.get(name)) is None or value == "":
            continue
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        key = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return key[:_HALF_KEY] + key[-_HALF_KEY:] if len(key) > 2 * _HALF_KEY else key
    return None

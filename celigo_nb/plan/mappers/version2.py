"""Checks Mapper 2.0 rows and response mappings, and readies them for the engine."""

from typing import Any

from msgspec import UNSET, UnsetType

from celigo_nb.documents.model import Document, Model, typed
from celigo_nb.errors import DocumentError, NotSimulatedError, Place, suggest
from celigo_nb.plan.mappers.model import MappingRow, MergeField
from celigo_nb.plan.paths import keys_of

_SCALARS = ("string", "number", "boolean")
_DATA_TYPES = (*_SCALARS, "object", "stringarray", "numberarray", "booleanarray", "objectarray")
_CONDITIONS = ("extract_not_empty", "fail_record_when_empty")


class _Conditional(Model):
    when: str | None = None


class _Row(Model):
    generate: str | None = None
    extract: str | None = None
    data_type: str | None = None
    status: str | None = None
    hard_coded_value: Any | UnsetType = UNSET
    default: Any | UnsetType = UNSET
    conditional: _Conditional | None = None
    lookup_name: str | None = None
    extract_date_format: str | None = None
    generate_date_format: str | None = None


def plan_mappings(rows: list[Document], place: Place) -> list[MappingRow]:
    planned = (_row(typed(_Row, row, place.at(number)), place.at(number)) for number, row in enumerate(rows))
    return [row for row in planned if row]


def _row(row: _Row, place: Place) -> MappingRow | None:
    if not row.status:
        raise DocumentError("Mapping object must have status field present.", place, "status_field_absent")
    if row.status != "Active":
        return None
    if row.data_type not in _DATA_TYPES:
        advice = f" {suggest(row.data_type, _DATA_TYPES)}" if row.data_type else ""
        raise DocumentError(
            f"Destination datatype is a required field.{advice}", place, "mandatory_destination_datatype"
        )
    when = row.conditional.when if row.conditional else None
    extract = row.extract or ""
    if row.data_type not in _SCALARS or row.lookup_name or row.extract_date_format or row.generate_date_format:
        raise NotSimulatedError("Only string, number and boolean rows without lookups or dates are simulated.", place)
    if "{{" in extract or (extract.startswith("$") and ("*" in extract or "(" in extract or ".." in extract)):
        raise NotSimulatedError("Templates and wildcard paths in mappings are not simulated.", place)
    if when and when not in _CONDITIONS:
        raise NotSimulatedError(f'The condition "{when}" is not simulated. {suggest(when, _CONDITIONS)}', place)
    if when == "fail_record_when_empty" and (row.default is not UNSET or row.hard_coded_value is not UNSET):
        raise DocumentError(
            "fail_record_when_empty cannot stand beside a default or a hardCodedValue.",
            place,
            "unsupported_mapping",
        )
    if not row.generate:
        raise DocumentError("A mapping row needs a generate field.", place)
    is_path = extract.startswith("$") and row.hard_coded_value is UNSET
    return MappingRow(
        generate=row.generate,
        data_type=row.data_type,
        path=keys_of(extract[1:]) if is_path else None,
        constant=row.hard_coded_value if row.hard_coded_value is not UNSET else extract or row.default,
        default=row.default,
        when=when,
    )


def plan_response_mapping(mapping: Document, place: Place) -> list[MergeField]:
    if mapping.get("lists"):
        raise NotSimulatedError("Response mapping lists are not simulated.", place)
    fields = [field for field in mapping.get("fields") or [] if field]
    if any("{{" in field["extract"] for field in fields):
        raise NotSimulatedError("Templates in response mappings are not simulated.", place)
    return [MergeField(extract=keys_of(field["extract"]), generate=keys_of(field["generate"])) for field in fields]

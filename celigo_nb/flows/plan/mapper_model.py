"""Mappers and lookups as the engine takes them."""

from typing import Any, Literal

from msgspec import UNSET, UnsetType

from celigo_nb.flows.plan.part import Part, Tagged
from celigo_nb.flows.plan.paths import FieldPath, Segment

DataType = Literal[
    "string", "number", "boolean", "object", "stringarray", "numberarray", "booleanarray", "objectarray", "json"
]


class CacheRead(Part):
    id: str
    entries: dict[str, str] | None
    """JSON text by key. Of the lookups in one list that share a cache, only the first carries it."""
    path: list[Segment] | None
    """Into the cached value. None for a path that the platform refuses to evaluate."""


class LiveRead(Part):
    paths: list[list[str]]
    """Where a result may hold the value, best first."""
    record_type: str | None
    """Set on a NetSuite search, which fails in its own words."""
    default_on_several: bool


class NamedLookup(Part):
    name: str
    live: bool
    map: dict[str, Any] | None = None
    cache: CacheRead | None = None
    search: LiveRead | None = None
    default: Any | UnsetType = UNSET
    fails_on_miss: bool = False
    is_alias: bool = False
    """A cache under the alias that a template's `getLookupCacheData` gives it, and no lookup of the step."""


class Dates(Part):
    from_format: str | None
    from_zone: str | None
    to_format: str | None
    to_zone: str | None


class ValueOptions(Part):
    """What a row of either version does with the value that it reads."""

    name: str
    """Its `generate`, as written."""
    data_type: DataType | None
    default: Any | UnsetType = UNSET
    when: str | None = None
    lookup: str | None = None
    dates: Dates | None = None


class Constant(Tagged):
    value: Any


class JsonPath(Tagged):
    path: list[Segment] | None
    """None for a path that the platform refuses to evaluate."""


class Reference(Tagged):
    """A version 1 path."""

    loop: int | None
    """Starts at this loop's current element, or else at the record."""
    path: FieldPath
    xml: bool


class Template(Tagged):
    text: str
    references: dict[str, Reference] = {}  # noqa: RUF012 (msgspec copies it)
    """The wildcard paths of a version 1 template, by the names that stand for them in `text`."""


class ArrayEntry(Part):
    source: JsonPath | Template | None
    rows: "list[Row] | None"
    default: Any | UnsetType
    when: str | None


class Row(ValueOptions):
    """A Mapper 2.0 row. It has a source, child rows or array entries."""

    data_type: DataType
    source: Constant | JsonPath | Template | None = None
    rows: "list[Row] | None" = None
    entries: list[ArrayEntry] | None = None
    is_array_of_arrays: bool = False
    """The platform saves an `arrayarray` row, and fails each record that reaches it."""


class Field(ValueOptions):
    """A version 1 row."""

    source: Constant | Reference | Template | None = None
    target: tuple[str | int, ...] = ()
    unmatched: str | UnsetType = UNSET
    """What a source that finds nothing reads as."""
    discard_if_empty: bool = False
    only_on_create: bool = False
    when_lookup: str | None = None
    when_expression: Template | None = None


class Loop(Part):
    """Walks an array. Loops side by side go in step; an inner one walks an array of the current element."""

    number: int
    over: Reference
    inner: "list[Loop]"


class Lines(Part):
    """An array that version 1 rows build: an element for each turn of its loops, or one if it has none."""

    target: tuple[str | int, ...]
    loops: list[Loop]
    shape: "Shape"


class Shape(Part):
    fields: list[Field]
    lists: list[Lines]


class Version1(Tagged):
    shape: Shape
    lookups: list[NamedLookup] | None = None
    """A transformation's own. An import's mapping has the step's."""


class Version2(Tagged):
    rows: list[Row]
    lookups: list[NamedLookup] | None = None
    transforms: bool = False
    modifies: bool = False
    envelope: bool = False


Mapper = Version1 | Version2
"""Makes one record from another."""


class Merge(Part):
    """A response mapping."""

    shape: Shape
    aliases: list[NamedLookup]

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
    s_object_type: str | None = None
    """Set on a Salesforce search."""
    search_field: str | None = None
    """What a NetSuite search with no expression compares the row's value with."""
    operator: str = "is"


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
    extract: str | None = None
    """As written, for a lookup's messages."""


class Constant(Tagged):
    value: Any
    is_extract: bool = False
    """It was written as an extract, and so may have been meant as a path."""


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


class Criteria(Part):
    """A NetSuite search's `expression`, or a Salesforce search's `whereClause`."""

    text: str
    template: Template
    in_netsuite: bool
    arguments: list[list[str]]
    """The paths without a wildcard that it gives to helpers."""


class RowSearch(Part):
    lookup: str
    criteria: Criteria | None


class Subrecord(Tagged):
    """A NetSuite record within a record, which has rows and lookups of its own."""

    loop: int | None
    """`path` starts at this loop's current element, or else at the record."""
    path: list[Segment] | None
    keys: list[str]
    """The plain keys that `path` starts with."""
    shape: "Shape"
    lookups: list[NamedLookup]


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

    source: Constant | Reference | Template | Subrecord | None = None
    target: tuple[str | int, ...] = ()
    unmatched: str | UnsetType = UNSET
    """What a source that finds nothing reads as."""
    discard_if_empty: bool = False
    only_on_create: bool = False
    is_id: bool = False
    """The id that the existence search found outranks its value."""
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
    first_only: bool = False
    has_searches: bool = False
    """Whether a search is made for each line, at any depth."""


class Shape(Part):
    fields: list[Field]
    lists: list[Lines]
    searches: list[RowSearch]
    """The NetSuite and Salesforce lookups that its own fields name."""


class Version1(Tagged):
    shape: Shape
    lookups: list[NamedLookup] | None = None
    """A transformation's own. An import's mapping has the step's."""
    unsupported: str | None = None
    """A condition that the import's operation cannot have, which fails every record."""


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

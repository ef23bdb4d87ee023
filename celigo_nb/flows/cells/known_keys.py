"""What a flow cell adds to the list of fields, so that a slip is answered with the right place or spelling."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from celigo_nb.errors import nearest
from celigo_nb.flows.fields.parts import FIELDS
from celigo_nb.flows.fields.survey import known_fields

MIN_SIMILARITY = 0.84
STEP_WORDS = {"export": "exports", "lookup": "exports", "import": "imports"}
_AMBIGUOUS = {"id", "name", "type", "version", "status", "disabled", "output", "response", "upsert", "_exportId"}
"""Where one of these is out of place, nothing tells which part it was meant for."""


@dataclass(frozen=True)
class Part:
    """One kind of object in a flow cell, such as a branch or a mapping row."""

    place: str
    """Completes `"pageSize" belongs ...`. `{word}` stands for export, lookup or import."""
    keys: list[str]
    own: list[str]
    """The fields that take effect here, and so are a mistake in a part that lacks them."""
    children: Mapping[str, str]
    """The part that a field holds, or holds a list of."""
    synonyms: Mapping[str, str]
    """What users call a field, and its real name."""
    is_open: bool
    """It is an adaptor's, and the platform adds fields to those often."""
    only: str | None
    """If it has no other fields at all, what to write instead."""

    def owns(self, key: str) -> bool:
        return key in self.own


def _synonyms(**names: str) -> dict[str, str]:
    return {synonym: real for real, synonyms in names.items() for synonym in synonyms.split()}


_STEP_SYNONYMS = _synonyms(
    filter="filters where when condition if outputFilter",
    transform="transformation transforms",
    traceKeyTemplate="traceKey key",
    groupByFields="groupBy",
    hooks="script scripts",
    mappings="map mapper fields",
)
_EXPORT_SYNONYMS = _STEP_SYNONYMS | _synonyms(mockOutput="mock", pageSize="batchSize")
_ROW_SYNONYMS = _synonyms(extract="from source path", generate="to target destination", dataType="type")
_ROW_SYNONYMS |= _synonyms(hardCodedValue="value constant", lookupName="lookup", mappings="fields children")
_SYNONYMS = {
    "flow": _synonyms(pageGenerators="sources source exports", pageProcessors="steps imports processors destinations"),
    "processor": _synonyms(
        proceedOnFailure="continueOnFailure continueOnError proceedOnError",
        responseMapping="resultsMapping resultMapping",
    ),
    "router": _synonyms(routeRecordsTo="mode"),
    "branch": _synonyms(
        inputFilter="filter filters where when condition if rules",
        pageProcessors="steps imports processors",
        nextRouterId="next nextRouter",
    ),
    "import": _STEP_SYNONYMS | _synonyms(mockResponse="mock"),
    "script": _synonyms(_scriptId="script", configuration="config options"),
    **dict.fromkeys(("lookup", "source"), _EXPORT_SYNONYMS),
    **dict.fromkeys(("row", "row 1.0"), _ROW_SYNONYMS),
    **dict.fromkeys(
        ("export http", "export rest", "import http", "import rest"), _synonyms(relativeURI="url uri path")
    ),
    **dict.fromkeys(
        ("read table", "written table"), _synonyms(columnDelimiter="delimiter separator sep", rowsToSkip="skipRows")
    ),
}
_IN_STEP = "to the {word}: put it directly under `{word}:`"
_PLACES = {
    "flow": "to the flow: start it at the left margin",
    "generator": "in an entry of pageGenerators or pageProcessors",
    "processor": "to an entry of pageProcessors: line it up with `{word}:`",
    "router": "in an entry of routers",
    "branch": "in an entry of branches: line it up with the branch's `name:`",
    **dict.fromkeys(("import", "lookup", "source"), _IN_STEP),
    "hooks": "under `hooks:`",
    "script": "in a script's reference",
    "logic": "in a filter or a transform",
    "expression": "under `expression:`",
    "transformation": "under `rulesTwoDotZero:`",
    "row": "in a row of mappings: write the row as `field: {{extract: $.path, {key}: ...}}`",
    "conditional": "under `conditional:`",
    "mapping": "under `mapping:`",
    "merge": "under `responseMapping:`",
    "list": "in an entry of lists",
    "row 1.0": "in an entry of fields",
    "lookup table": "in an entry of lookups",
}
"""Of the parts that are no adaptor's."""
_IN_FILE = {
    **dict.fromkeys(("read table", "written table"), "under `csv:` or `xlsx:`, in `file:`"),
    **dict.fromkeys(("read tree", "written tree"), "under `json:` or `xml:`, in `file:`"),
}
FILE_PARTS = ("export file", "import file", *_IN_FILE)
_ONLY = {
    "mapping": '`mapping` is Mapper 1.0, which has only `fields` and `lists`. For rows such as this, write "mappings".',
    "merge": "Beside `fields` or `lists`, a row goes in `fields`, as `{extract: id, generate: erpId}`.",
}
_INLINE_STEPS = {
    "generator": {"export": "source"},
    "processor": {"import": "import", "lookup": "lookup", "export": "lookup"},
}
"""A cell holds a step where a stored flow has its id."""


def _part(name: str) -> Part:
    fields, steps = FIELDS[name], _INLINE_STEPS.get(name, {})
    children = {**steps, **fields.children}
    idle = {*fields.without_effect.split(), *_AMBIGUOUS}
    holders = (key for each in FIELDS.values() for key, child in each.children.items() if child == name)
    return Part(
        place=_PLACES.get(name) or _IN_FILE.get(name) or f"under `{next(holders)}:`",
        keys=[*steps, *known_fields()[name]],
        own=[key for key in (*fields.simulated.split(), *children) if key not in idle],
        children=children,
        synonyms=_SYNONYMS.get(name, {}),
        is_open=name not in _PLACES,
        only=_ONLY.get(name),
    )


PARTS = {name: _part(name) for name in FIELDS}


def misspelt_field(key: str, part: Part) -> str | None:
    """The field of `part` that `key` is a misspelling of."""
    known = part.keys
    swapped = (key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(len(key) - 1))
    if found := next((each for each in swapped if each in known), None):
        return found
    return _one_letter_from(key, known) if part.is_open else nearest(key, known, MIN_SIMILARITY)


def _one_letter_from(key: str, known: Collection[str]) -> str | None:
    """The known key that differs only in case or one letter. Among unlisted fields, only that is a sure typo."""

    def shortened(word: str) -> set[str]:
        word = word.lower().replace("_", "")
        return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)) if len(word) > 4)}

    return next((each for each in known if shortened(key) & shortened(each)), None)

"""The fields that each part of a flow cell can have, by which a typo is told from a field that is merely not read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from celigo_nb.errors import nearest
from celigo_nb.flows.documents import model

MIN_SIMILARITY = 0.84
STEP_WORDS = {"export": "exports", "lookup": "exports", "import": "imports"}


@dataclass(frozen=True)
class Part:
    """One kind of object in a flow cell, such as a branch or a mapping row."""

    place: str
    """Completes `"pageSize" belongs ...`. `{word}` stands for export, lookup or import."""
    own: str
    """The fields that take effect here, and so are a mistake in a part that lacks them."""
    others: str = ""
    """Further fields that the platform has here."""
    children: Mapping[str, str] = field(default_factory=dict)
    """The part that a field holds, or holds a list of."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """What users call a field, and its real name."""
    is_open: bool = False
    """The platform has many more fields here than are listed."""
    only: str | None = None
    """If it has no other fields at all, what to write instead."""

    def owns(self, key: str) -> bool:
        return key in self.own.split()

    @cached_property
    def keys(self) -> list[str]:
        return [*self.own.split(), *self.others.split(), *self.children]


def _fields_in(view: type[model.Model]) -> str:
    return " ".join(view.__struct_encode_fields__) + " "


def _synonyms(**names: str) -> dict[str, str]:
    return {synonym: real for real, synonyms in names.items() for synonym in synonyms.split()}


_STORED = (
    "description aiDescription lastModified createdAt deletedAt sandbox externalId _connectorId _templateId _sourceId "
)
_STEP = _STORED + (
    "_httpConnectorId netsuite_da inputContext "
    "_integrationId apiIdentifier assistant assistantMetadata settingsForm sampleData rawData lookups "
    "dataURITemplate http rest file ftp s3 as2 rdbms jdbc mongodb dynamodb netsuite salesforce wrapper parsers "
)
_EXPORT = _fields_in(model.Export) + _STEP + "valueDelta webhook distributed skipRetries asynchronous mapping"
_IMPORT = (
    _fields_in(model.Import) + _STEP + "idLockTemplate blob blobKeyPath distributed sampleResponseData skipRetries"
)
_ON_ANY_STEP = "hooks filter settings lookups http rest rdbms jdbc file traceKeyTemplate _connectionId adaptorType "
_ON_EXPORTS = _ON_ANY_STEP + "transform pageSize groupByFields mockOutput delta once test parsers "
_ON_PROCESSORS = "mappings mapping oneToMany pathToMany "
_STEP_CHILDREN = {
    **dict.fromkeys(("filter", "inputFilter", "transform", "responseTransform"), "logic"),
    **{key: key for key in ("hooks", "mapping", "file", "delta", "once", "test")},
    "mappings": "row",
    "lookups": "lookup table",
    "http": "http",
    "rest": "http",
    **dict.fromkeys(("rdbms", "jdbc"), "database"),
    **dict.fromkeys(("netsuite_da", "salesforce", "wrapper"), "adaptor"),
}
_STEP_SYNONYMS = _synonyms(
    filter="filters where when condition if outputFilter",
    transform="transformation transforms",
    traceKeyTemplate="traceKey key",
    groupByFields="groupBy",
    hooks="script scripts",
    mappings="map mapper fields",
)
_EXPORT_SYNONYMS = _STEP_SYNONYMS | _synonyms(mockOutput="mock", pageSize="batchSize")
_ENTRY_SYNONYMS = _synonyms(
    proceedOnFailure="continueOnFailure continueOnError proceedOnError", responseMapping="resultsMapping resultMapping"
)
_IN_STEP = "to the {word}: put it directly under `{word}:`"
_DATES = "extractDateFormat extractDateTimezone generateDateFormat generateDateTimezone "
_ROW = _DATES + "generate extract dataType default hardCodedValue conditional lookupName "
_ROW_SYNONYMS = _synonyms(extract="from source path", generate="to target destination", dataType="type")
_ROW_SYNONYMS |= _synonyms(hardCodedValue="value constant", lookupName="lookup", mappings="fields children")
_EXISTENCE = "ignoreExtract ignoreLookupName existingExtract existingLookupName updateExtract updateLookupName "
_HOOKS = "preParse preSavePage preSend preMap postMap postSubmit postAggregate postResponseMap"
_LOOKUPS = {"lookups": "lookup table"}

PARTS = {
    "flow": Part(
        "to the flow: start it at the left margin",
        "pageGenerators pageProcessors routers schedule timezone settings runPageGeneratorsInParallel _runNextFlowIds",
        _fields_in(model.Flow) + _STORED + "disabled skipRetries free autoResolveMatchingTraceKeys logging "
        "overridesHelper settingsForm aliases lastExecutedAt resolvedAt",
        {"pageGenerators": "generator", "pageProcessors": "processor", "routers": "router"},
        _synonyms(pageGenerators="sources source exports", pageProcessors="steps imports processors destinations"),
    ),
    "generator": Part(
        "in an entry of pageGenerators or pageProcessors",
        "export schedule skipRetries",
        _fields_in(model.Generator) + "type _keepDeltaBehindFlowId _keepDeltaBehindExportId",
        {"export": "source", "hooks": "hooks"},
    ),
    "processor": Part(
        "to an entry of pageProcessors: line it up with `{word}:`",
        "import lookup export responseMapping proceedOnFailure",
        _fields_in(model.Processor),
        {"import": "import", "lookup": "lookup", "export": "lookup", "hooks": "hooks", "responseMapping": "merge"},
        _ENTRY_SYNONYMS,
    ),
    "router": Part(
        "in an entry of routers",
        "branches routeRecordsTo routeRecordsUsing script",
        _fields_in(model.Router) + "description",
        {"branches": "branch", "script": "script"},
        _synonyms(routeRecordsTo="mode"),
    ),
    "branch": Part(
        "in an entry of branches: line it up with the branch's `name:`",
        "inputFilter pageProcessors nextRouterId",
        _fields_in(model.Branch) + "description",
        {"inputFilter": "logic", "pageProcessors": "processor"},
        _synonyms(
            inputFilter="filter filters where when condition if rules",
            pageProcessors="steps imports processors",
            nextRouterId="next nextRouter",
        ),
    ),
    "import": Part(
        _IN_STEP,
        _ON_ANY_STEP + _ON_PROCESSORS + "responseTransform ignoreExisting ignoreMissing mockResponse",
        _IMPORT,
        _STEP_CHILDREN,
        _STEP_SYNONYMS | _synonyms(mockResponse="mock"),
    ),
    "lookup": Part(_IN_STEP, _ON_EXPORTS + _ON_PROCESSORS + "inputFilter", _EXPORT, _STEP_CHILDREN, _EXPORT_SYNONYMS),
    "source": Part(_IN_STEP, _ON_EXPORTS, _EXPORT, _STEP_CHILDREN, _EXPORT_SYNONYMS),
    "hooks": Part(
        "under `hooks:`",
        _HOOKS,
        # A finding says where these go.
        "filter inputFilter transform",
        dict.fromkeys(_HOOKS.split(), "script"),
    ),
    "script": Part(
        "in a script's reference",
        "function _scriptId configuration",
        _fields_in(model.ScriptRef),
        synonyms=_synonyms(_scriptId="script", configuration="config options"),
    ),
    "logic": Part(
        "in a filter or a transform",
        "expression rules rulesTwoDotZero script",
        _fields_in(model.Logic),
        {"expression": "expression", "script": "script", "rulesTwoDotZero": "transformation", "rules": "row 1.0"},
    ),
    "expression": Part(
        "under `expression:`",
        "rules rulesTwoDotZero",
        _fields_in(model.Expression),
        {"rulesTwoDotZero": "transformation", "rules": "row 1.0"},
    ),
    "transformation": Part(
        "under `rulesTwoDotZero:`", "mappings lookups mode", "inputContext", {"mappings": "row", **_LOOKUPS}
    ),
    "row": Part(
        "in a row of mappings: write the row as `field: {{extract: $.path, {key}: ...}}`",
        _ROW + "mappings buildArrayHelper",
        "sourceDataType status description",
        {"mappings": "row", "buildArrayHelper": "row", "conditional": "conditional"},
        _ROW_SYNONYMS,
    ),
    "conditional": Part("under `conditional:`", "when", "lookupName expression"),
    "mapping": Part(
        "under `mapping:`",
        "fields lists",
        children={"fields": "row 1.0", "lists": "list"},
        only='`mapping` is Mapper 1.0, which has only `fields` and `lists`. For rows such as this, write "mappings".',
    ),
    "merge": Part(
        "under `responseMapping:`",
        "fields lists",
        children={"fields": "row 1.0", "lists": "list"},
        only="Beside `fields` or `lists`, a row goes in `fields`, as `{extract: id, generate: erpId}`.",
    ),
    "list": Part("in an entry of lists", "fields", "generate jsonPath", {"fields": "row 1.0"}),
    "row 1.0": Part(
        "in an entry of fields",
        _ROW + "discardIfEmpty immutable",
        "subRecordMapping internalId useAsAnInitializeValue useFirstRow key",
        {"conditional": "conditional"},
        _ROW_SYNONYMS,
    ),
    "lookup table": Part(
        "in an entry of lookups",
        "map allowFailures useDefaultOnMultipleMatches _lookupCacheId",
        "name default extract method relativeURI body postBody query recordType searchField resultField operator "
        "expression includeInactive sObjectType whereClause",
    ),
    "http": Part(
        "under `http:`",
        _EXISTENCE + "method relativeURI body headers requestType requestMediaType sendPostMappedData batchSize",
        "postBody response once file type",
        _LOOKUPS,
        _synonyms(relativeURI="url uri path"),
        is_open=True,
    ),
    "database": Part("under `rdbms:`", _EXISTENCE + "query queryType", "once", _LOOKUPS, is_open=True),
    "adaptor": Part(
        "under the adaptor's own field", _EXISTENCE, "hooks", {"mapping": "mapping", **_LOOKUPS}, is_open=True
    ),
    "file": Part(
        "under `file:`",
        "fileName encoding compressionFormat skipAggregation aggregation sortByFields csv xlsx json xml",
        "type output batchSize groupByFields groupEmptyValues",
        {"csv": "table", "xlsx": "table", "json": "nested file", "xml": "nested file", "filter": "logic", **_LOOKUPS},
        is_open=True,
    ),
    "table": Part(
        "under `csv:` or `xlsx:`, in `file:`",
        "hasHeaderRow keyColumns columnDelimiter rowDelimiter trimSpaces rowsToSkip includeHeader wrapWithQuotes "
        "replaceTabWithSpace replaceNewlineWithSpace truncateLastRowDelimiter disableQuoteAndStripEnclosingQuotes",
        synonyms=_synonyms(columnDelimiter="delimiter separator sep", rowsToSkip="skipRows"),
        is_open=True,
    ),
    "nested file": Part("under `json:` or `xml:`, in `file:`", "resourcePath", "body", is_open=True),
    "delta": Part("under `delta:`", "startDate lagOffset dateFormat dateField", is_open=True),
    "once": Part("under `once:`", "booleanField", is_open=True),
    "test": Part("under `test:`", "limit", is_open=True),
}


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

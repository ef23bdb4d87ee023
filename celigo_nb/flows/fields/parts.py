"""The objects that documents are made of, with the fields of each that are simulated or without effect on records.

A field is without effect if it cannot change which records go where with what content, given that a binding stands for
the application's answer. `gaps.py` has the fields and the values that are not simulated.

Sources and lookups share their adaptors' parts. There, a source's binding stands for the outcome of the response rules,
and a lookup's for that of parsing a file.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fields:
    """The fields of one kind of object, as names with spaces between."""

    simulated: str = ""
    without_effect: str = ""
    """Each with all that it holds."""
    children: Mapping[str, str] = field(default_factory=dict)
    """The part that a field holds, or holds a list of."""


_STORED = (
    "_id name description aiDescription lastModified createdAt deletedAt sandbox externalId _connectorId _templateId "
    "_sourceId draft draftExpiresAt debugUntil settingsForm preSave "
)
_STEP = "_connectionId adaptorType settings traceKeyTemplate "
_STEP_WITHOUT_EFFECT = _STORED + (
    "_integrationId _httpConnectorId apiIdentifier apim assistant assistantMetadata useTechAdaptorForm unencrypted "
    "sampleData sampleHeaders sampleQueryParams rawData distributed filesystem topic idLockTemplate nsDomainType "
)
_STEP_CHILDREN = {
    **dict.fromkeys(("filter", "inputFilter", "transform"), "logic"),
    "hooks": "hooks",
    "mapping": "mapping",
    "mappings": "row",
}
_LOOKUPS = {"lookups": "lookup table"}
_EXPORT = _STEP + "groupByFields mockOutput "
# The adaptors that only say what to ask the application for.
_EXPORT_WITHOUT_EFFECT = _STEP_WITHOUT_EFFECT + (
    "asynchronous isLookup simple cdc ftp s3 as2 mongodb dynamodb netsuite netsuite_da salesforce wrapper "
)
_EXPORT_CHILDREN = _STEP_CHILDREN | {
    **{key: key for key in ("delta", "once", "test", "webhook")},
    **dict.fromkeys(("rdbms", "jdbc"), "export database"),
    **dict.fromkeys(("salesforce", "wrapper"), "export adaptor"),
    "http": "export http",
    "rest": "export rest",
    "file": "export file",
    **_LOOKUPS,
}
_PROCESSOR = "oneToMany pathToMany inputContext "

_REQUEST = "method relativeURI headers body postBody "
_CONNECTOR = (
    "_httpConnectorVersionId _httpConnectorResourceId _httpConnectorEndpointId _httpConnectorEndpointIds blobFormat "
)
_HTTP_WITHOUT_EFFECT = _CONNECTOR + "isRest successMediaType errorMediaType followRedirects maxRedirects "
_RESPONSE_RULES = "successPath successValues failPath failValues errorPath "
_EXISTENCE = "ignoreExtract ignoreLookupName existingExtract existingLookupName updateExtract updateLookupName "
_FILE_WITHOUT_EFFECT = "directory backupDirectory backupPath purgeInternalBackup pgp fileDefinition "
_READING_TABLES = (
    "hasHeaderRow keyColumns columnDelimiter rowDelimiter trimSpaces rowsToSkip disableQuoteAndStripEnclosingQuotes "
)
_WRITING_TABLES = "includeHeader wrapWithQuotes replaceTabWithSpace replaceNewlineWithSpace truncateLastRowDelimiter "
_NETSUITE_WITHOUT_EFFECT = "recordTypeId batchSize customFieldMetadata preferences file isFileProvider "
_ROW = (
    "generate extract dataType default hardCodedValue lookupName "
    "extractDateFormat extractDateTimezone generateDateFormat generateDateTimezone "
)
_HOOKS = "preParse preSavePage preSend preMap postMap postSubmit postAggregate postResponseMap"
_DELTA_BEHIND = "_keepDeltaBehindFlowId _keepDeltaBehindExportId "
_FIELDS_AND_LISTS = Fields(children={"fields": "row 1.0", "lists": "list"})

FIELDS = {
    # Flows
    "flow": Fields(
        _DELTA_BEHIND + "schedule timezone settings disabled autoResolveMatchingTraceKeys aliases _integrationId "
        "_flowGroupingId _exportId _importId _runNextFlowIds _runNextExportIds isAbstract _abstractFlowId overrides",
        _STORED + "runPageGeneratorsInParallel overridesHelper numInstances free hidden logging wizardState "
        "lastExecutedAt resolvedAt",
        {"pageGenerators": "generator", "pageProcessors": "processor", "routers": "router"},
    ),
    "generator": Fields(
        _DELTA_BEHIND + "_exportId schedule skipRetries setupInProgress", "type hooks", {"hooks": "hooks"}
    ),
    "processor": Fields(
        "type _exportId _importId proceedOnFailure setupInProgress",
        "schedule filter inputFilter",
        {"hooks": "hooks", "responseMapping": "merge"},
    ),
    "router": Fields(
        "id routeRecordsTo routeRecordsUsing", "name description", {"branches": "branch", "script": "script"}
    ),
    "branch": Fields(
        "name branchId nextRouterId", "description", {"inputFilter": "logic", "pageProcessors": "processor"}
    ),
    # Exports
    "source": Fields(
        _EXPORT + "type pageSize skipRetries parsers dataURITemplate",
        _EXPORT_WITHOUT_EFFECT + _PROCESSOR + "inputFilter mapping mappings",
        _EXPORT_CHILDREN,
    ),
    "lookup": Fields(
        _EXPORT + _PROCESSOR,
        _EXPORT_WITHOUT_EFFECT + "type pageSize parsers delta once test webhook dataURITemplate",
        _EXPORT_CHILDREN,
    ),
    "delta": Fields("startDate lagOffset dateFormat", "dateField endDateField"),
    "once": Fields("booleanField"),
    "test": Fields("limit"),
    "webhook": Fields(
        "pathToRecords includeParentData",
        "provider verify token algorithm encoding key header path username password tokenLocation tokenHeaderName "
        "tokenHeaderScheme customTokenScheme tokenQueryParamName token_crypt token_salt key_crypt key_salt "
        "password_crypt password_salt _httpConnectorId requestMediaType successStatusCode successBody successMediaType "
        "successResponseHeaders challengeResponseHeaders challengeSuccessBody challengeSuccessStatusCode "
        "challengeSuccessMediaType",
    ),
    "export http": Fields(
        _REQUEST + "requestMediaType formType",
        _HTTP_WITHOUT_EFFECT + "type paging once file sendAuthForFileDownloads useXpathParser",
        {"response": "export response", **_LOOKUPS},
    ),
    "export response": Fields(_RESPONSE_RULES + "resourcePath", "resourceIdPath twoDArray blobFormat fileURLPaths"),
    "export rest": Fields(
        _REQUEST + "successPath successValues resourcePath",
        _CONNECTOR + "allowUndefinedResource once http pagingMethod pagingPostBody pageArgument "
        "skipArgument nextPagePath nextPageRelativeURI linkHeaderRelation maxPagePath maxCountPath lastPageStatusCode "
        "lastPagePath lastPageValue",
        _LOOKUPS,
    ),
    "export database": Fields("query", "once tables formType simple", _LOOKUPS),
    "export adaptor": Fields(
        without_effect="type api sObjectType id soql bulk distributed includeDeletedRecords function configuration"
    ),
    "export file": Fields(
        "type output encoding compressionFormat sortByFields groupByFields groupEmptyValues",
        _FILE_WITHOUT_EFFECT + "skipDelete batchSize includeSubdirectories",
        {"csv": "read table", "xlsx": "read table", "json": "read tree", "xml": "read tree", "filter": "logic"},
    ),
    "read table": Fields(_READING_TABLES, _WRITING_TABLES),
    "read tree": Fields("resourcePath"),
    # Imports
    "import": Fields(
        _STEP + _PROCESSOR + "ignoreExisting ignoreMissing mockResponse dataURITemplate",
        _STEP_WITHOUT_EFFECT + "inputFilter transform parsers sampleResponseData modelMetadata distributedAdaptorData "
        "deleteAfterImport tool aiAgent guardrail",
        _STEP_CHILDREN
        | {key: key for key in ("netsuite_da", "netsuite", "salesforce", "mongodb", "dynamodb", "wrapper")}
        | {key: key for key in ("ftp", "s3", "as2")}
        | dict.fromkeys(("rdbms", "jdbc"), "import database")
        | {"http": "import http", "rest": "import rest", "file": "import file", "responseTransform": "logic"}
        | _LOOKUPS,
    ),
    "import http": Fields(
        _REQUEST + _EXISTENCE + "type requestType requestMediaType formType sendPostMappedData batchSize",
        _HTTP_WITHOUT_EFFECT,
        {"response": "import response", **_LOOKUPS},
    ),
    "import response": Fields(_RESPONSE_RULES + "resourcePath resourceIdPath"),
    "import rest": Fields(
        _REQUEST + _EXISTENCE + "requestType successPath successValues responseIdPath", _CONNECTOR, _LOOKUPS
    ),
    "import database": Fields(_EXISTENCE + "query queryType", "bulkInsert bulkLoad", _LOOKUPS),
    "netsuite_da": Fields(
        "operation recordType restletVersion useSS2Restlets retryUpdateAsAdd",
        _NETSUITE_WITHOUT_EFFECT + "recordIdentifier missingOrCorruptedDAConfig isMigrated rawOverride",
        {"internalIdLookup": "internalIdLookup", "mapping": "mapping", **_LOOKUPS},
    ),
    "internalIdLookup": Fields("expression searchField operator extract"),
    "netsuite": Fields(without_effect=_NETSUITE_WITHOUT_EFFECT + "operation recordType"),
    "salesforce": Fields(
        "operation sObjectType",
        "api soap upsertpicklistvalues document attachment contentVersion",
        {"idLookup": "idLookup", "upsert": "upsert", **_LOOKUPS},
    ),
    "idLookup": Fields("whereClause extract"),
    "upsert": Fields("externalIdField"),
    "mongodb": Fields("ignoreExtract", "method collection upsert"),
    "dynamodb": Fields("ignoreExtract", "region method tableName expressionAttributeNames"),
    "wrapper": Fields(_EXISTENCE, "function configuration", _LOOKUPS),
    "ftp": Fields("fileName", "_tpConnectorId directoryPath inProgressFileName backupDirectoryPath"),
    "s3": Fields("fileKey", "region bucket backupBucket serverSideEncryptionType"),
    "as2": Fields(without_effect="_tpConnectorId messageIdTemplate maxRetries headers"),
    "import file": Fields(
        "type fileName encoding skipAggregation aggregation batchSize",
        _FILE_WITHOUT_EFFECT + "delete skipRename json xml",
        {"csv": "written table", "xlsx": "written table", "json": "written tree", "xml": "written tree", **_LOOKUPS},
    ),
    "written table": Fields(
        _WRITING_TABLES + "columnDelimiter rowDelimiter", "hasHeaderRow keyColumns trimSpaces rowsToSkip"
    ),
    "written tree": Fields(without_effect="resourcePath body"),
    # Scripts, rules and mappings
    "hooks": Fields("", "preSend filter inputFilter transform", dict.fromkeys(_HOOKS.split(), "script")),
    "script": Fields("function _scriptId _stackId configuration"),
    "logic": Fields(
        "type version",
        children={
            "expression": "expression",
            "script": "script",
            "rulesTwoDotZero": "transformation",
            "rules": "row 1.0",
        },
    ),
    "expression": Fields("version", children={"rulesTwoDotZero": "transformation", "rules": "row 1.0"}),
    "transformation": Fields("mode inputContext", children={"mappings": "row", **_LOOKUPS}),
    "row": Fields(
        _ROW + "status",
        "sourceDataType description name",
        {"mappings": "row", "buildArrayHelper": "row", "conditional": "conditional"},
    ),
    "conditional": Fields("when lookupName expression"),
    "mapping": _FIELDS_AND_LISTS,
    "merge": _FIELDS_AND_LISTS,
    "list": Fields("generate jsonPath", children={"fields": "row 1.0"}),
    "row 1.0": Fields(
        _ROW + "discardIfEmpty immutable",
        "internalId isKey useAsAnInitializeValue useFirstRow key",
        {"conditional": "conditional", "subRecordMapping": "subrecord"},
    ),
    "subrecord": Fields("jsonPath", "recordType referenceFieldId", {"mapping": "mapping", **_LOOKUPS}),
    "lookup table": Fields(
        "name map default allowFailures useDefaultOnMultipleMatches _lookupCacheId extract resultField "
        "relativeURI query recordType searchField operator expression sObjectType whereClause",
        "method body postBody includeInactive useImportHeaders",
    ),
}

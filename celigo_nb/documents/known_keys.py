"""The platform's field names, by which a flow cell tells a typo from a field that celigo-nb does not read."""

from celigo_nb.documents import model
from celigo_nb.errors import nearest

_NEAR_MISS = 0.84


def _keys(read: type[model.Model] | None, others: str) -> frozenset[str]:
    return frozenset([*(read.__struct_encode_fields__ if read else ()), *others.split()])


_STORED = (
    "description aiDescription lastModified createdAt deletedAt sandbox externalId _connectorId _templateId _sourceId "
)
_STEP = _STORED + (
    "_httpConnectorId netsuite_da inputContext "
    "_integrationId apiIdentifier assistant assistantMetadata settingsForm sampleData rawData lookups "
    "dataURITemplate http rest file ftp s3 as2 rdbms jdbc mongodb dynamodb netsuite salesforce wrapper parsers "
)

FLOW = _keys(
    model.Flow,
    _STORED + "disabled schedule timezone skipRetries free autoResolveMatchingTraceKeys logging overrides "
    "overridesHelper settingsForm aliases lastExecutedAt resolvedAt",
)
GENERATOR = _keys(model.Generator, "export type schedule skipRetries _keepDeltaBehindFlowId _keepDeltaBehindExportId")
PROCESSOR = _keys(model.Processor, "import lookup export")
ROUTER = _keys(model.Router, "description")
BRANCH = _keys(model.Branch, "description branchId")
EXPORT = _keys(model.Export, _STEP + "delta valueDelta once test webhook distributed skipRetries asynchronous")
IMPORT = _keys(model.Import, _STEP + "idLockTemplate blob blobKeyPath distributed sampleResponseData")
HOOKS = _keys(None, "preParse preSavePage preSend preMap postMap postSubmit postAggregate postResponseMap")
SCRIPT_REF = _keys(model.ScriptRef, "")
LOGIC = _keys(model.Logic, "")
EXPRESSION = _keys(model.Expression, "")
MAPPING_ROW = _keys(
    None,
    "generate extract dataType sourceDataType status default hardCodedValue conditional lookupName mappings "
    "buildArrayHelper description extractDateFormat extractDateTimezone generateDateFormat generateDateTimezone",
)
LOOKUP = _keys(
    None,
    "name map default allowFailures useDefaultOnMultipleMatches _lookupCacheId extract method relativeURI body "
    "postBody query recordType searchField resultField operator expression includeInactive sObjectType whereClause",
)


def meant(key: str, known: frozenset[str]) -> str | None:
    """The known key that `key` is a near miss of."""
    if key in known:
        return None
    swapped = (key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(len(key) - 1))
    return next((each for each in swapped if each in known), None) or nearest(key, known, _NEAR_MISS)

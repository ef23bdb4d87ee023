"""What each field of a flow cell means, and the values that it can take, for completion."""

from typing import get_args

from celigo_nb.flows.documents.operations import NETSUITE, SALESFORCE
from celigo_nb.flows.fields.parts import FIELDS
from celigo_nb.flows.fields.survey import tests_of
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.mapper_model import DataType

NO_EFFECT = "Kept for the platform, with no effect here"


def _table(text: str) -> dict[str, str]:
    """Each line has names with commas between, a colon, and their meaning."""
    rows = (line.strip().split(": ", 1) for line in text.strip().split("\n"))
    return {name: meaning for names, meaning in rows for name in names.split(", ")}


_SWITCHES = _table("""
    disabled: Whether the flow is switched off
    autoResolveMatchingTraceKeys: Whether a newer record resolves open errors with its trace key
    isAbstract: Whether it is a pattern for instance flows
    skipRetries: Whether failed records keep no retry data
    setupInProgress: Whether the step is still unfinished
    proceedOnFailure: Whether a record that fails here goes on to the next step
    oneToMany: Whether each element at pathToMany is a record of its own
    ignoreExisting: Whether records that exist already are skipped
    ignoreMissing: Whether records that do not exist yet are skipped
    includeParentData: Whether each record also gets the rest of the body
    groupEmptyValues: Whether rows with an empty key are grouped too
    hasHeaderRow: Whether the first row names the columns
    trimSpaces: Whether spaces round each value are removed
    disableQuoteAndStripEnclosingQuotes: Whether quotes protect no delimiter
    sendPostMappedData: Whether the body reads the mapped record
    useSS2Restlets: Whether SuiteScript 2 is used
    retryUpdateAsAdd: Whether an update that finds nothing adds instead
    skipAggregation: Whether each page is a file of its own
    includeHeader: Whether a row of column names is written
    wrapWithQuotes: Whether every value is quoted
    replaceTabWithSpace: Whether tabs in values become spaces
    replaceNewlineWithSpace: Whether line breaks in values become spaces
    truncateLastRowDelimiter: Whether the last row has no line break
    discardIfEmpty: Whether an empty value is left out
    immutable: Whether an error about this field fails the record
    allowFailures: Whether a record with no match goes on, with the default
    useDefaultOnMultipleMatches: Whether several matches give the default
""")

# `part.key` comes before `key`.
_KEYS = _SWITCHES | _table("""
    pageGenerators: The sources, where records come from
    pageProcessors: The imports and lookups, in order
    routers: The routers, which send records down branches
    export: An export: its fields, or the name of one
    lookup: A step that fetches more data for each record
    import: A step that sends records to a destination
    name: Its name
    description: A note for people
    schedule: When it runs, as a cron expression of six fields
    timezone: The time zone of the schedule
    settings: Custom settings, which scripts and templates can read
    aliases: Names by which scripts find other resources
    overrides: What this instance changes in its abstract flow
    _abstractFlowId: The abstract flow that this is an instance of
    _integrationId: The integration that holds it
    _flowGroupingId: The flow group that holds it
    _exportId: The id of an export
    _importId: The id of an import
    _connectionId: The id of its connection
    _scriptId: The id of a script
    _stackId: The id of a stack
    _lookupCacheId: The lookup cache to read
    _runNextFlowIds: The flows to start when this one completes
    _runNextExportIds: The sources of other flows to start when this one completes
    _keepDeltaBehindFlowId: The flow whose checkpoint this one may not pass
    _keepDeltaBehindExportId: The export whose checkpoint this one may not pass
    hooks: The script functions to call, by hook point
    responseMapping: What to copy from the response into the record
    id: What nextRouterId calls this router
    routeRecordsTo: Whether a record takes one branch, or all that match
    routeRecordsUsing: Whether filters or a script choose the branch
    branches: The ways that a record can go, in order
    branchId: The branch's id
    nextRouterId: The router that records go to after this branch
    branch.inputFilter: The condition for taking this branch
    inputFilter: The condition for looking a record up
    import.filter: The condition for sending a record. Others skip this step
    export file.filter: The condition for reading a file
    filter: The condition for keeping a record
    transform: Reshapes each record that is read
    responseTransform: Reshapes each response
    script: A script's function, as script.function
    function: The function to call
    configuration: What the function gets as options.configuration
    adaptorType: The kind of application, such as HTTPImport
    traceKeyTemplate: A template for the key that a record is known by
    dataURITemplate: A template for a link to the record in its application
    groupByFields, keyColumns: The fields that gather rows into one record
    sortByFields: The fields that rows are sorted by
    mockOutput: Records to use when nothing is bound
    mockResponse: Responses to use when nothing is bound
    pageSize: Records per page
    batchSize: Records per request or file
    parsers: How XML is read
    pathToMany: The array whose elements are the records, under oneToMany
    inputContext: Whether paths start at the record or at its envelope
    source.type: Which records are read
    processor.type: Whether the step is an import or a lookup
    logic.type: Whether rules or a script do the work
    export file.type, import file.type: The file's format
    import http.type: Whether records or files are sent
    delta: How a delta export finds what has changed
    once: How records are marked as read
    test: How much a test export reads
    webhook: How requests become records
    startDate: Where the first run starts reading
    lagOffset: Milliseconds to read back before the checkpoint
    dateFormat: How the checkpoint is written in the request
    booleanField: The field that marks a record as read
    limit: The most records to read
    pathToRecords, resourcePath: Where the records are in the body
    http: The HTTP request, and how its response is read
    rest: The request, in the older REST adaptor's form
    rdbms, jdbc: The database query
    file: How the file is read or written
    netsuite: A NetSuite record type, operation, search and mapping
    netsuite_da: NetSuite's settings, in the platform's own form
    salesforce, mongodb, dynamodb, wrapper, ftp, s3, as2: The settings of this adaptor
    method: The HTTP method
    relativeURI: A template for the address, after the connection's base
    headers: The request's headers, each a name and a value
    body, postBody: A template for the request's body
    requestMediaType: The format of the request's body
    formType: Which of the platform's forms edits it
    requestType: Which request creates, and which updates
    response: How the response is read
    successPath: The field of the response that tells of success
    successValues: The values at successPath that mean success
    failPath: The field of the response that tells of failure
    failValues: The values at failPath that mean failure
    errorPath: Where the error's message is in the response
    resourceIdPath, responseIdPath: Where the record's id is in the response
    ignoreExtract, existingExtract, updateExtract: The field that a record has if it exists already
    ignoreLookupName, existingLookupName, updateLookupName: The lookup that finds whether a record exists
    query: A template for the SQL
    queryType: The kind of SQL statement
    output: What is made of each file
    encoding: The file's character encoding
    compressionFormat: How the file is compressed
    csv, xlsx, json, xml: The settings of this format
    columnDelimiter: What stands between columns
    rowDelimiter: What stands between rows
    rowsToSkip: How many rows to skip at the top
    fileName, fileKey: A template for the file's name
    aggregation: Which records share a file
    operation: What is done with each record
    recordType, sObjectType: The type of record in the application
    restletVersion: Which version of Celigo's NetSuite app is used
    internalIdLookup, idLookup: The search for the existing record
    searchField: The field to search by
    operator: How the search compares
    whereClause: The condition of the search, in SOQL
    upsert: How an upsert finds its record
    externalIdField: The field that an upsert matches on
    logic.expression: The rules
    conditional.expression: A template that decides whether the row is written
    expression: The criteria of the search
    version: The version of the rules' format
    rules: The rules, in the platform's own form
    rulesTwoDotZero: A transformation, as Mapper 2.0 rows
    mode: Whether the rows make a new record or change this one
    mappings: Mapper 2.0 rows, such as ref: $.id
    mapping: A Mapper 1.0 mapping, of fields and lists
    lookups: Named tables and searches, which rows can use
    fields: The rows, each with an extract and a generate
    lists: The rows that build arrays
    generate: The field to write
    extract: Where the value comes from
    dataType: The type to write the value as
    default: The value to use when there is none
    hardCodedValue: A constant to write
    lookupName: The lookup that translates the value
    extractDateFormat: The format of the date that is read
    extractDateTimezone: The time zone of the date that is read
    generateDateFormat: The format to write the date in
    generateDateTimezone: The time zone to write the date in
    status: Whether the row runs
    buildArrayHelper: Where the array's elements come from
    conditional: When the row is written
    when: The condition for writing the row
    jsonPath: The part of the record that its rows read
    subRecordMapping: The mapping of a NetSuite subrecord
    map: The value to give for each value that is read
    resultField: The field of the match to give
""")

_OPERATIONS = _table("""
    add, insert: Creates the record
    update: Changes the record that the search finds
    addupdate: Changes the record if it is found, and else creates it
    delete: Deletes the record that the search finds
    attach: Links two records
    detach: Unlinks two records
    upsert: Creates or changes the record by its external id
    upsertpicklistvalues: Creates or changes the values of a picklist
""")
_KINDS = {"string": "Text", "number": "A number", "boolean": "True or false", "object": "An object"}
_DATA_TYPES = {
    name: _KINDS.get(name) or f"An array of {name.removesuffix('array')}s"
    for name in get_args(DataType)
    if name != "json"
}
_FORMATS = {name: f"{name.upper()} files" for name in ("csv", "json", "xlsx", "xml")}
_VALUES = {
    "routeRecordsTo": _table("""
        first_matching_branch: A record takes the first branch that it matches
        all_matching_branches: Each branch that matches gets a copy
    """),
    "routeRecordsUsing": {
        "input_filters": "Each branch's inputFilter decides",
        "script": "The router's script decides",
    },
    "source.type": _table("""
        delta: What has changed since the last run
        once: Records not yet marked as read
        test: Only the first few records
        webhook: Requests that are sent to it
    """),
    "processor.type": {"import": "An import", "export": "A lookup"},
    "logic.type": {"expression": "Rules", "script": "A script's function"},
    "export file.type": _FORMATS,
    "import file.type": _FORMATS,
    "netsuite_da.operation": {name: _OPERATIONS[name] for name in NETSUITE.operations},
    "salesforce.operation": {name: _OPERATIONS[name] for name in SALESFORCE.operations},
    "row.dataType": _DATA_TYPES,
    "row 1.0.dataType": {name: each for name, each in _DATA_TYPES.items() if not name.startswith(("obj", "booleana"))},
    "status": {"Active": "The row runs", "Draft": "The row does not run"},
    "mode": {"create": "Only the mapped fields", "modify": "The record, with the mapped fields laid over it"},
    "inputContext": {"record": "Paths start at the record", "envelope": "Paths start at $.record, $.settings or $.job"},
    "when": _table("""
        extract_not_empty: Only if there is a value
        fail_record_when_empty: With no value, the record fails (Mapper 2.0)
        record_created: Only for a new record
        record_updated: Only for an existing record
        lookup_not_empty: Only if the lookup finds something (Mapper 1.0)
        lookup_empty: Only if the lookup finds nothing (Mapper 1.0)
    """),
    "method": {"GET": "Reads", "POST": "Creates", "PUT": "Replaces", "PATCH": "Changes", "DELETE": "Deletes"},
    "requestType": {"CREATE": "The request for a new record", "UPDATE": "The request for an existing record"},
    "requestMediaType": {"json": "JSON", "xml": "XML", "urlencoded": "A form's fields"},
    "aggregation": {"all": "One file for the run", "page": "A file for each page", "key": "A file for each key"},
    **{name: {"true": "Yes", "false": "No"} for name in _SWITCHES},
}
_ALWAYS_MEANT = ("name", "description", "netsuite")


def meaning_of(part: str, key: str) -> str:
    """What a field of a part means, without a full stop."""
    fields = FIELDS[part]
    if key in fields.without_effect.split() and key not in _ALWAYS_MEANT:
        return NO_EFFECT
    if part == "hooks":
        return HOOK_POINTS[key].purpose.removesuffix(".") if key in HOOK_POINTS else NO_EFFECT
    gap = next((test.gap for test in tests_of(part) if test.keys == (key,) and not test.operator), None)
    if gap and key not in fields.simulated.split():
        return f"{gap.feature} (not simulated)"
    return _KEYS.get(f"{part}.{key}") or _KEYS.get(key) or "Not simulated"


def values_of(part: str, key: str) -> dict[str, str]:
    """The words that a field can hold, with their meanings."""
    return _VALUES.get(f"{part}.{key}") or _VALUES.get(key, {})

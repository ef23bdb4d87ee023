"""The fields that change what the platform does with records, and that a run goes on without."""

from collections.abc import Callable
from dataclasses import dataclass

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.step_kinds import ignores_file_settings, reads_events, reads_file_meta
from celigo_nb.nesting import value_at

WITHOUT_A_FILE = "the bound data is taken as already parsed"


@dataclass(frozen=True)
class Gap:
    """One feature that is not simulated. Its words complete "{feature} is not simulated, so {effect}"."""

    parts: str
    """The parts that its paths start at, with commas between."""
    paths: str
    """Its fields, with spaces between. `*` is any key. One that is empty or false does not count.

    `type=a|b` counts only with one of these values, and `type!=a|b` only with another.
    """
    feature: str
    """What the platform does."""
    effect: str
    """What happens here."""
    applies: Callable[[Document], bool] = lambda _: True
    """Whether they count in this document, which may keep settings that the platform no longer heeds."""


def _is_adaptor(name: str) -> Callable[[Document], bool]:
    return lambda step: step.get("adaptorType") in (None, name)


def _writes_files(step: Document) -> bool:
    return not ignores_file_settings(step)


def _searches_netsuite(step: Document) -> bool:
    return value_at(step, "netsuite", "type") in ("search", "restlet") and not reads_events(step)


def _has_app_hook(step: Document) -> bool:
    hooks = (each for each in step["hooks"].values() if value_at(each, "function"))
    return bool(step.get("_connectorId")) and not all(each.get("_scriptId") or each.get("_stackId") for each in hooks)


_EXPORTS = "source, lookup"
_STEPS = "source, lookup, import"
_STANDS_IN = "the step's binding, mock or placeholder answers for it"
_AS_BOUND = "the records are as they were bound"

GAPS = (
    # Flows and any step
    Gap("router", "nextRouterId", "Going on from a router itself", "only a branch's nextRouterId leads on"),
    Gap("flow, processor, lookup, import", "skipRetries", "Keeping no retry data", "only a source's setting counts"),
    Gap(
        _STEPS,
        "netsuite_da.hooks.*.function netsuite.restlet.hooks.*.function netsuite.distributed.hooks.*.function "
        "distributed.hooks.*.function",
        "A SuiteScript hook",
        "it is not called",
    ),
    Gap(
        _STEPS,
        "hooks.*.function",
        "A hook that runs in its Integration App",
        "only those that name a script or a stack are called",
        _has_app_hook,
    ),
    Gap(
        _STEPS,
        "file.type=filedefinition file.fileDefinition._fileDefinitionId _ediProfileId",
        "An EDI or fixed-width file definition",
        "the step's records are neither parsed from it nor written in it",
        _writes_files,
    ),
    Gap(_STEPS, "http._asyncHelperId", "Polling for the result", "the helper's exports and their hooks do not run"),
    Gap(
        "lookup, import",
        "http.response.allowArrayforSuccessPath",
        "Looking for success in each element of an array",
        "the value at successPath is compared whole",
    ),
    Gap(
        "lookup, import",
        "transform traceKeyTemplate",
        "`fileMeta` after the source",
        "it holds nothing",
        reads_file_meta,
    ),
    Gap(
        "lookup, import",
        "http.requestMediaType!=json http.batchSize!=1 http.sendPostMappedData=false http.response.failPath "
        "http.response.errorPath",
        "What a REST step holds only under `http`",
        "only its `rest` is read",
        lambda step: str(step.get("adaptorType")).startswith("REST") and bool(step.get("rest")),
    ),
    # Exports
    Gap(
        _EXPORTS,
        "type=blob http.type=blob as2.blob",
        "Storing a file as a blob",
        "a record has a blobKey only if one was bound",
    ),
    Gap(
        _EXPORTS,
        "file.output=blobKeys",
        "A file's transfer as a blob",
        "each bound file gives one record, with its fileMeta and no blobKey",
    ),
    Gap(_EXPORTS, "file.decrypt", "Decrypting a file", "the bound file must be the decrypted one"),
    Gap(
        _EXPORTS,
        "ftp.fileNameStartsWith ftp.fileNameEndsWith s3.keyStartsWith s3.keyEndsWith",
        "Choosing files by name",
        "all that is bound is read",
    ),
    Gap(_EXPORTS, "_postParseListenerId", "Telling a listener of each parsed file", "its flow does not start"),
    Gap(_EXPORTS, "mongodb.pathToRecords dynamodb.pathToRecords", "Splitting a document into records", _AS_BOUND),
    Gap(
        _EXPORTS,
        "file.includeParentData http.includeParentData http.response.includeParentData mongodb.includeParentData "
        "dynamodb.includeParentData",
        "Adding the data round a record to it",
        "no `_PARENT` is added",
    ),
    Gap(
        _EXPORTS,
        "netsuite.skipGrouping=false",
        "Grouping a search's rows by internal id",
        "a record is an array of rows only if it was bound as one",
        _searches_netsuite,
    ),
    Gap("source", "cdc.paths", "Keeping only some parts of a change event", _AS_BOUND),
    Gap(
        _EXPORTS,
        "type=tranlinedelta|valuedelta valueDelta",
        "Keeping track of changed lines or values",
        "every run reads all that is bound",
    ),
    Gap(
        "source",
        "type=once",
        "Marking records without a once.booleanField",
        "every run reads all that is bound",
        lambda step: not value_at(step, "once", "booleanField"),
    ),
    Gap("lookup", "type=delta|once|test", "Limiting what a lookup reads", "it gives all that it finds"),
    Gap(
        "lookup",
        "hooks.preParse._scriptId hooks.preParse._stackId file.filter.rules file.filter.expression.rules "
        "file.filter.script._scriptId file.sortByFields file.csv.keyColumns file.xlsx.keyColumns",
        "Preparing the files that a lookup reads",
        WITHOUT_A_FILE,
    ),
    # Imports
    Gap("import", "adaptorType=ToolImport tool", "A Tool step", _STANDS_IN, _is_adaptor("ToolImport")),
    Gap("import", "adaptorType=AiAgentImport aiAgent", "An AI agent step", _STANDS_IN, _is_adaptor("AiAgentImport")),
    Gap(
        "import",
        "adaptorType=GuardrailImport guardrail",
        "An AI guardrail step",
        _STANDS_IN,
        _is_adaptor("GuardrailImport"),
    ),
    Gap("import", "blob blobKeyPath", "Sending a stored file", "the record is sent in its place"),
    Gap("import", "maxAttempts!=1", "Trying a record again within its step", "its first answer stands"),
    Gap("import", "http.ignoreEmptyNodes", "Removing empty fields from the body", "they are sent"),
    Gap("import", "http.endPointBodyLimit", "Limiting a body's size", "only batchSize limits a request"),
    Gap("import", "http.response.hasHeader", "Reading a header row in the response", "each answer is taken as it is"),
    Gap(
        "import",
        "http.strictHandlebarEvaluation=false",
        "Rendering a missing field as blank",
        "it fails the record in a URI or a header",
    ),
    Gap(
        "import",
        "http.strictHandlebarEvaluation",
        "Failing a record for a field that its body template lacks",
        "that field is blank",
        lambda step: "{{" in str(value_at(step, "http", "body")),
    ),
    Gap(
        "import",
        "rdbms.queryType=bulk_insert|bulk_load jdbc.queryType=bulk_insert|bulk_load",
        "The SQL of a bulk insert or load",
        "there is no request stage",
    ),
    Gap(
        "import",
        "mongodb.document mongodb.update mongodb.filter dynamodb.itemDocument dynamodb.partitionKey dynamodb.sortKey "
        "dynamodb.updateExpression dynamodb.conditionExpression dynamodb.expressionAttributeValues",
        "Building a MongoDB or DynamoDB write from templates",
        "the mapped record is what is sent",
    ),
    Gap(
        "import",
        "mongodb.ignoreLookupFilter netsuite.internalIdLookup netsuite.lookups",
        "A search by the MongoDB or the older NetSuite adaptor",
        "no search is made",
    ),
    Gap(
        "import",
        "dynamodb.ignoreExtract",
        "Telling by a template that a record exists",
        "none is taken to exist",
        lambda step: "{{" in str(value_at(step, "dynamodb", "ignoreExtract")),
    ),
    Gap("import", "netsuite_da.useRawOverride", "Sending rawOverride", "the mapped record is what is sent"),
    Gap(
        "import",
        "netsuite.retryUpdateAsAdd",
        "Adding a record whose update failed",
        "it stays failed",
    ),
    Gap("import", "salesforce.soap.headers.allOrNone", "Undoing a batch for one failure", "each record fails alone"),
    Gap("import", "salesforce.removeNonSubmittableFields", "Removing read-only fields", "they are sent"),
    Gap("import", "file.type=xml", "Writing an XML file", "it is not among the run's files", _writes_files),
    Gap(
        "import",
        "file.json.body",
        "A JSON file's body template",
        "the file is an array of the records",
        lambda step: _writes_files(step) and value_at(step, "file", "type") == "json",
    ),
    Gap("import", "file.aggregation.type=key", "Writing a file for each key", "all are in one file", _writes_files),
    Gap(
        "import",
        "file.compressionFormat file.encrypt",
        "Compressing or encrypting a file",
        "the run's files are plain",
        _writes_files,
    ),
    Gap("import", "as2.fileNameTemplate", "Naming an AS2 message's file", "file.fileName names it"),
    # Mappings
    Gap(
        "row 1.0",
        "dataType!=string|number|boolean|stringarray|numberarray|json",
        "Converting to this Mapper 1.0 type",
        "the values stay as they are",
    ),
    Gap(
        "row 1.0",
        "conditional.when=ignore_if_set",
        "Keeping a value that NetSuite holds",
        "the row is mapped as if it held none",
    ),
)

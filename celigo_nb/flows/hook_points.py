"""Each hook point, described once. The plan, the stubs, `%celigo_hooks` and the manual's table all read this."""

import re
from dataclasses import dataclass
from typing import Literal

from celigo_nb.errors import CeligoError, suggest

Owner = Literal["export", "import", "lookup", "page processor", "router", "API", "connection"]

SETTINGS_SCOPES = {
    "integration": "integration",
    "flowGrouping": "flow group",
    "flow": "flow",
    "connection": "connection",
    "iClient": "iClient",
    "export": "export",
    "import": "import",
}
"""The keys of `options.settings`, outermost first, and whose settings each holds."""

_JOB = {"settings": "custom settings, by scope", "job": "the running job"}
_PAGE_HOOK = {
    **_JOB,
    "configuration": "the hook reference's own configuration",
    "testMode": "true in a test run",
    "sandbox": "true in a sandbox integration",
    "_flowId": "",
    "_integrationId": "",
    "_parentIntegrationId": "",
    "_apiId": "",
    "_connectionId": "",
}
_IMPORT_HOOK = {**_PAGE_HOOK, "_importId": ""}
_DELTA = {"lastExportDateTime": "delta exports only", "currentExportDateTime": "delta exports only"}
_WRAPPERS = "one element per record, in order: { data } to send it, { errors } to fail it, {} to skip it"


@dataclass(frozen=True)
class HookPoint:
    name: str
    owner: Owner
    purpose: str
    called_for: str
    """It is called once for each of these."""
    wishes: tuple[str, ...]
    """What it is the right hook for. Each follows "I want to"."""
    own_options: dict[str, str]
    """What the stage supplies for each call, and what each holds."""
    shared_options: dict[str, str]
    """What stays the same through a run. An id that does not apply is undefined."""
    returns: str
    throw_fails: str
    error_source: str
    example: str

    @property
    def in_flow(self) -> bool:
        return self.owner not in ("API", "connection")

    @property
    def subject(self) -> str:
        """The option that holds what it works on, and that its result is judged against."""
        others = {"postMap": "postMapData", "postSubmit": "responseData"}
        return others.get(self.name) or next(iter(self.own_options))


_POINTS = (
    HookPoint(
        name="preParse",
        owner="export",
        purpose="Repairs a file's text before it is parsed, once for each file.",
        called_for="file",
        wishes=("repair a file's text before it is parsed",),
        own_options={"preParseData": "the file's text", "fileMeta": "{ fileName, fileSize, lastModifiedTime }"},
        shared_options={**_PAGE_HOOK, "_exportId": ""},
        returns="{ preParseData, fileMeta }, changed or not",
        throw_fails="the run",
        error_source="pre_parse_hook",
        example="return { preParseData: options.preParseData, fileMeta: options.fileMeta }",
    ),
    HookPoint(
        name="transform",
        owner="export",
        purpose="Reshapes each record that an export reads.",
        called_for="record",
        wishes=("clean or reshape each record as it is read",),
        own_options={"record": "one record"},
        shared_options=_JOB,
        returns="the record",
        throw_fails="the record",
        error_source="transformation",
        example="return { ...options.record }",
    ),
    HookPoint(
        name="filter",
        owner="export",
        purpose="Decides which records go on. On an import, false skips that step only.",
        called_for="record",
        wishes=("leave records out, and have them counted as ignored",),
        own_options={"record": "one record, after any transform", "pageIndex": "from 0"},
        shared_options={**_JOB, **_DELTA},
        returns="true to keep the record",
        throw_fails="the record",
        error_source="output_filter",
        example="return true",
    ),
    HookPoint(
        name="preSavePage",
        owner="export",
        purpose="Changes, adds or removes records a page at a time, for every later step to see.",
        called_for="page",
        wishes=(
            "add a field that every later step can see",
            "split, merge or reject records at the source",
            "stop reading after this page",
        ),
        own_options={
            "data": "the page's records",
            "errors": "the page's errors so far: { code, message, source, retryDataKey }",
            "retryData": "by retryDataKey: { data, stage, traceKey }",
            "pageIndex": "from 0",
        },
        shared_options={
            **_PAGE_HOOK,
            **_DELTA,
            "_exportId": "",
            "files": "file exports only: one { fileMeta } per record",
        },
        returns="{ data, errors, abort, newErrorsAndRetryData }, never a bare array",
        throw_fails="the page",
        error_source="pre_save_page_hook",
        example="return { data: options.data, errors: options.errors, abort: false, newErrorsAndRetryData: [] }",
    ),
    HookPoint(
        name="branching",
        owner="router",
        purpose="Chooses each record's branches.",
        called_for="record",
        wishes=("choose a record's branches with more logic than a filter has",),
        own_options={"record": "one record"},
        shared_options={"settings": "custom settings, by scope, without a step's own"},
        returns="an array of branch indices from 0; one at most under first_matching_branch",
        throw_fails="the record",
        error_source="JavaScript(router)",
        example="return [0]",
    ),
    HookPoint(
        name="inputFilter",
        owner="lookup",
        purpose="Decides which records a lookup is made for. The others go on without its results.",
        called_for="record",
        wishes=("look up only some of the records",),
        own_options={"record": "one record", "pageIndex": "from 0"},
        shared_options=_JOB,
        returns="true to look the record up",
        throw_fails="the record",
        error_source="input_filter",
        example="return true",
    ),
    HookPoint(
        name="preMap",
        owner="import",
        purpose="Prepares records for this import's mapping. Later steps do not see its changes.",
        called_for="page",
        wishes=("prepare a value for one import's mapping", "skip or fail a record at one import"),
        own_options={"data": "the page's records"},
        shared_options=_IMPORT_HOOK,
        returns=_WRAPPERS,
        throw_fails="the page",
        error_source="pre_map_hook",
        example="return options.data.map(record => ({ data: record }))",
    ),
    HookPoint(
        name="postMap",
        owner="import",
        purpose="Changes the mapped records before they are sent. Later steps do not see its changes.",
        called_for="page",
        wishes=("change what is sent, after the mapping has built it",),
        own_options={"preMapData": "the records before mapping", "postMapData": "the same records, mapped"},
        shared_options=_IMPORT_HOOK,
        returns=_WRAPPERS,
        throw_fails="the page",
        error_source="post_map_hook",
        example="return options.postMapData.map(mapped => ({ data: mapped }))",
    ),
    HookPoint(
        name="postSubmit",
        owner="import",
        purpose="Reviews the destination's responses: rewords an error, ignores it, or adds one.",
        called_for="page",
        wishes=(
            "ignore or reword an error from the destination",
            "fail a record that the destination only seemed to accept",
        ),
        own_options={
            "preMapData": "the records before mapping",
            "postMapData": "the records as sent",
            "responseData": "one per record: { statusCode, errors, ignored, id, _json }",
        },
        shared_options=_IMPORT_HOOK,
        returns="responseData, with the same length",
        throw_fails="the page, which is already written",
        error_source="post_submit_hook",
        example="return options.responseData",
    ),
    HookPoint(
        name="postResponseMap",
        owner="page processor",
        purpose="Changes records after response mapping, for the steps after this one to see.",
        called_for="page",
        wishes=("use a response or a lookup's results in later steps",),
        own_options={
            "postResponseMapData": "the records, with what response mapping merged",
            "responseData": 'one per record; errors is absent, or an object keyed "0", "1"',
        },
        shared_options={**_IMPORT_HOOK, "_exportId": ""},
        returns="one plain record per record, in order",
        throw_fails="the page",
        error_source="post_response_map_hook",
        example="return options.postResponseMapData",
    ),
    HookPoint(
        name="postAggregate",
        owner="import",
        purpose="Runs once, after a file import has uploaded its one file.",
        called_for="run",
        wishes=("act once a file has been uploaded",),
        own_options={"postAggregateData": "the upload's result: { success, _json }"},
        shared_options=_IMPORT_HOOK,
        returns="nothing",
        throw_fails="the run",
        error_source="post_aggregate_hook",
        example="console.log(options.postAggregateData.success)",
    ),
    HookPoint(
        name="handleRequest",
        owner="API",
        purpose="Answers a request to a script-mode API.",
        called_for="request",
        wishes=("answer an HTTP request myself",),
        own_options={
            "method": "in upper case",
            "headers": "the request's headers, without Authorization",
            "queryString": "the parsed query",
            "body": "a JSON or form body, parsed; otherwise undefined",
            "rawBody": "the body as text",
        },
        shared_options={},
        returns="{ statusCode, headers, body }; with no statusCode or body the caller gets 501",
        throw_fails="the request, with 422",
        error_source="handle_request",
        example="return { statusCode: 200, headers: {}, body: options.body ?? {} }",
    ),
    HookPoint(
        name="contentBasedFlowRouter",
        owner="connection",
        purpose="Chooses the flow, and its source, for an AS2 or VAN message.",
        called_for="message",
        wishes=("choose the flow for an AS2 or VAN message",),
        own_options={
            "httpHeaders": "such as as2-from and as2-to",
            "mimeHeaders": "the headers of the message's content",
            "rawMessageBody": "the message as text",
        },
        shared_options={},
        returns="{ _flowId, _exportId }",
        throw_fails="the message",
        error_source="content_based_flow_router",
        example="return { _flowId: 'the id of a flow', _exportId: 'the id of its source' }",
    ),
)
HOOK_POINTS = {point.name: point for point in _POINTS}

LANES = {
    "Export": ("preParse", "read", "transform", "filter", "cut into pages", "preSavePage"),
    "Router": ("branching",),
    "Lookup": ("inputFilter", "look up", "response mapping", "postResponseMap"),
    "Import": (
        *("filter", "preMap", "mapping", "postMap", "send", "postSubmit"),
        *("response mapping", "postResponseMap", "postAggregate"),
    ),
}
"""Each kind of step's hooks in the order that they run, among what the platform itself does."""


def hook_point(name: str) -> HookPoint:
    if name not in HOOK_POINTS:
        raise CeligoError(f'There is no hook point "{name}". {suggest(name, HOOK_POINTS)}')
    return HOOK_POINTS[name]


def option_meanings(point: HookPoint) -> dict[str, str]:
    """Every option and what it holds. An id's name says that: `_flowId` is the flow's id."""
    options = {**point.own_options, **point.shared_options}
    return {
        option: meaning or f"the {re.sub('(?=[A-Z])', ' ', option[1:-2]).lower()}'s id"
        for option, meaning in options.items()
    }


def settings_scopes(point: HookPoint) -> dict[str, str]:
    """The keys that `options.settings` can have, and whose settings each holds."""
    if not point.in_flow:
        return {}
    lacking: tuple[str, ...] = ("export",) if point.owner == "import" else ("import",)
    if point.owner == "router":
        lacking = ("connection", "iClient", "export", "import")
    elif point.owner == "page processor" or point.name in ("filter", "transform"):
        lacking = ()
    return {scope: f"the {owner}'s custom settings" for scope, owner in SETTINGS_SCOPES.items() if scope not in lacking}


def stub(name: str) -> str:
    """A function that works as it is, with its contract in a comment."""
    point = hook_point(name)
    options = {**point.own_options, **point.shared_options}
    ids = [option for option, meaning in options.items() if not meaning]
    width = max(len(option) for option, meaning in options.items() if meaning)
    comment = [
        point.purpose,
        "",
        "options:",
        *(f"  {option:<{width}}  {meaning}" for option, meaning in options.items() if meaning),
        *([f"  {', '.join(ids)}"] if ids else []),
        "",
        f"Return {point.returns}.",
        f"A throw fails {point.throw_fails}.",
    ]
    lines = ["/*", *(f" * {line}".rstrip() for line in comment), " */"]
    return "\n".join([*lines, f"function {name}(options) {{", f"  {point.example}", "}"])


def stub_cell(name: str) -> str:
    return f"%%celigo_script my_{name}\n{stub(name)}"


STAND_IN_HOOKS = {
    "preSavePage": ("source", "lookup"),
    "preMap": ("import",),
    "postMap": ("import",),
    "postResponseMap": ("import", "lookup"),
}
"""The hooks that a Python function can stand in for, each with the kinds of step that have it."""

"""Runs one function at one hook point: on records, or on the very options that the platform gave it."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from celigo_nb.data.encode import Encoder
from celigo_nb.data.hook_options import checked_options, refuse_options_as_data
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents import hook_flow
from celigo_nb.flows.documents.live_store import LiveStore, Origin
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, checked
from celigo_nb.flows.hook_points import HookPoint, hook_point
from celigo_nb.flows.plan.model import GivenMapping, Plan, PostMap, Submit, script_of
from celigo_nb.flows.plan.scope import inspected
from celigo_nb.workspace.integrator.inbound import try_handler
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.running import run_once, script_api
from celigo_nb.workspace.state import WorkspaceState

_TEXT_FILES = (".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson", ".xml")


def run_hook(
    state: WorkspaceState,
    hook: str,
    *,
    code: str | None,
    script: str | None,
    function: str | None,
    data: Any,
    options: Any,
    responses: Any,
    key: str | None,
    **flow_fields: Any,
) -> RunState:
    """Runs one function in the smallest flow that has its hook point. `flow_fields` go to `hook_flow`."""
    point, store = hook_point(hook), state.store
    document = _script(store, code, script)
    function = state.pool.entry_point(hook, inspected(document, store, state.pool), function)
    if options is not None:
        _refuse_rivals(point, {"data": data, "responses": responses, **flow_fields})
        options = checked_options(point, options)
        data = _records(point, options)
        flow_fields["page_size"] = len(data)
    elif data is None:
        raise CeligoError(f"DATA is missing. Give {hook} records to run on, or options copied from the platform.")
    else:
        refuse_options_as_data(point, data)
    documents = hook_flow.hook_flow(point, document, function, **flow_fields)
    # A copy, so that the function can read caches and leaves no write behind.
    scratch = LiveStore(store.adding(checked(documents), typed_in=True))
    prepare = partial(_prepare, point, options)
    if not point.in_flow:
        ref = {"_scriptId": document["_id"], "function": function}
        state.last_run = run = try_handler(script_api(state, {}, scratch=scratch), hook, ref, data, key, prepare)
    elif options is not None and point.called_for == "file":
        with TemporaryDirectory() as folder:
            file = _written(Path(folder), options)
            run = _run_flow(state, scratch, documents, file, responses, key, prepare)
    else:
        run = _run_flow(state, scratch, documents, data, responses, key, prepare)
    if script is not None:
        run.origin = Origin(state.live_store, run.origin.store, [("scripts", document["_id"])])
    return run


def _script(store: Store, code: str | None, name: str | None) -> Document:
    if code is None and name is not None:
        return store.find("scripts", name)
    if name is not None:
        raise CeligoError("Give the code, or the name of a script, but not both. Beside script=, write data=.")
    if not isinstance(code, str):
        raise CeligoError("Give the code as text, or name a script with script= or --script.")
    return hook_flow.script_holding(code)


def _run_flow(
    state: WorkspaceState,
    scratch: LiveStore,
    documents: dict[str, list[Document]],
    data: Any,
    responder: Any,
    key: str | None,
    prepare: Callable[[Plan], None],
) -> RunState:
    responders = {each["_id"]: responder for each in documents["imports"] if responder is not None}
    source = {documents["exports"][0]["_id"]: data}
    source |= {lookup["_id"]: lambda _: [{"found": True}] for lookup in documents["exports"][1:]}
    return run_once(state, documents["flows"][0], source, responders, key=key, scratch=scratch, prepare=prepare)


def _refuse_rivals(point: HookPoint, arguments: dict[str, Any]) -> None:
    """Refuses the arguments that would shape what the hook gets, since options leave them no effect."""
    rivals = ["data", "settings", "page_size"]
    if "postMapData" in point.own_options:
        rivals.append("mappings")
    if "responseData" in point.own_options:
        rivals.append("responses")
    if given := [name for name in rivals if arguments[name] is not None]:
        raise CeligoError(f"options is all that {point.name} gets, so leave out {' and '.join(given)}.")


def _in_step(options: dict[str, Any], point: HookPoint, name: str) -> list[Any] | None:
    """An option of a page hook, if it has a record for each of the page's."""
    page = options.get(name)
    fits = name in point.own_options and isinstance(page, list) and len(page) == len(options[point.subject])
    return page if fits and all(isinstance(each, dict | list) for each in page or []) else None


def _records(point: HookPoint, options: dict[str, Any]) -> list[Any]:
    """What enters the flow, so that the hook's result has records to be judged against."""
    if point.called_for == "page":
        pages = (_in_step(options, point, name) for name in ("preMapData", "postMapData", point.subject))
        return next(filter(None, pages))
    return [options["record"] if point.called_for == "record" else options]


def _written(folder: Path, options: dict[str, Any]) -> Path:
    """The text as a file, whose suffix says how the hook's result is parsed."""
    text, meta = options["preParseData"], options.get("fileMeta")
    name = PurePosixPath(str(meta.get("fileName")) if isinstance(meta, dict) else "")
    by_content = {"[": ".json", "{": ".json", "<": ".xml"}.get(text.lstrip()[:1], ".csv")
    path = folder / f"data{name.suffix if name.suffix.lower() in _TEXT_FILES else by_content}"
    path.write_bytes(text.encode(errors="replace"))
    return path


def _prepare(point: HookPoint, options: dict[str, Any] | None, plan: Plan) -> None:
    plan.show_calls = True
    if options is None:
        return
    # As in records, a whole number that JavaScript would round becomes text.
    options = dict(json.loads(Encoder().encode(options, "options")))
    step, call = next((step, call) for step, stage in plan.slots() if (call := script_of(stage)))
    call.options, call.unset = options, []
    # The stage follows these records through the hook by their identity, so it hands them over itself.
    call.from_stage = ["data"] if point.name == "preSavePage" else []
    if point.name == "postSubmit":
        submit = next(stage for stage in step.stages if isinstance(stage, Submit))
        submit.answer, submit.mock = "mock", options["responseData"]
    if point.called_for == "page" and (mapped := _in_step(options, point, "postMapData")):
        at = next(at for at, stage in enumerate(step.stages) if isinstance(stage, PostMap | Submit))
        step.stages.insert(at, GivenMapping(name="mapping", error_source="mapping", records=mapped))
        plan.number_stages()

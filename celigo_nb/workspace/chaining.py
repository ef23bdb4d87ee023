"""Starts the flows that follow a completed run."""

from collections import deque
from collections.abc import Callable, Iterator

from celigo_nb.engine.interrupts import attached_run
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, name_of
from celigo_nb.flows.plan.model import Note
from celigo_nb.workspace.run_state import RunState

Starter = Callable[[Document, list[str] | None], RunState]
"""Runs a flow: all its sources, or those with these ids."""


def run_chain(first: RunState, flow: Document, store: Store, start: Starter) -> None:
    """Breadth first, so that a flow with two parents runs after both. No flow runs twice, which ends any loop."""
    started = {flow["_id"]}
    waiting = deque([(first, [flow])])
    while waiting:
        run, path = waiting.popleft()
        if run.status != "completed" or run.trace.plan.test:
            continue
        for follower, sources in _followers(run, path[-1], store):
            name = name_of(follower)
            if any(each["_id"] == follower["_id"] for each in path):
                _note(run, "flow-loop", path=" → ".join(name_of(each) for each in (*path, follower)))
            elif follower.get("disabled"):
                _skip(run, f'flow "{name}"', "It is disabled.")
            elif follower["_id"] in started:
                _skip(run, f'flow "{name}"', "Another flow of this chain had started it.")
            else:
                try:
                    following = start(follower, sources)
                except CeligoError as error:
                    _skip(run, f'flow "{name}"', str(error))
                except BaseException as error:
                    run.next.extend(filter(None, [attached_run(error)]))
                    raise
                else:
                    run.next.append(following)
                    run.trace.started.append((name, following.status))
                    started.add(follower["_id"])
                    waiting.append((following, [*path, follower]))


def _followers(run: RunState, own: Document, store: Store) -> Iterator[tuple[Document, list[str] | None]]:
    plan = run.trace.plan
    for flow_id in plan.next_flows:
        if flow := store.get("flows", flow_id):
            yield flow, None
        else:
            _skip(run, f"flow {flow_id}", "The workspace has no flow with that _id.")
    if not plan.next_exports:
        return
    unplaced = dict.fromkeys(plan.next_exports)
    for flow in store.all("flows"):
        exports = [each for each in _sources(flow, store) if each in plan.next_exports]
        if exports and flow["_id"] != own["_id"]:
            unplaced = {each: None for each in unplaced if each not in exports}
            if flow["_id"] not in plan.next_flows:
                yield flow, exports
    for export_id in unplaced:
        _skip(run, f"export {export_id}", "It is a source of no other flow in the workspace.")


def _sources(flow: Document, store: Store) -> list[str]:
    try:
        return [] if flow.get("isAbstract") else step_ids(resolved(flow, store)[0]).sources
    except CeligoError:
        # A malformed flow loads, and says what is wrong when it is run itself.
        return []


def _skip(run: RunState, what: str, reason: str) -> None:
    _note(run, "next-flow-skipped", what=what, reason=reason)


def _note(run: RunState, code: str, **details: str) -> None:
    run.trace.plan.notes.append(Note(code=code, step=0, details=details))

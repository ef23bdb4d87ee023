"""Starts the flows that follow a completed run."""

from collections import deque
from collections.abc import Callable

from celigo_nb.engine.interrupts import attached_run
from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.links import next_links, source_ids
from celigo_nb.flows.documents.model import Document, Flow, typed
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.plan.model import Note
from celigo_nb.workspace.run_state import RunState

Starter = Callable[[Document, list[str] | None], RunState]
"""Runs a flow: all its sources, or those with these ids."""


def run_chain(first: RunState, flow: Document, store: Store, start: Starter) -> None:
    """Breadth first, so that a flow with two parents runs after both. No source runs twice, which ends any loop."""
    read = {flow["_id"]: _sources_read(first)}
    waiting = deque([(first, [flow])])
    while waiting:
        run, path = waiting.popleft()
        if run.status != "completed" or run.trace.plan.test:
            continue
        for follower_id, named in _followers(run, path[-1], store).items():
            follower = store.find("flows", follower_id)
            name, done = name_of(follower), read.get(follower_id, set())
            left = [each for each in named or source_ids(follower, store) if each not in done]
            if any(each["_id"] == follower_id for each in path) and not (named and left):
                _note(run, "flow-loop", path=" → ".join(name_of(each) for each in (*path, follower)))
            elif follower.get("disabled"):
                _skip(run, f'flow "{name}"', "It is disabled.")
            elif done and not left:
                _skip(run, f'flow "{name}"', "Another flow of this chain had started it.")
            else:
                try:
                    following = start(follower, left if named or done else None)
                except CeligoError as error:
                    _skip(run, f'flow "{name}"', str(error))
                except BaseException as error:
                    run.next.extend(filter(None, [attached_run(error)]))
                    raise
                else:
                    run.next.append(following)
                    run.trace.started.append((name, following.status))
                    read[follower_id] = done | _sources_read(following)
                    waiting.append((following, [*path, follower]))


def _sources_read(run: RunState) -> set[str]:
    return {step.id for step in run.trace.plan.steps if step.kind == "source" and not step.idle}


def _followers(run: RunState, own: Document, store: Store) -> dict[str, list[str] | None]:
    """By flow id: the sources to start, or None for the whole flow."""
    followers: dict[str, list[str | None]] = {}
    for link in next_links(typed(Flow, resolved(own, store)[0], place_of("flows", own)), store):
        if fault := link.fault(store):
            _skip(run, link.words(store), fault)
        elif link.flow_id:
            followers.setdefault(link.flow_id, []).append(link.export_id)
    return {key: None if None in exports else list(filter(None, exports)) for key, exports in followers.items()}


def _skip(run: RunState, what: str, reason: str) -> None:
    _note(run, "next-flow-skipped", what=what, reason=reason)


def _note(run: RunState, code: str, **details: str) -> None:
    run.trace.plan.notes.append(Note(code=code, step=0, details=details))

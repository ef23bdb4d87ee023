"""Tells which hook points a script's function is written for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from celigo_nb.flows.hook_points import HOOK_POINTS

if TYPE_CHECKING:
    from celigo_nb.workspace.workspace import Workspace

_HOOK_BY_FIELD = {
    **{name: name for name in HOOK_POINTS},
    "responseTransform": "transform",
    "routers": "branching",
    "apis": "handleRequest",
}


def hooks_wired_to(workspace: "Workspace", script: str, function: str) -> list[str]:
    documents = workspace.documents()
    named = zip(workspace.names("scripts"), documents["scripts"], strict=True)
    ids = [each["_id"] for name, each in named if script in (name, each["_id"])]
    wired = {hook for hook, ref in _references(documents) if ref["_scriptId"] in ids and ref["function"] == function}
    return [hook for hook in HOOK_POINTS if hook in wired]


def hooks_named_in(function: str) -> list[str]:
    """At most one. Everyday verbs give way: `filterPreMap` is a preMap that filters."""
    letters = function.replace("_", "").lower()
    named = [hook for hook in HOOK_POINTS if hook.lower() in letters]
    return sorted(named, key=lambda hook: hook not in ("filter", "transform"))[-1:]


def _references(value: Any, hook: str | None = None) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Each reference to a script's function, with the hook point of the nearest field above it."""
    if isinstance(value, list):
        for member in value:
            yield from _references(member, hook)
    elif isinstance(value, dict):
        if "_scriptId" in value and "function" in value:
            yield hook, value
        for field, member in value.items():
            yield from _references(member, None if field == "hooks" else _HOOK_BY_FIELD.get(field, hook))

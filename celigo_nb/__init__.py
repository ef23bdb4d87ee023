"""Run Celigo integrator.io flows and hooks on DataFrames, and account for every record."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from celigo_nb.errors import CeligoError, DataError, DocumentError, NotSimulatedError, ScriptError
from celigo_nb.redactor import not_secret

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from celigo_nb.course.exercise import Exercise
    from celigo_nb.data.lookups import Lookup
    from celigo_nb.data.responders import Response
    from celigo_nb.display.profile.report import profile
    from celigo_nb.display.records import Records
    from celigo_nb.platforms.js_mapper import JsMapper
    from celigo_nb.platforms.script_snap import ScriptSnap
    from celigo_nb.trace.storage.memory import trace_memory
    from celigo_nb.workspace.routing.lab import RoutingLab
    from celigo_nb.workspace.run import Run
    from celigo_nb.workspace.workspace import Reply, Workspace, current

__all__ = [
    "CeligoError",
    "DataError",
    "DocumentError",
    "Exercise",
    "JsMapper",
    "Lookup",
    "NotSimulatedError",
    "Records",
    "Reply",
    "Response",
    "RoutingLab",
    "Run",
    "ScriptError",
    "ScriptSnap",
    "Workspace",
    "current",
    "not_secret",
    "profile",
    "trace_memory",
]

# Imported on first use: the worker process imports this package too, and must not pay for pandas.
_HOMES = {
    "Exercise": "course.exercise",
    "JsMapper": "platforms.js_mapper",
    "Lookup": "data.lookups",
    "Records": "display.records",
    "Reply": "workspace.workspace",
    "Response": "data.responders",
    "RoutingLab": "workspace.routing.lab",
    "Run": "workspace.run",
    "ScriptSnap": "platforms.script_snap",
    "Workspace": "workspace.workspace",
    "current": "workspace.workspace",
    "profile": "display.profile.report",
    "trace_memory": "trace.storage.memory",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: "InteractiveShell") -> None:
    from celigo_nb.commands.magics import register

    register(shell)

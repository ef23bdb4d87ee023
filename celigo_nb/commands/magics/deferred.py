"""Imports the workspace only when a magic first needs it, which keeps `%load_ext` quick.

For the same reason, magics take names from the `celigo_nb` package, which imports each on first use.
"""

import sys
from typing import TYPE_CHECKING

import celigo_nb

if TYPE_CHECKING:
    from celigo_nb.workspace.state import WorkspaceState


def current_state() -> "WorkspaceState":
    from celigo_nb.workspace.workspace import current, workspace_state

    return workspace_state(current())


def ready_workspace() -> "celigo_nb.Workspace":
    """`celigo_nb.current()`, for a magic that needs the engine. The worker starts while the modules import."""
    if "celigo_nb.workspace.workspace" not in sys.modules:
        from celigo_nb.engine.process import WorkerProcess

        worker = WorkerProcess()
        current_state().pool.give_back(worker)
    return celigo_nb.current()

"""How magics reach the workspace without `%load_ext` paying for it.

They use the names of the `celigo_nb` package, which imports each on first use, and import its types only for checking.
"""

import sys
from typing import TYPE_CHECKING

import celigo_nb

if TYPE_CHECKING:
    from celigo_nb.workspace.state import WorkspaceState
    from celigo_nb.workspace.workspace import Workspace


def current_state() -> "WorkspaceState":
    from celigo_nb.workspace.workspace import current, workspace_state

    return workspace_state(current())


def ready_workspace() -> "Workspace":
    """`celigo_nb.current()`, for a magic that needs the engine. The worker starts while the modules import."""
    if "celigo_nb.workspace.workspace" not in sys.modules:
        from celigo_nb.engine.process import WorkerProcess

        worker = WorkerProcess()
        current_state().pool.give_back(worker)
    return celigo_nb.current()

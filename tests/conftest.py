import signal
from unittest.mock import patch

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from celigo_nb import Workspace, current
from celigo_nb.redactor import redactor

# What `make quick` leaves out: tests that start a browser, a kernel, a build or many processes, that run the manual,
# that wait for a limit, or that try many random inputs.
SLOW = (
    "tests/browser/",
    "tests/commands/cli/",
    "tests/course/",
    "tests/display/explorer/test_saved_notebook.py",
    "tests/display/explorer/test_stale_mark.py",
    "tests/display/test_export.py",
    "tests/display/test_progress.py",
    "tests/engine/test_isolation.py",
    "tests/engine/test_recovery.py",
    "tests/platforms/test_script_snap.py",
    "tests/platforms/test_snap_",
    "tests/promises/",
    "tests/release/",
    "tests/test_chromium.py",
    "tests/test_doc",
    "tests/test_packaging.py",
    "tests/trace/test_memory.py",
    "tests/trace/test_probes.py",
    "tests/workspace/integrator/",
    "tests/workspace/retries/test_retry_safety.py",
    "tests/workspace/routing/test_apply_keeps_the_cell.py",
)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW) or hasattr(item.obj, "hypothesis"):
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def _interrupts_raise():
    # A test run that was started in the background inherits an ignored SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(autouse=True)
def _secrets_stay_in_their_test():
    yield
    redactor.__init__()


@pytest.fixture(scope="session")
def _warm_workspace():
    with Workspace() as workspace:
        yield workspace


@pytest.fixture
def ws(_warm_workspace):
    """An empty workspace. It shares one worker with the other tests, which spares each the start-up."""
    workspace = Workspace()
    workspace._state.pool = _warm_workspace._state.pool
    return workspace


@pytest.fixture
def current_ws(ws):
    """Makes `celigo_nb.current()` that empty workspace."""
    current.cache_clear()
    with patch("celigo_nb.workspace.workspace.Workspace", return_value=ws):
        current()
    yield ws
    current.cache_clear()


@pytest.fixture
def bare_shell(current_ws, tmp_path):
    """An IPython shell in this process, which has run nothing yet."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    yield shell
    shell.restore_sys_module_state()
    shell.cleanup()
    InteractiveShell.clear_instance()

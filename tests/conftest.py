import signal
from unittest.mock import patch

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from celigo_nb import Workspace, current
from celigo_nb.redaction import redactor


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
    workspace._pool = _warm_workspace._pool
    return workspace


@pytest.fixture
def current_ws(ws):
    """Makes `celigo_nb.current()` that empty workspace."""
    current.cache_clear()
    with patch("celigo_nb.workspace.Workspace", return_value=ws):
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

from unittest.mock import patch

import pytest

from celigo_nb import Workspace, current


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

import pytest

from celigo_nb import Workspace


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

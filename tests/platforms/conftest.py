import pytest


@pytest.fixture(autouse=True)
def _own_workspace(current_ws):
    """These steps use the notebook's workspace, so each test gets an empty one."""

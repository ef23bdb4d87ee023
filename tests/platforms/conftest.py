import pytest


@pytest.fixture(autouse=True)
def _own_workspace(current_ws):
    """These steps borrow the limits and the worker of the notebook's workspace, so each test gets an empty one."""

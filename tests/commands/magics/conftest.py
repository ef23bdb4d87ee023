import pytest


@pytest.fixture
def shell(bare_shell):
    """A shell with the extension loaded, on an empty workspace, with `orders` holding three records."""
    bare_shell.run_cell("%load_ext celigo_nb\norders = [{'id': n, 'sku': f's{n}'} for n in (1, 2, 3)]").raise_error()
    return bare_shell

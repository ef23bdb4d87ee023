import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture
def shell(current_ws, tmp_path):
    """A shell with the extension loaded, on an empty workspace, with `orders` holding three records."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    shell.run_cell("%load_ext celigo_nb\norders = [{'id': n, 'sku': f's{n}'} for n in (1, 2, 3)]").raise_error()
    yield shell
    shell.restore_sys_module_state()
    shell.cleanup()
    InteractiveShell.clear_instance()

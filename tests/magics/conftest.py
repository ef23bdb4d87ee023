import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from celigo_nb.magics import commands, completion, downloads, review


@pytest.fixture
def shell(ws, monkeypatch, tmp_path):
    """A shell with the extension loaded, on an empty workspace, with `orders` holding three records."""
    for module in (commands, completion, downloads, review):
        monkeypatch.setattr(module, "current", lambda: ws)
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    shell.run_cell("%load_ext celigo_nb\norders = [{'id': n, 'sku': f's{n}'} for n in (1, 2, 3)]").raise_error()
    yield shell
    shell.restore_sys_module_state()
    shell.cleanup()
    InteractiveShell.clear_instance()

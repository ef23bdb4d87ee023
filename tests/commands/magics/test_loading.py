"""Loading the extension costs little: the workspace and its worker wait for the first cell that needs them."""

import subprocess
import sys

PROGRAM = """
import sys, psutil
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

config = Config({"HistoryManager": {"enabled": False}, "Completer": {"use_jedi": False}})
shell = InteractiveShell.instance(config=config, ipython_dir=sys.argv[1])
shell.run_line_magic("load_ext", "celigo_nb")
with provisionalcompleter():
    assert "print" in [each.text for each in shell.Completer.completions("prin", 4)]
heavy = ("pandas", "numpy", "msgspec", "ruamel", "zstandard", "httpx", "anywidget", "py_mini_racer")
ours = ("workspace", "flows.documents", "flows.plan", "engine", "trace", "display")
heavy += tuple(f"celigo_nb.{each}" for each in ours)
assert not (imported := [name for name in sys.modules if name.startswith(heavy)]), imported
assert psutil.Process().children() == []

shell.run_cell_magic("celigo_script", "s", "function preMap() {}")
assert len(psutil.Process().children()) == 1
"""


def test_loading_imports_nothing_heavy_and_starts_no_process(tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "preMap" in done.stdout

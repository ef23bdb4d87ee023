"""marimo has its own displays for tables, lists and dicts, which must not pass by the redactor."""

import subprocess
import sys

# In a process of its own, as marimo patches IPython and ipywidgets when it first displays something.
SCRIPT = """
import marimo
from celigo_nb import Workspace

with Workspace() as ws:
    ws.define_flow("f", "pageGenerators: [export: {name: shop}]\\npageProcessors: [import: {name: erp}]")
    records = [{"id": 1, "password": "hunter22", "note": "Oslo hunter22"}]
    run = ws.run("f", records)
    errors = ws.run_hook("filter", "function f(o) { throw o.record.note }", records).errors
    routed = ws.route(run, "erp").records("Everything else")
    for each in (run, run.sent(), run.sent().profile(), run.trace(1), errors, errors["message"], routed):
        print(ascii(marimo.as_html(each).text))
"""


def test_displays_mask_secrets():
    shown = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout
    assert "hunter22" not in shown
    assert ["Oslo" in each for each in shown.splitlines()] == [True] * 7

import nbformat
from nbclient import NotebookClient

PROGRAM = """
import time
from celigo_nb import Workspace
code = "const f = o => o.data.map(data => ({ data }))"
run = Workspace().run_hook("preMap", code, [{}] * 15, responses=lambda _: time.sleep(0.1))
"""


def test_a_long_run_shows_a_bar_and_then_clears_it():
    shown = []

    class Client(NotebookClient):
        def process_message(self, message, *arguments):
            shown.append(message["content"].get("data", {}).get("text/html"))
            return super().process_message(message, *arguments)

    Client(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(PROGRAM)])).execute()
    *bars, last = [html for html in shown if html is not None]
    assert ('max="15"' in bars[0], last) == (True, "")

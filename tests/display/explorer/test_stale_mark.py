"""A stale run says so wherever it is shown or saved."""

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from tests.support.flows import define, linear, rows

FLOW = (
    "%%celigo_flow f\npageGenerators: [{export: {name: src}}]\npageProcessors: [{import: {name: dst, filter: id > N}}]"
)


def test_the_static_view_is_marked_while_the_documents_differ(ws):
    run = define(ws, linear({"filter": "id > 0"})).run("f", rows(1))

    def views():
        return [repr(run), run._repr_html_(), *run._repr_mimebundle_().values()]

    define(ws, linear({"filter": "id > 1"}))
    assert all("Stale" in view and "Changed after this run: export" in view for view in views())
    define(ws, linear({"filter": "id > 0"}))
    assert not any("Stale" in view for view in views())


def test_an_earlier_output_is_marked_in_the_saved_and_the_exported_notebook():
    cells = ["%load_ext celigo_nb\ndata = [{'id': 1}]", FLOW.replace("N", "0"), "%celigo_run f data"]
    cells += [FLOW.replace("N", "1"), "%celigo_run f data", "print(Out[3].stale, Out[5].stale)"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    NotebookClient(notebook).execute()
    earlier, later = (notebook.cells[number].outputs[-1]["data"] for number in (2, 4))
    for kind in ("text/plain", "text/html"):
        assert ("Stale" in earlier[kind], "Stale" in later[kind]) == (True, False)
    assert notebook.cells[5].outputs[0]["text"] == "['import \"dst\"'] []\n"
    assert HTMLExporter().from_notebook_node(notebook)[0].count("Changed after this run") == 1

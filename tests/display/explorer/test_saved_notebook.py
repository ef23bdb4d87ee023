import nbformat
from nbclient import NotebookClient

CELLS = [
    "%load_ext celigo_nb\nrecords = [{'id': n, 'password': 'hunter22', 'text': str(n) * 9} for n in range(100_000)]",
    "%%celigo_hook filter records\nfunction filter(o) { if (o.record.id % 2) throw o.record; return o.record.id % 4 }",
]


def test_a_large_run_adds_little_to_the_notebook_and_no_secret():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS])
    # As a user's own client does; a batch run makes no widget.
    client = NotebookClient(notebook, on_notebook_start=lambda **_: setattr(client.kc, "allow_stdin", True))
    client.execute()
    assert "widgets" in notebook.metadata
    assert "application/vnd.jupyter.widget-view+json" in notebook.cells[1].outputs[-1]["data"]
    del notebook.cells[0]
    saved = nbformat.writes(notebook)
    assert (len(saved) < 200_000, "hunter22" in saved) == (True, False)

"""`celigo-nb lesson`."""

from pathlib import Path

from celigo_nb.commands.cli.pages import check_page_path, write_page
from celigo_nb.commands.cli.terminal import CLEAN, say
from celigo_nb.display.blocks import counted
from celigo_nb.errors import CeligoError

_USUAL_BYTES = 2_000_000


def write_lesson(notebooks: list[Path], output: Path) -> int:
    # The other commands do not pay for importing Jupyter's client.
    from celigo_nb.commands.lessons.markup import real
    from celigo_nb.commands.lessons.page import Page
    from celigo_nb.commands.lessons.running import read_notebook, run_notebook

    for position, path in enumerate(notebooks):
        if real(path) in map(real, notebooks[:position]):
            raise CeligoError(f"{path} is given twice.")
    read = [read_notebook(path) for path in notebooks]
    check_page_path(output, "--output", notebooks)
    ran = []
    for path, notebook in zip(notebooks, read, strict=True):
        say(f"Running {path}")
        ran.append(run_notebook(path, notebook))
    # Only now, because a secret that the last notebook learns is masked in the first too.
    page = Page(ran)
    write_page(output, "--output", page.html())
    for remark in page.remarks:
        say(remark)
    size = output.stat().st_size
    say(f"Wrote {output}: {counted(len(page.cells), 'live cell')}, {size / 1e6:.1f} MB.")
    if size > _USUAL_BYTES * len(notebooks):
        say("That is over 2 MB for a notebook. Smaller images, outputs or data would make it easier to send.")
    return CLEAN

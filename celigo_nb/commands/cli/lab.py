"""`celigo-nb lab`: opens the shipped notebooks."""

import os
from pathlib import Path

from jupyter_core.paths import jupyter_path

from celigo_nb.atomic import write_atomically
from celigo_nb.errors import CeligoError

FIRST_NOTEBOOK = "01-tour.ipynb"


def open_lab(folder: Path, jupyter_options: list[str], **settings: object) -> int:
    """Copies the shipped notebooks that `folder` lacks, and starts JupyterLab there."""
    shipped = next((path for path in map(Path, jupyter_path("celigo-nb", "notebooks")) if path.is_dir()), None)
    if shipped is None:
        raise CeligoError("The notebooks are missing from this installation. Install celigo-nb again.")
    folder.mkdir(parents=True, exist_ok=True)
    missing = [each for each in sorted(shipped.glob("*.ipynb")) if not os.path.lexists(folder / each.name)]
    for each in missing:
        # Half a copy would pass for the user's own notebook, and never be replaced.
        write_atomically(folder / each.name, each.read_bytes())
    print(f"Copied {len(missing)} notebook(s) to {folder}. Those already there are untouched.", flush=True)
    from jupyterlab.labapp import LabApp

    start = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}"]
    given = [f"--{name}={value}" for name, value in settings.items() if value is not None]
    LabApp.launch_instance([*start, *jupyter_options, *given])
    return 0

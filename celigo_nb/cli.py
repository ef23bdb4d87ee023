"""The `celigo-nb` command."""

import argparse
import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from jupyter_core.paths import jupyter_path

from celigo_nb.errors import CeligoError

FIRST_NOTEBOOK = "01-tour.ipynb"


def copy_notebooks(folder: Path) -> list[Path]:
    """Copies the shipped notebooks that `folder` lacks, and gives those that it copied."""
    shipped = next((path for path in map(Path, jupyter_path("celigo-nb", "notebooks")) if path.is_dir()), None)
    if shipped is None:
        raise CeligoError("The notebooks are missing from this installation. Install celigo-nb again.")
    folder.mkdir(parents=True, exist_ok=True)
    missing = [each for each in sorted(shipped.glob("*.ipynb")) if not os.path.lexists(folder / each.name)]
    return [Path(shutil.copyfile(each, folder / each.name)) for each in missing]


def _lab(folder: Path, jupyter_options: list[str]) -> None:
    copied = copy_notebooks(folder)
    print(f"Copied {len(copied)} notebook(s) to {folder}. Those already there are untouched.", flush=True)
    from jupyterlab.labapp import LabApp

    start = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}"]
    LabApp.launch_instance([*start, *jupyter_options])


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="celigo-nb", description="Run Celigo flows and hooks in Jupyter.")
    parser.add_argument("--version", action="version", version=version("celigo-nb"))
    lab = parser.add_subparsers(dest="command", required=True).add_parser(
        "lab",
        help="copy the notebooks to a folder, without overwriting, and open them in JupyterLab",
        epilog="Other options go to JupyterLab, written as --no-browser or --name=value.",
    )
    lab.add_argument("folder", nargs="?", type=Path, default=Path("celigo-notebooks"), help="default: %(default)s")
    # Declared so that the 8899 of `--port 8899` is not taken for the folder.
    lab.add_argument("--port", type=int, help="the port to listen on")
    lab.add_argument("--ip", help="the address to listen on")
    known, jupyter_options = parser.parse_known_args(arguments)
    jupyter_options += [f"--{name}={value}" for name in ("port", "ip") if (value := getattr(known, name)) is not None]
    try:
        _lab(known.folder, jupyter_options)
    except (CeligoError, OSError) as error:
        sys.exit(f"celigo-nb: {error}")

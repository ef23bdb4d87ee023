"""`celigo-nb run`: one flow on data files."""

import json
from pathlib import Path

from celigo_nb.commands.cli.page import check_page_path, write_page
from celigo_nb.commands.cli.terminal import CLEAN, FAILED, say
from celigo_nb.display.run import run_view
from celigo_nb.display.standalone import run_json, run_page
from celigo_nb.errors import CeligoError
from celigo_nb.workspace.run import run_state
from celigo_nb.workspace.workspace import Workspace


def run_flow(path: Path, flow: str, data: list[str], *, key: str | None, as_json: bool, page: Path | None) -> int:
    files = _files_by_step(data)
    if page:
        check_page_path(page, [path, *files.values()])
    with Workspace.load(path) as workspace:
        trace = run_state(workspace.run(flow, files, key=key)).trace
    if page:
        write_page(page, run_page(trace))
    say(json.dumps(run_json(trace), indent=2) if as_json else run_view(trace).text())
    return CLEAN if trace.status == "completed" and not trace.total("failed") else FAILED


def _files_by_step(data: list[str]) -> dict[str | None, Path]:
    """None stands for the flow's only source."""
    files: dict[str | None, Path] = {}
    for argument in data:
        step, file = argument.split("=", 1) if "=" in argument and not Path(argument).is_file() else (None, argument)
        if step == "" or not file:
            raise CeligoError(f'"{argument}" should be STEP=FILE, as in shop=orders.csv.')
        if step in files:
            raise CeligoError(f'"{step}" is given data twice.' if step else "Say which source each file is for.")
        files[step] = Path(file)
    return files

"""`celigo-nb run`, `describe`, `lint` and `verify`."""

from json import dumps, loads
from pathlib import Path
from typing import Any

from celigo_nb.commands.cli.pages import check_page_path, write_page
from celigo_nb.commands.cli.terminal import CLEAN, FAILED, say
from celigo_nb.display.run import run_json, run_page, run_view
from celigo_nb.display.verification import values_view
from celigo_nb.errors import CeligoError
from celigo_nb.workspace.run import run_state
from celigo_nb.workspace.workspace import Workspace


def describe_flows(path: Path, flow: str | None) -> int:
    with Workspace.load(path) as workspace:
        flows = [flow] if flow is not None else [each["_id"] for each in workspace.documents()["flows"]]
        if not flows:
            raise CeligoError(f"{path} holds no flow to describe.")
        say("\n\n".join(repr(workspace.describe(each)) for each in flows))
    return CLEAN


def lint_flows(path: Path, flow: str | None) -> int:
    with Workspace.load(path) as workspace:
        if not workspace.names("flows") and not workspace.names("scripts"):
            raise CeligoError(f"{path} holds no flow or script to check.")
        report = workspace.lint(flow)
    say(repr(report))
    return CLEAN if report.clean else FAILED


def verify_flow(path: Path, flow: str, capture: Path, *, values: bool) -> int:
    with Workspace.load(path) as workspace:
        verification = workspace.verify(flow, capture)
    say(repr(verification))
    if values and len(differences := verification.df):
        say("\n" + values_view(differences).text())
    return CLEAN if verification.matches else FAILED


def run_flow(
    path: Path,
    flow: str,
    data: list[str],
    *,
    json: bool,
    html: Path | None,
    only: str | None,
    settings: Path | None,
    **options: Any,
) -> int:
    files = _files_by_step(data)
    if html:
        check_page_path(html, "--html", [path, *files.values()])
    options["only"] = None if only is None else [key.strip() for key in only.split(",")]
    options["settings"] = settings and _read_settings(settings)
    with Workspace.load(path) as workspace:
        state = run_state(workspace.run(flow, files, **options))
        trace = state.trace
        if html:
            write_page(html, "--html", run_page(trace, state.prober))
        say(dumps(run_json(trace), indent=2) if json else run_view(trace, state.prober).text())
    return CLEAN if trace.status == "completed" and not trace.total("failed") else FAILED


def _read_settings(file: Path) -> Any:
    try:
        return loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise CeligoError(f"The settings in {file} are not valid JSON: {error}.") from None


def _files_by_step(data: list[str]) -> dict[str | None, Path]:
    """Reads the STEP=FILE arguments. The key None stands for the flow's only source."""
    files: dict[str | None, Path] = {}
    for argument in data:
        step, file = argument.split("=", 1) if "=" in argument and not Path(argument).is_file() else (None, argument)
        if step == "" or not file:
            raise CeligoError(f'"{argument}" should be STEP=FILE, as in shop=orders.csv.')
        if step in files:
            raise CeligoError(f'"{step}" is given data twice.' if step else "Say which source each file is for.")
        files[step] = Path(file)
    return files

"""`celigo-nb run`, `describe`, `lint` and `verify`. The page of `run --html` replaces nothing but an earlier page."""

import os
import re
from collections.abc import Iterable
from json import dumps, loads
from pathlib import Path, PurePosixPath
from typing import Any

from celigo_nb.atomic import write_atomically
from celigo_nb.commands.cli.terminal import CLEAN, FAILED, say
from celigo_nb.display.run import run_json, run_page, run_view
from celigo_nb.display.verification import values_view
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.layout import family_at
from celigo_nb.workspace.run import run_state
from celigo_nb.workspace.workspace import Workspace

_HEAD_BYTES = 8192
_PAGE_START = re.compile(
    rb'<!DOCTYPE html>\s*<html lang="en">\s*<head>.*</title>\s*</head>\s*'
    rb'<body style="margin:24px;font:14px/1.4 system-ui,sans-serif;color:#212121;background:#fff">',
    re.DOTALL,
)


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
        _check_page_path(html, [path, *files.values()])
    options["only"] = None if only is None else [key.strip() for key in only.split(",")]
    options["settings"] = settings and _read_settings(settings)
    with Workspace.load(path) as workspace:
        state = run_state(workspace.run(flow, files, **options))
        trace = state.trace
        if html:
            _write_page(html, run_page(trace, state.prober))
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


def _check_page_path(page: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuses a path at which the page would replace an input or any other file, or be loaded as a document."""
    try:
        # As it will be written: "new/../orders.csv" does not exist, and yet leads to orders.csv.
        if reason := _reason_to_refuse(Path(os.path.realpath(page)), inputs):
            raise CeligoError(f"The page cannot be written to {page}: {reason}. Give --html another name.")
    except OSError as error:
        raise _unwritable(page, error) from None


def _write_page(page: Path, html: str) -> None:
    # A file may have appeared during the run.
    _check_page_path(page)
    try:
        write_atomically(page, html.encode())
    except OSError as error:
        raise _unwritable(page, error) from None


def _unwritable(page: Path, error: OSError) -> CeligoError:
    return CeligoError(f"The page cannot be written to {page}: {error.strerror}.")


def _reason_to_refuse(page: Path, inputs: Iterable[Path]) -> str | None:
    if any(each.exists() and page.exists() and page.samefile(each) for each in inputs):
        return "it is an input of this run"
    if os.path.lexists(page) and not _is_replaceable(page):
        return "it exists, and is not a page that celigo-nb wrote"
    if not (parent := next(each for each in page.parents if each.exists())).is_dir():
        return f"{parent} is not a folder"
    name = PurePosixPath(page.as_posix())
    if page.suffix in (".json", ".js") and family_at(name.with_suffix(".json")):
        return "a file of that name is loaded as a document"
    return None


def _is_replaceable(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # An empty file, as from mktemp, holds nothing to lose.
    return not head or bool(_PAGE_START.match(head))

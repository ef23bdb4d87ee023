"""`celigo-nb describe` and `celigo-nb lint`."""

from pathlib import Path

from celigo_nb.commands.cli.terminal import CLEAN, FAILED, say
from celigo_nb.errors import CeligoError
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

"""The `celigo-nb` command."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from celigo_nb.commands.cli.flows import describe_flows, lint_flows, run_flow, verify_flow
from celigo_nb.commands.cli.lab import open_lab
from celigo_nb.commands.cli.lesson import write_lesson
from celigo_nb.commands.cli.profiling import profile_file
from celigo_nb.commands.cli.replay import replay_cases
from celigo_nb.commands.cli.terminal import BAD_INPUT, complain
from celigo_nb.errors import CeligoError


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(prog="celigo-nb", description="Run Celigo flows and hooks, in Jupyter or in CI.")
    parser.add_argument("--version", action="version", version=version("celigo-nb"))
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="copy the notebooks to a folder, without overwriting, and open them in JupyterLab",
        epilog="Other options go to JupyterLab, written as --no-browser or --name=value.",
    )
    lab.add_argument("folder", nargs="?", type=Path, default=Path("celigo-notebooks"), help="default: %(default)s")
    # Declared so that the 8899 of `--port 8899` is not taken for the folder.
    lab.add_argument("--port", type=int, help="the port to listen on")
    lab.add_argument("--ip", help="the address to listen on")

    run = commands.add_parser(
        "run",
        help="run a flow on data files",
        epilog="Exits with 0 for a clean run, 1 for record errors or a failed run, and 2 for bad input.",
    )
    run.add_argument("path", metavar="PATH", type=Path, help="a download, or a folder of documents")
    run.add_argument("flow", metavar="FLOW", help="the flow's name or id")
    run.add_argument("data", metavar="STEP=FILE", nargs="*", default=[], help="a source's data; FILE alone for one")
    run.add_argument("--json", action="store_true", help="print status, counts, errors and findings as JSON")
    run.add_argument("--html", metavar="FILE", type=Path, help="also write a page; replaces only an earlier page")
    run.add_argument("--key", metavar="FIELD", help="the field to know records by")
    run.add_argument("--from", dest="start", metavar="STEP", help="the step or router at which FILE's records enter")
    run.add_argument("--only", metavar="KEYS", help="the trace keys that go on from the read, with commas between")
    run.add_argument(
        "--settings", metavar="FILE", type=Path, help="JSON of settings by scope, to lay over the documents'"
    )

    test = commands.add_parser(
        "test",
        help="replay the cases that run.pin wrote against the current documents",
        epilog="Exits with 0 when all match, 1 for a difference, and 2 for bad input.",
    )
    test.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="a case, a folder of cases, or the documents")
    test.add_argument("--documents", metavar="PATH", type=Path, help="the documents to use, whatever a case says")

    verify = commands.add_parser(
        "verify",
        help="compare a flow, stage by stage, with a test run that was saved from the platform",
        epilog="Exits with 0 when it matches, 1 for a difference or when nothing was compared, and 2 for bad input.",
    )
    verify.add_argument("path", metavar="PATH", type=Path, help="a download, or a folder of documents")
    verify.add_argument("flow", metavar="FLOW", help="the flow's name or id")
    verify.add_argument("capture", metavar="CAPTURE", type=Path, help="a folder of step results, each STEP.json")
    verify.add_argument("--values", action="store_true", help="also print the values that differ, secrets masked")
    verify.set_defaults(function=verify_flow)

    profile = commands.add_parser(
        "profile",
        help="say what a data file holds, and what in it would trip a flow",
        epilog="Exits with 0 when there is no trap, 1 for a trap, and 2 for bad input.",
    )
    profile.add_argument("file", metavar="FILE", type=Path, help="a file that a source can read")
    profile.add_argument("--key", metavar="FIELD", help="the field that should differ in every record")
    profile.set_defaults(function=profile_file)

    lesson = commands.add_parser(
        "lesson",
        help="run notebooks, and write one HTML file in which their hook and exercise cells still run",
        epilog="Exits with 0 when the file is written, and 2 for bad input or a cell that fails.",
    )
    lesson.add_argument("notebooks", metavar="NOTEBOOK", nargs="+", type=Path, help="several make a course, in order")
    lesson.add_argument(
        "--output", metavar="FILE", type=Path, required=True, help="the page to write; replaces only an earlier page"
    )
    lesson.set_defaults(function=write_lesson)

    describe = commands.add_parser("describe", help="say in plain words what a flow does")
    lint = commands.add_parser(
        "lint",
        help="list every refusal, and every finding that needs no data",
        epilog="Exits with 0 when clean, 1 for a refusal or a finding, and 2 for bad input.",
    )
    for command in (describe, lint):
        command.add_argument("path", metavar="PATH", type=Path, help="a download, or a folder of documents")
        command.add_argument("flow", metavar="FLOW", nargs="?", help="the flow's name or id; default: every flow")
    for command, function in ((run, run_flow), (test, replay_cases), (describe, describe_flows), (lint, lint_flows)):
        command.set_defaults(function=function)
    return parser, commands.choices


def main(arguments: list[str] | None = None) -> int:
    """Runs a command line, and gives the exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    parser, commands = _parsers()
    known, unknown = parser.parse_known_args(arguments)
    try:
        if known.command == "lab":
            return open_lab(known.folder, unknown, port=known.port, ip=known.ip)
        if arguments[0] != known.command:
            parser.error(f"options come after {known.command}")
        # Read again, so that options may stand between the paths and unknown ones are refused.
        given = vars(commands[known.command].parse_intermixed_args(arguments[1:]))
        status: int = given.pop("function")(**given)
        return status
    except (CeligoError, OSError) as error:
        if known.command == "lab":
            sys.exit(f"celigo-nb: {error}")
        complain(str(error))
        return BAD_INPUT

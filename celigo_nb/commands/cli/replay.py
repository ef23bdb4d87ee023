"""`celigo-nb test`: replays pinned cases."""

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from celigo_nb.commands.cli.terminal import BAD_INPUT, CLEAN, FAILED, complain, say
from celigo_nb.display.blocks import counted
from celigo_nb.errors import CeligoError
from celigo_nb.workspace.cases.file import is_case, read_case
from celigo_nb.workspace.cases.report import report
from celigo_nb.workspace.replaying import replay
from celigo_nb.workspace.workspace import Workspace, workspace_state

_HOW_TO_SAVE = "Save them from the notebook with `%celigo_save PATH`, then pass that PATH too, or --documents PATH."


def replay_cases(paths: list[Path], documents: Path | None) -> int:
    cases, named = _cases_and_documents(paths)
    if not cases:
        raise CeligoError(f"No cases were found in {', '.join(map(str, paths))}. Write one with run.pin(path).")
    if len(named) > 1 and documents is None:
        raise CeligoError(
            f"Only one path can be the documents, but these are not cases: {', '.join(map(str, named))}. "
            "Choose with --documents PATH."
        )
    documents = documents or next(iter(named), None)
    with ExitStack() as workspaces:
        load = cache(lambda path: workspaces.enter_context(Workspace.load(path)))
        if documents:
            # Documents that cannot be read are reported once, not for each case.
            load(documents)
        statuses = Counter(_replay_one(case, documents, load) for case in cases)
    unread = f", {statuses[BAD_INPUT]:,} could not be replayed" * bool(statuses[BAD_INPUT])
    say(f"{statuses[CLEAN]:,} of {counted(len(cases), 'case')} matched{unread}.")
    return max(statuses)


def _replay_one(path: Path, documents: Path | None, load: Callable[[Path], Workspace]) -> int:
    try:
        case = read_case(path)
    except CeligoError as error:
        complain(str(error))
        return BAD_INPUT
    try:
        found = replay(case, workspace_state(load(documents or _recorded_documents(path, case.documents))))
    except CeligoError as error:
        complain(f"{path}: {error}")
        return BAD_INPUT
    if not found:
        say(f"ok      {path}")
        return CLEAN
    say(f"FAILED  {path}: {counted(len(found), 'difference')} in {case.flow.name}")
    say(textwrap.indent(report(found), "  ") + "\n")
    return FAILED


def _recorded_documents(case: Path, recorded: str | None) -> Path:
    if recorded is None:
        raise CeligoError(f"There are no documents to replay it against. {_HOW_TO_SAVE}")
    documents = (case.resolve().parent / recorded).resolve()
    if not documents.exists():
        raise CeligoError(f"Its documents are no longer at {recorded}. {_HOW_TO_SAVE}")
    return documents


def _cases_and_documents(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """The case files among some paths, and the paths that hold documents. A folder can hold both."""
    cases: dict[Path, Path] = {}
    documents: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise CeligoError(f"There is no file or folder {path}.")
        found = [each for each in (_files_in(path) if path.is_dir() else [path]) if is_case(each)]
        cases |= {each.resolve(): each for each in found}
        if not found or _holds_documents(path):
            documents[path.resolve()] = path
    return list(cases.values()), list(documents.values())


def _holds_documents(folder: Path) -> bool:
    flows = (each for each in _files_in(folder / "flows") if each.suffix == ".json" and not is_case(each))
    return (folder / "integration.json").is_file() or any(flows)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(Path.is_file, paths)

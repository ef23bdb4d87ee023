"""Runs a notebook in a kernel of this Python, and asks that kernel what the lesson needs."""

import json
from ast import literal_eval
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, TypeVar

import msgspec
import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from celigo_nb.commands.lessons import collecting
from celigo_nb.commands.lessons.collecting import Collected, Learned
from celigo_nb.commands.lessons.hiding import Hider, learn_from
from celigo_nb.errors import CeligoError
from celigo_nb.redactor import redactor

Answer = TypeVar("Answer")
_DIED = "the kernel died, so no lesson was written."


@dataclass
class RunNotebook:
    path: Path
    cells: list[Any]
    """Each with its outputs as they were when it ended, before a later cell could mark a run as stale."""
    collected: Mapping[int, list[Collected]]
    """By a code cell's position."""
    learned: Learned


def read_notebook(path: Path) -> Any:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook, relax_add_props=True)
    except OSError as error:
        raise CeligoError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
        # The reader's own message would quote the file.
        raise CeligoError(f"{path} is not a Jupyter notebook.") from None
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise CeligoError(f"{path} is a notebook in {language}, and a lesson needs one in Python.")
    return notebook


def place(path: Path, position: int) -> str:
    return f"{path}, cell {position + 1}"


def run_notebook(path: Path, notebook: Any) -> RunNotebook:
    client = NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": str(path.parent)}})
    # With no other kernel to find, it is the one of this Python, which has this celigo-nb.
    client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    client.reset_execution_trackers()
    cells, collected = [], {}
    # A kernel echoes to the terminal what a subprocess prints, with nothing masked.
    with client.setup_kernel(stdout=DEVNULL, stderr=DEVNULL):
        _ask(client, "start()", type(None), str(path))
        for position, cell in enumerate(notebook.cells):
            if cell.cell_type == "code":
                cell.outputs = []
                collected[position] = _execute(client, cell, position, place(path, position))
            learn_from(cell)
            cells.append(deepcopy(cell))
        return RunNotebook(path, cells, collected, _learn(client, str(path)))


def _execute(client: NotebookClient, cell: Any, position: int, where: str) -> list[Collected]:
    failure = None
    try:
        client.execute_cell(cell, position)
    except DeadKernelError:
        raise CeligoError(f"{where}: {_DIED}") from None
    except CellExecutionError as error:
        failure = error
    collected = _ask(client, f"after_cell({cell.source!r})", list[Collected], where)
    fault = next((each.fault for each in collected if each.fault), "")
    if failure or (fault and "raises-exception" not in cell.metadata.get("tags", [])):
        hider = Hider(_learn(client, where).private)
        learn_from(cell)
        problem = f"{failure.ename}: {failure.evalue}" if failure else fault
        start = hider.source(cell.source).strip().partition("\n")[0][:80]
        raise CeligoError(
            f"{where} ({start}) failed, so no lesson was written.\n{hider.prose(problem)}\n"
            'If the cell is meant to fail, give it the tag "raises-exception".'
        )
    return collected


def _learn(client: NotebookClient, where: str) -> Learned:
    learned = _ask(client, "learned()", Learned, where)
    redactor.values.absorb(learned.secrets)
    return learned


def _ask(client: NotebookClient, call: str, kind: type[Answer], where: str) -> Answer:
    """Calls a function of `collecting` in the kernel. It leaves no variable, no output and no history."""
    assert client.kc
    expression = f"__import__('importlib').import_module({collecting.__name__!r}).{call}"
    try:
        reply: Any = client.wait_for_reply(client.kc.execute("", silent=True, user_expressions={"answer": expression}))
    except DeadKernelError:
        raise CeligoError(f"{where}: {_DIED}") from None
    answer = reply["content"].get("user_expressions", {}).get("answer", reply["content"])
    if answer["status"] != "ok":
        raise CeligoError(f"{where}: {answer.get('ename', 'The kernel')}: {answer.get('evalue', 'no answer')}")
    return msgspec.convert(json.loads(literal_eval(answer["data"]["text/plain"])), kind)

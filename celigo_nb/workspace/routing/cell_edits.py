"""Works out the edits that bring a notebook's cells up to an applied flow, or why none is safe.

A cell is overwritten only if it holds a text that the workspace ran or that Apply wrote, so no typing is lost.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.credentials import holds_credentials
from celigo_nb.flows.cells.line_ends import with_unedited_lines
from celigo_nb.flows.cells.text import script_cell
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import document_label, name_of
from celigo_nb.workspace.routing.protocol import CellEdit, Notebook
from celigo_nb.workspace.state import WorkspaceState

_MAGIC_LINE = re.compile(r"""\s*%%celigo_(flow|script)[ \t]+(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))(?!.*--stack).*\n?""")


class Definition(NamedTuple):
    """A cell that defines a flow or a script."""

    position: int
    magic_line: str
    body: str


class CellEditor:
    """Raises a `CeligoError` with the reason if any one edit is unsafe, as half of them would break Run All."""

    def __init__(self, workspace: WorkspaceState, notebook: Notebook) -> None:
        self._store, self._applied_over, self._notebook = workspace.store, workspace.applied_over, notebook
        self.cautions: list[str] = []
        """What else stands between Run All and the applied flow."""

    def edits(self, flow: Document) -> list[CellEdit]:
        label, body = document_label("flows", flow), self._store.cell_of(flow["_id"])
        if not (cells := self._definitions("flows", flow)):
            raise CeligoError(f"No cell of this notebook defines the {label}.")
        if body is None:
            raise CeligoError(f"The {label} did not come from its cell as that stands.")
        target = self._cell_that_ran(cells, label, flow["_id"], body)
        edits = list(self._replacement(target, label, body))
        for script in self._applied_scripts(flow):
            edits += self._script_edits(script, target.position)
        if edits and self._notebook.read_only:
            raise CeligoError("This notebook is read-only.")
        return edits

    def note_removed(self, steps: Collection[str]) -> None:
        """Cautions against each line that binds one of these steps, or opens a lab on it."""
        sources = (cell.source for cell in self._notebook.cells if not _MAGIC_LINE.match(cell.source))
        lines = [line.strip() for source in sources for line in source.splitlines()]
        for step in steps:
            name = rf"{re.escape(step)}(\.\w+)?"
            use = re.compile(rf"""^[^#]*(%celigo_(run|route)\b.*\s["']?{name}["']?(=|\s|$)|["']{name}["']\s*[:)])""")
            if line := next(filter(use.search, lines), None):
                self.cautions.append(f'The step "{step}" has gone with its branch. Take it out of this line: {line}')

    def _applied_scripts(self, flow: Document) -> Iterator[Document]:
        """The routers' scripts whose code came from an Apply."""
        ids = ((router.get("script") or {}).get("_scriptId") for router in flow.get("routers") or [])
        for script_id in dict.fromkeys(each for each in ids if each not in self._store.script_files):
            script = self._store.get("scripts", script_id)
            if script and (script["_id"], script.get("content")) in self._applied_over:
                yield script

    def _script_edits(self, script: Document, flow_position: int) -> Iterator[CellEdit]:
        label, code = document_label("scripts", script), script["content"]
        if cells := self._definitions("scripts", script):
            yield from self._replacement(self._cell_that_ran(cells, label, script["_id"], code), label, code)
        elif holds_credentials(script):
            raise CeligoError(f"The {label} holds a credential, which a new cell would save in the notebook.")
        else:
            source = "\n".join(_lines(script_cell(script, self._store)))
            yield CellEdit(flow_position, source, is_new=True, label=label)

    def _definitions(self, family: str, document: Document) -> list[Definition]:
        names = {name_of(document), document["_id"], f"{name_of(document)} ({document['_id']})"}
        return [
            Definition(position, line[0], cell.source[line.end() :])
            for position, cell in enumerate(self._notebook.cells)
            if (line := _MAGIC_LINE.match(cell.source)) and f"{line[1]}s" == family and names & {*line.groups()[1:]}
        ]

    def _cell_that_ran(self, cells: list[Definition], label: str, document_id: str, text: str) -> Definition:
        """Of several, it is the one that Run All would run last before the lab."""
        earlier, lab = self._applied_over.get((document_id, text)), self._notebook.lab_position
        known = [_lines(each) for each in (text, *(earlier or ()))]
        if not (unedited := [cell for cell in cells if _lines(cell.body) in known]):
            if earlier == frozenset():
                raise CeligoError(
                    f"The cell of the {label} would have to be written afresh, losing what is typed there."
                )
            raise CeligoError(f"The cell of the {label} has been edited since it ran. Run it, and apply again.")
        target = ([cell for cell in unedited if cell.position < lab] or unedited)[-1]
        later = [cell for cell in cells if cell.position > target.position]
        if any(cell.position < lab for cell in later):
            raise CeligoError(f"A second cell defines the {label}, below the one that ran, and Run All would use that.")
        if later:
            self.cautions.append(f"A cell further down defines the {label} again, so Run All ends with that version.")
        return target

    def _replacement(self, target: Definition, label: str, text: str) -> Iterator[CellEdit]:
        if _lines(target.body) == _lines(text):
            return
        cell = self._notebook.cells[target.position]
        if not cell.editable:
            raise CeligoError(f"The cell of the {label} is read-only.")
        source = with_unedited_lines(cell.source, (target.magic_line + text).replace("\r\n", "\n"))
        yield CellEdit(target.position, source, is_new=False, label=label)


def _lines(text: str) -> list[str]:
    """A text without what an editor or IPython changes on its own: line ends, and the blanks before them."""
    return [line.rstrip() for line in re.split(r"\r\n?|\n", text.rstrip())]

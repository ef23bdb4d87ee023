"""What was loaded, and what each flow needs in order to run."""

from dataclasses import dataclass

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.report import Report, listed, tally
from celigo_nb.flows.documents.store import FAMILIES, Store
from celigo_nb.flows.downloads.reading import Download
from celigo_nb.flows.plan.scope import Inspector
from celigo_nb.flows.review.needs import Needs, needs_of, script_problem


class LoadReport(Report):
    def __init__(self, download: Download, store: Store, inspector: Inspector) -> None:
        documents = download.documents
        self.source, self.passed_over = download.source, download.passed_over
        self.unavailable = download.unavailable
        self.counts = {family: len(documents[family]) for family in (*FAMILIES, *documents) if documents.get(family)}
        self.flows = [needs_of(flow, store, inspector) for flow in documents.get("flows", [])]
        problems = (script_problem(script, store, inspector) for script in documents.get("scripts", []))
        self.script_problems = list(filter(None, problems))
        self.set_aside: list[str] = []
        """The documents whose unsaved edits the load replaced."""
        self.restore_number: int | None = None
        """What to give `Workspace.restore` to have them back."""

    def _view(self) -> View:
        view = View()
        view.line("Loaded", Cell(self.source, "strong"), Cell(tally(self.counts), "quiet"))
        _note_set_aside(view, self.set_aside, self.restore_number)
        if self.flows:
            view.table(["Flow", "State", "To run it"], [_row(needs) for needs in self.flows])
        if self.script_problems:
            title = [Cell("Scripts that cannot run", "warning"), Cell("Open one with %celigo_edit.", "quiet")]
            view.notice(title, *self.script_problems)
        if self.unavailable:
            view.notice([Cell("Referred to, but not available", "warning")], *self.unavailable)
        if self.passed_over:
            view.line(Cell(f"Not documents, so not loaded: {listed(self.passed_over)}", "quiet"))
        return view


@dataclass(frozen=True, repr=False)
class RestoreReport(Report):
    restored: list[str]
    set_aside: list[str]
    restore_number: int | None

    def _view(self) -> View:
        view = View()
        view.line("Restored", Cell(listed(self.restored), "strong"))
        _note_set_aside(view, self.set_aside, self.restore_number)
        return view


def how_to_restore(number: int) -> str:
    return f"Bring them back with %celigo_restore {number} or ws.restore({number})."


def _note_set_aside(view: View, names: list[str], number: int | None) -> None:
    if number:
        view.notice([Cell("Unsaved edits set aside", "warning"), Cell(how_to_restore(number), "quiet")], listed(names))


def _quoted(names: list[str]) -> str:
    return listed([f'"{name}"' for name in names])


def _row(needs: Needs) -> list[Cell]:
    name = Cell(needs.flow, "strong")
    if needs.problem:
        return [name, Cell("cannot run", "error"), Cell(needs.problem)]
    advice = f"Bind data to {_quoted(needs.sources)}." if needs.sources else "It runs on its saved mocks."
    if needs.lookups:
        advice += f" Until bound, these lookups find nothing: {_quoted(needs.lookups)}."
    return [name, Cell("ready", "good") if needs.ready else Cell("needs data", "warning"), Cell(advice)]

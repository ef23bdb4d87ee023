"""What was loaded, and what each flow needs in order to run."""

from celigo_nb.documents.store import FAMILIES, Store
from celigo_nb.downloads.reading import Download
from celigo_nb.masking import masked_text
from celigo_nb.plan.scope import Inspector
from celigo_nb.review.needs import Needs, needs_of, script_problem
from celigo_nb.views.blocks import Cell, View
from celigo_nb.views.report import Report, listed, tally


class LoadReport(Report):
    def __init__(self, download: Download, store: Store, inspector: Inspector) -> None:
        documents = download.documents
        self.source, self.passed_over = download.source, download.passed_over
        self.unavailable = download.unavailable
        self.counts = {family: len(documents[family]) for family in (*FAMILIES, *documents) if documents.get(family)}
        self.flows = [needs_of(flow, store, inspector) for flow in documents.get("flows", [])]
        problems = (script_problem(script, store, inspector) for script in documents.get("scripts", []))
        self.script_problems = list(filter(None, problems))

    def _view(self) -> View:
        view = View()
        view.line("Loaded", Cell(self.source, "strong"), Cell(tally(self.counts), "quiet"))
        if self.flows:
            view.table(["Flow", "State", "To run it"], [_row(needs) for needs in self.flows])
        if self.script_problems:
            title = [Cell("Scripts that cannot run", "warning"), Cell("Open one with %celigo_edit.", "quiet")]
            view.notice(title, *map(masked_text, self.script_problems))
        if self.unavailable:
            view.notice([Cell("Referred to, but not available", "warning")], *self.unavailable)
        if self.passed_over:
            view.line(Cell(f"Not documents, so not loaded: {listed(self.passed_over)}", "quiet"))
        return view


def _quoted(names: list[str]) -> str:
    return listed([f'"{name}"' for name in names])


def _row(needs: Needs) -> list[Cell]:
    name = Cell(needs.flow, "strong")
    if needs.problem:
        return [name, Cell("cannot run", "error"), Cell(masked_text(needs.problem))]
    advice = f"Bind data to {_quoted(needs.sources)}." if needs.sources else "It runs on its saved mocks."
    if needs.lookups:
        advice += f" Until bound, these lookups find nothing: {_quoted(needs.lookups)}."
    return [name, Cell("ready", "good") if needs.ready else Cell("needs data", "warning"), Cell(advice)]

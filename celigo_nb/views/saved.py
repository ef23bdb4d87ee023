"""What a save wrote, and what is still to do on the platform."""

from dataclasses import dataclass
from pathlib import Path

from celigo_nb.views.blocks import Cell, View
from celigo_nb.views.report import Report, listed, tally


@dataclass(frozen=True, repr=False)
class SaveReport(Report):
    path: Path
    counts: dict[str, int]
    unconnected: list[str]
    """The steps that still need a connection."""
    mocks: list[str]
    """Each as `step (field)`."""
    caches: list[str]
    """The lookup caches whose entries stayed behind."""

    def _view(self) -> View:
        view = View()
        view.line("Saved", Cell(str(self.path), "strong"), Cell(tally(self.counts), "quiet"))
        notices = [
            (self.unconnected, "Steps that still need a connection", "Choose one for each on the platform."),
            (self.mocks, "Mocks written", "They may hold credentials or customer records: check before sharing."),
            (self.caches, "Lookup cache entries not written", "A download holds none. Fill these on the platform."),
        ]
        for names, title, advice in notices:
            if names:
                view.notice([Cell(title, "warning"), Cell(advice, "quiet")], listed(names))
        return view

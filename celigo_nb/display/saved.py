"""What a save wrote, and what is still to do on the platform."""

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.report import Report, listed, tally
from celigo_nb.flows.downloads.saving import Saved


class SaveReport(Saved, Report):
    def _view(self) -> View:
        view = View()
        view.line("Saved", Cell(str(self.path), "strong"), Cell(tally(self.counts), "quiet"))
        notices = [
            (self.replaced, "Replaced from an earlier save", f"That save is kept as {self.backup}."),
            (self.kept, "Left from an earlier save", "This workspace does not hold them. --overwrite removes them."),
            (self.unconnected, "Steps that still need a connection", "Choose one for each on the platform."),
            (self.credentials, "Credentials written", "They are in clear text: check before sharing or committing."),
            (self.mocks, "Mocks written", "They may hold credentials or customer records: check before sharing."),
            (self.caches, "Lookup cache entries not written", "A download holds none. Fill these on the platform."),
        ]
        for names, title, advice in notices:
            if names:
                view.notice([Cell(title, "warning"), Cell(advice, "quiet")], listed(names))
        return view

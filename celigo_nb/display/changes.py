"""Each document changed since loading, as a difference and as text to paste."""

from collections.abc import Iterator

from celigo_nb.display.blocks import Cell, View, counted
from celigo_nb.display.report import Report, listed
from celigo_nb.flows.downloads.changes import Change


class Changes(Report):
    def __init__(self, changes: list[Change]) -> None:
        self._changes = changes

    def __len__(self) -> int:
        return len(self._changes)

    def __iter__(self) -> Iterator[Change]:
        return iter(self._changes)

    def __getitem__(self, number: int) -> Change:
        return self._changes[number]

    def _view(self) -> View:
        view = View()
        view.line(Cell(counted(len(self), "document") if self else "Nothing", "strong"), "changed since loading")
        for change in self:
            _add_change(view, change)
        return view


def _add_change(view: View, change: Change) -> None:
    view.heading(f"{change.family.removesuffix('s').capitalize()} {change.name}", change.kind)
    if change.kind == "removed":
        return
    if change.kind == "changed":
        if difference := change.difference:
            view.difference(difference)
        else:
            view.line("Only line ends, a mock or a credential changed.")
    if left_out := change.left_out:
        advice = "Put these back before you paste, or take the whole document from %celigo_save."
        view.notice([Cell("Left out", "warning"), Cell(advice, "quiet")], listed(left_out))
    if change.code is not None:
        view.folded("Code to paste", change.code, opened=change.kind == "new")
    view.folded("JSON to paste", change.json, opened=change.kind == "new" and change.code is None)

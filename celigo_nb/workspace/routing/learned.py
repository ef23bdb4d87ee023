"""What `RoutingLab.learn` gives."""

from collections.abc import Mapping

from celigo_nb.display.blocks import WITHHELD, Cell, View, counted


class Learned(dict[str, str | None]):
    """Conditions by branch, in order, for `set_branches`. It displays with how well they do.

    Attributes:
        records: how many records each branch would take.
        fit: how many examples the conditions route rightly, and how many there are.
        held_back: the same for examples that the search did not see; `(0, 0)` if there were too few to spare.
        notes: what else to know before taking them.

    Example:
        right, of = lab.learn("channel").held_back
    """

    def __init__(
        self,
        conditions: Mapping[str, str | None],
        *,
        records: list[int],
        fit: tuple[int, int],
        held_back: tuple[int, int],
        notes: list[str],
        private: bool,
    ) -> None:
        super().__init__(conditions)
        self.records, self.fit, self.held_back, self.notes = records, fit, held_back, notes
        self._taken, self._private = dict(zip(conditions, records, strict=True)), private

    @property
    def summary(self) -> str:
        """`fit` and `held_back` in words, as in `print(lab.learn("channel").summary)`."""
        fit, (right, held) = f"Right on {self.fit[0]:,} of {counted(self.fit[1], 'example')}", self.held_back
        if not held:
            return f"{fit}. That is too few to hold any back, so other conditions may fit as well."
        return f"{fit}, and on {right:,} of the {held:,} that were held back from the search."

    def _view(self) -> View:
        view = View()
        if self._private:
            view.note(WITHHELD)
        else:
            rows = [
                (name, Cell(text or "(the rest)", "code"), self._taken.get(name, "")) for name, text in self.items()
            ]
            view.table(["branch", "condition", "records"], rows)
        view.line(self.summary)
        for note in () if self._private else self.notes:
            view.note(note)
        return view

    def __repr__(self) -> str:
        return self._view().text()

    def _display_(self) -> View:
        """What marimo shows, in place of the dict's own items."""
        return self._view()

    def _repr_html_(self) -> str:
        return self._view().html()

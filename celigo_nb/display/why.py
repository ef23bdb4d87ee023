"""The answer to `run.why(key)`."""

from collections.abc import Collection

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.records import WITHHELD
from celigo_nb.display.report import Report
from celigo_nb.redactor import redactor
from celigo_nb.trace.why import Explanation

_MAX_STORIES = 20
_MAX_LINES = 60
_LAST_LINES = 5


class Why(Report):
    """`str()` gives all of it as text. A display shows the first records, and nothing from a saved mock."""

    def __init__(self, stories: list[Explanation], private_slots: Collection[int]) -> None:
        self.stories, self._private_slots = stories, private_slots

    def __str__(self) -> str:
        return "\n".join(
            redactor.text(text)
            for story in self.stories
            for text in [story.title, *("  " * (1 + line.is_detail) + line.text for line in story.lines)]
        )

    def _view(self) -> View:
        view = View()
        for story in self.stories[:_MAX_STORIES]:
            shown = [line for line in story.lines if line.slot not in self._private_slots]
            view.heading(story.title if shown else "Record")
            # A long story loses its middle, since its end says what became of the record.
            left_out = range(_MAX_LINES - _LAST_LINES, len(shown) - _LAST_LINES)
            for number, line in enumerate(shown):
                if number not in left_out:
                    view.line(*([Cell("·", "quiet")] * line.is_detail), line.text)
                elif number == left_out.start:
                    view.line(Cell("…", "quiet"))
            if len(shown) < len(story.lines):
                view.line(Cell(f"{WITHHELD} print() shows it all.", "quiet"))
            elif len(shown) > _MAX_LINES:
                view.line(Cell(f"Showing {_MAX_LINES} of {len(shown):,} lines; print() shows them all.", "quiet"))
        if len(self.stories) > _MAX_STORIES:
            view.line(
                Cell(f"Showing {_MAX_STORIES} of {len(self.stories):,} records; print() shows them all.", "quiet")
            )
        return view

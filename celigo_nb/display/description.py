"""A flow in plain words."""

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.report import Report
from celigo_nb.redactor import redactor


class Description(Report):
    def __init__(self, flow: str, sections: dict[str, list[str]]) -> None:
        self.flow = flow
        self.sections = {title: list(map(redactor.text, sentences)) for title, sentences in sections.items()}
        """The sentences under each heading."""

    def _view(self) -> View:
        view = View()
        view.line("Flow", Cell(self.flow, "strong"))
        for title, sentences in self.sections.items():
            view.heading(title)
            for sentence in sentences:
                view.line(sentence)
        return view

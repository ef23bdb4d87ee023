"""The routing lab as an anywidget."""

from zlib import crc32

import traitlets

from celigo_nb.display.answering import Answering, static_file
from celigo_nb.workspace.routing.answers import Answers
from celigo_nb.workspace.routing.state import LabState


class LabWidget(Answering):
    revision = traitlets.Int().tag(sync=True)
    """Rises when Python edits the draft, so that views ask for it again."""
    editors_hash = traitlets.Unicode().tag(sync=True)
    being_edited = ("source", "opening", "draft", "typed", "cell", "scriptCell", "json")

    def __init__(self, bench: LabState) -> None:
        self._esm, self._css = (static_file(name) for name in ("routing.js", "routing.css"))
        answers = Answers(bench)
        asks = (answers.open, answers.edit, answers.apply, answers.complete, answers.sample, answers.value)
        source = static_file("editors.js")
        editors = {"editors": lambda _: {"source": source}}
        super().__init__({ask.__name__: ask for ask in asks} | editors, editors_hash=f"{crc32(source.encode()):x}")

"""The routing lab as an anywidget."""

from importlib.resources import files

import traitlets

from celigo_nb.explorer.widget import Answering
from celigo_nb.routing.answers import Answers
from celigo_nb.routing.workbench import Workbench


class LabWidget(Answering):
    revision = traitlets.Int().tag(sync=True)
    """Rises when Python edits the draft, so that views ask for it again."""

    def __init__(self, bench: Workbench) -> None:
        static = files("celigo_nb.routing") / "static"
        self._esm, self._css = ((static / name).read_text(encoding="utf-8") for name in ("routing.js", "routing.css"))
        answers = Answers(bench)
        asks = (answers.open, answers.edit, answers.apply, answers.complete, answers.sample, answers.value)
        super().__init__({ask.__name__: ask for ask in asks})

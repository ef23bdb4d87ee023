"""The explorer as an anywidget."""

import json
import threading
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from celigo_nb.documents.shelf import Origin
from celigo_nb.errors import CeligoError
from celigo_nb.explorer.answers import Answers, Asks, Question
from celigo_nb.explorer.expressions import variable_for
from celigo_nb.explorer.following import Following
from celigo_nb.explorer.overview import run_overview
from celigo_nb.results.trace import Trace


@cache
def static_file(name: str) -> str:
    """Read once, so that every widget shares the one text."""
    return (files("celigo_nb.explorer") / "static" / name).read_text(encoding="utf-8")


def sendable(value: Any) -> Any:
    """Jupyter's messages are UTF-8, which has no way to write half of a character."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


class Answering(anywidget.AnyWidget):
    """A widget whose view asks for what it shows, so that none of it is saved with the notebook."""

    def __init__(self, answers: Asks, **traits: Any) -> None:
        super().__init__(**traits)
        self._answers = answers
        # Questions can arrive on another thread while a cell runs.
        self._answering = threading.Lock()
        self.on_msg(self._reply)

    def _reply(self, _: object, question: Question, __: object) -> None:
        try:
            with self._answering:
                reply = {"answer": self._answers[question["ask"]](question)}
        except CeligoError as error:
            reply = {"error": str(error)}
        except Exception as error:
            # Jupyter would only log it, and leave the view waiting.
            reply = {"error": f"{type(error).__name__}: {error}"}
        self.send(sendable({"id": question.get("id"), **reply}))


class Explorer(Answering):
    overview = traitlets.Dict().tag(sync=True)
    stale = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(self, overview: dict[str, Any], answers: Asks) -> None:
        self._esm, self._css = static_file("explorer.js"), static_file("explorer.css")
        super().__init__(answers, overview=sendable(overview))

    @classmethod
    def of_run(cls, run: Any, trace: Trace, origin: Origin, more: Asks) -> "Explorer":
        answers = Answers(trace, lambda: variable_for(run))
        asks = {"table": answers.table, "record": answers.record, "value": answers.value, "errors": answers.errors}
        following = Following(run, trace)
        explorer = cls(run_overview(trace), {**asks, "way": following.way, "why": following.why, **more})
        explorer._origin = origin
        origin.shelf.watch(explorer._check_origin)
        explorer._check_origin()
        return explorer

    _origin: Origin

    def _check_origin(self) -> None:
        self.stale = sendable(self._origin.changed())

"""The base of the explorer's and the routing lab's widgets."""

import json
import threading
from collections.abc import Callable, Collection, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import msgspec

from celigo_nb.display.blocks import redacted
from celigo_nb.display.protocol import Question
from celigo_nb.errors import CeligoError

Asks = Mapping[str, Callable[[Any], Any]]
"""What answers each question of a widget, by its name."""


@cache
def static_file(name: str) -> str:
    """Read once, so that every widget shares the one text."""
    return (files("celigo_nb.display") / "static" / name).read_text(encoding="utf-8")


def sendable(value: Any, being_edited: Collection[str] = ()) -> Any:
    """A view model as JSON values, redacted but for the fields named in `being_edited`."""
    shown = redacted(msgspec.to_builtins(value), being_edited)
    # Jupyter's messages are UTF-8, which has no way to write half of a character.
    return json.loads(json.dumps(shown, ensure_ascii=False).encode(errors="replace"))


class Answering(anywidget.AnyWidget):
    """A widget whose view asks for what it shows, so that none of it is saved with the notebook."""

    being_edited: tuple[str, ...] = ()
    """The fields of answers that hold the user's own code. A mask there would be saved in its place."""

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
        self.send(sendable({"id": question.get("id"), **reply}, self.being_edited))

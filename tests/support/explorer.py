"""The explorer's answers as its view gets them, but unmasked."""

import msgspec

from celigo_nb.display.explorer.answers import Answers
from celigo_nb.display.summary import run_overview


class JsonAnswers:
    def __init__(self, run):
        self._answers = Answers(run, run._state.trace, run._state.rule_engine)

    def __getattr__(self, ask):
        return lambda question: msgspec.to_builtins(getattr(self._answers, ask)(question))


def overview_of(run):
    return msgspec.to_builtins(run_overview(run._state.trace))

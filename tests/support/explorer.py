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


class TableView:
    """One table, asked about as the view does."""

    def __init__(self, run, step, stage, tab="output", **options):
        self.answers = JsonAnswers(run)
        self.question = {"slot": run.stage(step, stage)._slot, "tab": tab, "offset": 0, "limit": 100, **options}

    def page(self, **changes):
        return self.answers.table(self.question | changes)

    def keys(self, **changes):
        return [row["key"] for row in self.page(**changes)["rows"]]

    def summaries(self, **changes):
        while (answer := self.answers.summaries(self.question | changes))["type"] == "RowsRead":
            pass
        return answer["columns"]

    def bars(self, name, **changes):
        """Each bar of a column as its label, the rows that it has left, and its condition."""
        (column,) = (each for each in self.summaries(**changes) if each["name"] == name)
        bars = column["summary"]["bars"]
        counts = column["kept"] or [bar["count"] for bar in bars]
        return [(bar["label"], count, bar["condition"]) for bar, count in zip(bars, counts, strict=True)]

    def after_click(self, column, bar):
        rest, chosen = self.question.get("where", ""), column["chosen"]
        rest = rest[: chosen["start"]] + rest[chosen["end"] :] if chosen else rest
        return " and ".join(filter(None, [rest, bar["condition"]]))

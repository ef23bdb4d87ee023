"""Answers the lab's questions about examples: the kernel's side of widgets/routing/examples.tsx."""

from collections.abc import Sequence

from celigo_nb.display.protocol import Question
from celigo_nb.errors import CeligoError
from celigo_nb.workspace.routing import protocol
from celigo_nb.workspace.routing.examples import UNROUTED, Examples
from celigo_nb.workspace.routing.learning import learn
from celigo_nb.workspace.routing.state import LabState

COLUMNS = ("(expected)", "(got)", "(why)")


def example_columns(state: LabState, rows: Sequence[int]) -> dict[int, dict[str, str]]:
    """Once there are examples: each record's answer if it has one, where it goes, and why if that is elsewhere."""
    if not state.examples.count:
        return {}
    comparison = state.comparison()
    wrong = comparison.wrong
    faults = comparison.faults(state.evaluator, [row for row in rows if wrong[row]])

    def columns(row: int) -> dict[str, str]:
        why = faults[row].reason if row in faults else ""
        texts = (", ".join(comparison.expected(row)), ", ".join(comparison.got(row)), why)
        return {name: text for name, text in zip(COLUMNS, texts, strict=True) if text}

    return {row: columns(row) for row in rows}


class ExampleAnswers:
    """Each public method is one of the protocol's `Questions`."""

    def __init__(self, state: LabState) -> None:
        self._state = state

    def examples(self, _: Question) -> protocol.ExampleSummary:
        examples, draft = self._state.examples, self._state.draft
        return protocol.ExampleSummary(
            field=examples.field,
            marks=len(examples.marks),
            count=examples.count,
            mismatches=int(self._state.comparison().wrong.sum()) if examples.count else 0,
            notes=examples.notes(draft),
            python=f"{self._state.expression}.expect({examples.arguments(draft)})",
        )

    def expect(self, question: protocol.ExpectQuestion) -> None:
        state = self._state
        examples = Examples(state.texts, state.keys, question["field"].strip() or None)
        if question["keep_marks"]:
            examples.mark(state.examples.spelt_marks(state.draft), state.draft)
        state.examples = examples

    def expected(self, question: protocol.ExpectedQuestion) -> list[str]:
        return list(self._state.comparison().expected(int(question["row"])))

    def mark(self, question: protocol.MarkQuestion) -> None:
        """Turns one branch on or off in a record's answer."""
        state, row, name = self._state, int(question["row"]), question["branch"]
        if (key := state.keys[row]) is None:
            raise CeligoError("This record has no trace key to mark it by. Run the flow with key=.")
        now = state.comparison().expected(row)
        adds = state.draft.all_matching and name != UNROUTED
        others = [each for each in now if adds and each not in (name, UNROUTED)]
        state.examples.mark({key: tuple(others if name in now else [*others, name])}, state.draft)

    def learn(self, _: Question) -> protocol.Proposal:
        learned = learn(self._state, self._state.examples)
        draft = self._state.with_conditions({name: text or "" for name, text in learned.items()})
        return protocol.Proposal(list(draft.branches), learned.records, learned.summary, learned.notes)

"""The branches that records should take: a field of right answers, and marks on single records."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from celigo_nb.data.values import as_text, key_value
from celigo_nb.display.blocks import clipped, counted
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.redactor import redactor
from celigo_nb.workspace.routing.draft import Draft

UNROUTED, FAILED = "(unrouted)", "(failed)"

Answer = tuple[str, ...]
"""The names of the branches that a record should take, or `UNROUTED` or `FAILED` alone."""

MAX_LABELS = 50


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def answer_in(label: Any) -> Answer | None:
    """None for a blank label, which says nothing. An empty list says that no branch should take the record."""
    label = label.tolist() if isinstance(label, np.generic | np.ndarray) else label
    if isinstance(label, list | tuple | set):
        names = [name for each in label for name in answer_in(each) or ()]
        return tuple(dict.fromkeys(names)) or (None if label else (UNROUTED,))
    if not isinstance(label, str | int) and pd.isna(label) is True:
        return None
    if not isinstance(label, str | int | float):
        raise CeligoError(f"An answer is a branch's name or a list of names, not {type(label).__name__}.")
    return (name,) if (name := as_text(label).strip()) else None


def field_keys(field: str) -> list[str]:
    """The keys of a field as a condition names it, with backticks round odd names, or as a rule does."""
    quoted = field.split("`")
    return [key for at, part in enumerate(quoted) for key in ([part] if at % 2 else keys_of(part.strip(".")))]


class Examples:
    """Answers are kept as they were given, and matched to the branches of whichever draft is asked about."""

    def __init__(self, texts: Sequence[bytes], keys: Sequence[str | None], field: str | None = None) -> None:
        self.field, self._keys = field, keys
        self.marks: dict[str, Answer] = {}
        """By trace key. A mark overrides the field."""
        self._marked_branches: dict[str, int] = {}
        """The key of the branch that had each name when it was marked, so that marks follow a rename."""
        self._numbers: dict[Answer, int] = {}
        self._from_field = np.full(len(texts), -1) if field is None else self._read(texts, field)
        self.codes = self._from_field
        """For each record, the position of its answer in `answers`, or -1 if it has none."""

    @classmethod
    def given(cls, texts: Sequence[bytes], keys: Sequence[str | None], draft: Draft, *given: Any) -> "Examples":
        """From the arguments of `RoutingLab.expect`."""
        examples = cls(texts, keys, given[0] if isinstance(given[0], str) else None)
        for marks in given[examples.field is not None :]:
            if isinstance(marks, pd.Series) and not set(map(_key_text, marks.index)) <= set(keys):
                field = json.dumps(marks.name if isinstance(marks.name, str) else "team", ensure_ascii=False)
                raise CeligoError(
                    "A Series gives answers by trace key, and its index has keys that did not reach this router. "
                    f"For a column of the data, pass its name: {field}."
                )
            if isinstance(marks, Mapping | pd.Series):
                examples.mark({_key_text(key): answer_in(label) for key, label in marks.items()}, draft)
            elif marks is not None:
                raise CeligoError('Give a field\'s name, or branches by trace key, such as {"1001": "Wholesale"}.')
        return examples

    @property
    def count(self) -> int:
        return int((self.codes >= 0).sum())

    def add(self, text: bytes) -> None:
        """Makes room for a record that joins the sample. It has an answer only if it has the field."""
        label = None if self.field is None else key_value(json.loads(text), self.field, field_keys(self.field))
        code = self._number(answer_in(label))
        self._from_field, self.codes = np.append(self._from_field, code), np.append(self.codes, code)

    def mark(self, marks: Mapping[str, Answer | None], draft: Draft) -> None:
        """Marks every record that has one of these trace keys. None takes a mark away."""
        if unknown := sorted(set(marks).difference(self._keys)):
            raise CeligoError(
                f'No record with the trace key "{unknown[0]}" reached this router'
                f"{f', nor with {len(unknown) - 1:,} more of these keys' if unknown[1:] else ''}. "
                "lab.assignments lists those that did."
            )
        self.marks = {key: answer for key, answer in {**self.marks, **marks}.items() if answer}
        names = {name for answer in marks.values() for name in answer or ()}
        self._marked_branches |= {each.name.strip(): each.key for each in draft.branches if each.name.strip() in names}
        numbers: dict[str | None, int] = {key: self._number(answer) for key, answer in self.marks.items()}
        marked = np.array([numbers.get(key, -1) for key in self._keys], int)
        self.codes = np.where(marked < 0, self._from_field, marked)

    def follow(self, before: Draft, after: Draft) -> None:
        """Keeps marks with their branches when the lab starts from a newer flow, where the branches have other keys."""
        keys = {each.name: each.key for each in after.branches}
        moved = {each.key: keys[each.name] for each in before.branches if each.name in keys}
        self._marked_branches = {name: moved[key] for name, key in self._marked_branches.items() if key in moved}

    def answers(self, draft: Draft) -> list[Answer]:
        """Each distinct answer in the draft's spelling. A name that no branch has is spelt in its commonest way."""
        names = [each.name.strip() for each in draft.branches]
        by_key = dict(zip(draft.keys, names, strict=True))
        spellings = {"unrouted": UNROUTED, UNROUTED: UNROUTED, FAILED: FAILED}
        spellings |= {folded(name): by_key[key] for name, key in self._marked_branches.items() if key in by_key}
        spellings |= {folded(name): name for name in reversed(names)}
        uses = np.bincount(self.codes + 1, minlength=len(self._numbers) + 1)[1:]
        for answer in sorted(self._numbers, key=lambda each: -uses[self._numbers[each]]):
            for name in answer:
                spellings.setdefault(folded(name), name)
        spelt = ([name if name in names else spellings[folded(name)] for name in each] for each in self._numbers)
        order = {name: at for at, name in enumerate(names)}
        return [tuple(sorted(set(each), key=lambda name: (order.get(name, len(order)), name))) for each in spelt]

    def uses(self, draft: Draft) -> Counter[Answer]:
        """How many records have each answer."""
        answers, found = self.answers(draft), Counter[Answer]()
        for code, records in zip(*np.unique(self.codes[self.codes >= 0], return_counts=True), strict=True):
            found[answers[code]] += int(records)
        return found

    def notes(self, draft: Draft) -> list[str]:
        """Why some answers cannot be met by any condition."""
        uses, known = self.uses(draft), {UNROUTED, FAILED, *(each.name.strip() for each in draft.branches)}
        notes = []
        if unknown := [*dict.fromkeys(name for answer in uses for name in answer if name not in known)]:
            listed = ", ".join(f'"{clipped(name, 40)}"' for name in unknown[:5])
            notes.append(f"No branch is named {listed}{', and others' * bool(unknown[5:])} yet.")
        several = sum(records for answer, records in uses.items() if answer[1:])
        if several and not draft.all_matching:
            notes.append(f"{counted(several, 'record')} should take several branches, which needs all matches.")
        return notes

    def spelt_marks(self, draft: Draft) -> dict[str, Answer]:
        answers = self.answers(draft)
        return {key: answers[self._numbers[answer]] for key, answer in self.marks.items()}

    def arguments(self, draft: Draft) -> str:
        """The arguments of `RoutingLab.expect` that give these examples."""
        marks = {key: answer if answer[1:] else answer[0] for key, answer in self.spelt_marks(draft).items()}
        return ", ".join(json.dumps(each, ensure_ascii=False) for each in (self.field, marks) if each)

    def _number(self, answer: Answer | None) -> int:
        return -1 if answer is None else self._numbers.setdefault(answer, len(self._numbers))

    def _read(self, texts: Sequence[bytes], field: str) -> "np.ndarray[Any, Any]":
        keys = field_keys(field)
        if not keys:
            raise CeligoError("Name the field that holds each record's right branch.")
        codes = np.array([self._number(answer_in(key_value(json.loads(each), field, keys))) for each in texts], int)
        names = {name for answer in self._numbers for name in answer}
        if texts and not names:
            first = json.loads(texts[0])
            fields = [name for name in first if name != field] if isinstance(first, dict) else []
            raise CeligoError(f'No record at this router has a value in "{field}". {suggest(field, fields)}'.strip())
        if (count := len(set(map(folded, names)))) > MAX_LABELS:
            raise CeligoError(f'"{field}" has {count:,} different values. Answers may name {MAX_LABELS} branches.')
        # An answer can become a branch's name, which is never masked.
        if redactor.is_secret(field) or any(redactor.text(name) != name for name in names):
            raise CeligoError(f'"{field}" holds secrets, so its values cannot name branches.')
        return codes


def _key_text(key: Any) -> str:
    key = key.item() if isinstance(key, np.generic) else key
    return as_text(key) if isinstance(key, int | float) else str(key)

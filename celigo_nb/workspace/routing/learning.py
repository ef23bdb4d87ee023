"""Proposes conditions from examples. `data/patterns/` searches, and the engine says how each proposal does."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from celigo_nb.data.patterns.candidates import families_of
from celigo_nb.data.patterns.clauses import Family
from celigo_nb.data.patterns.ordering import best_fit, ordered_fits
from celigo_nb.data.values import as_text, field_value, key_value
from celigo_nb.display.blocks import counted
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.cells.condition_text import path_text
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.workspace.routing.draft import Branch, Draft
from celigo_nb.workspace.routing.evaluator import Mask, Routes
from celigo_nb.workspace.routing.examples import FAILED, MAX_LABELS, UNROUTED, Examples, field_keys, folded
from celigo_nb.workspace.routing.learned import Learned
from celigo_nb.workspace.routing.mismatches import Comparison
from celigo_nb.workspace.routing.state import LabState

_NEVER = "1 == 0"
_MIN_TO_HOLD_BACK = 20
_HOLD_BACK_EVERY = 4
_MAX_SEARCHED = 4000
_MAX_SEARCHED_BYTES = 4_000_000
_MIN_SEARCHED = 200
_MAX_CORRECTIONS = 100
_MAX_UNLABELLED = 500
_MAX_ROUNDS = 4
_MANY_WRONG = 30
_POOR_FIT = 0.1
_SOUNDS_LIKE_THE_REST = re.compile(r"(?i)\b(rest|others?|else|default)\b")


class _Proposal(NamedTuple):
    conditions: dict[str, str | None]
    routes: Routes
    wrong: Mask
    notes: list[str]


def learn(state: LabState, examples: Examples, without: Sequence[str] = ()) -> Learned:
    return _Learner(state, examples, without).learn()


class _Learner:
    def __init__(self, state: LabState, examples: Examples, without: Sequence[str]) -> None:
        self._state, self._examples, self._draft = state, examples, state.evaluator.readable(state.draft)
        answers, uses = examples.answers(self._draft), examples.uses(self._draft)
        if not self._draft.all_matching and any(answer[1:] for answer in uses):
            raise CeligoError(
                "Some records should take several branches. Route to all matches first: set_mode(all_matching=True)."
            )
        known = [each.name.strip() for each in self._draft.branches]
        named = {name for answer in uses for name in answer} - {FAILED}
        if len(named) > MAX_LABELS:
            raise CeligoError(f"The answers name {len(named):,} branches. At most {MAX_LABELS} can be learned.")
        self._classes = {
            name: np.array([*(name in answer for answer in answers), False])[examples.codes]
            for name in sorted(named, key=lambda each: ([*known, each].index(each), each))
        }
        if not named - {UNROUTED}:
            raise CeligoError("There is nothing to learn from. Name a field of right answers, or mark some records.")
        self._labelled = np.asarray(np.logical_or.reduce(list(self._classes.values())))
        self._without = [*without, *filter(None, [examples.field])]
        size = sum(map(len, state.texts)) // len(state.texts)
        self._most = min(_MAX_SEARCHED, max(_MAX_SEARCHED_BYTES // size, _MIN_SEARCHED))
        self._shuffled = np.random.default_rng(0).permutation(len(state.texts))
        self._check_fields(without)

    def learn(self) -> Learned:
        held = np.zeros_like(self._labelled)
        total = int(self._labelled.sum())
        for members in self._groups(self._labelled) if total >= _MIN_TO_HOLD_BACK else ():
            held[members[_HOLD_BACK_EVERY - 1 :: _HOLD_BACK_EVERY]] = True
        shown, notes = self._sample(self._labelled & ~held), []
        copies = self._copies()
        first = self._propose(shown, copies)
        if copies:
            listed = ", ".join(path_text([str(key) for key in path]) for path in copies)
            if first.wrong.sum() > _POOR_FIT * total:
                first, copies = self._propose(shown, []), []
                notes.append(f"Only {listed} fits, and it repeats the answers. Make sure that new records have it.")
            else:
                notes.append(f"Left out for repeating the answers: {listed}.")
        final = self._corrected(first, shown, held, copies)
        if final is not first:
            notes.append("After that test, the conditions were fitted again with the records that were held back.")
        if wrong := int((final.wrong & self._labelled).sum()):
            answers = "Its answer" if wrong == 1 else "Their answers"
            notes.append(
                f"No short condition explains {counted(wrong, 'example')}. {answers} may be wrong, contradict "
                "others, or depend on something that the records lack."
            )
        if final.routes.errors:
            notes.append(f"These conditions fail {counted(len(final.routes.errors), 'record')}.")
        return Learned(
            final.conditions,
            records=final.routes.taken.sum(axis=0).tolist(),
            fit=(total - wrong, total),
            held_back=(int((held & ~first.wrong).sum()), int(held.sum())),
            notes=notes + final.notes,
            private=self._state.private,
        )

    def _corrected(self, best: _Proposal, seen: Mask, held: Mask, copies: Sequence[FieldPath]) -> _Proposal:
        """Searches again with the examples that a proposal gets wrong: the few beside a threshold settle it."""
        latest = best
        for _ in range(_MAX_ROUNDS):
            missed = latest.wrong & self._labelled & ~seen
            # Among many wrong answers, a few more records teach nothing.
            if not missed.any() or (latest.wrong & seen).sum() >= _MANY_WRONG:
                break
            seen = seen | self._sample(held) | self._some(missed, _MAX_CORRECTIONS)
            latest = self._propose(seen, copies)
            best = min(best, latest, key=lambda each: int(each.wrong.sum()))
        return best

    def _groups(self, rows: Mask) -> list["np.ndarray[tuple[int], np.dtype[np.intp]]"]:
        """The rows that share each answer, in random order."""
        order = self._shuffled[rows[self._shuffled]]
        codes = self._examples.codes[order]
        return [order[codes == code] for code in np.unique(codes)]

    def _sample(self, rows: Mask) -> Mask:
        """As many as the search takes. Each answer gets its share of them, and a rare one keeps more."""
        sample, total = np.zeros_like(rows), int(rows.sum())
        for members in self._groups(rows):
            sample[members[: max(len(members) * self._most // total, _MAX_CORRECTIONS)]] = True
        return sample

    def _some(self, rows: Mask, most: int) -> Mask:
        return np.isin(np.arange(len(rows)), self._shuffled[rows[self._shuffled]][:most])

    def _records(self, rows: Mask) -> list[object]:
        return [json.loads(self._state.texts[row]) for row in np.flatnonzero(rows)]

    def _check_fields(self, fields: Sequence[str]) -> None:
        for field in fields:
            keys, texts = field_keys(field), self._state.texts
            if all(key_value(json.loads(each), field, keys) is None for each in texts):
                names = first if isinstance(first := json.loads(texts[0]), dict) else {}
                raise CeligoError(f'No record has the field "{field}" to leave out. {suggest(field, names)}'.strip())

    def _families(self, rows: Mask, copies: Sequence[FieldPath]) -> list[Family]:
        paths = list(copies)
        for field in self._without:
            keys = field_keys(field)
            paths += [(field,), tuple(keys), tuple(EVERY if key.isdecimal() else key for key in keys)]
        return families_of(self._records(rows), without=paths)

    def _copies(self) -> list[FieldPath]:
        """The fields that say what the field of answers says."""
        if (field := self._examples.field) is None:
            return []
        rows = self._some(self._labelled, _MIN_SEARCHED)
        records, keys = self._records(rows), field_keys(field)
        labels = [folded(as_text(key_value(each, field, keys))) for each in records]

        def repeats(path: FieldPath) -> bool:
            own = [key for key in (*path, EVERY)[: (*path, EVERY).index(EVERY)] if key is not None]
            return labels == [folded(as_text(field_value(each, own))) for each in records]

        return list(filter(repeats, dict.fromkeys(each.path for each in self._families(rows, []))))

    def _propose(self, shown: Mask, copies: Sequence[FieldPath]) -> _Proposal:
        # Records with no answer still show which fields are ids.
        rows = shown | self._some(~self._labelled, _MAX_UNLABELLED)
        families, among = self._families(rows, copies), shown[rows]
        classes = {name: (members & shown)[rows] for name, members in self._classes.items()}
        if self._draft.all_matching:
            conditions = {
                name: best_fit(families, members, among).text or (None if members[among].mean() > 0.5 else "")
                for name, members in classes.items()
                if name != UNROUTED
            }
        else:
            conditions = self._first_matching(families, classes)
        notes = [f'Nothing sets the examples of "{name}" apart.' for name, text in conditions.items() if text == ""]
        if len(classes) == 1:
            notes.append("Every example has the same answer. Add some that should go elsewhere.")
        conditions = {name: _NEVER if text == "" else text for name, text in conditions.items()}
        conditions = self._with_other_branches(conditions, notes)
        draft = self._drafted(conditions)
        routes = self._state.evaluator.trial(draft)
        return _Proposal(conditions, routes, Comparison(self._examples, draft, routes).wrong, notes)

    def _first_matching(self, families: list[Family], classes: dict[str, Mask]) -> dict[str, str | None]:
        names = list(classes)
        catch_alls = [each for each in self._draft.branches[-1:] if not each.condition.strip()]
        rest = [each.name.strip() for each in catch_alls] + list(filter(_SOUNDS_LIKE_THE_REST.search, names))
        order = ordered_fits(
            families,
            list(classes.values()),
            last=names.index(UNROUTED) if UNROUTED in names else None,
            better_last=[at for at, name in enumerate(names) if name in rest],
        )
        conditions = {names[at]: fit and fit.text for at, fit in order if names[at] != UNROUTED}
        last = names[order[-1][0]]
        if last == UNROUTED:
            final = names[order[-2][0]]
            if not conditions[final] and classes[final].sum() > classes[UNROUTED].sum():
                conditions[final] = None
        elif any(self._has_steps(each) and each.name.strip() not in names for each in catch_alls):
            # The router's own catch-all goes on taking whatever is like no example.
            fit = best_fit(families, classes[last], np.logical_or.reduce([classes[names[at]] for at, _ in order[-2:]]))
            conditions[last] = None if fit.wrong else fit.text or None
        return conditions

    def _with_other_branches(self, conditions: dict[str, str | None], notes: list[str]) -> dict[str, str | None]:
        """Keeps the branches that no example takes, since `set_branches` would remove them with their steps."""
        before: dict[str, str | None] = {}
        after: dict[str, str | None] = {}
        first_match = not self._draft.all_matching
        for branch in (each for each in self._draft.branches if each.name.strip() not in conditions):
            name, condition = branch.name.strip(), branch.condition.strip() or None
            routes = self._state.evaluator.trial(self._drafted({name: condition}))
            takes = routes.taken[:, 0] | routes.failed
            if not (takes & self._labelled).any():
                before[name] = condition
                notes.append(f'No example takes "{name}", so it stays as it is.')
            elif not self._has_steps(branch):
                notes.append(f'No example takes "{name}", so it is left out.')
            else:
                harmless = first_match and not (UNROUTED in self._classes and takes[self._classes[UNROUTED]].any())
                after[name] = condition if harmless else _NEVER
                notes.append(f'No example takes "{name}". It stays, with its steps, where it takes none of them.')
        return before | conditions | after

    def _has_steps(self, branch: Branch) -> bool:
        documents = self._state.documents
        is_original = branch.key in documents.original.keys
        return branch.key in documents.applied_imports or (is_original and bool(documents.steps_of(branch.key)))

    def _drafted(self, conditions: dict[str, str | None]) -> Draft:
        return self._state.with_conditions({name: text or "" for name, text in conditions.items()})

"""What a workspace reports about its documents: loading, restoring, saving, changes, lint and descriptions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from celigo_nb.display.blocks import Cell, Report, Row, Tone, View, counted, redacted
from celigo_nb.flows.documents.sharing import flows_using
from celigo_nb.flows.documents.store import FAMILIES, Store
from celigo_nb.flows.downloads.changes import Change
from celigo_nb.flows.downloads.reading import Download
from celigo_nb.flows.downloads.saving import Saved
from celigo_nb.flows.plan.scope import Inspector
from celigo_nb.flows.review.needs import Needs, needs_of, script_problem
from celigo_nb.flows.review.problems import Level, Problem

_MAX_LISTED = 20
_LEVEL_TONES: dict[Level, Tone] = {"refusal": "error", "finding": "warning", "reminder": "quiet"}


def _listed(names: Sequence[str], quote: str = "") -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(f"{quote}{name}{quote}" for name in names[:_MAX_LISTED]) + more


def _tally(counts: Mapping[str, int]) -> Cell:
    return Cell(", ".join(counted(count, family.removesuffix("s")) for family, count in counts.items()), "quiet")


def _add_warning(view: View, title: str, advice: str, names: Sequence[str]) -> None:
    if names:
        view.notice([Cell(title, "warning"), Cell(advice, "quiet")], _listed(names))


def how_to_restore(number: int | None) -> str:
    return f"Bring them back with %celigo_restore {number} or ws.restore({number})."


class LoadReport(Report):
    """What was loaded, and what each flow needs in order to run.

    Attributes:
        source, counts: where the documents came from, and how many there were of each family.
        flows: for each flow, whether it is `ready`, its `problem`, and the `sources` and `lookups` that need data.
        script_problems, unavailable, passed_over: broken scripts, missing documents, and files that were no documents.
        set_aside, restore_number: the documents whose unsaved edits were replaced, and what to give `ws.restore`.

    Example:
        ws.add_from(ws.save("shop").path).counts
    """

    def __init__(self, download: Download, store: Store, inspector: Inspector) -> None:
        documents = download.documents
        self.source, self.passed_over, self.unavailable = download.source, download.passed_over, download.unavailable
        self.counts = {family: len(documents[family]) for family in (*FAMILIES, *documents) if documents.get(family)}
        self.flows = [needs_of(flow, store, inspector) for flow in documents.get("flows", [])]
        problems = (script_problem(script, store, inspector) for script in documents.get("scripts", []))
        self.script_problems = list(filter(None, problems))
        self.set_aside: list[str] = []
        self.restore_number: int | None = None

    def _view(self) -> View:
        view = View()
        view.line("Loaded", Cell(self.source, "strong"), _tally(self.counts))
        _add_warning(view, "Unsaved edits set aside", how_to_restore(self.restore_number), self.set_aside)
        if self.flows:
            view.table(["Flow", "State", "To run it"], [_needs_row(needs) for needs in self.flows])
        if missing := dict.fromkeys(each for needs in self.flows for each in needs.missing_functions):
            view.notice([Cell("Wired, but not defined", "warning")], *missing)
        if self.script_problems:
            title = [Cell("Scripts that cannot run", "warning"), Cell("Open one with %celigo_edit.", "quiet")]
            view.notice(title)
            for problem in self.script_problems:
                reason, excerpt = _apart(problem)
                view.line(reason)
                if excerpt:
                    view.code(excerpt)
        if self.unavailable:
            view.notice([Cell("Referred to, but not available", "warning")], *self.unavailable)
        if self.passed_over:
            view.note(f"Not documents, so not loaded: {_listed(self.passed_over)}")
        return view


def _needs_row(needs: Needs) -> Row:
    name = Cell(needs.flow, "strong")
    if needs.problem:
        return [name, Cell("cannot run", "error"), needs.problem]
    sources, lookups = _listed(needs.sources, '"'), _listed(needs.lookups, '"')
    advice = f"Bind data to {sources}." if sources else "It runs on its saved mocks."
    if lookups:
        advice += f" Until bound, these lookups find nothing: {lookups}."
    return [name, Cell("ready", "good") if needs.ready else Cell("needs data", "warning"), advice]


@dataclass(frozen=True, repr=False)
class RestoreReport(Report):
    """The documents that were `restored`, and the edits `set_aside` in their turn, as in `ws.restore(1).restored`."""

    restored: list[str]
    set_aside: list[str]
    restore_number: int | None

    def _view(self) -> View:
        view = View()
        view.line("Restored", Cell(_listed(self.restored), "strong"))
        _add_warning(view, "Unsaved edits set aside", how_to_restore(self.restore_number), self.set_aside)
        return view


class SaveReport(Saved, Report):
    """What a save wrote, and what is still to do on the platform, as in `ws.save("shop").unconnected`."""

    def _view(self) -> View:
        view = View()
        view.line("Saved", Cell(str(self.path), "strong"), _tally(self.counts))
        for names, title, advice in [
            (self.replaced, "Replaced from an earlier save", f"That save is kept as {self.backup}."),
            (self.kept, "Left from an earlier save", "This workspace does not hold them. --overwrite removes them."),
            (self.unconnected, "Steps that still need a connection", "Choose one for each on the platform."),
            (self.credentials, "Credentials written", "They are in clear text: check before sharing or committing."),
            (self.mocks, "Mocks written", "They may hold credentials or customer records: check before sharing."),
            (self.caches, "Lookup cache entries not written", "A download holds none. Fill these on the platform."),
        ]:
            _add_warning(view, title, advice, names)
        return view


class Changes(Report):
    """A sequence of the documents that changed since loading, as in `[each.difference for each in ws.changes()]`."""

    def __init__(self, changes: list[Change]) -> None:
        self._changes = changes

    def __len__(self) -> int:
        return len(self._changes)

    def __iter__(self) -> Iterator[Change]:
        return iter(self._changes)

    def __getitem__(self, number: int) -> Change:
        return self._changes[number]

    def _view(self) -> View:
        view = View()
        view.line(Cell(counted(len(self), "document") if self else "Nothing", "strong"), "changed since loading")
        for change in self:
            view.heading(f"{change.family.removesuffix('s').capitalize()} {change.name}", change.kind)
            if change.kind != "removed":
                _add_change(view, change)
        return view


def _add_change(view: View, change: Change) -> None:
    if change.kind == "changed":
        if difference := change.difference:
            view.difference(difference)
        else:
            view.line("Only line ends, a mock or a credential changed.")
    advice = "Put these back before you paste, or take the whole document from %celigo_save."
    _add_warning(view, "Left out", advice, change.left_out)
    if change.code is not None:
        view.folded("Code to paste", change.code, opened=change.kind == "new")
    view.folded("JSON to paste", change.json, opened=change.kind == "new" and change.code is None)


class LintReport(Report):
    """The refusals, findings and reminders that lint has for flows and scripts, as in `ws.lint().clean`."""

    def __init__(self, by_flow: Mapping[str, list[Problem]], scripts: list[Problem]) -> None:
        self._flows = len(by_flow)
        self._groups = {**by_flow, **({"": scripts} if scripts else {})}
        self._levels = Counter(problem.level for problems in self._groups.values() for problem in problems)

    @property
    def clean(self) -> bool:
        """Whether there is no refusal and no finding, whatever the reminders, as in `ws.lint().clean`."""
        return not self._levels["refusal"] and not self._levels["finding"]

    @property
    def df(self) -> pd.DataFrame:
        """Each problem's `flow`, `level`, `code`, `place`, `message` and `fix`, as in `ws.lint().df["code"]`."""
        rows = [[flow, *problem[:-1]] for flow, problems in self._groups.items() for problem in problems]
        return pd.DataFrame(redacted(rows), columns=["flow", *Problem._fields[:-1]])

    def _view(self) -> View:
        view = View()
        counts = ", ".join(counted(self._levels[level], level) for level in _LEVEL_TONES if self._levels[level])
        verdict = Cell("No problems", "good") if self.clean else Cell("Problems", "error")
        view.line(verdict, f"in {counted(self._flows, 'flow')}", *[Cell(f"({counts})", "quiet")] * bool(counts))
        for flow, problems in self._groups.items():
            if problems:
                view.heading(flow or "Scripts")
            _add_problems(view, problems)
        return view


def _add_problems(view: View, problems: Iterable[Problem]) -> None:
    for level, code, place, message, fix, _ in problems:
        title = [Cell(level, _LEVEL_TONES[level]), Cell(place, "strong")]
        reason, excerpt = _apart(message)
        view.notice(title + [Cell(f"({code})", "quiet")] * bool(code), f"{reason} {fix}".rstrip())
        if excerpt:
            view.code(excerpt)


def _apart(message: str) -> tuple[str, str]:
    """A message's words, and the line of a script that it ends with, whose caret needs a fixed width."""
    reason, *excerpt = re.split(r"\n(?= *\d+ \| )", message, maxsplit=1)
    return reason, "".join(excerpt)


class Description(Report):
    """A `flow` in plain words, with each heading's sentences in `sections`, as in `ws.describe("order_sync")`."""

    def __init__(self, flow: str, sections: dict[str, list[str]]) -> None:
        self.flow = flow
        self.sections: dict[str, list[str]] = redacted(sections)

    def _view(self) -> View:
        view = View()
        view.line("Flow", Cell(self.flow, "strong"))
        for title, sentences in self.sections.items():
            view.heading(title)
            for sentence in sentences:
                view.line(sentence)
        return view


def script_outline(
    store: Store, name: str, functions: list[str], broken: list[str], problems: list[Problem], *, stack: bool
) -> View:
    """What the cell of a script or a stack shows."""
    view, family = View(), "stacks" if stack else "scripts"
    defined = f"defines {', '.join(functions)}" if functions else "has no functions"
    view.line("Stack" if stack else "Script", Cell(name, "strong"), Cell(defined, "quiet"))
    script_id = store.find(family, name)["_id"]
    if file := store.script_files.get(script_id):
        view.note(f"It is read from {file.path.name} whenever it is used.")
    if len(flows := flows_using(store, family, script_id)) > 1:
        view.line(Cell("Shared:", "warning"), f"this version holds for the flows {_listed(flows)}.")
    if broken:
        view.notice([Cell("Wired, but not defined", "warning")], *broken)
    _add_problems(view, problems)
    return view

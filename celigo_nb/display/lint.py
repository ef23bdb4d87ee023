"""What lint found."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from celigo_nb.display.blocks import Cell, Tone, View, counted
from celigo_nb.display.report import Report
from celigo_nb.flows.review.problems import Level, Problem
from celigo_nb.redactor import redactor

_TONES: dict[Level, Tone] = {"refusal": "error", "finding": "warning", "reminder": "quiet"}


class LintReport(Report):
    def __init__(self, by_flow: Mapping[str, list[Problem]], scripts: list[Problem]) -> None:
        self._flows = len(by_flow)
        self._groups = {**by_flow, **({"": scripts} if scripts else {})}
        self._levels = Counter(problem.level for problems in self._groups.values() for problem in problems)

    @property
    def clean(self) -> bool:
        """Whether there is no refusal and no finding. Reminders do not count."""
        return not self._levels["refusal"] and not self._levels["finding"]

    @property
    def df(self) -> pd.DataFrame:
        """`flow`, `level`, `code`, `place`, `message` and `fix`."""
        rows = [[flow, *problem] for flow, problems in self._groups.items() for problem in problems]
        return pd.DataFrame(redactor.value(rows), columns=["flow", *Problem._fields])

    def _view(self) -> View:
        view = View()
        counts = ", ".join(counted(self._levels[level], level) for level in _TONES if self._levels[level])
        verdict = Cell("No problems", "good") if self.clean else Cell("Problems", "error")
        view.line(verdict, f"in {counted(self._flows, 'flow')}", *[Cell(f"({counts})", "quiet")] * bool(counts))
        for flow, problems in self._groups.items():
            if problems:
                view.heading(flow or "Scripts")
            for level, code, place, message, fix in problems:
                title = [Cell(level, _TONES[level]), Cell(place, "strong"), *[Cell(f"({code})", "quiet")] * bool(code)]
                view.notice(title, f"{message} {fix}".rstrip())
        return view

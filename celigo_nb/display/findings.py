"""Findings, in a view and as a table that displays them in full."""

from collections.abc import Iterable

import pandas as pd

from celigo_nb.display.blocks import Cell, View, counted
from celigo_nb.display.shown_frame import ShownFrame
from celigo_nb.flows.findings import Finding
from celigo_nb.trace.tables import as_frame


def add_findings(view: View, findings: Iterable[Finding]) -> None:
    for finding in findings:
        where = f"at {finding.step}" + (f", {counted(finding.records, 'record')}" if finding.records else "")
        view.notice([Cell(finding.code, "warning"), Cell(where)], finding.message, f"Fix: {finding.fix}")


def findings_frame(findings: list[Finding]) -> pd.DataFrame:
    def shown() -> View:
        view = View()
        add_findings(view, findings)
        if not findings:
            view.line("No findings.")
        return view

    return ShownFrame.of(as_frame(Finding, findings), shown, labels=len(Finding._fields))

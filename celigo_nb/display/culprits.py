"""Names the records that failed a page, in a run's static view and in the explorer."""

from celigo_nb.display import protocol
from celigo_nb.display.blocks import Cell, View, counted
from celigo_nb.trace.culprits import FirstCulprits, first_culprits, held_back, quoted_keys
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace

_MAX_FAILED = 1000
"""A static view is built before anything shows, so that of a run with more errors does not wait for the search."""


def add_culprits(view: View, trace: Trace, run_plan: PlanRunner) -> None:
    if trace.total("failed") > _MAX_FAILED:
        return
    for found in first_culprits(trace, run_plan).values():
        if found.slot not in trace.private_slots:
            view.line(Cell(" ".join(names_at(trace, found.slot)) + ":", "strong"), _sentence(found))


def culprits_answer(trace: Trace, run_plan: PlanRunner) -> protocol.Culprits:
    found = first_culprits(trace, run_plan)
    return protocol.Culprits([protocol.GroupCulprits(group, _sentence(each)) for group, each in found.items()])


def _sentence(found: FirstCulprits) -> str:
    rows = found.rows
    subject = f"Record {quoted_keys(rows)} throws" if len(rows) == 1 else f"Records {quoted_keys(rows)} throw"
    pages = "its page" if len(rows) == 1 else "their page" + "s" * (rows[0].page != rows[-1].page)
    rest = "" if found.is_complete else " run.culprits() searches the later pages too."
    return f"{subject}, and failed {counted(held_back(rows), 'other record')} of {pages}.{rest}"

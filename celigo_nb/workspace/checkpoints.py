"""Records how far a run's delta and once exports have read."""

from collections.abc import Mapping
from datetime import datetime

from celigo_nb.data.sources import Source
from celigo_nb.trace.trace import Trace


def advance(checkpoints: dict[str, datetime], trace: Trace, sources: Mapping[int, Source]) -> None:
    """Moves a flow's checkpoints, by export id, and marks what its once exports read, if the run earned it."""
    if trace.status != "completed" or trace.plan.test:
        return
    for number, source in sources.items():
        step, selection = trace.plan.steps[number], source.selection
        read = trace.tallies[step.intake.slot]["input"]
        if read and selection.live:
            selection.mark(read)
            if selection.window:
                checkpoints[step.id] = selection.window.end

"""What a run's summary says of how much was read, by which clock, and what ran next."""

from collections.abc import Iterator

from celigo_nb.results.trace import Trace
from celigo_nb.views.blocks import counted


def occasion_remarks(trace: Trace) -> Iterator[str]:
    plan = trace.plan
    if plan.test:
        yield "A test run: it read one page of one source, and no responder was called."
    if plan.now:
        yield f"The clock was fixed at {plan.now}."
    for number, step in enumerate(plan.steps):
        if step.idle:
            continue
        if step.delta:
            whole = "" if number in trace.live_sources else " Only a function gets it, so this data was not windowed."
            yield f'The window of "{step.name}" was {step.delta.start} to {step.delta.end}.{whole}'
        if marked := trace.passed_over.get(number):
            yield f'"{step.name}" did not read {counted(marked, "record")} with {step.once_field} set.'
        if step.most_rows and not plan.test:
            yield f'"{step.name}" is a test export, which reads {counted(step.most_rows, "record")} at most.'
    if trace.started:
        yield f"It started {', '.join(f'{name} ({status})' for name, status in trace.started)}: see run.next."

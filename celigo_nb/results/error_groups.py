"""A run's errors, gathered by what they say."""

from dataclasses import dataclass, field

from celigo_nb.results.trace import Trace

_FIRST_KEYS = 5


@dataclass
class ErrorGroup:
    slot: int
    code: str
    message: str
    location: str | None
    records: int = 0
    keys: list[str] = field(default_factory=list)


def error_groups(trace: Trace) -> list[ErrorGroup]:
    """Largest first."""
    groups: dict[tuple[int, str], ErrorGroup] = {}
    for verdict in trace.verdicts("failed"):
        for error in {each["message"]: each for each in verdict["errors"]}.values():
            slot, message = verdict["slot"], error["message"]
            group = groups.setdefault((slot, message), ErrorGroup(slot, error["code"], message, error.get("location")))
            group.records += 1
            group.keys += [verdict["key"]] * (len(group.keys) < _FIRST_KEYS)
    ordered = sorted(groups.values(), key=lambda group: -group.records)
    if failure := trace.source_failure:
        slot = trace.plan.steps[failure.step].intake.slot
        ordered.insert(0, ErrorGroup(slot, "source_failed", failure.message, failure.location))
    return ordered

"""Sets what a stage gave on the platform beside what it gives here."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.display.verification import FAILURES, OUTCOME
from celigo_nb.trace.changes import changes
from celigo_nb.workspace.verifying.capture import CapturedStage, Item, items_in

_ABSENT = Item("absent")


class Difference(NamedTuple):
    key: str | None
    field: str
    platform: Any
    here: Any


def in_values(key: str | None, platform: Any, here: Any) -> Iterator[Difference]:
    for kind, field, before, after in changes(platform, here):
        yield Difference(key, field, pd.NA if kind == "added" else before, pd.NA if kind == "removed" else after)


def in_results(captured: CapturedStage, results: list[Item]) -> Iterator[Difference]:
    """For a stage with one result for each record. `results` are those of the inputs that had not stopped already."""
    given, made = items_in(captured.input), items_in(captured.output)
    paired = _paired(given, made)
    if paired is None:
        yield from in_pages(made, [each.record for each in results if each.outcome == "passed"])
        return
    reached = [(number, item) for number, item in enumerate(given) if item.outcome == "passed"]
    for (number, item), here in zip(reached, results, strict=True):
        key, platform = item.key or f"#{number + 1}", paired[number]
        if platform.outcome == here.outcome == "passed":
            yield from in_values(key, platform.record, here.record)
        elif here.outcome not in _meanings(platform, captured):
            yield Difference(key, OUTCOME, platform.outcome, here.outcome)


def _meanings(platform: Item, captured: CapturedStage) -> set[str]:
    """A record that the output lacks was left out or, if the stage has errors of its own, may have failed."""
    if platform.outcome != "absent":
        return {platform.outcome}
    if not captured.has_errors:
        return {"ignored"}
    return {"failed", "ignored"} if captured.output else {"failed"}


def _paired(given: list[Item], made: list[Item]) -> list[Item] | None:
    """The output of each input: by trace key where those allow it, else by position. None if neither does."""
    keys_in, keys_out = (Counter(item.key for item in items) for items in (given, made))
    if None not in keys_out and all(keys_in[key] == count for key, count in keys_out.items()):
        waiting: dict[str | None, deque[Item]] = defaultdict(deque)
        for item in made:
            waiting[item.key].append(item)
        return [waiting[item.key].popleft() if waiting[item.key] else _ABSENT for item in given]
    return made if len(made) == len(given) else None


def in_pages(made: list[Item], records: Iterable[Any]) -> Iterator[Difference]:
    """Compares the records that went on, in order."""
    passed = (item for item in made if item.outcome == "passed")
    for number, (platform, here) in enumerate(zip_longest(passed, records), 1):
        key = (platform and platform.key) or f"#{number}"
        if platform is None or here is None:
            yield Difference(key, OUTCOME, *(("absent", "passed") if platform is None else ("passed", "absent")))
        else:
            yield from in_values(key, platform.record, here)


def in_failures(captured: CapturedStage, failed_here: int) -> Iterator[Difference]:
    """Whether a page had failures on one side only. Their number would depend on how a capture lists errors."""
    failed = sum(item.outcome == "failed" for item in items_in(captured.output))
    if bool(failed or captured.has_errors) != bool(failed_here):
        yield Difference(None, FAILURES, failed or int(captured.has_errors), failed_here)

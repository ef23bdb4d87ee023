"""Finds the records that made a page hook throw, by calling it again on each alone."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from celigo_nb.flows.plan.model import HookStage
from celigo_nb.trace.probes import Prober, rehearse
from celigo_nb.trace.trace import Placed, Trace, finding_at

_KEYS_NAMED = 10


def culprit_findings(trace: Trace, prober: Prober) -> Iterator[Placed]:
    by_slot: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for verdict in trace.verdicts("failed"):
        if "alone" in verdict:
            by_slot[verdict["slot"]].append(verdict)
    for slot, verdicts in by_slot.items():
        step, stage = trace.slots[slot]
        assert isinstance(stage, HookStage)
        results = rehearse(prober, trace.plan, step, stage.script, [each["alone"].encode() for each in verdicts])
        pages: dict[int, list[tuple[str, bool]]] = defaultdict(list)
        for verdict, result in zip(verdicts, results, strict=True):
            pages[verdict["page"]].append((verdict["key"], result.error is not None))
        # Where every record throws alone, or none does, no record is the cause.
        mixed = [page for page in pages.values() if len({throws for _, throws in page}) == 2]
        if culprits := [key for page in mixed for key, throws in page if throws]:
            more = f" and {len(culprits) - _KEYS_NAMED:,} more" if len(culprits) > _KEYS_NAMED else ""
            keys = ", ".join(f'"{key}"' for key in culprits[:_KEYS_NAMED]) + more
            bystanders = sum(map(len, mixed)) - len(culprits)
            yield finding_at(trace, slot, "page-failed-by-one-record", bystanders, keys=keys)

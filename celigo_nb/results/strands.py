"""A record's way as a tree, which forks where a stage makes copies, children or results of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from celigo_nb.plan.model import FanOut, FindResults, Group, PreSaveResults, TraceKey
from celigo_nb.results.way import Stop

ForkKind = Literal["record", "group", "copy", "child", "result"]


@dataclass
class Strand:
    parts: "list[Stop | Fork]"

    def stops(self) -> Iterator[Stop]:
        """In reading order: each strand of a fork to its end, then the next."""
        for part in self.parts:
            if isinstance(part, Stop):
                yield part
            else:
                for strand in part.strands:
                    yield from strand.stops()


class Fork(NamedTuple):
    kind: ForkKind
    strands: list[Strand]


def way_from(stops: Iterable[Stop]) -> Strand:
    by_number = {stop.number: stop for stop in stops}
    following: dict[int | None, list[Stop]] = defaultdict(list)
    for stop in by_number.values():
        following[stop.previous if stop.previous in by_number else None].append(stop)

    def strand_from(first: Stop) -> Strand:
        parts: list[Stop | Fork] = []
        waiting = [first]
        while waiting:
            stop = waiting.pop()
            if stop.is_shown:
                parts.append(stop)
            for _, alike in groupby(following[stop.number], lambda each: each.stage.slot):
                siblings = list(alike)
                if kind := _fork_kind(siblings):
                    followed = [each for each in siblings if following[each.number] or not _gets_own_key(each)]
                    parts.append(Fork(kind, [strand_from(each) for each in followed]))
                else:
                    waiting += siblings
        return Strand(parts)

    # A source's group is a new record, which all of its rows lead to.
    beginnings: dict[ForkKind, list[Strand]] = {"record": [], "group": []}
    for stop in following[None]:
        is_group = isinstance(stop.stage, Group) and stop.before is None
        beginnings["group" if is_group else "record"].append(strand_from(stop))
    if all(len(strands) <= 1 for strands in beginnings.values()):
        return Strand([part for strands in beginnings.values() for strand in strands for part in strand.parts])
    return Strand([Fork(kind, strands) for kind, strands in beginnings.items() if strands])


def _fork_kind(siblings: list[Stop]) -> ForkKind | None:
    """What the stops are that follow from one stop at one stage; None if it is the record itself, going on."""
    first = siblings[0]
    if len(siblings) == 1 and first.after is None:
        return None
    if isinstance(first.stage, FanOut):
        return "child"
    if isinstance(first.stage, FindResults | PreSaveResults):
        return "result"
    return "copy" if len(siblings) > 1 else None


def _gets_own_key(stop: Stop) -> bool:
    """Such a child leads nowhere when one of its siblings is being followed."""
    is_child = isinstance(stop.stage, FanOut) and stop.after is not None
    return is_child and any(isinstance(stage, TraceKey) for stage in stop.step.stages)

"""A result that shows as a static view."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from celigo_nb.display.blocks import View, counted

_MAX_LISTED = 20


class Report(ABC):
    @abstractmethod
    def _view(self) -> View: ...

    def __repr__(self) -> str:
        return self._view().text()

    def _repr_html_(self) -> str:
        return self._view().html()


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(counted(count, family.removesuffix("s")) for family, count in counts.items())


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more

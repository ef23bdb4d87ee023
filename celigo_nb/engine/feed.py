"""Cuts a run's sources into batches for the worker, one source after another."""

from collections.abc import Iterator

from celigo_nb.data.responders import describe_failure
from celigo_nb.data.sources import Source
from celigo_nb.engine.protocol import Feed
from celigo_nb.errors import DataError
from celigo_nb.plan.model import Plan
from celigo_nb.results.trace import SourceFailure

_BATCH_ROWS = 1000
_BATCH_BYTES = 4_000_000


class Feeder:
    def __init__(self, sources: dict[int, Source], plan: Plan) -> None:
        self._sources, self._plan = sources, plan
        self._batches = self._cut()
        self.aborted_step: int | None = None
        """A source whose `preSavePage` wants no more pages."""
        self.failure: SourceFailure | None = None
        self.refusal: DataError | None = None

    def next_batch(self) -> Feed | None:
        return next(self._batches, None)

    def _cut(self) -> Iterator[Feed]:
        for step, source in self._sources.items():
            rows: list[bytes] = []
            size = 0
            # A page that took many batches to fill would be saved again at the end of each.
            most_rows = max(_BATCH_ROWS, getattr(self._plan.steps[step].intake, "page_size", 0))
            try:
                for row in (row for portion in source.portions() for row in portion.rows):
                    rows.append(row)
                    size += len(row)
                    if len(rows) == most_rows or size > _BATCH_BYTES:
                        yield Feed(step, b"\n".join(rows), last=False)
                        rows, size = [], 0
                        if step == self.aborted_step:
                            break
            except DataError as refusal:
                # Dropping the unfinished batch means that small bad data runs nothing at all.
                self.refusal, rows = refusal, []
                self.failure = SourceFailure(step, str(refusal), None)
            except Exception as error:
                self.failure = SourceFailure(step, *describe_failure(error))
            yield Feed(step, b"\n".join(rows), last=True)
            if self.failure:
                return

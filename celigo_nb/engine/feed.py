"""Cuts a run's sources into batches for the worker, one source after another."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from itertools import count, islice
from typing import Any

from celigo_nb.data.readers.formats import is_text
from celigo_nb.data.responders import describe_failure
from celigo_nb.data.sources import RowBatch, Source
from celigo_nb.data.webhooks import RequestSplitter
from celigo_nb.engine.interrupts import hold_until_return
from celigo_nb.engine.protocol import Feed
from celigo_nb.errors import DataError
from celigo_nb.flows.fields.gaps import WITHOUT_A_FILE
from celigo_nb.flows.plan.model import FileFilter, Plan, PreParse, Read, Stage
from celigo_nb.trace.storage.request_log import RequestLog
from celigo_nb.trace.trace import FileRead, SourceFailure

_BATCH_ROWS = 1000
_MAX_BATCH_BYTES = 4_000_000
_ROWS_BETWEEN_PAUSES = 50

_Reply = dict[str, Any] | None


def _never() -> bool:
    return False


class Feeder:
    def __init__(self, sources: dict[int, Source], plan: Plan) -> None:
        self._sources, self._plan = sources, plan
        self._batches = self._cut()
        self._should_pause: Callable[[], bool] = _never
        self._offers = count()
        self._replies: dict[int, _Reply] = {}
        self.aborted_step: int | None = None
        """A source whose `preSavePage` wants no more pages."""
        self.failure: SourceFailure | None = None
        self.refusal: DataError | None = None
        self.unbatched: Feed | None = None
        """The rows that had been read when an interrupt came."""
        self.files_read: list[FileRead] = []
        self.requests = {step: RequestLog() for step in sources if plan.steps[step].webhook and not plan.retry}
        self._rows_given: Counter[int] = Counter()

    def next_batch(self, should_pause: Callable[[], bool] = _never) -> Feed | None:
        """The next rows for the worker. None at the end, in a pause, and until the engine has replied about a file."""
        self._should_pause = should_pause
        try:
            return next(self._batches, None)
        finally:
            # It refers to the caller, which would then outlive its run.
            self._should_pause = _never

    def take_reply(self, request: dict[str, Any]) -> None:
        self._replies[request["number"]] = request["file"]

    def _cut(self) -> Iterator[Feed | None]:
        for step, source in self._sources.items():
            rows: list[bytes] = []
            meta = None
            try:
                for batch in source.batches():
                    if readable := (yield from self._opened(step, source, batch)):
                        meta = readable.file.meta if readable.file else readable.meta
                        if meta is not None:
                            start = len(self.requests[step]) if step in self.requests else self._rows_given[step]
                            self.files_read.append(FileRead(step, start, meta))
                        given = self._pages(step, source, readable.rows) if step in self.requests else readable.rows
                        yield from self._full_batches(step, given, rows, meta)
                        if meta is not None:
                            self._rows_given[step] += len(rows)
                            yield Feed(step, _drained(rows), last=False, file_meta=meta, ends_file=True)
                    if step == self.aborted_step or source.selection.full:
                        break
            except KeyboardInterrupt:
                self.unbatched = Feed(step, _drained(rows), last=False, file_meta=meta)
                raise
            except DataError as refusal:
                # Dropping the unfinished batch means that small bad data runs nothing at all.
                self.refusal, rows = refusal, []
                self.failure = SourceFailure(step, str(refusal), None)
            except Exception as error:
                self.failure = SourceFailure(step, *describe_failure(error))
            yield Feed(step, _drained(rows), last=True, file_meta=meta)
            if self.failure:
                return

    def _pages(self, step: int, source: Source, bodies: Iterator[bytes]) -> Iterator[bytes]:
        """A webhook's rows: each is a page of one request's records, parted by tabs, which JSON text never holds."""
        planned, log = self._plan.steps[step], self.requests[step]
        assert planned.webhook
        splitter = RequestSplitter(planned.name, planned.webhook, source.notice)
        size = next(stage.page_size for stage in planned.stages if isinstance(stage, Read))
        for body in bodies:
            records = splitter.records_in(body, len(log) + 1)
            log.add(body, len(records))
            for start in islice(range(0, len(records), size), 1 if self._plan.test else None):
                yield b"\t".join(records[start : start + size])

    def _full_batches(
        self, step: int, given: Iterator[bytes], rows: list[bytes], meta: dict[str, Any] | None
    ) -> Iterator[Feed | None]:
        """Cuts `given` into batches. What fills none is left in `rows`, even if reading fails."""
        # A page that took many batches to fill would be saved again at the end of each.
        max_rows = max(_BATCH_ROWS, getattr(self._plan.steps[step].first_stage, "page_size", 0))
        # A user's generator could tell that it was paused.
        size, may_pause = 0, self._sources[step].total is not None and step not in self.requests
        for row in given:
            rows.append(row)
            size += len(row)
            if len(rows) == max_rows or size > _MAX_BATCH_BYTES:
                self._rows_given[step] += len(rows)
                yield Feed(step, _drained(rows), last=False, file_meta=meta)
                size = 0
                if step == self.aborted_step:
                    return
            elif len(rows) % _ROWS_BETWEEN_PAUSES == 0 and may_pause and self._should_pause():
                yield None

    def _opened(self, step: int, source: Source, batch: RowBatch) -> Generator[Feed | None, None, RowBatch | None]:
        """What there is to read, once `file.filter` and `preParse` have had their say."""
        planned = self._plan.steps[step]
        stages = [stage for stage in planned.stages if isinstance(stage, FileFilter | PreParse)]
        # A hook that is tried alone must be called, whatever it is tried on.
        file = batch.file or (source.as_json_file(batch.rows) if stages and self._plan.show_calls else None)
        if file is None:
            for feature in planned.file_features:
                source.notice("not-simulated", feature=feature, effect=WITHOUT_A_FILE)
            return batch
        for stage in stages:
            if isinstance(stage, FileFilter):
                if not (yield from self._offer(step, stage, fileMeta=file.meta)):
                    return None
            elif not is_text(file):
                source.notice(
                    "not-simulated", feature="preParse on a file that is not text", effect="it was not called"
                )
            elif reply := (yield from self._offer(step, stage, fileMeta=file.meta, preParseData=file.whole_text())):
                file = file.holding(reply["preParseData"], reply["fileMeta"])
            else:
                return None
        return RowBatch(file, source.rows_in(file))

    def _offer(self, step: int, stage: Stage, **file: Any) -> Generator[Feed | None, None, _Reply]:
        """Puts a file to a stage of pipeline/stages/source-file.ts, and waits for its reply."""
        number = next(self._offers)
        offer = json.dumps({"number": number, "slot": stage.slot, **file}).encode()
        yield Feed(step, offer, last=False, file_meta=file["fileMeta"], is_offer=True)
        while number not in self._replies and step != self.aborted_step:
            yield None
        return self._replies.pop(number, None)


def _drained(rows: list[bytes]) -> bytes:
    hold_until_return()
    text = b"\n".join(rows)
    rows.clear()
    return text

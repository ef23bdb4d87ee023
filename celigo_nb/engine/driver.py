"""Drives one run: feeds the worker, answers its calls, and replaces it when it is lost."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import parse_each
from celigo_nb.data.lookups import LookupResponder
from celigo_nb.data.responders import Responder
from celigo_nb.data.sources import EncodedSource, Source
from celigo_nb.data.stand_ins import StandIn
from celigo_nb.engine import protocol
from celigo_nb.engine.answer_journal import AnswerJournal, Exchange, ReplayDivergedError
from celigo_nb.engine.api_journal import ApiJournal
from celigo_nb.engine.feed import Feeder
from celigo_nb.engine.interrupts import held, interruptible
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.process import WorkerLostError, WorkerProcess
from celigo_nb.engine.recovery import Limits, Recovery
from celigo_nb.errors import CeligoError
from celigo_nb.flows.plan.model import Plan
from celigo_nb.redactor import redactor
from celigo_nb.trace.calls import Answerer, Api, packed, questions_in, read_request
from celigo_nb.trace.storage.details import Details
from celigo_nb.trace.storage.memory import StoredBytes
from celigo_nb.trace.storage.segment import Segment
from celigo_nb.trace.trace import Status, Trace

# The worker always has the next batch at hand while this process encodes the one after.
_BATCHES_AHEAD = 3
_MAX_ABANDON_TRIES = 3
_PROGRESS_SECONDS = 0.05
_TO_BINDINGS = ('{"kind":"submit"', '{"kind":"lookup"', '{"kind":"standIn"')


@dataclass
class _Saved:
    """The run as of its last checkpoint, from which a new worker resumes."""

    state: str | None = None
    batch: int = 0
    segments: int = 0
    answer_packs: int = 0
    halted: bool = False


class Driver:
    def __init__(
        self,
        plan: Plan,
        sources: dict[int, Source],
        responders: dict[int, Responder],
        finders: dict[tuple[int, str | None], LookupResponder],
        pool: WorkerPool,
        limits: Limits,
        on_progress: Callable[[int], None],
        answerer: Answerer | None = None,
        *,
        api: Api,
        stand_ins: dict[int, StandIn] | None = None,
        on_segment: Callable[[Segment, Details], None] | None = None,
    ) -> None:
        """Bindings are by step number, `stand_ins` by slot. An `answerer` replaces `responders` and `finders`."""
        self._answerer, self._stand_ins = answerer, stand_ins or {}
        self._plan, self._pool, self._limits, self._on_progress = plan, pool, limits, on_progress
        self._sources, self._responders, self._finders = sources, responders, finders
        self._on_segment = on_segment
        self._feeder = Feeder(sources, plan)
        self._recovery = Recovery(plan, limits)
        self._journal = ApiJournal(plan, api)
        self.api_calls = self._journal.calls
        self._worker: WorkerProcess | None = None
        self._unfinished: deque[tuple[int, protocol.Feed]] = deque()
        self._batches_cut = 0
        self._segments: list[Segment] = []
        self._answer_packs: list[StoredBytes] = []
        self._answers = AnswerJournal()
        self._progress_due = 0.0
        self._saved = _Saved()
        self._rows_read: dict[int, int] = {}
        self._status: Status = "canceled"

    @held()
    def drive(self) -> None:
        """Runs to the end. Whatever this raises, `trace` still accounts for every record that was read."""
        try:
            self._drive_through_losses()
        except BaseException as error:
            self._abandon("failed" if isinstance(error, Exception) else "canceled")
            raise
        self._status = "failed" if self._saved.halted or self._feeder.failure else "completed"
        if self._feeder.refusal:
            raise self._feeder.refusal

    def trace(self) -> Trace:
        encoders = [(number, each.encoder) for number, each in (self._sources | self._responders).items()]
        encoders += [(number, finder.encoder) for (number, _), finder in self._finders.items()]
        step_numbers = [number for number, step in enumerate(self._plan.steps) for _ in step.stages]
        encoders += [(step_numbers[slot], stand_in.encoder) for slot, stand_in in self._stand_ins.items()]
        return Trace(
            plan=self._plan,
            status=self._status,
            segments=self._segments[: self._saved.segments],
            state=json.loads(self._saved.state or "{}"),
            restarts=self._recovery.restarts,
            files_read=self._feeder.files_read,
            requests=self._feeder.requests,
            answer_packs=self._answer_packs[: self._saved.answer_packs],
            api_calls=self.api_calls,
            limits=(self._limits.seconds, self._limits.bytes),
            source_failure=self._feeder.failure,
            unsafe_integers=[(number, each.unsafe_records, each.unsafe_example) for number, each in encoders],
            live_sources=frozenset(number for number, each in self._sources.items() if each.selection.live),
            bound_rows={number: each.bound_rows for number, each in self._sources.items()},
            rows_given={number: source.total for number, source in self._sources.items()},
        )

    def _drive_through_losses(self) -> None:
        while True:
            try:
                return self._drive_worker()
            except WorkerLostError as lost:
                if not self._recovery.plan_replay(lost.trouble):
                    raise CeligoError(f"The JavaScript engine keeps stopping: {lost}") from None

    def _drive_worker(self) -> None:
        worker = self._start_worker()
        for _, batch in self._unfinished:
            worker.send(batch)

        def is_wanted() -> bool:
            """The engine stands still while it waits for an answer, so rows are encoded between its calls."""
            return len(self._unfinished) > 1 and worker.has_message()

        while True:
            while len(self._unfinished) < _BATCHES_AHEAD and not self._saved.halted:
                if not (new := interruptible(self._feeder.next_batch, is_wanted)):
                    break
                self._enqueue(new)
                worker.send(new)
            if not self._unfinished:
                self._answers.check_replayed()
                return self._release(worker)
            message = interruptible(worker.receive, self._report_progress)
            if isinstance(message, protocol.Ask):
                worker.send(protocol.Answer(answer := self._answer(message.text)))
                # The rows of a table that a record finds are scanned with the segment.
                if not message.text.startswith('{"kind":"table"'):
                    redactor.learn_json(answer)
            else:
                self._save(message)

    def _enqueue(self, batch: protocol.Feed) -> None:
        self._unfinished.append((self._batches_cut, batch))
        self._batches_cut += 1

    def _start_worker(self) -> WorkerProcess:
        self._answers.worker_started()
        self._journal.worker_started()
        self._worker = self._pool.take()
        setup = msgspec.to_builtins(self._recovery.setup(self._saved.state, self._answers.replay_to))
        self._worker.send(protocol.Start(json.dumps(setup), self._limits.seconds, self._limits.bytes))
        return self._worker

    def _release(self, worker: WorkerProcess) -> None:
        worker.send(protocol.Finish())
        self._worker = None
        self._pool.give_back(worker)

    @collector_paused()
    def _save(self, checkpoint: protocol.Message) -> None:
        assert isinstance(checkpoint, protocol.Checkpoint)
        progress = checkpoint.progress
        exchanges = self._answers.checkpoint_reached(progress.turn)
        details = Details(checkpoint.segment.details)
        self._segments[self._saved.segments :] = [segment := Segment(checkpoint.segment, details)]
        self._answer_packs[self._saved.answer_packs :] = [packed(exchanges)] if exchanges else []
        kept = len(self._segments), len(self._answer_packs)
        self._saved = _Saved(checkpoint.state, progress.batch, *kept, progress.halted)
        self._journal.checkpoint_reached()
        self._recovery.checkpoint_reached(batch_finished=progress.finished)
        while self._unfinished and self._unfinished[0][0] < progress.batch:
            self._unfinished.popleft()
        if progress.aborted:
            self._feeder.aborted_step = progress.step
        self._rows_read[progress.step] = progress.rows
        if self._on_segment:
            self._on_segment(segment, details)
        self._report_progress()

    def _report_progress(self) -> None:
        self._progress_due = time.monotonic() + _PROGRESS_SECONDS
        self._on_progress(sum(self._rows_read.values()))

    def _answer(self, text: str) -> bytes:
        if text.startswith(_TO_BINDINGS):
            return self._answer_once(text)
        request = json.loads(text)
        if request["kind"] == "entering":
            self._recovery.entering(request["slot"], request["firstId"])
            return b"null"
        if request["kind"] == "table":
            return b"null" if self._answerer else self._finders[request["step"], request["name"]].contents()
        if request["kind"] == "file":
            self._feeder.take_reply(request)
            return b"null"
        return self._journal.answer(request)

    def _answer_once(self, text: str, *, only_again: bool = False) -> bytes:
        request = read_request(text)
        finder = self._finders.get((request.step, request.name)) if request.kind == "lookup" else None
        calls_function = not (finder and finder.is_table)
        if only_again and calls_function and not self._answers.has_answered(request):
            raise ReplayDivergedError
        exchange = self._answers.exchange(request, calls_function=calls_function)
        if exchange.answer is None:
            if request.kind == "standIn":
                exchange.answer = interruptible(self._stand_ins[request.slot].answer, request.records[0])
            else:
                exchange.answer = b"[%b]" % interruptible(b",".join, self._answer_each(exchange))
        return exchange.answer

    def _answer_each(self, exchange: Exchange) -> Iterator[bytes]:
        request = exchange.request
        answer: Callable[[Any], bytes]
        asked: Iterable[Any] = request.records
        if self._answerer:
            answer, asked = self._answerer, questions_in(request, self._plan)
        elif request.kind == "submit":
            answer, asked = self._responders[request.step].answer, parse_each(request.records)
        elif request.searches is None:
            answer = self._finders[request.step, request.name].answer
        else:
            answer = self._finders[request.step, request.name].answer_search
            asked = ((each.line, each.blank) for each in questions_in(request, self._plan))
        for each in asked:
            exchange.seen += 1
            yield answer(each)
            if time.monotonic() > self._progress_due:
                self._report_progress()

    def _abandon(self, cause: Literal["canceled", "failed"]) -> None:
        """Kills the worker. A new one replays up to the last call of a function, and marks what is in flight."""
        self._status = cause
        if self._feeder.unbatched:
            self._enqueue(self._feeder.unbatched)
        unplaced: list[protocol.SentRecord] = []
        for _ in range(2):
            for _ in range(_MAX_ABANDON_TRIES):
                with suppress(WorkerLostError, ReplayDivergedError):
                    return self._mark_in_flight(cause, unplaced)
            unplaced += self._answers.give_up_replay()
        return None

    def _mark_in_flight(self, cause: Literal["canceled", "failed"], unplaced: list[protocol.SentRecord]) -> None:
        if self._worker:
            self._worker.kill()
        worker = self._start_worker()
        batches: list[protocol.Feed | None] = [batch for _, batch in self._unfinished]
        for batch in batches or [None]:
            worker.send(protocol.Abandon(batch, cause, self._answers.sent_positions(), list(unplaced)))
            while isinstance(message := worker.receive(), protocol.Ask):
                is_call = message.text.startswith(_TO_BINDINGS)
                worker.send(protocol.Answer(self._answer_once(message.text, only_again=True) if is_call else b"null"))
            self._save(message)
            unplaced.clear()
        self._release(worker)


def probe(
    pool: WorkerPool, limits: Limits, plan: Plan, rows: Sequence[bytes], time_limit: float | None, api: Api
) -> Trace:
    """Runs a plan of one source with no bindings, under a run's limits or a shorter time."""
    limits = Limits(min(limits.seconds, time_limit or limits.seconds), limits.bytes)
    driver = Driver(plan, {0: EncodedSource(rows)}, {}, {}, pool, limits, lambda _: None, api=api)
    driver.drive()
    return driver.trace()

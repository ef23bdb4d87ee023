"""Has a worker replay a run's calls of its scripts: see labextension/src/engine/replay/. It calls no binding."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from celigo_nb.data.encode import dump_json, parse_json
from celigo_nb.engine import protocol
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.process import WorkerLostError
from celigo_nb.engine.recovery import Limits
from celigo_nb.errors import CeligoError
from celigo_nb.redactor import redactor
from celigo_nb.trace.calls import ApiCall, ApiResult
from celigo_nb.trace.hook_calls import Output, ReplayBatch, ReplaySetup
from celigo_nb.trace.trace import Trace

_SLOWDOWN = 10
"""Instrumented code has this many times a call's time limit."""
_NOT_RECORDED = ApiResult(error="The run made no such call of integrator-api, so the replay has no answer to it.")


class _RecordedAnswers:
    """The run's `integrator-api` answers. Each is given once, in order, even if the argument now holds another time."""

    def __init__(self, trace: Trace) -> None:
        self._unread = iter(trace.api_calls)
        self._waiting: dict[tuple[int, str], deque[ApiCall]] = defaultdict(deque)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        waiting = self._waiting[request["slot"], request["call"]]
        while not waiting and (made := next(self._unread, None)):
            self._waiting[made.slot, made.call].append(made)
        outcome = waiting.popleft().outcome if waiting else _NOT_RECORDED
        return {"result": outcome.result, "error": outcome.error}


class Replayer(NamedTuple):
    pool: WorkerPool
    limits: Limits

    def replay(
        self,
        trace: Trace,
        batches: Iterator[ReplayBatch],
        counted: list[int],
        on_outputs: Callable[[list[Output]], None] = lambda _: None,
    ) -> Any:
        """Gives a `Seen` for a watched record, or else the `LineCount`s of each `counted` script, as plain JSON."""
        steps = [msgspec.structs.replace(step, mock_records=[]) for step in trace.plan.steps]
        setup = _as_json(ReplaySetup(msgspec.structs.replace(trace.plan, steps=steps), counted)).decode()
        coming = next(batches, None)
        recorded, result, worker = _RecordedAnswers(trace), None, self.pool.take()
        try:
            worker.send(protocol.Execute("replay", setup, self.limits.seconds * _SLOWDOWN, self.limits.bytes))
            while not isinstance(message := worker.receive(), protocol.Executed):
                if not isinstance(message, protocol.Ask):
                    continue
                request = parse_json(message.text.encode(errors="surrogatepass"))
                answer: Any = None
                match request["kind"]:
                    case "pages":
                        answer = coming
                    case "api":
                        answer = recorded.answer(request)
                    case "result":
                        result = request["result"]
                        redactor.learn_json(message.text.encode(errors="replace"))
                worker.send(protocol.Answer(_as_json(answer)))
                if request["kind"] == "pages":
                    # This is done while the engine works on the batch.
                    for outputs in request["outputs"]:
                        on_outputs(outputs)
                    coming = next(batches, None)
        except BaseException as error:
            worker.kill()
            if isinstance(error, WorkerLostError):
                raise CeligoError(f"The replay did not finish. {self.limits.message(error.trouble.cause)}") from None
            raise
        self.pool.give_back(worker)
        return result


def _as_json(message: Any) -> bytes:
    return dump_json(msgspec.to_builtins(message))

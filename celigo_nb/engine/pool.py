"""A workspace's workers: one kept warm, and another if a run starts inside a run."""

import json
import threading
from typing import Any

import msgspec

from celigo_nb.engine import protocol
from celigo_nb.engine.interrupts import held, interruptible
from celigo_nb.engine.process import WorkerLostError, WorkerProcess
from celigo_nb.errors import CeligoError, ScriptError, script_refusal
from celigo_nb.flows.plan.model import Script
from celigo_nb.flows.plan.suspects import Suspects

_MAX_SCRIPT_LENGTH = 5_000_000
_MAX_CACHED_TEMPLATES = 2000
_MAX_CACHED_SCRIPTS = 256


class WorkerPool:
    def __init__(self) -> None:
        self._idle: WorkerProcess | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._scripts: dict[str, Script] = {}
        self._answers: dict[tuple[str, str], str] = {}

    def take(self) -> WorkerProcess:
        with self._lock:
            worker, self._idle = self._idle, None
        return worker if worker and worker.alive else WorkerProcess()

    def give_back(self, worker: WorkerProcess | None) -> None:
        with self._lock:
            spare, self._idle = (worker, None) if self._closed else (self._idle, worker)
        if spare:
            spare.kill()

    def close(self) -> None:
        """From now on a worker lasts only as long as its job."""
        self.give_back(None)
        self._closed = True

    def inspect(self, name: str, source: str) -> Script:
        """Reads a script without running it, and refuses one that could not load."""
        if script := self._scripts.get(source):
            return script
        check_length(name, source)
        found = json.loads(self._examine("script", source))
        if "problem" in found:
            raise script_refusal(name, source, found["problem"], found["line"], found["column"])
        script = msgspec.convert(found, Script)
        if len(self._scripts) >= _MAX_CACHED_SCRIPTS:
            self._scripts.clear()
        self._scripts[source] = script
        return script

    def entry_point(self, hook: str, script: Script, chosen: str | None) -> str:
        """The function to run when a script is tried alone."""
        found = self.call("entryPoint", {"hook": hook, "functions": list(script.functions), "chosen": chosen})
        if "problem" in found:
            raise ScriptError(found["problem"])
        return str(found["name"])

    def call(self, function: str, argument: Any) -> Any:
        """Calls a function of inspector/main.ts. It gets a struct or plain JSON, and gives plain JSON."""
        return json.loads(self._examine(function, msgspec.to_builtins(argument)))

    def suspects_in(self, source: str) -> Suspects | None:
        """What lint looks at in a script that loads. None if it is nested too deeply for that."""
        found = json.loads(self._examine("suspects", source))
        return None if found is None else msgspec.convert(found, Suspects)

    def problem_in(self, language: str, source: str) -> str | None:
        """What is wrong with a "template" or a "pattern", if anything."""
        problem: str | None = json.loads(self._examined(language, source))
        return problem

    def helper_names(self) -> list[str]:
        """Those that a template can call."""
        return list(json.loads(self._examined("helpers", "")))

    def _examined(self, language: str, source: str) -> str:
        """Each plan asks about every template of its flow, so the answers are kept."""
        if (answer := self._answers.get((language, source))) is None:
            if len(self._answers) >= _MAX_CACHED_TEMPLATES:
                self._answers.clear()
            answer = self._answers[language, source] = self._examine(language, source)
        return answer

    @held()
    def _examine(self, language: str, source: Any, retries: int = 1) -> str:
        worker = self.take()
        try:
            worker.send(protocol.Inspect(language, json.dumps(source)))
            reply = interruptible(worker.receive)
        except WorkerLostError as lost:
            if retries:
                return self._examine(language, source, retries - 1)
            raise CeligoError(f"The JavaScript engine stopped: {lost}") from None
        except BaseException:
            worker.kill()
            raise
        self.give_back(worker)
        assert isinstance(reply, protocol.Inspected)
        return reply.text


def check_length(name: str, source: str) -> None:
    if len(source) > _MAX_SCRIPT_LENGTH:
        raise ScriptError(f'Script "{name}" is longer than {_MAX_SCRIPT_LENGTH:,} characters.')

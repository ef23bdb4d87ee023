"""`ScriptSnap`: a script with its language and mode."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from celigo_nb.errors import CeligoError, ScriptError, script_refusal
from celigo_nb.platforms.account import Account, Wording
from celigo_nb.platforms.job import Job, OwnLimits
from celigo_nb.platforms.journal import Host
from celigo_nb.platforms.script_snap.child import ChildHost
from celigo_nb.platforms.script_snap.choices import LANGUAGES, MODES
from celigo_nb.platforms.script_snap.script_file import read_script, script_path
from celigo_nb.platforms.settings import chosen, script_text
from celigo_nb.platforms.v8_host import V8Host
from celigo_nb.trace.trace import Status
from celigo_nb.workspace.run import Run
from celigo_nb.workspace.workspace import current, workspace_state

_PREVIEW = 50
_BY_SUFFIX = {".py": "python", ".rb": "ruby"}
_HOOK_LINES = {
    "javascript": "var hook = new ScriptHook(impl)",
    "python": "hook = MyHook()",
    "ruby": "$hook = MyHook.new",
}
_WORDING = Wording(
    unwritten="snap-unwritten",
    unread="snap-unread",
    untied="Give write() the input document first: output.write(doc, result).",
)


class ScriptSnap:
    """SnapLogic's Script Snap. The script is `code`, or is read from `file` at each run.

    `language` is "javascript", "python" or "ruby"; by default JavaScript, or what the file's name says. Python and
    Ruby are not sandboxed. `mode` is "validate_and_execute", "execute_only" or "disabled".
    """

    def __init__(
        self,
        code: str | None = None,
        *,
        language: str | None = None,
        mode: str = "validate_and_execute",
        file: str | os.PathLike[str] | None = None,
        name: str = "Script Snap",
        time_limit: float | None = None,
        memory_limit: int | None = None,
    ) -> None:
        if (code is None) == (file is None):
            raise CeligoError("A Script Snap takes either its code or a script file.")
        self._name, self._file = name, file
        self._code = "" if code is None else script_text(name, code)
        self._language = None if language is None else chosen("language", language, list(LANGUAGES))
        self._mode = chosen("mode", mode, MODES)
        self._limits = OwnLimits(time_limit, memory_limit)

    def run(
        self,
        data: Any = None,
        *,
        validate: bool = False,
        ultra: bool = False,
        parameters: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Run:
        """Runs the script on `data`: with `validate`, on its first 50 documents.

        `ultra` checks what an Ultra pipeline needs. `parameters` are the pipeline's, and reach the script as text.
        `key` names the field to know documents by.
        """
        texts, limits = _parameter_texts(parameters), self._limits.now()
        job = Job(self._name, "Script Snap", {"input": data}, key, _PREVIEW if validate else None)
        if self._mode == "disabled":
            return job.skip("snap-disabled")
        if validate and self._mode == "execute_only":
            return job.skip("snap-execute-only")
        if validate:
            job.stage.remarks.append(f"A validation: it read the first {_PREVIEW} documents at most.")
        path = Path() if self._file is None else script_path(self._file, texts, job.inputs[0][:1])
        code = self._code if self._file is None else script_text(self._name, read_script(path))
        language = self._language or _BY_SUFFIX.get(path.suffix.lower(), "javascript")
        job.stage.caption += f", {LANGUAGES[language]}"
        setup = {"code": code, "name": self._name, "parameters": texts}
        host: Host = (
            V8Host(workspace_state(current()).pool, "script-snap", setup)
            if language == "javascript"
            else ChildHost(language, setup)
        )

        def judge(account: Account) -> Status:
            if account.refusal and account.refusal.kind == "unhooked":
                raise _missing_hook(self._name, code, language)
            if not ultra:
                del account.findings["snap-write-without-lineage"]
            account.findings["snap-documents-unread"] = account.unread if account.ended else 0
            # An uncaught exception is one more document in the error view.
            return "completed"

        return job.run(code, host, limits, _WORDING, judge)

    def __repr__(self) -> str:
        return f"<ScriptSnap {self._name!r}, {self._mode}>"


def _parameter_texts(parameters: Mapping[str, Any] | None) -> dict[str, str]:
    if parameters is not None and not isinstance(parameters, Mapping):
        raise CeligoError(f'parameters is a dict such as {{"region": "EU"}}, not {type(parameters).__name__}.')
    for name in parameters or {}:
        if not re.fullmatch(r"\w+", str(name), re.ASCII):
            raise CeligoError(f'The name of a pipeline parameter has letters, digits and underscores, not "{name}".')
    return {
        str(name): str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
        for name, value in (parameters or {}).items()
    }


def _missing_hook(name: str, code: str, language: str) -> ScriptError:
    """Points at the last assignment to something like it, or else at the end, where the hook belongs."""
    lines = code.rstrip().split("\n")
    near = [number for number, line in enumerate(lines, 1) if re.search(r"hook\w*\s*=(?!=)", line, re.IGNORECASE)]
    reason = f"It sets no global `hook`, in lower case. End it with a line such as `{_HOOK_LINES[language]}`."
    return script_refusal(name, code, reason, near[-1] if near else len(lines))

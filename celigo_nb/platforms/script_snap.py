"""SnapLogic's Script Snap: a script with its language and mode."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from celigo_nb.data.frames import as_fields
from celigo_nb.errors import CeligoError, ScriptError, script_refusal, suggest
from celigo_nb.nesting import MAX_DEPTH
from celigo_nb.platforms import SNAP_LANGUAGES, SNAP_MODES
from celigo_nb.platforms.hosts import Host
from celigo_nb.platforms.step import ScriptStep, checked_choice
from celigo_nb.platforms.trace_builder import TraceBuilder
from celigo_nb.workspace.run import Run
from celigo_nb.workspace.workspace import Workspace

_MAX_VALIDATED = 50
_LANGUAGE_BY_SUFFIX = {".py": "python", ".rb": "ruby"}
_HOOK_LINES = {
    "javascript": "var hook = new ScriptHook(impl)",
    "python": "hook = MyHook()",
    "ruby": "$hook = MyHook.new",
}
_TERM = r"""[_$]\w+|"[^"]*"|'[^']*'"""
_EXPRESSION = re.compile(rf"=?\s*(?:{_TERM})(?:\s*\+\s*(?:{_TERM}))*\s*")


class ScriptSnap(ScriptStep):
    """Runs a script as SnapLogic's Script Snap does. Python and Ruby scripts are not sandboxed.

    Args:
        code: the script, which sets the global `hook`.
        language: "javascript", "python" or "ruby". By default, what the file's name says, or else JavaScript.
        mode: "validate_and_execute", "execute_only" or "disabled".
        file: in place of `code`, a path to read at each run, or an expression such as `_folder + '/' + $script`.
        name: the step's name.
        time_limit, memory_limit: as for `Workspace`. By default, those of `workspace` or of `current()`.
        workspace: one to keep its `last_run` in, as `%%script_snap` does.

    Example:
        ScriptSnap("var hook = {execute() { for (const doc of input) output.write(doc, doc) }}").run(orders)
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
        workspace: Workspace | None = None,
    ) -> None:
        if (code is None) == (file is None):
            raise CeligoError("A Script Snap takes either its code or a script file.")
        super().__init__(name, time_limit, memory_limit, workspace)
        self._code, self._file = "" if code is None else self._checked_script(code), file
        self._language = None if language is None else checked_choice("language", language, list(SNAP_LANGUAGES))
        self._mode = checked_choice("mode", mode, SNAP_MODES)

    def run(
        self,
        data: Any = None,
        *,
        validate: bool = False,
        ultra: bool = False,
        parameters: Mapping[str, Any] | None = None,
        key: str | None = None,
    ) -> Run:
        """Runs the script, and gives what became of each document.

        Args:
            data: a DataFrame, records or a file's path.
            validate: read only the first 50 documents, as a validation does.
            ultra: give a finding for each write without lineage, which an Ultra pipeline needs.
            parameters: the pipeline's. They reach the script as text.
            key: the field to know documents by.

        Example:
            ScriptSnap("var hook = {execute() { log.info($_region) }}").run(parameters={"region": "EU"})
        """
        texts, limits = _parameter_texts(parameters), self._limits()
        builder = TraceBuilder(self._name, "Script Snap", {"input": data}, key, _MAX_VALIDATED if validate else None)
        if self._mode == "disabled":
            return self._skip(builder, "snap-disabled")
        if validate and self._mode == "execute_only":
            return self._skip(builder, "snap-execute-only")
        if validate:
            builder.stage.remarks.append(f"A validation: it read the first {_MAX_VALIDATED} documents at most.")
        path = Path() if self._file is None else _script_path(self._file, texts, builder.inputs[0])
        code = self._code if self._file is None else self._checked_script(_read_script(path))
        language = self._language or _LANGUAGE_BY_SUFFIX.get(path.suffix.lower(), "javascript")
        builder.stage.caption += f", {SNAP_LANGUAGES[language]}"
        setup = {"code": code, "name": self._name, "parameters": texts, "maxDepth": MAX_DEPTH}
        host = Host("script-snap" if language == "javascript" else language, setup, limits, self._defaults.pool)
        self._execute(host, builder)
        if builder.missing:
            raise _hook_refusal(self._name, code, language, builder.missing)
        if not ultra:
            del builder.findings["snap-write-without-lineage"]
        builder.findings["snap-documents-unread"] = builder.unread if builder.ended else 0
        builder.drop_rest(
            unwritten="snap-unwritten",
            unread="snap-unread",
            advice="Give write() the input document first: output.write(doc, result).",
        )
        # An uncaught exception is only one more document in the error view.
        return self._finish(builder, "completed" if builder.ended else "failed")

    def _skip(self, builder: TraceBuilder, reason: str) -> Run:
        builder.stop_rest("ignored", reason)
        return self._finish(builder, "completed")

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


def _hook_refusal(name: str, code: str, language: str, missing: str) -> ScriptError:
    """The error for a script with no usable hook. It points at the last assignment to a like name, or at the end."""
    lines = code.rstrip().split("\n")
    near = [number for number, line in enumerate(lines, 1) if re.search(r"hook\w*\s*=(?!=)", line, re.IGNORECASE)]
    reason = f"It sets no global `hook`, in lower case. End it with a line such as `{_HOOK_LINES[language]}`."
    if missing == "execute":
        reason = "Its `hook` has no execute() function."
    return script_refusal(name, code, reason, near[-1] if near else len(lines))


def _script_path(file: str | os.PathLike[str], parameters: Mapping[str, str], rows: list[bytes]) -> Path:
    """The Script file setting: a path, or an expression of pipeline parameters and the first document's fields."""
    if not isinstance(file, str) or not _EXPRESSION.fullmatch(file):
        return Path(file).expanduser()
    document = as_fields(json.loads(rows[0])) if rows else {}

    def value(term: str) -> str:
        if term[0] in "\"'":
            return term[1:-1]
        known, what = (parameters, "pipeline parameter") if term[0] == "_" else (document, "upstream field")
        if term[1:] not in known:
            raise CeligoError(f'The script file needs the {what} "{term[1:]}". {suggest(term[1:], known)}')
        return str(known[term[1:]])

    return Path("".join(map(value, re.findall(_TERM, file)))).expanduser()


def _read_script(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CeligoError(f'The script file "{path}" cannot be read: {error.strerror}.') from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CeligoError(f'The script file "{path}", line {line}: it is not UTF-8 text. Save it as that.') from None

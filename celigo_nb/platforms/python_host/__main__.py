"""Reads a script and its documents from stdin, runs its hook, and writes the journal to stdout."""

import builtins
import json
import os
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

from celigo_nb.engine.children import exit_with_owner
from celigo_nb.platforms.python_host import python2
from celigo_nb.platforms.python_host.java import JavaBuiltins
from celigo_nb.platforms.python_host.journal import Logger, PrintedLines, described, report
from celigo_nb.platforms.python_host.views import Input, Output

PYTHON_2_STATEMENTS = ("print ", "print>", "exec ", "except ", "raise ")


def line_of(error: BaseException, filename: str) -> int | None:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == filename]
    return lines[-1] if lines else None


def syntax_message(error: SyntaxError) -> str:
    message = f"{type(error).__name__}: {error.msg}"
    if (error.text or "").lstrip().startswith(PYTHON_2_STATEMENTS) or "Missing parentheses" in message:
        return f"{message.rstrip('.')}. Scripts run on Python 3 here, where the platform has Jython 2.7."
    return message


def run(setup: dict[str, Any], documents: Input) -> None:
    filename = f"<{setup['name']}>"
    script = sys.modules["script"] = ModuleType("script")
    vars(script).update(
        {f"_{name}": text for name, text in setup["parameters"].items()},
        __builtins__=JavaBuiltins(vars(builtins) | python2.BUILTINS),
        input=documents,
        output=Output("output", documents),
        error=Output("error", documents),
        log=Logger(),
    )
    try:
        exec(python2.compiled(setup["code"], filename), vars(script))
        hook = vars(script).get("hook")
        execute, cleanup = getattr(hook, "execute", None), getattr(hook, "cleanup", lambda: None)
    except BaseException as error:
        if isinstance(error, SyntaxError) and error.filename == filename:
            report("refused", error.lineno, [syntax_message(error), max(0, (error.offset or 1) - 1)])
        else:
            report("refused", line_of(error, filename), described(error))
        return
    if not callable(execute):
        report("no_hook", "hook" if hook is None else "execute")
        return
    call(execute, filename)
    report("next", 0)
    call(cleanup, filename)


def call(method: Callable[[], object], filename: str) -> None:
    try:
        method()
    except BaseException as error:
        report("script_error", line_of(error, filename), described(error))


def main() -> None:
    exit_with_owner()
    lines = os.fdopen(os.dup(0), "rb")
    # The script and the programs that it starts must reach neither the documents nor the journal.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    printed, warned = PrintedLines("INFO"), PrintedLines("WARN")
    sys.stdout, sys.stderr = printed.as_text(), warned.as_text()
    run(json.loads(lines.readline()), Input(lines))
    printed.close()
    warned.close()
    report("end")
    os._exit(0)


main()

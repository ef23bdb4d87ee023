"""Read a script and its documents from stdin, run its hook, and journal what it does on stdout."""

import builtins
import json
import os
import sys
import threading
import time
import traceback
from types import ModuleType
from typing import Any

from celigo_nb.platforms.script_snap.python_host.java_packages import JavaBuiltins
from celigo_nb.platforms.script_snap.python_host.journal import Journal
from celigo_nb.platforms.script_snap.python_host.logger import Logger, PrintedLines, described
from celigo_nb.platforms.script_snap.python_host.views import Input, Output

PYTHON_2_NAMES = {"unicode": str, "basestring": str, "long": int, "xrange": range, "unichr": chr}
PYTHON_2_STATEMENTS = ("print ", "print>", "exec ", "except ", "raise ")


def exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def line_of(error: BaseException, filename: str) -> int | None:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == filename]
    return lines[-1] if lines else None


def syntax_message(error: SyntaxError) -> str:
    message = f"{type(error).__name__}: {error.msg}"
    if (error.text or "").lstrip().startswith(PYTHON_2_STATEMENTS) or "Missing parentheses" in message:
        return f"{message.rstrip('.')}. Scripts run on Python 3 here, where the platform has Jython 2.7."
    return message


def run(request: dict[str, Any], documents: Input, journal: Journal) -> None:
    filename = f"<{request['name']}>"
    script = sys.modules["script"] = ModuleType("script")
    vars(script).update(
        {f"_{name}": text for name, text in request["parameters"].items()},
        __builtins__=JavaBuiltins(vars(builtins) | PYTHON_2_NAMES, journal),
        input=documents,
        output=Output("output", documents, journal),
        error=Output("error", documents, journal),
        log=Logger(journal),
    )
    try:
        exec(compile(request["code"], filename, "exec"), vars(script))
        hook = vars(script).get("hook")
        execute, cleanup = getattr(hook, "execute", None), getattr(hook, "cleanup", lambda: None)
    except BaseException as error:
        if isinstance(error, SyntaxError) and error.filename == filename:
            journal.write("refused", error.lineno, syntax_message(error))
        else:
            journal.write("refused", line_of(error, filename), described(error))
        return
    if hook is None:
        journal.write("unhooked")
    elif not callable(execute):
        journal.write("refused", None, "The hook has no execute method.")
    else:
        for method in (execute, cleanup):
            if method is cleanup:
                journal.write("next", 0)
            try:
                method()
            except BaseException as error:
                journal.write("threw", line_of(error, filename), described(error))


def main() -> None:
    threading.Thread(target=exit_with, args=(os.getppid(),), daemon=True).start()
    lines, journal = os.fdopen(os.dup(0), "rb"), Journal(os.dup(1))
    # The script and the programs that it starts must reach neither the documents nor the journal.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    printed, warned = PrintedLines("INFO", journal), PrintedLines("WARN", journal)
    sys.stdout, sys.stderr = printed.as_text(), warned.as_text()
    run(json.loads(lines.readline()), Input(lines, journal), journal)
    printed.close()
    warned.close()
    journal.write("end")
    os._exit(0)


main()

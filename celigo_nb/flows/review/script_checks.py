"""Lints a script's code: undefined names, `console` methods and async functions."""

from collections.abc import Collection, Iterator

from celigo_nb.errors import Place, nearest
from celigo_nb.flows.plan.scope import Inspector
from celigo_nb.flows.plan.suspects import Use
from celigo_nb.flows.review.problems import Problem, item

_PLATFORM_METHODS = ("log", "info", "warn", "error", "debug")
_BROWSER_METHODS = (
    *("assert", "clear", "count", "countReset", "dir", "dirxml", "group", "groupCollapsed", "groupEnd"),
    *("profile", "profileEnd", "table", "time", "timeEnd", "timeLog", "timeStamp", "trace"),
)
"""As in pipeline/scripts/console.ts."""
_IMPORTS = {
    "dayjs": "import dayjs from 'dayjs'",
    "sjcl": "import sjcl from 'sjcl'",
    **{name: f"import {{ {name} }} from 'integrator-api'" for name in ("exports", "imports", "flows", "connections")},
}
_OF_OTHER_HOSTS = (
    *("Buffer", "URL", "URLSearchParams", "TextDecoder", "TextEncoder", "XMLHttpRequest", "atob", "btoa", "crypto"),
    *("clearInterval", "clearTimeout", "setInterval", "setTimeout", "structuredClone", "fetch", "document", "window"),
    *("global", "module", "process", "require"),
)
_NEAR = 0.7


def script_checks(name: str, source: str, inspector: Inspector, wired: Collection[str] = ()) -> Iterator[Problem]:
    """For a script that loads. An async function among the `wired` is left to the finding `async-hook`."""
    if (suspects := inspector.suspects_in(source)) is None:
        yield item("script-not-checked", Place("", f'script "{name}"'))
        return

    def place(use: Use) -> Place:
        return Place("", f'script "{name}", line {use.line}')

    for use in suspects.undefined_names:
        yield item("undefined-name", place(use), name=use.name, advice=_advice(use, suspects.globals))
    for use in suspects.console_methods:
        if use.name in _BROWSER_METHODS:
            yield item("console-method-unconfirmed", place(use), method=use.name)
        elif use.name not in _PLATFORM_METHODS:
            near = nearest(use.name, _PLATFORM_METHODS + _BROWSER_METHODS) or "log"
            yield item("console-method-missing", place(use), method=use.name, advice=f"Did you mean console.{near}?")
    for use in suspects.async_functions:
        if use.name not in wired:
            yield item("async-function", place(use), function=use.name or "A function")


def _advice(use: Use, built_ins: list[str]) -> str:
    if use.name in _OF_OTHER_HOSTS:
        return "It belongs to browsers or Node. A script has only the language's built-ins, console and its imports."
    if use.name in _IMPORTS:
        return f"Write {_IMPORTS[use.name]} at the top of the script."
    if near := nearest(use.name, use.in_scope, _NEAR) or nearest(use.name, [*built_ins, "console"], _NEAR):
        return f'Did you mean "{near}"?'
    return "Declare it with const or let where this line can see it, or pass it in."

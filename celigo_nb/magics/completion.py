"""Tab completion: of names on a magic's line, and of the JavaScript under it."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.interactiveshell import InteractiveShell

import celigo_nb
from celigo_nb.dialects.script_snap.choices import LANGUAGES, MODES
from celigo_nb.downloads.regions import REGIONS
from celigo_nb.errors import CeligoError
from celigo_nb.hook_points import HOOK_POINTS
from celigo_nb.magics.arguments import Usage
from celigo_nb.magics.commands import FLOW, ROUTE, RUN, SCRIPT, USAGES
from celigo_nb.magics.dialects import DIALECT_USAGES
from celigo_nb.magics.downloads import DOWNLOAD_USAGES, EDIT, LOAD, PULL, SAVE
from celigo_nb.magics.learning import EXERCISE, HOOKS
from celigo_nb.magics.review import REVIEW_USAGES
from celigo_nb.magics.script_completion import complete_script

if TYPE_CHECKING:
    from celigo_nb.run import Run

_USAGES = {
    each.magic.lstrip("%"): each
    for each in (*USAGES, *DOWNLOAD_USAGES, *REVIEW_USAGES, *DIALECT_USAGES, EXERCISE, HOOKS)
}
_MAGIC_LINE = re.compile(r"\s*(?:[^%#=]+=\s*)?%%?(?P<magic>\w+)\s(?P<rest>.*)")
_WORDS = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^\s"'])+""")
_BINDING = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'=]+)=""")
_IDENTIFIER = "celigo_nb.names"


def _quoted(name: str, typed: str) -> str:
    """In quotes if it needs them, or if the user has opened them."""
    if typed.startswith(("'", '"')) and typed[0] not in name:
        return f"{typed[0]}{name}{typed[0]}"
    return name if re.fullmatch(r"[\w./~-]+", name) else f"'{name}'" if '"' in name else f'"{name}"'


def _candidates(usage: Usage, earlier: list[str], typed: str, variables: list[str]) -> list[str]:
    """What the word being typed could become, given the words before it."""
    workspace = celigo_nb.current()
    if earlier and usage.options.get(earlier[-1]):
        choices = {"VARIABLE": variables, "LANGUAGE": list(LANGUAGES), "MODE": list(MODES)}
        return choices.get(usage.options[earlier[-1]] or "", [])
    if binding := _BINDING.match(typed):
        takes_variable = usage.options.get(binding[0][:-1], "VARIABLE") == "VARIABLE"
        return [binding[0] + name for name in variables if takes_variable]
    if typed.startswith("-") or not usage.positional:
        return list(usage.options)
    if usage in DIALECT_USAGES:
        return variables if earlier else []
    if not earlier:
        family = {SCRIPT.magic: "scripts", FLOW.magic: "flows", RUN.magic: "flows"}.get(usage.magic)
        return [_quoted(name, typed) for name in workspace.names(family)] if family else list(HOOK_POINTS)
    if usage is not RUN:
        return variables if len(earlier) < len(usage.positional) else list(usage.options)
    try:
        flow = earlier[0].strip("\"'")
        steps = workspace.names("exports", flow) + workspace.names("imports", flow)
    except CeligoError:
        steps = []
    return [f"{_quoted(name, typed)}=" for name in steps] + variables


def _route_candidates(earlier: list[str], typed: str, runs: dict[str, "Run"]) -> list[str]:
    if not earlier:
        return list(runs)
    if len(earlier) > 1 or earlier[0] not in runs:
        return []
    steps = runs[earlier[0]]._trace.plan.steps
    places = [step for step in steps if step.kind == "router"] or [step for step in steps if step.kind != "source"]
    return [_quoted(step.name, typed) for step in places]


def _download_candidates(usage: Usage, earlier: list[str], typed: str) -> list[str]:
    if earlier[-1:] == ["--region"]:
        return list(REGIONS)
    if earlier or typed.startswith("-"):
        return list(usage.options)
    if usage in (LOAD, SAVE):
        return _paths(typed, (".zip", ".json") if usage is LOAD else (".zip",))
    families = {EDIT.magic: ["flows", "scripts"], PULL.magic: ["integrations"]}.get(usage.magic, [])
    return [_quoted(name, typed) for family in families for name in celigo_nb.current().names(family)]


def _paths(typed: str, suffixes: tuple[str, ...]) -> list[str]:
    folder, slash, _ = typed.lstrip("\"'").rpartition("/")
    try:
        with os.scandir(Path(folder + slash).expanduser()) as entries:
            names = [each.name + "/" * each.is_dir() for each in entries if not each.name.startswith(".")]
    except (OSError, RuntimeError):
        return []
    return [_quoted(folder + slash + name, typed) for name in sorted(names) if name.lower().endswith(("/", *suffixes))]


def install_completion(shell: InteractiveShell) -> None:
    def complete(context: CompletionContext) -> SimpleMatcherResult:
        match = _MAGIC_LINE.fullmatch(context.text_until_cursor)
        usage = match and _USAGES.get(match["magic"])
        if match is None or usage is None:
            return complete_script(context)
        words = _WORDS.findall(match["rest"])
        typed = words.pop() if words and match["rest"].endswith(words[-1]) else ""
        variables = [name for name in shell.user_ns if name[0] != "_" and name not in shell.user_ns_hidden]
        if usage is ROUTE:
            runs = {name: run for name in variables if isinstance(run := shell.user_ns[name], celigo_nb.Run)}
            candidates = _route_candidates(words, typed, runs)
        elif usage is EXERCISE and not words:
            from celigo_nb.exercises.course import known_exercises

            candidates = [_quoted(name, typed) for name in known_exercises(shell.user_ns)]
        elif usage in REVIEW_USAGES:
            candidates = [] if words else [_quoted(name, typed) for name in celigo_nb.current().names("flows")]
        elif usage in DOWNLOAD_USAGES:
            candidates = _download_candidates(usage, words, typed)
        else:
            candidates = _candidates(usage, words, typed, variables)
        # IPython replaces only its own token, which stops at a quote, a space or an equals sign.
        kept = len(typed) - len(context.token)
        fitting = [
            each for each in candidates if each.startswith(typed) or (not kept and each.lstrip("\"'").startswith(typed))
        ]
        return {"completions": [SimpleCompletion(each[kept:]) for each in fitting], "suppress": True}

    matchers: list[Any] = shell.Completer.custom_matchers
    matchers[:] = [each for each in matchers if getattr(each, "matcher_identifier", None) != _IDENTIFIER]
    matchers.append(context_matcher(identifier=_IDENTIFIER, priority=100)(complete))

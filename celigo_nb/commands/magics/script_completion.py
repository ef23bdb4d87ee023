"""Tab completion in the JavaScript of a cell."""

import re

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult

import celigo_nb
from celigo_nb.commands.magics.arguments import Arguments
from celigo_nb.commands.magics.javascript import NAME, bare_code, declarer_of
from celigo_nb.commands.magics.usages import EXERCISE, HOOK, SCRIPT
from celigo_nb.commands.magics.wiring import hooks_named_in, hooks_wired_to
from celigo_nb.errors import CeligoError
from celigo_nb.flows.hook_points import HOOK_POINTS, HookPoint, option_meanings, settings_scopes

_CELL = re.compile(rf"\s*(?P<magic>{SCRIPT.magic}|{HOOK.magic}|{EXERCISE.magic})(?!\S)(?P<line>.*)\n(?P<body>[\s\S]*)")
_DOT = r"\s*\??\.\s*"
_MEMBER = re.compile(rf"(?:(?<=\.\.\.)|(?<![\w$.]))(?P<owner>{NAME}){_DOT}(?P<settings>settings{_DOT})?\Z")
_TYPED = re.compile(r"(?<![\w$])[\w$]*\Z")


def complete_script(context: CompletionContext) -> SimpleMatcherResult:
    earlier_lines = context.full_text.split("\n")[: context.cursor_line]
    cell = _CELL.fullmatch("\n".join([*earlier_lines, context.text_until_cursor]))
    if cell is None:
        return {"completions": []}
    typed = _TYPED.findall(context.text_until_cursor)[0]
    code = bare_code(cell["body"].removesuffix(typed))
    offers = _fields(code, cell["magic"], cell["line"]) or _words(context.full_text, typed)
    # Front ends show a completion's type beside it, and nothing else that a kernel sends.
    fitting = [SimpleCompletion(name, type=meaning) for name, meaning in offers.items() if name.startswith(typed)]
    return {
        # IPython falls back on Python's names unless it is given something, so what is typed completes to itself.
        "completions": fitting or [SimpleCompletion(typed, type="text")],
        "matched_fragment": typed,
        "suppress": True,
        "ordered": True,
    }


def _fields(code: str, magic: str, line: str) -> dict[str, str]:
    """What can follow, with its meaning, if the code ends in a dot after a hook's options or their settings."""
    member = _MEMBER.search(code)
    if member is None:
        return {}
    owner = member["owner"]
    function = declarer_of(owner, code)
    if not (function.top_level and function.parameters[0] == owner if function else owner == "options"):
        return {}
    points = _points(function.name if function else "", magic, line)
    describe = settings_scopes if member["settings"] else option_meanings
    described = {point.name: describe(point) for point in points}
    fields = dict.fromkeys(field for meanings in described.values() for field in meanings)
    return {field: _meaning(field, described) for field in fields}


def _points(function: str, magic: str, line: str) -> list[HookPoint]:
    if magic == HOOK.magic:
        hooks = [word for word in re.findall(r"\w+", line) if word in HOOK_POINTS][:1]
    else:
        try:
            hooks = hooks_wired_to(celigo_nb.current(), Arguments(SCRIPT, line).positional[0].text, function)
        except CeligoError:
            hooks = []
    return [HOOK_POINTS[hook] for hook in hooks or hooks_named_in(function) or HOOK_POINTS]


def _meaning(field: str, described: dict[str, dict[str, str]]) -> str:
    """Names the hooks too, where only a few of several have the field."""
    hooks = [hook for hook, meanings in described.items() if field in meanings]
    meaning = described[hooks[0]][field]
    # The JupyterLab extension knows a meaning by its full stop.
    return f"{meaning}." if 2 * len(hooks) > len(described) else f"{meaning} ({', '.join(hooks)})."


def _words(cell: str, typed: str) -> dict[str, str]:
    body = cell.lstrip().partition("\n")[2]
    return {word: "text" for word in sorted(re.findall(NAME, bare_code(body))) if word != typed}

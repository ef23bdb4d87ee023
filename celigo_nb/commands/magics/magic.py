"""Makes a magic of a function. Its `@argument` lines give the parsing, the help for `%name?` and the completion."""

import inspect
import keyword
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, Literal

from IPython.core import magic_arguments
from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.core.magic import needs_local_scope, no_var_expand

from celigo_nb.commands.magics.line_advice import MendedLine
from celigo_nb.errors import CeligoError, suggest

Kind = Literal["line", "cell", "line_cell"]
# IPython's own decorator, with the type that it lacks.
argument: Callable[..., Callable[[Any], Any]] = magic_arguments.argument

listeners: list[Callable[[str, dict[str, Any]], None]] = []
"""Each is told a magic's name and arguments before it runs. That is how a lesson finds its hooks and exercises."""

_QUOTED = r""""[^"]*"|'[^']*'"""
_WORD = re.compile(rf"""\s*(?:(?P<name>{_QUOTED}|[^\s"'=]+)=)?(?P<value>{_QUOTED}|[^\s"']+)(?=\s|$)""")
_USAGE_BY_NARGS = {None: "{}", "?": "[{}]", "*": "[{} ...]"}


def magic(kind: Kind) -> Callable[[Any], "Magic"]:
    """Decorates a function that has IPython's `@argument` lines. It is called with each argument that was given.

    DATA, RUN and VARIABLE arrive as a variable's value, and so do a PATH and KEYS that name one. The rest are text.
    `--to` stores the result. By a parameter of that name, the function can also have:

    - `cell`: the text under the line, or None.
    - `lines_above`: how many of the editor's lines stand above that text, the magic's own among them.
    - `bindings`: the values of `STEP=VALUE`, by step. Without this parameter they are refused.
    - `variables`: the notebook's, and those of the calling function.
    - `write_cell`: a function that puts a text into a cell, for the user to edit.
    """
    return partial(Magic, kind)


class Magic:
    def __init__(self, kind: Kind, function: Any) -> None:
        self.kind, self.name, self._function = kind, function.__name__, function
        self.title = f"%{self.name}" if kind == "line" else f"%%{self.name}"
        self._parameters = inspect.signature(function).parameters
        self.takes_bindings = "bindings" in self._parameters
        declared = {each.args[0]: each.kwds for each in reversed(getattr(function, "decorators", []))}
        self.options = {name: each.get("metavar") for name, each in declared.items() if name.startswith("--")}
        """The placeholder of each option's value, such as FIELD. A switch has None."""
        self.positional = [
            _USAGE_BY_NARGS[each.get("nargs")].format(name) for name, each in declared.items() if name.isupper()
        ]
        options = (f"[{name} {value}]" if value else f"[{name}]" for name, value in self.options.items())
        self.usage = " ".join([self.title, *self.positional, *["[STEP=VALUE ...]"] * self.takes_bindings, *options])
        update_wrapper(self, no_var_expand(needs_local_scope(function)))

    @cached_property
    def _parser(self) -> Any:
        """Built on first use, which keeps `%load_ext` quick."""
        # IPython puts the first % before a usage, and argparse formats the rest with the % operator.
        with_usage = magic_arguments.kwds(usage=self.usage[1:].replace("%", "%%"))
        return magic_arguments.construct_parser(with_usage(self._function))

    def getdoc(self) -> str:
        """What IPython shows for `%name?`."""
        return str(self._parser.format_help())

    def __call__(self, line: str, cell: str | None = None, *, local_ns: dict[str, Any]) -> Any:
        shell: Any = get_ipython()
        variables = {**shell.user_ns, **local_ns}
        if advice := self._advice(line, variables, has_cell=cell is not None):
            raise CeligoError(advice)
        arguments = self.parse(line, variables)
        target = arguments.pop("to", None)
        if target is not None and (not target.isidentifier() or keyword.iskeyword(target)):
            raise CeligoError(f"--to needs a variable's name, not {target}.")
        extras: dict[str, Any] = {"cell": cell, "variables": variables, "write_cell": partial(self._write_cell, shell)}
        extras["lines_above"] = _lines_above(cell, shell)
        arguments |= {name: extras[name] for name in extras if name in self._parameters}
        for listener in listeners:
            listener(self.name, arguments)
        result = self._function(**arguments)
        if target:
            shell.user_ns[target] = result
        return result

    def _advice(self, line: str, variables: Mapping[str, Any], *, has_cell: bool) -> str | None:
        """What to write in place of a line that has the habits of Python. Only a line that then parses is offered."""
        mended = MendedLine(line, self.positional, self.options, variables)
        if mended.reasons:
            with suppress(CeligoError):
                self.parse(mended.text, {**variables, **mended.assignments})
                return mended.advice(f"{'%%' if has_cell else '%'}{self.name}")
        return None

    def _write_cell(self, shell: Any, text: str) -> None:
        """Replaces a cell that holds only this magic, as %load does, so that Run All cannot write a second copy."""
        running = shell.displayhook.exec_result
        # A cell that %run or %%capture runs is not in the history, and is not the one that would be replaced.
        typed = running.info.raw_cell.strip() if running and running.info.store_history else ""
        is_alone = bool(re.fullmatch(rf"%?{self.name}\s.*", typed))
        shell.set_next_input(text, replace=is_alone)
        if typed and not is_alone:
            print(f"The new cell is below. Take %{self.name} out of this one, or every run of it writes another.")

    def parse(self, line: str, variables: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments on a line, by the names of the function's parameters."""
        words, bindings = self._argparse_words(line)
        try:
            given, unexpected = self._parser.parse_known_intermixed_args(words)
        except UsageError as error:
            # argparse names the argument, in terms that are not meant for users.
            raise self._malformed(re.findall(r"--[\w-]+|[A-Z]{2,}", str(error))[0]) from None
        if unexpected:
            raise self._misuse(f"Unexpected {_unquoted(unexpected[-1])}. Quote a name that has spaces.")
        arguments: dict[str, Any] = {}
        for name, word in vars(given).items():
            # The variable of --to is one to set, so its name stays text.
            placeholder = None if name == "to" else self.options.get(f"--{name.replace('_', '-')}", name)
            if self.positional[:1] == [name] and not _unquoted(word).strip():
                raise self._misuse(f"{name} is empty.")
            if word is not None:
                arguments[name.lower()] = _value(placeholder, word, variables)
        if self.takes_bindings:
            arguments["bindings"] = {step: _value("VARIABLE", word, variables) for step, word in bindings.items()}
        return arguments

    def _argparse_words(self, line: str) -> tuple[list[str], dict[str, str]]:
        """The words for argparse, each with its quotes, and apart from them the `STEP=VALUE` pairs."""
        words: list[str] = []
        bindings: dict[str, str] = {}
        for name, value in self._split(line.rstrip()):
            # The space before a value keeps argparse from taking one that starts with a dash for an option.
            if (option := name or value).startswith("--"):
                if option not in self.options:
                    advice = suggest(option, self.options) if self.options else ""
                    raise self._misuse(f"There is no option {option}. {advice}")
                if any(word.partition("=")[0] == option for word in words):
                    raise self._misuse(f"{option} is given twice.")
                words.append(f"{name}= {value}" if name else option)
            elif name is None:
                words.append(f" {value}")
            elif words and self.options.get(words[-1]):
                raise self._malformed(words[-1])
            elif (step := _unquoted(name)) in bindings or not self.takes_bindings:
                raise self._misuse(f"{step}= is given twice." if bindings else f"Unexpected {step}=.")
            else:
                bindings[step] = value
        return words, bindings

    def _split(self, line: str) -> Iterator[tuple[str | None, str]]:
        """Each word's value, and its name if it is `name=value`. IPython would split `"web shop"=orders` in two."""
        position = 0
        while position < len(line) and not line[position:].lstrip().startswith("#"):
            if not (match := _WORD.match(line, position)):
                raise self._misuse(f"Cannot read {line[position:].strip()}. Check its quotes.")
            if match["value"].startswith("=") or match["value"].endswith("="):
                raise self._misuse("Write a name and its value with no space round the = between them.")
            yield match["name"], match["value"]
            position = match.end()

    def _malformed(self, name: str) -> CeligoError:
        if name not in self.options:
            return self._misuse(f"{name} is missing.")
        placeholder = self.options[name]
        return self._misuse(f"{name} needs a {placeholder}." if placeholder else f"{name} takes no value.")

    def _misuse(self, reason: str) -> CeligoError:
        return CeligoError(f"{reason}\nUsage: {self.usage}")


def _lines_above(cell: str | None, shell: Any) -> int:
    """Blank lines, or another cell magic such as %%time, can stand above a magic's own line."""
    running = shell.displayhook.exec_result
    typed, body = (running.info.raw_cell if running else "").rstrip(), (cell or "").rstrip()
    return max(1, typed.removesuffix(body).count("\n")) if body and typed.endswith(body) else 1


def _unquoted(word: str) -> str:
    word = word.lstrip()
    return word[1:-1] if word[0] in "\"'" else word


def _value(placeholder: str | None, word: str | list[str] | bool, variables: Mapping[str, Any]) -> Any:
    """What a word stands for. In quotes it is always text."""
    if isinstance(word, list):
        return [_value(placeholder, each, variables) for each in word]
    if isinstance(word, bool):
        return word
    text = _unquoted(word)
    if placeholder == "KEYS" and text == word.lstrip() and isinstance(variables.get(text), Collection):
        return variables[text]
    if placeholder == "VARIABLE|PATH" and text == word.lstrip():
        placeholder = "VARIABLE" if text.isidentifier() and not Path(text).is_file() else "PATH"
    if placeholder not in ("DATA", "RUN", "VARIABLE", "PATH") or text != word.lstrip():
        return text
    if placeholder == "PATH":
        return variables[text] if isinstance(variables.get(text), str | Path) else text
    if text in variables:
        return variables[text]
    if not text.isidentifier():
        raise CeligoError(f"Expected the name of a variable, not {text}. Assign it to one first, or quote a path.")
    known = (name for name in variables if not name.startswith("_"))
    raise CeligoError(f'There is no variable "{text}". {suggest(text, known)}')

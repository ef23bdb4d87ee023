"""Rewrites a magic's line that was typed as Python or as a shell command would be. The result is only ever advice."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import PurePath
from typing import Any

from celigo_nb.commands.magics.deferred import current_state

_PIECE = re.compile(r""""[^"]*"|'[^']*'|\s+(?:[-+*/|&]|[=!<>]=|[<>])\s+|\blambda\b.*?(?=\s+--|\s+\w+=|$)|\s+|.""")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_NAMED = re.compile(rf"""({_QUOTED.pattern}|[^\s"'=(\[{{]+)=(?!=)(.+)""")
_FILE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".xlsx", ".zip", ".gz")
_PYTHON_NAMES = {"start": "--from"}
"""The keywords of the Python API that are not named as their options are."""
_TAKE_VARIABLES = ("DATA", "RUN", "VARIABLE", "STEP")


def _words(line: str) -> Iterator[str]:
    """Keeps an expression whole, whatever spaces it has within its brackets or round its operators."""
    word, depth = "", 0
    for piece in _PIECE.findall(f"{line.strip()} "):
        if piece == "#" and not word:
            return
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece.isspace() and depth <= 0:
            yield word
            word = ""
        else:
            word += piece
    if word:
        yield word.strip()


def _can_be_bound(name: str) -> bool:
    """Whether a step or a lookup has this name, which then stands for it and not for an option."""
    from celigo_nb.flows.documents.lookups import live_lookup_names
    from celigo_nb.flows.documents.store import name_of, place_of

    store = current_state().store
    steps = ((family, each) for family in ("exports", "imports", "connections") for each in store.all(family))
    return any(name in (name_of(step), *live_lookup_names(step, place_of(family, step))) for family, step in steps)


def _is_expression(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


class MendedLine:
    """A line with each expression in a variable, each file's name in quotes, and each `name=value` as its option."""

    def __init__(
        self, line: str, positional: list[str], options: Mapping[str, str | None], variables: Mapping[str, Any]
    ) -> None:
        self._options, self._variables = options, variables
        self.assignments: dict[str, str] = {}
        """The expressions, by the new variable that stands for each."""
        self.reasons: list[str] = []
        """Empty if nothing was mended."""
        placeholders = [each.strip("[]. ") for each in positional]
        words: list[str] = []
        for word in _words(line):
            if words and (placeholder := options.get(words[-1])):
                words.append(self._value(placeholder, word))
            elif named := _NAMED.fullmatch(word):
                words.append(self._named(named[1], named[2].removesuffix(",")))
            elif word.startswith("--") or not placeholders:
                words.append(word)
            else:
                repeats = len(placeholders) == 1 and "..." in positional[-1]
                words.append(self._value(placeholders[0] if repeats else placeholders.pop(0), word))
        self.text = " ".join(filter(None, words))

    def advice(self, magic: str) -> str:
        lines = [" ".join(dict.fromkeys(self.reasons))]
        if self.assignments:
            lines += ["Assign it in a cell above:", *(f"    {name} = {it}" for name, it in self.assignments.items())]
        return "\n".join([*lines, "Then write:" if self.assignments else "Write:", f"    {magic} {self.text}"])

    def _named(self, name: str, value: str) -> str:
        if name.startswith("--"):
            return f"{name}={self._value(self._options.get(name), value)}"
        option = _PYTHON_NAMES.get(name) or f"--{name.replace('_', '-')}"
        if (option not in self._options and name != "data") or _can_be_bound(name):
            return f"{name}={self._value('STEP', value)}"
        if name == "data":
            self.reasons.append("The data stands by itself, without data=.")
            return self._value("DATA", value)
        self.reasons.append(f"On a magic's line, {name}= is written {option}.")
        if placeholder := self._options[option]:
            return f"{option} {self._value(placeholder, value)}"
        return "" if value.lower() == "false" else option

    def _value(self, placeholder: str | None, word: str) -> str:
        is_keys = placeholder == "KEYS" and (word.startswith("[") or "(" in word)
        if not (placeholder in _TAKE_VARIABLES or is_keys) or word.isidentifier() or _QUOTED.fullmatch(word):
            return word
        if (bare := word.removesuffix(",")) != word and bare:
            self.reasons.append("Arguments have no commas between them.")
            return self._value(placeholder, bare)
        is_path = PurePath(word).suffix.lower() in _FILE_SUFFIXES or re.match(r"[./~]|[A-Za-z]:\\", word)
        if is_path and placeholder in ("DATA", "STEP") and '"' not in word:
            self.reasons.append("A file's name goes in quotes.")
            return f'"{word}"'
        if is_path or not _is_expression(word) or word[0].isdigit():
            return word
        stem = "data" if placeholder == "DATA" else "value"
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        name = next(each for each in names if each not in self._variables and each not in self.assignments)
        self.assignments[name] = word
        self.reasons.append("Expected the name of a variable: a magic's line takes no expression.")
        return name

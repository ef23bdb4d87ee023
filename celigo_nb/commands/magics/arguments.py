"""Reads the line of a magic."""

import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from celigo_nb.errors import CeligoError, suggest

_Result = TypeVar("_Result")

_QUOTED = r""""[^"]*"|'[^']*'"""
_WORD = re.compile(rf"""\s*(?:(?P<name>{_QUOTED}|[^\s"'=]+)=)?(?P<value>{_QUOTED}|[^\s"']+)(?=\s|$)""")


class Word(NamedTuple):
    text: str
    quoted: bool

    def value(self, variables: Mapping[str, Any]) -> Any:
        """A variable's value, or the text itself if it was quoted."""
        if self.quoted:
            return self.text
        if self.text in variables:
            return variables[self.text]
        if not self.text.isidentifier():
            raise CeligoError(f"Expected the name of a variable, not {self.text}. Assign it to one first.")
        known = (name for name in variables if not name.startswith("_"))
        raise CeligoError(f'There is no variable "{self.text}". {suggest(self.text, known)}')


def _word(text: str) -> Word:
    quoted = text[0] in "\"'"
    return Word(text[1:-1] if quoted else text, quoted)


def _is_option(name: str | None, word: Word) -> bool:
    return name.startswith("--") if name else word.text.startswith("--") and not word.quoted


@dataclass(frozen=True)
class Usage:
    magic: str
    positional: tuple[str, ...]
    """In capitals; optional ones in brackets."""
    options: dict[str, str | None] = field(default_factory=dict)
    """Each option and what follows it; None for a switch."""
    bindings: bool = False

    @property
    def repeats(self) -> bool:
        return any(name.endswith("...]") for name in self.positional)

    def __str__(self) -> str:
        options = (f"[{name} {value}]" if value else f"[{name}]" for name, value in self.options.items())
        return " ".join([self.magic, *self.positional, *["[STEP=VALUE ...]"] * self.bindings, *options])


class Arguments:
    def __init__(self, usage: Usage, line: str) -> None:
        self._usage = usage
        self.positional: list[Word] = []
        self.bindings: dict[str, Word] = {}
        self.options: dict[str, Word] = {}
        words = self._split(line.rstrip())
        while words:
            name, word = words.pop(0)
            if _is_option(name, word):
                self._option(name, word, words)
            elif name is None:
                self.positional.append(word)
            elif not usage.bindings or name in self.bindings:
                raise self._misuse(f"{name}= is given twice." if usage.bindings else f"Unexpected {name}=.")
            else:
                self.bindings[name] = word
        required = [name for name in usage.positional if not name.startswith("[")]
        if len(self.positional) < len(required):
            raise self._misuse(f"{required[len(self.positional)]} is missing.")
        if required and not self.positional[0].text.strip():
            raise self._misuse(f"{required[0]} is empty.")
        if len(self.positional) > len(usage.positional) and not usage.repeats:
            raise self._misuse(f"Unexpected {self.positional[-1].text}. Quote a name that has spaces.")

    def text(self, option: str) -> str | None:
        return self.options[option].text if option in self.options else None

    def value(self, option: str, variables: Mapping[str, Any]) -> Any:
        return self.options[option].value(variables) if option in self.options else None

    def keeper(self, variables: dict[str, Any]) -> Callable[[_Result], _Result]:
        """Stores a result where --to says. A bad name is refused now, before anything runs."""
        target = self.text("--to")
        if target is not None and (not target.isidentifier() or keyword.iskeyword(target)):
            raise CeligoError(f"--to needs a variable's name, not {target}.")

        def keep(result: _Result) -> _Result:
            if target:
                variables[target] = result
            return result

        return keep

    def _split(self, line: str) -> list[tuple[str | None, Word]]:
        words, position = [], 0
        while position < len(line) and not line[position:].lstrip().startswith("#"):
            if not (match := _WORD.match(line, position)):
                raise self._misuse(f"Cannot read {line[position:].strip()}. Check its quotes.")
            if match["value"].startswith("=") or match["value"].endswith("="):
                raise self._misuse("Write a name and its value with no space round the = between them.")
            words.append((match["name"] and _word(match["name"]).text, _word(match["value"])))
            position = match.end()
        return words

    def _option(self, name: str | None, word: Word, rest: list[tuple[str | None, Word]]) -> None:
        option = name or word.text
        if option not in self._usage.options:
            advice = suggest(option, self._usage.options) if self._usage.options else ""
            raise self._misuse(f"There is no option {option}. {advice}")
        if option in self.options:
            raise self._misuse(f"{option} is given twice.")
        if name and not self._usage.options[option]:
            raise self._misuse(f"{option} takes no value.")
        if name is None and self._usage.options[option]:
            if not rest or rest[0][0] is not None or _is_option(*rest[0]):
                raise self._misuse(f"{option} needs a {self._usage.options[option]}.")
            word = rest.pop(0)[1]
        self.options[option] = word

    def _misuse(self, reason: str) -> CeligoError:
        return CeligoError(f"{reason}\nUsage: {self._usage}")

"""The errors meant for users. In a notebook they show as their message alone."""

import re
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from celigo_nb.redactor import redactor

_MAX_NAMES_LISTED = 12
_FREE_TEXT = re.compile(
    r"""(['"]) (?:\\.|(?!\1)[^\\\n])* \1 (?=[\s,;:.+)\]}]|\Z)  # a text
    | ['"].*  # one with a quote missing, to the end of its line
    | `[^`]*`? | //.* | /\*[\s\S]*?(?:\*/|\Z)  # a template or a comment
    | \b(?=\w*\d)\w{6,}  # a long word with a digit""",
    re.VERBOSE,
)


class Place(NamedTuple):
    """A field of a document."""

    document_id: str
    label: str
    path: tuple[str | int, ...] = ()

    def at(self, *keys: str | int) -> "Place":
        return self._replace(path=(*self.path, *keys))

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return f"{self.label}, at {path.removeprefix('.')}" if path else self.label


class CeligoError(Exception):
    """Something that the user can put right."""

    def __str__(self) -> str:
        return redactor.text(super().__str__())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def _render_traceback_(self) -> list[str]:
        return f"\x1b[31m{type(self).__name__}\x1b[0m: {self}".split("\n")


class DocumentError(CeligoError):
    """A document that the platform, or celigo-nb, refuses. `code` is the platform's, where that is known."""

    def __init__(self, reason: str, place: Place | None = None, code: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.place = place
        self.code = code
        self.line: int | None = None
        """The line at fault in the cell or the text that was refused, as the message gives it."""
        self.excerpt = ""
        self.masked_excerpt = ""
        """A script's line without its texts and comments, since one that was loaded may hold a credential."""

    def __str__(self) -> str:
        reason = f"{self.reason} ({self.code})" if self.code else self.reason
        message = redactor.text(f"{self.place}: {reason}" if self.place else reason)
        return "\n".join(filter(None, [message, self.excerpt]))


class ScriptError(DocumentError):
    """A script that cannot be loaded, or lacks the function that is to be tried alone."""


class NotSimulatedError(DocumentError):
    """A platform feature that celigo-nb cannot run."""


class DataError(CeligoError):
    """Data or a binding that a run cannot take."""


def warn(message: str) -> None:
    """A warning with no file or line of source, which would be ours and mean nothing to the user."""
    warnings.warn_explicit(redactor.text(message), UserWarning, "celigo-nb", 0)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {each.lower(): each for each in known}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence to follow "there is no such name"."""
    names = list(dict.fromkeys(known))
    if match := nearest(name, names):
        return f'Did you mean "{match}"?'
    if not names:
        return "There are none yet."
    more = ", ..." if len(names) > _MAX_NAMES_LISTED else ""
    return f"Choose from: {', '.join(names[:_MAX_NAMES_LISTED])}{more}."


def as_in_editor(text: str, lines_above: int) -> str:
    """A cell's text behind a blank line for each line above it, so that every parser counts as the editor does."""
    return "\n" * lines_above + text.removeprefix("\ufeff") if lines_above else text


def excerpt(text: str, line: int, column: int | None = None) -> str:
    """A numbered line of source, with a caret under `column` (from 0) if given."""
    lines = text.split("\n")
    source = lines[min(line, len(lines)) - 1].rstrip().replace("\t", " ")
    # Before the line is cut, which could part a secret from its name.
    if (masked := redactor.text(source)) != source:
        source, column = masked, column and len(redactor.text(source[:column]))
    start = max(0, (column or 0) - 80)
    shown = f"{line:>4} | {source[start : start + 120]}"
    return shown if column is None else f"{shown}\n     | {' ' * (column - start)}^"


def reported(error: DocumentError) -> str:
    """The reason as lint and a load report give it."""
    return "\n".join(filter(None, [error.reason, error.masked_excerpt]))


def script_refusal(name: str, source: str, reason: str, line: int | None, column: int | None = None) -> ScriptError:
    if line is None:
        return ScriptError(f'Script "{name}": {reason}')
    written = source.rstrip().split("\n")
    if line > len(written):
        # The script ended early: point at its last line, not at the blank one after it.
        line, column = len(written), len(written[-1])
    error = ScriptError(f'Script "{name}", line {line}: {reason}')
    error.line, error.excerpt = line, excerpt(source, line, column)
    error.masked_excerpt = excerpt(_FREE_TEXT.sub(_starred, source), line, column)
    return error


def _starred(text: re.Match[str]) -> str:
    """Keeps the quotes, the length and the lines, so that a caret still points at its place."""
    return re.sub(r"[^\s'\"`/]", "*", text[0])

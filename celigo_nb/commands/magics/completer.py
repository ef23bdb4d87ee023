"""Joins IPython's completer. Before 8.6, as in Colab, a matcher sees one word and cannot silence the others."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, NotRequired, TypedDict

from IPython.core import completer
from IPython.core.interactiveshell import InteractiveShell

_MATCHER = "celigo_nb.names"


class Context(NamedTuple):
    """Where the cursor is."""

    full_text: str
    cursor_line: int
    text_until_cursor: str
    """Of the cursor's line."""
    token: str
    """The end of that text which IPython replaces, unless it is told another fragment."""


class Offer(NamedTuple):
    text: str
    type: str | None = None


class Offers(TypedDict):
    completions: list[Offer]
    matched_fragment: NotRequired[str]
    suppress: NotRequired[bool]
    ordered: NotRequired[bool]


def add_matcher(shell: InteractiveShell, complete: Callable[[Context], Offers]) -> None:
    """It takes the place of the one from an earlier `%load_ext`."""
    own: Any = shell.Completer
    if not hasattr(completer, "context_matcher"):
        own.completions = partial(_completions, own, complete)
        return

    def match(given: Any) -> Any:
        offers = complete(Context(given.full_text, given.cursor_line, given.text_until_cursor, given.token))
        completions = [completer.SimpleCompletion(each.text, type=each.type) for each in offers["completions"]]
        return {**offers, "completions": completions}

    others = [each for each in own.custom_matchers if getattr(each, "matcher_identifier", None) != _MATCHER]
    own.custom_matchers[:] = [*others, completer.context_matcher(identifier=_MATCHER, priority=100)(match)]


def _completions(own: Any, complete: Callable[[Context], Offers], text: str, offset: int) -> Iterator[Any]:
    """Stands in for the method of an old completer that the kernel calls."""
    *earlier, line = text[:offset].split("\n")
    token = own.splitter.split_line(line)
    offers = complete(Context(text, len(earlier), line, token))
    if not offers["completions"]:
        yield from type(own).completions(own, text, offset)
    start = offset - len(offers.get("matched_fragment", token))
    for each in offers["completions"]:
        yield completer.Completion(start, offset, each.text, type=each.type or "<unknown>")

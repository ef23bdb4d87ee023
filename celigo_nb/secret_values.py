"""The values that have been seen under a secret's name, and where a text holds them."""

import html
import json
import re
from collections.abc import Callable, Iterator, Set
from functools import cache
from os.path import commonprefix
from urllib.parse import quote, quote_plus

from celigo_nb.secret_names import MASK, is_surely_secret

MIN_LENGTH = 4
MIN_UNMISTAKABLE_LENGTH = 8
"""A shorter value can be part of any word or number, so it is found only where it stands alone."""
START_LENGTH = 16
"""A longer value is known by its start, so that it is found in a message or a trace key that has cut it short."""

_MAX_VALUES_IN_A_FINDER = 20_000
"""More would take it too long to build."""

_TOKEN = re.compile(r"[\w~-]*(?:[.+/=%]+[\w~-]+)*=*")
_SCHEME = re.compile(r"(?:bearer|basic|token) +", re.IGNORECASE)
_PARTS = re.compile(r"[\w.~+/-]{8,}")
_CUT = "… ("
_BEFORE_A_CUT = re.compile(r"\S{1,15}(?=… \(\d+ characters\))")
_WORD = "(?:[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]+)"
_ORDINARY = re.compile(rf"{_WORD}(?:[-_. ]{_WORD})*|https?://\S*|\d{{4}}-\d\d-\d\d\S*|[\d.]{{,15}}")
_PLACEHOLDERS = frozenset(("true", "false", "null", "none", "undefined", "password"))

Known = tuple[dict[str, frozenset[str]], dict[str, frozenset[str]]]


class KnownValues:
    """The time that a search takes does not grow with their number. Case does not count."""

    def __init__(self) -> None:
        self._names: dict[str, frozenset[str]] = {}
        """By the start of a value: the names that it was seen under."""
        self._lengths: frozenset[int] = frozenset()
        self._with_punctuation: dict[str, frozenset[str]] = {}
        """By their start: the long values whose end cannot be told from the text around them."""

    def copy(self) -> "KnownValues":
        twin = KnownValues()
        twin._names, twin._lengths = self._names.copy(), self._lengths
        twin._with_punctuation = self._with_punctuation.copy()
        return twin

    def add(self, name: str, value: str) -> None:
        if len(value) < MIN_LENGTH or "{{" in value or MASK in value or value.lower() in _PLACEHOLDERS:
            return
        if not is_surely_secret(name) and (len(value) < MIN_UNMISTAKABLE_LENGTH or _ORDINARY.fullmatch(value)):
            return
        names = _only(name)
        for spelling in _spellings(value):
            text = _folded(spelling)
            start = text[:START_LENGTH]
            if len(start) < MIN_LENGTH:
                continue
            earlier = self._names.setdefault(start, names)
            if earlier is not names:
                self._names[start] = earlier | names
            if len(start) not in self._lengths:
                # Replaced whole, as a widget's thread may be reading it.
                self._lengths |= {len(start)}
            if text != start and not _TOKEN.fullmatch(text):
                self._with_punctuation[start] = self._with_punctuation.get(start, frozenset()) | {text}

    def known(self) -> Known:
        """What `absorb` takes, in another process."""
        return self._names, self._with_punctuation

    def absorb(self, known: Known) -> None:
        for ours, theirs in zip(self.known(), known, strict=True):
            ours.update({start: each | ours.get(start, each) for start, each in theirs.items()})
        self._lengths = frozenset(map(len, self._names))

    def finder(self) -> Callable[[str], bool]:
        """Gives a test that is false where `spans_in` would find nothing. It pays only for a great deal of text."""
        from ahocorasick_rs import BytesAhoCorasick

        if not 0 < len(starts := list(self._names)) <= _MAX_VALUES_IN_A_FINDER:
            return lambda _: bool(starts)
        find = BytesAhoCorasick([each.encode(errors="surrogatepass") for each in [*starts, _CUT]])
        return lambda text: bool(find.find_matches_as_indexes(_folded(text).encode(errors="surrogatepass")))

    def spans_in(self, text: str, harmless_names: Set[str]) -> Iterator[tuple[int, int]]:
        """The start and end of each value, but for those that were seen only under harmless names."""
        folded, known = _folded(text), self._names
        if known and _CUT in text:
            # The engine cuts a long message, perhaps too early in a value to know it by.
            yield from (match.span() for match in _BEFORE_A_CUT.finditer(text))
        for length in self._lengths:
            for start in [at for at in range(len(text) - length + 1) if folded[at : at + length] in known]:
                end = start + length
                in_a_word = text[max(start - 1, 0) : start].isalnum() or text[end : end + 1].isalnum()
                if known[folded[start:end]] <= harmless_names or (in_a_word and length < MIN_UNMISTAKABLE_LENGTH):
                    continue
                yield start, self._end_of_long(folded, start) if length == START_LENGTH else end

    def _end_of_long(self, text: str, start: int) -> int:
        end = start + START_LENGTH
        for value in self._with_punctuation.get(text[start:end], ()):
            end = max(end, start + len(commonprefix([value, text[start : start + len(value)]])))  # noqa: RUF071
        rest = _TOKEN.match(text, end)
        return rest.end() if rest else end


@cache
def _only(name: str) -> frozenset[str]:
    """One set for all the values of a name."""
    return frozenset([name.removesuffix(".").lower()])


def _folded(text: str) -> str:
    """In lower case, with every character in its place."""
    return text.replace("İ", "i").lower()


def _spellings(value: str) -> set[str]:
    """As it is, as JSON, URLs and HTML escape it, and the long tokens in it, such as each cookie of a header."""
    if value.replace("-", "").replace("_", "").isalnum() and value.isascii():
        return {value}
    value = value.strip()
    value = value[scheme.end() :] if (scheme := _SCHEME.match(value)) else value
    escaped = json.dumps(value, ensure_ascii=False)[1:-1]
    in_json = {escaped, json.dumps(escaped, ensure_ascii=False)[1:-1], json.dumps(value)[1:-1]}
    encoded = value.encode(errors="replace")
    in_urls = {quote(encoded, safe="!*'()"), quote(encoded, safe=""), quote_plus(encoded)}
    parts = {each for each in _PARTS.findall(value) if not _ORDINARY.fullmatch(each)}
    return {value, repr(value)[1:-1], html.escape(value), *in_json, *in_urls, *parts}

"""Tells a secret by its name, as a field of JSON or inside a text."""

import base64
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

MASK = "******"

_KEYS = "api|private|subscription|access|secret|signing|encryption|account|consumer|client|app|auth|master|functions"
# A name that ends in one of these is the secret itself. Any other may only tell of one, as `token_type` does.
_SECRETS = rf"token|passw(?:or)?d|passphrase|passcode|pwd|\bpass(?![\w-])|secret|(?:{_KEYS})[-_ ]?key|jwt"
_NAMES = rf"{_SECRETS}|authorization|cookie|credential"

NAME_PARTS = ("token", "pass", "pwd", "secret", "key", "jwt", "authorization", "cookie", "credential", "bearer")
"""Every secret's name holds one of these. They can be searched for far faster than the names."""

_NAME = re.compile(_NAMES, re.IGNORECASE)
_NAME_ENDING = re.compile(rf"(?:{_SECRETS})$", re.IGNORECASE)
_NAME_START = re.compile(r"[\w-]{0,40}$")
_BASIC = re.compile(r"\bbasic +([a-z0-9+/]{6,}={0,2})", re.IGNORECASE)

# In each pattern the group `lead` stays, and the rest of the match is the secret.
_NAMED = rf"(?P<name>(?:{_NAMES})[\w-]{{0,40}})"
_QUOTED = r"""(?P<quote>\\*+["'`])(?:(?:bearer|basic) )?+)(?:(?!(?P=quote))\\?.)"""
_GAP = r"\$?\{|%[s(]"
"""Where a program fills a value in."""
_IN_CODE = [
    rf"""(?P<lead>{_NAMED}\\*["']]?\s*[:=]\s*{_QUOTED}+""",
    # Not the '<' of "Unexpected token: '<'".
    rf"(?P<lead>{_NAMED}\s*[:=]\s*{_QUOTED}{{4,}}",
    rf"""(?P<lead>[?&][\w-]{{0,40}}?{_NAMED}=)[^\s&,;"'`{{}}$\\]+""",
    r"(?P<lead>\b(?P<name>bearer) +)(?=[a-z]*[\d_~+/=-])[\w.~+/=-]*[\w=]",
    r"""(?P<lead>://[^\s/:@"']{1,80}:)[^\s/@"'{}$]+(?=@)""",
    # A connection string.
    r"""(?P<lead>\b(?:server|host|data source|database|dsn|uid|user id)=[^\n"']{0,200}?; ?(?P<name>password|pwd)=)"""
    rf"""(?!{_GAP})[^\s;"'`\\]+""",
    # A login as Python's HTTP clients take it.
    rf"""(?P<lead>(?:\bauth ?= ?|(?:basic|digest)auth)\(\s*(?:"[^"\n]*"|'[^'\n]*'|[\w.]+),\s*{_QUOTED}+""",
]
# In code, what follows a bare `token=` or `password:` is an expression.
_IN_TEXT = [
    *_IN_CODE,
    rf"""(?P<lead>{_NAMED}(?:\\*["']\s*:\s*(?=[\w-])(?!true|false|null|None)|=(?!True|False|None)))[^\s&,;"'`{{}}=\\][^\s&,;"'}}\\]*""",
    r"""(?P<lead>\b(?P<name>authorization): *(?=(?:basic|bearer|digest|oauth|token) ))[^\n"'\\]+""",
    r"""(?P<lead>\b(?P<name>cookie): *(?=[\w.-]+=))[^\n"'\\]+""",
    rf"""(?P<lead>{_NAMED}: *)(?=[a-z]*[\d_-])[^\s,;"'\\]{{8,}}""",
    r"""(?P<lead>\b(?P<name>authorization|password): *)[^\s,;"'\\]+(?=$|[\n,;"'\\])""",
    rf"(?P<lead><[\w:]{{0,40}}?{_NAMED}(?: [^<>]{{0,200}})?>)[^<{{]+(?=</)",
]
_CODE_PATTERNS, _TEXT_PATTERNS = ([re.compile(each, re.IGNORECASE) for each in kind] for kind in (_IN_CODE, _IN_TEXT))
_IS_GAP = re.compile(_GAP)
# In JavaScript or Python. A regular expression is matched only so that a quote in it starts no string.
_TEXT_IN_CODE = re.compile(
    r"""(?<!\S)(?:\#|//)(?P<comment>.*) | (?<!\S)/\*(?P<block>[\s\S]*?)(?:\*/|\Z)
    | [(,=:][ ]?/(?![/*])(?:\\.|[^/\\\n]){1,200}+/
    | (?P<fence>"{3}|'{3}|`)(?P<lines>(?:\\[\s\S]|(?!(?P=fence))[^\\])*+)(?:(?P=fence))?
    | (?P<quote>["'])(?P<line>(?:\\[\s\S]|(?!(?P=quote))[^\\\n])*+)(?:(?P=quote))?""",
    re.VERBOSE,
)
_OTHER_SIGNS = ("basic ", "auth=", "auth =", "auth(")

LABELED_FIELDS = ("value", "hardCodedValue")
LABEL_FIELDS = ("name", "key", "generate")

NameTest = Callable[[str], bool]


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    return bool(_NAME.search(name))


@lru_cache(maxsize=4096)
def is_surely_secret(name: str) -> bool:
    """True for `accessToken`, and false for `tokenType` or `authorization`, whose values can be ordinary words."""
    return bool(_NAME_ENDING.search(name))


def label_of(holder: dict[str, Any], key: str) -> str:
    """The name that a field's value goes by. Headers, cache entries and mappings hold it in another field."""
    if key not in LABELED_FIELDS:
        return key
    return next((label for each in LABEL_FIELDS if isinstance(label := holder.get(each), str)), key)


def may_name_a_secret(text: str) -> bool:
    """False if the text is no secret's name and gives a value to none. It is far quicker than finding out which."""
    # A pattern that ignores case takes both Turkish letters for an "i".
    folded = text.lower() if text.isascii() else text.replace("İ", "i").replace("\u0131", "i").casefold()
    return any(map(folded.__contains__, NAME_PARTS + _OTHER_SIGNS)) or ("@" in text and "://" in text)


def named_in_text(text: str, *, code: bool = False) -> Iterator[tuple[str, int, int]]:
    """Where a text gives a value to a secret's name: the name, and the start and end of the value."""
    if not may_name_a_secret(text):
        return
    yield from (("password", *match.span(1)) for match in _BASIC.finditer(text) if _is_login(match[1]))
    for pattern in _CODE_PATTERNS if code else _TEXT_PATTERNS:
        for match in pattern.finditer(text):
            name = match.groupdict().get("name") or "password"
            if name.lower() == "bearer":
                name = "token"
            elif "name" in pattern.groupindex:
                before = _NAME_START.search(text, max(0, match.start("name") - 40), match.start("name"))
                name = (before[0] if before else "") + name
            yield name, match.end("lead"), match.end()


def named_in_source(source: str) -> Iterator[tuple[str, int, int]]:
    """As `named_in_text`, for a program. What is inside its strings and comments is text, and not code."""
    if not may_name_a_secret(source):
        return
    yield from named_in_text(source, code=True)
    for match in _TEXT_IN_CODE.finditer(source):
        for part in filter(match.group, ("comment", "block", "lines", "line")):
            offset = match.start(part)
            for name, start, end in named_in_text(match[part]):
                if not _IS_GAP.match(match[part], start):
                    yield name, offset + start, offset + end


def _is_login(text: str) -> bool:
    """Whether it is `user:password` in Base64, as follows "Basic" in a header, and not a word such as "plan"."""
    try:
        login = base64.b64decode(text).decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


def with_masks(text: str, spans: list[tuple[int, int]]) -> str:
    """Spans that overlap get one mask."""
    pieces, done = [], -1
    for start, end in sorted(spans):
        if start > done:
            pieces += [text[max(done, 0) : start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[max(done, 0) :]])


def masked_json(value: Any, is_secret: NameTest, mask_leaf: Callable[[Any], Any]) -> Any:
    """A copy with a mask for each secret field. `mask_leaf` gets every other name and plain value."""
    # A comprehension would double the stack that the deepest record needs.
    if isinstance(value, dict):
        fields: dict[Any, Any] = {}
        for key, each in value.items():
            shown = mask_leaf(key)
            while shown in fields:
                shown = f"{shown}*"
            hidden = is_secret(label_of(value, str(key))) and not is_empty(each)
            fields[shown] = MASK if hidden else masked_json(each, is_secret, mask_leaf)
        return fields
    if isinstance(value, list):
        members = []
        for each in value:
            members.append(masked_json(each, is_secret, mask_leaf))
        return members
    return mask_leaf(value)


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value)


def without_credentials(document: Any) -> Any:
    """A document as the platform's API gives it. It goes by names alone, so that the masks can always be undone."""

    def mask_leaf(value: Any) -> Any:
        return with_masks(value, [span[1:] for span in named_in_text(value)]) if isinstance(value, str) else value

    return masked_json(document, is_secret_name, mask_leaf)


_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# A text. If it names a value, that too: an array or an object is taken to the end of its line.
_FRAGMENT = re.compile(rb'(%b)(?:(?:, ?"value")?: ?(%b|[-\d][\w.+-]*|[\[{].*))?' % (_STRING, _STRING))


def secret_candidates(json_lines: bytes) -> list[tuple[bytes, bytes]]:
    """Finds secrets' names in JSON text without parsing it, which is far faster.

    Gives each distinct JSON string that holds such a name, with the JSON that it names, or b"" for none.
    """
    found, done = set(), 0
    for _, start, _ in _name_finder()(json_lines):
        if start >= done and (fragment := _FRAGMENT.match(json_lines, json_lines.rfind(b'"', 0, start))):
            found.add(fragment.groups(b""))
            done = fragment.end(1)
    return [(text, named) for text, named in found if is_secret_name(text.decode()) or b"earer " in text]


@cache
def _name_finder() -> Callable[[bytes], list[tuple[int, int, int]]]:
    # Imported on use, because the build reads the hook points before any dependency is installed.
    from ahocorasick_rs import BytesAhoCorasick, MatchKind

    spellings = [each.encode() for part in NAME_PARTS for each in (part, part.title(), part.upper())]
    return BytesAhoCorasick([*spellings, b"passWord"], matchkind=MatchKind.LeftmostFirst).find_matches_as_indexes

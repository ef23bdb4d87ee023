"""Finds where the cursor stands in a half-typed flow cell, which no YAML parser would accept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from celigo_nb.flows.fields.parts import FIELDS

_MARK = "\0"
# A filter's `rules` are lists of texts.
_OBJECT_LISTS = {key for fields in FIELDS.values() for key in fields.children} - {"rules"}
_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:''|[^'\n])*'"""
_MARGIN = re.compile(r"(?P<indent> *)(?P<dashes>(?:- +|-$)*)", re.MULTILINE)
_KEY = re.compile(rf"""(?P<key>{_QUOTED}|[^\s"'{{\[#](?:(?! #).)*?) *:(?: +|$|(?=\0))(?:&\S+ *)?""", re.MULTILINE)
_OPENER = re.compile(r"\{(?!\{)|\[")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_TOKEN = re.compile(
    rf"""\s*(?: (?P<comment>\#.*) | (?P<sign>\{{(?!\{{)|[}}\[\],:])
    | (?P<text>{_QUOTED} | ["'].*
      | (?:\{{\{{[^}}\n]*\}}{{0,3}} | \[[^\]\n]*\]? | :(?![\s\0]) | (?<!\s)\# | [^,:{{}}\[\]\#\n])+ ) )""",
    re.VERBOSE,
)


@dataclass(eq=False)
class Node:
    """An object in the cell. A list is no node: its members stand under its key."""

    parent: "Node | None" = None
    under: str = ""
    in_list: bool = False
    values: dict[str, str] = field(default_factory=dict)
    """Every key, with its text if it holds any."""
    children: "list[Node]" = field(default_factory=list)
    last_key: str = ""

    def child(self, *, in_list: bool) -> "Node":
        self.children.append(Node(self, self.last_key, in_list))
        return self.children[-1]

    def outwards(self) -> "Iterator[Node]":
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def walk(self) -> "Iterator[Node]":
        """It and all within it, in the order of the text."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)


@dataclass(frozen=True)
class Cursor:
    node: Node
    key: str | None
    """The key whose value is being typed. None where a key is."""
    before: str
    """What is typed of that key or value, without its opening quote."""
    quote: str = ""

    @property
    def root(self) -> Node:
        return list(self.node.outwards())[-1]


def find_cursor(before: str, after: str) -> Cursor | None:
    """None in a comment, or after a value has ended."""
    return _Scanner(f"{before.replace(_MARK, ' ')}{_MARK}{after.replace(_MARK, ' ')}\n").scan()


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._cursor: Cursor | None = None
        self._open: list[tuple[int, Node]] = []
        """The objects written as lines that the next line may belong to, each with the column of its keys."""

    def scan(self) -> Cursor | None:
        while self._position < len(self._text):
            self._line()
            self._position = self._text.find("\n", self._position) + 1 or len(self._text)
        return self._cursor

    def _rest(self) -> str:
        return self._text[self._position : self._text.find("\n", self._position)]

    def _line(self) -> None:
        margin = _MARGIN.match(self._text, self._position)
        assert margin
        indent, self._position = len(margin["indent"]), margin.end()
        rest = self._rest()
        if not margin["dashes"] and (not rest.strip() or rest.startswith(("#", "---"))):
            return
        while len(self._open) > 1 and self._open[-1][0] > indent:
            self._open.pop()
        column, node = self._open[-1] if self._open else (-1, None)
        if node and indent > column and node.values.get(node.last_key):
            # The value above runs on, as a long condition or a request's body does.
            self._value(node, f"{node.values[node.last_key]}\n{rest}")
        elif _OPENER.match(rest):
            self._brackets(node, column, in_list=bool(margin["dashes"]))
        else:
            if node is None or margin["dashes"] or indent > column:
                node = node.child(in_list=bool(margin["dashes"])) if node else Node()
                self._open.append((column := len(margin[0]), node))
            self._entry(node, column)

    def _entry(self, node: Node, column: int) -> None:
        if not (entry := _KEY.match(self._text, self._position)):
            self._note(node, None, _COMMENT.sub("", self._rest()))
            return
        self._key(node, entry["key"])
        self._position = entry.end()
        rest = self._rest()
        if _OPENER.match(rest):
            self._brackets(node, column, in_list=False)
        elif not entry[0].endswith(":"):
            quoted = re.match(rf"""{_QUOTED}|["'].*""", rest)
            self._value(node, quoted[0] if quoted else _COMMENT.sub("", rest))

    def _brackets(self, node: Node | None, column: int, *, in_list: bool) -> None:
        """Reads to the closing bracket or, if there is none yet, to the first line that is not indented under it."""
        opened: list[tuple[str, Node | None]] = []
        in_value = False
        while token := _TOKEN.match(self._text, self._position):
            sign, text = token["sign"], token["text"]
            space = token[0][: -len(token[0].lstrip())]
            if "\n" in space and len(space.rpartition("\n")[2]) <= column and (text or sign == "{"):
                return
            self._position = token.end()
            if sign in (",", "]", "}") and opened[-1][0] == ":":
                node = opened.pop()[1]
            in_list = opened[-1][0] == "[" if opened else in_list
            if sign in ("{", "["):
                opened.append((sign, node))
                if sign == "{":
                    node, in_value = node.child(in_list=in_list) if node else Node(), False
            elif sign in ("}", "]"):
                node, in_value = opened.pop()[1], True
                if not opened:
                    return
            elif sign:
                in_value = sign == ":"
            elif text and node and in_list and node.last_key in _OBJECT_LISTS:
                # In `[export: shop]`, an object of one field has no braces.
                opened.append((":", node))
                node, in_value = node.child(in_list=True), False
                self._key(node, text)
            elif text and node and (in_value or in_list):
                self._value(node, text)
            elif text and node:
                self._key(node, text)

    def _key(self, node: Node, text: str) -> None:
        self._note(node, None, text)
        node.last_key = _unquoted(text)
        node.values.setdefault(node.last_key, "")

    def _value(self, node: Node, text: str) -> None:
        self._note(node, node.last_key, text)
        node.values[node.last_key] = _unquoted(text).replace(_MARK, "")

    def _note(self, node: Node, key: str | None, text: str) -> None:
        before, mark, _ = text.partition(_MARK)
        if mark:
            quote = before[0] if before.startswith(("'", '"')) else ""
            self._cursor = Cursor(node, key, before.removeprefix(quote), quote)

"""Finds where each value stands in the text of a flow cell, so that one can be changed and the rest left alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ruamel.yaml import YAML, events

MERGE_KEY = "<<"
SPACE_AND_COMMENTS = r"(?:\s|#.*)*+"

_INDICATOR = re.compile(SPACE_AND_COMMENTS)
_NOT_IN_YAML = re.compile("[\t\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(eq=False)
class Node:
    """One YAML value. `start` and `end` are offsets into the text, and take in its anchor."""

    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int
    end: int
    anchor: str | None = None
    block: bool = False
    """A list or mapping that is laid out by indentation, not by brackets."""
    style: str | None = None
    """A scalar's quote, or its `|` or `>`."""
    text: str = ""
    target: "Node | None" = None
    """What an alias stands for."""
    items: list["Item"] = field(default_factory=list)

    @property
    def resolved(self) -> "Node":
        return self.target or self

    @property
    def members(self) -> list["Node"]:
        return [item.node for item in self.resolved.items]

    @property
    def content(self) -> "list[Node] | dict[str, Node]":
        return self.members if self.resolved.kind == "list" else self.fields

    @property
    def merged(self) -> list["Node"]:
        """The mappings that `<<` takes fields from."""
        given = [item.node for item in self.resolved.items if item.key == MERGE_KEY]
        return [source for each in given for source in (each.members if each.resolved.kind == "list" else [each])]

    @property
    def fields(self) -> dict[str, "Node"]:
        """A mapping's values by key, with those that `<<` brings in."""
        own = {item.key: item.node for item in self.resolved.items if item.key != MERGE_KEY}
        inherited = {key: node for source in reversed(self.merged) for key, node in source.fields.items()}
        return {key: node for key, node in inherited.items() if key not in own} | own


@dataclass(eq=False)
class Item:
    """A member of a list, or a field of a mapping."""

    key: str
    node: Node
    start: int
    """The offset of its key or its dash."""
    value_start: int
    """Just after its colon or its dash."""
    end: int
    """In block style, after the comments that follow on its last line or are indented under it."""


def column_of(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def layout_of(text: str, *, is_json: bool) -> Node:
    """The root node of a cell that `CellYaml` accepts. Its lines must end in a line feed alone."""
    stream = YAML(typ="safe", pure=True).parse(_NOT_IN_YAML.sub(" ", text) if is_json else text)
    first = next(event for event in stream if isinstance(event, events.NodeEvent))
    return _Reader(text, stream).node(first, 0)


class _Reader:
    def __init__(self, text: str, stream: Iterator[Any]) -> None:
        self._text, self._stream = text, stream
        self._anchors: dict[str, Node] = {}

    def node(self, event: Any, after: int) -> Node:
        """`after` is where the colon or dash before the value ends."""
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.AliasEvent):
            return Node("alias", start, end, target=self._anchors[event.anchor])
        if isinstance(event, events.ScalarEvent):
            written = self._text[start:end].rstrip()
            start = start if written else after
            node = Node("scalar", start, start + len(written), event.anchor, style=event.style, text=event.value)
        else:
            node = self._collection(event, after)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, opening: Any, after: int) -> Node:
        is_list, block = isinstance(opening, events.SequenceStartEvent), not opening.flow_style
        start = after if block else opening.start_mark.index
        node = Node("list" if is_list else "mapping", start, start, opening.anchor, block)
        position = self._next_token(after) + len(opening.anchor) + 1 if opening.anchor else after
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            if is_list:
                begins = self._next_token(position) if block else event.start_mark.index
                key, value_start = "", begins + block
            else:
                key, begins = event.value, event.start_mark.index
                value_start, event = self._next_token(event.end_mark.index) + 1, next(self._stream)
            member = self.node(event, value_start)
            position = self._after_comments(member.end, column_of(self._text, begins)) if block else member.end
            node.items.append(Item(key, member, begins, value_start, position))
        # `[import: erp]` holds a mapping without braces.
        has_bracket = not block and event.end_mark.index > event.start_mark.index
        node.end = event.end_mark.index if has_bracket else position
        return node

    def _next_token(self, position: int) -> int:
        return _end_of(_INDICATOR, self._text, position)

    def _after_comments(self, position: int, column: int) -> int:
        return _end_of(re.compile(rf".*(?:(?:\n[ \t]*)*\n {{{column + 1},}}#.*)*"), self._text, position)


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position

"""Writes a changed flow cell, keeping the comments, anchors, quotes and layout of all that did not change."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from celigo_nb.flows.cells.yaml_layout import MERGE_KEY, SPACE_AND_COMMENTS, Item, Node, column_of
from celigo_nb.flows.cells.yaml_writing import Slot, YamlWriter, scalar_text

_COMMA = re.compile(rf"^({SPACE_AND_COMMENTS}),")
_COMMENT_LINES_AT_END = re.compile(r"(?:\n[ \t]*#.*)*\Z")


@dataclass(frozen=True)
class Edited:
    """New content for a node, in the node's layout. A `Node` within the content stands for its text as typed."""

    node: Node
    content: Any


class _Member(NamedTuple):
    """A member of a list, or a field of a mapping, in the new text."""

    key: str
    value: Any
    item: Item | None
    """The typed item that it takes the place of."""


def edited_text(text: str, root: Edited, *, is_json: bool) -> str:
    """The cell `text` with the changes that `root` holds."""
    first = _Editor(text, is_json, set())
    written = first.cell(root)
    # A cell refuses an anchor on a scalar that no alias uses.
    unused = {node for node in first.anchored if node.kind == "scalar"} - first.aliased
    return _Editor(text, is_json, unused).cell(root) if unused else written


def _node_of(value: Any) -> Node | None:
    return value.node if isinstance(value, Edited) else value if isinstance(value, Node) else None


def _shifted(text: str, columns: int) -> str:
    return re.sub(r"\n( *)(?=.)", lambda line: "\n" + " " * max(0, len(line[1]) + columns), text) if columns else text


def _comments_in(text: str, indent: str) -> str:
    """The comments in `text`, which holds nothing else but space, each on a line of its own."""
    return "".join(f"\n{indent}{comment}" for comment in re.findall("#.*", text))


class _Editor(YamlWriter):
    """Writes a mixture of typed nodes, edited nodes and new values.

    It goes in the order of the new text, so that an anchor is written wherever its value is first needed. A node is
    `in_place` if it has not moved, and so needs no new indentation.
    """

    def __init__(self, text: str, is_json: bool, unused_anchors: set[Node]) -> None:
        super().__init__(text, is_json)
        self._unused = unused_anchors
        self._defined: dict[str, Node | Edited] = {}
        self._written: set[Node] = set()
        self.anchored: set[Node] = set()
        self.aliased: set[Node] = set()

    def cell(self, root: Edited) -> str:
        node = root.node
        return self._text[: node.start] + self.value(root, Slot(0), in_place=True) + self._text[node.end :]

    def value(self, value: Any, slot: Slot, *, in_place: bool = False) -> str:
        if isinstance(value, Edited):
            return self._edited(value, slot, in_place)
        if not isinstance(value, Node):
            return self._new(value, slot)
        node = value.resolved
        if node.anchor and self._defined.get(node.anchor) is node:
            self.aliased.add(node)
            return f"*{node.anchor}"
        if node.block and slot.in_brackets:
            # Brackets cannot hold its layout, so they get a copy, and the anchor stays with the original.
            return self._new(node.content, slot)
        in_place = in_place and value is node
        if node.kind == "scalar":
            written = self._typed_scalar(node, slot, in_place)
        else:
            written = self._collection(node, node.content, slot, in_place)
        if not node.anchor:
            return written
        self._defined[node.anchor] = node
        self.anchored.add(node)
        if node in self._unused:
            return written.removeprefix(f"&{node.anchor}").lstrip()
        return written if written.lstrip().startswith(f"&{node.anchor}") or in_place else f"&{node.anchor} {written}"

    def _edited(self, edit: Edited, slot: Slot, in_place: bool) -> str:
        node, content = edit.node, edit.content
        if content and isinstance(content, {"list": list, "mapping": dict}.get(node.kind, ())):
            written = self._collection(node, content, slot, in_place)
            if node.anchor:
                self._defined[node.anchor] = edit
            return written
        if isinstance(content, str) and node.style in ("'", '"') and not self._json:
            return scalar_text(content, quote=node.style)
        return self._new(content, slot._replace(in_brackets=slot.in_brackets or isinstance(content, dict | list)))

    def _typed_scalar(self, node: Node, slot: Slot, in_place: bool) -> str:
        written = self._text[node.start : node.end]
        if in_place or ("\n" not in written and (node.style or not slot.in_brackets)):
            return written
        fits = "\n" not in written and re.fullmatch(r"[\w.+~-]*", node.text)
        return written if fits else scalar_text(node.text, in_brackets=slot.in_brackets)

    def _collection(self, node: Node, content: Any, slot: Slot, in_place: bool) -> str:
        if node.block and slot.in_brackets:
            return self._new(content, slot)
        members = _listed(node, content) if node.kind == "list" else self._keyed(node, content)
        if node.block:
            written, column = self._block(node, members, in_place), column_of(self._text, node.items[0].start)
            wanted = slot.column + (self._dash_indent if node.kind == "list" else 2)
            if not in_place and self._text[node.start : node.items[0].start].strip(" ") == "":
                written = "\n" + " " * column + written.lstrip(" ")
        else:
            written, column = self._bracketed(node, members, in_place), len(self._indent_at(node.start))
            wanted = slot.column
        return written if in_place else _shifted(written, wanted - column)

    def _keyed(self, node: Node, content: dict[str, Any]) -> list[_Member]:
        """A mapping's fields. Typed ones keep their order, and a new one goes before its successor in `content`."""
        own = {item.key: item for item in node.items}
        inherited = {key: each for key, each in node.fields.items() if key not in own}
        merges = inherited.keys() <= content.keys() and all(self._can_merge(each, own) for each in node.merged)
        new = [key for key in content if key not in own and not (merges and content[key] is inherited.get(key))]
        order, members = {key: at for at, key in enumerate(content)}, list[_Member]()
        for key, item in own.items():
            while key in content and new and order[new[0]] < order[key]:
                members.append(_Member(new[0], content[new.pop(0)], None))
            if key in content or (key == MERGE_KEY and merges):
                members.append(_Member(key, content.get(key, item.node), item))
        return members + [_Member(key, content[key], None) for key in new]

    def _can_merge(self, source: Node, overridden: dict[str, Item]) -> bool:
        """Whether `<<` still brings in what it did, without repeating fields that this mapping overrides."""
        node = source.resolved
        defined = self._defined.get(node.anchor or "")
        if isinstance(defined, Edited) and defined.node is node:
            keys = (node.fields.keys() | defined.content.keys()) - overridden.keys()
            return all(defined.content.get(key, defined) is node.fields.get(key) for key in keys)
        return source is node or defined is node or not node.fields.keys() & overridden.keys()

    def _member(self, member: _Member, slot: Slot, *, is_list: bool) -> str:
        item, value, text = member.item, member.value, self._text
        if item is None:
            return self.new_member(member.key, value, slot, is_list=is_list)
        old, head = item.node, text[item.start : item.value_start]
        if (
            item.key == MERGE_KEY
            and (target := old.target)
            and _node_of(self._defined.get(str(target.anchor))) is target
        ):
            return text[item.start : item.end]
        written = self.value(value, slot, in_place=_node_of(value) is old)
        space, comments = text[item.value_start : old.start], text[old.end : item.end]
        if _node_of(value) is old and written == text[old.start : old.end]:
            return head + space + written + comments
        if old.style in ("|", ">") and (header := re.match(r"[^\n#]*?([ \t]+#.*)", text[old.start : old.end])):
            comments = header[1] + comments
        if not written[:1].isspace():
            return head + (space or (" " if head and (old.block or old.start == old.end) else "")) + written + comments
        if old.block:
            return head + written + comments
        # The comment after an alias stays on its line when the value is written out under that line.
        first, newline, rest = written.partition("\n")
        return head + first + comments + newline + rest

    def _block(self, node: Node, members: list[_Member], in_place: bool) -> str:
        """Writes an indented list or mapping. Comment lines just above an item move with it, and others stay put."""
        text, first = self._text, node.items[0]
        indent = " " * (column := column_of(text, first.start))
        starts_line = not text[first.start - column : first.start].strip()
        gaps, above, position = {}, {}, node.start
        for item in node.items:
            before = text[position : item.start]
            before = before[: max(before.rfind("\n"), 0)] if item is not first or starts_line else ""
            above[item] = _COMMENT_LINES_AT_END.findall(before)[0]
            gaps[item], position = before.removesuffix(above[item]), item.end
        if node in self._written and not in_place:
            # A new router splits a list of steps in two, and the first part has had the comments between them.
            gaps = dict.fromkeys(gaps, "")
        self._written.add(node)
        kept = {member.item for member in members}
        written = [self._member(each, Slot(column), is_list=node.kind == "list") for each in members]
        lines = [
            f"{above[each.item] if each.item else ''}\n{indent}{body}"
            for each, body in zip(members, written, strict=True)
        ]
        head, gaps[first] = gaps[first], ""
        if node.kind == "list":
            spacing = [gap for item, gap in gaps.items() if item in kept or "#" in gap or item is first]
            usual = "" if "#" in (last := gaps[node.items[-1]]) else last
            spacing += [usual] * (len(lines) - len(spacing))
            while len(spacing) > len(lines) and (
                blank := [at for at, gap in enumerate(spacing) if at and "#" not in gap]
            ):
                del spacing[blank[0]]
            body = "".join(gap + line for gap, line in zip(spacing, [*lines, *[""] * len(spacing)], strict=False))
        else:
            body, waiting = "", list(zip(members, lines, strict=True))
            for item in node.items:
                if item not in kept:
                    body += gaps[item] + above[item] + _comments_in(text[item.node.end : item.end], indent)
                while item in kept:
                    member, line = waiting.pop(0)
                    body += (gaps[item] if member.item else "") + line
                    if member.item:
                        break
            body += "".join(line for _, line in waiting)
        if not starts_line:
            return text[node.start : first.start] + body.lstrip()
        return head + body if "\n" in text[node.start : first.start] else body.removeprefix("\n")

    def _bracketed(self, node: Node, members: list[_Member], in_place: bool) -> str:
        """Writes a list in [ ] or a mapping in { }, with the spacing and comments that were typed between its items."""
        text, items, is_list = self._text, node.items, node.kind == "list"
        slots = {item: self._slot_of(item) for item in items}
        slot = slots[items[-1]] if items else Slot(0, in_brackets=True)
        written = [self._member(each, slots[each.item] if each.item else slot, is_list=is_list) for each in members]
        if not items or (node.start == items[0].start and node.end == items[0].end):
            if not members or (in_place and not is_list and len(members) == 1 and items):
                return written[0] if members else text[node.start : node.end]
            return ("[{}]" if is_list else "{{{}}}").format(", ".join(written))
        opening = re.match(r"[^\[{]*.(?:[ \t]*#.*)?", text[node.start : items[0].start])
        edges = [node.start + (opening.end() if opening else 0), *(item.end for item in items)]
        gaps = [text[start:end] for start, end in zip(edges, [*(item.start for item in items), node.end], strict=True)]
        result = text[node.start : edges[0]]
        if [each.item for each in members] == items:
            return result + "".join(gap + body for gap, body in zip(gaps, [*written, ""], strict=True))
        parts = [re.split(r"(?s)\A([ \t]*#[^\n]*|)", _COMMA.sub(r"\1", gap), maxsplit=1)[1:] for gap in gaps]
        before = {item: space for item, (_, space) in zip(items, parts, strict=False)}
        after = {item: comment for item, (comment, _) in zip(items, parts[1:], strict=True)}
        line_break = "\n" + self._indent_at(items[-1].start)
        first, later = (_last_space(before[item]) for item in (items[0], items[-1]))
        later = later if len(items) > 1 or "\n" in later else " "
        in_comment = "#" in result
        for at, (member, body) in enumerate(zip(members, written, strict=True)):
            space = later if at else first
            if member.item and ("#" in before[member.item] or (member.item is items[0]) == (at == 0)):
                space = before[member.item]
            comma = "," if at < len(members) - 1 or _COMMA.match(gaps[-1]) else ""
            comment = after[member.item] if member.item else ""
            result += (line_break if in_comment and "\n" not in space else "") + space + body + comma + comment
            in_comment = bool(comment)
        closing, kept = parts[-1][1], {each.item for each in members}
        for item in items if not is_list else ():
            if item not in kept and (comments := _comments_in(before[item] + after[item], line_break[1:])):
                result, in_comment = result + comments, True
        return result + (line_break if in_comment and "\n" not in closing else "") + closing

    def _indent_at(self, offset: int) -> str:
        line = self._text[offset - column_of(self._text, offset) : offset]
        return line[: len(line) - len(line.lstrip(" \t" if self._json else " -"))].replace("-", " ")

    def _slot_of(self, item: Item) -> Slot:
        indent = self._indent_at(item.start)
        return Slot(len(indent), True, self._json and len(indent) == column_of(self._text, item.start))


def _listed(node: Node, content: list[Any]) -> list[_Member]:
    items: dict[Node | None, Item] = {item.node: item for item in node.items}
    return [_Member("", each, items.get(_node_of(each))) for each in content]


def _last_space(gap: str) -> str:
    return gap[max(gap.rfind("\n"), 0) :]

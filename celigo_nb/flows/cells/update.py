"""Works out which parts of a typed flow cell must change for it to define the flow as it is now."""

from collections.abc import Iterable
from typing import Any

from celigo_nb.flows.cells.known_keys import STEP_WORDS
from celigo_nb.flows.cells.line_ends import with_unedited_lines
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.cells.shorthand_writing import ShorthandWriter
from celigo_nb.flows.cells.yaml_editing import Edited, edited_text
from celigo_nb.flows.cells.yaml_layout import Node, layout_of
from celigo_nb.flows.documents.entries import Entry, entries_of
from celigo_nb.flows.documents.model import Document, Path, json_key, same_json
from celigo_nb.flows.documents.store import Store
from celigo_nb.secret_names import without_credentials

_BYTE_ORDER_MARK = "\ufeff"
_ENTRY_LISTS = ("pageGenerators", "pageProcessors")
_LISTS = (*_ENTRY_LISTS, "routers", "branches")


def updated_body(body: str, flow: Document, store: Store, conditions: Iterable[str]) -> str:
    """The typed cell `body`, changed to define `flow`. A new condition is worded as in `conditions`."""
    typed, writer = FlowCell(flow["_id"], body, store), ShorthandWriter(flow, store, conditions)
    update = _Update(typed, store, writer)
    # The first pass finds which steps are still written inline once branches have gone.
    update.flow(flow)
    writer.inline = set(update.typed_inline)
    text = edited_text(typed.yaml.text, update.flow(flow), is_json=typed.yaml.is_json)
    return with_unedited_lines(body, _BYTE_ORDER_MARK * body.startswith(_BYTE_ORDER_MARK) + text)


def _at(value: Any, path: Path) -> Any:
    for key in path:
        if isinstance(value, Node):
            value = value.members if isinstance(key, int) else value.fields
        value = value[key]
    return value


def _changed(node: Node, typed: Any, wanted: Any) -> Node | Edited:
    """The smallest edit that turns the value `typed` into `wanted`."""
    if same_json(typed, wanted):
        return node
    if isinstance(typed, dict) and isinstance(wanted, dict):
        fields = node.fields
        wanted = {
            key: _changed(fields[key], typed[key], each) if key in fields else each for key, each in wanted.items()
        }
    elif isinstance(typed, list) and isinstance(wanted, list) and len(typed) == len(wanted):
        wanted = [_changed(*each) for each in zip(node.members, typed, wanted, strict=True)]
    return Edited(node, wanted)


def _same_branches(old: list[Document], new: list[Document]) -> dict[int, int]:
    """For each position in `new`, the position in `old` of the same branch, whatever its name and condition now."""
    found: dict[int, int] = {}
    for ignored in ((), ("inputFilter",), ("name",), ("name", "inputFilter")):
        keys = [[json_key({k: v for k, v in each.items() if k not in ignored}) for each in side] for side in (old, new)]
        free = {at: key for at, key in enumerate(keys[0]) if at not in found.values()}
        for at, key in enumerate(keys[1]):
            if at not in found and (was := next((n for n, each in free.items() if each == key), None)) is not None:
                found[at] = was
                del free[was]
    return found


def _same_routers(old: list[Document], new: list[Document]) -> dict[int, int]:
    ids = [each.get("id") for each in old]
    return {at: ids.index(each["id"]) for at, each in enumerate(new) if each["id"] in ids}


class _Update:
    """Pairs the parts of a flow with the nodes of its typed cell. A `path` leads to a node, or is None if new."""

    def __init__(self, typed: FlowCell, store: Store, writer: ShorthandWriter) -> None:
        self._typed, self._store, self._writer = typed, store, writer
        self._root = layout_of(typed.yaml.text, is_json=typed.yaml.is_json)
        self._steps = typed.steps
        self._definitions = {
            entry.step_id: _at(self._root, (*entry.path, word))
            for entry in entries_of(typed.flow)
            if entry.path and (word := self._inline_word(entry.path))
        }
        self.typed_inline: set[str] = set()
        """Ids of the steps that a typed entry, which stays, holds inline."""

    def flow(self, flow: Document) -> Edited:
        old, fields = self._typed.flow, self._root.fields
        implied = [key for key in ("_id", "name") if key not in fields and old[key] == flow[key]]
        content = self._fields("", (), {key: each for key, each in flow.items() if key not in implied})
        if "routers" in content and "routers" not in fields and "pageProcessors" in fields:
            order = ["routers" if key == "pageProcessors" else key for key in fields]
            content = {key: content[key] for key in (*order, *content) if key in content}
        return Edited(self._root, content)

    def _fields(self, within: str, path: Path | None, new: Document) -> dict[str, Any]:
        """The fields of the flow or, if `within` is "routers" or "branches", of one of those."""
        nodes, old = ({}, {}) if path is None else (_at(self._root, path).fields, _at(self._typed.flow, path))
        content = {}
        for key in sorted(new, key=lambda key: key in _LISTS):
            value, here = new[key], (*path, key) if path is not None and key in nodes else None
            if key in _LISTS and value and isinstance(value, list):
                pair_up = self._entries if key in _ENTRY_LISTS else self._routers_or_branches
                content[key] = pair_up(key, here if old.get(key) else None, value)
            elif here is None:
                content[key] = self._writer.field(within, key, value)
            elif same_json(old[key], value):
                content[key] = nodes[key]
            elif isinstance(typed := _at(self._typed.yaml.value, here), dict):
                content[key] = _changed(nodes[key], typed, without_credentials({key: value})[key])
            else:
                content[key] = _changed(nodes[key], typed, self._writer.field(within, key, value))
        # A new field follows the typed one that it follows in the document.
        order = list(nodes)
        for at, key in enumerate(keys := list(content)):
            if key not in nodes:
                order.insert(len(order) if key in _LISTS else order.index(keys[at - 1]) + 1 if at else 0, key)
        return {key: content[key] for key in order if key in content}

    def _in_layout_of(self, path: Path | None, content: Any) -> Any:
        """`content` in place of the node at `path`: that very node, if nothing in it has changed."""
        if path is None:
            return content
        node = _at(self._root, path)
        return node if content == node.content else Edited(node, content)

    def _routers_or_branches(self, key: str, path: Path | None, new: list[Document]) -> Any:
        old = _at(self._typed.flow, path) if path else []
        positions = _same_routers(old, new) if key == "routers" else _same_branches(old, new)
        members = []
        for at, each in enumerate(new):
            here = (*path, positions[at]) if path and at in positions else None
            members.append(self._in_layout_of(here, self._fields(key, here, each)))
        return self._in_layout_of(path, members)

    def _entries(self, key: str, path: Path | None, new: list[Document]) -> Any:
        # A new router takes over the steps of a flow that had none.
        path = path or ((key,) if self._typed.flow.get(key) else None)
        free = dict(enumerate(map(json_key, _at(self._typed.flow, path)))) if path else {}
        members, any_typed = [], False
        for each in new:
            at = next((at for at, old in free.items() if old == json_key(each)), None)
            if path and at is not None:
                del free[at]
                members.append(self._entry(Entry(each, (*path, at), key == "pageGenerators")))
                any_typed = True
            else:
                members.append(self._writer.entry(key, each))
        return self._in_layout_of(path if any_typed else None, members)

    def _entry(self, entry: Entry) -> Any:
        node, typed, step_id = _at(self._root, entry.path), _at(self._typed.yaml.value, entry.path), entry.step_id
        if self._inline_word(entry.path):
            self.typed_inline.add(step_id)
            if same_json(self._steps.get(step_id), self._store.get(entry.family, step_id)):
                return node
            self._writer.inline.discard(step_id)
            return _changed(node, typed, self._writer.entry(str(entry.path[-2]), entry.fields))
        word = next((each for each in STEP_WORDS if each in typed), None)
        if word and step_id in self._definitions and step_id not in self._writer.inline:
            # The branch that held this step inline has gone.
            self._writer.inline.add(step_id)
            return Edited(node, node.fields | {word: self._definitions[step_id]})
        return node

    def _inline_word(self, path: Path) -> str | None:
        typed = _at(self._typed.yaml.value, path)
        return next((word for word in STEP_WORDS if isinstance(typed.get(word), dict)), None)

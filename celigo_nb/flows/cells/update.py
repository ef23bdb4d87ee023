"""Works out which parts of a typed flow cell must change for it to define the flow as it is now."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Protocol

from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.cells.edits import Edited, edited_text
from celigo_nb.flows.cells.known_keys import STEP_WORDS
from celigo_nb.flows.cells.layout import Node, layout_of
from celigo_nb.flows.cells.line_ends import with_unedited_lines
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.documents.entries import Entry, entries_of
from celigo_nb.flows.documents.model import Document, Path, json_key
from celigo_nb.flows.documents.store import Store
from celigo_nb.secret_names import without_credentials

_BYTE_ORDER_MARK = "\ufeff"


class Wordings(Protocol):
    """Gives the shorthand for native values that the cell does not hold yet."""

    inline: set[str]
    """Ids of the steps that the cell spells out, and that further entries only refer to."""

    def entry(self, key: str, entry: Document) -> Document: ...

    def condition(self, input_filter: Any, typed: str | None = None) -> Any: ...

    def script_ref(self, ref: Any) -> Any: ...


def updated_body(
    typed: FlowCell, body: str, flow: Document, store: Store, wordings: Wordings, conditions: Iterable[str]
) -> str:
    """`body`, which reads as `typed`, changed to define `flow`. A new condition is worded as in `conditions`."""
    root = layout_of(typed.yaml.text, is_json=typed.yaml.is_json)
    update = _Update(typed, root, store, wordings, conditions)
    # The first pass finds which steps are still spelt out once branches have gone.
    update.flow(flow)
    wordings.inline = update.spelt_out
    update.spelt_out = set()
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
    if json_key(typed) == json_key(wanted):
        return node
    if isinstance(typed, dict) and isinstance(wanted, dict):
        fields = node.fields
        wanted = {
            key: _changed(fields[key], typed[key], each) if key in fields else each for key, each in wanted.items()
        }
    elif isinstance(typed, list) and isinstance(wanted, list) and len(typed) == len(wanted):
        wanted = [_changed(*each) for each in zip(node.members, typed, wanted, strict=True)]
    return Edited(node, wanted)


def _kept_or_edited(node: Node | None, content: Any) -> Any:
    if node is None:
        return content
    return node if content == (node.members if isinstance(content, list) else node.fields) else Edited(node, content)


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


class _Update:
    """A `path` is where a value stands in the typed cell, or None if it is new."""

    def __init__(
        self, typed: FlowCell, root: Node, store: Store, wordings: Wordings, conditions: Iterable[str]
    ) -> None:
        self._typed, self._root, self._store, self._wordings = typed, root, store, wordings
        self._steps = {each["_id"]: each for family in ("exports", "imports") for each in typed.documents[family]}
        self._definitions = {
            entry.step_id: _at(root, (*entry.path, word))
            for entry in entries_of(typed.flow)
            if entry.path and (word := self._inline_word(entry.path))
        }
        self._conditions: dict[str, str] = {}
        for condition in conditions:
            with suppress(ConditionError):
                self._conditions[json_key({"version": "1", "rules": parse_condition(condition)})] = condition.strip()
        self.spelt_out: set[str] = set()

    def flow(self, flow: Document) -> Edited:
        old, fields = self._typed.flow, self._root.fields
        implied = [key for key in ("_id", "name") if key not in fields and old[key] == flow[key]]
        content = self._fields((), {key: each for key, each in flow.items() if key not in implied})
        if "routers" in content and "routers" not in fields and "pageProcessors" in fields:
            order = ["routers" if key == "pageProcessors" else key for key in fields]
            content = {key: content[key] for key in (*order, *content) if key in content}
        return Edited(self._root, content)

    def _fields(self, path: Path | None, new: Document) -> dict[str, Any]:
        """Of the flow, a router or a branch."""
        nodes, old = ({}, {}) if path is None else (_at(self._root, path).fields, _at(self._typed.flow, path))
        lists: dict[str, Callable[[Path | None, list[Document], str], Any]] = {
            "pageGenerators": self._entries,
            "pageProcessors": self._entries,
            "routers": self._routers,
            "branches": self._branches,
        }
        content = {}
        for key in sorted(new, key=lambda key: key in lists):
            value, here = new[key], (*path, key) if path is not None and key in nodes else None
            if key in lists and value and isinstance(value, list):
                content[key] = lists[key](here if old.get(key) else None, value, key)
            elif here and json_key(old[key]) == json_key(value):
                content[key] = nodes[key]
            else:
                typed = _at(self._typed.yaml.value, here) if here else None
                value = without_credentials({key: value})[key]
                value = value if isinstance(typed, dict) else self._worded(key, value)
                content[key] = _changed(nodes[key], typed, value) if here else value
        # A new field follows the typed one that it follows in the document.
        order = list(nodes)
        for at, key in enumerate(keys := list(content)):
            if key not in nodes:
                order.insert(len(order) if key in lists else order.index(keys[at - 1]) + 1 if at else 0, key)
        return {key: content[key] for key in order if key in content}

    def _worded(self, key: str, value: Any) -> Any:
        if key == "inputFilter":
            return self._wordings.condition(value, self._conditions.get(json_key(value)))
        return self._wordings.script_ref(value) if key == "script" else value

    def _owners(self, path: Path | None, new: list[Document], positions: dict[int, int]) -> Any:
        members = []
        for at, each in enumerate(new):
            here = (*path, positions[at]) if path and at in positions else None
            members.append(_kept_or_edited(_at(self._root, here) if here else None, self._fields(here, each)))
        return _kept_or_edited(_at(self._root, path) if path else None, members)

    def _routers(self, path: Path | None, new: list[Document], _: str) -> Any:
        ids = [each.get("id") for each in _at(self._typed.flow, path)] if path else []
        return self._owners(path, new, {at: ids.index(each["id"]) for at, each in enumerate(new) if each["id"] in ids})

    def _branches(self, path: Path | None, new: list[Document], _: str) -> Any:
        return self._owners(path, new, _same_branches(_at(self._typed.flow, path) if path else [], new))

    def _entries(self, path: Path | None, new: list[Document], key: str) -> Any:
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
                members.append(self._wordings.entry(key, each))
        return _kept_or_edited(_at(self._root, path) if path and any_typed else None, members)

    def _entry(self, entry: Entry) -> Any:
        node, typed, step_id = _at(self._root, entry.path), _at(self._typed.yaml.value, entry.path), entry.step_id
        if self._inline_word(entry.path):
            self.spelt_out.add(step_id)
            if json_key(self._steps.get(step_id)) == json_key(self._store.get(entry.family, step_id)):
                return node
            self._wordings.inline.discard(step_id)
            return _changed(node, typed, self._wordings.entry(str(entry.path[-2]), entry.fields))
        word = next((each for each in STEP_WORDS if each in typed), None)
        if word and step_id in self._definitions and step_id not in self._wordings.inline:
            # The branch that spelt this step out has gone.
            self._wordings.inline.add(step_id)
            return Edited(node, node.fields | {word: self._definitions[step_id]})
        return node

    def _inline_word(self, path: Path) -> str | None:
        typed = _at(self._typed.yaml.value, path)
        return next((word for word in STEP_WORDS if isinstance(typed.get(word), dict)), None)

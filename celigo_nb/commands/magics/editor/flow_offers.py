"""What can be typed at the cursor of a flow cell."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

from celigo_nb.commands.magics.editor import data_fields
from celigo_nb.commands.magics.editor.data_fields import Offers
from celigo_nb.commands.magics.editor.samples import Sample, from_notebook, from_run
from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.cursor import Cursor, Node
from celigo_nb.flows.cells.known_keys import PARTS, STEP_WORDS
from celigo_nb.flows.cells.meanings import NO_EFFECT, meaning_of, values_of
from celigo_nb.flows.cells.text_fields import CONDITION_KEYS
from celigo_nb.flows.documents.store import name_of
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.plan.scope import inspected
from celigo_nb.redactor import redactor
from celigo_nb.workspace.state import WorkspaceState

_ROWS = "rows"
"""In place of a part: the `field: path` rows of a mapping, whose keys are the user's own."""
_STEPS = ("source", "lookup", "import")
_FAMILY_BY_KEY = {
    **STEP_WORDS,
    **{f"_{kind}Id": f"{kind}s" for kind in ("export", "import", "script", "stack", "connection", "integration")},
    **dict.fromkeys(("_runNextFlowIds", "_abstractFlowId", "_keepDeltaBehindFlowId"), "flows"),
    "_lookupCacheId": "lookupcaches",
}
_FIELD_KEYS = ("pathToMany", "groupByFields", "booleanField", "ignoreExtract", "existingExtract", "updateExtract")
_STAGE_BY_KEY = {
    **{key: key for key in ("filter", "inputFilter", "transform")},
    **dict.fromkeys(("groupByFields", "once"), "group"),
    "pathToMany": "oneToMany",
    "traceKeyTemplate": "traceKey",
}
_HOOKS_BY_PART = {
    **dict.fromkeys(("source", "lookup"), "export"),
    "import": "import",
    "processor": "page processor",
}
_RESPONSE = {"id": "", "statusCode": 200, "ignored": False, "errors": [], "_json": {}}


def _part_of(node: Node) -> str:
    """Its name in PARTS, or _ROWS. Empty where it holds the user's own data."""
    return reduce(_part_within, list(node.outwards())[-2::-1], "flow")


def _part_within(outer: str, node: Node) -> str:
    if outer == _ROWS:
        return "row" if node.parent and node.parent.under == "mappings" else "row 1.0"
    part = PARTS[outer].children.get(node.under, "") if outer else ""
    is_native = node.in_list or node.values.keys() & {"fields", "lists"}
    is_short_netsuite = part == "mapping" and node.parent and node.parent.under == "netsuite"
    if part and not is_native and (node.under in ("mappings", "responseMapping") or is_short_netsuite):
        return _ROWS
    return "netsuite_da" if part == "netsuite" else part


class FlowOffers:
    def __init__(self, cursor: Cursor, flow: str, state: WorkspaceState, variables: Mapping[str, Any]) -> None:
        self._flow, self._state, self._variables = flow, state, variables
        self._store = state.store
        self._node, self._key, self._before = cursor.node, cursor.key, cursor.before
        self._root, self._part = cursor.root, _part_of(cursor.node)
        if self._key is None and self._node.parent and not self._node.values and self._is_a_value():
            self._node, self._key = self._node.parent, self._node.under
            self._part = _part_of(self._node)
        self._path = [*reversed([each.under for each in self._node.outwards() if each.parent]), self._key or ""]

    def _is_a_value(self) -> bool:
        """Whether the cursor is on a value that has a line to itself, as the member of a list does."""
        return not self._part or (self._node.under in CONDITION_KEYS and not re.fullmatch(r"\w*", self._before))

    def offers(self) -> Offers:
        if self._key is None:
            return self._words(self._keys())
        key, before = self._key, self._before
        if before.rfind("{{") > before.rfind("}}"):
            is_bare = key == "dataURITemplate" or bool({"mapping", "responseMapping", "rules"} & {*self._path})
            is_bare = is_bare and not CONDITION_KEYS & {*self._path}
            return data_fields.in_template(before, self._samples(), bare=is_bare)
        if self._part == _ROWS or key == "extract":
            return self._extracts()
        if not self._part:
            return Offers(before, {})
        if key in CONDITION_KEYS and self._part != "hooks":
            return self._conditions()
        if key in _FIELD_KEYS or (key == "rules" and CONDITION_KEYS & {*self._path}):
            offers = data_fields.as_bare_path(before, self._samples(), ".0")
            fits = [name for name, meaning in offers.meanings.items() if key != "pathToMany" or "Array" in meaning]
            return Offers(before, {name: offers.meanings[name] for name in fits})
        return self._words(self._values(key))

    def _words(self, meanings: dict[str, str]) -> Offers:
        start = self._before.casefold()
        return Offers(
            self._before, {word: each for word, each in meanings.items() if word.casefold().startswith(start)}
        )

    def _keys(self) -> dict[str, str]:
        part = self._part
        if part not in PARTS:
            return {}
        keys = [key for key in PARTS[part].keys if key not in self._node.values]
        if self._node.values.keys() & STEP_WORDS:
            keys = [key for key in keys if key not in (*STEP_WORDS, "type", "_exportId", "_importId")]
        if part == "hooks" and self._node.parent:
            owner = _HOOKS_BY_PART.get(_part_of(self._node.parent))
            keys = [key for key in keys if PARTS[part].owns(key) and key in HOOK_POINTS]
            keys = [key for key in keys if HOOK_POINTS[key].owner == owner]
        meanings = {key: meaning_of(part, key) for key in sorted(keys, key=lambda key: (key[0] == "_", key != "name"))}
        useful = {key: meaning for key, meaning in meanings.items() if meaning != NO_EFFECT}
        # The others would crowd these out, so they wait until nothing else fits.
        return useful if self._words(useful).meanings else meanings

    def _values(self, key: str) -> dict[str, str]:
        if self._part == "hooks" or key in ("script", "transform", "responseTransform"):
            return self._functions()
        if key == "function":
            return self._functions(self._node.values.get("_scriptId"))
        if key == "nextRouterId":
            routers = (each for each in self._root.children if each.under == "routers")
            others = (each for each in routers if each not in self._node.outwards())
            return {each.values["id"]: "A router of this flow" for each in others if each.values.get("id")}
        if key.lower().endswith("lookupname"):
            step = self._around(*_STEPS) or self._root
            return self._names_in(step, "lookups", "A lookup of this step")
        if family := _FAMILY_BY_KEY.get(key):
            return self._documents(key, family)
        return values_of(self._part, key)

    def _names_in(self, node: Node, under: str, meaning: str) -> dict[str, str]:
        return {each.values["name"]: meaning for each in node.walk() if each.under == under and each.values.get("name")}

    def _documents(self, key: str, family: str) -> dict[str, str]:
        documents, kind = self._store.all(family), family.removesuffix("s")
        if key not in (*STEP_WORDS, "_lookupCacheId"):
            return {each["_id"]: f'The {kind} "{name_of(each)}"' for each in documents}
        names = {self._store.label(family, each): f"One of the workspace's {family}" for each in documents}
        for word in (word for word, each in STEP_WORDS.items() if each == family):
            names |= self._names_in(self._root, word, f"This cell's {word}")
        return names

    def _functions(self, script_id: str | None = None) -> dict[str, str]:
        """As `script.function`, or the bare names of one script's."""
        found: dict[str, str] = {}
        for family in ("scripts", "stacks"):
            for document in self._store.all(family):
                if script_id not in (None, document["_id"]):
                    continue
                with suppress(CeligoError):
                    script, name = inspected(document, self._store, self._state.pool), name_of(document)
                    for function in script.stack_hooks if family == "stacks" else script.functions:
                        text = function if self._key == "function" else f"{name}.{function}"
                        found[text] = f'A function of the {family.removesuffix("s")} "{name}"'
        return found

    def _conditions(self) -> Offers:
        before = re.sub(r"^[|>][-+]?\n", "", self._before).replace('\\"', '"')
        fields = data_fields.in_condition(before, self._samples())
        functions = {} if self._part == "branch" else self._words(self._functions()).meanings
        return Offers(self._before, fields.meanings | functions) if functions else fields

    def _extracts(self) -> Offers:
        if "responseMapping" in self._path:
            return data_fields.as_bare_path(self._before, self._samples(), ".0")
        if "mappings" not in self._path:
            return data_fields.as_bare_path(self._before, self._samples())
        around = list(self._node.outwards())
        loops = [each.values.get("extract", "") for each in around[1:] if each.under == "buildArrayHelper"]
        samples = self._samples()
        if any(each.values.get("inputContext") == "envelope" for each in around):
            samples = [Sample(origin, [{"record": each} for each in records]) for origin, records in samples]
        return data_fields.as_json_path(self._before, samples, loops)

    def _around(self, *parts: str) -> Node | None:
        return next((each for each in self._node.outwards() if _part_of(each) in parts), None)

    def _samples(self) -> list[Sample]:
        flows = self._store.named("flows", self._flow)
        run = self._state.last_runs.get(name_of(flows[0])) if flows else None
        if "responseMapping" in self._path and (entry := self._around("processor")):
            places = [(name, "collect") for name in _step_names(entry)]
            results = from_run(run.trace, places) if run else None
            is_lookup = entry.values.keys() & {"lookup", "export", "_exportId"}
            found = [{"data": [each]} for each in results.records] if results else [{"data": [{}]}]
            samples = [Sample("the response", found if is_lookup else [_RESPONSE])]
        else:
            sample = from_run(run.trace, self._places()) if run else None
            samples = [sample] if sample else list(from_notebook(self._variables))
        for each in samples:
            redactor.learn(each.records)
        return samples

    def _places(self) -> Iterator[tuple[str, str]]:
        """The step and the stage that the cursor is in and then, for one that has not run, those before it."""
        if (step := self._around(*_STEPS)) and step.values.get("name"):
            key = self._path[len(list(step.outwards())) - 1]
            reads_mapped = self._path[-1] in ("body", "postBody", "query") and "lookups" not in self._path
            later = "output" if _part_of(step) == "source" else "mapping"
            yield step.values["name"], _STAGE_BY_KEY.get(key) or ("request" if reads_mapped else later)
        for node in self._node.outwards():
            if node.under == "pageProcessors" and node.parent:
                earlier = node.parent.children[: node.parent.children.index(node)]
                entries = (each for each in reversed(earlier) if each.under == node.under)
                yield from ((name, "output") for entry in entries for name in _step_names(entry))
            elif node.under == "routers":
                yield from ((node.values[key], "route") for key in ("name", "id") if node.values.get(key))
        if not self._around("source"):
            sources = (each for each in self._root.children if each.under == "pageGenerators")
            yield from ((name, "output") for entry in sources for name in _step_names(entry))


def _step_names(entry: Node) -> list[str]:
    """What an entry of pageGenerators or pageProcessors calls its step."""
    inline = (each.values.get("name") for each in entry.children if each.under in STEP_WORDS)
    named = (entry.values.get(key) for key in (*STEP_WORDS, "_exportId", "_importId"))
    return [name for name in (*inline, *named) if name]

"""Expands a flow cell's shorthands to native documents."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from celigo_nb.errors import CeligoError, DocumentError, Place, excerpt, nearest
from celigo_nb.flows.cells.checks import CellChecker, is_short_merge
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.cells.credentials import empty_masks, holds_credentials, with_credentials
from celigo_nb.flows.cells.known_keys import STEP_WORDS
from celigo_nb.flows.cells.netsuite import is_short_netsuite, native_netsuite
from celigo_nb.flows.cells.yaml_reading import CellYaml
from celigo_nb.flows.documents.entries import entries_of
from celigo_nb.flows.documents.lookups import ADAPTORS_WITH_LOOKUPS
from celigo_nb.flows.documents.model import MOCKS, Document, Path, same_json
from celigo_nb.flows.documents.store import Store, inline_id, is_id, name_of, stable_id
from celigo_nb.secret_names import MASK

_SCRIPT_FUNCTION = re.compile(r"(?P<script>.+)\.(?P<function>[A-Za-z_$][\w$]*)")


def _typed_steps(flow: Document) -> Iterator[tuple[str, Any]]:
    """The family and the value of each `export:`, `lookup:` and `import:` of a cell that is not yet checked."""
    for entry in entries_of(flow):
        yield from ((family, entry.fields[word]) for word, family in STEP_WORDS.items() if word in entry.fields)


class FlowCell:
    """The native documents that a cell stands for. `store` supplies the scripts and steps that it names."""

    def __init__(self, name: str, text: str | CellYaml, store: Store) -> None:
        self._name, self._store = name, store
        self.yaml = CellYaml(text, f'Flow "{name}"') if isinstance(text, str) else text
        self.documents: dict[str, list[Document]] = {"exports": [], "imports": []}
        self.private_mocks: set[str] = set()
        """Ids of the steps that keep a saved mock which no cell has shown."""
        self._roots: dict[str, Path] = {}
        """Where each document stands in the cell, by its id."""
        self._inline_ids: dict[tuple[str, str], str] = {}
        self._earlier_text = ""
        self.flow = self._flow(self.yaml.value)
        self.documents["flows"] = [self.flow]

    @property
    def steps(self) -> dict[str, Document]:
        """The steps that are written inline, by id."""
        return {each["_id"]: each for family in ("exports", "imports") for each in self.documents[family]}

    @property
    def changes_steps(self) -> bool:
        """Whether a step that is written inline is new, or differs from the store's."""
        steps = ((family, each) for family in ("exports", "imports") for each in self.documents[family])
        return not all(same_json(each, self._store.get(family, each["_id"])) for family, each in steps)

    @property
    def holds_secrets(self) -> bool:
        """Whether its text, comments included, may have a secret in clear."""
        return holds_credentials({"documents": self.documents, "text": self.yaml.text})

    def line_at(self, place: Place | None) -> int | None:
        """The cell's line for a field of one of its documents. None for any other document."""
        path = self._path_of(place)
        return None if path is None else self.yaml.line_at(path)

    def _path_of(self, place: Place | None) -> Path | None:
        return (*self._roots[place.document_id], *place.path) if place and place.document_id in self._roots else None

    def locate(self, error: DocumentError) -> None:
        """Adds the cell's line to a refusal of one of its documents."""
        if (path := self._path_of(error.place)) is not None:
            self.yaml.check_colon(path)
            error.line = self.yaml.line_at(path)
            error.excerpt = error.excerpt or excerpt(self.yaml.text, error.line)

    def _fields(self, value: Any, path: Path, what: str) -> Document:
        if not isinstance(value, dict):
            self.yaml.refuse_at(path, f"Expected {what}, written as `field: value` lines.")
        return dict(value)

    def _each(self, parent: Document, key: str, path: Path, expand: Callable[[Any, Path], Document]) -> None:
        if parent.get(key) is None:
            return
        if not isinstance(parent[key], list):
            self.yaml.refuse_at((*path, key), f"{key} is a list: start each entry with a dash.")
        parent[key] = [expand(each, (*path, key, number)) for number, each in enumerate(parent[key])]

    def _flow(self, value: Any) -> Document:
        flow = self._fields(value, (), "a flow with pageGenerators")
        earlier = self._store.named("flows", self._name)
        if len(earlier) > 1 and not flow.get("_id"):
            self._store.find("flows", self._name)
        flow_id = flow.get("_id") or (earlier[0]["_id"] if earlier else stable_id("flows", self._name))
        self._name = name_of(earlier[0]) if earlier else self._name
        self._name = self._final_name(flow)
        # A step can be named above the place where the cell spells it out.
        for family, step in _typed_steps(flow):
            if isinstance(step, dict) and isinstance(name := step.get("name"), str):
                self._inline_ids.setdefault((family, name), str(step.get("_id") or inline_id(self._name, family, name)))
        CellChecker(self.yaml, self._store, self._name).check(flow, str(flow_id))
        self._roots[str(flow_id)] = ()
        self._earlier_text = self._store.cells.get(str(flow_id), "") if flow_id in self._store.typed_in else ""
        self._each(flow, "pageGenerators", (), self._generator)
        self._each(flow, "pageProcessors", (), self._processor)
        self._each(flow, "routers", (), self._router)
        identity = {"_id": flow_id, "name": self._name}
        return self._with_credentials("flows", identity | flow | identity, ())

    def _final_name(self, flow: Document) -> str:
        """The flow's name: a `name:` beside an `_id` renames it, except in a document pasted from the platform."""
        name = str(flow.get("name") or self._name)
        loaded = self._store.loaded.get("flows", {}).get(str(flow.get("_id")))
        is_pasted = not any(_typed_steps(flow)) and (loaded is None or name == name_of(loaded))
        if name == self._name or is_pasted:
            return self._name
        if not flow.get("_id"):
            advice = f'Write `%%celigo_flow "{name}"` there, or leave this line out.'
            self.yaml.refuse_at(("name",), f'The cell\'s first line names this flow "{self._name}". {advice}')
        return name

    def _with_credentials(self, family: str, document: Document, path: Path) -> Document:
        stored = self._store.get(family, str(document["_id"])) or {}
        whole = with_credentials(document, stored)
        for where in empty_masks(whole, stored):
            advice = "Load the documents that this cell came from first (%celigo_load), or type the value in full."
            self.yaml.refuse_at(
                (*path, *where), f"{MASK} stands for a credential, and the workspace has none here. {advice}"
            )
        return whole

    def _generator(self, value: Any, path: Path) -> Document:
        entry = self._fields(value, path, "a source such as `export: {name: shop}`")
        if "export" in entry:
            entry = {"_exportId": self._step("export", entry.pop("export"), (*path, "export"))} | entry
        self._hooks(entry, path)
        return entry

    def _processor(self, value: Any, path: Path) -> Document:
        entry = self._fields(value, path, "a step such as `import: {name: erp}`")
        for word in STEP_WORDS.keys() & entry:
            kind = "import" if word == "import" else "export"
            step_id = self._step(word if word == "import" else "lookup", entry.pop(word), (*path, word))
            entry = {"type": kind, f"_{kind}Id": step_id} | entry
        self._hooks(entry, path)
        if isinstance(merge := entry.get("responseMapping"), dict):
            entry["responseMapping"] = self._response_mapping(merge, (*path, "responseMapping"))
        return entry

    def _response_mapping(self, merge: Document, path: Path) -> Document:
        if not is_short_merge(merge):
            return merge
        for generate, extract in merge.items():
            if not isinstance(extract, str):
                self.yaml.refuse_at(
                    (*path, generate), f'"{generate}" needs a path into the response, such as id or _json.sku.'
                )
        fields: list[Document] = []
        lists: dict[str, list[Document]] = {}
        for generate, extract in merge.items():
            array, wildcard, column = generate.partition("[*].")
            if not wildcard and "[*]" in extract and "{{" not in extract:
                example = f"`{generate.removesuffix('[*]')}[*].name: {extract}`"
                self.yaml.refuse_at((*path, generate), f"The platform reads [*] only into a list. Write {example}.")
            rows = lists.setdefault(array, []) if wildcard else fields
            where = ("lists", list(lists).index(array), "fields") if wildcard else ("fields",)
            self.yaml.line_of[(*path, *where, len(rows))] = self.yaml.line_at((*path, generate))
            rows.append({"extract": extract, "generate": column if wildcard else generate})
        return {"fields": fields, "lists": [{"generate": array, "fields": rows} for array, rows in lists.items()]}

    def _router(self, value: Any, path: Path) -> Document:
        router = self._fields(value, path, "a router with an id and branches")
        if "script" in router:
            router["script"] = self._script_ref(router["script"], (*path, "script"))
        self._each(router, "branches", path, self._branch)
        return router

    def _branch(self, value: Any, path: Path) -> Document:
        branch = self._fields(value, path, "a branch with a name and pageProcessors")
        condition, where = branch.get("inputFilter"), (*path, "inputFilter")
        if isinstance(condition, str):
            if self._names_script(condition):
                self.yaml.refuse_at(
                    where, "A branch's filter cannot be a script. Route with `routeRecordsUsing: script`."
                )
            branch["inputFilter"] = {"version": "1", "rules": self._rules(condition, where)}
        self._each(branch, "pageProcessors", path, self._processor)
        return branch

    def _step(self, word: str, value: Any, path: Path) -> str:
        """The id of the step that `value` names or holds."""
        family = STEP_WORDS[word]
        if isinstance(value, str):
            return self._inline_ids.get((family, value)) or str(self._find(family, value, path)["_id"])
        step = self._fields(value, path, f"the {word}'s name, or its fields")
        if not isinstance(step.get("name"), str) or not step["name"]:
            self.yaml.refuse_at(path, f"This {word} needs a name.")
        step_id = str(step.get("_id") or inline_id(self._name, family, step["name"]))
        # The platform has its own refusal for an import that comes twice.
        if step_id in self._roots and word != "import":
            self.yaml.refuse_at(
                path, f'Two steps are named "{step["name"]}". Rename one, or refer to it by name alone.'
            )
        self._roots[step_id] = path
        if word == "lookup":
            step["isLookup"] = True
        if word == "import" and is_short_netsuite(step):
            step = native_netsuite(step, path, self.yaml, self._store.get(family, step_id) or {})
        self._hooks(step, path)
        for key in ("transform", "filter", "inputFilter", "responseTransform"):
            if key in step:
                step[key] = self._logic(step[key], (*path, key))
        if isinstance(file := step.get("file"), dict) and "filter" in file:
            step["file"] = file | {"filter": self._logic(file["filter"], (*path, "file", "filter"))}
        self._mappings(step, path)
        self._lookups(step, path)
        if step.get("_id"):
            self._keep_mocks(step, family, step_id)
        self.documents[family].append(self._with_credentials(family, {"_id": step_id} | step | {"_id": step_id}, path))
        return step_id

    def _keep_mocks(self, step: Document, family: str, step_id: str) -> None:
        """Keeps the stored mocks that a cell leaves out, as they may be secret. One deleted from the cell goes."""
        earlier = self._store.get(family, step_id) or {}
        if step_id in self._store.typed_in and step_id in self._earlier_text:
            earlier = {key: value for key, value in earlier.items() if key not in self._earlier_text}
        kept = {key: earlier[key] for key in MOCKS if key in earlier and key not in step}
        step.update(kept)
        if kept and step_id not in self._store.typed_in:
            self.private_mocks.add(step_id)

    def _find(self, family: str, name: str, path: Path) -> Document:
        try:
            return self._store.find(family, name)
        except CeligoError as error:
            self.yaml.refuse_at(path, str(error))

    def _hooks(self, owner: Document, path: Path) -> None:
        if owner.get("hooks") is not None:
            path = (*path, "hooks")
            hooks = self._fields(owner["hooks"], path, "hooks such as `preMap: script.function`")
            owner["hooks"] = {name: self._script_ref(ref, (*path, name)) for name, ref in hooks.items()}

    def _script_ref(self, value: Any, path: Path) -> Any:
        if not isinstance(value, str):
            return value
        script, dot, function = value.rpartition(".")
        if not dot:
            self.yaml.refuse_at(
                path, f'"{value}" is not enough. Name the script and its function, as in `orders.preMap`.'
            )
        if self._store.named("stacks", script) and not self._store.named("scripts", script):
            return {"_stackId": self._find("stacks", script, path)["_id"], "function": function}
        return {"_scriptId": self._find("scripts", script, path)["_id"], "function": function}

    def _names_script(self, value: str) -> bool:
        """Whether `a.b` means a script's function, and not a field. A near miss is taken as a script."""
        match = _SCRIPT_FUNCTION.fullmatch(value)
        if not match or self._store.named("scripts", match["script"]):
            return bool(match)
        names = map(name_of, self._store.all("scripts"))
        return not re.search("[=<>!()]", value) and bool(nearest(match["script"], names, 0.8))

    def _logic(self, value: Any, path: Path) -> Any:
        if isinstance(value, dict):
            logic = self._fields(value, path, "rules or a script")
            if isinstance(logic.get("expression"), dict):
                logic["expression"] = self._expression(logic["expression"], (*path, "expression"))
            if "script" in logic:
                logic["script"] = self._script_ref(logic["script"], (*path, "script"))
            return logic
        if not isinstance(value, str):
            return value
        if path[-1] in ("filter", "inputFilter") and not self._names_script(value):
            if re.fullmatch(r"\w+\.\w+", value):
                self.yaml.refuse_at(
                    path,
                    f'There is no script "{value.split(".")[0]}". To test a field, write `{value} == True`.',
                )
            return {"type": "expression", "expression": {"version": "1", "rules": self._rules(value, path)}}
        return {"type": "script", "script": self._script_ref(value, path)}

    def _expression(self, value: Document, path: Path) -> Document:
        expression = self._fields(value, path, "rules")
        if isinstance(expression.get("rulesTwoDotZero"), dict):
            expression["rulesTwoDotZero"] = rules = dict(expression["rulesTwoDotZero"])
            self._mappings(rules, (*path, "rulesTwoDotZero"))
            self._lookups(rules, (*path, "rulesTwoDotZero"))
        return expression

    def _lookups(self, owner: Document, path: Path) -> None:
        self._each(owner, "lookups", path, self._lookup)
        for adaptor in ADAPTORS_WITH_LOOKUPS:
            if isinstance(owner.get(adaptor), dict):
                owner[adaptor] = dict(owner[adaptor])
                self._each(owner[adaptor], "lookups", (*path, adaptor), self._lookup)

    def _lookup(self, value: Any, path: Path) -> Document:
        lookup = self._fields(value, path, "a lookup with a name")
        cache = lookup.get("_lookupCacheId")
        if cache and isinstance(cache, str) and not is_id(cache):
            lookup["_lookupCacheId"] = self._find("lookupcaches", cache, (*path, "_lookupCacheId"))["_id"]
        return lookup

    def _rules(self, condition: str, path: Path) -> list[Any]:
        try:
            return parse_condition(condition)
        except ConditionError as error:
            self.yaml.refuse_at(path, f"Cannot read this condition. {error.sentence}")

    def _mappings(self, owner: Document, path: Path) -> None:
        rows, path = owner.get("mappings"), (*path, "mappings")
        if isinstance(rows, dict):
            for number, generate in enumerate(rows):
                self.yaml.line_of[(*path, number)] = self.yaml.line_at((*path, generate))
            owner["mappings"] = [self._row(generate, row, (*path, generate)) for generate, row in rows.items()]
        elif isinstance(rows, list):
            for number, row in enumerate(rows):
                self._fields(row, (*path, number), "a mapping row")

    def _row(self, generate: str, value: Any, path: Path) -> Document:
        if value is None or isinstance(value, str):
            value = {"hardCodedValue": None} if value is None else {"extract": value}
        row = self._fields(value, path, "a path such as $.id, or a mapping row")
        if not row.keys() & {"extract", "hardCodedValue", "mappings", "buildArrayHelper", "default", "lookupName"}:
            self.yaml.refuse_at(
                path, f'"{generate}" needs an extract. For an object, put its fields under `mappings:`.'
            )
        self._mappings(row, path)
        self._each(row, "buildArrayHelper", path, self._array_entry)
        data_type = "object" if "mappings" in row else "string"
        if entries := row.get("buildArrayHelper"):
            data_type = "objectarray" if any("mappings" in entry for entry in entries) else "stringarray"
        return {"generate": generate, "dataType": data_type, "status": "Active"} | row

    def _array_entry(self, value: Any, path: Path) -> Document:
        entry = self._fields(value, path, "an entry with an extract")
        self._mappings(entry, path)
        return entry

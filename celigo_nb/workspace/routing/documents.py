"""Turns a router's documents into a draft, and a draft back into documents."""

import json
from collections.abc import Collection
from itertools import count
from typing import Any

from celigo_nb.flows.cells.condition_text import condition_text
from celigo_nb.flows.cells.text import with_code
from celigo_nb.flows.documents.entries import step_ids, steps_in
from celigo_nb.flows.documents.lookups import live_lookup_names
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, inline_id, name_of, place_of, stable_id
from celigo_nb.flows.hook_points import stub
from celigo_nb.workspace.routing.draft import Branch, Draft, read_rules
from celigo_nb.workspace.routing.router import LabRouter, branch_names


def _unused_name(wanted: str, taken: Collection[str]) -> str:
    names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def routing_fields(draft: Draft) -> Document:
    """The fields of a router that say how it routes."""
    return {
        "routeRecordsTo": "all_matching_branches" if draft.all_matching else "first_matching_branch",
        "routeRecordsUsing": "script" if draft.by_script else "input_filters",
    }


class RouterDocuments:
    """A router's documents as they were when the lab opened. Each Apply starts from them, so any edit can be undone."""

    def __init__(self, router: LabRouter, store: Store) -> None:
        self.router, self.store = router, store
        self._document: Document = router.flow["routers"][router.position]
        self._branches: list[Document] = self._document.get("branches") or []
        self._reference: Document = self._document.get("script") or {}
        self.applied_imports: dict[int, Document] = {}
        """By branch key. Once applied, an import is the user's, and stays with its branch through a rename."""
        self.script = store.get("scripts", self._reference.get("_scriptId")) or self._new_script()
        self.function: str = self._reference.get("function") or "branching"
        branches: list[Branch] = []
        for key, name in enumerate(branch_names(self._document)):
            rules = (self._branches[key].get("inputFilter") or {}).get("rules") or []
            condition = (condition_text(rules) or json.dumps(rules, ensure_ascii=False)) if any(rules) else ""
            branches.append(Branch(key, _unused_name(name, [each.name for each in branches]), condition))
        self.original = Draft(
            tuple(branches),
            all_matching=self._document.get("routeRecordsTo") == "all_matching_branches",
            by_script=self._document.get("routeRecordsUsing") == "script",
            script=self.script.get("content") or "",
        )

    def _new_script(self) -> Document:
        taken = [name_of(each) for each in self.store.all("scripts")]
        name = _unused_name(f"{self._document['id']}_branching", taken)
        return {"_id": stable_id("scripts", name), "name": name, "content": stub("branching") + "\n"}

    def steps_of(self, key: int) -> list[str]:
        """The names of the steps in one of the original branches, and of the router after them."""
        branch = self._branches[key]
        steps = (self.store.get(entry.family, entry.step_id) for entry in steps_in(branch))
        names = [name_of(step) if step else "an unfinished step" for step in steps]
        return names + ([f"router {branch['nextRouterId']}"] if branch.get("nextRouterId") else [])

    def gone_from(self, now: Store) -> list[str]:
        """The names of the flow's steps that the workspace no longer holds."""
        used = step_ids(self.router.flow).all
        steps = ((family, each) for family in ("exports", "imports") for each in self.store.all(family))
        return [name_of(each) for family, each in steps if each["_id"] in used and not now.named(family, name_of(each))]

    def new_imports(self, draft: Draft) -> dict[int, Document]:
        """A new import for each added branch to lead to, by the branch's key."""
        flow = self.router.flow
        used = step_ids(flow).all
        taken = {
            name_of(each)
            for family in ("exports", "imports")
            for each in self.store.all(family)
            if each["_id"] in used or each["_id"] == inline_id(name_of(flow), family, name_of(each))
        } | {name_of(each) for each in self.applied_imports.values()}
        # A run binds these by name too, and an import of the same name would take their binding.
        taken |= {name_of(each) for each in self.store.all("connections")}
        steps = (each for family in ("exports", "imports") for each in self.store.all(family) if each["_id"] in used)
        taken |= {name for step in steps for name in live_lookup_names(step, place_of("steps", step))}
        imports = {}
        for branch in draft.branches:
            if branch.key in self.applied_imports:
                imports[branch.key] = self.applied_imports[branch.key]
            elif branch.key >= len(self._branches):
                taken.add(name := _unused_name(branch.name.strip(), taken))
                imports[branch.key] = {"_id": inline_id(name_of(flow), "imports", name), "name": name}
        return imports

    def edited(self, draft: Draft, function: str, now: Store) -> dict[str, list[Document]]:
        """The flow with the draft in it, and the script and steps that it needs and `now` lacks."""
        imports = self.new_imports(draft)
        head = routing_fields(draft)
        scripts = []
        if draft.by_script:
            head["script"] = self._reference | {"_scriptId": self.script["_id"], "function": function}
            held = now.get("scripts", self.script["_id"])
            # A cell's text always ends its last line.
            script = with_code(held or self.script, draft.script.removesuffix("\n") + "\n")
            if script != held:
                scripts.append(script)
        routers = list(self.router.flow["routers"])
        own = {key: value for key, value in self._document.items() if key != "branches"}
        branches = [self._branch(each, at, imports.get(each.key)) for at, each in enumerate(draft.branches)]
        routers[self.router.position] = own | head | {"branches": branches}
        flow = self.router.flow | {"routers": routers}
        # An earlier Apply may have removed the steps of a branch that is now back.
        known = self.store.adding({"imports": list(imports.values())})
        used = step_ids(flow).all
        steps = {
            family: [step for each in used if not now.get(family, each) and (step := known.get(family, each))]
            for family in ("exports", "imports")
        }
        return {"flows": [flow], "scripts": scripts, **steps}

    def _branch(self, branch: Branch, position: int, new_import: Document | None) -> Document:
        original, document = Branch(branch.key, "", ""), dict[str, Any]()
        if new_import:
            document["pageProcessors"] = [{"type": "import", "_importId": new_import["_id"]}]
        else:
            original, document = self.original.branches[branch.key], self._branches[branch.key]
        # A branch with no name is known by its position.
        head: Document = {"name": branch.name.strip()}
        if branch.name == original.name and (document.get("name") or position == branch.key):
            head = {key: document[key] for key in head if key in document}
        if branch.condition != original.condition:
            earlier = document.get("inputFilter") or {}
            document = {key: value for key, value in document.items() if key != "inputFilter"}
            if rules := read_rules(branch.condition):
                kept = {key: value for key, value in earlier.items() if key not in ("type", "expression", "script")}
                head["inputFilter"] = {"version": "1"} | kept | {"rules": rules}
        return head | document | head

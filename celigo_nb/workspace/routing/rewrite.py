"""Turns a router's documents into a draft, and a draft back into documents."""

from collections.abc import Collection
from itertools import count
from typing import Any

from celigo_nb.flows.cells.text import with_code
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, inline_id, name_of, stable_id
from celigo_nb.flows.hook_points import stub
from celigo_nb.workspace.routing.draft import Branch, Draft, read_rules, rules_text
from celigo_nb.workspace.routing.site import Site, branch_names


def _unused_name(wanted: str, taken: Collection[str]) -> str:
    names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


class Rewriter:
    """Works from the documents as they were when the lab opened, so that any edit can be taken back."""

    def __init__(self, site: Site, store: Store) -> None:
        self._site, self._store = site, store
        self._branches: list[Document] = site.router.get("branches") or []
        self._reference: Document = site.router.get("script") or {}
        self._applied_imports: dict[int, Document] = {}
        self.script = store.get("scripts", self._reference.get("_scriptId")) or self._new_script()
        self.function: str = self._reference.get("function") or "branching"
        branches: list[Branch] = []
        for key, name in enumerate(branch_names(site.router)):
            rules = (self._branches[key].get("inputFilter") or {}).get("rules") or []
            name = _unused_name(name, [each.name for each in branches])
            branches.append(Branch(key, name, rules_text(rules if any(rules) else None)))
        self.opening = Draft(
            tuple(branches),
            all_matching=site.router.get("routeRecordsTo") == "all_matching_branches",
            by_script=site.router.get("routeRecordsUsing") == "script",
            script=self.script.get("content") or "",
        )

    def _new_script(self) -> Document:
        taken = [name_of(each) for each in self._store.all("scripts")]
        name = _unused_name(f"{self._site.router['id']}_branching", taken)
        return {"_id": stable_id("scripts", name), "name": name, "content": stub("branching") + "\n"}

    def leads_to(self, key: int) -> list[str]:
        """The names of the steps in one of the router's own branches, and of the router after them."""
        branch = self._branches[key]
        names = []
        for entry in branch.get("pageProcessors") or []:
            step = self._store.get("imports", entry.get("_importId"))
            step = step or self._store.get("exports", entry.get("_exportId"))
            names.append(name_of(step) if step else "an unfinished step")
        return names + ([f"router {branch['nextRouterId']}"] if branch.get("nextRouterId") else [])

    def new_imports(self, draft: Draft) -> dict[int, Document]:
        """Somewhere to go for each added branch, by its key."""
        flow = self._site.flow
        used = step_ids(flow).all
        taken = {
            name_of(each)
            for family in ("exports", "imports")
            for each in self._store.all(family)
            if each["_id"] in used or each["_id"] == inline_id(name_of(flow), family, name_of(each))
        } | {name_of(each) for each in self._applied_imports.values()}
        imports = {}
        for branch in draft.branches:
            if branch.key in self._applied_imports:
                imports[branch.key] = self._applied_imports[branch.key]
            elif branch.key >= len(self._branches):
                taken.add(name := _unused_name(branch.name.strip(), taken))
                imports[branch.key] = {"_id": inline_id(name_of(flow), "imports", name), "name": name}
        return imports

    def keep_imports(self, draft: Draft) -> None:
        """Once applied, an import is the user's, and stays with its branch through a rename."""
        self._applied_imports = self.new_imports(draft)

    def documents(self, draft: Draft, function: str, now: Store) -> dict[str, list[Document]]:
        """The flow, and what it needs that `now` lacks."""
        imports = self.new_imports(draft)
        head: Document = {
            "routeRecordsTo": "all_matching_branches" if draft.all_matching else "first_matching_branch",
            "routeRecordsUsing": "script" if draft.by_script else "input_filters",
        }
        scripts = []
        if draft.by_script:
            head["script"] = self._reference | {"_scriptId": self.script["_id"], "function": function}
            held = now.get("scripts", self.script["_id"])
            # A cell's text always ends its last line.
            script = with_code(held or self.script, draft.script.removesuffix("\n") + "\n")
            if script != held:
                scripts.append(script)
        routers = list(self._site.flow["routers"])
        own = {key: value for key, value in self._site.router.items() if key != "branches"}
        branches = [self._branch(each, at, imports.get(each.key)) for at, each in enumerate(draft.branches)]
        routers[self._site.position] = own | head | {"branches": branches}
        flow = self._site.flow | {"routers": routers}
        # An earlier Apply may have removed the steps of a branch that is now back.
        known = self._store.adding({"imports": list(imports.values())})
        used = step_ids(flow).all
        steps = {
            family: [step for each in used if not now.get(family, each) and (step := known.get(family, each))]
            for family in ("exports", "imports")
        }
        return {"flows": [flow], "scripts": scripts, **steps}

    def _branch(self, branch: Branch, position: int, new_import: Document | None) -> Document:
        opening, document = Branch(branch.key, "", ""), dict[str, Any]()
        if new_import:
            document["pageProcessors"] = [{"type": "import", "_importId": new_import["_id"]}]
        else:
            opening, document = self.opening.branches[branch.key], self._branches[branch.key]
        # A branch with no name is known by its position.
        head: Document = {"name": branch.name.strip()}
        if branch.name == opening.name and (document.get("name") or position == branch.key):
            head = {key: document[key] for key in head if key in document}
        if branch.condition != opening.condition:
            earlier = document.get("inputFilter") or {}
            document = {key: value for key, value in document.items() if key != "inputFilter"}
            if rules := read_rules(branch.condition):
                kept = {key: value for key, value in earlier.items() if key not in ("type", "expression", "script")}
                head["inputFilter"] = {"version": "1"} | kept | {"rules": rules}
        return head | document | head

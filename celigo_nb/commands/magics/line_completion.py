"""Tab completion on a magic's line, by the placeholder that the word being typed stands for, such as FLOW."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

import celigo_nb
from celigo_nb.commands.magics.completer import Context, Offer, Offers
from celigo_nb.commands.magics.deferred import current_state
from celigo_nb.commands.magics.magic import Magic
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.regions import REGIONS
from celigo_nb.flows.hook_points import HOOK_POINTS, STAND_IN_HOOKS
from celigo_nb.flows.template_places import TEMPLATE_PLACES
from celigo_nb.platforms import SNAP_LANGUAGES, SNAP_MODES

_MAGIC_LINE = re.compile(r"\s*(?:[^%#=]+=\s*)?%%?(?P<magic>\w+)\s(?P<rest>.*)")
_WORDS = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^\s"'])+""")
_BINDING = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'=]+)=""")


@dataclass(frozen=True)
class _Line:
    magic: Magic
    earlier: list[str]
    typed: str
    """The word that ends at the cursor."""
    variables: dict[str, Any]

    def candidates(self) -> Iterable[str]:
        magic = self.magic
        if self.earlier and (value := magic.options.get(self.earlier[-1])):
            return self._offers(value)
        if binding := _BINDING.match(self.typed):
            takes_variable = magic.options.get(binding[0][:-1], "VARIABLE") == "VARIABLE"
            return [binding[0] + name for name in self.variables if takes_variable]
        count = len(self._positional)
        takes_more = count < len(magic.positional) or "...]" in magic.usage
        if not takes_more or self.typed.startswith("-"):
            return magic.options
        name = magic.positional[min(count, len(magic.positional) - 1)].strip("[]. ")
        return [*(self._steps() if magic.takes_bindings and count else []), *self._offers(name)]

    @property
    def _positional(self) -> list[str]:
        return [
            word.strip("\"'")
            for before, word in zip(["", *self.earlier], self.earlier, strict=False)
            if not (word.startswith("--") or _BINDING.match(word) or self.magic.options.get(before))
        ]

    def _offers(self, name: str) -> Iterable[str]:
        offer = _OFFERS.get(f"{self.magic.title} {name}") or _OFFERS.get(name)
        return offer(self) if offer else []

    def _quoted(self, name: str) -> str:
        """A name in quotes, if it needs them or the user has opened them."""
        if self.typed.startswith(("'", '"')) and self.typed[0] not in name:
            return f"{self.typed[0]}{name}{self.typed[0]}"
        return name if re.fullmatch(r"[\w./~-]+", name) else f"'{name}'" if '"' in name else f'"{name}"'

    def _steps(self) -> list[str]:
        from celigo_nb.flows.documents.entries import entries_of
        from celigo_nb.flows.documents.instances import resolved
        from celigo_nb.flows.documents.lookups import names_to_bind
        from celigo_nb.flows.documents.store import name_of, place_of

        try:
            names = self.documents("exports", "imports", flow=self._positional[0])
            flow, store = resolved(current_state().store.find("flows", self._positional[0]), current_state().store)
            for entry in entries_of(flow):
                if not (step := store.get(entry.family, entry.step_id)):
                    continue
                names += map(self._quoted, names_to_bind(step, place_of("steps", step)))
                # Only after a dot, or a step's hooks would crowd out the other steps.
                if "." in self.typed:
                    kind = "source" if entry.is_source else "import" if entry.family == "imports" else "lookup"
                    hooks = (hook for hook, kinds in STAND_IN_HOOKS.items() if kind in kinds)
                    names += (self._quoted(f"{name_of(step)}.{hook}") for hook in hooks)
            return [f"{name}=" for name in dict.fromkeys(names)]
        except CeligoError:
            return []

    def places(self) -> list[str]:
        """The steps and routers of the flow on this line."""
        from celigo_nb.flows.documents.instances import resolved

        try:
            name, store = self._positional[0], current_state().store
            routers = resolved(store.find("flows", name), store)[0].get("routers") or []
            steps = self.documents("exports", "imports", flow=name)
            return [*steps, *(self._quoted(each.get("name") or each["id"]) for each in routers)]
        except (CeligoError, LookupError):
            return []

    def documents(self, *families: str, flow: str | None = None) -> list[str]:
        return [self._quoted(name) for family in families for name in celigo_nb.current().names(family, flow)]

    def runs(self) -> list[str]:
        return [name for name, value in self.variables.items() if isinstance(value, celigo_nb.Run)]

    def routers(self) -> list[str]:
        """The routers of the run on this line. In a flow with none, the steps that one could go before."""
        from celigo_nb.workspace.run import run_state

        run = self._positional[0]
        steps = run_state(self.variables[run]).trace.plan.steps if run in self.runs() else []
        places = [step for step in steps if step.kind == "router"] or [step for step in steps if step.kind != "source"]
        return [self._quoted(step.name) for step in places]

    def exercises(self) -> list[str]:
        from celigo_nb.course.catalog import known_exercises

        return [self._quoted(name) for name in known_exercises(self.variables)]

    def paths(self, *suffixes: str) -> list[str]:
        folder, slash, _ = self.typed.lstrip("\"'").rpartition("/")
        try:
            with os.scandir(Path(folder + slash).expanduser()) as entries:
                names = sorted(each.name + "/" * each.is_dir() for each in entries if not each.name.startswith("."))
        except (OSError, RuntimeError):
            return []
        return [self._quoted(folder + slash + name) for name in names if name.lower().endswith(("/", *suffixes))]


_OFFERS: dict[str, Callable[[_Line], Iterable[str]]] = {
    "DATA": lambda line: line.variables,
    "VARIABLE": lambda line: line.variables,
    "VARIABLE|PATH": lambda line: [*line.variables, *line.paths(".json")],
    "KEYS": lambda line: line.variables,
    "RUN": _Line.runs,
    "SCRIPT": lambda line: line.documents("scripts"),
    "ROUTER": _Line.routers,
    "%celigo_run STEP": _Line.places,
    "FLOW": lambda line: line.documents("flows"),
    "HOOK": lambda _: HOOK_POINTS,
    "LANGUAGE": lambda _: SNAP_LANGUAGES,
    "MODE": lambda _: SNAP_MODES,
    "PLACE": lambda _: TEMPLATE_PLACES,
    "REGION": lambda _: REGIONS,
    "%%celigo_script NAME": lambda line: line.documents("scripts"),
    "%%celigo_script PATH": lambda line: line.paths(".js", ".mjs"),
    "%%celigo_flow NAME": lambda line: line.documents("flows"),
    "%%celigo_exercise NAME": _Line.exercises,
    "%celigo_edit NAME": lambda line: line.documents("flows", "scripts"),
    "%celigo_pull NAME": lambda line: line.documents("integrations", "flows"),
    "%celigo_load PATH": lambda line: line.paths(".zip", ".json"),
    "%celigo_save PATH": lambda line: line.paths(".zip"),
}
"""By placeholder, with the magic before it where it means different things."""


def complete_line(context: Context, shell: InteractiveShell, magics: list[Magic]) -> Offers | None:
    """The completions on a line of one of these magics, or None on any other line."""
    match = _MAGIC_LINE.fullmatch(context.text_until_cursor)
    magic = next((each for each in magics if match and each.name == match["magic"]), None)
    if match is None or magic is None:
        return None
    words = _WORDS.findall(match["rest"])
    typed = words.pop() if words and match["rest"].endswith(words[-1]) else ""
    variables = {
        name: value for name, value in shell.user_ns.items() if name[0] != "_" and name not in shell.user_ns_hidden
    }
    candidates = _Line(magic, words, typed, variables).candidates()
    # IPython replaces only its own token, which stops at a quote, a space or an equals sign.
    kept = len(typed) - len(context.token)
    fitting = [
        each for each in candidates if each.startswith(typed) or (not kept and each.lstrip("\"'").startswith(typed))
    ]
    return {"completions": [Offer(each[kept:]) for each in fitting], "suppress": True}

"""Matches what a run is given, by name, to the steps of its flow."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from celigo_nb.data.envelopes import is_page, is_retry_data
from celigo_nb.data.lookups import Lookup, LookupResponder
from celigo_nb.data.responders import Responder
from celigo_nb.data.sources import ExportFilter, Source, is_from_private_mock
from celigo_nb.data.stand_ins import StandIn
from celigo_nb.errors import DataError, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.lookups import live_lookup_names, names_to_bind
from celigo_nb.flows.documents.operations import EXISTENCE_SEARCHES, binding_name, operation_of
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.hook_points import STAND_IN_HOOKS
from celigo_nb.flows.plan.model import (
    FindResults,
    Plan,
    Step,
    has_stand_in,
    live_lookup_key,
    lookups_asked_by,
    stand_in_key,
    virtual_import_key,
)
from celigo_nb.flows.plan.reads import key_reads
from celigo_nb.flows.plan.starts import stand_in_id


def _only_source(flow: model.Document, store: Store) -> str:
    """The id of the source that data without a name is for."""
    sources = step_ids(flow).sources
    if len(sources) > 1:
        names = ", ".join(store.name_or_id("exports", each) for each in sources)
        raise DataError(f"The flow has several sources, so say which data is for which: {names}.")
    return sources[0] if sources else ""


def by_name(data: Any) -> Mapping[Any, Any]:
    """A run's `data` as a mapping. Data that was given alone has the name None."""
    return data if isinstance(data, Mapping) and not is_page(data) else {} if data is None else {None: data}


def named_data(flow: model.Document, store: Store, data: Any) -> dict[str, Any]:
    """The same data with a name for each part, so that other flows take only what is theirs."""
    return {_only_source(flow, store) if name is None else name: value for name, value in by_name(data).items()}


def is_responder(key: str, store: Store) -> bool:
    """Whether a key of `Bindings.values` is bound in `responses`: an import's or a connection's, or a stand-in's."""
    return bool(store.get("imports", key)) or key.startswith(virtual_import_key("")) or is_stand_in(key)


def is_stand_in(key: str) -> bool:
    return key.startswith(stand_in_key(""))


def with_stand_ins(responses: Any, hooks: Any, *, removable: bool = False) -> Any:
    """Puts a run's `hooks` among its `responses`, so that they go wherever those go: to retries and next flows.

    With `removable`, None in place of a function takes away the stand-in that an earlier run had.
    """
    if hooks is not None and not isinstance(hooks, Mapping):
        raise DataError('hooks takes a function for each step and hook, as in {"erp.preMap": add_tax}.')
    if not hooks or not isinstance(responses, Mapping | None):
        return responses
    for name, function in hooks.items():
        if not callable(function) and not (removable and function is None):
            raise DataError(f'The stand-in for "{name}" must be a Python function, not {type(function).__name__}.')
    keys = [name if is_stand_in(str(name)) else stand_in_key(name) for name in hooks]
    return {**(responses or {}), **dict(zip(keys, hooks.values(), strict=True))}


class Bindings:
    """A run's data and responders, by step id. Data under the name None is for the flow's only source."""

    def __init__(self, flow: model.Document, store: Store, data: Any, responses: Any) -> None:
        self._store = store
        self._in_flow = set(step_ids(flow).all)
        self._sources = set(step_ids(flow).sources)
        self.values: dict[str, Any] = {}
        if responses is not None and not isinstance(responses, Mapping):
            raise DataError('responses takes a function for each import, as in {"erp": fake_erp}.')
        if is_retry_data(data) and not store.named("exports", "data"):
            raise DataError('This is retry data, so name the step that it failed at, as in start="erp".')
        for name, value in by_name(data).items():
            if search := self._existence_search(str(name)):
                self.values[live_lookup_key(search)] = value
                continue
            live = name is not None and self._is_live_lookup(str(name))
            if live:
                self.values[live_lookup_key(name)] = value
            if live and not store.named("exports", name):
                continue
            step_id = _only_source(flow, store) if name is None else self._step_id(str(name), "exports")
            if step_id in self.values:
                raise DataError(f'"{store.name_or_id("exports", step_id)}" is given data twice.')
            self.values[step_id] = value
        for name, value in (responses or {}).items():
            if is_stand_in(str(name)):
                self._bind_stand_in(name.removeprefix(stand_in_key("")), value)
                continue
            self.values[self._step_id(str(name), "imports")] = value
            if not callable(value):
                raise DataError(f'The responder for "{name}" must be a function, not {type(value).__name__}.')

    def _bind_stand_in(self, name: str, function: Any) -> None:
        step_name, dot, hook = name.rpartition(".")
        if not dot:
            raise DataError(f'A stand-in is named by its step and hook, as in "erp.preMap", not "{name}".')
        if hook not in STAND_IN_HOOKS:
            hooks = ", ".join(STAND_IN_HOOKS)
            raise DataError(f'"{name}" names no hook that a Python function can stand in for. Those are {hooks}.')
        key = stand_in_key(f"{self._hook_owner(step_name, hook)}.{hook}")
        if key in self.values:
            raise DataError(f'"{name}" is given a stand-in twice.')
        self.values[key] = function

    def _hook_owner(self, name: str, hook: str) -> str:
        """The id of the step with this name that has the hook. The flow's own steps come before other flows'."""
        kinds = {each["_id"]: "import" for each in self._store.named("imports", name)}
        for each in self._store.named("exports", name):
            kinds[each["_id"]] = "source" if each["_id"] in self._sources else "lookup"
        if not kinds:
            known = (name_of(each) for each in self._steps() if each["_id"] in self._in_flow)
            raise DataError(f'There is no step "{name}" whose {hook} could have a stand-in. {suggest(name, known)}')
        nearest = [each for each in kinds if each in self._in_flow] or list(kinds)
        owners = [each for each in nearest if kinds[each] in STAND_IN_HOOKS[hook]]
        if not owners:
            kind = kinds[nearest[0]]
            hooks = ", ".join(each for each, having in STAND_IN_HOOKS.items() if kind in having)
            raise DataError(f'The {kind} "{name}" has no {hook}. A stand-in can take the place of its {hooks}.')
        if len(owners) > 1:
            choices = ", ".join(f'"{name} ({each}).{hook}"' for each in owners)
            raise DataError(f'{len(owners)} steps are named "{name}". Use one of: {choices}.')
        return str(owners[0])

    def bind_starts(self, starts: Mapping[str, Any]) -> None:
        """Gives the data of `RunOptions.starts` to the sources that stand in for the flow's."""
        self.values |= {stand_in_id(position): data for position, data in enumerate(starts.values())}

    def still_known(self, bound: Mapping[str, Any]) -> dict[str, Any]:
        """An earlier run's bindings, by id, less those of steps and lookups that have gone since."""
        steps = {step["_id"] for step in self._steps()}
        stand_ins = {stand_in_key(f"{step}.{hook}") for step in steps for hook in STAND_IN_HOOKS}
        steps |= {key for key in stand_ins if bound.get(key) is not None}
        for connection in self._store.all("connections"):
            steps |= {connection["_id"], virtual_import_key(connection["_id"])}
        return {
            name: value
            for name, value in bound.items()
            if name in steps or self._existence_search(name) or self._is_live_lookup(name)
        }

    def _existence_search(self, name: str) -> str | None:
        """For a name such as "orders.internalIdLookup", the same with the import's id, which outlasts a renaming."""
        step_name, dot, field = name.rpartition(".")
        if dot + field not in EXISTENCE_SEARCHES or not self._store.named("imports", step_name):
            return None
        step = self._store.find("imports", self._step_id(step_name, "imports"))
        operation = operation_of(step)
        return step["_id"] + operation.search_name if operation and operation.search_name == dot + field else None

    def _live_lookups(self, steps: Iterable[model.Document]) -> list[str]:
        return [name for step in steps for name in live_lookup_names(step, place_of("steps", step))]

    def _is_live_lookup(self, name: str) -> bool:
        own = [step for step in self._steps() if step["_id"] in self._in_flow]
        # Another flow's documents are read only for a name that nothing nearer explains.
        return name in self._live_lookups(own if self._store.named("exports", name) else self._steps())

    def _steps(self) -> list[model.Document]:
        return self._store.all("imports") + self._store.all("exports")

    def _step_id(self, name: str, family: str) -> str:
        matches = [each["_id"] for each in self._store.named(family, name)]
        own = [each for each in matches if each in self._in_flow]
        if len(own) > 1:
            choices = ", ".join(f'"{name} ({each})"' for each in own)
            raise DataError(f'The flow has {len(own)} steps named "{name}". Use one of: {choices}.')
        if matches:
            # A step of another flow is no mistake: one set of bindings can serve a whole workspace.
            return str((own or matches)[0])
        # A connection's binding answers the virtual exports or imports that scripts run through it.
        if self._store.named("connections", connection := name.removeprefix(virtual_import_key(""))):
            connection_id: str = self._store.find("connections", connection)["_id"]
            return connection_id if family == "exports" else virtual_import_key(connection_id)
        if self._store.named("imports" if family == "exports" else "exports", name):
            kind, argument = ("an import", "responses") if family == "exports" else ("an export", "data")
            raise DataError(f'"{name}" is {kind}, so it is bound in {argument}.')
        known = [name_of(each) for each in self._store.all(family) if each["_id"] in self._in_flow]
        if family == "exports":
            own_steps = (step for step in self._steps() if step["_id"] in self._in_flow)
            known += (each for step in own_steps for each in names_to_bind(step, place_of("steps", step)))
        raise DataError(f'There is no {family.removesuffix("s")} "{name}" to bind. {suggest(name, known)}')

    def sources(self, plan: Plan) -> dict[int, Source]:
        """The sources by step number, in the order that they are read."""
        sources = {}
        for number, step in enumerate(plan.steps):
            if step.kind != "source" or step.idle:
                continue
            if step.answer is None:
                raise DataError(f'The source "{step.name}" has no data, and no saved mock. Bind a DataFrame to it.')
            data = self.values[step.id] if step.answer == "binding" else step.mock_records
            step.private_mock |= is_from_private_mock(data)
            selection = ExportFilter(step, live=callable(data))
            notice = partial(plan.note_once, number)
            sources[number] = Source(step.name, data, step.file, notice, selection, step.webhook)
            if selection.live and selection.window and selection.window.start >= selection.window.end:
                plan.note_once(number, "delta-window-empty")
        check_key(plan, sources)
        return sources

    def responders(self, plan: Plan) -> dict[int, Responder]:
        """The bound imports' responders, by step number."""
        return {
            number: Responder(step.name, self.values[step.id])
            for number, step in enumerate(plan.steps)
            if step.kind == "import" and step.answer == "binding"
        }

    def stand_ins(self, plan: Plan) -> dict[int, StandIn]:
        """The Python functions that stand in for hooks, by slot."""
        return {
            stage.slot: StandIn(stage.name, self.values[stand_in_key(f"{step.id}.{stage.name}")])
            for step, stage in plan.slots()
            if has_stand_in(stage)
        }

    def finders(self, plan: Plan) -> dict[tuple[int, str | None], LookupResponder]:
        """The bound lookups, by step number and the name of a live lookup, or None for a lookup step itself."""
        finders: dict[tuple[int, str | None], LookupResponder] = {}
        for number, step in enumerate(plan.steps):
            if step.kind == "lookup" and step.answer == "binding":
                finders[number, None] = LookupResponder(step.name, self.values[step.id])
                if isinstance(table := self.values[step.id], Lookup):
                    read = next(stage for stage in step.stages if isinstance(stage, FindResults))
                    # Asking a table twice does no harm, which spares a checkpoint for each page.
                    read.asks_python, read.reads = False, key_reads(table.on, unmapped=True)
            for name in step.bound_lookups:
                binding = self.values[live_lookup_key(name, step.id)]
                finders[number, name] = LookupResponder(binding_name(step.name, name), binding)
            self._watch_tables(step)
            own = ((name, finders.get((number, name))) for name in (None, *step.bound_lookups))
            step.tables = [table for name, finder in own if finder and (table := finder.held_table(name))]
        return finders

    def _watch_tables(self, step: Step) -> None:
        """Has the engine look for the fields that searches' tables are matched on, and spares those a checkpoint."""
        for stage in step.stages:
            names = [name for name in lookups_asked_by(stage) if name in step.bound_lookups]
            bindings = [self.values[live_lookup_key(name, step.id)] for name in names]
            if tables := [each for each in bindings if isinstance(each, Lookup)]:
                stage.asks_python = len(tables) < len(bindings)
                stage.reads += [read for table in tables for read in key_reads(table.on)]


def check_key(plan: Plan, sources: dict[int, Source]) -> None:
    """Refuses a `key=` that no record has, since every record would quietly get another key."""
    if plan.key_field is None:
        return
    known: list[str] = []
    for number, source in sources.items():
        fields = source.fields
        if not fields or any(stage.name == "transform" for stage in plan.steps[number].stages):
            return
        known += fields
    if plan.key_field not in known:
        raise DataError(f'No record has the key field "{plan.key_field}". {suggest(plan.key_field, known)}')

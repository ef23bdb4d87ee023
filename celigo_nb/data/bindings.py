"""Matches what a run is given, by name, to the steps of its flow."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from celigo_nb.data.envelopes import is_page, is_retry_data
from celigo_nb.data.lookups import Lookup, LookupResponder
from celigo_nb.data.responders import Responder
from celigo_nb.data.sources import ExportFilter, Source, is_from_private_mock
from celigo_nb.errors import DataError, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.entries import step_ids
from celigo_nb.flows.documents.lookups import live_lookup_names, names_to_bind
from celigo_nb.flows.documents.operations import EXISTENCE_SEARCHES, binding_name, operation_of
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.plan.model import FindResults, Plan, Step, live_lookup_key, lookups_asked_by, virtual_import_key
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
    """Whether a key of `Bindings.values` is that of a responder: an import's, or a connection's."""
    return bool(store.get("imports", key)) or key.startswith(virtual_import_key(""))


class Bindings:
    """A run's data and responders, by step id. Data under the name None is for the flow's only source."""

    def __init__(self, flow: model.Document, store: Store, data: Any, responses: Any) -> None:
        self._store = store
        self._in_flow = set(step_ids(flow).all)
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
            self.values[self._step_id(str(name), "imports")] = value
            if not callable(value):
                raise DataError(f'The responder for "{name}" must be a function, not {type(value).__name__}.')

    def bind_starts(self, starts: Mapping[str, Any]) -> None:
        """Gives the data of `RunOptions.starts` to the sources that stand in for the flow's."""
        self.values |= {stand_in_id(position): data for position, data in enumerate(starts.values())}

    def still_known(self, bound: Mapping[str, Any]) -> dict[str, Any]:
        """An earlier run's bindings, by id, less those of steps and lookups that have gone since."""
        steps = {step["_id"] for step in self._steps()}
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

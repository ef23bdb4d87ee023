"""What the parts of one flow share while it is planned: settings, scripts and notes."""

import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, Protocol

import msgspec

from celigo_nb.errors import DocumentError, Place, ScriptError, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.documents.settings import laid_over
from celigo_nb.flows.documents.store import Store, name_of, place_of, stable_id
from celigo_nb.flows.fields.survey import gaps_in, unknown_fields
from celigo_nb.flows.hook_points import HOOK_POINTS, SETTINGS_SCOPES
from celigo_nb.flows.plan.mocks import mock_records
from celigo_nb.flows.plan.model import Note, Plan, Script, ScriptCall, Step, stand_in_key
from celigo_nb.flows.plan.reads import reads_of
from celigo_nb.flows.plan.run_options import DEFAULT_RUN_OPTIONS, RunOptions, iso
from celigo_nb.flows.plan.suspects import Suspects
from celigo_nb.nesting import value_at

_MAX_PATHS = 8
"""That one finding names."""


class Inspector(Protocol):
    """Checks scripts, templates and regular expressions, which takes a JavaScript engine."""

    def inspect(self, name: str, source: str) -> Script: ...

    def suspects_in(self, source: str) -> Suspects | None: ...

    def problem_in(self, language: str, source: str) -> str | None: ...

    def helper_names(self) -> list[str]: ...


def inspected(script: model.Document, store: Store, inspector: Inspector) -> Script:
    """Refuses a script that could not load. The refusal names its file, if it lives in one."""
    file = store.script_files.get(script["_id"])
    if file and file.problem:
        raise ScriptError(f'Script "{name_of(script)}" cannot be read from {file.path}: {file.problem}.')
    try:
        return inspector.inspect(name_of(script), store.source_of(script))
    except ScriptError as error:
        if file:
            error.reason = error.reason.replace(", line ", f" in {file.path}, line ", 1)
        raise


class FlowScope:
    def __init__(
        self,
        flow: model.Flow,
        store: Store,
        inspector: Inspector,
        bound: Collection[str],
        run_options: RunOptions = DEFAULT_RUN_OPTIONS,
    ) -> None:
        self.flow, self.store = flow, store
        self.run_options = run_options
        self.given = bound
        """Ids of the steps that the run gives data or a responder."""
        self.bound = [each for each in bound if not (run_options.test and _mocked_in_tests(each, store))]
        """Those of them whose binding is used: a test run prefers mocks."""
        self.steps: list[Step] = []
        self.scripts: list[Script] = []
        self.notes: list[Note] = []
        self.used = [("flows", flow.id), ("integrations", flow.integration_id or "")]
        self.inspector = inspector
        self._script_numbers: dict[str, int] = {}
        self._integration = store.get("integrations", flow.integration_id) or {}
        if self._integration:
            model.typed(model.Integration, self._integration, place_of("integrations", self._integration))
        self.started = run_options.now or datetime.now(UTC)
        self._started = iso(self.started)
        self._job_id = secrets.token_hex(12)

    def note(self, code: str, branch: int | None = None, **details: str) -> None:
        """Notes a finding on the step being planned, once. `details` fill the gaps in its words."""
        if (note := Note(code=code, step=len(self.steps), details=details, branch=branch)) not in self.notes:
            self.notes.append(note)

    def note_at(self, code: str, place: Place, **details: str) -> None:
        """Notes a finding about one field, so that lint and the editor can point at it."""
        note = Note(code=code, step=len(self.steps), details={"place": str(place), **details}, at=(*place,))
        if note not in self.notes:
            self.notes.append(note)

    def not_simulated(self, feature: str, effect: str) -> None:
        self.note("not-simulated", feature=feature, effect=effect)

    def note_fields(self, document: model.Document, part: str) -> None:
        """Notes each feature of a document that is not simulated, and once for all its unknown fields."""
        for gap, paths in gaps_in(document, part).items():
            self.not_simulated(f"{gap.feature} ({_listed(paths)})", gap.effect)
        if unknown := unknown_fields(document, part):
            self.note("field-not-read", fields=_listed(unknown))

    def misplaced(self, hook: str, owner: str, home: str) -> None:
        """Notes something that is set on an `owner` where the platform drops it, and belongs at `home`."""
        self.note("hook-on-wrong-step", hook=hook, owner=owner, home=home)

    def plan(self, name: str) -> Plan:
        """The plan of the steps that have been added."""
        for step in self.steps:
            step.private_mock = step.answer == "mock" and not step.idle and step.id not in self.store.typed_in
        plan = Plan(
            flow=name,
            steps=self.steps,
            scripts=self.scripts,
            notes=self.notes,
            timezone=self.flow.timezone,
            used=list(dict.fromkeys(self.used)),
            test=self.run_options.test,
            now=iso(self.run_options.now) if self.run_options.now else None,
            only=None if self.run_options.only is None else list(self.run_options.only),
            settings=dict(self.run_options.settings),
            trial=self.run_options.trial,
        )
        plan.number_stages()
        for _, stage in plan.slots():
            stage.reads = list(reads_of(stage))
        return plan

    def resolve(self, family: str, document_id: str, place: Place) -> model.Document:
        document = self.store.referred_to(family, document_id, place)
        self.used.append((family, document_id))
        return document

    def settings(self, step: model.Step | None) -> dict[str, Any]:
        """Custom settings by scope. A router has no step, and so no connection either."""
        groupings = self._integration.get("flowGroupings") or []
        own = (each for each in groupings if each.get("_id") == self.flow.flow_grouping_id)
        scopes = {
            "integration": self._integration.get("settings"),
            "flowGrouping": next((each.get("settings") for each in own), None),
            "flow": self.flow.settings,
        }
        if step:
            connection = self.store.get("connections", step.connection_id) or {}
            holders = [each for each in (connection, *connection.values()) if isinstance(each, dict)]
            client_id = next((str(each["_iClientId"]) for each in holders if each.get("_iClientId")), None)
            scopes["connection"] = connection.get("settings")
            scopes["iClient"] = (self.store.get("iclients", client_id) or {}).get("settings")
            scopes[_kind(step)] = step.settings
        for scope, given in self.run_options.settings.items():
            if scope in scopes:
                scopes[scope] = laid_over(scopes[scope], given)
        return {scope: scopes[scope] for scope in SETTINGS_SCOPES if scopes.get(scope)}

    def job(self, step: model.Step) -> dict[str, Any]:
        parent = {"_id": self._job_id, "type": "flow", "startedAt": self._started}
        return {
            "_id": stable_id(self._job_id, step.id),
            "type": _kind(step),
            "startedAt": self._started,
            "parentJob": parent,
        }

    def variables(self, step: model.Step | None) -> dict[str, Any]:
        """What a step's templates see besides the record."""
        variables: dict[str, Any] = {"settings": self.settings(step), "testMode": self.run_options.test}
        if step:
            document = self.store.get(f"{_kind(step)}s", step.id) or {}
            variables["job"] = self.job(step)
            variables["connection"] = self.store.get("connections", step.connection_id) or {}
            variables[_kind(step)] = _as_templates_see(document)
            for scope in variables["settings"].keys() & self.run_options.settings.keys() & variables.keys():
                variables[scope] = variables[scope] | {"settings": variables["settings"][scope]}
        return variables

    def has_stand_in(self, step: model.Step, hook: str) -> bool:
        """Whether the run binds a Python function in place of this hook."""
        return stand_in_key(f"{step.id}.{hook}") in self.given

    def call(self, point: str, ref: model.ScriptRef, step: model.Step | None, place: Place) -> ScriptCall:
        """Wires a script's function to a hook point."""
        if not ref.script_id and "configuration" not in HOOK_POINTS[point].shared_options:
            raise DocumentError(f"A stack's function goes under hooks. For {point}, use a script.", place)
        family = "scripts" if ref.script_id else "stacks"
        number = self._script_number(family, ref.script_id or ref.stack_id or "", place)
        script, function = self.scripts[number], ref.function or ""
        if function not in script.functions:
            self._note_missing(point, function, script, place)
        elif script.functions[function] in script.async_functions:
            self.note_at("async-hook", place, hook=point, function=function, script=script.name)
        values = {
            "settings": self.settings(step),
            "configuration": {} if ref.configuration is None else ref.configuration,
            "testMode": self.run_options.test,
            "sandbox": bool(self._integration.get("sandbox")),
            "_flowId": self.flow.id,
            "_integrationId": self.flow.integration_id,
            "_parentIntegrationId": self._integration.get("_parentId"),
        }
        if step:
            values |= {"job": self.job(step), "_connectionId": step.connection_id, f"_{_kind(step)}Id": step.id}
        names = HOOK_POINTS[point].shared_options
        options = {name: values[name] for name in names if values.get(name) is not None}
        if script.is_stack:
            options["bearerToken"] = f"made-up-{stable_id(self.flow.id, script.name)}"
        unset = [name for name in names if name not in options]
        return ScriptCall(script=number, function=function, options=options, unset=unset, place=str(place))

    def _note_missing(self, point: str, function: str, script: Script, place: Place) -> None:
        """The platform saves such a flow, and looks for the function only when a record reaches it."""
        advice = suggest(function, script.functions) if script.functions else "It has no functions."
        if script.is_stack:
            fix = f"Set `module.hooks.{function}` in `%%celigo_script {script.name} --stack`."
        else:
            fix = "Define the function, or wire another."
        if script.is_stack and not script.source:
            # A stack's code lives on its own server, so the function may well exist.
            raise ScriptError(f'The code of the stack "{script.name}" is not in the workspace. {fix}', place)
        wiring = {"hook": point, "function": function, "script": script.name}
        self.note_at("function-missing", place, **wiring, advice=f"{advice} {fix}")

    def _script_number(self, family: str, script_id: str, place: Place) -> int:
        if script_id not in self._script_numbers:
            document = self.resolve(family, script_id, place)
            content = model.typed(model.Script, document, place_of(family, document)).content
            source = self.store.source_of(document) if content else ""
            script = inspected(document, self.store, self.inspector)
            if family == "stacks":
                hooks = {name: f"module.hooks.{name}" for name in script.stack_hooks}
                script = msgspec.structs.replace(script, functions=hooks, is_stack=True)
            self._script_numbers[script_id] = len(self.scripts)
            self.scripts.append(msgspec.structs.replace(script, name=name_of(document), source=source))
        return self._script_numbers[script_id]


def _mocked_in_tests(step_id: str, store: Store) -> bool:
    """A test run sends nothing, and reads live only where no mock is saved."""
    if export := store.get("exports", step_id):
        return mock_records(export.get("mockOutput"), place_of("exports", export).at("mockOutput")) is not None
    return store.get("imports", step_id) is not None


def _as_templates_see(step: model.Document) -> model.Document:
    """A step without its mocks. If it pages, it is at its first page, which is the one request that is rendered."""
    seen = {key: value for key, value in step.items() if not key.startswith("mock")}
    if isinstance(paging := value_at(step, "http", "paging"), dict):
        given = {key: value for key, value in paging.items() if value is not None}
        seen["http"] = step["http"] | {"paging": {"page": 0, "skip": 0, "token": ""} | given}
    return seen


def _listed(paths: list[str]) -> str:
    shown = ", ".join(f"`{path}`" for path in paths[:_MAX_PATHS])
    return f"{shown} and {len(paths) - _MAX_PATHS} more" if len(paths) > _MAX_PATHS else shown


def _kind(step: model.Step) -> str:
    return "import" if isinstance(step, model.Import) else "export"

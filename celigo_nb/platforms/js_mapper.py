"""Integray's JS Mapper: a statement with its settings, and the checkpoint that its runs move."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from celigo_nb.data.encode import Encoder
from celigo_nb.display.blocks import clipped_json
from celigo_nb.errors import CeligoError, DocumentError, suggest
from celigo_nb.platforms.hosts import Host
from celigo_nb.platforms.step import ScriptStep, checked_choice
from celigo_nb.platforms.trace_builder import TraceBuilder
from celigo_nb.workspace.run import Run
from celigo_nb.workspace.state import WorkspaceState
from celigo_nb.workspace.workspace import Workspace

_TYPES = {name: name for name in ("integer", "double", "string", "boolean", "datetime", "json")} | {
    "int": "integer",
    "bigint": "integer",
    "number": "double",
    "decimal": "double",
    "float": "double",
    "bool": "boolean",
    "date": "datetime",
    "base64": "string",
    "object": "json",
}
_MAX_SCHEMA_DEPTH = 20


class JsMapper(ScriptStep):
    """Runs a statement as Integray's JS Mapper does.

    Args:
        statement: the body of a JavaScript function that returns an array of objects.
        mode: "row_by_row" calls it for each row, and "bulk" once with all.
        schema: the type of each output column, such as `{"ID": "integer"}`.
        checkpoint: the column whose last value is the next run's `DataCheckpoint`.
        name: the step's name. Mappers of one name go on from each other's runs.
        time_limit, memory_limit: as for `Workspace`. By default, those of `workspace` or of `current()`.
        workspace: one to keep its checkpoint and `last_run` in, as `%%js_mapper` does.

    Example:
        JsMapper("return inputData.map(order => ({ID: order.id}))", schema={"ID": "integer"}).run(orders)
    """

    def __init__(
        self,
        statement: str,
        *,
        mode: str = "row_by_row",
        schema: Mapping[str, Any] | None = None,
        checkpoint: str | None = None,
        name: str | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        workspace: Workspace | None = None,
    ) -> None:
        super().__init__(name or "JS Mapper", time_limit, memory_limit, workspace)
        self._statement = self._checked_script(statement)
        self._mode = checked_choice("mode", mode, ("row_by_row", "bulk"))
        self._schema = None if schema is None else _checked_schema(schema)
        if checkpoint is not None and self._schema and checkpoint not in self._schema:
            raise CeligoError(f'The schema has no column "{checkpoint}". {suggest(str(checkpoint), self._schema)}')
        self._column = checkpoint
        self._own_history: dict[str, Any] | None = None if name else {}

    @property
    def _history(self) -> dict[str, Any]:
        """How many runs there have been, and the checkpoint of each column as JSON."""
        if self._own_history is not None:
            return self._own_history
        state = self._defaults
        histories = state.mapper_histories if self._workspace else _histories_without_workspace(state, state.resets)
        return histories.setdefault(self._name, {})

    @property
    def checkpoint(self) -> Any:
        """What the next run gets as `DataCheckpoint`, as in `JsMapper("", checkpoint="id", name="new").checkpoint`."""
        return json.loads(self._history.get(f"column {self._column}", "null"))

    def reset(self) -> None:
        """Forgets the checkpoint, and counts `TaskRunID` from 1 again, as in `JsMapper("", name="new").reset()`."""
        self._history.clear()

    def run(
        self, data: Any = None, *more: Any, key: str | None = None, token: Any = None, local_variable: Any = None
    ) -> Run:
        """Runs the statement, and gives what became of each row.

        Args:
            data: a DataFrame, records or a file's path, which the statement has as `inputData`.
            more: further inputs, which it has as `inputData2` and so on.
            key: the field to know rows by.
            token: the endpoint's token: "primary", or a secondary's (id, name).
            local_variable: what the statement has as `localVariable`: text, or any other JSON value.

        Example:
            JsMapper("return [{customers: inputData2.length}]", mode="bulk").run(orders, samples.customers())
        """
        (token_id, token_name), limits = _token(token), self._limits()
        local = json.loads(Encoder().encode(local_variable, "local_variable"))
        inputs = {"inputData": data} | {f"inputData{number}": each for number, each in enumerate(more, 2)}
        builder = TraceBuilder(self._name, f"JS Mapper, {self._mode.replace('_', ' ')}", inputs, key)
        self._history["runs"] = self._history.get("runs", 0) + 1
        variables = {name: None for name, each in list(inputs.items())[1:] if each is None} | {
            "DataCheckpoint": self.checkpoint,
            "TaskRunID": self._history["runs"],
            "EndpointTokenID": token_id,
            "EndpointTokenName": token_name,
            "localVariable": local,
        }
        setup = {"code": self._statement, "bulk": self._mode == "bulk", "hasInput": data is not None}
        setup |= {"schema": self._schema, "keyField": builder.plan.key_field, "variables": variables}
        self._execute(Host("js-mapper", setup, limits, self._defaults.pool), builder)
        builder.drop_rest(
            unwritten="mapper-no-row",
            unread="mapper-unreached",
            advice="Return the objects of inputData, keep an id field, or name one with key=.",
        )
        run = self._finish(builder, "failed" if builder.threw else "completed")
        if self._column is not None:
            self._move_checkpoint(self._column, run, builder)
        return run

    def _move_checkpoint(self, column: str, run: Run, builder: TraceBuilder) -> None:
        output, before = run.output(), self.checkpoint
        if run.status == "completed" and output:
            if column in output[-1]:
                self._history[f"column {column}"] = json.dumps(output[-1][column])
            else:
                advice = suggest(column, output[-1])
                builder.plan.note_once(len(builder.inputs), "checkpoint-column-missing", column=column, advice=advice)
        if not output.from_private_mock:
            was, now = (clipped_json(each, 60, column) for each in (before, self.checkpoint))
            moved = "stays so" if before == self.checkpoint else f"is now {now}"
            builder.stage.remarks.append(f"DataCheckpoint was {was}, and {moved}.")

    def __repr__(self) -> str:
        return f"<JsMapper {self._name!r}, {self._mode}>"


@lru_cache(maxsize=1)
def _histories_without_workspace(notebook: WorkspaceState, resets: int) -> dict[str, dict[str, Any]]:
    """Of the named mappers that were given no workspace. Cached by the notebook's resets, which so forget them too."""
    return {}


def _token(token: Any) -> tuple[int | None, str | None]:
    match token:
        case None:
            return None, None
        case str() if token.lower() == "primary":
            return 0, "Primary"
        case (int() as number, str() as name):
            return number, name
    # What was given is not repeated, as it may be the secret itself.
    raise CeligoError('token is "primary", or a secondary token\'s id and name, such as (7, "Partner").')


def _checked_schema(schema: Any) -> Any:
    """The schema under the names of types that schema.ts checks rows against."""
    if not isinstance(schema, Mapping) or not schema:
        raise DocumentError(f'A schema gives each column a type, as in {{"ID": "integer"}}, not {schema!r:.80}.')
    return _checked_type(schema, ())


def _checked_type(given: Any, path: tuple[str, ...]) -> Any:
    place = f'The schema, at "{".".join(path)}"'
    if len(path) > _MAX_SCHEMA_DEPTH:
        raise DocumentError(f"{place}: it is nested more than {_MAX_SCHEMA_DEPTH} deep.")
    if isinstance(given, Mapping):
        return {str(column): _checked_type(member, (*path, str(column))) for column, member in given.items()}
    if isinstance(given, list) and len(given) == 1:
        return [_checked_type(given[0], (*path, "0"))]
    if isinstance(given, str) and given.lower() in _TYPES:
        return _TYPES[given.lower()]
    raise DocumentError(f"{place}: there is no type {given!r:.40}. {suggest(str(given), _TYPES)}")

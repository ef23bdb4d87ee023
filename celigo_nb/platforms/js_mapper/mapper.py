"""`JsMapper`: a statement with its settings, and the checkpoint that its runs move."""

import json
from collections.abc import Mapping
from typing import Any

from celigo_nb.display.blocks import clipped_json
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.platforms.account import Wording
from celigo_nb.platforms.job import Job, OwnLimits
from celigo_nb.platforms.js_mapper.schema import read_schema
from celigo_nb.platforms.settings import chosen, script_text
from celigo_nb.platforms.v8_host import V8Host
from celigo_nb.workspace.run import Run
from celigo_nb.workspace.workspace import current, workspace_state

_WORDING = Wording(
    unwritten="mapper-no-row",
    unread="mapper-unreached",
    untied="Return the objects of inputData, keep an id field, or name one with key=.",
)


class JsMapper:
    """Integray's JS Mapper. `statement` is the body of a function that returns an array of objects.

    `mode` is "row_by_row" or "bulk". `schema` gives each output column a type. `checkpoint` names the column whose
    last value is the next run's `DataCheckpoint`. Mappers with the same `name` go on from each other's runs.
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
    ) -> None:
        self._name = name or "JS Mapper"
        self._statement = script_text(self._name, statement)
        self._mode = chosen("mode", mode, ("row_by_row", "bulk"))
        self._schema = None if schema is None else read_schema(schema)
        if checkpoint is not None and self._schema and checkpoint not in self._schema:
            raise CeligoError(f'The schema has no column "{checkpoint}". {suggest(str(checkpoint), self._schema)}')
        self._column = checkpoint
        self._limits = OwnLimits(time_limit, memory_limit)
        self._own_history: dict[str, Any] | None = None if name else {}

    @property
    def _history(self) -> dict[str, Any]:
        return (
            workspace_state(current()).mapper_histories.setdefault(self._name, {})
            if self._own_history is None
            else self._own_history
        )

    @property
    def checkpoint(self) -> Any:
        """What the next run gets as `DataCheckpoint`."""
        return json.loads(self._history.get(f"column {self._column}", "null"))

    def reset(self) -> None:
        """Forgets the checkpoint, and counts `TaskRunID` from 1 again."""
        self._history.clear()

    def run(self, data: Any = None, *more: Any, key: str | None = None, token: Any = None) -> Run:
        """Runs the statement with `data` as `inputData`, and `more` as `inputData2` and so on.

        `key` names the field to know rows by. `token` is the endpoint's: "primary", or a secondary's (id, name).
        """
        token_id, token_name = _token(token)
        inputs = {"inputData": data} | {f"inputData{number}": each for number, each in enumerate(more, 2)}
        limits, job = self._limits.now(), Job(self._name, f"JS Mapper, {self._mode.replace('_', ' ')}", inputs, key)
        self._history["runs"] = self._history.get("runs", 0) + 1
        variables = {name: None for name, each in list(inputs.items())[1:] if each is None} | {
            "DataCheckpoint": self.checkpoint,
            "TaskRunID": self._history["runs"],
            "EndpointTokenID": token_id,
            "EndpointTokenName": token_name,
        }
        setup = {"code": self._statement, "bulk": self._mode == "bulk", "hasInput": data is not None}
        setup |= {"schema": self._schema, "keyField": job.plan.key_field, "variables": variables}
        host = V8Host(workspace_state(current()).pool, "js-mapper", setup)
        run = job.run(self._statement, host, limits, _WORDING, lambda done: "failed" if done.threw else "completed")
        if self._column is not None:
            self._move_checkpoint(self._column, run, job)
        return run

    def _move_checkpoint(self, column: str, run: Run, job: Job) -> None:
        output, before = run.output(), self.checkpoint
        if run.status == "completed" and output:
            if column in output[-1]:
                self._history[f"column {column}"] = json.dumps(output[-1][column])
            else:
                advice = suggest(column, output[-1])
                job.plan.note_once(len(job.inputs), "checkpoint-column-missing", column=column, advice=advice)
        if not output.from_private_mock:
            was, now = (clipped_json(each, 60, column) for each in (before, self.checkpoint))
            moved = "stays so" if before == self.checkpoint else f"is now {now}"
            job.stage.remarks.append(f"DataCheckpoint was {was}, and {moved}.")

    def __repr__(self) -> str:
        return f"<JsMapper {self._name!r}, {self._mode}>"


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

"""Reads a capture: a folder that holds what the platform's test run gave for each step."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from celigo_nb.data.json_files import read_json
from celigo_nb.errors import DataError, suggest
from celigo_nb.flows.downloads.reading import PathLike, as_path
from celigo_nb.flows.plan.model import Plan, Step

Outcome = Literal["passed", "ignored", "failed", "absent"]

_WRAPPER_FIELDS = {"record", "rows", "errors", "traceKey", "isIgnored"}
_WHAT_TO_SAVE = "Save what `celigo flows test-run-step-results` prints for each step, as STEP.json."


class Item(NamedTuple):
    """A record on one side of a stage."""

    outcome: Outcome
    record: Any = None
    key: str | None = None


class CapturedStage(NamedTuple):
    name: str
    input: list[Any] | None
    output: list[Any] | None
    has_errors: bool


class StepFile(NamedTuple):
    name: str
    step: Step | None
    """None for a file that holds no step's results, such as the test run's own summary."""
    stages: list[CapturedStage]


def is_wrapper(value: Any) -> bool:
    if not isinstance(value, dict) or not value:
        return False
    return value.keys() <= _WRAPPER_FIELDS or {"record", "traceKey"} <= value.keys()


def items_in(values: list[Any] | None) -> list[Item]:
    return [_unwrapped(value) if is_wrapper(value) else Item("passed", value) for value in values or []]


def _unwrapped(wrapper: dict[str, Any]) -> Item:
    record = wrapper.get("rows") if wrapper.get("record") is None else wrapper["record"]
    key = None if wrapper.get("traceKey") in (None, "") else str(wrapper["traceKey"])
    if wrapper.get("errors"):
        return Item("failed", record, key)
    if wrapper.get("isIgnored"):
        return Item("ignored", record, key)
    return Item("absent" if record is None else "passed", record, key)


def read_capture(location: PathLike, plan: Plan) -> list[StepFile]:
    """In the order of the flow's steps."""
    folder = as_path(location)
    try:
        paths = [folder] if folder.is_file() else sorted(folder.iterdir())
    except OSError as error:
        raise DataError(f"The capture {folder} cannot be read: {error.strerror}.") from None
    paths = [path for path in paths if path.suffix.lower() == ".json" and not path.name.startswith(".")]
    if not paths:
        raise DataError(f"The capture {folder} has no .json file. {_WHAT_TO_SAVE}")
    order = {step.name: number for number, step in enumerate(plan.steps)}
    files = [_step_file(path, plan) for path in paths]
    return sorted(files, key=lambda file: order[file.step.name] if file.step else len(order))


def _step_file(path: Path, plan: Plan) -> StepFile:
    content = read_json(path, str(path))
    has_stages = isinstance(content, dict) and "stages" in content
    named = [step for step in plan.steps if step.name == path.stem]
    step = next(iter(named or [step for step in plan.steps if step.id == path.stem]), None)
    if step is None and has_stages:
        advice = suggest(path.stem, (each.name for each in plan.steps))
        raise DataError(f'{path} is named for no step of "{plan.flow}". Use the step\'s id or name. {advice}')
    if step is None:
        return StepFile(path.name, None, [])
    if not has_stages or not isinstance(content["stages"], list | None):
        raise DataError(f"{path} has no list of stages. {_WHAT_TO_SAVE}")
    return StepFile(path.name, step, list(_stages(content["stages"] or [], path)))


def _stages(entries: list[Any], path: Path) -> Iterator[CapturedStage]:
    for number, entry in enumerate(entries):
        if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
            raise DataError(f"{path}, at stages[{number}]: a stage is an object with a name, an input and an output.")
        given, made = (_listed(entry.get(side)) for side in ("input", "output"))
        yield CapturedStage(entry["name"], given, made, bool(entry.get("errors")))


def _listed(value: Any) -> list[Any] | None:
    return value if value is None or isinstance(value, list) else [value]

"""Gives each stage of a capture its input, and compares the outputs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from celigo_nb.collector import collector_paused
from celigo_nb.data.hook_options import looks_like_options
from celigo_nb.display.verification import DifferenceRow, StageRow, Verification
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.model import Document, same_json
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.downloads.reading import PathLike
from celigo_nb.flows.hook_points import HOOK_POINTS, HookPoint
from celigo_nb.flows.plan import model
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.model import Plan, Stage, Step
from celigo_nb.flows.plan.run_options import RunOptions
from celigo_nb.trace.calls import ApiCalls
from celigo_nb.trace.probes import PlanRunner
from celigo_nb.trace.trace import Trace
from celigo_nb.workspace.running import script_api
from celigo_nb.workspace.state import WorkspaceState
from celigo_nb.workspace.verifying.capture import CapturedStage, Item, StepFile, is_wrapper, items_in, read_capture
from celigo_nb.workspace.verifying.counterparts import COMPARED, NOT_COMPARED, obstacle, role_of
from celigo_nb.workspace.verifying.differences import Difference, in_failures, in_pages, in_results, in_values
from celigo_nb.workspace.verifying.rerun import NotComparableError, passed_records, rerun, results_by_row, with_call

_TEST_RUN = RunOptions(test=True)
_BESIDE_THE_RECORDS = ("preMapData", "postMapData", "responseData")
"""Options that a hook always gets, and that a log may lack."""


@collector_paused()
def verify(state: WorkspaceState, flow: Document, capture: PathLike) -> Verification:
    flow, store = resolved(flow, state.store)
    plan = build_plan(flow, store, state.pool, (), _TEST_RUN)
    files = read_capture(capture, plan)
    run_plan = script_api(state, {}, flow, _TEST_RUN, LiveStore(store)).prober(ApiCalls())
    stages: list[StageRow] = []
    differences: list[DifferenceRow] = []
    for file in files:
        if file.step is None:
            stages.append(StageRow(file.name, "", "not compared", 0, "The file holds no step's results."))
            continue
        checker = _StepChecker(run_plan, plan, store, file.step, file.stages)
        for captured in file.stages:
            row, found = checker.check(captured)
            stages.append(row)
            differences += (DifferenceRow(row.step, row.stage, *each) for each in found)
    stages += _not_captured(plan, files)
    own_text = msgspec.json.encode([plan.scripts, [stage for _, stage in plan.slots() if role_of(stage)]]).decode()
    return Verification(plan.flow, stages, differences, own_text)


def _not_captured(plan: Plan, files: list[StepFile]) -> Iterator[StageRow]:
    roles = COMPARED | {name: role for name, (role, _) in NOT_COMPARED.items()}
    for step in plan.steps:
        own = [file for file in files if file.step is step]
        if not own:
            yield StageRow(step.name, "", "not compared", 0, "The capture has no file for this step.")
            continue
        captured = {roles.get(stage.name) for file in own for stage in file.stages}
        for stage in step.stages:
            if (role := role_of(stage)) and role not in captured:
                yield StageRow(step.name, role, "not compared", 0, "The capture does not have this stage.")


def _live(items: list[Item]) -> list[Any]:
    return [item.record for item in items if item.outcome == "passed"]


@dataclass
class _StepChecker:
    run_plan: PlanRunner
    plan: Plan
    store: Store
    step: Step
    captured: list[CapturedStage]

    def check(self, captured: CapturedStage) -> tuple[StageRow, list[Difference]]:
        names = self.step.name, captured.name
        try:
            count, found = self._compare(captured)
        except NotComparableError as reason:
            return StageRow(*names, "not compared", 0, str(reason)), []
        return StageRow(*names, "differed" if found else "agreed", count, None), found

    def _stage(self, role: str) -> Stage | None:
        return next((stage for stage in self.step.stages if role_of(stage) == role), None)

    def _compare(self, captured: CapturedStage) -> tuple[int, list[Difference]]:
        """How many records the stage was given, and how their results differ."""
        if captured.name not in COMPARED:
            raise NotComparableError(NOT_COMPARED.get(captured.name, ("", "No stage here goes by that name."))[1])
        if not (records := _live(items_in(captured.input))):
            raise NotComparableError("The capture has no input for it.")
        if captured.output is None and not captured.has_errors:
            raise NotComparableError("The capture has no output for it.")
        stage = self._stage(COMPARED[captured.name])
        if stage and (reason := obstacle(self.step, stage, self.store)):
            raise NotComparableError(reason)
        point = HOOK_POINTS.get(stage.name) if stage and model.script_of(stage) else None
        if stage and point and _is_options(point, (captured.input or [])[0]):
            return self._compare_call(captured, stage, point)
        if not all(isinstance(each, dict | list) for each in [*records, *_live(items_in(captured.output))]):
            raise NotComparableError("It holds values that are no records.")
        if stage is None:
            # Here the records would pass untouched, so anything else is a difference.
            if found := list(in_results(captured, [Item("passed", record) for record in records])):
                return len(records), found
            raise NotComparableError("The step has no such stage here, and on the platform it changed nothing.")
        trace = rerun(self.run_plan, self.plan, self.step, self._as_in_test_run(stage, records), records)
        return len(records), self._in_records(captured, stage, trace, len(records))

    def _in_records(self, captured: CapturedStage, stage: Stage, trace: Trace, count: int) -> list[Difference]:
        if isinstance(stage, model.PostSubmit):
            # A response says itself whether it failed, whatever its wrapper repeats.
            captured = captured._replace(output=[{"record": item.record} for item in items_in(captured.output)])
        if not isinstance(stage, model.PreSavePage):
            return list(in_results(captured, results_by_row(trace, count)))
        found = list(in_pages(items_in(captured.output), passed_records(trace)))
        # The errors of earlier stages pass through this hook, and cannot be told from its own.
        return found if self._failed_before(captured) else [*found, *in_failures(captured, trace.total("failed"))]

    def _failed_before(self, captured: CapturedStage) -> bool:
        earlier = self.captured[: self.captured.index(captured)]
        items = items_in([*(captured.input or []), *(value for each in earlier for value in each.output or [])])
        return any(each.has_errors for each in earlier) or any(item.outcome == "failed" for item in items)

    def _as_in_test_run(self, stage: Stage, records: list[Any]) -> Stage:
        """A test run shows a hook's records without its other options, which are taken from the capture or withheld."""
        if not (call := model.script_of(stage)):
            return stage
        withheld = [name for name in call.unset if name.endswith("ExportDateTime") and self.step.delta]
        withheld += ["files"] * bool(isinstance(stage, model.PreSavePage) and self.step.file and self.step.file.type)
        known: dict[str, Any] = {}
        if isinstance(stage, model.PostMap) and (unmapped := self._before_mapping(records)):
            known = {"preMapData": unmapped}
        if isinstance(stage, model.PostSubmit):
            if not all("statusCode" in record for record in records):
                raise NotComparableError("Its input in the capture is not the destination's responses.")
            known = {"responseData": records}
        if not isinstance(stage, model.PostMap | model.PostSubmit | model.PostResponseMap):
            return with_call(stage, withheld=withheld)
        point = HOOK_POINTS[stage.name]
        from_stage = [] if point.subject in known else [point.subject]
        withheld = [name for name in point.own_options if name not in (*known, *from_stage)]
        return with_call(stage, options=call.options | known, from_stage=from_stage, withheld=withheld)

    def _before_mapping(self, mapped: list[Any]) -> list[Any] | None:
        """The records that these were mapped from, if the capture leaves no doubt."""
        mapping = next((each for each in self.captured if each.name == "mapping"), None)
        if mapping is None:
            return None if self._stage("mapping") else mapped
        given, made = items_in(mapping.input), items_in(mapping.output)
        if [item.key for item in given] != [item.key for item in made] or not same_json(_live(made), mapped):
            return None
        return [before.record for before, after in zip(given, made, strict=True) if after.outcome == "passed"]

    def _compare_call(self, captured: CapturedStage, stage: Stage, point: HookPoint) -> tuple[int, list[Difference]]:
        """A real run's log has the hook's options, and then either records or just what the function returned."""
        options, *others = captured.input or []
        records = options[point.subject] if point.called_for == "page" else [options[point.subject]]
        if others or not records or not all(isinstance(each, dict | list) for each in records):
            raise NotComparableError("Its input is not the options of one call, on records.")
        from_stage = ["data"] if isinstance(stage, model.PreSavePage) else []
        withheld = [name for name in point.own_options if name not in options and name in _BESIDE_THE_RECORDS]
        exact = with_call(stage, options=options, unset=[], from_stage=from_stage, withheld=withheld)
        trace = rerun(self.run_plan, self.plan, self.step, exact, records)
        output = captured.output or []
        if all(is_wrapper(each) for each in output) and (not output or any(item.record for item in items_in(output))):
            wrapped = captured._replace(input=[{"record": record} for record in records])
            return len(records), self._in_records(wrapped, stage, trace, len(records))
        try:
            returned = json.loads(next(trace.details("calls")).get("returned", "undefined"))
        except ValueError:
            returned = None
        is_listed = len(output) == 1 and (isinstance(output[0], list) or not isinstance(returned, list))
        return len(records), list(in_values(None, output[0] if is_listed else output, returned))


def _is_options(point: HookPoint, value: Any) -> bool:
    """Whether a stage's first input is a hook's options. A wrapper, too, has a `record`."""
    return not is_wrapper(value) and looks_like_options(point, value)

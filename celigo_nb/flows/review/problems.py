"""What lint reports, and the words of the items that only it looks for."""

from typing import Literal, NamedTuple

from celigo_nb.errors import DocumentError, NotSimulatedError, Place, reported

Level = Literal["refusal", "finding", "reminder"]


class Problem(NamedTuple):
    level: Level
    code: str
    place: str
    message: str
    fix: str
    at: Place | None = None
    """The field that `place` names, for `FlowCell.line_at`."""


CHECKS: dict[str, tuple[Level, str, str]] = {
    "connection-missing": ("finding", "The connection {id} is not in the workspace.", "Load it, or correct the id."),
    "next-flow-missing": ("finding", "The next {what} cannot start. {reason}", "Load it, or correct the id."),
    "next-export-incomplete": (
        "finding",
        "The platform takes each item of _runNextExportIds as a flow and one of its sources.",
        'Write { "_flowId": ..., "_exportId": ... }.',
    ),
    "delta-leader-missing": (
        "finding",
        "The delta checkpoint cannot stay behind the {what}. {reason}",
        "Load it, or correct the id.",
    ),
    "response-mapping-unread": (
        "finding",
        "The response mapping writes {fields}, which no later step reads, so it is discarded when the run ends.",
        "Add a step that writes it somewhere, or remove the mapping.",
    ),
    "catch-all-not-last": (
        "finding",
        "This branch has no filter and takes every record, so the branches after it get none.",
        "Move it last, or give it a filter.",
    ),
    "branch-impossible": ("finding", "{fact}", "Correct the condition, or remove the branch."),
    "branch-unreachable": ("finding", "{fact}", "Move it up, or narrow the other branches."),
    "routing-boundary-gap": ("finding", "{fact}", "Give that value to one side, with >= or <=."),
    "routing-gap": ("reminder", "{fact}", "To keep such records, end with a branch that has no filter."),
    "routing-overlap": ("reminder", "{fact}", "If that is not meant, narrow one of them."),
    "routing-undecided": ("reminder", "{fact}", "Try the router on your own records."),
    "filter-passes-nothing": ("finding", "No record can pass this filter.", "Look for an and that should be an or."),
    "filter-passes-everything": (
        "finding",
        "This filter ignores no record, whatever it holds.",
        "Look for an or that should be an and, or remove the filter.",
    ),
    "router-unreached": (
        "finding",
        "No nextRouterId leads here from the first router, so no record reaches it.",
        "Point a branch at it, or remove it.",
    ),
    "window-without-delta": (
        "finding",
        "The request uses lastExportDateTime, which renders empty unless the export's type is delta.",
        'Set "type": "delta".',
    ),
    "undefined-name": ("finding", '"{name}" is not defined, so this line throws a ReferenceError.', "{advice}"),
    "console-method-missing": ("finding", "There is no console.{method}.", "{advice}"),
    "console-method-unconfirmed": (
        "reminder",
        "console.{method} works here, but the platform is not known to have it, and a call may throw there.",
        "Before the script goes to the platform, remove it or use console.log.",
    ),
    "async-function": (
        "reminder",
        "{function} is async, so it returns a Promise. Hooks cannot be async, and nothing waits for a Promise.",
        "Remove async and await. Calls of integrator-api give their results at once.",
    ),
    "script-not-checked": ("reminder", "It is nested too deeply to check its names.", "Split its longest expression."),
    "no-connection": ("reminder", "The step has no connection.", "Give it a _connectionId before it is installed."),
    "no-integration": (
        "reminder",
        'The flow has no _integrationId, so it would land in "Standalone flows". An instance does not inherit one.',
        "Set _integrationId.",
    ),
    "standalone-script-call": (
        "reminder",
        'The script "{script}" runs an export or an import, which the platform may refuse in a standalone flow.',
        "Put the flow in an integration.",
    ),
    "integration-missing": (
        "reminder",
        "The integration {id} is not in the workspace.",
        "Check that the account has it.",
    ),
    "created-enabled": (
        "reminder",
        "A new flow that is enabled and has a schedule starts to run at once.",
        "Set disabled: true, and enable it after a test run.",
    ),
    "schedule-shifted": (
        "reminder",
        'The platform stores this as "{stored}", five minutes later.',
        "Go by the stored times.",
    ),
    "schedule-seconds": ("reminder", "A schedule's first field is always ?.", "Write ? there."),
    "schedule-weekdays": ("reminder", "Weekdays 2-6 are Tuesday to Saturday.", "For Monday to Friday, write 1-5."),
    "schedule-without-timezone": (
        "reminder",
        "With no timezone, schedules are read in the account owner's zone, or else in UTC.",
        "Set timezone, and keep the local hours.",
    ),
    "schedule-overridden": (
        "reminder",
        "This source runs on its own schedule, and the flow's does not move it.",
        "Change its times here.",
    ),
    "catch-all-gets-copies": (
        "reminder",
        "Under all_matching_branches, a branch with no filter also gets a copy of what the others take.",
        "Give it a filter, if it is meant for the rest only.",
    ),
    "next-flow-dropped": (
        "reminder",
        "When it was loaded, this flow also started {id}.",
        "Keep the earlier ids when you add one.",
    ),
    "shared-step-edited": (
        "reminder",
        "This step has changed since loading, and is also used by {flows}.",
        "Check that the change suits them too.",
    ),
    "parallel-sources": (
        "reminder",
        "The platform runs these sources side by side. Here they run in turn.",
        "Do not rely on their order.",
    ),
    "integration-app": (
        "reminder",
        "An Integration App locks its steps, connections and hooks, and keeps its own values on a save.",
        "Check on the platform that an edit is kept.",
    ),
}


def item(code: str, place: Place, **details: str) -> Problem:
    level, message, fix = CHECKS[code]
    fix = details["advice"] if fix == "{advice}" else fix
    return Problem(level, code, str(place), message.format(**details), fix, place)


def refusal(error: DocumentError, otherwise: Place) -> Problem:
    code = error.code or ("not-simulated" if isinstance(error, NotSimulatedError) else "")
    place = error.place or otherwise
    return Problem("refusal", code, str(place), reported(error), "", place)

"""Why a record was ignored or dropped: each code that a verdict can have as its `reason`, and its words."""

from collections.abc import Mapping
from typing import Any, Literal

WORDS = {
    "filter-rules": "the filter rules did not match",
    "filter-script": "{0} did not return true",
    "step-filter-rules": "the filter rules did not match; only this step is skipped",
    "step-filter-script": "{0} did not return true; only this step is skipped",
    "not-chosen": "only= does not name it",
    "removed": "removed by preSavePage",
    "removed-unidentified": "removed by preSavePage; which record is unknown",
    "page-as-array": "preSavePage returned an array, so the platform dropped the page",
    "page-without-data": "preSavePage returned no data, so the platform dropped the page",
    "page-without-data-unidentified": (
        "preSavePage returned no data, so the platform dropped the page; which record is unknown"
    ),
    "unfollowed": "preSavePage returned new objects without this trace key, so its way from here is unknown",
    "error-left-out": "failed ({0}), and preSavePage left the error out of its result",
    "paging-ended": "read, but preSavePage had ended paging",
    "no-branch-matched": "no branch matched",
    "no-branch-returned": "{0} returned no branch",
    "branch-without-steps": 'branch "{0}" has no steps',
    "hook-skipped": "{0} returned {1}",
    "bare-record": "{0} returned the record itself instead of {{ data: record }}",
    "ignore-existing": "ignoreExisting: it exists",
    "ignore-missing": "ignoreMissing: it does not exist",
    "response-ignored": "the response says so",
    "post-submit-ignored": "postSubmit set ignored",
    "error-cleared": "postSubmit cleared its error",
    "run-canceled": "in flight when the run was canceled",
    "run-canceled-after-sending": "in flight when the run was canceled, and already sent",
    "run-failed": "in flight when the run failed",
    "run-failed-after-sending": "in flight when the run failed, and already sent",
    "sent-in-lost-work": "already sent when the engine was lost; its record is listed as in flight too",
    # JS Mapper and Script Snap
    "untied-output": "an output that is tied to no record may have come from it",
    "mapper-no-row": "the statement returned no row for it",
    "mapper-unreached": "never reached, because the step had failed",
    "snap-unwritten": "the script read it, and wrote it to neither view",
    "snap-unread": "never read, because execute() had ended",
    "snap-disabled": "the Snap is disabled",
    "snap-execute-only": "an Execute only Snap does not run in a validation",
}

Reason = Literal[*WORDS]  # type: ignore[valid-type]
"""Generated as a TypeScript type, so that the engine can record only a code that has words."""

ALREADY_SENT = frozenset({"run-canceled-after-sending", "run-failed-after-sending", "sent-in-lost-work"})
IN_FLIGHT = ALREADY_SENT | {"run-canceled", "run-failed"}
"""The reasons of records that were on their way when the run was cut short."""


def reason_text(verdict: Mapping[str, Any]) -> str:
    """The sentence that users see for a verdict's `reason`. Its `about` fills the gaps."""
    return WORDS[verdict["reason"]].format(*verdict.get("about", ()))

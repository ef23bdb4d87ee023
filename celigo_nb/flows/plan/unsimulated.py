"""Notes the features of a step that a run goes on without."""

import re
from collections.abc import Collection, Iterator

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.plan.scope import FlowScope
from celigo_nb.nesting import value_at

WITHOUT_A_FILE = "the bound data is taken as already parsed"
_FILE_META = re.compile(r"(?:\$\.|\{\{(?:[^}]*[\s(])?\{?)fileMeta[.\[]")
_STANDS_IN = "the step's binding, mock or placeholder answers for it"
_REMOTE_STEPS = {"Tool": "A Tool step", "AiAgent": "An AI agent step", "Guardrail": "An AI guardrail step"}
_REMOTE_KEYS = {"tool": "Tool", "aiAgent": "AiAgent", "guardrail": "Guardrail"}
_SUITESCRIPT_HOOKS = (("netsuite_da",), ("netsuite", "restlet"), ("netsuite", "distributed"), ("distributed",))


def note_unsimulated(scope: FlowScope, step: Document, hooks: Collection[str], *, is_source: bool = False) -> None:
    for feature, effect in _features(step, hooks, is_source):
        scope.note("not-simulated", feature=feature, effect=effect)


def file_features(step: Document, hooks: Collection[str]) -> Iterator[str]:
    """Those that only a source with a file bound to it has."""
    if "preParse" in hooks:
        yield "The preParse hook on records that come from no file"
    if _FILE_META.search(str([step.get("transform"), step.get("traceKeyTemplate")])):
        yield "`fileMeta` for records that come from no file"


def _features(step: Document, hooks: Collection[str], is_source: bool) -> Iterator[tuple[str, str]]:
    adaptor = str(step.get("adaptorType") or next((kind for key, kind in _REMOTE_KEYS.items() if step.get(key)), ""))
    for kind, feature in _REMOTE_STEPS.items():
        if adaptor.lower().startswith(kind.lower()):
            yield f"{feature} ({adaptor})", _STANDS_IN
    for holder in _SUITESCRIPT_HOOKS:
        stored = value_at(step, *holder, "hooks")
        for name in stored if isinstance(stored, dict) else []:
            if value_at(stored, name, "function") or value_at(stored, name, "fileInternalId"):
                yield f"The SuiteScript hook {name}", "it was not called"
    if value_at(step, "file", "type") == "filedefinition" or value_at(
        step, "file", "fileDefinition", "_fileDefinitionId"
    ):
        yield "An EDI or fixed-width file definition", "the step's records are neither parsed from it nor written in it"
    if value_at(step, "file", "output") == "blobKeys":
        yield "A file's transfer as a blob", "each bound file gave one record, with its fileMeta and no blobKey"
    if not is_source:
        yield from ((feature, WITHOUT_A_FILE) for feature in file_features(step, hooks))
    if not is_source and step.get("type") in ("delta", "once", "test"):
        yield f'The export type "{step["type"]}" on a lookup', "it gives all that it finds"

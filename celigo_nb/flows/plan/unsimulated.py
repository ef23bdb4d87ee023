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


def file_features(step: Document, hooks: Collection[str]) -> Iterator[str]:
    """The features of a step that need a file, and so do nothing for any other data."""
    if "preParse" in hooks:
        yield "The preParse hook on records that come from no file"
    if _FILE_META.search(str([step.get("transform"), step.get("traceKeyTemplate")])):
        yield "`fileMeta` for records that come from no file"


def note_unsimulated(scope: FlowScope, step: Document, hooks: Collection[str], *, is_source: bool = False) -> None:
    adaptor = str(step.get("adaptorType") or next((kind for key, kind in _REMOTE_KEYS.items() if step.get(key)), ""))
    for kind, feature in _REMOTE_STEPS.items():
        if adaptor.lower().startswith(kind.lower()):
            scope.not_simulated(f"{feature} ({adaptor})", _STANDS_IN)
    for holder in _SUITESCRIPT_HOOKS:
        stored = value_at(step, *holder, "hooks")
        for name in stored if isinstance(stored, dict) else []:
            if value_at(stored, name, "function") or value_at(stored, name, "fileInternalId"):
                scope.not_simulated(f"The SuiteScript hook {name}", "it was not called")
    file = step.get("file")
    if value_at(file, "type") == "filedefinition" or value_at(file, "fileDefinition", "_fileDefinitionId"):
        effect = "the step's records are neither parsed from it nor written in it"
        scope.not_simulated("An EDI or fixed-width file definition", effect)
    if value_at(file, "output") == "blobKeys":
        effect = "each bound file gave one record, with its fileMeta and no blobKey"
        scope.not_simulated("A file's transfer as a blob", effect)
    if is_source:
        return
    for feature in file_features(step, hooks):
        scope.not_simulated(feature, WITHOUT_A_FILE)
    if step.get("type") in ("delta", "once", "test"):
        scope.not_simulated(f'The export type "{step["type"]}" on a lookup', "it gives all that it finds")

"""A filter or a script's function in words."""

import json
from typing import Any

from celigo_nb.flows.cells.condition_text import condition_text
from celigo_nb.flows.documents.model import Logic, ScriptRef
from celigo_nb.flows.documents.store import Store, name_of
from celigo_nb.flows.plan.stages import is_set


def function_words(ref: ScriptRef, store: Store) -> str:
    owner = store.get("scripts", ref.script_id) or store.get("stacks", ref.stack_id)
    return f"{name_of(owner) if owner else ref.script_id or ref.stack_id}.{ref.function}"


def filter_words(logic: Logic | list[Any] | None, store: Store) -> str | None:
    """What holds for the records that pass. None if every record does."""
    if not isinstance(logic, Logic) or not is_set(logic):
        return None
    if ref := logic.wired_script:
        return f"{function_words(ref, store)} returns true"
    return rule_words(logic.stored.rules or [])


def rule_words(rules: list[Any]) -> str:
    return condition_text(rules) or json.dumps(rules, ensure_ascii=False)

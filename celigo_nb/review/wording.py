"""A filter or a script's function in words, with no credentials."""

import json
from collections.abc import Iterator
from typing import Any

from celigo_nb.documents.condition_text import condition_text
from celigo_nb.documents.model import Logic, ScriptRef
from celigo_nb.documents.store import Store, name_of
from celigo_nb.masking import MASK, is_secret_name, masked_text
from celigo_nb.plan.stages import is_set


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
    shown = _without_secrets(rules)
    return masked_text(condition_text(shown) or json.dumps(shown, ensure_ascii=False))


def _fields(rule: Any) -> Iterator[str]:
    if isinstance(rule, list) and rule[:1] in (["extract"], ["settings"]):
        yield str(rule[-1])
    elif isinstance(rule, list):
        yield from (field for operand in rule[1:] for field in _fields(operand))
    elif isinstance(rule, str) and "{{" in rule:
        yield rule


def _without_secrets(rule: Any) -> Any:
    """Masks what a secret's field is compared with."""
    if not isinstance(rule, list) or rule[:1] in ([], ["extract"], ["settings"]):
        return rule
    secret = any(map(is_secret_name, _fields(rule)))
    return [rule[0], *(MASK if secret and not any(_fields(each)) else _without_secrets(each) for each in rule[1:])]

"""Checks the settings that both platforms' steps have."""

import re
from collections.abc import Sequence
from typing import Any

from celigo_nb.engine.pool import check_length
from celigo_nb.errors import CeligoError, suggest


def chosen(setting: str, given: Any, choices: Sequence[str]) -> str:
    """Also takes a choice as the platform labels it, such as "Validate & Execute"."""
    name = re.sub(r"[\s-]+", "_", str(given).strip().lower().replace("&", "and"))
    if name not in choices:
        raise CeligoError(f'There is no {setting} "{given}". {suggest(name, choices)}')
    return name


def script_text(name: str, code: Any) -> str:
    if not isinstance(code, str):
        raise CeligoError(f'The script of "{name}" is text, not {type(code).__name__}.')
    check_length(name, code)
    return code

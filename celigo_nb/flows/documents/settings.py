"""Custom settings that are given for one run, and laid over those of the documents."""

from collections.abc import Mapping
from typing import Any

from celigo_nb.errors import CeligoError, nearest
from celigo_nb.flows.hook_points import SETTINGS_SCOPES


def by_scope(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Settings by scope. Those given without scopes are the flow's, and a mixture of the two forms is refused."""
    others = [key for key in settings if key not in SETTINGS_SCOPES]
    groups = [key for key, value in settings.items() if isinstance(value, Mapping)]
    for key in others:
        meant = nearest(str(key), SETTINGS_SCOPES, 0.9) if key in groups else None
        if meant or any(each in SETTINGS_SCOPES for each in groups):
            advice = f'Did you mean "{meant}"?' if meant else f"The scopes are {', '.join(SETTINGS_SCOPES)}."
            raise CeligoError(f'settings has no scope "{key}". {advice} A setting of the flow goes under "flow".')
    return {"flow": dict(settings)} if others else settings


def laid_over(own: Any, given: Any) -> Any:
    """Dicts are merged at every depth. Any other value that is given replaces the document's."""
    if not isinstance(own, dict) or not isinstance(given, dict):
        return given
    return own | {name: laid_over(own.get(name), value) for name, value in given.items()}

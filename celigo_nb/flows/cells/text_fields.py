"""Which places in a flow cell hold text, so that `00501` or `true` stays there as it was typed."""

from celigo_nb.flows.documents.model import MOCKS, Path

TEXT_KEYS = {"name", "id", "description", "function", "nextRouterId", "version", "schedule", "timezone"}
TEXT_KEYS |= {"extract", "generate", "hardCodedValue", "default", "lookupName", "pathToMany"}
TEXT_KEYS |= {"traceKeyTemplate", "export", "import", "lookup", "relativeURI", "body", "value"}
TEXT_KEYS |= {"extractDateFormat", "generateDateFormat", "resultField"}
CONDITION_KEYS = {"filter", "inputFilter"}

_TABLES = {"mappings", "responseMapping", "map"}
"""Their keys are the user's own field names."""
_TEXT_LISTS = {"groupByFields", "relativeURI", "body"}
_MAY_BE_LISTS = {"default", "hardCodedValue", "value"}
_FREE_FORM = {"settings", "configuration", *MOCKS}


def _in_table(path: Path) -> bool:
    return len(path) > 1 and path[-2] in _TABLES and isinstance(path[-1], str)


def is_free_form(path: Path) -> bool:
    """Whether a path is within the user's own data, where a key such as `id` says nothing of its value."""
    return any(key in _FREE_FORM and not _in_table(path[:end]) for end, key in enumerate(path, 1))


def holds_text(path: Path) -> bool:
    if not path or is_free_form(path):
        return False
    key = path[-1]
    if isinstance(key, int):
        parent = str(path[-2]) if len(path) > 1 else ""
        return parent in _TEXT_LISTS or (parent.startswith("_") and parent.endswith("Ids"))
    return key in TEXT_KEYS or (key.startswith("_") and key.endswith(("id", "Id"))) or _in_table(path)


def takes_list(path: Path) -> bool:
    """False where `[draft]` can only have been meant as text."""
    if not holds_text(path):
        return True
    if _in_table(path):
        return path[-2] == "responseMapping" and path[-1] in ("fields", "lists")
    return path[-1] in _TEXT_LISTS | _MAY_BE_LISTS


def holds_condition(path: Path) -> bool:
    return bool(path) and path[-1] in CONDITION_KEYS and not _in_table(path) and not is_free_form(path)

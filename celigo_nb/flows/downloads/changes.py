"""The documents that differ from what was loaded."""

import difflib
import json
from dataclasses import dataclass, field
from typing import Any, Literal

from celigo_nb.flows.documents.model import MOCKS, Document, same_json
from celigo_nb.flows.documents.store import Store, name_of
from celigo_nb.flows.downloads.native import native_documents, platform_id, with_loaded_status, with_platform_ids
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import MASK


@dataclass(frozen=True)
class Change:
    """One document that is new, changed or removed since loading.

    Args:
        family: such as "flows" or "scripts".
        before, after: the whole document as it was loaded, and as a save would write it. None where there is none.

    Example:
        ws.changes()[0].after["name"]
    """

    family: str
    before: Document | None = field(repr=False)
    after: Document | None = field(repr=False)

    @property
    def _latest(self) -> Document:
        return self.after or self.before or {}

    @property
    def name(self) -> str:
        """The document's name, as in `ws.changes()[0].name`."""
        return name_of(self._latest)

    @property
    def kind(self) -> Literal["new", "changed", "removed"]:
        """Whether the document is "new", "changed" or "removed", as in `ws.changes()[0].kind`."""
        return "new" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def difference(self) -> str:
        """A unified diff, without mocks or credentials, as in `print(ws.changes()[0].difference)`."""
        lines = difflib.unified_diff(_lines(self.before), _lines(self.after), lineterm="")
        return "\n".join(list(lines)[2:])

    @property
    def code(self) -> str | None:
        """A script's code without credentials, or None for any other document, as in `ws.changes()[0].code`."""
        content = _shown(self.after or {}).get("content")
        return content if isinstance(content, str) else None

    @property
    def json(self) -> str:
        """The document to paste, without mocks or credentials, as in `print(ws.changes()[0].json)`."""
        return json.dumps(_shown(self.after or {}), indent=2, ensure_ascii=False)

    @property
    def left_out(self) -> list[str]:
        """The fields that `difference`, `code` and `json` omit or mask, as in `ws.changes()[0].left_out`."""
        return _differing(self._latest, _shown(self._latest), "")


def changes_in(store: Store) -> list[Change]:
    native = {(family, each["_id"]): each for family, members in native_documents(store).items() for each in members}
    changes = []
    for family, members in store.loaded.items():
        for document_id, loaded in members.items():
            after = native.pop((family, platform_id(family, document_id)), None)
            held = store.get(family, document_id)
            held = with_loaded_status(held, store) if held and family == "flows" else held
            if not same_json(loaded, held):
                changes.append(Change(family, with_platform_ids(family, loaded), after))
    return changes + [Change(family, None, document) for (family, _), document in native.items()]


def _shown(document: Document) -> Document:
    shown: Document = redactor.value({key: value for key, value in document.items() if key not in MOCKS})
    if isinstance(document.get("content"), str):
        shown["content"] = redactor.text(document["content"], code=True)
    return shown


def _lines(document: Document | None) -> list[str]:
    if document is None:
        return []
    fields = _shown(document)
    code = fields.pop("content") if isinstance(fields.get("content"), str) else ""
    return [*json.dumps(fields, indent=2, sort_keys=True, ensure_ascii=False).splitlines(), *code.splitlines()]


def _differing(whole: Any, shown: Any, path: str) -> list[str]:
    if isinstance(whole, dict) and isinstance(shown, dict):
        members = [(each, shown.get(key), f"{path}.{key}") for key, each in whole.items()]
    elif isinstance(whole, list) and isinstance(shown, list):
        members = [(each, shown[number], f"{path}[{number}]") for number, each in enumerate(whole)]
    elif whole == shown:
        return []
    else:
        return [path[1:] if shown is None else f"{path[1:]} (credentials show as {MASK})"]
    return [found for member in members for found in _differing(*member)]

"""A written cell shows each credential as a mask. Running the cell puts the credentials back, or is refused."""

import re
from collections.abc import Iterator
from typing import Any

from celigo_nb.flows.documents.model import MOCKS, Document, Path
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import MASK, is_secret_name, is_surely_secret, label_of, without_credentials

_WHOLE_MASK = re.compile(rf"(?<!\*){re.escape(MASK)}(?!\*)")
_SAMPLE_CREDENTIAL = "sample-0123"
_IDENTIFYING_KEYS = ("name", "generate", "id", "_abstractId", "_importId", "_exportId")


def with_credentials(edited: Document, stored: Document) -> Document:
    """Undoes `without_credentials(stored)` in an edited copy of it, wherever a masked value was left as it was."""
    return dict(_restored(edited, stored, without_credentials(stored)))


def _restored(value: Any, stored: Any, shown: Any) -> Any:
    if shown == stored:
        return value
    if value == shown:
        return stored
    if isinstance(value, dict) and isinstance(shown, dict):
        return {key: _restored(each, stored.get(key), shown.get(key)) for key, each in value.items()}
    if isinstance(value, list) and isinstance(shown, list):
        return [_restored_member(each, number, stored, shown) for number, each in enumerate(value)]
    return value


def _restored_member(member: Any, number: int, stored: list[Any], shown: list[Any]) -> Any:
    """A member may have moved, and must not take its neighbour's credential."""
    places = [at for at, each in enumerate(shown) if _identity(each) == _identity(member)]
    at = number if number in places else places[0] if len(places) == 1 else None
    return member if at is None else _restored(member, stored[at], shown[at])


def _identity(member: Any) -> Any:
    return next(filter(None, map(member.get, _IDENTIFYING_KEYS)), member) if isinstance(member, dict) else member


def empty_masks(document: Document, stored: Document) -> Iterator[Path]:
    """Where a cell's document, with the credentials of `stored` put back, still has a mask in place of one.

    A mask that came from the platform stands for a value that the platform keeps. Asterisks where no credential would
    be, as in `******{{record.last4}}`, are plain text, unless a credential has gone: then its mask may have moved.
    """
    now, before = ({(name, value) for _, name, value in _values(each)} for each in (document, stored))
    shown = {(name, value) for _, name, value in _values(without_credentials(stored))}
    has_lost_credential = bool(before - shown - now)
    for path, name, value in _values(document):
        is_new_mask = isinstance(value, str) and MASK in value and (name, value) not in before
        if is_new_mask and (has_lost_credential or _masks_credential(name, value)):
            yield path


def _masks_credential(name: str, text: str) -> bool:
    filled = _WHOLE_MASK.sub(_SAMPLE_CREDENTIAL, text)
    return filled != text and (is_secret_name(name) or _SAMPLE_CREDENTIAL not in without_credentials(filled))


def holds_credentials(document: Document) -> bool:
    """Whether a document has a secret in clear outside its mocks. A mask or a template is none."""
    for path, name, value in _values(document):
        text = "" if value is None or isinstance(value, bool) else str(value)
        is_literal = text and MASK not in text and "{{" not in text
        if is_literal and is_surely_secret(name) and redactor.is_secret(name):
            return True
        if redactor.text(text, code=path == ("content",)) != text:
            return True
    return False


def _values(value: Any, path: Path = (), name: str = "") -> Iterator[tuple[Path, str, Any]]:
    """Each plain value outside the mocks, with its path and the name that it goes by."""
    if isinstance(value, dict):
        for key, each in value.items():
            if path or key not in MOCKS:
                yield from _values(each, (*path, key), label_of(value, key))
    elif isinstance(value, list):
        for number, each in enumerate(value):
            yield from _values(each, (*path, number), name)
    else:
        yield path, name, value

"""A cell shows a loaded document's credentials as a mask. Running the cell puts them back."""

from collections.abc import Iterator
from typing import Any

from celigo_nb.flows.documents.model import Path
from celigo_nb.secret_names import MASK, without_credentials


def restored(value: Any, stored: Any, shown: Any) -> Any:
    """`value` with what `stored` holds wherever it is still as `shown`, the masked form of `stored`."""
    if shown != stored and value == shown:
        return stored
    if isinstance(value, dict) and isinstance(shown, dict):
        return {key: restored(each, stored.get(key), shown.get(key)) for key, each in value.items()}
    if isinstance(value, list) and isinstance(shown, list):
        return [_restored_member(each, number, stored, shown) for number, each in enumerate(value)]
    return value


def _restored_member(member: Any, number: int, stored: list[Any], shown: list[Any]) -> Any:
    """A member may have moved, and must not take its neighbour's credential."""
    places = [at for at, each in enumerate(shown) if _identity(each) == _identity(member)]
    at = number if number in places else places[0] if len(places) == 1 else None
    return member if at is None else restored(member, stored[at], shown[at])


def _identity(member: Any) -> Any:
    return (member.get("name") or member.get("generate") or member) if isinstance(member, dict) else member


def stray_masks(value: Any, stored: Any) -> list[Path]:
    """Where `value` would save a mask in place of a credential."""
    if without_credentials(stored) == stored:
        return []
    came_masked = [text for _, text in _masks(stored, ())]
    return [path for path, text in _masks(value, ()) if text not in came_masked]


def _masks(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _masks(each, (*path, key))
    elif isinstance(value, str) and MASK in value:
        yield path, value

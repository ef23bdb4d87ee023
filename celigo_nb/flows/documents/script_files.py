"""Keeps the scripts that live in files as their files are."""

from dataclasses import replace
from pathlib import Path

from celigo_nb.errors import warn
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import ScriptFile, Store, name_of
from celigo_nb.redactor import redactor


def read_script(family: str, path: Path) -> ScriptFile:
    try:
        if path.exists() and not path.is_file():
            return ScriptFile(family, path, problem="it is not a file")
        # This drops a byte-order mark, and reads every kind of line end as one.
        return ScriptFile(family, path, path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        return ScriptFile(family, path, problem=str(error.strerror).lower())
    except ValueError:
        return ScriptFile(family, path, problem="it is not UTF-8 text")


def _holds(script: Document, text: str | None) -> bool:
    return str(script.get("content") or "").replace("\r\n", "\n") == text


def following(store: Store, script: Document, file: ScriptFile) -> Store:
    """The store in which `script` has the text of `file`, if that could be read."""
    if file.text is not None and not (store.get(file.family, script["_id"]) and _holds(script, file.text)):
        redactor.learn(file.text)
        store = store.adding({file.family: [script | {"content": file.text}]})
    return replace(store, script_files={**store.script_files, script["_id"]: file})


def not_following(store: Store, script_id: str) -> Store:
    return replace(store, script_files={key: each for key, each in store.script_files.items() if key != script_id})


def read_again(store: Store) -> Store:
    """The same store, unless a file has changed."""
    for script_id, earlier in store.script_files.items():
        if (file := read_script(earlier.family, earlier.path)) != earlier:
            store = following(store, store.find(file.family, script_id), file)
    return store


def without_replaced(store: Store, before: Store) -> Store:
    """Lets go of the file of a script that something else, such as a load, has replaced. It warns of each."""
    for script_id, file in store.script_files.items():
        script, earlier = (each.get(file.family, script_id) for each in (store, before))
        if script is None:
            store = not_following(store, script_id)
        elif earlier and script.get("content") != earlier.get("content") and not _holds(script, file.text):
            store = not_following(store, script_id)
            advice = "Define it from the file again to go back."
            warn(
                f'Script "{name_of(script)}" was replaced, and is no longer read from {file.path}. {advice}',
            )
    return store

"""Finds the documents in a download, the vendor CLI's tree or a JSON file."""

import json
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import FAMILIES, stable_id
from celigo_nb.flows.downloads.files import Files, folder_files, single_file, zip_files
from celigo_nb.flows.downloads.layout import INTEGRATION, digest, family_at
from celigo_nb.nesting import deeper_than

PathLike = str | os.PathLike[str]

MAX_DEPTH = 100
_DISTINCTIVE_FIELDS = {
    "flows": {"pageGenerators", "pageProcessors", "routers", "_exportId", "_abstractFlowId"},
    "scripts": {"content"},
    "imports": {"mapping", "mockResponse", "ignoreExisting", "ignoreMissing"},
    "exports": {"mockOutput", "isLookup", "pageSize"},
    "integrations": {"flowGroupings", "_registeredConnectionIds", "installSteps"},
    "connections": {"offline"},
}


@dataclass
class Download:
    """The documents that were read from files or from an account."""

    source: str
    documents: dict[str, list[Document]] = field(default_factory=dict)
    homes: dict[str, str] = field(default_factory=dict)
    """The integration that each flow came with."""
    passed_over: list[str] = field(default_factory=list)
    """Files that hold no document."""
    unavailable: list[str] = field(default_factory=list)
    """Why an account did not give a document that another refers to."""
    path: Path | None = None
    """The resolved path of the zip, folder or file."""
    digests: dict[Path, str] = field(default_factory=dict)
    """The digest of each file that a document came from, as it was read."""


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise CeligoError(f"Expected the path of a file or a folder, not {path!r:.60}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises on a name such as "~copy.zip"


def read_download(location: PathLike) -> Download:
    path = as_path(location)
    try:
        if path.is_dir():
            return _read_tree(folder_files(path), PurePosixPath(path.resolve().name))
        if not path.is_file():
            raise CeligoError(f"There is no file or folder {path}. The working folder is {Path.cwd()}.")
    except OSError as error:
        raise CeligoError(f"{path} cannot be read: {error.strerror}.") from None
    if path.suffix.lower() == ".json":
        return _read_json_file(path)
    with zip_files(path) as files:
        return _read_tree(files, PurePosixPath())


def parsed(content: bytes, label: str) -> Any:
    """Reads JSON. No message quotes the text, which may hold secrets."""
    too_deep = CeligoError(f"{label} is nested more than {MAX_DEPTH} levels deep.")
    try:
        value = json.loads(content, parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        raise CeligoError(f"{label}, line {error.lineno}, column {error.colno}: bad JSON. {error.msg}.") from None
    except UnicodeDecodeError as error:
        raise CeligoError(f"{label}, byte {error.start}: this is not UTF-8 text.") from None
    except ValueError as error:
        raise CeligoError(f"{label}: bad JSON. {error}.") from None
    except RecursionError:
        raise too_deep from None
    if deeper_than(MAX_DEPTH, value):
        raise too_deep
    return value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text:.20} is not a number that JSON can hold")
    return number


def identified(family: str, value: Any) -> Document | None:
    """A file's JSON as a document, with an id made from its name if it has none. None if it has neither."""
    if not isinstance(value, dict) or not isinstance(value.get("_id") or value.get("name") or None, str):
        return None
    return value | {"_id": value.get("_id") or stable_id(family, value["name"])}


def _with_code(script: Document, name: PurePosixPath, files: Files, used: set[PurePosixPath]) -> Document:
    """The script from the file `name`, with the code from the file beside it, which is added to `used`."""
    by_id = (each for each in files.names if each.parent == name.parent and each.name.endswith(f"{script['_id']}.js"))
    code = name.with_suffix(".js") if name.with_suffix(".js") in files else next(by_id, None)
    if code is None:
        return script
    used.add(code)
    try:
        return script | {"content": files.read(code).decode("utf-8-sig")}
    except UnicodeDecodeError as error:
        raise CeligoError(f"{files.label(code)}, byte {error.start}: this is not UTF-8 text.") from None


def _read_tree(files: Files, root: PurePosixPath) -> Download:
    download, used = Download(str(files.source), path=files.source.resolve()), set()
    found: dict[tuple[str, str], tuple[PurePosixPath, Document]] = {}
    integrations: dict[PurePosixPath, str] = {}
    for name in files.names:
        family = family_at(name) or (None if INTEGRATION in files else family_at(root / name))
        document = identified(family, parsed(files.read(name), files.label(name))) if family else None
        if family is None or document is None:
            continue
        used.add(name)
        if family == "scripts":
            document = _with_code(document, name, files, used)
        if name.name == INTEGRATION.name:
            integrations[name.parent] = document["_id"]
        first, earlier = found.setdefault((family, document["_id"]), (name, document))
        if earlier != document:
            raise CeligoError(f"{files.label(first)} and {name} differ, yet have the same _id. Remove one of them.")
    if not found:
        raise CeligoError(f"{files.source} is not a Celigo download: it has no integration.json, flows or steps.")
    for (family, document_id), (name, document) in found.items():
        download.documents.setdefault(family, []).append(document)
        if family == "flows" and (home := next(filter(None, map(integrations.get, name.parents)), None)):
            download.homes[document_id] = home
    strays = (name for name in files.names if name not in used and not name.name.startswith("."))
    download.passed_over = [str(name) for name in strays if not name.name.endswith(".link.json")]
    download.digests = _digests(files, used)
    return download


def _digests(files: Files, names: Iterable[PurePosixPath]) -> dict[Path, str]:
    root = files.source.resolve()
    return {root / name: digest(files.read(name)) for name in names}


def _read_json_file(path: Path) -> Download:
    files, name = single_file(path), PurePosixPath(path.name)
    value = parsed(files.read(name), str(path))
    placed = family_at(PurePosixPath(path.absolute().as_posix()))
    members: list[tuple[str | None, Any]]
    if isinstance(value, dict) and all(key in FAMILIES and isinstance(each, list) for key, each in value.items()):
        members = [(family, member) for family, listed in value.items() for member in listed]
    else:
        members = [(_family_of(each) or placed, each) for each in (value if isinstance(value, list) else [value])]
    download, used = Download(str(path), path=path.resolve()), {name}
    for family, member in members:
        if family is None or (document := identified(family, member)) is None:
            raise CeligoError(
                f"{path} does not look like a flow, export, import or script with an _id or a name. "
                'If it is one, say which, as in {"exports": [...]}.'
            )
        if family == "scripts" and len(members) == 1:
            document = _with_code(document, name, files, used)
        download.documents.setdefault(family, []).append(document)
    if not members:
        raise CeligoError(f"{path} holds no documents.")
    download.digests = _digests(files, used)
    return download


def _family_of(value: Any) -> str | None:
    if not isinstance(value, dict):
        return None
    adaptor = str(value.get("adaptorType"))
    if adaptor.endswith(("Export", "Import")):
        return "exports" if adaptor.endswith("Export") else "imports"
    return next((family for family, fields in _DISTINCTIVE_FIELDS.items() if fields & value.keys()), None)

"""The files of a download, and of the vendor CLI's tree: where each document lies, and what its file holds."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import FAMILIES, name_of
from celigo_nb.flows.downloads.native import Key

INTEGRATION = PurePosixPath("integration.json")
MAX_NAME_LENGTH = 50

Contents = Mapping[PurePosixPath, bytes]
"""The content of each file, by its path within the zip or folder."""

_TREE_FILES = {family.removesuffix("s"): family for family in FAMILIES} | {"aiagent": "imports", "guardrail": "imports"}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def family_at(path: PurePosixPath) -> str | None:
    """The family of the document that a file there would hold. None for a stray file."""
    if path.suffix != ".json" or path.name.startswith("._") or path.name.endswith(".link.json"):
        return None
    if family := _TREE_FILES.get(path.stem.replace("-", "")):
        return family
    folder = path.parent.name
    if folder in FAMILIES or (re.fullmatch("[a-z]+s", folder) and re.search("-[0-9a-f]{24}$", path.stem)):
        return folder
    return None


def _path_for(family: str, document: Document) -> PurePosixPath:
    """Only letters, digits, spaces and hyphens reach the name, so it stays in its folder on any system."""
    name = re.sub(r"[^\w -]+", "_", name_of(document))[:MAX_NAME_LENGTH].strip()
    return PurePosixPath(family, f"{name}-{document['_id']}.json")


def document_files(documents: dict[str, list[Document]]) -> Iterator[tuple[PurePosixPath, Key, bytes]]:
    """Each file that a save writes: its path, its document and its content. A script's code has its own file."""
    for family, members in documents.items():
        for number, document in enumerate(members):
            path = INTEGRATION if (family, number) == ("integrations", 0) else _path_for(family, document)
            key, fields = (family, document["_id"]), dict(document)
            if family == "scripts" and isinstance(fields.get("content"), str):
                yield path.with_suffix(".js"), key, _encoded(fields.pop("content"))
            yield path, key, _encoded(json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def _encoded(text: str) -> bytes:
    # Half a surrogate pair becomes the escape that JSON and JavaScript read back as the same.
    return text.encode(errors="backslashreplace")

"""Where documents lie in a download and in the vendor CLI's tree."""

import re
from pathlib import PurePosixPath

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import FAMILIES, name_of

INTEGRATION = PurePosixPath("integration.json")

_LONGEST_NAME = 50
_TREE_FILES = {family.removesuffix("s"): family for family in FAMILIES} | {"aiagent": "imports", "guardrail": "imports"}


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


def path_for(family: str, document: Document) -> PurePosixPath:
    """Only letters, digits, spaces and hyphens reach the name, so it stays in its folder on any system."""
    name = re.sub(r"[^\w -]+", "_", name_of(document))[:_LONGEST_NAME].strip()
    return PurePosixPath(family, f"{name}-{document['_id']}.json")

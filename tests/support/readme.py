"""The README's example, for the tests that run it in each front end."""

import re
from pathlib import Path

_TEXT = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
_BLOCKS = re.findall(r"^```(\w+)\n(.*?)\n```", _TEXT, re.MULTILINE | re.DOTALL)

CELLS = [text for language, text in _BLOCKS if language in ("python", "yaml")]
ANSWER = next(text for language, text in _BLOCKS if language == "text").splitlines()[-1]
"""What its last cell says of the record."""

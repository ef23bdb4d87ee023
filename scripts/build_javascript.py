"""What pip runs to build a checkout."""

import os
import sys
from typing import Any

from hatch_jupyter_builder import npm_builder


def build(target_name: str, version: str, **options: Any) -> None:
    # hook-stubs.mjs needs a Python, and the one that pip runs on need not be on the PATH.
    os.environ["PYTHON"] = sys.executable
    npm_builder(target_name, version, **options)

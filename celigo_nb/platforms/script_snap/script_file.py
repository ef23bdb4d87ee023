"""The Script file setting: a path, or an expression of pipeline parameters and upstream fields that gives one."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from celigo_nb.data.frames import as_fields
from celigo_nb.errors import CeligoError, suggest

_TERM = r"""[_$]\w+|"[^"]*"|'[^']*'"""
_EXPRESSION = re.compile(rf"=?\s*(?:{_TERM})(?:\s*\+\s*(?:{_TERM}))*\s*")


def script_path(file: str | os.PathLike[str], parameters: Mapping[str, str], first: list[bytes]) -> Path:
    """`first` holds the first input document, if there is one."""
    if not isinstance(file, str) or not _EXPRESSION.fullmatch(file):
        return Path(file).expanduser()
    document = as_fields(json.loads(first[0])) if first else {}

    def value(term: str) -> str:
        if term[0] in "\"'":
            return term[1:-1]
        known, what = (parameters, "pipeline parameter") if term[0] == "_" else (document, "upstream field")
        if term[1:] not in known:
            raise CeligoError(f'The script file needs the {what} "{term[1:]}". {suggest(term[1:], known)}')
        return str(known[term[1:]])

    return Path("".join(map(value, re.findall(_TERM, file)))).expanduser()


def read_script(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CeligoError(f'The script file "{path}" cannot be read: {error.strerror}.') from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CeligoError(f'The script file "{path}", line {line}: it is not UTF-8 text. Save it as that.') from None

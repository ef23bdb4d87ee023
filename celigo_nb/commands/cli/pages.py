"""Writes the page of `run --html` or of `lesson`, which replaces nothing but an earlier page."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from celigo_nb.atomic import write_atomically
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.layout import family_at

_HEAD_BYTES = 8192
_PAGE_START = re.compile(
    rb'<!DOCTYPE html>\s*<html lang="en" class="celigo-nb-lesson">|'
    rb'<!DOCTYPE html>\s*<html lang="en">\s*<head>.*</title>\s*</head>\s*'
    rb'<body style="margin:24px;font:14px/1.4 system-ui,sans-serif;color:#212121;background:#fff">',
    re.DOTALL,
)


def check_page_path(page: Path, option: str, inputs: Iterable[Path] = ()) -> None:
    """Refuses a path at which the page would replace an input or any other file, or be loaded as a document."""
    try:
        # As it will be written: "new/../orders.csv" does not exist, and yet leads to orders.csv.
        if reason := _reason_to_refuse(Path(os.path.realpath(page)), inputs):
            raise CeligoError(f"The page cannot be written to {page}: {reason}. Give {option} another name.")
    except OSError as error:
        raise _unwritable(page, error) from None


def write_page(page: Path, option: str, html: str) -> None:
    # A file may have appeared during the run.
    check_page_path(page, option)
    try:
        write_atomically(page, html.encode())
    except OSError as error:
        raise _unwritable(page, error) from None


def _unwritable(page: Path, error: OSError) -> CeligoError:
    return CeligoError(f"The page cannot be written to {page}: {error.strerror}.")


def _reason_to_refuse(page: Path, inputs: Iterable[Path]) -> str | None:
    if any(each.exists() and page.exists() and page.samefile(each) for each in inputs):
        return "it is an input of this run"
    if os.path.lexists(page) and not _is_replaceable(page):
        return "it exists, and is not a page that celigo-nb wrote"
    if not (parent := next(each for each in page.parents if each.exists())).is_dir():
        return f"{parent} is not a folder"
    name = PurePosixPath(page.as_posix())
    if page.suffix in (".json", ".js") and family_at(name.with_suffix(".json")):
        return "a file of that name is loaded as a document"
    return None


def _is_replaceable(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # An empty file, as from mktemp, holds nothing to lose.
    return not head or bool(_PAGE_START.match(head))

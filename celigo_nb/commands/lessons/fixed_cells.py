"""The HTML of a code cell that does not run in the page: its source, and what it displayed."""

import base64
import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any

from celigo_nb.commands.lessons.markup import IMAGE_TYPES, SVG, Markup, highlighted
from celigo_nb.display.blocks import printable

_LANGUAGES = {
    "celigo_exercise": "javascript",
    "celigo_flow": "yaml",
    "celigo_hook": "javascript",
    "celigo_mapping": "yaml",
    "celigo_script": "javascript",
    "celigo_template": "handlebars",
    "js_mapper": "javascript",
}
_CELL_MAGIC = re.compile(r"(?P<line>\s*%%(?P<name>\w+).*\n?)(?P<body>[\s\S]*)")
_SNAP_LANGUAGE = re.compile(r"%%script_snap\b.*\b(python|ruby)\b", re.IGNORECASE)
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_OVERWRITTEN = re.compile(r"^.*\r(?!$)", re.MULTILINE)
_OUR_VIEW = '<div class="celigo-nb '


def source_html(source: str) -> str:
    """A cell magic's text is coloured in its own language."""
    if not (magic := _CELL_MAGIC.fullmatch(source)):
        return highlighted(source, "python")
    language = _LANGUAGES.get(magic["name"], "python" if magic["name"] in ("time", "capture") else "text")
    if magic["name"] == "script_snap":
        language = named[1].lower() if (named := _SNAP_LANGUAGE.search(magic["line"])) else "javascript"
    return f'<span class="py-c">{escape(magic["line"])}</span>{highlighted(magic["body"], language)}'


def without_spoilers(source: str, spoilers: Iterable[str]) -> str:
    """Python in which each text that is an exercise's solution or hint is left out."""
    if not _CELL_MAGIC.fullmatch(source):
        for spoiler in filter(None, spoilers):
            source = re.sub(rf"""(["'])\s*{re.escape(spoiler)}\s*\1""", r"\1…\1", source)
    return source


def outputs_html(outputs: list[Any], markup: Markup) -> list[str]:
    return [html for html in _each_html(outputs, markup) if html.strip()]


def _each_html(outputs: list[Any], markup: Markup) -> Iterator[str]:
    for (kind, _), group in groupby(outputs, lambda output: (output["output_type"], output.get("name"))):
        if kind == "stream":
            # Joined, because a secret can be cut between two messages.
            yield _text("".join(output["text"] for output in group), markup)
        elif kind == "error":
            yield from (_text("\n".join(output["traceback"]), markup, "lesson-error") for output in group)
        else:
            yield from (_richest(output["data"], markup) for output in group)


def _richest(data: dict[str, Any], markup: Markup) -> str:
    hider, plain = markup.hider, data.get("text/plain", "")
    if html := data.get("text/html"):
        # Our own views have left private records out already.
        return markup.html(html, hider.code if html.lstrip().startswith(_OUR_VIEW) else hider.printed)
    if "text/markdown" in data:
        return markup.markdown(data["text/markdown"], hider.printed)
    for kind in IMAGE_TYPES.values():
        if kind in data:
            content = data[kind].encode() if kind == SVG else base64.b64decode(data[kind])
            return f'<img src="{markup.image(kind, content)}" alt="{escape(hider.printed(plain))}">'
    return _text(plain, markup)


def _text(text: str, markup: Markup, look: str = "lesson-printed") -> str:
    shown = _OVERWRITTEN.sub("", _TERMINAL_CODES.sub("", text).replace("\r\n", "\n")).rstrip()
    return shown and f'<pre class="{look}">{escape(printable(markup.hider.printed(shown)))}</pre>'

"""HTML that is safe in a lesson: it runs nothing, fetches nothing, and links only to what the reader has."""

import base64
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import mistune
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound
from turbohtml import Element, Text, parse_fragment
from turbohtml.clean import OnDisallowed, Policy, sanitize

from celigo_nb.commands.lessons.hiding import Hider
from celigo_nb.display.account import Mask
from celigo_nb.secret_names import MASK

SVG = "image/svg+xml"
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": SVG,
}

_TAGS = """a abbr b blockquote br caption code col colgroup dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5
    h6 hr i img ins kbd li mark ol p pre s samp small span strong sub summary sup table tbody td tfoot th thead tr
    u ul"""
_STYLES = """align-items background-color border border-bottom border-collapse border-left border-radius border-top
    color display flex flex-wrap font-size font-style font-weight gap height line-height list-style margin margin-left
    max-height max-width min-width opacity overflow overflow-wrap overflow-x padding table-layout text-align
    text-decoration user-select vertical-align white-space width word-break"""
_ATTRIBUTES = {
    "*": "class id style title",
    "a": "href",
    "details": "open",
    "img": "alt height src width",
    "ol": "start",
    "td": "colspan role rowspan",
    "th": "colspan rowspan",
}
_POLICY = Policy(
    tags=frozenset(_TAGS.split()),
    attributes={tag: frozenset(names.split()) for tag, names in _ATTRIBUTES.items()},
    css_properties=frozenset(_STYLES.split()),
    url_schemes=frozenset(("http", "https", "mailto", "data", "attachment")),
    # So the <name> of "orders/<name>.json" is still read.
    on_disallowed_tag=OnDisallowed.ESCAPE,
    remove_with_content=frozenset(("script", "style")),
)
_MASK_IN_MARKDOWN = "\N{ASTERISK OPERATOR}" * len(MASK)


def highlighted(code: str, language: str) -> str:
    try:
        lexer = get_lexer_by_name(language, ensurenl=False, stripnl=False)
    except ClassNotFound:
        return escape(code)
    return str(highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="py-"))).removesuffix("\n")


class _Renderer(mistune.HTMLRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        language = (info or "").split()[:1] or ["text"]
        return f"<pre><code>{highlighted(code.rstrip(), language[0])}</code></pre>"


# The sanitiser decides what may stay, and it knows of attachments.
_markdown = mistune.create_markdown(
    renderer=_Renderer(escape=False, allow_harmful_protocols=True), plugins=["table", "strikethrough", "url"]
)


@dataclass
class Markup:
    """Makes the HTML of one notebook's Markdown and outputs."""

    notebook: Path
    anchors: Mapping[Path, str]
    """The id of each notebook's part of the page, by its real path."""
    hider: Hider
    remark: Callable[[str], None]
    """Is told what had to be left out."""
    title: str = ""
    """The notebook's first heading, once that has been read."""
    _ids: set[str] = field(default_factory=set)

    def markdown(self, text: str, mask: Mask, attachments: Mapping[str, Any] | None = None) -> str:
        # Before it is rendered, which can cut a secret in pieces. The usual mask would be read as emphasis.
        if (masked := mask(text)) != text:
            text = masked.replace(MASK, _MASK_IN_MARKDOWN)
        return self.html(str(_markdown(text)), mask, attachments)

    def html(self, html: str, mask: Mask, attachments: Mapping[str, Any] | None = None) -> str:
        root = parse_fragment(sanitize(html, _POLICY))
        for node in list(root.descendants):
            if isinstance(node, Text):
                # pandas writes two spaces in a value as no-break spaces.
                spaced = node.data.replace("\N{NO-BREAK SPACE}", " ")
                node.data = masked if (masked := mask(spaced)) != spaced else mask(node.data)
            elif isinstance(node, Element):
                for name in {"alt", "class", "href", "id", "style", "title"} & set(node.attrs):
                    node.attrs[name] = mask(node.attr(name) or "")
        for element in root.select("[id], h1, h2, h3, h4, h5, h6"):
            self._name(element)
        for link in root.select("a[href]"):
            self._lead(link)
        for image in root.select("img"):
            self._inline(image, attachments or {})
        if not self.title and (heading := root.select_one("h1")):
            self.title = heading.text.strip()
        return root.inner_html

    def image(self, kind: str, content: bytes) -> str:
        """An address that holds the image. As an <img>, an SVG runs no script."""
        if kind == SVG:
            content = self.hider.code(content.decode(errors="replace")).encode()
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    def _name(self, element: Element) -> None:
        """Gives a heading the id that Jupyter does, within its notebook's own."""
        name = element.attr("id") or "-".join(element.text.split())
        while name in self._ids:
            name += "-"
        self._ids.add(name)
        element.attrs["id"] = f"{self.anchors[real(self.notebook)]}/{name}"

    def _lead(self, link: Element) -> None:
        address = link.attr("href") or ""
        scheme, path, fragment = _parts(address)
        if scheme in ("http", "https", "mailto"):
            link.attrs["target"], link.attrs["rel"] = "_blank", "noopener noreferrer"
        elif not scheme and (anchor := self.anchors.get(real(self.notebook.parent / path if path else self.notebook))):
            link.attrs["href"] = "#" + quote(f"{anchor}/{fragment}" if fragment else anchor)
        else:
            self.remark(f"The link to {address[:80]} is plain text, as that is not in the lesson.")
            link.unwrap()

    def _inline(self, image: Element, attachments: Mapping[str, Any]) -> None:
        address = image.attr("src") or ""
        try:
            image.attrs["src"] = self.image(*self._read(address, attachments))
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            self.remark(f"The image {self.hider.prose(address)[:80]} is left out: {reason}.")
            image.replace_with(Text(f"[Image: {image.attr('alt') or 'not included'}]"))

    def _read(self, address: str, attachments: Mapping[str, Any]) -> tuple[str, bytes]:
        scheme, path, _ = _parts(address)
        if scheme == "attachment":
            for kind, content in attachments.get(path, {}).items():
                if kind in IMAGE_TYPES.values():
                    return kind, content.encode() if content.lstrip().startswith("<") else base64.b64decode(content)
            raise ValueError("the cell has no such attachment")
        if scheme == "data":
            head, _, content = unquote(address).partition(",")
            if (kind := head[len("data:") :].partition(";")[0]) in IMAGE_TYPES.values():
                return kind, base64.b64decode(content) if head.endswith(";base64") else content.encode()
        elif scheme:
            raise ValueError("a lesson fetches nothing, so save it beside the notebook")
        elif (file := self.notebook.parent / path).suffix.lower() in IMAGE_TYPES:
            return IMAGE_TYPES[file.suffix.lower()], file.read_bytes()
        raise ValueError("it is not a PNG, JPEG, GIF, WebP or SVG")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _parts(address: str) -> tuple[str, str, str]:
    """An address's scheme, path and fragment."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return "unknown", "", ""
    scheme = parts.scheme or ("unknown" if parts.netloc else "")
    return scheme, unquote(parts.path).replace("\0", ""), unquote(parts.fragment)

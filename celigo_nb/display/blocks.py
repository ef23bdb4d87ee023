"""A static view: blocks of text that are redacted, then rendered as HTML or as plain text."""

import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from celigo_nb.redactor import redactor
from celigo_nb.secret_values import START_LENGTH

if TYPE_CHECKING:
    from jinja2 import Environment

Tone = Literal["plain", "quiet", "strong", "good", "warning", "error", "code"]
BlockKind = Literal["line", "heading", "notice", "lane", "code", "diff", "timeline_row", "table", "listing"]

WITHHELD = "Not shown, because a saved mock or a pulled record may hold secrets."

_LABEL_WIDTH = 36
_TEXT_WIDTH = 110
_MAX_SOURCE_WIDTH = 60
_REDACTED_PAST_CUT = 100
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Cell(NamedTuple):
    value: str | int
    tone: Tone = "plain"


Row = Sequence[Cell | str | int]


class Block(NamedTuple):
    """Each kind has a macro in templates/view.html, and a case in `_text_lines`."""

    kind: BlockKind
    rows: list[list[Cell]]
    options: dict[str, int]
    """The macro's keyword arguments."""

    @property
    def numeric_columns(self) -> list[bool]:
        return [any(isinstance(cell.value, int) for cell in column) for column in zip(*self.rows, strict=True)]


class Report(ABC):
    """A result that displays as the static view which its `_view` builds."""

    @abstractmethod
    def _view(self) -> "View": ...

    def __repr__(self) -> str:
        return self._view().text()

    def _repr_html_(self) -> str:
        return self._view().html()


class View(Report):
    """Each method adds a block. Whatever it is given stays text in HTML, and has its secrets masked."""

    def __init__(self, *blocks: Block) -> None:
        self.blocks = list(blocks)

    def _add(self, kind: BlockKind, *rows: Row, **options: int) -> None:
        cells = [[each if isinstance(each, Cell) else Cell(each) for each in row] for row in rows]
        self.blocks.append(Block(kind, cells, options))

    def line(self, *parts: Cell | str) -> None:
        self._add("line", parts)

    def note(self, text: str) -> None:
        self.line(Cell(text, "quiet"))

    def heading(self, title: str, remark: str = "") -> None:
        self._add("heading", [Cell(title, "strong"), Cell(remark, "quiet")])

    def notice(self, title: Row, *lines: str) -> None:
        self._add("notice", title, *([line] for line in lines))

    def lane(self, title: str, items: Sequence[Row]) -> None:
        """A row of a diagram. An item is a word, or a name and a caption in a box, which stands out if `strong`."""
        self._add("lane", [Cell(title, "strong")], *items)

    def code(self, text: str, *, wraps: bool = False) -> None:
        self._add("code", [Cell(text, "code")], wraps=wraps)

    def difference(self, unified: str) -> None:
        self._add("diff", [Cell(unified, "code")])

    def folded(self, title: str, text: str, *, opened: bool) -> None:
        """Code under a title, in a box that shows only a few lines unless `opened`. One click selects all of it."""
        self.line(f"{title}:")
        self._add("code", [Cell(text.replace("\r\n", "\n"), "code")], selects_all=True, short=not opened)

    def timeline_row(self, depth: int, label: Row, *details: Row) -> None:
        """A label, indented by `depth`; then an outcome and lines of detail, if there are any."""
        self._add("timeline_row", label, *details, depth=depth)

    def table(self, columns: Sequence[str], rows: Sequence[Row], *, wraps: bool = True) -> None:
        self._add("table", [Cell(name, "strong") for name in columns], *rows, wraps=wraps)

    def listing(self, lines: Sequence[Row]) -> None:
        """Source code. Each line is its number, its text, and any notes to stand beside it."""
        sources = [str(line[1].value if isinstance(line[1], Cell) else line[1]) for line in lines if line[2:]]
        width = max((len(text) for text in sources if len(text) <= _MAX_SOURCE_WIDTH), default=0)
        self._add("listing", *lines, width=width)

    def html(self) -> str:
        return render("view.html", blocks=self.blocks)

    def text(self) -> str:
        return "\n".join(line for block in redacted(self.blocks) for line in _text_lines(block)).strip("\n")

    def _view(self) -> "View":
        return self


def redacted(model: Any, unmasked_fields: Collection[str] = ()) -> Any:
    """A view model with its secrets masked. Everything passes here on its way to HTML, plain text or a widget."""
    match model:
        case str():
            return redactor.text(model)
        case Cell(str(text), tone):
            return Cell(redactor.text(text, code=tone == "code"), tone)
        case Block():
            return model._replace(rows=redacted(model.rows))
        case dict():
            fields = model.items()
            return {name: each if name in unmasked_fields else redacted(each, unmasked_fields) for name, each in fields}
        case list() | tuple() if not isinstance(model, Cell):
            return [redacted(each, unmasked_fields) for each in model]
    return model


def render(template: str, **model: Any) -> str:
    """HTML from a file in templates/."""
    return templates().get_template(template).render(redacted(model))


@cache
def templates() -> "Environment":
    # Imported on use, so that loading the extension and the command line do not pay for it.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("celigo_nb.display")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["printable"] = printable
    return templates


def _text_lines(block: Block) -> Iterator[str]:
    rows = [[printable(cell.value) for cell in row] for row in block.rows]
    first, *rest = lines = [" ".join(row) for row in rows]
    match block.kind:
        case "line":
            yield textwrap.fill(first, _TEXT_WIDTH)
        case "heading":
            yield ("\n" + "  ".join(rows[0])).rstrip()
        case "notice":
            yield f"! {first}"
            yield from (textwrap.fill(line, _TEXT_WIDTH, initial_indent="  ", subsequent_indent="  ") for line in rest)
        case "lane":
            names = (f"[{name}]" if caption else name for name, *caption in rows[1:])
            yield textwrap.fill(f"{first:<8} {' '.join(names)}", _TEXT_WIDTH, subsequent_indent=" " * 9)
        case "code" | "diff":
            yield textwrap.indent(first, "  ")
        case "timeline_row":
            lead = "│ " * block.options["depth"]
            label, *details = [line.replace("\n", " ") for line in lines]
            for left, right in zip_longest([lead + label], details or [""], fillvalue=lead):
                yield f"{left:<{_LABEL_WIDTH}}  {right}".rstrip()
        case "listing":
            for number, source, *notes in rows:
                beside = " ".join(notes).replace("\n", " ")
                yield f"{number:>3}  {source:<{block.options['width']}}  {'│ ' * bool(notes)}{beside}".rstrip()
        case "table":
            rows = [[" ".join(text.splitlines()) for text in row] for row in rows]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            pads = [str.rjust if numeric else str.ljust for numeric in block.numeric_columns]
            for row in rows:
                yield "  ".join(pad(text, width) for pad, text, width in zip(pads, row, widths, strict=True)).rstrip()


def clipped(text: str, most: int) -> str:
    """A text cut to `most` characters. It is redacted first, because a secret that was cut cannot be recognised."""
    if len(text) <= most + _REDACTED_PAST_CUT:
        return _cut(redactor.text(text), most)
    # Only its start is searched, and the end of that may hold the start of a secret.
    return redactor.text(text[: most + _REDACTED_PAST_CUT])[:-START_LENGTH][: most - 1] + "…"


def clipped_json(value: object, most: int, path: str = "") -> str:
    """A value as redacted JSON, cut to `most` characters. `path` is where it stood in its record."""
    return _cut(json.dumps(redactor.value(value, path), ensure_ascii=False), most)


def _cut(text: str, most: int) -> str:
    return text[: most - 1] + "…" if len(text) > most else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(value: str | int) -> str:
    """A number with separators, or a text with escapes for the characters that would act on a terminal."""
    if isinstance(value, int):
        return f"{value:,}"
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], value)

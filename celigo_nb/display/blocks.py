"""A static view, built once and rendered as HTML or plain text. All that it is given stays text, and is redacted."""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import zip_longest
from typing import Literal, NamedTuple

from celigo_nb.redactor import redactor
from celigo_nb.secret_values import START_LENGTH

Tone = Literal["plain", "quiet", "strong", "good", "warning", "error"]

# Styles are inline because an untrusted notebook loses <style>. The fallbacks read on white and on dark.
_TONES: dict[Tone, str] = {
    "plain": "",
    "quiet": "color:var(--jp-content-font-color2,#767676);",
    "strong": "font-weight:600;",
    "good": "font-weight:600;color:var(--jp-success-color1,#2e8540);",
    "warning": "font-weight:600;color:var(--jp-warn-color1,#c26400);",
    "error": "font-weight:600;color:var(--jp-error-color1,#d83933);",
}
_BORDER = "1px solid var(--jp-border-color2,#8884)"
_RAIL = "2px solid var(--jp-border-color1,#8888)"
_CODE = f"margin:0;padding:6px 10px;border:{_BORDER};max-height:22em;overflow:auto;white-space:pre"
_DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "error", "@": "quiet"}
_LABEL_WIDTH = 36
_TEXT_WIDTH = 110
_REDACTED_PAST_CUT = 100
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Cell(NamedTuple):
    value: str | int
    tone: Tone = "plain"


Row = Sequence[Cell | str | int]


class Station(NamedTuple):
    """A box in a lane or, with no caption, a plain word between boxes."""

    name: str
    caption: str = ""
    stands_out: bool = False

    def html(self) -> str:
        if not self.caption:
            return _spans([Cell(self.name, "quiet")])
        border = "2px solid var(--jp-brand-color1,#1976d2)" if self.stands_out else _BORDER
        name, caption = _spans([Cell(self.name, "strong")]), _spans([Cell(self.caption, "quiet")])
        style = f"padding:3px 7px;border:{border};border-radius:6px;text-align:center;line-height:1.3"
        return f'<div style="{style}">{name}<div style="font-size:85%">{caption}</div></div>'


def clipped(text: str, most: int) -> str:
    """Redacts first, because the redactor would not know a secret that was cut."""
    if len(text) <= most + _REDACTED_PAST_CUT:
        return _cut(redactor.text(text), most)
    # Only its start is searched, and the end of that may hold the start of a secret.
    return redactor.text(text[: most + _REDACTED_PAST_CUT])[:-START_LENGTH][: most - 1] + "…"


def clipped_json(value: object, most: int, path: str = "") -> str:
    """`path` is where the value stood, if it is shown apart from its record."""
    return _cut(json.dumps(redactor.value(value, path), ensure_ascii=False), most)


def _cut(text: str, most: int) -> str:
    return text[: most - 1] + "…" if len(text) > most else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(value: str | int) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], value)


def _html(value: str | int) -> str:
    return escape(printable(value))


def _spans(cells: Sequence[Cell]) -> str:
    return " ".join(f'<span style="{_TONES[cell.tone]}">{_html(cell.value)}</span>' for cell in cells)


def _cells(values: Row) -> list[Cell]:
    cells = (value if isinstance(value, Cell) else Cell(value) for value in values)
    return [Cell(redactor.text(cell.value), cell.tone) if isinstance(cell.value, str) else cell for cell in cells]


@dataclass(repr=False)
class View:
    _html: list[str] = field(default_factory=list)
    _text: list[str] = field(default_factory=list)

    def line(self, *parts: Cell | str) -> None:
        cells = _cells(parts)
        self._html.append(f'<div style="margin:4px 0">{_spans(cells)}</div>')
        self._text.append(textwrap.fill(" ".join(printable(cell.value) for cell in cells), _TEXT_WIDTH))

    def heading(self, title: str, remark: str = "") -> None:
        cells = _cells([Cell(title, "strong"), Cell(remark, "quiet")])
        self._html.append(f'<div style="margin:14px 0 4px">{_spans(cells)}</div>')
        self._text.append(("\n" + "  ".join(printable(cell.value) for cell in cells)).rstrip())

    def notice(self, title: Sequence[Cell], *lines: str) -> None:
        title, lines = _cells(title), tuple(map(redactor.text, lines))
        body = "".join(f"<div>{_html(line)}</div>" for line in lines)
        style = "margin:6px 0;padding:4px 10px;border-left:3px solid var(--jp-warn-color1,#c26400)"
        self._html.append(f'<div style="{style}"><div>{_spans(title)}</div>{body}</div>')
        self._text.append("! " + " ".join(printable(cell.value) for cell in title))
        for line in lines:
            self._text.append(textwrap.fill(printable(line), _TEXT_WIDTH, initial_indent="  ", subsequent_indent="  "))

    def lane(self, title: str, stations: Sequence[Station], joint: str) -> None:
        row = _spans([Cell(joint, "quiet")]).join(each.html() for each in stations)
        self._html.append(
            f'<div style="display:flex;align-items:center;padding:6px 0;border-bottom:{_BORDER}">'
            f'<div style="flex:0 0 5em">{_spans([Cell(title, "strong")])}</div>'
            f'<div style="display:flex;flex-wrap:wrap;align-items:center;gap:4px">{row}</div></div>'
        )
        names = (f"[{each.name}]" if each.caption else each.name for each in stations)
        self._text.append(
            textwrap.fill(f"{title:<8} {f' {joint} '.join(names)}", _TEXT_WIDTH, subsequent_indent=" " * 9)
        )

    def code(self, text: str, *, wraps: bool = False) -> None:
        text = redactor.text(text, code=True)
        self._html.append(
            f'<pre style="{_CODE}{";white-space:pre-wrap;word-break:normal" * wraps}">{_html(text)}</pre>'
        )
        self._text.append(textwrap.indent(printable(text), "  "))

    def difference(self, unified: str) -> None:
        unified = redactor.text(unified, code=True)
        lines = (_spans([Cell(line, _DIFF_TONES.get(line[:1], "plain"))]) for line in unified.split("\n"))
        self._html.append(f'<pre style="{_CODE}">' + "\n".join(lines) + "</pre>")
        self._text.append(textwrap.indent(printable(unified), "  "))

    def folded(self, title: str, text: str, *, opened: bool) -> None:
        """Code under a title that unfolds it. One click selects all of it."""
        title, text = redactor.text(title), redactor.text(text.replace("\r\n", "\n"), code=True)
        summary = f'<summary style="cursor:pointer;margin:4px 0">{_html(title)}</summary>'
        code = f'<pre style="{_CODE};user-select:all">{_html(text)}</pre>'
        self._html.append(f"<details{' open' * opened}>{summary}{code}</details>")
        self._text.append(f"{title}:\n{textwrap.indent(printable(text), '  ')}")

    def rail(self, depth: int, label: Sequence[Cell], *details: Sequence[Cell]) -> None:
        """A row of a timeline, inside `depth` forks: a label, then its outcome, then lines of detail."""
        label, details = _cells(label), tuple(map(_cells, details))
        rails = f'<div style="flex:none;width:14px;margin-left:4px;border-left:{_RAIL}"></div>' * depth
        width = f"flex:0 0 calc(17em - {20 * depth}px);min-width:9em" if details else "flex:auto"
        outcome, *lines = [f"<div>{_spans(detail)}</div>" for detail in details] or [""]
        self._html.append(
            f'<div style="display:flex;overflow-wrap:anywhere">{rails}'
            f'<div style="{width};padding:2px 10px 2px 0">{_spans(label)}</div>'
            f'<div style="flex:none;min-width:4.5em;max-width:40%;padding:2px 10px 2px 0">{outcome}</div>'
            f'<div style="min-width:0;padding:2px 0">{"".join(lines)}</div></div>'
        )
        lead = "│ " * depth
        first, *rest = [" ".join(" ".join(printable(c.value) for c in row).split("\n")) for row in (label, *details)]
        for left, right in zip_longest([lead + first], rest or [""], fillvalue=lead):
            self._text.append(f"{left:<{_LABEL_WIDTH}}  {right}".rstrip())

    def table(self, columns: Sequence[str], rows: Sequence[Row]) -> None:
        body = [_cells(row) for row in rows]
        numeric = [any(isinstance(row[at].value, int) for row in body) for at in range(len(columns))]
        grid = [_cells([Cell(name, "strong") for name in columns]), *body]

        def html_row(row: list[Cell], tag: str) -> str:
            cells = (
                f'<{tag} style="text-align:{"right" if right else "left"};padding:3px 10px;vertical-align:top;'
                f'{_TONES[cell.tone]}">{_html(cell.value)}</{tag}>'
                for cell, right in zip(row, numeric, strict=True)
            )
            return f'<tr style="border-bottom:{_BORDER}">{"".join(cells)}</tr>'

        head, lines = html_row(grid[0], "th"), "".join(html_row(row, "td") for row in body)
        table = f'<table style="margin:0;border-collapse:collapse;table-layout:auto"><thead>{head}</thead>'
        self._html.append(f'<div style="overflow-x:auto">{table}<tbody>{lines}</tbody></table></div>')

        texts = [[" ".join(printable(cell.value).splitlines()) for cell in row] for row in grid]
        widths = [max(len(row[at]) for row in texts) for at in range(len(columns))]
        for row in texts:
            padded = (t.rjust(w) if r else t.ljust(w) for t, w, r in zip(row, widths, numeric, strict=True))
            self._text.append("  ".join(padded).rstrip())

    def html(self) -> str:
        # The classes keep MathJax from reading "$.id ... $.total" as a formula.
        return f'<div class="celigo-nb tex2jax_ignore mathjax_ignore">{"".join(self._html)}</div>'

    def text(self) -> str:
        return "\n".join(self._text).strip("\n")

    def _repr_html_(self) -> str:
        return self.html()

    def __repr__(self) -> str:
        return self.text()

"""Puts notebooks that have run into one page."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from celigo_nb.commands.lessons.collecting import Collected
from celigo_nb.commands.lessons.fixed_cells import outputs_html, source_html, without_spoilers
from celigo_nb.commands.lessons.hiding import Hider
from celigo_nb.commands.lessons.markup import Markup, real
from celigo_nb.commands.lessons.protocol import Lesson, LessonCell
from celigo_nb.commands.lessons.running import RunNotebook, place
from celigo_nb.course.live import LiveCell, LiveFeed, live_kit
from celigo_nb.display.answering import static_file
from celigo_nb.display.blocks import templates
from celigo_nb.redactor import redactor

_RULE = f"\n{'-' * 79}\n"
_HOLDS_SECRETS = "it holds a secret, or a value from a private mock or a pulled record"
_ASKS_FOR_PREDICTION = re.compile(r"\bpredict(?:ion)?\b", re.IGNORECASE)


@dataclass
class Part:
    """One cell of the page, as templates/lesson.html shows it."""

    kind: str
    html: str
    outputs: list[str] = field(default_factory=list)
    reason: str = ""
    """Why a hook or an exercise is fixed."""
    number: int = 0
    """A live cell's position in `Page.cells`."""
    task: str = ""
    """A fixed exercise's."""
    folded: bool = False


@dataclass
class Chapter:
    anchor: str
    title: str
    parts: list[Part]


class Page:
    """`cells` are the live ones. `remarks` name each thing that could not be kept as it is, with its place."""

    def __init__(self, notebooks: Sequence[RunNotebook]) -> None:
        self.cells: list[LessonCell] = []
        self.remarks: list[str] = []
        self._anchors = dict(_anchors([each.path for each in notebooks]))
        self._tasks: Counter[str] = Counter()
        self._data: list[list[LiveFeed]] = []
        self._where = ""
        self._awaits_prediction = False
        self._spoilers = {text for each in notebooks for text in _spoilers(each)}
        self._chapters = [self._chapter(each) for each in notebooks]

    def html(self) -> str:
        lesson = Lesson(self.cells, self._data, live_kit(cell.live for cell in self.cells) if self.cells else None)
        script = _inert(static_file("lesson.js"))
        html = (
            templates()
            .get_template("lesson.html")
            .render(
                chapters=self._chapters,
                style=static_file("lesson.css"),
                script=script,
                script_hash=b64encode(sha256(script.encode()).digest()).decode(),
                data=json.dumps(msgspec.to_builtins(lesson), separators=(",", ":")).replace("<", "\\u003c"),
                licences=_licences(),
            )
        )
        # UTF-8 has no way to write half of a character.
        return html.encode(errors="replace").decode()

    def _chapter(self, notebook: RunNotebook) -> Chapter:
        redactor.harmless_names = notebook.learned.harmless_names
        anchor = self._anchors[real(notebook.path)]
        markup = Markup(notebook.path, self._anchors, Hider(notebook.learned.private), self._remark)
        parts, self._awaits_prediction = [], False
        for position, cell in enumerate(notebook.cells):
            self._where = place(notebook.path, position)
            tags = cell.metadata.get("tags", [])
            if cell.source.strip() and "remove-cell" not in tags:
                part = self._part(cell, notebook.collected.get(position, []), markup, anchor)
                part.folded = "hide-input" in tags or bool(cell.metadata.get("jupyter", {}).get("source_hidden"))
                parts.append(part)
        return Chapter(anchor, markup.title or markup.hider.prose(notebook.path.stem), parts)

    def _part(self, cell: Any, collected: list[Collected], markup: Markup, anchor: str) -> Part:
        hider = markup.hider
        if cell.cell_type == "markdown":
            self._awaits_prediction = bool(_ASKS_FOR_PREDICTION.search(cell.source))
            return Part("prose", markup.markdown(cell.source, hider.prose, cell.get("attachments")))
        if cell.cell_type != "code":
            return Part("prose", f"<pre>{escape(hider.prose(cell.source))}</pre>")
        source, notes = source_html(hider.source(without_spoilers(cell.source, self._spoilers))), []
        for each in collected:
            if each.live and hider.source(cell.source) == cell.source and not hider.finds_in([each.start, each.live]):
                self.cells.append(self._live_cell(each, cell.source, [anchor, markup.title], hider))
                return Part("live", source, number=len(self.cells) - 1)
            notes.append(hider.prose(f"{each.name} cannot stay live, because {each.reason or _HOLDS_SECRETS}."))
        for note in (notes := list(dict.fromkeys(notes))):
            self._remark(note)
        task = hider.prose("\n".join(_unsaid(each.task, cell.source) for each in collected).strip())
        return Part("fixed", source, outputs_html(cell.outputs, markup), " ".join(notes), task=task)

    def _live_cell(self, collected: Collected, source: str, notebook: list[str], hider: Hider) -> LessonCell:
        """Its id lasts when the lesson is written again, unless its own task has changed."""
        # A plan cannot be decoded, so the parts stay as the JSON that the page needs.
        live = LiveCell(*(collected.live[name] for name in LiveCell.__struct_encode_fields__))
        task = json.dumps([notebook, source, (collected.live["exercise"] or {}).get("solution")])
        self._tasks[task] += 1
        cell_id = sha256(f"{task}{self._tasks[task]}".encode()).hexdigest()[:16]
        feeds, live.feeds = live.feeds, []
        if feeds not in self._data:
            self._data.append(feeds)
        return LessonCell(
            id=cell_id,
            name=collected.name,
            line=source.strip().partition("\n")[0],
            start=collected.start,
            lines_above=collected.lines_above,
            task=hider.prose(_unsaid(collected.task, collected.start)),
            runs_at_once=not (live.exercise or self._awaits_prediction),
            live=live,
            data=self._data.index(feeds),
        )

    def _remark(self, text: str) -> None:
        self.remarks.append(f"{self._where}: {text}")


def _spoilers(notebook: RunNotebook) -> Iterator[str]:
    for each in chain.from_iterable(notebook.collected.values()):
        yield from each.spoilers


def _unsaid(task: str, code: str) -> str:
    """The task, or nothing if the code's comments give it already."""
    task_words, code_words = (re.sub(r"[\s/]", "", each) for each in (task, code))
    return "" if task_words in code_words else task


def _anchors(paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    taken: set[str] = set()
    for path in paths:
        anchor = re.sub(r"[^\w-]", "-", path.stem)
        while anchor in taken:
            anchor += "-"
        taken.add(anchor)
        yield real(path), anchor


def _licences() -> str:
    """Of the libraries in the page's script and in the engine, each once."""
    folders = files("celigo_nb.display") / "static", files("celigo_nb.engine") / "bundles"
    texts = ((folder / "THIRD-PARTY-LICENSES.txt").read_text(encoding="utf-8") for folder in folders)
    return _RULE.join(dict.fromkeys(notice for text in texts for notice in text.split(_RULE)))


def _inert(script: str) -> str:
    """A script with nothing in its texts that an HTML parser would act on."""
    return re.sub(r"<(?=/script|!--)", r"\\x3c", script, flags=re.IGNORECASE)

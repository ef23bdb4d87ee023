"""What a lesson's page is given. Its script is in labextension/src/lesson/page/."""

from msgspec import Struct

from celigo_nb.course.live import LiveCell, LiveFeed, LiveKit


class LessonCell(Struct, rename="camel"):
    id: str
    """What the learner's answer is kept under."""
    name: str
    """The exercise's, or the hook point's."""
    line: str
    """The magic's own."""
    start: str
    lines_above: int
    """Those above the code in the notebook's cell, so that each line has the same number in both."""
    task: str
    """An exercise's, unless the comments in `start` give it."""
    runs_at_once: bool
    live: LiveCell
    """Without its feeds."""
    data: int
    """The position of its feeds in `Lesson.data`."""


class Lesson(Struct):
    cells: list[LessonCell]
    data: list[list[LiveFeed]]
    """Each set of records once, as many cells run on the same."""
    kit: LiveKit | None
    """None if no cell is live."""

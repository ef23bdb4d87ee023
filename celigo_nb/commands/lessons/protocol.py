"""What a lesson's page is given. Its script is in labextension/src/lesson/page/."""

from msgspec import Struct

from celigo_nb.course.live import LiveCell, LiveFeed, LiveKit


class LessonCell(Struct):
    id: str
    """What the learner's answer is kept under."""
    name: str
    """The exercise's, or the hook point's."""
    line: str
    """The magic's own."""
    start: str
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

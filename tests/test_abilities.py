"""The growth benchmark's table has every public ability, so a new one cannot go untimed."""

import pytest

from benchmarks.abilities import ABILITIES, EXEMPT
from benchmarks.growth import Timing, scene_of, seconds_of
from celigo_nb.commands.cli import _parsers
from celigo_nb.commands.magics import MAGICS
from celigo_nb.display import protocol as explorer
from celigo_nb.display.debugger.view_protocol import ViewQuestions
from celigo_nb.display.profile.protocol import ProfileQuestions
from celigo_nb.workspace.routing import protocol as lab
from tests.test_docstrings import PUBLIC

WIDGETS = {"explorer": explorer.Questions, "debugger": ViewQuestions, "profile": ProfileQuestions, "lab": lab.Questions}


def test_each_public_ability_is_timed_or_exempt():
    public = {*PUBLIC, *(f"%{each.name}" for each in MAGICS), *(f"cli.{name}" for name in _parsers()[1])}
    public |= {f"{widget}.{name}" for widget, questions in WIDGETS.items() for name in questions.__annotations__}
    timed, exempt = {name.partition(",")[0] for name in ABILITIES}, set(" ".join(EXEMPT.values()).split())
    assert sorted(public - timed - exempt) == [], "Add these to benchmarks/abilities.py."
    assert sorted((timed | exempt) - public) == []
    assert not timed & exempt


@pytest.mark.parametrize(
    ("shape", "small", "large", "fails"),
    [
        ("records", 0.1, 0.2, False),
        ("records", 0.1, 1, True),
        ("records", 0.001, 0.01, False),
        ("lines", 0.1, 1.2, False),
        ("lines", 0.1, 10, True),
    ],
)
def test_why_may_grow_with_an_orders_lines_and_not_with_the_run(shape, small, large, fails):
    assert Timing("Run.why", shape, small, large).grows_too_much == fails


@pytest.mark.slow
def test_each_ability_can_be_called():
    with scene_of("flows", 1) as scene:
        assert len([seconds_of(name, scene) for name in ABILITIES]) == len(ABILITIES)

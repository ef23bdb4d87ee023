"""Nothing saved is lost, whatever several workspaces, an editor and a failing machine do to a folder or a zip.

Every version of a flow or script carries a mark of its own, such as `v12v`. The model knows only those marks: which are
in each place, and which each workspace holds and has seen there.
"""

import itertools
import os
import random
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from celigo_nb import CeligoError, Workspace
from tests.flows.downloads.file_faults import FAULTS, Crash, failing
from tests.flows.downloads.shop import edit_by_hand

SEEDS = 40 * int(os.environ.get("FUZZ_SCALE", "1"))
NAMES = ("flow a", "flow b", "script c", "script d")
INTEGRATION = {"_id": "a" * 24, "name": "Shop"}

pytestmark = pytest.mark.filterwarnings("ignore:Unsaved edits")


def define(ws, name, mark):
    ws.add({"integrations": [INTEGRATION]})
    if name.startswith("script"):
        ws.define_script(name, f"// {mark}\n")
    else:
        steps = "pageGenerators: [{export: {name: shop}}]\npageProcessors: [{import: {name: erp}}]"
        ws.define_flow(name, f"description: {mark}\n{steps}")


def marks(ws):
    documents = ws.documents()
    return {each["name"]: re.search(r"v\d+v", str(each))[0] for each in documents["flows"] + documents["scripts"]}


def marks_at(path):
    return marks(Workspace.load(path)) if path.exists() else {}


@dataclass
class User:
    ws: Workspace
    began: int | None = None
    holds: dict = field(default_factory=dict)
    unsaved: set = field(default_factory=set)
    seen: dict = field(default_factory=dict)
    """The mark by place and name."""


class World:
    def __init__(self, seed, folder, pool):
        self.random, self.pool, self.clock = random.Random(seed), pool, itertools.count()
        self.places = self.random.choice([["out"], ["out.zip"], ["out", "out.zip"]])
        self.folder, self.disk = folder, {place: {} for place in self.places}
        self.written = {}
        """When a save put each mark in each place. An editor's marks are not here."""
        self.users = [self.new_user() for _ in range(3)]

    def new_user(self):
        ws = Workspace()
        ws._state.pool = self.pool
        return User(ws)

    def new_mark(self):
        return f"v{next(self.clock)}v"

    def step(self):
        weights = {self.edit: 6, self.save: 6, self.load: 4, self.hand_edit: 1, self.restart: 2, self.run: 0.3}
        (action,) = self.random.choices(list(weights), list(weights.values()))
        user = self.random.choice(self.users)
        action(user, self.random.choice(self.places))
        if user.holds and user.began is None:
            user.began = next(self.clock)
        assert marks(user.ws) == user.holds

    def edit(self, user, _, name=None):
        name, mark = name or self.random.choice(NAMES), self.new_mark()
        define(user.ws, name, mark)
        user.holds[name] = mark
        user.unsaved.add(name)

    def run(self, user, _):
        if "flow a" in user.holds:
            assert len(user.ws.run("flow a", [{"id": 1}]).sent()) == 1

    def restart(self, user, place):
        """A new kernel, which defines the same names again, or none."""
        fresh = self.users[self.users.index(user)] = self.new_user()
        for name in user.holds if self.random.random() < 0.7 else []:
            self.edit(fresh, place, name)
            fresh.began = next(self.clock)

    def hand_edit(self, _, place):
        if disk := self.disk[place]:
            name, mark = self.random.choice(sorted(disk)), self.new_mark()
            edit_by_hand(self.folder / place, disk[name], mark)
            disk[name] = mark

    def load(self, user, place):
        if not (disk := self.disk[place]):
            return
        at_risk = {name: user.holds[name] for name in user.unsaved & disk.keys() if user.holds[name] != disk[name]}
        report = user.ws.add_from(self.folder / place)
        user.holds |= disk
        user.unsaved -= disk.keys()
        user.seen |= {(place, name): mark for name, mark in disk.items()}
        if at_risk:
            assert all(any(name in each for each in report.set_aside) for name in at_risk)
            if self.random.random() < 0.5:
                user.ws.restore(report.restore_number)
                assert marks(user.ws).items() >= at_risk.items()
                user.holds = marks(user.ws)
                user.unsaved |= at_risk.keys()

    def save(self, user, place):
        if not user.holds:
            return
        path, before = self.folder / place, self.disk[place]
        going = {name: mark for name, mark in before.items() if user.holds.get(name) != mark}
        unseen = {name: mark for name, mark in going.items() if user.seen.get((place, name)) != mark}
        options = {"overwrite": True} if self.random.random() < 0.1 else {}
        fault = self.random.choice(FAULTS) if self.random.random() < 0.4 else None
        ending = None
        try:
            with failing(fault, self.random.randrange(70 if place == "out" else 8)):
                user.ws.save(path, **options)
        except (CeligoError, KeyboardInterrupt, Crash) as error:
            ending = error
        after = self.disk[place] = marks_at(path)
        if isinstance(ending, CeligoError):
            assert after == before
            if "No space" not in str(ending):
                assert not options and any(name in str(ending) for name in unseen), ending
        elif ending is None or after != before:
            assert after.items() >= user.holds.items() and after.items() <= user.holds.items() | before.items()
            self.check_replaced(
                user, place, {name: mark for name, mark in unseen.items() if after.get(name) != mark}, options
            )
            changed = {name: mark for name, mark in after.items() if before.get(name) != mark}
            self.written |= {(place, mark): next(self.clock) for mark in changed.values()}
            user.seen |= {(place, name): mark for name, mark in (changed if ending else user.holds).items()}
            user.unsaved.clear()

    def check_replaced(self, user, place, replaced, options):
        """An unseen version goes only on request, or for what looks like a notebook run again. It is backed up."""
        for name, mark in replaced.items():
            if not options:
                assert name in user.holds, f"{name} was removed"
                assert (place, mark) in self.written, f"{name} was edited by hand"
                assert self.written[place, mark] < user.began, f"{name} was saved meanwhile"
            backups = self.folder.glob(".celigo-nb-backups/*.zip")
            assert any(marks_at(each).get(name) == mark for each in backups), f"{name} has no backup"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_sequence_loses_saved_work(seed, ws, tmp_path):
    world = World(seed, tmp_path, ws._state.pool)
    for _ in range(50):
        world.step()
    assert {place: marks_at(tmp_path / place) for place in world.places} == world.disk


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("place", ["out", "out.zip"])
def test_a_fault_at_any_file_operation_leaves_one_whole_save(place, fault, ws, tmp_path):
    def scripts(**by_id):
        return {"scripts": [{"_id": key * 24, "name": name, "content": code} for key, (name, code) in by_id.items()]}

    def load(documents):
        (tmp_path / "in.json").write_text(str(documents).replace("'", '"'))
        ws.add_from(tmp_path / "in.json")

    path, pool = tmp_path / "work" / place, ws._state.pool
    old, new = {"before": "v1v", "edited": "v2v"}, {"renamed": "v1v", "edited": "v3v", "added": "v4v"}
    for at in itertools.count():
        shutil.rmtree(path.parent, ignore_errors=True)
        ws = Workspace()
        # A load inspects its scripts, and a worker of its own would cost far more than the saves.
        ws._state.pool = pool
        load(scripts(a=("before", "v1v"), b=("edited", "v2v")))
        with failing(None, 0):
            ws.save(path)
        load(scripts(a=("renamed", "v1v"), b=("edited", "v3v"), c=("added", "v4v")))
        with failing(fault, at) as tried, suppress(CeligoError, KeyboardInterrupt, Crash):
            ws.save(path)
        assert marks_at(path) in (old, new), f"{fault} at {tried[at:][:1]}, number {at}"
        load(scripts(b=("edited", "v5v")))
        with failing(None, 0):
            ws.save(path)
        assert marks_at(path) == new | {"edited": "v5v"}
        if at >= len(tried):
            break
    assert at > 3

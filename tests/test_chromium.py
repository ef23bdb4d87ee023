"""Getting a browser, on a PATH of the test's own and with installers that download nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.browser import chromium as getter


def write_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Machine:
    """Has apt and no browser. The installer that `works` names puts the real Chromium on its PATH."""

    def __init__(self, folder, real_chromium):
        self.folder, self.works, self.tried = folder, None, []
        self._start = f'PATH="{os.environ["PATH"]}" exec "{real_chromium}" "$@"'
        write_program(folder / "apt-get", "exit 1")

    def add_browser(self):
        write_program(self.folder / "google-chrome", self._start)

    def run(self, command, **_):
        if "install" in command:
            self.tried.append("playwright" if "playwright" in command else command[0])
            if self.tried[-1] == self.works:
                self.add_browser()


@pytest.fixture(scope="module")
def chromium():
    return getter.find() or pytest.fail(getter.MISSING, pytrace=False)


@pytest.fixture
def machine(chromium, tmp_path, monkeypatch):
    machine = Machine(tmp_path, chromium)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "downloads"))
    monkeypatch.setattr(subprocess, "run", machine.run)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    return machine


def test_a_browser_that_starts_is_used_and_nothing_is_installed(machine):
    write_program(machine.folder / "chromium", "exit 1")
    machine.add_browser()
    assert (Path(getter.ensure()).name, machine.tried) == ("google-chrome", [])


@pytest.mark.parametrize("tried", [["playwright"], ["playwright", "apt-get"]])
def test_installers_are_tried_until_one_works(machine, tried):
    machine.works = tried[-1]
    assert (getter.ensure(), machine.tried) == (shutil.which("google-chrome"), tried)


def test_without_root_apt_is_left_alone_and_the_failure_says_what_to_do(machine, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match="need Chromium"):
        getter.ensure()
    assert machine.tried == ["playwright"]

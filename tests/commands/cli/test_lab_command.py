import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from jupyterlab.labapp import LabApp

from celigo_nb.commands import cli
from celigo_nb.commands.cli import lab


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    """Notebooks in a data folder that Jupyter searches first."""
    folder = tmp_path / "data" / "celigo-nb" / "notebooks"
    folder.mkdir(parents=True)
    for name in [lab.FIRST_NOTEBOOK, "02-next.ipynb"]:
        (folder / name).write_text(f"shipped {name}")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def launched(monkeypatch):
    """The arguments that JupyterLab was started with."""
    arguments = []
    monkeypatch.setattr(LabApp, "launch_instance", arguments.extend)
    return arguments


def test_lab_copies_the_notebooks_and_opens_the_first(launched):
    cli.main(["lab", "my work/new folder"])
    folder = Path("my work/new folder").resolve()
    assert sorted(each.name for each in folder.iterdir()) == [lab.FIRST_NOTEBOOK, "02-next.ipynb"]
    assert launched == [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{lab.FIRST_NOTEBOOK}"]


def test_lab_never_overwrites(capsys):
    folder = Path("celigo-notebooks")
    folder.mkdir()
    (folder / lab.FIRST_NOTEBOOK).write_text("my edits")
    cli.main(["lab"])
    assert (folder / lab.FIRST_NOTEBOOK).read_text() == "my edits"
    assert (folder / "02-next.ipynb").read_text() == "shipped 02-next.ipynb"
    assert "Copied 1 " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "folder", "passed_on"),
    [
        (["work", "--port", "8899"], "work", ["--port=8899"]),
        (["--port", "0", "--ip", "127.0.0.1"], "celigo-notebooks", ["--port=0", "--ip=127.0.0.1"]),
        (["--no-browser", "work", "--log-level=WARN"], "work", ["--no-browser", "--log-level=WARN"]),
    ],
)
def test_other_options_go_to_jupyterlab(launched, arguments, folder, passed_on):
    cli.main(["lab", *arguments])
    assert launched[0] == f"--ServerApp.root_dir={Path(folder).resolve()}"
    assert launched[2:] == passed_on


def test_a_file_in_place_of_the_folder_is_refused_in_one_line(launched):
    Path("taken").touch()
    with pytest.raises(SystemExit, match=r"^celigo-nb: .*'taken'$"):
        cli.main(["lab", "taken"])
    assert not launched


def test_missing_notebooks_are_reported(monkeypatch):
    monkeypatch.setattr(lab, "jupyter_path", lambda *_: ["nowhere"])
    with pytest.raises(SystemExit, match="Install celigo-nb again"):
        cli.main(["lab"])


def test_the_installed_command_gives_its_version():
    command = Path(sys.executable).with_name("celigo-nb")
    assert subprocess.check_output([command, "--version"], text=True).strip() == version("celigo-nb")

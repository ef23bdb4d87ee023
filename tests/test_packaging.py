"""Packs a copy of what is already built: an sdist, then a wheel from that sdist with no Node in reach."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from celigo_nb.commands.cli.lab import FIRST_NOTEBOOK

ROOT = Path(__file__).parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
SHARE = f"celigo_nb-{VERSION}.data/data/share/jupyter"


def build(target, project, **environment):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target]
    subprocess.run(command, cwd=project, env={**os.environ, "PATH": "", **environment}, check=True)
    return next((project / "dist").iterdir())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    project = tmp_path_factory.mktemp("packaging") / "project"
    shutil.copytree(ROOT, project, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "node_modules", "dist"))
    shutil.unpack_archive(build("sdist", project, SKIP_JUPYTER_BUILDER="1"), project.parent)
    unpacked = project.parent / f"celigo_nb-{VERSION}"
    checkpoints = unpacked / "notebooks" / ".ipynb_checkpoints"
    checkpoints.mkdir()
    (checkpoints / "old-checkpoint.ipynb").touch()
    with zipfile.ZipFile(build("wheel", unpacked)) as archive:
        yield archive


def test_the_wheel_holds_every_module_bundle_and_notebook(wheel):
    package = [*ROOT.glob("celigo_nb/**/*.py"), *ROOT.glob("celigo_nb/engine/bundles/*.js")]
    package += ROOT.glob("celigo_nb/display/templates/*")
    expected = {
        *(file.relative_to(ROOT).as_posix() for file in package),
        *(f"{SHARE}/celigo-nb/notebooks/{file.name}" for file in ROOT.glob("notebooks/*.ipynb")),
        f"{SHARE}/celigo-nb/notebooks/{FIRST_NOTEBOOK}",
        "celigo_nb/engine/bundles/pipeline.js",
        "celigo_nb/py.typed",
    }
    assert expected - set(wheel.namelist()) == set()


def test_the_wheel_holds_the_extension_where_jupyterlab_looks(wheel):
    folder = f"{SHARE}/labextensions/celigo-nb"
    manifest = json.loads(wheel.read(f"{folder}/package.json"))
    assert manifest["version"] == VERSION
    assert f"{folder}/{manifest['jupyterlab']['_build']['load']}" in wheel.namelist()


def test_the_wheel_credits_the_libraries_that_it_bundles(wheel):
    notices = [name for name in wheel.namelist() if name.endswith("THIRD-PARTY-LICENSES.txt")]
    credited = {line for name in notices for line in wheel.read(name).decode().splitlines()}
    assert set(json.loads((ROOT / "package.json").read_text())["dependencies"]) <= credited
    extension = json.loads(wheel.read(f"{SHARE}/labextensions/celigo-nb/static/third-party-licenses.json"))
    assert "@codemirror/lang-yaml" in [package["name"] for package in extension["packages"]]


def test_the_wheel_holds_no_sources_or_leftovers(wheel):
    unwanted = ["tsconfig.json", ".ipynb_checkpoints", "__pycache__", "node_modules", "celigo_nb/labextension"]
    assert [name for name in wheel.namelist() if name.endswith(".ts") or any(part in name for part in unwanted)] == []


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "://" in package.get("resolved", "")] == []


def test_node_reads_scripts_under_the_checkout_as_commonjs():
    """`"type": "module"` would reach into .venv and break the yarn.js that JupyterLab runs."""
    assert "type" not in json.loads((ROOT / "package.json").read_text())

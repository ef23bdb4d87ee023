"""A field that is classed as simulated is one that the code reads."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import celigo_nb
from celigo_nb.flows.fields.parts import FIELDS

PACKAGE = Path(celigo_nb.__file__).parent
ENGINE = Path(__file__).parents[3] / "labextension/src/engine"


def camel(name):
    return re.sub(r"(?<=[a-z])_(.)", lambda letter: letter[1].upper(), name)


@cache
def names_read():
    """The keys that the code looks up: as text, or through a field of a typed view that something then uses."""
    lists = (PACKAGE / "flows/fields", PACKAGE / "flows/cells")
    folders = [PACKAGE / name for name in ("flows", "data", "engine", "workspace")]
    paths = [path for folder in folders for path in folder.rglob("*.py") if path.parent not in lists]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    used = {camel(node.attr) for node in nodes if isinstance(node, ast.Attribute)}
    used |= {name for path in ENGINE.rglob("*.ts") for name in re.findall(r"\.(\w+)", path.read_text(encoding="utf-8"))}
    declared = {
        camel(node.target.id) for node in nodes if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
    }
    return (declared & used) | {node.value for node in nodes if isinstance(node, ast.Constant)}


@pytest.mark.parametrize("part", FIELDS)
def test_every_simulated_field_is_read_somewhere(part):
    fields = FIELDS[part]
    holders = [key for key, child in fields.children.items() if FIELDS[child].simulated or FIELDS[child].children]
    claimed = {*fields.simulated.split(), *holders} - set(fields.without_effect.split())
    assert claimed - names_read() == set()

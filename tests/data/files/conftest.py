import pytest

from tests.support.flows import define, linear


@pytest.fixture
def read(ws, tmp_path):
    """Writes a file and runs it through an export with these `file` settings."""

    def read(name, content, export=None, **file):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return define(ws, linear({"file": file, **(export or {})})).run("f", tmp_path / name)

    return read

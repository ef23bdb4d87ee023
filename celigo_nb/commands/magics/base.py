"""What the groups of magics need of the shell."""

from typing import Any

from IPython.core.magic import Magics


class NotebookMagics(Magics):
    @property
    def _variables(self) -> dict[str, Any]:
        assert self.shell is not None
        variables: dict[str, Any] = self.shell.user_ns
        return variables

    def _write_next_cell(self, text: str) -> None:
        assert self.shell is not None
        self.shell.set_next_input(text)

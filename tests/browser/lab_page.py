"""JupyterLab as a user sees it, for browser tests."""

from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

import nbformat
from playwright.sync_api import Locator, Page, expect

PATIENCE_MS = 60_000
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


class LabPage:
    def __init__(self, page: Page, server: dict[str, Any]) -> None:
        self.page = page
        self.folder = Path(server["root_dir"])
        self._errors: list[str] = []
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        page.on("pageerror", lambda error: self._errors.append(error.stack or error.message))
        self._address = f"{server['url']}lab?reset&token={server['token']}"
        self.load()

    def load(self) -> None:
        """Loads the page afresh, with nothing open. Kernels keep running."""
        self.page.goto(self._address)
        self.page.wait_for_function("window.jupyterapp !== undefined")
        self.page.evaluate("jupyterapp.restored")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name: str, **arguments: Any) -> None:
        """Runs a JupyterLab command to its end."""
        self.page.evaluate("async call => { await jupyterapp.commands.execute(...call) }", [name, arguments])

    def open(self, *cells: str | nbformat.NotebookNode) -> str:
        """Opens a new notebook, waits for its kernel and gives its name. Text stands for a code cell."""
        nodes = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        name = f"{uuid4().hex[:8]}.ipynb"
        nbformat.write(nbformat.v4.new_notebook(cells=nodes, metadata=KERNEL), self.folder / name)
        self.open_file(name)
        return name

    def open_file(self, name: str) -> None:
        self.command("docmanager:open", path=name)
        self.page.wait_for_function(
            """name => {
              const { context, sessionContext } = jupyterapp.shell.currentWidget ?? {}
              return context?.path === name && sessionContext.session?.kernel?.status === 'idle'
            }""",
            arg=name,
        )

    def save(self) -> None:
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def close_all(self) -> None:
        """Closes everything unsaved, and stops the kernels."""
        self.page.evaluate(
            """async () => {
              for (const widget of [...jupyterapp.shell.widgets('main')]) if (widget.context) widget.dispose()
              await jupyterapp.serviceManager.sessions.shutdownAll()
            }"""
        )

    def run_all(self) -> None:
        """Runs every cell, and returns when the last has finished or one has failed."""
        self.command("notebook:run-all-cells")

    def cell(self, index: int = 0) -> Locator:
        return self.page.locator(".jp-NotebookPanel:visible .jp-Cell").nth(index)

    def editor(self, index: int = 0) -> Locator:
        return self.cell(index).locator(".jp-InputArea .cm-content")

    def output(self, index: int = 0) -> Locator:
        return self.cell(index).locator(".jp-OutputArea")

    def source(self, index: int = 0) -> str:
        script = "index => jupyterapp.shell.currentWidget.model.cells.get(index).sharedModel.source"
        return self.page.evaluate(script, index)

    def edit(self, index: int = 0, line: int = -1) -> None:
        """Puts the cursor at the end of a cell's line, counted as in a Python list."""
        self.editor(index).locator(".cm-line").nth(line).click()
        self.page.keyboard.press("End")

    def set_theme(self, theme: Literal["light", "dark"]) -> None:
        name = f"JupyterLab {theme.title()}"
        self.command("apputils:change-theme", theme=name)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", name)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def screenshot(self, index: int, path: Path) -> None:
        self.cell(index).screenshot(path=path)

    def reset(self) -> list[str]:
        """Closes everything, and gives what the page has thrown since the last reset."""
        errors = self._errors.copy()
        self.close_all()
        self.set_theme("light")
        self._errors.clear()
        return errors

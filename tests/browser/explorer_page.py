"""The run explorer as a user sees it, found by the roles and names that a screen reader would give."""

import re

from playwright.sync_api import Locator, expect

from tests.browser.lab_page import LabPage


class ExplorerPage:
    def __init__(self, root: Locator) -> None:
        self.root = root
        self.diagram = root.locator(".cx-diagram")
        self.grid = root.get_by_role("grid")
        self.rows = self.grid.locator("tbody tr")
        self.keys = self.grid.get_by_role("rowheader")
        self.record = root.get_by_role("region", name="Record", exact=True)
        self.search = root.get_by_role("searchbox")
        self.expression = root.locator(".cx-table .cx-expression code")
        self.finder = root.get_by_role("textbox", name="Trace key")
        self.path = root.get_by_role("region", name="Path of the record")
        self.visits = self.path.locator(".cx-visit > button")
        self.visited = self.diagram.locator("button[aria-description]")
        self.kernel = root.get_by_role("status", name="Kernel")

    def button(self, name: str | re.Pattern[str]) -> Locator:
        return self.root.get_by_role("button", name=name)

    def items(self, name: str) -> Locator:
        return self.root.get_by_role("list", name=name).get_by_role("listitem")

    def step(self, name: str) -> Locator:
        return self.root.get_by_role("toolbar", name="Steps").get_by_title(name, exact=True)

    def tabs(self, name: str) -> Locator:
        return self.root.get_by_role("tablist", name=name).get_by_role("tab")

    def stage(self, name: str) -> Locator:
        return self.tabs("Stages").filter(has=self.root.page.get_by_text(name, exact=True))

    def tab(self, name: str) -> Locator:
        return self.tabs("Tables").filter(has_text=name)

    def open(self, step: str, stage: str, tab: str) -> None:
        for target in [self.step(step), self.stage(stage), self.tab(tab)]:
            target.click()
        self.expect_at(step, stage, tab)

    def expect_at(self, step: str, stage: str, tab: str) -> None:
        expect(self.step(step)).to_have_attribute("aria-pressed", "true")
        expect(self.stage(stage)).to_have_attribute("aria-selected", "true")
        expect(self.tab(tab)).to_have_attribute("aria-selected", "true")
        expect(self.root.locator(".cx-table")).to_have_attribute("aria-busy", "false")

    def expect_nothing_spills(self) -> None:
        """Only the diagram, the grid and code may be wider than the explorer, and they scroll."""
        spilling = self.root.evaluate(
            """root => [...root.querySelectorAll('*')]
              .filter(part => !part.parentElement.closest('.cx-scroller, .cx-grid, .cx-record-body, .cx-cut, pre'))
              .filter(part => part.getBoundingClientRect().right > root.getBoundingClientRect().right + 1)
              .map(part => part.outerHTML.slice(0, 80))"""
        )
        assert spilling == []


class Notebook:
    """A notebook that tests share. Its setup runs once; each test has the last two cells to itself."""

    def __init__(self, lab: LabPage, *setup: str) -> None:
        self.lab = lab
        self.page = lab.page
        self.view_cell, self.side_cell = len(setup), len(setup) + 1
        lab.open(*setup, "", "")
        lab.run_all()
        expect(self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    def start(self, code: str, index: int) -> None:
        self.page.evaluate(
            """([code, index]) => {
              const notebook = jupyterapp.shell.currentWidget.content
              notebook.activeCellIndex = index
              notebook.deselectAll()
              notebook.activeCell.model.sharedModel.source = code
              window.cellRun = jupyterapp.commands.execute('notebook:run-cell')
            }""",
            [code, index],
        )

    def finish(self) -> None:
        self.page.evaluate("async () => { await cellRun }")

    def run(self, code: str) -> Locator:
        """Runs code without disturbing the explorer, and gives its output."""
        self.start(code, self.side_cell)
        self.finish()
        return self.lab.output(self.side_cell)

    def show(self, code: str) -> ExplorerPage:
        self.start(code, self.view_cell)
        self.finish()
        explorer = self.explorer(0)
        expect(explorer.root).to_be_visible()
        return explorer

    def explorer(self, number: int) -> ExplorerPage:
        return ExplorerPage(self.lab.output(self.view_cell).locator(".cx").nth(number))

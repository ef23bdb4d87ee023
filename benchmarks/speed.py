"""Times the tour's order flow, with every stage kept. Prints the best of several runs."""

import time
from collections.abc import Callable
from pathlib import Path

import nbformat

from celigo_nb import Workspace, samples

TOUR = Path(__file__).parents[1] / "notebooks" / "01-tour.ipynb"


def tour_cell(magic: str) -> str:
    cells = nbformat.read(TOUR, as_version=4).cells
    return next(cell.source for cell in cells if cell.source.startswith(magic)).partition("\n")[2]


def report(label: str, turns: int, work: Callable[[int], object]) -> None:
    seconds = []
    for turn in range(turns):
        start = time.perf_counter()
        work(turn)
        seconds.append(time.perf_counter() - start)
    print(f"{label}: {min(seconds):.3f} s", flush=True)


def main() -> None:
    script = tour_cell("%%celigo_script")
    small, large = samples.orders(1000), samples.orders(100_000)
    with Workspace() as ws:
        ws.define_script("orders", script)
        ws.define_flow("order_sync", tour_cell("%%celigo_flow"))

        def edit_and_run(turn: int) -> None:
            ws.define_script("orders", f"{script}\n// edit {turn}")
            ws.run("order_sync", small)

        report("Edit the script and run 1,000 orders", 7, edit_and_run)
        report("Run 100,000 orders", 3, lambda _: ws.run("order_sync", large))
        report("The same with a Python responder", 3, lambda _: ws.run("order_sync", large, {"erp": samples.erp}))

        lab = ws.route(ws.run("order_sync", samples.orders(11_000)))
        records = f"{lab.counts['records'].sum():,} records"

        def edit_condition(turn: int) -> object:
            lab.set_condition("Wholesale", f'channel == "wholesale" and total >= {turn}')
            return lab.counts

        def edit_script(turn: int) -> object:
            lab.set_script(f"function branching({{ record }}) {{ return [record.total >= {turn} ? 0 : 1] }}")
            return lab.counts

        report(f"Edit a condition in the routing lab, on {records}", 9, edit_condition)
        report("The same for a branching script", 9, edit_script)


if __name__ == "__main__":
    main()

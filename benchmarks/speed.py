"""Measures celigo-nb against floors taken in the same run: see docs/internals/performance.md.

Usage: speed.py [MEASURE ...]. Each measure has a process of its own. Exits 1 if a ratio is over its limit.
The words after a leading `growth` go to growth.py.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import psutil
from flows import HERE, SCRIPT, WITH_LOOKUP, workspace

import celigo_nb
from celigo_nb import Lookup, Run, Workspace, samples


class Ratio(NamedTuple):
    label: str
    ours: float
    floor: float
    limit: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        limit = f" (limit {self.limit}x)" if self.limit else ""
        figures = f"{self.ours:.3g} {self.unit} against {self.floor:.3g} {self.unit}"
        return f"{self.label}: {figures}, {self.ours / self.floor:.2f}x{limit}"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def written(orders: pd.DataFrame, folder: Path, copies: int = 1) -> Path:
    path = folder / f"{len(orders) * copies}.jsonl"
    for copy in range(copies):
        part = orders.assign(id=orders["id"] + copy * len(orders))
        part.to_json(path, orient="records", lines=True, date_format="iso", mode="a")
    return path


def floor(flow: str, path: Path) -> tuple[float, list[str]]:
    """The seconds in its loop, and what it sent."""
    seconds, *sent = subprocess.check_output(["node", HERE / "floor.mjs", flow, path], encoding="utf-8").split("\n")
    return float(seconds), sent


def check(run: Run, sent: list[str]) -> None:
    if run.sent("erp") != [json.loads(text) for text in sent]:
        sys.exit("The flow and its floor sent different records.")


def against_loop(flow: str, limit: float | None, ws: Workspace, folder: Path) -> Iterator[Ratio]:
    orders = samples.orders(100_000)
    path, turns = written(orders, folder), []
    for _ in range(5):
        (ours, run), (theirs, sent) = timed(lambda: ws.run(flow, orders)), floor(flow, path)
        turns.append((ours, theirs))
    check(run, sent)
    yield Ratio(f"100,000 orders through {flow}", *map(min, zip(*turns, strict=True)), limit)


def edit(ws: Workspace, folder: Path) -> Iterator[Ratio]:
    def edit_and_run(turn: int) -> Run:
        ws.define_script("orders", f"{SCRIPT}\n// {turn}")
        return ws.run("hooks", orders)

    orders = samples.orders(1000)
    path, turns = written(orders, folder), []
    for turn in range(9):
        (theirs, (_, sent)), (ours, run) = timed(lambda: floor("hooks", path)), timed(partial(edit_and_run, turn))
        turns.append((ours, theirs))
    check(run, sent)
    yield Ratio("Edit and run 1,000 orders", *map(min, zip(*turns, strict=True)), 0.5)


def scale(ws: Workspace, folder: Path) -> Iterator[Ratio]:
    from explorer import measures

    orders = samples.orders(1000)
    small, medium, large = (written(orders, folder, copies) for copies in (1, 100, 1000))
    process, done, sizes = psutil.Process(), threading.Event(), []

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                sizes.append(sum(each.memory_info().rss for each in [process, *process.children()]))

    threading.Thread(target=watch, daemon=True).start()
    few, base = ws.run("hooks", small), timed(lambda: ws.run("hooks", medium))[0]
    seconds, many = timed(lambda: ws.run("hooks", large))
    done.set()
    yield Ratio("A million orders, time", seconds, base, 11)
    yield Ratio("A million orders, memory", max(sizes) / 1e6, large.stat().st_size / 1e6, 2, "MB")
    for label, at_few, at_many in measures(few, many):
        yield Ratio(label.capitalize(), at_many, at_few, 3)


def load(*_: object) -> Iterator[Ratio]:
    program = (
        "import IPython, timeit; shell = IPython.InteractiveShell.instance();"
        "theirs = timeit.timeit('import pandas', number=1);"
        "print(timeit.timeit(lambda: shell.run_line_magic('load_ext', 'celigo_nb'), number=1), theirs)"
    )
    turns = [map(float, subprocess.check_output([sys.executable, "-P", "-c", program]).split()) for _ in range(5)]
    yield Ratio("%load_ext", *map(min, zip(*turns, strict=True)), 1)


def best_of_five(ours: Callable[[], Any], theirs: Callable[[], Any]) -> Iterator[float]:
    return map(min, zip(*[(timed(ours)[0], timed(theirs)[0]) for _ in range(5)], strict=True))


def responder(ws: Workspace, _: Path) -> Iterator[Ratio]:
    plain = partial(ws.run, "hooks", samples.orders(20_000))
    answered = partial(plain, {"erp": lambda sent: {"id": sent["order"]}})
    yield Ratio("20,000 orders with a Python responder", *best_of_five(answered, plain), 2.2)


def lookup(ws: Workspace, _: Path) -> Iterator[Ratio]:
    orders = samples.orders(20_000).assign(account=lambda rows: rows["id"] % 10_000)
    accounts = Lookup(pd.DataFrame({"account": range(10_000), "tier": "gold"}), on={"account": "account"})
    with workspace(WITH_LOOKUP) as other:
        looked_up = partial(other.run, "hooks", {"shop": orders, "crm": accounts})
        yield Ratio("20,000 orders with a Lookup", *best_of_five(looked_up, partial(ws.run, "hooks", orders)), 1.5)


def failing(ws: Workspace, _: Path) -> Iterator[Ratio]:
    def fail() -> None:
        other.reset()
        if len(other.run("hooks", orders).errors) != len(other.open_errors()):
            sys.exit("Some errors are not open.")

    orders = samples.orders(20_000)
    with workspace() as other:
        refusal = "{ errors: [{ code: 'closed', message: `Not ${order.id}` }] }"
        other.define_script("orders", SCRIPT.replace("{ data: { ...order, items: order.lines.length } }", refusal))
        yield Ratio("20,000 orders that preMap fails", *best_of_five(fail, partial(ws.run, "hooks", orders)), 1.8)


def profile(*_: object) -> Iterator[Ratio]:
    def by_hand() -> None:
        for table in (pd.json_normalize(orders).drop(columns="lines"), pd.json_normalize(orders, "lines")):
            for name in table:
                table[name].value_counts()

    orders = json.loads(samples.orders(100_000).to_json(orient="records", date_format="iso"))
    yield Ratio("A profile of 100,000 orders", *best_of_five(lambda: celigo_nb.profile(orders).df, by_hand), 0.5)


def routing(ws: Workspace, _: Path) -> Iterator[Ratio]:
    def edit_condition(turn: int) -> object:
        lab.set_condition("Web", f'channel == "web" and cents >= {turn}')
        return lab.counts

    seconds, run = timed(partial(ws.run, "hooks", samples.orders(10_000)))
    lab = ws.route(run)
    yield Ratio("A routing lab edit", min(timed(partial(edit_condition, turn))[0] for turn in range(9)), seconds)

    def check(turn: int) -> float:
        condition = 'channel == "c{}" and cents > {} and shipTo.country in ["k{}", "US"]'
        lab.set_branches({f"b{n}": condition.format(n % 5, n * 50 + turn * (n == 9), n % 7) for n in range(20)})
        return timed(lab.check)[0]

    yield Ratio("A check of 20 branches", min(map(check, range(5))), seconds)


def lines(ws: Workspace, _: Path) -> Iterator[Ratio]:
    """Each ratio is of the time for one line, so it stays near 1 if the time grows in line with the lines."""

    def microseconds_a_line(count: int, length: int, items: object) -> float:
        rows = [{"sku": skus[at % len(skus)], "quantity": at} for at in range(length)]
        orders = [{"id": number, "customerId": "C-001", "lines": rows} for number in range(count)]
        data = {"shop": orders, "customers": customers, "items": items}
        turns = [timed(partial(ws.run, "netsuite", data)) for _ in range(3 if count <= 2000 else 1)]
        if len(turns[0][1].sent("orders")) != count:
            sys.exit("Some orders were not sent.")
        return min(seconds for seconds, _ in turns) / (count * length) * 1e6

    ws.define_flow("netsuite", samples.netsuite_flow())
    customers = Lookup(samples.netsuite_records("customer"), on={"customerId": "entityid"})
    stock = samples.netsuite_records("item")
    skus, by_sku = list(stock["itemid"]), {row["itemid"]: row for row in stock.to_dict("records")}
    answers = {
        "a table": Lookup(stock, on={"lines[*].sku": "itemid"}),
        "a function": lambda order: by_sku[order["lines"][0]["sku"]],
    }
    for name, items in answers.items():
        few, many = (microseconds_a_line(2000, length, items) for length in (3, 20))
        for count, length, base in ((20_000, 3, few), (20_000, 20, many), (20, 2000, many)):
            label = f"A line of {count:,} orders of {length:,}, by {name}"
            yield Ratio(label, microseconds_a_line(count, length, items), base, 2, "µs")


def debug(ws: Workspace, _: Path) -> Iterator[Ratio]:
    """The last record that reaches preMap is the worst case: a script with state replays every page before it."""

    def run_and_debug(orders: pd.DataFrame) -> tuple[float, float]:
        seconds, run = timed(partial(ws.run, "hooks", orders))
        key = run.sent("erp")[-1]["order"]
        return timed(partial(run.debug, key, "erp", "preMap"))[0], seconds

    def best(count: int) -> tuple[float, ...]:
        orders = samples.orders(count)
        return tuple(map(min, zip(*(run_and_debug(orders) for _ in range(3)), strict=True)))

    few, some, many = best(1000), best(10_000), best(100_000)
    yield Ratio("The first debug in a run of 1,000 orders", *few)
    yield Ratio("The first debug in a run of 10,000 orders", *some, 1)
    yield Ratio("The first debug in a run of 100,000 orders, against one of 1,000", many[0], few[0], 2)
    ws.define_script("orders", f"{SCRIPT}\nlet state = 0")
    yield Ratio("The first debug in a run of 100,000 orders, with state", *best(100_000), 1)


def click(ws: Workspace, _: Path) -> Iterator[Ratio]:
    from explorer import clicks

    seconds, run = timed(partial(ws.run, "hooks", samples.orders(100_000)))
    turns = [dict(clicks(run)) for _ in range(3)]
    for label in turns[0]:
        best = min(turn[label] for turn in turns)
        yield Ratio(f"In 100,000 orders, {label}", best, seconds, 0.2 if "click" in label else None)


MEASURES = {
    "bulk": partial(against_loop, "hooks", 2.5),
    "edit": edit,
    "scale": scale,
    "load": load,
    "templates": partial(against_loop, "templates", None),
    "responder": responder,
    "lookup": lookup,
    "failing": failing,
    "profile": profile,
    "routing": routing,
    "lines": lines,
    "debug": debug,
    "click": click,
}


def main(names: list[str]) -> bool:
    if names[0] == "growth":
        return subprocess.call([sys.executable, "-m", "benchmarks.growth", *names[1:]], cwd=HERE.parent) != 0
    if unknown := set(names) - {*MEASURES, "growth"}:
        sys.exit(f"There is no measure {unknown.pop()}. Choose from: {', '.join(MEASURES)}, growth.")
    if len(names) > 1:
        return sum(subprocess.call([sys.executable, __file__, name]) for name in names) != 0
    with tempfile.TemporaryDirectory() as folder, workspace() as ws:
        ratios = list(MEASURES[names[0]](ws, Path(folder)))
    print(*ratios, sep="\n")
    return any(each.limit and each.ours > each.limit * each.floor for each in ratios)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or [*MEASURES, "growth"]))

"""Times the explorer's questions in a small run and a large one of the same flow."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from msgspec.structs import asdict

from celigo_nb import Run
from celigo_nb.display.explorer.answers import Answers
from celigo_nb.display.protocol import Question, Summaries

_ROWS = 25
_PLACES = [n / 20 for n in range(21)]
"""Shares of the way through a table. Each is asked for once, so no answer comes from a cache."""
_TABS = {"input": "input", "output": "output", "ignored": "ignored", "errors": "failed"}


def _median_seconds(ask: Callable[[Question], object], questions: list[Question]) -> float:
    seconds = []
    for question in questions:
        start = time.perf_counter()
        ask(question)
        seconds.append(time.perf_counter() - start)
    return median(seconds)


def _pages(run: Run, tab: str) -> list[Question]:
    """Of the stage where that table is longest; none if it is empty everywhere."""
    tallies = run._state.trace.tallies
    slot = max(tallies, key=lambda each: tallies[each][_TABS[tab]])
    rows = tallies[slot][_TABS[tab]]
    offsets = [int(max(rows - _ROWS, 0) * place) for place in _PLACES] if rows else []
    return [{"slot": slot, "tab": tab, "offset": offset, "limit": _ROWS} for offset in offsets]


def _new_explorer(run: Run) -> Answers:
    return Answers(run, run._state.trace, run._state.rule_engine)


def _timings(run: Run) -> Iterator[tuple[str, float]]:
    for tab in _TABS:
        if pages := _pages(run, tab):
            yield f"turn a page of {tab}", _median_seconds(lambda page: _new_explorer(run).table(page), pages)
    answers = _new_explorer(run)
    rows = [page | asdict(answers.table(page).rows[0]) for page in _pages(run, "input")]
    timed = partial(_median_seconds, questions=rows)
    yield "open a record", timed(answers.record)
    yield "trace a record", timed(answers.path)
    yield "offer keys near a mistyped one", timed(lambda row: answers.path({"key": f"{row['key']}x"}))


def measures(small_run: Run, large_run: Run) -> Iterator[tuple[str, float, float]]:
    """A label, and the median seconds in each run, for each kind of question that both can answer."""
    small = dict(_timings(small_run))
    for label, seconds in _timings(large_run):
        if label in small:
            yield label, small[label], seconds


def clicks(run: Run) -> Iterator[tuple[str, float]]:
    """The seconds for the first page, for the summaries, and for the slowest and the median click on a bar."""
    answers, question = _new_explorer(run), _pages(run, "input")[0]

    def summarized(asked: Question) -> Summaries:
        while not isinstance(answer := answers.summaries(asked), Summaries):
            pass
        return answer

    yield "the first page", _median_seconds(answers.table, [question])
    yield "the summaries", _median_seconds(summarized, [question])
    conditions = [column.summary.bars[0].condition for column in summarized(question).columns]
    clicked = [question | {"where": each} for each in conditions if each]
    seconds = [_median_seconds(lambda asked: (answers.table(asked), summarized(asked)), [each]) for each in clicked]
    yield "the median click on a bar", median(seconds)
    yield "the slowest click on a bar", max(seconds)

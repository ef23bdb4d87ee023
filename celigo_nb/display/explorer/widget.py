"""The explorer as an anywidget."""

import traitlets

from celigo_nb.display.answering import Answering, Asks, sendable, static_file
from celigo_nb.display.explorer.answers import Answers
from celigo_nb.display.explorer.expressions import option_arguments, run_expression
from celigo_nb.display.explorer.tables import TableAnswers
from celigo_nb.display.protocol import AboutRecords, Overview, Questions
from celigo_nb.flows.documents.live_store import Origin
from celigo_nb.trace.matching import RuleEngine
from celigo_nb.trace.record_table import TableOptions
from celigo_nb.trace.records import Selection
from celigo_nb.trace.trace import Trace


class Explorer(Answering):
    overview = traitlets.Dict().tag(sync=True)
    stale = traitlets.List(traitlets.Unicode()).tag(sync=True)
    reruns = traitlets.Bool().tag(sync=True)

    def __init__(self, overview: Overview, answers: Asks) -> None:
        self._esm, self._css = (static_file(name) for name in ("explorer.js", "explorer.css"))
        super().__init__(answers, overview=sendable(overview))


class RunExplorer(Explorer):
    def __init__(self, answers: Answers, origin: Origin, other_answers: Asks, *, reruns: bool) -> None:
        own = {name: getattr(answers, name) for name in Questions.__annotations__ if hasattr(answers, name)}
        super().__init__(answers.overview(), {**own, **other_answers})
        self._origin, self.reruns = origin, reruns
        origin.live_store.watch(self._check_origin)
        self._check_origin()

    def _check_origin(self) -> None:
        self.stale = sendable(self._origin.changed())


class RecordsTable(Answering):
    """The explorer's table alone, for a `Records`."""

    about = traitlets.Dict().tag(sync=True)

    def __init__(
        self, records: object, trace: Trace, engine: RuleEngine, selection: Selection, about: AboutRecords
    ) -> None:
        def python_for(_: object, options: TableOptions) -> str:
            return f"{run_expression(records)}.table({', '.join(option_arguments(options))})"

        self._esm, self._css = (static_file(name) for name in ("records.js", "explorer.css"))
        rows, tables = Answers(records, trace, engine), TableAnswers(trace, engine, python_for, selection=selection)
        methods = (tables.table, tables.summaries, rows.record, rows.value)
        super().__init__({each.__name__: each for each in methods}, about=sendable(about))

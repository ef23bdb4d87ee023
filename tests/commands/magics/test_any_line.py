"""Whatever follows a magic's name, it is read as written or refused with a CeligoError."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from IPython.core.completer import provisionalcompleter

from celigo_nb import CeligoError
from celigo_nb.commands.magics.flows import celigo_hook, celigo_run
from tests.support.fuzzing import seeded

TEXTS = st.text("ab -=#'é\\$\t{", max_size=5)
OPTIONS = [*celigo_run.options, *celigo_hook.options]
PIECES = [*OPTIONS, *"\"'=#-, ", " ", " ", "f", "src", "dst", "orders", "filter", "0", "²", "\ud800"]
LINES = st.lists(st.tuples(st.sampled_from([*PIECES, '""']), st.sampled_from([" ", " ", "", "="])), max_size=4).map(
    lambda pairs: "".join(piece + after for piece, after in pairs)
)
FLOW = "pageGenerators: [{export: {name: src}}]\npageProcessors: [{import: {name: dst}}]"


@seeded(100)
@given(TEXTS.filter(str.strip), st.dictionaries(TEXTS.filter(lambda name: name and name[:2] != "--"), TEXTS), TEXTS)
def test_quoted_words_read_back(flow, bindings, key):
    bound = " ".join(f'"{name}"="{value}"' for name, value in bindings.items())
    for option in (f'--key "{key}"', f'--key="{key}"'):
        arguments = celigo_run.parse(f' "{flow}" {option}  {bound} # "a comment', {})
        assert (arguments["flow"], arguments["key"]) == (flow, key)
        assert arguments["bindings"] == bindings


@seeded(40)
@given(st.sampled_from(["", "f ", "f orders ", "filter orders "]), LINES)
def test_any_line_runs_or_is_refused_and_can_be_completed(shell, current_ws, start, rest):
    current_ws.define_flow("f", FLOW)
    for magic in ("celigo_run", "celigo_route", "celigo_edit", "celigo_lint", "celigo_describe", "celigo_stub"):
        with suppress(CeligoError):
            shell.run_line_magic(magic, start + rest)
    with suppress(CeligoError):
        shell.run_cell_magic("celigo_hook", start + rest, "const filter = () => true")
    with provisionalcompleter():
        line = f"%celigo_run {start}{rest}"
        assert all(each.end == len(line) for each in shell.Completer.completions(line, len(line)))

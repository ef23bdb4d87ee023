import pytest
from IPython.core.completer import provisionalcompleter

from tests.support.flows import define, linear


@pytest.mark.parametrize(
    ("line", "words"), [("describe f", "Where records go"), ("lint f", "No problems"), ("lint", "1 flow")]
)
def test_they_return_their_report(shell, ws, line, words):
    define(ws, linear())
    assert words in repr(shell.run_cell(f"%celigo_{line}").result)


@pytest.mark.parametrize("line", ["%celigo_describe ", "%celigo_lint "])
def test_they_complete_flows(shell, ws, line):
    define(ws, linear())
    with provisionalcompleter():
        assert [each.text for each in shell.Completer.completions(line, len(line))] == ["f"]


def test_redefining_a_shared_script_names_its_flows(shell, ws, capsys):
    define(ws, linear({"hooks": {"preSavePage": "s.page"}}), "function page(o) { return o }")
    ws.define_flow("g", "pageGenerators: [{export: src}]\npageProcessors: [{import: dst}]")
    shell.run_cell("%%celigo_script s\nfunction page(o) { return {...o} }").raise_error()
    assert "holds for the flows f, g" in capsys.readouterr().out

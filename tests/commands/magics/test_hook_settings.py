import pytest

from celigo_nb import CeligoError
from celigo_nb.flows.hook_points import HOOK_POINTS, SETTINGS_SCOPES, settings_scopes

SETTINGS = {scope: {"of": scope} for scope in SETTINGS_SCOPES}
HOOKS = ["preSavePage", "inputFilter", "branching", "preMap", "postMap", "postSubmit"]


@pytest.mark.parametrize("hook", HOOKS)
def test_a_hook_gets_the_scopes_that_completion_offers(shell, hook):
    shell.user_ns["given"] = SETTINGS
    code = "function go(options) { throw new Error(Object.values(options.settings).map(each => each.of).join()) }"
    shell.run_cell(f"%%celigo_hook {hook} orders --settings given --to run\n{code}").raise_error()
    offered = list(settings_scopes(HOOK_POINTS[hook]))
    assert shell.user_ns["run"].errors["message"].iloc[0].endswith(",".join(offered))
    assert ("iClient" in offered, "flowGrouping" in offered) == (hook != "branching", True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"iclient": {"a": 1}}, 'Did you mean "iClient"'), ({"flow": {"a": 1}, "region": "EU"}, 'no scope "region"')],
)
def test_a_scope_that_does_not_exist_is_refused(ws, settings, words):
    with pytest.raises(CeligoError, match=words):
        ws.run_hook("filter", "function f() { return true }", [{}], settings=settings)


def test_settings_without_scopes_are_the_flows(ws):
    settings = {"export": True, "limits": {"most": 1}}
    run = ws.run_hook("transform", "function f(options) { return options.settings }", [{}], settings=settings)
    assert list(run.output("step")) == [{"flow": settings}]

import pytest

from celigo_nb.trace.probes import try_branches
from tests.support.flows import branched, by_script, define, into, rows


def survey_of(run, time_limit=None):
    step = run._state.trace.step("r")
    texts = list(run.stage("r", "route").input.texts())
    return try_branches(run._state.prober, run._state.trace.plan, step, step.stages[0], texts, time_limit)


def surveyed(run, time_limit=None):
    return survey_of(run, time_limit).records


def routed(ws, records, script=None, filters=("id > 2", "epochtime(at) > 0")):
    branches = [{"inputFilter": condition, "pageProcessors": [into(f"to{n}")]} for n, condition in enumerate(filters)]
    flow = branched(branches, **by_script("s.route")) if script else branched(branches)
    return define(ws, flow, script).run("f", records)


def test_a_survey_tries_every_branch_and_agrees_with_the_run(ws):
    run = routed(ws, [{"id": 3, "at": ""}, {"id": 1, "at": 5}, {"id": 1, "at": ""}, {"id": 1}] * 1500)
    found = surveyed(run)
    assert [each.verdicts[0] for each in found[-4:]] == [True, False, False, False]
    assert [each.verdicts[1] for each in found[-3:]] == [True, run.errors["message"][0], False]
    assert [each.error for each in found[-4:]] == [None] * 4


def test_a_survey_runs_a_branching_script(ws):
    found = surveyed(routed(ws, rows(2), "function route(o) {\n  return [o.record.id === 1 ? 1 : o.no.no] }"))
    assert (found[0].verdicts, found[1].location) == ([False, True], "s:2")


def test_a_survey_has_its_own_time_limit(ws):
    run = routed(ws, rows(1), "function route() { const end = Date.now() + 999; while (Date.now() < end); return [] }")
    assert (run.errors.empty, surveyed(run, 0.05)[0].error) == (True, "script did not terminate within time limit")


@pytest.mark.parametrize(
    ("condition", "remark"),
    [
        ('ship.cty == "x"', 'No record has the field ship.cty. Did you mean "ship.city"?'),
        ('city == "x"', 'No record has the field city. Did you mean "ship.city"?'),
        ('lines.sku == "A"', 'No record has the field lines.sku. Did you mean "lines[0].sku"?'),
        ("via == web", 'No record has the field web. Without quotes it names a field. For the text, write "web".'),
        ("via == settings.flow.via", "The step has no settings.flow.via."),
        ('lines[0].sku == "A" and ship', ""),
    ],
)
def test_a_survey_remarks_on_a_path_that_finds_nothing(ws, condition, remark):
    record = {"id": 1, "via": "web", "ship": {"city": "Oslo"}, "lines": [{"sku": "A"}]}
    found = survey_of(routed(ws, [record], filters=[condition, "id > 0"]))
    assert (found.remark or "").startswith(remark) and bool(found.remark) == bool(remark)
    assert found.records[0].verdicts[1] is True

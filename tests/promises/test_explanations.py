"""On random flows and messy data, every explanation and finding agrees with what the engine did.

Nothing here asks the code that explains. Values are checked against paths that the test walks itself, verdicts
against what was sent, and answers against the responder's own log.
"""

import json
import os
import random
import re
from collections import Counter

import pytest

from celigo_nb import Response
from tests.support.flows import branched, codes, define, ids, into, linear
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records

ABSENT = object()
VALUES = [ABSENT, None, "", 0, 5, 12.5, -3, "5", "90", "1,200", "A", "b", "true", True, False, [], [5], {"x": 1}]
PATHS = ["a", "b", "ship.zip", "ship", "lines.sku", "lines[0].sku", "lines[1].sku", "lines.length", "ship[0].zip"]
SETTINGS = {"least": 5, "name": "A"}
QUOTED = re.compile(r"(?:: | and |; )((?:settings\.|[abls])[\w.\[\]]*) is (?!an array)")


def seeds(count):
    return pytest.mark.parametrize("seed", range(count * int(os.environ.get("FUZZ_SCALE", "1"))))


def present(**fields):
    return {name: value for name, value in fields.items() if value is not ABSENT}


def messy_record(pick, number):
    def value():
        return pick.choice(VALUES)

    lines = [present(sku=value()) for _ in range(pick.randint(0, 2))]
    ship = pick.choice([present(zip=value()), [present(zip=value())], value()])
    return present(id=number, a=value(), b=value(), ship=ship, lines=pick.choice([lines, lines, present(sku=value())]))


def random_condition(pick, depth=2):
    if depth and pick.random() < 0.6:
        left, right = random_condition(pick, depth - 1), random_condition(pick, depth - 1)
        return pick.choice([f"({left}) and ({right})", f"({left}) or ({right})", f"not ({left})"])
    path, other = pick.choice(PATHS), pick.choice([*PATHS, "settings.flow.least", "settings.flow.gone"])
    sign = pick.choice(["==", "!=", "<", "<=", ">", ">="])
    operand = pick.choice(["5", "0", '"A"', '"5"', other])
    tests = [f"{path} is None", f"{path} is not None", f"{path} == True", f'"A" in {path}', f"{path} * 2 {sign} 10"]
    return pick.choice([*tests, *[f"{path} {sign} {operand}"] * 5])


def walk(record, path):
    """The platform's reading of a path: own keys only, and an array has nothing but positions and a length."""
    value = {"settings": {"flow": SETTINGS}} if path.startswith("settings.") else record
    for key in re.findall(r"\w+", path):
        if isinstance(value, list):
            value = {"length": len(value), **{str(at): each for at, each in enumerate(value)}}
        value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
    return value


def check_quotes(line, record):
    quotes = list(QUOTED.finditer(line))
    assert quotes, line
    for quote in quotes:
        value = walk(record, quote[1])
        assert line[quote.end() :].startswith("missing" if value is ABSENT else json.dumps(value)), (line, record)


def assert_no_contradiction(line):
    """A value that is said to be what was needed."""
    assert not re.search(r'\w is ("\w+"|\d+), and [\w\' ]+ needs \1(?:\.$|;)', line), line


@seeds(25)
def test_a_filters_explanation_has_its_verdict_and_its_values(ws, seed):
    pick = random.Random(seed)
    records, condition = [messy_record(pick, number) for number in range(5)], random_condition(pick)
    run = define(ws, linear({"filter": condition}) | {"settings": SETTINGS}).run("f", records)
    for record in records:
        line = str(run.why(record["id"])).splitlines()[1].strip()
        passed = record["id"] in ids(run.sent())
        assert (line.startswith("Passed"), " needs " in line) == (passed, not passed), (condition, line)
        check_quotes(line, record)
        assert_no_contradiction(line)


@seeds(12)
def test_a_routers_explanation_has_each_branchs_verdict_and_values(ws, seed):
    pick = random.Random(seed)
    records, first = [messy_record(pick, number) for number in range(5)], pick.random() < 0.5
    branches = [{"name": x, "inputFilter": random_condition(pick), "pageProcessors": [into(f"to{x}")]} for x in "XYZ"]
    flow = branched(branches, routeRecordsTo="first_matching_branch" if first else "all_matching_branches")
    run = define(ws, flow | {"settings": SETTINGS}).run("f", records)
    for record in records:
        taken = [name for name in "XYZ" if record["id"] in ids(run.sent(f"to{name}"))]
        for name, line in zip("XYZ", str(run.why(record["id"])).splitlines()[2:5], strict=True):
            if first and taken and name > taken[0]:
                assert f"{name} was not tried" in line
                continue
            assert (f"{name} matched" in line, " needs " in line) == (name in taken, name not in taken), line
            check_quotes(line, record)


@seeds(25)
def test_a_path_is_reported_exactly_when_no_record_has_it(ws, seed):
    pick = random.Random(seed)
    records, path = [messy_record(pick, number) for number in range(pick.randint(1, 3))], pick.choice(PATHS)
    run = define(ws, linear({"filter": f'{path} == "A"'})).run("f", records)
    found = any(walk(record, path) is not ABSENT for record in records)
    # An array that is always empty says nothing about the paths into it.
    arrays = [each for record in records if isinstance(each := walk(record, path.partition("[")[0]), list)]
    if found or "[" not in path or not arrays or any(arrays):
        assert ("unknown-field" in codes(run)) != found, (path, records)


@seeds(15)
def test_a_destinations_answers_are_told_as_it_gave_them(ws, seed):
    pick, answers = random.Random(seed), []
    changes = ["{}", "{ statusCode: 200, errors: [] }", "{ errors: ['reworded'] }", "{ errors: [], ignored: true }"]
    chosen = ", ".join(pick.choice(changes) for _ in range(6))
    script = f"const f = o => o.responseData.map((r, at) => ({{ ...r, ...[{chosen}][o.preMapData[at].id] }}))"

    def respond(record):
        status = pick.choice([200, 409, 503, 503, None])
        answers.append((record["id"], status))
        return Response(status + 0, errors=[f"said {status}"] * (status != 200))

    flow = linear(None, into("dst", hooks={"postSubmit": "s.f"}))
    run = define(ws, flow, script).run("f", [{"id": number} for number in range(6)], {"dst": respond})
    for key in range(6):
        given = [status for number, status in answers if number == key]
        stories = re.split(r"\n(?! )", str(run.why(key)))
        assert len(stories) == len(given), stories
        for story, status, attempt in zip(stories, given, [run, *run.retries], strict=False):
            assert ("accepted by" in story, "raised" in story) == (status == 200, status is None), story
            assert (f"said {status}" in story) == (status in (409, 503)), story
            assert ("Failed" in story) == (str(key) in set(attempt.errors["trace_key"])), story
            assert "reworded. That was the answer" not in story


@seeds(15)
def test_every_story_of_a_random_flow_has_the_runs_own_outcomes(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    numbers = iter(range(1000, 2000))
    data = {name: [each | {"id": next(numbers)} for each in random_records(pick)[:4]] for name in sources}
    keys = [str(record["id"]) for records in data.values() for record in records]
    sent = Counter()

    def responder(name):
        def respond(_):
            sent[name] += 1
            return Response(409, errors=["taken"]) if sent[name] % 2 else {}

        return respond

    bindings = data | dict.fromkeys(lookups, find_some)
    run = define(ws, flow, SCRIPT).run("f", bindings, {name: responder(name) for name in imports}, key="id")
    losses = [run.errors, run.ignored, run.dropped]
    for key in set(keys) & {key for table in losses for key in table["trace_key"]}:
        text = str(run.why(key))
        assert "another answer" not in text and "no reason" not in text, text
        for table, verb in zip(losses, ["failed", "ignored", "dropped|discards"], strict=True):
            for row in table[table["trace_key"] == key].itertuples():
                lines = [line for line in text.splitlines() if re.search(rf"\b{row.step}\b", line)]
                assert any(re.search(f"{verb}|left the error out", line, re.IGNORECASE) for line in lines), (row, text)
        for message in run.errors[run.errors["trace_key"] == key]["message"]:
            assert message.partition("; record=")[0].rstrip(".") in text
        assert all(sent[name] for name in re.findall(r"[sS]ent by (\w+)", text))


ORDER = {
    "id": 1,
    "channel": "web",
    "Ship To": {"postcode": "N1", "lane.number": "4"},
    "customer": {"contact": {"email": "a@example.com"}},
    "line_items": [{"product": "P", "parts": [{"serial": "S"}]}],
}
FIELDS = {
    "web": ["channel"],
    "N1": ["Ship To", "postcode"],
    "4": ["Ship To", "lane.number"],
    "a@example.com": ["customer", "contact", "email"],
    "P": ["line_items", "product"],
    "S": ["line_items", "parts", "serial"],
}


def slipped(pick, keys):
    """The keys with one mistake of the kinds that people make."""
    *parents, last = keys
    slips = [[*parents, last[:-1]], [*parents, last.upper()], ["order", *keys]]
    return pick.choice(slips + [keys[1:], [last]] * bool(parents))


def as_rule(keys):
    return ".".join(f"`{key}`" for key in keys)


def as_json_path(keys):
    return "$" + "".join(f"['{key}']" for key in keys)


def as_template(keys):
    return "record" + "".join(f".[{key}]" for key in keys)


def in_entries(row, *extracts):
    for extract in reversed(extracts):
        row = {"dataType": "objectarray", "buildArrayHelper": [{"extract": extract, "mappings": {"out": row}}]}
    return {"mappings": {"out": row}}


READERS = {
    "filter": (as_rule, lambda path, value: {"filter": f'{path} == "{value}"', "mappings": {"out": value}}),
    "row": (as_json_path, lambda path, _: in_entries(path)),
    "envelope": (as_json_path, lambda path, _: in_entries(path) | {"inputContext": "envelope"}),
    "entry": (as_json_path, lambda path, _: in_entries({"buildArrayHelper": [{"extract": path}]})),
    "row in an entry": (as_json_path, lambda path, _: in_entries(path, "$.line_items[*]")),
    "row in two": (as_json_path, lambda path, _: in_entries(path, "$.line_items[*]", "$.line_items.parts[*]")),
    "template": (as_template, lambda path, _: in_entries("{{{" + path + "}}}")),
    "template in an entry": (as_template, lambda path, _: in_entries("{{{" + path + "}}}", "$.line_items[*]")),
    "version 1": (
        lambda keys: as_json_path(keys)[1:],
        lambda path, _: {"mapping": {"fields": [{"extract": path, "generate": "out"}]}},
    ),
}


@seeds(8)
@pytest.mark.parametrize("reader", READERS)
def test_an_offered_path_removes_its_finding_and_gives_the_value(ws, reader, seed):
    pick, (write, fields) = random.Random(f"{reader} {seed}"), READERS[reader]
    value, keys = pick.choice(list(FIELDS.items()))
    source = {"groupByFields": ["id"]} if "in " not in reader and pick.random() < 0.3 else None

    def run_with(path):
        return define(ws, linear(source, into("dst", **fields(path, value)))).run("f", [ORDER])

    (fix,) = run_with(write(slipped(pick, keys))).findings["fix"]
    fixed = run_with(re.search(r'Did you mean "?(.*?)"?\?', fix)[1])
    (mapped,) = fixed.sent()
    while not isinstance(mapped, str):
        (mapped,) = mapped.values() if isinstance(mapped, dict) else mapped
    assert (codes(fixed), mapped) == (set(), value), fix


@seeds(10)
def test_culprits_and_stacks_agree_with_the_errors_and_call_no_binding(ws, seed):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick)
    numbers = iter(range(1000, 9000))
    data = {name: [each | {"id": next(numbers)} for each in random_records(pick)] for name in sources}
    calls = []
    data |= dict.fromkeys(lookups, lambda record: calls.append(record) or find_some(record))
    run = define(ws, flow, SCRIPT).run("f", data, dict.fromkeys(imports, lambda record: calls.append(record) or {}))
    made, errors = len(calls), run.errors
    tripped = errors[errors["message"] == "Error: tripped"]
    for error in tripped.itertuples():
        assert error.stack.startswith(f"at trip ({error.location})\nat ") and error.page >= 0
    failed = Counter(zip(errors["step"], errors["stage"], errors["page"], errors["trace_key"], strict=True))
    for culprit in run.culprits().itertuples(index=False):
        page = sum(count for place, count in failed.items() if place[:3] == culprit[:3])
        assert culprit[:4] in failed and 0 < culprit.held_back < page and culprit.message == "Error: tripped"
    assert str(run) and len(calls) == made

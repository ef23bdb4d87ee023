"""What Windows and macOS do differently, brought about here."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from celigo_nb import JsMapper, ScriptSnap, Workspace
from celigo_nb.engine import process

TEXTS = [
    *["2024-03-10", "2024-03", "0050-01-01", "2024-03-10T02:30", "2024-03-10T02:30:00.5", "2024-03-10T02:30:00Z"],
    *["2024-03-10T02:30:00-08:00", "2024-03-10 02:30", "2024-03-10 02:30 +0200", "2024-3-5", "3/10/2024 2:30 PM"],
    *["March 10, 2024", "10 Mar 2024 02:30 EST", "Sun Mar 10 2024 02:30:00 GMT+0100 (CET)", "Mar 10 2024 (noon UTC)"],
    *["Sun Mar 10 02:30:00 2024 -0500", "10-Mar-2024 02:30", "02:30 2024-03-10", "1850/01/01", "soon", ""],
]
EXPRESSIONS = [
    *(f"[Date.parse('{text}'), new Date('{text}').getTime()]" for text in TEXTS),
    "[new Date(2024, 2, 10, 2, 30), new Date(99, 0), new Date(d), new Date(null), new Date(['2024/1/2'])]",
    "[d.getFullYear(), d.getYear(), d.getMonth(), d.getDate(), d.getDay(), d.getHours(), d.getMinutes()]",
    "[d.setHours(1), d.setMonth(6, 4), d.setYear(98), d.getTimezoneOffset(), new Date(NaN).getTimezoneOffset()]",
    "[`${d}`, d.toDateString(), d.toTimeString(), `${new Date(NaN)}`, `${new Date(-1e14)}`, Date().slice(25)]",
    "[d.toLocaleString(), d.toLocaleDateString('de'), d.toLocaleTimeString([], { timeZone: 'Asia/Tokyo' })]",
    "[Intl.DateTimeFormat().resolvedOptions(), new Intl.DateTimeFormat('xx', { timeStyle: 'full' }).format(d)]",
    "[1234.5.toLocaleString(), [1234n].toLocaleString(), new Intl.NumberFormat().format(0.5)]",
    "['i'.toLocaleUpperCase(), 'ç'.localeCompare('cz'), 'a'.localeCompare('A', undefined, { sensitivity: 'base' })]",
    "[d instanceof Date, d.constructor === Date, new (class extends Date {})(2024, 0).getTime(), Date.name]",
    "[Temporal.Now.timeZoneId(), Temporal.Now.zonedDateTimeISO().offset, d.toTemporalInstant().toLocaleString()]",
    "[dayjs('2024-03-10 02:30').format(), dayjs(d).startOf('day').valueOf()]",
]
HOOK = """import dayjs from 'dayjs'
const tries = [%s]
function transform({ record }) { return { text: JSON.stringify(tries[record.id](new Date(17e11))) } }"""


@pytest.fixture
def elsewhere(monkeypatch):
    """Starts later workers in another zone and language, as V8 does on Windows whatever the environment says."""
    return lambda zone, locale: monkeypatch.setattr(process, "_ENVIRONMENT", {"TZ": zone, "LC_ALL": locale})


def answers():
    with Workspace() as ws:
        code = HOOK % ", ".join(f"d => {each}" for each in EXPRESSIONS)
        run = ws.run_hook("transform", code, [{"id": number} for number in range(len(EXPRESSIONS))])
        assert run.errors.message.tolist() == []
        return dict(zip(EXPRESSIONS, (each["text"] for each in run.output()), strict=True))


@pytest.mark.parametrize(
    ("zone", "locale"), [("America/Los_Angeles", "tr_TR"), ("Europe/London", "en_US"), ("UTC", "de_DE")]
)
def test_a_hook_gets_the_answers_of_a_system_in_utc_and_english(elsewhere, zone, locale):
    native = answers()
    elsewhere(zone, locale)
    assert answers() == native


def test_a_fixed_clock_and_the_other_platforms_are_in_utc(elsewhere):
    elsewhere("Asia/Tokyo", "de_DE")
    with Workspace() as ws:
        ws.define_script("s", "function transform() { return { hours: [new Date().getHours(), new Date(2024, 0)] } }")
        ws.define_flow("f", "pageGenerators: [export: {name: shop, transform: s.transform}]")
        assert list(ws.run("f", [{}], now="2024-05-01T03:00:00Z").output()) == [
            {"hours": [3, "2024-01-01T00:00:00.000Z"]}
        ]
        mapper = JsMapper("return [{ hour: new Date(0).getHours() }]")
        snap = ScriptSnap("var hook = { execute() { output.write({ hour: new Date(0).getHours() }) } }")
        assert [list(each.run([{}]).output()) for each in (mapper, snap)] == [[{"hour": 0}]] * 2


def test_a_worker_ends_with_its_owner_though_a_launcher_stands_between():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as owner:
        command = [sys.executable, "-m", "celigo_nb.engine.worker", str(owner.pid)]
        with psutil.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as worker:
            owner.kill()
            assert (worker.wait(60), worker.stderr.read()) == (1, b"")


@pytest.mark.parametrize("name", ["shop.zip", "shop"])
def test_a_save_replaces_no_file_that_it_has_open(tmp_path, monkeypatch, name):
    replace, were_open = Path.replace, []

    def watched(source, target):
        were_open.append(not {str(source), str(target)}.isdisjoint(each.path for each in psutil.Process().open_files()))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)
    with Workspace() as ws:
        for size in (10, 20):
            ws.define_flow("f", f"pageGenerators: [export: {{name: shop, pageSize: {size}}}]")
            ws.save(tmp_path / name)
    assert set(were_open) == {False}

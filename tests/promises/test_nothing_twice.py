"""Over random sequences of run, edit, retry, interrupt and save, a destination gets nothing twice unasked.

Each row and each line has a `tag`, which is no trace key. The destinations count tags, and know nothing else.
"""

import contextlib
import os
import random
from collections import Counter

import pytest

from celigo_nb import CeligoError, Response
from tests.support.flows import define

SEEDS = range(20 * int(os.environ.get("FUZZ_SCALE", "1")))
ACTIONS_PER_SEED = 14
IMPORTS = ("a", "b", "c", "d")

SCRIPT = """
const tagOf = record => [record].flat()[0].tag
function chance(record, stage, oneIn) {
  let sum = VERSION
  for (const letter of stage + tagOf(record) + stage) sum = (sum * 31 + letter.charCodeAt(0)) % 1009
  return sum % oneIn === 0
}
function trip(records, stage) { if (records.some(r => chance(r, stage, 9))) throw new Error(stage) }
function transform({ record }) {
  trip([record], 'transform')
  return Array.isArray(record) ? record : { ...record, version: VERSION }
}
function preSavePage(o) {
  trip(o.data, 'preSavePage')
  const reported = o.data.filter(r => chance(r, 'report', 8))
  const newErrorsAndRetryData = reported.map(retryData => ({ retryData, errors: [{ code: 'odd', message: 'odd' }] }))
  return { data: o.data.filter(r => !chance(r, 'report', 16)).reverse(), errors: o.errors, newErrorsAndRetryData }
}
function filter({ record }) { return !chance(record, 'filter', 3) }
function preMap(o) { trip(o.data, 'preMap'); return o.data.map(data => (chance(data, 'skip', 7) ? {} : { data })) }
function postSubmit(o) { trip(o.preMapData, 'postSubmit'); return o.responseData }
function postResponseMap(o) { trip(o.postResponseMapData, 'postResponseMap'); return o.postResponseMapData }
function one({ record }) { trip([record], 'route'); return [chance(record, 'one', 2) ? 0 : 1] }
function both({ record }) { trip([record], 'route'); return [0, 1] }
"""


def tags_in(record):
    return [row["tag"] for row in (record if isinstance(record, list) else [record])]


def row_of(tag):
    """A line's tag starts with its row's."""
    return tag.partition("-")[0]


def rows_in(data):
    return set() if data is None else set(map(row_of, tags_in(data)))


class Session:
    """One user's work on two flows that share their imports."""

    def __init__(self, ws, seed, folder):
        self.ws, self.pick, self.folder = ws, random.Random(seed), folder
        self.has_ids, self.grouped = self.pick.random() < 0.4, self.pick.random() < 0.25
        self.by_line = {name for name in IMPORTS if self.pick.random() < 0.25}
        self.responders = {name: self._destination(name) for name in IMPORTS}
        self.accepted = []
        """Pairs of an import and a tag, in order."""
        self.calls_until_interrupt = None
        self.runs = []
        """For each explicit run: how much had been accepted before it, and the copies of each row."""
        self.read_by = {}
        """By error id: the position in `runs` of the run that read its record."""
        self.edit_script()
        self.edit_flow()

    def _destination(self, name):
        def respond(record):
            luck = self.pick.random()
            if luck > 0.45:
                self.accepted += [(name, tag) for tag in tags_in(record)]
            if self.calls_until_interrupt is not None:
                self.calls_until_interrupt -= 1
                if self.calls_until_interrupt == 0:
                    raise KeyboardInterrupt
            if luck > 0.45:
                # Written, though an import that wants the id may not find it.
                return {"id": len(self.accepted)} if luck < 0.85 else {}
            return Response(503 if luck < 0.1 else 422)

        return respond

    def _some(self, chance, **fields):
        return {name: value for name, value in fields.items() if self.pick.random() < chance}

    def edit_script(self):
        self.ws.define_script("s", SCRIPT.replace("VERSION", str(self.pick.randrange(1000))))

    def _step(self, name):
        fields = self._some(0.4, filter="s.filter") | {
            "hooks": self._some(0.25, preMap="s.preMap", postSubmit="s.postSubmit")
        }
        fields |= self._some(0.4, http={"response": {"resourceIdPath": ["id"]}})
        if name in self.by_line:
            fields |= {"oneToMany": True} | ({} if self.grouped else {"pathToMany": "lines"})
            fields |= self._some(0.5, traceKeyTemplate="line {{record.tag}}")
        entry = self._some(0.2, proceedOnFailure=True, hooks={"postResponseMap": "s.postResponseMap"})
        return {"import": {"name": name, **fields}, **entry, **self._some(0.5, responseMapping={f"{name}_id": "id"})}

    def edit_flow(self):
        """Whatever its shape, the flow takes a record to each import once at most."""
        source = self._some(0.3, transform="s.transform", hooks={"preSavePage": "s.preSavePage"})
        source |= {"pageSize": self.pick.choice([1, 2, 20])} | ({"groupByFields": ["g"]} if self.grouped else {})
        flow = {"pageGenerators": [{"export": {"name": "src", **source}}]}
        flow |= self._some(0.25, autoResolveMatchingTraceKeys=False)
        steps = [self._step(name) for name in self.pick.sample(IMPORTS, len(IMPORTS))]
        if script := self.pick.choice([None, "one", "both"]):
            split = {
                "id": "split",
                "routeRecordsTo": "all_matching_branches",
                "routeRecordsUsing": "script",
                "script": f"s.{script}",
                "branches": [{"name": "x", "pageProcessors": steps[1:3]}, {"name": "y", "pageProcessors": steps[3:]}],
            }
            first = {"id": "first", "branches": [{"name": "all", "pageProcessors": steps[:1], "nextRouterId": "split"}]}
            flow["routers"] = [first, split]
        else:
            flow["pageProcessors"] = steps
        define(self.ws, flow)
        (document,) = (each for each in self.ws.documents()["flows"] if each["name"] == "f")
        self.ws.add({"flows": [document | {"_id": "b" * 24, "name": "twin"}]})

    def save(self):
        self.ws.save(self.folder)

    def _row(self, number):
        row = {"order": f"SO{number}", "tag": f"t{number}", "g": number // 2}
        row["lines"] = [{"tag": f"t{number}-{line}"} for line in range(1 + number % 3)]
        if self.has_ids:
            # With a key of its own, a record is still itself when it changes.
            row |= {"id": number, "note": self.pick.randrange(2)}
        return dict(self.pick.sample(list(row.items()), len(row)))

    def run(self):
        numbers = self.pick.sample(range(8), self.pick.randint(2, 6))
        numbers += numbers[: self.pick.choice([0, 0, 1])]
        rows = [self._row(number) for number in (sorted(numbers) if self.pick.random() < 0.5 else numbers)]
        copies, start = Counter(row["tag"] for row in rows), len(self.accepted)
        flow, key = self.pick.choice(["f", "f", "f", "twin"]), self.pick.choice([None, None, "order"])
        opened = self._checked(set(copies), lambda: self.ws.run(flow, rows, self.responders, key=key))
        self.read_by |= dict.fromkeys(opened, len(self.runs))
        self.runs.append((start, copies))
        for (name, tag), count in Counter(self.accepted[start:]).items():
            assert count <= copies[row_of(tag)], f"{name} got {tag} {count} times from one run"

    def retry(self):
        errors = self.ws.open_errors()
        errors = errors[errors["retry_data"].notna()]
        if errors.empty:
            return
        one = errors.iloc[self.pick.randrange(len(errors))]
        column = self.pick.choice(["run", "run", "flow", "error_id"])
        errors = errors[errors[column] == one[column]]
        resend = self.pick.random() < 0.15
        if not resend and self.pick.random() < 0.8:
            errors = errors[~errors["needs_resend"]]
        read_by, start = {}, len(self.accepted)
        for error in errors.itertuples():
            # A failed child's record goes on whole, and in a group the other children are other rows.
            for row in (self._rows_near if error.step in self.by_line else rows_in)(error.retry_data):
                read_by.setdefault(row, set()).add(self.read_by[error.error_id])
        options = {"resend": resend} | self._some(0.2, edit=lambda r: r if isinstance(r, list) else r | {"fixed": 1})
        try:
            opened = self._checked(set(read_by), lambda: self.ws.retry(errors, **options))
        except CeligoError as refusal:
            assert len(self.accepted) == start
            assert "needs_resend" not in str(refusal) or errors["needs_resend"].any() or "edit" in options
            return
        for error_id, data in opened.items():
            self.read_by[error_id] = max((max(read_by[row]) for row in rows_in(data)), default=0)
        for name, tag in [] if resend else self.accepted[start:]:
            asked = [self.runs[each] for each in read_by[row_of(tag)]]
            assert any(self.accepted[since:].count((name, tag)) <= copies[row_of(tag)] for since, copies in asked), (
                f"a retry sent {tag} to {name} again"
            )

    def resolve(self):
        if ids := list(self.ws.open_errors()["error_id"]):
            self.ws.resolve(self.pick.choice(ids))

    def _rows_near(self, data):
        """The rows that a failed record is made of, or can have been grouped with."""
        rows = rows_in(data)
        return rows | {f"t{int(row[1:]) ^ 1}" for row in rows if self.grouped}

    def _checked(self, rows, action):
        """Runs an action on these rows, perhaps interrupted. Gives the retry data of the errors that it opened."""
        before = self.ws.open_errors()
        self.calls_until_interrupt = self.pick.randint(1, 8) if self.pick.random() < 0.2 else None
        with contextlib.suppress(KeyboardInterrupt):
            action()
        after = self.ws.open_errors()
        for error in before[~before["error_id"].isin(after["error_id"]) & before["retry_data"].notna()].itertuples():
            assert self._rows_near(error.retry_data) & rows, f"another record closed the error of {error.retry_data}"
        blocked = after[after["needs_resend"]]["error_id"]
        for error in before[before["error_id"].isin(blocked) & ~before["needs_resend"]].itertuples():
            assert self._rows_near(error.retry_data) & rows, f"another record blocked the retry of {error.retry_data}"
        new = after[~after["error_id"].isin(before["error_id"])]
        return dict(zip(new["error_id"], new["retry_data"], strict=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_destination_gets_nothing_twice_unasked(ws, tmp_path, seed):
    session = Session(ws, seed, tmp_path / "saved")
    weights = {"run": 4, "retry": 7, "edit_script": 2, "edit_flow": 1, "resolve": 0.5, "save": 0.5}
    for action in ["run", "run", *session.pick.choices(list(weights), list(weights.values()), k=ACTIONS_PER_SEED)]:
        getattr(session, action)()

"""Apply changes only the text of what was edited in the lab."""

import json
import random
import re
from collections import Counter

import pytest

from tests.support.fuzzing import seeded

RECORDS = [{"id": n} for n in range(1, 6)]
SCRIPT = "function branching(options) { return [0] }\n"
CELL = """\
# Agreed with finance.
pageGenerators:
  - export: {name: shop}   # nightly
routers:
  - id: r
    routeRecordsTo: 'first_matching_branch'  # one each
    routeRecordsUsing: input_filters
    branches:
      # Needs approval.
      - name: "Large"  # over the limit
        inputFilter: &large id > 3  # the limit
        pageProcessors:
          - import:
              name: erp
              mappings: &rows
                ref: $.id  # their key

      - {name: Middle, inputFilter: id > 1, pageProcessors: [import: {name: shelf, filter: *large}]}

      - name: Rest
        pageProcessors:
          - import:
              name: store
              mappings: *rows  # the same
# The end.
"""


def opened(ws, cell):
    ws.define_flow("f", cell)
    return ws.route(ws.run("f", RECORDS))


def content(ws):
    return {family: sorted(each, key=lambda one: one["_id"]) for family, each in ws.documents().items()}


def applied(ws, lab):
    """The new cell's text. It gives the workspace's documents, both there and after a restart."""
    done = lab.apply()
    body, documents = done.cell.partition("\n")[2], content(ws)
    fresh = type(ws)()
    fresh._state.pool = ws._state.pool
    fresh.add({"scripts": documents["scripts"]})
    fresh.define_flow("f", body)
    assert content(fresh) == documents, body
    return body


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda lab: None, "", ""),
        (lambda lab: lab.set_condition("Middle", "(1<id <= 3)"), "id > 1", "(1<id <= 3)"),
        (lambda lab: lab.set_condition("Middle", "id in [1, 2]"), "id > 1", "'id in [1, 2]'"),
        (lambda lab: lab.set_condition("Middle", None), "inputFilter: id > 1, ", ""),
        (lambda lab: lab.set_condition("Rest", "id < 2"), "name: Rest\n", "name: Rest\n        inputFilter: id < 2\n"),
        (lambda lab: lab.rename("Large", "Big"), '"Large"', '"Big"'),
        (lambda lab: lab.rename("Rest", "No #1"), "Rest", "'No #1'"),
        (lambda lab: lab.set_mode(all_matching=True), "first_matching_branch", "all_matching_branches"),
        (lambda lab: lab.set_script(SCRIPT), "input_filters\n", "script\n    script: r_branching.branching\n"),
        (
            lambda lab: lab.set_branches(lab.branches | {"New": "id == 0"}),
            "# The end",
            "\n      - name: New\n        inputFilter: id == 0\n        pageProcessors:\n"
            "          - import: {name: New}\n# The end",
        ),
    ],
)
def test_one_edit_changes_one_place(ws, edit, old, new, line_end):
    lab = opened(ws, CELL.replace("\n", line_end))
    edit(lab)
    assert applied(ws, lab) == CELL.replace(old, new).replace("\n", line_end)


def test_an_alias_keeps_its_value_when_the_anchored_condition_is_edited(ws):
    lab = opened(ws, CELL)
    lab.set_condition("Large", "id > 4")
    assert applied(ws, lab) == CELL.replace("&large id > 3", "id > 4").replace("*large", "id > 3")


def test_a_branch_moves_with_its_comments_and_an_anchor_stays_above_its_aliases(ws):
    lab = opened(ws, CELL)
    lab.set_branches({name: lab.branches[name] for name in ("Rest", "Middle", "Large")})
    assert applied(ws, lab).partition("branches:\n")[2] == (
        """\
      - name: Rest
        pageProcessors:
          - import:
              name: store
              mappings: &rows  # the same
                ref: $.id  # their key

      - {name: Middle, inputFilter: id > 1, pageProcessors: [import: {name: shelf, filter: &large id > 3}]}

      # Needs approval.
      - name: "Large"  # over the limit
        inputFilter: *large  # the limit
        pageProcessors:
          - import:
              name: erp
              mappings: *rows
# The end.
"""
    )


def test_a_removed_branch_comes_back_with_its_comments(ws):
    lab = opened(ws, CELL)
    branches = lab.branches
    lab.set_branches({"Rest": None})
    assert "approval" not in applied(ws, lab)
    lab.set_branches(branches)
    assert applied(ws, lab) == CELL


def test_a_later_apply_keeps_what_was_typed_in_between_and_a_later_lab_goes_on_from_there(ws):
    lab = opened(ws, CELL)
    lab.rename("Rest", "Others")
    typed = applied(ws, lab).replace("$.id", "$.number  # renamed")
    ws.define_flow("f", typed)
    lab.rename("Middle", "Medium")
    assert applied(ws, lab) == typed.replace("Middle", "Medium")
    lab = ws.route(ws.run("f", RECORDS))
    lab.rename("Large", "Big")
    assert (
        applied(ws, lab) == typed.replace("Middle", "Medium").replace("Large", "Big") == ws.cell("f").split("\n", 1)[1]
    )


def test_a_new_router_takes_over_the_steps_as_they_were_typed(ws):
    head, tail = "pageGenerators: [export: {name: shop}]\n# Where to.\n", "schedule: '? 5 6 ? * *'  # early\n"
    lab = opened(ws, f"{head}pageProcessors:\n  # First.\n  - import: {{name: a}}  # ours\n{tail}")
    lab.set_branches({"Big": "id > 3", **lab.branches})
    assert applied(ws, lab) == (
        f"""{head}routers:
  - id: router
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Big
        inputFilter: id > 3
        pageProcessors:
          - import: {{name: Big}}
      - name: Everything else
        pageProcessors:
          # First.
          - import: {{name: a}}  # ours
{tail}"""
    )


@pytest.mark.parametrize(
    "steps",
    [
        "pageProcessors: # one\n- import: {name: a} # two\n\n# three\n\n# four\n- import: {name: b}\n",
        "pageProcessors: [import: {name: a}, # one\n  import: {name: b}] # two\n",
    ],
)
def test_a_router_between_two_steps_keeps_each_comment_once(ws, steps):
    ws.define_flow("f", "pageGenerators: [export: {name: shop}]\n" + steps)
    body = applied(ws, ws.route(ws.run("f", RECORDS), "b"))
    assert sorted(re.findall("#.*", body)) == sorted(re.findall("#.*", steps))


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
def test_a_json_cell_stays_json_in_its_layout(ws, indent):
    big = {"name": "Big", "inputFilter": "id > 3", "pageProcessors": [{"import": {"name": "Big"}}]}
    rest = {"name": "Rest", "pageProcessors": [{"import": {"name": "b", "mappings": {"n": {"hardCodedValue": 5}}}}]}

    def cell(*branches):
        how = {"routeRecordsTo": "first_matching_branch", "routeRecordsUsing": "input_filters"}
        flow = {"pageGenerators": [{"export": {"name": "s"}}], "routers": [{"id": "r", **how, "branches": branches}]}
        return json.dumps(flow, indent=indent)

    lab = opened(ws, cell(rest))
    lab.set_branches({"Big": "id > 3", "Rest": None})
    assert applied(ws, lab) == cell(big, rest)


def test_a_loaded_script_keeps_its_line_ends_through_the_lab(ws):
    code = "function go(options) {\r\n  \r\n  return [0]\r\n}"
    ws.add({"scripts": [{"name": "s", "content": code}]})
    lab = opened(ws, CELL.replace("input_filters", "script\n    script: s.go"))
    lab.set_script(code.replace("\r", "").replace("[0]", "[1]"))
    lab.apply()
    assert ws.documents()["scripts"][0]["content"] == code.replace("[0]", "[1]")


CONDITIONS = ["id > 2", "id in [1, 2]", '"1" in id', 'id == "a #1"', 'id != "it\'s: {x}"', "0 < id <= 3", None]
NAMES = ["Plain", "true", "007", "a: b", "x, y", "[EU]", 'say "hi', "it's", "é 😀", "- dash", "#1", "*star"]


class RandomCell:
    """A cell in mixed styles. Every comment is unique, and those of a branch hold its number."""

    def __init__(self, rng):
        self.rng, self.comments, self.anchors = rng, 0, set()
        self.step, self.dash = rng.choice([2, 4]), rng.choice([0, 2])

    def comment(self, owner):
        self.comments += 1
        return self.rng.choice(["", f"  # {owner}: c{self.comments}, [x]"])

    def above(self, owner, pad):
        comment = self.comment(owner).strip()
        return [pad + comment] if comment else []

    def shared(self, name, value):
        if name in self.anchors:
            return self.rng.choice([f"*{name}", value])
        self.anchors.add(name)
        return f"&{name} {value}"

    def steps(self, number, owner, pad, in_brackets):
        lookup = "crm" if "crm" in self.anchors else "{name: crm}"
        entries = [f"lookup: {lookup}"] * (self.rng.random() < 0.3)
        self.anchors |= {"crm"} if entries else set()
        rows = self.shared("rows", "{ref: $.id}")
        if in_brackets or self.rng.random() < 0.3:
            return ["pageProcessors: [" + ", ".join([*entries, f"import: {{name: i{number}, mappings: {rows}}}"]) + "]"]
        dash, inner = pad + " " * self.dash, pad + " " * (self.dash + 2 + self.step)
        rows = rows.replace(" {ref: $.id}", f"\n{inner}  ref: $.id")
        return [
            "pageProcessors:" + self.comment(owner),
            *(f"{dash}- {each}" for each in entries),
            *self.above(owner, dash),
            f"{dash}- import:",
            f"{inner}name: i{number}{self.comment(owner)}",
            f"{inner}mappings: {rows}{self.comment(owner)}",
            *self.above(owner, inner),
        ]

    def branch(self, number, pad, in_brackets):
        rng, owner = self.rng, f"b{number}"
        quote = rng.choice(["", "'", '"'])
        fields = [f"name: {quote}B{number}{quote}"]
        native = "{version: '1', rules: [greaterthan, [number, [extract, id]], 1]}"
        kind = rng.choice(["plain", "quoted", "native", "shared", "folded", "merged", "none"])
        in_braces = in_brackets or rng.random() < 0.25
        if kind == "merged":
            fields.append(f"<<: {self.shared('base', '{inputFilter: id > 4, description: common}')}")
        elif kind != "none":
            folded = "id > 1" if in_braces else f">-\n{pad}    id > 1 and\n{pad}    id < 4"
            forms = {"plain": "id > 1", "quoted": "'id > 1'", "native": native, "folded": folded}
            fields.append(f"inputFilter: {forms.get(kind) or self.shared('native', native)}")
        rng.shuffle(fields)
        first, *rest = self.steps(number, owner, pad + "  ", in_braces)
        if in_braces:
            body = "{" + rng.choice([", ", f",\n{pad}   "]).join([*fields, first]) + "}"
            return [
                *self.above(owner, pad),
                (f"{pad}{body}," if in_brackets else f"{pad}- {body}") + self.comment(owner),
            ]
        lines = [each + ("" if ">-" in each else self.comment(owner)) for each in fields] + [first]
        return [*self.above(owner, pad), *(f"{pad}{' ' if at else '-'} {each}" for at, each in enumerate(lines)), *rest]

    def text(self):
        rng, dash = self.rng, " " * self.dash
        lines = [*self.above("flow", ""), "pageGenerators: [export: {name: shop}]" + self.comment("flow")]
        if rng.random() < 0.2:
            lines += self.steps(0, "b0", "", False)
        else:
            in_brackets, pad = rng.random() < 0.25, f"{dash}  {dash}"
            lines += ["routers:", f"{dash}- id: r{self.comment('flow')}"]
            how = ["routeRecordsTo: first_matching_branch", "routeRecordsUsing: input_filters"]
            lines += [f"{dash}  {each}{self.comment('flow')}" for each in how]
            lines += [f"{dash}  branches:{' [' * in_brackets}{self.comment('flow')}"]
            for number in range(rng.randint(1, 4)):
                lines += self.branch(number, pad + "  " * in_brackets, in_brackets) + [""] * (rng.random() < 0.3)
            lines += [f"{dash}   ]"] * in_brackets
        lines += [*self.above("flow", ""), *["description: last"] * (rng.random() < 0.5)]
        return ("\n".join(lines) + rng.choice(["", "\n"])).replace("\n", rng.choice(["\n", "\r\n"]))


def edit_at_random(rng, lab, origins):
    """Makes one edit. `origins` holds the typed name of each typed branch, by its name now."""
    branches = lab.branches
    name, unused = rng.choice(list(branches)), rng.choice([each for each in NAMES if each not in branches])
    kind = rng.choice(["condition", "rename", "add", "remove", "move", "mode", "script"])
    if kind == "condition":
        lab.set_condition(name, rng.choice(CONDITIONS))
    elif kind == "rename":
        lab.rename(name, unused)
        if name in origins:
            origins[unused] = origins.pop(name)
    elif kind == "mode":
        lab.set_mode(all_matching=rng.random() < 0.5)
    elif kind == "script":
        lab.set_script(SCRIPT)
    else:
        pairs = list(branches.items())
        if kind == "add":
            pairs.insert(rng.randint(0, len(pairs)), (unused, rng.choice(CONDITIONS)))
        elif kind == "move":
            rng.shuffle(pairs)
        elif len(pairs) > 1:
            pairs.remove((name, branches[name]))
            origins.pop(name, None)
        lab.set_branches(dict(pairs))


@pytest.mark.parametrize("seed", range(seeded(60).max_examples))
def test_random_edits_give_the_same_flow_and_keep_every_other_line(ws, seed):
    rng = random.Random(seed)
    cell = RandomCell(rng).text()
    lab = opened(ws, cell)
    opening, is_linear = lab.branches, "routers:" not in cell
    origins = {name: "B0" if is_linear else name for name in opening}
    for _ in range(2):
        for _ in range(rng.randint(1, 3)):
            edit_at_random(rng, lab, origins)
        body = applied(ws, lab)
        assert body.count("\r\n") == (body.count("\n") if "\r" in cell else 0)
        kept = ["flow", *(name.lower() for name in origins.values())]
        for comment, owner in re.findall(r"(# (\w+): c\d+,)", cell):
            assert body.count(comment) == 1 or owner not in kept, f"{comment}\n{cell}\n{body}"
        if not is_linear:
            edited = {name: lab.branches[now] != opening[name] or now != name for now, name in origins.items()}
            lost = Counter(untouched_lines(cell, edited)) - Counter(map(without_dash, body.splitlines()))
            assert not lost, f"{cell}\n{body}"


def without_dash(line):
    """The dash goes to whichever field of a branch comes first."""
    return re.sub("^( *)-", r"\1 ", line)


def untouched_lines(cell, edited):
    """The lines that hold nothing which an edit, or a moved anchor or step definition, may rewrite."""
    head, _, rest = cell.partition("branches:")
    yield from (without_dash(line) for line in head.splitlines()[:-1] if "routeRecords" not in line)
    pad = re.search(r"(?m)^( *)[-{]", rest)[1]
    for branch in re.split(rf"(?m)^(?={pad}[-{{])", rest)[1:]:
        name = re.search(r"B\d", branch)[0]
        for line in branch.splitlines() if name in edited else []:
            may_change = re.search(r"[&*]\w|crm|^ *ref:|^\s*(#|$)", line)
            if not may_change and not (edited[name] and re.search(r"B\d|inputFilter|<<|^ *id |^ *pageP.*}", line)):
                yield without_dash(line)

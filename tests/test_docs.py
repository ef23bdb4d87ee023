"""The manual stays true to the code.

A `text` block straight after an example is its output. `REWRITE_OUTPUTS=1 pytest tests/test_docs.py` writes those anew.
"""

import inspect
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

import celigo_nb
from celigo_nb import Records, Run, samples, trace_memory
from celigo_nb.commands import cli
from celigo_nb.commands.magics import MAGICS
from celigo_nb.flows.fields.gaps import GAPS
from celigo_nb.flows.findings import CATALOGUE
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.review.problems import CHECKS

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]
INSTALL = DOCS / "start/install.md"
# The pages whose examples must have run before a page's own. For every other page, that is the one on installing.
EARLIER_PAGES = {README: [], INSTALL: [], DOCS / "start/reading-a-run.md": [INSTALL, DOCS / "start/first-flow.md"]}
GUIDES = [path for path in PAGES if path.parent.name in {"start", "how-to"}]

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
OUTPUT = re.compile(r"\n```text\n(.*?)^```$", re.DOTALL | re.MULTILINE)
CELL_LANGUAGES = {"python", "ipython", "js", "javascript", "yaml"}
OTHER_LANGUAGES = {"sh", "text", "json"}


def page_name(path):
    return path.relative_to(ROOT).as_posix()


every_page = pytest.mark.parametrize("path", PAGES, ids=page_name)


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


@dataclass
class Example:
    language: str
    source: str
    output: re.Match | None


def examples(path):
    """A page's cells, and the shell commands whose output it shows."""
    text = read(path)
    fences = [Example(*fence.groups(), OUTPUT.match(text, fence.end())) for fence in FENCE.finditer(text)]
    return [each for each in fences if each.language in CELL_LANGUAGES or (each.language == "sh" and each.output)]


def prose(path):
    return FENCE.sub("", read(path))


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(path):
    found = re.findall(r']\(([^)\s]+)\)|src="([^"]+)"', re.sub(r"`[^`\n]*`", "", prose(path)))
    return [link for link in (urlsplit(plain or image) for plain, image in found) if not link.scheme]


def entry(path, name):
    """What a page says of a name: the section that it heads, and the table rows and lines that it starts."""
    word = rf"%*{name}\b"
    sections = [each for each in read(path).split("\n## ")[1:] if re.match(rf"(.*[ `])?{word}", each)]
    return "\n".join([*sections, *re.findall(rf"^(?:\| )?`{word}.*", read(path), re.MULTILINE)])


def assert_page_is(path, true_page):
    if os.environ.get("REWRITE_OUTPUTS"):
        path.write_text(true_page, encoding="utf-8")
    assert read(path) == true_page, "If the new text is right, run this again with REWRITE_OUTPUTS=1."


@pytest.fixture
def output_of(bare_shell, tmp_path, monkeypatch, capsys):
    """Runs an example, and gives what it prints and displays."""
    monkeypatch.chdir(tmp_path)
    # An example changes the budget, which the whole process shares.
    monkeypatch.setattr(trace_memory, "budget", trace_memory.budget)

    def run_example(example):
        if example.language == "sh":
            program, *arguments = shlex.split(example.source)
            assert program == "celigo-nb"
            cli.main(arguments)
        else:
            result = bare_shell.run_cell(example.source)
            result.raise_error()
            for run in (each for each in [result.result, *bare_shell.user_ns.values()] if isinstance(each, Run)):
                assert run.status == "completed", example.source
                first, *later = run.counts["success"]
                assert any(later or [first]), f"No record gets through:\n{example.source}"
        printed = "".join(capsys.readouterr())
        # IPython only prints the failure of a display.
        assert "Traceback" not in printed, example.source
        lines = re.sub(r"^Out\[\d+\]: \n?", "", printed, flags=re.MULTILINE).splitlines()
        return "".join(f"{line.rstrip()}\n" for line in lines)

    # Otherwise pandas fits its tables to the terminal.
    with pd.option_context("display.width", 120, "display.max_columns", 20):
        yield run_example


@pytest.mark.parametrize("path", [path for path in PAGES if examples(path)], ids=page_name)
def test_the_examples_run_and_give_the_outputs_shown(path, output_of):
    for earlier in EARLIER_PAGES.get(path, [INSTALL]):
        for example in examples(earlier):
            output_of(example)
    outputs = [(example.output, output_of(example)) for example in examples(path)]
    true_page = read(path)
    # From the end, so that the places of the earlier outputs stay as they are.
    for shown, real in reversed(outputs):
        if shown:
            true_page = true_page[: shown.start(1)] + real + true_page[shown.end(1) :]
    assert_page_is(path, true_page)


@pytest.mark.parametrize("path", GUIDES, ids=page_name)
def test_a_guide_leads_with_an_example_and_its_output(path):
    outputs = [example.output for example in examples(path) if example.output]
    assert outputs and outputs[0].end() <= len(read(path).split("\n## ")[0])
    assert len(outputs) == read(path).count("```text"), "An output follows no example, so nothing checks it."
    assert "|---" not in prose(path), "Tables belong in the reference."


@every_page
def test_every_fence_says_whether_it_runs(path):
    assert {language for language, _ in FENCE.findall(read(path))} <= CELL_LANGUAGES | OTHER_LANGUAGES


@every_page
def test_links_lead_somewhere(path):
    for link in links(path):
        target = path.parent / link.path if link.path else path
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors(target), link.geturl()


def linked_from(path):
    return {(path.parent / link.path).resolve() for link in links(path)}


def test_the_contents_lead_to_every_page():
    contents = DOCS / "README.md"
    assert {contents, *linked_from(contents)} >= set(DOCS.rglob("*.md"))


def test_the_readme_leads_to_the_contents_and_every_notebook():
    assert linked_from(README) >= {DOCS / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("notebooks/*.ipynb")}


def test_every_magic_is_listed(bare_shell):
    bare_shell.run_line_magic("load_ext", "celigo_nb")
    registered = bare_shell.magics_manager.magics
    ours = {
        name
        for magics in registered.values()
        for name, magic in magics.items()
        if magic.__module__.startswith("celigo_nb")
    }
    assert set(re.findall(r"^\| `%+(\w+)", read("docs/reference/magics.md"), re.MULTILINE)) == ours
    assert {magic.name for magic in MAGICS} == ours


@pytest.mark.parametrize("magic", MAGICS, ids=lambda magic: magic.name)
def test_every_option_of_a_magic_is_listed(magic):
    name = magic.name
    text = entry("docs/reference/magics.md", name)
    if heading := {"js_mapper": "JS Mapper", "script_snap": "Script Snap"}.get(name):
        text += entry("docs/reference/other-platforms.md", heading)
    assert " ".join([name, *magic.positional]) in text
    for option, value in magic.options.items():
        assert (f"{option} {value}" if value else option) in text


def public_members(kind):
    """The members that a class defines or inherits, apart from those of Python's own classes."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("celigo_nb")]
    return {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)] if not name.startswith("_")}


def unlisted_members(name):
    public, text = getattr(celigo_nb, name), entry("docs/reference/python-api.md", name)
    assert text
    kind = public if inspect.isclass(public) else type(public)
    return public_members(kind) - set(re.findall(rf"`(?:{name}\.)?(\w+)", text))


@pytest.mark.parametrize("name", celigo_nb.__all__)
def test_every_public_name_is_listed_with_its_members(name):
    assert not unlisted_members(name)


def test_an_unlisted_member_is_noticed_even_if_it_is_inherited(monkeypatch):
    class Base(Records):
        __module__ = Records.__module__
        undocumented = None

    monkeypatch.setattr(celigo_nb, "Records", type("Records", (Base,), {"__module__": Records.__module__}))
    assert unlisted_members("Records") == {"undocumented"}


def test_every_sample_is_listed():
    assert set(samples.__all__) <= set(re.findall(r"`(\w+)", entry("docs/reference/python-api.md", "Samples")))


def test_the_hook_table_is_the_description():
    for point in HOOK_POINTS.values():
        options = ", ".join(f"`{name}`" for name in point.own_options)
        row = [f"`{point.name}`", point.owner, options, point.returns, point.throw_fails, f"`{point.error_source}`"]
        assert f"| {' | '.join(row)} |" in read("docs/reference/hooks.md")


def row_of(gap):
    fields = ", ".join(f"`{path}`" for path in gap.paths.replace("|", "/").split())
    return f"| {gap.feature} | {gap.parts}: {fields} | {gap.effect} |\n"


def test_the_table_of_what_is_not_simulated_is_the_list():
    path, head = DOCS / "reference/fidelity.md", "| Not simulated | Fields | Here |\n|---|---|---|\n"
    before, table = read(path).split(head)
    assert_page_is(path, before + head + "".join(map(row_of, GAPS)) + re.sub(r"\A(\|.*\n)*", "", table))


def test_every_finding_is_listed():
    assert set(re.findall(r"^\| `([\w-]+)`", read("docs/reference/findings.md"), re.MULTILINE)) == set(CATALOGUE)


def test_troubleshooting_names_only_real_findings():
    codes = set(re.findall(r"`([a-z]+(?:-[a-z]+)+)`", read("docs/reference/troubleshooting.md"))) - {"celigo-nb"}
    assert codes
    assert codes <= {*CATALOGUE, *CHECKS}


@pytest.mark.parametrize("path", [ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("internals/*.md"))], ids=page_name)
def test_the_source_files_that_a_page_names_exist(path):
    source = ROOT / "labextension/src"
    folders = [ROOT, ROOT / "celigo_nb", source, source / "engine", source / "widgets", source / "widgets/explorer"]
    named = re.findall(r"`([\w./-]*/[\w.-]*)`", prose(path))
    assert [name for name in named if not any((folder / name).exists() for folder in folders)] == []

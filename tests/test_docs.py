"""The manual stays true to the code."""

import inspect
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import celigo_nb
from celigo_nb import Run, samples, trace_memory
from celigo_nb.commands.magics.usages import USAGES
from celigo_nb.flows.findings import CATALOGUE
from celigo_nb.flows.hook_points import HOOK_POINTS
from celigo_nb.flows.review.problems import CHECKS

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
CELL_LANGUAGES = {"python", "ipython", "js", "javascript", "yaml"}
OTHER_LANGUAGES = {"sh", "text", "json"}

every_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def cells(path):
    return [source for language, source in FENCE.findall(read(path)) if language in CELL_LANGUAGES]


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


@pytest.mark.parametrize("path", [path for path in PAGES if cells(path)], ids=lambda path: path.name)
def test_the_examples_run(path, bare_shell, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # An example changes the budget, which the whole process shares.
    monkeypatch.setattr(trace_memory, "budget", trace_memory.budget)
    preamble = [] if path == README else cells(README)[:1]
    for source in [*preamble, *cells(path)]:
        result = bare_shell.run_cell(source)
        result.raise_error()
        # IPython only prints the failure of a display.
        assert "Traceback" not in "".join(capsys.readouterr()), source
        for run in (each for each in [result.result, *bare_shell.user_ns.values()] if isinstance(each, Run)):
            assert run.status == "completed", source
            first, *later = run.counts["success"]
            assert any(later or [first]), f"No record gets through:\n{source}"


@every_page
def test_every_fence_says_whether_it_runs(path):
    assert {language for language, _ in FENCE.findall(read(path))} <= CELL_LANGUAGES | OTHER_LANGUAGES


@every_page
def test_links_lead_somewhere(path):
    for link in links(path):
        target = path.parent / link.path if link.path else path
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_the_readme_leads_to_every_page_and_notebook():
    assert {README, *(ROOT / link.path for link in links(README))} >= {*PAGES, *ROOT.glob("notebooks/*.ipynb")}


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
    assert {usage.magic.lstrip("%") for usage in USAGES} == ours


@pytest.mark.parametrize("usage", USAGES, ids=lambda usage: usage.magic)
def test_every_option_of_a_magic_is_listed(usage):
    # A magic can have both a line and a cell form.
    name = usage.magic.lstrip("%")
    text = entry("docs/reference/magics.md", name)
    assert " ".join([name, *usage.positional]) in text
    for option, value in usage.options.items():
        assert (f"{option} {value}" if value else option) in text


@pytest.mark.parametrize("name", celigo_nb.__all__)
def test_every_public_name_is_listed_with_its_members(name):
    public, text = getattr(celigo_nb, name), entry("docs/reference/python-api.md", name)
    assert text
    kind = public if inspect.isclass(public) else type(public)
    if kind.__module__.startswith("celigo_nb"):
        members = {each for each in [*vars(kind), *inspect.get_annotations(kind)] if not each.startswith("_")}
        assert members <= set(re.findall(rf"`(?:{name}\.)?(\w+)", text))


def test_every_sample_is_listed():
    assert set(samples.__all__) <= set(re.findall(r"`(\w+)", entry("docs/reference/python-api.md", "Samples")))


def test_the_hook_table_is_the_description():
    for point in HOOK_POINTS.values():
        options = ", ".join(f"`{name}`" for name in point.own_options)
        row = [f"`{point.name}`", point.owner, options, point.returns, point.throw_fails, f"`{point.error_source}`"]
        assert f"| {' | '.join(row)} |" in read("docs/reference/hooks.md")


def test_every_finding_is_listed():
    assert set(re.findall(r"^\| `([\w-]+)`", read("docs/reference/findings.md"), re.MULTILINE)) == set(CATALOGUE)


def test_troubleshooting_names_only_real_findings():
    codes = set(re.findall(r"`([a-z]+(?:-[a-z]+)+)`", read("docs/reference/troubleshooting.md"))) - {"celigo-nb"}
    assert codes
    assert codes <= {*CATALOGUE, *CHECKS}

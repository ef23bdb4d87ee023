"""What `celigo-nb lesson` writes and says. tests/browser/test_lesson.py uses the page."""

import base64
import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from turbohtml import parse

from celigo_nb.commands.cli import main
from celigo_nb.course.catalog import COURSE
from tests.support.lessons import lesson, notebook

PICTURE = base64.b64encode(b"\x89PNG picture").decode()
SETUP = '%load_ext celigo_nb\nimport celigo_nb\nrows = [{"id": 1}, {"id": 2}]'
KEEP = "const filter = options => true"
PROSE = """# First <script>alert(1)</script>
[next](../second.ipynb#The-end) [up](#Pictures) [notes](notes.txt) [web](https://example.com/a)
[bad](javascript:alert(1))

## Pictures
![attached](attachment:a.png) ![local](<my picture.png>) ![remote](https://example.com/b.png) ![text](notes.txt)
<img src="my picture.png" onerror="alert(1)"> files are orders/<name>.json
"""
DISPLAYS = """import pandas as pd
from IPython.display import HTML, SVG, Javascript
print(open("notes.txt").read())
display(pd.DataFrame({"tag": ["<b>bold</b>"]}), Javascript("alert(1)"))
display(HTML('<script>alert(1)</script><iframe src="x"></iframe><p onclick="alert(1)" data-cell="0">kept</p>'))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'))"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    first = notebook(
        folder / "part" / "first.ipynb",
        new_markdown_cell(PROSE, attachments={"a.png": {"image/png": PICTURE}}),
        SETUP,
        DISPLAYS,
        f"%%celigo_hook filter rows\n{KEEP}",
        f"%%celigo_script kept\n{KEEP}",
        "print('before')\n%celigo_hook filter rows --script kept",
        new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]}),
        "%celigo_exercise " + next(iter(COURSE)),
        new_raw_cell("<i>raw</i>"),
    )
    (first.parent / "notes.txt").write_text("</pre><u>beside the notebook")
    (first.parent / "my picture.png").write_bytes(base64.b64decode(PICTURE))
    second = notebook(folder / "second.ipynb", new_markdown_cell("## The end\n[back](part/first.ipynb)"))
    before = first.read_bytes()
    printed = lesson(folder / "course.html", first, second)
    assert first.read_bytes() == before
    return parse((folder / "course.html").read_text(encoding="utf-8")), printed


def test_hooks_and_exercises_are_live_and_one_that_is_not_is_named(course):
    page, printed = course
    assert len(page.select(".lesson-live")) == 2 and "2 live cells" in printed
    assert "first.ipynb, cell 6: filter cannot stay live, because there is other code in its cell." in printed
    assert sum("cannot stay live" in label.text for label in page.select(".lesson-label")) == 1


def test_other_cells_keep_their_source_and_output(course):
    page, _ = course
    assert page.select_one(".lesson-source .py-kn").text == "import"
    assert page.select_one(".lesson-printed").text == "</pre><u>beside the notebook"
    assert page.select_one(".dataframe td").text == "<b>bold</b>"
    assert page.select_one(".lesson-error").text.endswith("ZeroDivisionError: division by zero")
    assert "<i>raw</i>" in page.text and "orders/<name>.json" in page.text


def test_nothing_from_a_notebook_can_run_or_fetch(course):
    page, _ = course
    assert page.select("main :is(script, iframe, svg, [onclick], [onerror], p[data-cell])") == []
    assert all(image.attr("src").startswith("data:image/") for image in page.select("img"))
    assert page.select_one("[http-equiv]").attr("content").startswith("default-src 'none';")


def test_images_are_inside_the_file_or_named(course):
    page, printed = course
    assert [image.attr("src") for image in page.select(".lesson-prose img")] == [f"data:image/png;base64,{PICTURE}"] * 3
    assert "cell 1: The image https://example.com/b.png is left out" in printed
    assert "cell 1: The image notes.txt is left out" in printed


def test_links_lead_to_notebooks_headings_and_the_web(course):
    page, printed = course
    links = {link.text: link.attr("href") for link in page.select("a[href]")}
    assert links == {
        "next": "#second/The-end",
        "up": "#first/Pictures",
        "web": "https://example.com/a",
        "back": "#first",
    }
    assert {"second/The-end", "first/Pictures", "first"} <= {each.attr("id") for each in page.select("[id]")}
    assert "The link to notes.txt is plain text" in printed


def test_secrets_and_private_mocks_are_nowhere_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "planted-in-environment-1")
    export = {"_id": "e" * 24, "name": "shop", "mockOutput": {"page_of_records": [{"record": {"who": "Zoë Planted"}}]}}
    (tmp_path / "export.json").write_text(json.dumps(export))
    (tmp_path / "users.csv").write_text("id,password\n1,planted-in-table-2\n")
    early = notebook(tmp_path / "early.ipynb", new_markdown_cell("Log in with planted_*in*_source_3, Ann."))
    late = notebook(
        tmp_path / "late.ipynb",
        SETUP + "\nimport json, os, pandas as pd\nprint(os.environ['SHOP_PASSWORD'])",
        "display(pd.read_csv('users.csv'))",
        "api_token = 'planted_*in*_source_3'\nprint('It is', api_token)",
        "secret = 'plan' + 'ted-in-variable-4'\nsecret",
        "keyed = [{'id': 1, 'apiKey': 'planted-in-data-5'}]",
        f"%%celigo_hook filter keyed\n{KEEP}",
        "%%celigo_hook filter rows\nconst password = 'planted-in-hook-6'\n" + KEEP,
        "export = json.load(open('export.json'))\nceligo_nb.current().add({'exports': [export]})\n"
        "copied = [each['record'] for each in export['mockOutput']['page_of_records']]\n"
        "print(copied, json.dumps(copied))\npd.DataFrame(copied)",
        f"%%celigo_hook filter copied\n{KEEP}",
        "assert copied[0]['who'] == 'Zoë Planted'",
        f"%%celigo_hook filter rows\n{KEEP}",
        "%%writefile settings.env\nAPI_KEY=planted-in-file-7",
        "rows  # log in with password=planted-in-comment-8",
        "c='Server=db;Password=planted-in-string-9;'; print(c)",
        "d=[{'id':1,'conn':'Timeout=5;Pwd=planted-in-string-10;'}]; auth=('admin','planted-in-login-11')",
        "print('pwd=' + 'plan' + 'ted-in-output-12')",
        new_markdown_cell("planted-in-string-9, planted-in-string-10, planted-in-login-11, planted-in-output-12"),
    )
    printed = lesson(tmp_path / "lesson.html", early, late)
    assert "planted" not in ((tmp_path / "lesson.html").read_text(encoding="utf-8") + printed).lower()
    assert all(f"cell {number}: filter cannot stay live" in printed for number in (6, 7, 9))
    assert "1 live cell" in printed


def test_an_exercise_shows_its_task_once_and_no_solution_and_cells_can_be_folded_or_left_out(tmp_path):
    path = notebook(
        tmp_path / "a.ipynb",
        SETUP + "\nfrom celigo_nb import Exercise\n"
        "a = Exercise('a', hook='filter', solution='const f = o => 1 < 2', data=rows, task='Keep all.')\n"
        "b = Exercise('b', hook='filter', solution='const f = o => 3 < 4', data=rows * 501, task='Do b.', hint='Psst')",
        f"%%celigo_exercise a\n{KEEP}",
        "%celigo_exercise a",
        "%celigo_exercise b",
        new_code_cell("print('left' + ' out')", metadata={"tags": ["remove-cell"]}),
        new_code_cell("print(1)", metadata={"tags": ["hide-input"]}),
        new_code_cell("print(2)", metadata={"jupyter": {"source_hidden": True}}),
    )
    lesson(tmp_path / "a.html", path)
    page = parse((tmp_path / "a.html").read_text(encoding="utf-8"))
    cells = json.loads(page.select_one("[type='application/json']").text)["cells"]
    assert [cell["task"] for cell in cells] == ["Keep all.", ""] and page.select_one(".lesson-task").text == "Do b."
    assert not any(text in page.select_one("article").text for text in ("3 < 4", "Psst", "left"))
    assert [each.text for each in page.select(".lesson-folded pre")] == ["print(1)", "print(2)"]
    assert [each.text for each in page.select(".lesson-output .lesson-printed")][-2:] == ["1", "2"]


def test_a_solution_that_throws_fails_the_build(tmp_path, capsys):
    broken = "\ne = celigo_nb.Exercise('e', hook='filter', solution='const f = o => o.a.b', data=rows)"
    path = notebook(tmp_path / "a.ipynb", SETUP + broken, "%celigo_exercise e")
    assert main(["lesson", str(path), "--output", str(tmp_path / "a.html")]) == 2
    said = capsys.readouterr().err
    assert "a.ipynb, cell 2 (%celigo_exercise e) failed" in said and 'The solution of "e" itself fails' in said


def test_a_cell_that_fails_is_named_and_the_earlier_lesson_stays(tmp_path, capsys):
    earlier = '<!DOCTYPE html>\n<html lang="en" class="celigo-nb-lesson">'
    (output := tmp_path / "lesson.html").write_text(earlier)
    path = notebook(tmp_path / "a.ipynb", "token = 'planted-1234'", "raise KeyError(token)")
    assert main(["lesson", str(path), "--output", str(output)]) == 2
    assert "a.ipynb, cell 2 (raise KeyError(token)) failed, so no lesson was written.\nKeyError: '******'" in (
        capsys.readouterr().err
    )
    assert output.read_text() == earlier


def test_a_kernel_that_dies_is_named_with_its_cell(tmp_path, capsys):
    path = notebook(tmp_path / "a.ipynb", "import os; os._exit(1)")
    assert main(["lesson", str(path), "--output", str(tmp_path / "a.html")]) == 2
    assert "a.ipynb, cell 1: the kernel died" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.ipynb --output a.html", "missing.ipynb cannot be read"),
        ("notes.txt --output a.html", "notes.txt is not a Jupyter notebook"),
        ("a.ipynb ./a.ipynb --output a.html", "a.ipynb is given twice"),
        ("a.ipynb --output a.ipynb", "it is an input"),
        ("a.ipynb --output notes.txt", "is not a page that celigo-nb wrote. Give --output another name"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    notebook(tmp_path / "a.ipynb", "1")
    (tmp_path / "notes.txt").write_text("[]")
    assert main(["lesson", *arguments.split()]) == 2
    said = capsys.readouterr()
    assert message in said.err and said.out == ""

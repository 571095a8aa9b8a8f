import inspect
import re
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from pathlib import Path

import pytest

import personagraph

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Each block of Python, and the block of text after it, which shows what it prints."""
    block = r"((?:(?!```).*\n)*)```\n"
    return re.findall(rf"^```python\n{block}(?:\n```text\n{block})?", page.read_text(), re.MULTILINE)


def marked(page):
    return pytest.param(page, id=page.name, marks=[pytest.mark.full] * (page.name == "integrations.md"))


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if examples(page)])
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, shown in examples(page):
        exec(code, names)
        printed = capsys.readouterr().out
        assert OutputChecker().check_output(shown, printed, ELLIPSIS | NORMALIZE_WHITESPACE), printed


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page_and_notebook():
    files = [*PAGES[1:], *(ROOT / "notebooks").glob("*.ipynb")]
    assert [file.name for file in files if f"/{file.name})" not in PAGES[0].read_text()] == []


def test_the_api_page_names_all_that_is_public():
    classes = (personagraph.PersonaGraph, personagraph.User)
    methods = [name for cls in classes for name, _ in inspect.getmembers(cls) if not name.startswith("_")]
    text = (ROOT / "docs/api.md").read_text()
    assert [name for name in (*personagraph.__all__, *methods) if not re.search(rf"[`.]{name}\b", text)] == []

import inspect
import re
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from pathlib import Path

import pytest

import personagraph

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
NEED_THE_FULL_INSTALL = ("integrations.md", "adapters.md")
# The int8 networks give slightly different scores on different processors.
SCORE, SCORE_TOLERANCE = re.compile(r"\b[01]\.\d\d\b"), 0.035


def examples(page):
    """Each block of Python, and the block of text after it, which shows what it prints."""
    block = r"((?:(?!```).*\n)*)```\n"
    return re.findall(rf"^```python\n{block}(?:\n```text\n{block})?", page.read_text(), re.MULTILINE)


def scores(text):
    return [float(score) for score in SCORE.findall(text)]


def marked(page):
    return pytest.param(page, id=page.name, marks=[pytest.mark.full] * (page.name in NEED_THE_FULL_INSTALL))


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if examples(page)])
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, shown in examples(page):
        exec(code, names)
        printed = capsys.readouterr().out
        texts = (SCORE.sub("0.00", text) for text in (shown, printed))
        assert OutputChecker().check_output(*texts, ELLIPSIS | NORMALIZE_WHITESPACE), printed
        assert scores(printed) == pytest.approx(scores(shown), abs=SCORE_TOLERANCE)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    link = r"\]\((?!http)([^)#]*)#?([^)]*)\)"
    links = [(page, *found) for page in PAGES for found in re.findall(link, page.read_text())]
    targets = [(page.parent / file if file else page, anchor) for page, file, anchor in links]
    assert targets
    assert [
        (f, anchor) for f, anchor in targets if not f.exists() or (anchor and anchor not in anchors(f))
    ] == []


def test_the_readme_lists_every_page_and_notebook():
    files = [*PAGES[1:], *(ROOT / "notebooks").glob("*.ipynb")]
    assert [file.name for file in files if f"({file.relative_to(ROOT)})" not in PAGES[0].read_text()] == []


def test_the_api_page_names_all_that_is_public():
    classes = (personagraph.PersonaGraph, personagraph.User)
    methods = [name for cls in classes for name, _ in inspect.getmembers(cls) if not name.startswith("_")]
    text = (ROOT / "docs/reference/api.md").read_text()
    assert [name for name in (*personagraph.__all__, *methods) if not re.search(rf"[`.]{name}\b", text)] == []

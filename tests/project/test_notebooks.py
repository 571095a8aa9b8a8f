import os
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def outputs_of(notebook, folder, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_without_warnings(path, tmp_path, monkeypatch, models):
    outputs = outputs_of(nbformat.read(path, 4), tmp_path, monkeypatch)
    assert outputs
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_an_import_shows_a_progress_bar(tmp_path, monkeypatch, models):
    code = """from personagraph import PersonaGraph
report = PersonaGraph(":memory:").ingest([{"user": "ana", "text": "hi"}], progress=True)"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    (bar,) = outputs_of(notebook, tmp_path, monkeypatch)
    assert '<progress value="1" max="1">' in bar.data["text/html"]

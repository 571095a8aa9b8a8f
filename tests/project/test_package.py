import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import personagraph

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def loaded_after(code):
    return set(run(sys.executable, "-c", f"{code}; import sys; print(*sys.modules)").split())


def test_importing_loads_nothing_heavy():
    assert not loaded_after("import personagraph") & {"numpy", "pydantic", "spacy", "onnxruntime"}


def test_a_search_imports_only_what_it_needs(sample_store):
    code = f"import personagraph as p; p.PersonaGraph({str(sample_store)!r}).user('ana').search('dog')"
    heavy = {"spacy", "torch", "openai", "matplotlib", "networkx", "igraph", "pydantic.main", "scipy.special"}
    assert loaded_after(code) & {*heavy, "onnxruntime"} == {"onnxruntime"}


def test_every_public_name_resolves():
    assert [getattr(personagraph, name).__name__ for name in personagraph.__all__] == personagraph.__all__


@pytest.fixture
def repository(tmp_path):
    """The working tree, as a repository of its own."""
    folder = tmp_path / "source"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Copy", cwd=folder
    )
    return folder


@pytest.mark.full
def test_a_wheel_and_a_git_install_each_run_the_demo_in_a_new_environment(repository, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip, command = tmp_path / "env/bin/pip", tmp_path / "env/bin/personagraph"
    run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"personagraph"}
    assert "personagraph/py.typed" in names
    for source in (wheel, f"git+file://{repository}"):
        run(pip, "install", "--no-compile", source)
        assert "Must avoid: peanuts" in run(command, "demo", cwd=tmp_path)
        run(pip, "uninstall", "--yes", "personagraph")
    assert "torch" not in run(pip, "freeze")

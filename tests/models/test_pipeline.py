import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from personagraph import ModelError
from personagraph.models import Pipeline
from personagraph.models.nlp import download
from personagraph.models.nlp.download import locate_pipeline

NAME = "xx_made_up_sm"


@pytest.fixture
def installers(monkeypatch, tmp_path):
    """Stand-ins for the download commands. Those whose word is in `working` unpack a model."""

    def run(command):
        run.commands.append(command)
        if run.working.isdisjoint(command):
            raise subprocess.CalledProcessError(1, command, stderr=b"Traceback\nNo network\n")
        folder = Path(command[-1], NAME, f"{NAME}-3.8.0")
        folder.mkdir(parents=True)
        (folder / "config.cfg").touch()

    run.commands, run.working = [], set()
    monkeypatch.setenv("PERSONAGRAPH_CACHE", str(tmp_path))
    monkeypatch.setattr(download, "_run", run)
    monkeypatch.setattr(download.shutil, "which", {"mamba": "mamba"}.get)
    return run


@pytest.mark.parametrize(
    ("working", "tries", "origin"), [("download", 1, "spaCy's releases"), ("mamba", 2, "conda-forge")]
)
def test_a_model_is_fetched_once_and_announced(installers, capsys, working, tries, origin):
    installers.working = {working}
    assert (locate_pipeline(NAME) / "config.cfg").exists()
    assert (locate_pipeline(NAME) / "config.cfg").exists()
    assert len(installers.commands) == tries
    assert f"fetching the spaCy pipeline {NAME} from {origin}" in capsys.readouterr().err


def test_when_nothing_works_each_failure_is_logged_and_the_error_gives_the_command(installers, caplog):
    with pytest.raises(ModelError, match=f"python -m spacy download {NAME}"):
        locate_pipeline(NAME)
    assert [message.rpartition(": ")[2] for message in caplog.messages] == ["No network"] * 2


def test_simultaneous_downloads_leave_one_whole_copy(installers, monkeypatch):
    installers.working = {"download"}
    all_unpacked = threading.Barrier(3, timeout=60)
    monkeypatch.setattr(download, "_run", lambda command: (installers(command), all_unpacked.wait()))
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(locate_pipeline, [NAME] * 3))
    assert list(folder.parent.rglob("*")) == [folder, folder / "config.cfg"]


def test_a_failed_download_uses_the_copy_that_another_process_made_meanwhile(installers, monkeypatch):
    def fail_while_another_succeeds(command):
        Path(command[-1]).parents[1].joinpath(NAME).mkdir()
        installers(command)

    monkeypatch.setattr(download, "_run", fail_while_another_succeeds)
    assert locate_pipeline(NAME).is_dir()
    assert len(installers.commands) == 1


def test_a_folder_needs_no_fetch(installers, tmp_path):
    assert locate_pipeline(str(tmp_path)) == tmp_path
    assert installers.commands == []


@pytest.mark.parametrize("choice", ["no/such/folder", "--help", "blank:no-such-language"])
def test_a_bad_choice_is_named(installers, choice):
    with pytest.raises(ModelError, match=choice):
        Pipeline(choice).parse(["hello"])


def test_a_model_free_pipeline_finds_concepts(user_who_said):
    user = user_who_said("Kahvi on hyvää ja kahvi on kuumaa.", nlp="blank:fi")
    assert "kahvi" in [entity.name for entity in user.entities()]


def test_the_shortcuts_give_the_default_pipelines_own_words_and_names(models):
    texts = [
        "Let's go!  There's a lot we're gonna see, and y'all ain't ready.\n\nIt's Anna's turn.",
        "The children were better than the mice.\nI saw a saw, and I've left the leaves on the left.",
        "Last week I flew to Porto with Tomas Novak, and after a long and rather dull talk we ate Thai food.",
        "",
    ]

    def features(docs):
        return [(t.tag_, t.pos_, t.ent_type_, t.pos_ == "NOUN" and t.lemma_) for doc in docs for t in doc]

    pipeline = Pipeline(models["nlp"])
    for _ in range(2):
        assert features(pipeline.parse(texts)) == features(models["nlp"].pipe(texts, disable=["parser"]))

import subprocess
from pathlib import Path

import pytest

from personagraph import PersonaGraphError
from personagraph.models import Pipeline, pipeline_files
from personagraph.models.pipeline_files import locate_pipeline

NAME = "xx_made_up_sm"


@pytest.fixture
def installers(monkeypatch, tmp_path):
    """Stand-ins for the download commands. Those whose word is in `working` unpack a model."""

    def run(command):
        run.commands.append(command)
        if run.working.isdisjoint(command):
            raise subprocess.CalledProcessError(1, command)
        folder = Path(command[-1], NAME, f"{NAME}-3.8.0")
        folder.mkdir(parents=True)
        (folder / "config.cfg").touch()

    run.commands, run.working = [], set()
    monkeypatch.setenv("PERSONAGRAPH_CACHE", str(tmp_path))
    monkeypatch.setattr(pipeline_files, "_run", run)
    monkeypatch.setattr(pipeline_files.shutil, "which", {"mamba": "mamba"}.get)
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


def test_when_nothing_works_the_error_gives_the_command(installers):
    with pytest.raises(PersonaGraphError, match=f"python -m spacy download {NAME}"):
        locate_pipeline(NAME)


def test_a_folder_needs_no_fetch(installers, tmp_path):
    assert locate_pipeline(str(tmp_path)) == tmp_path
    assert installers.commands == []


@pytest.mark.parametrize("choice", ["no/such/folder", "--help", "blank:no-such-language"])
def test_a_bad_choice_is_named(installers, choice):
    with pytest.raises(PersonaGraphError, match=choice):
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
    features = ["TAG", "DEP", "HEAD", "POS", "MORPH", "LEMMA", "SENT_START", "ENT_TYPE"]
    pipeline = Pipeline(models["nlp"])
    for _ in range(2):
        found = [doc.to_array(features).tolist() for doc in pipeline.parse(texts)]
        assert found == [doc.to_array(features).tolist() for doc in models["nlp"].pipe(texts)]

import os
from functools import partial

import pytest
import spacy

from personagraph import PersonaGraph, sample
from personagraph.models import DEFAULT_PIPELINE, choose_embedder
from personagraph.models.nlp.download import locate_pipeline
from personagraph.models.reader import Reader
from tests.helpers import Scripted, SilentReader, WordEmbedder, messages
from tests.llm_server import ScriptedServer

pytest_plugins = ["tests.neo4j_server.fixtures"]

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
FULL = os.environ.get("FULL") == "1"


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not FULL:
        pytest.skip("slow, or needs the full install: run `make test FULL=1`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    if FULL and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip under FULL=1: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def models():
    """The real default models, loaded once."""
    return {
        "embedder": choose_embedder(None),
        "nlp": spacy.load(locate_pipeline(DEFAULT_PIPELINE)),
        "reader": Reader(),
    }


@pytest.fixture
def open_graph(request):
    """Opens graphs on stand-in models, but for those that the test's `real_models` mark names."""
    models = {"embedder": WordEmbedder(), "nlp": "blank:en", "reader": SilentReader()}
    if mark := request.node.get_closest_marker("real_models"):
        models |= {name: request.getfixturevalue("models")[name] for name in mark.args or models}
    opened = []

    def open_graph(store=":memory:", **options):
        opened.append(PersonaGraph(store, **{**models, **options}))
        return opened[-1]

    yield open_graph
    for graph in opened:
        graph.close()


@pytest.fixture
def graph(open_graph):
    return open_graph()


@pytest.fixture
def user_who_said(open_graph):
    def user_who_said(*texts, **options):
        graph = open_graph(**options)
        graph.ingest(messages(*texts))
        return graph.user("ana")

    return user_who_said


@pytest.fixture
def user_with(user_who_said):
    """A user whose messages are statements in the notation of `Scripted`."""
    return partial(user_who_said, extractors=[Scripted()])


@pytest.fixture(scope="session")
def sample_store(models, tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.db"
    with PersonaGraph(path, **models) as graph:
        graph.add_documents(sample.CATALOGUE)
        graph.ingest(sample.EVENTS)
    return path


@pytest.fixture
def ana(open_graph, sample_store, models):
    """The sample's main user, on the real models. Only for reading."""
    return open_graph(sample_store, **models).user("ana")


@pytest.fixture
def llm_server(monkeypatch):
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield server

import pytest


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("personagraph.evaluation.run.cache_folder", lambda: tmp_path / "cache")

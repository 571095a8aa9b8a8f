import pytest


@pytest.fixture(autouse=True)
def _own_cache_and_few_resamples(monkeypatch, tmp_path):
    monkeypatch.setattr("personagraph.evaluation.report.RESAMPLES", 20)
    monkeypatch.setattr("personagraph.evaluation.run.cache_folder", lambda: tmp_path / "cache")

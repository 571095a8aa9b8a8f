import math

import pytest

from personagraph.evaluation import metrics
from personagraph.evaluation.prediction import label_figures
from personagraph.evaluation.report import estimate

GOLD = [frozenset("b"), frozenset("cz"), frozenset("q")]


def test_ranking_metrics():
    assert metrics.recall("abc", GOLD) == pytest.approx(2 / 3)
    assert (metrics.reciprocal_rank("abc", GOLD), metrics.reciprocal_rank("a", GOLD)) == (0.5, 0)
    assert metrics.ndcg("abc", GOLD, 3) == pytest.approx((1 / math.log2(3) + 0.5) / (1.5 + 1 / math.log2(3)))


def test_text_metrics():
    assert metrics.rouge_1("the cat sat", "sat the dog down") == pytest.approx(4 / 7)
    assert metrics.rouge_l("the cat sat", "sat the dog down") == pytest.approx(2 / 7)


def test_label_metrics():
    figures = label_figures([("a", "a"), ("a", "a"), ("a", "b"), ("b", "b")])
    assert (figures["accuracy"].value, figures["macro F1"].value) == pytest.approx(
        (3 / 4, (4 / 5 + 2 / 3) / 2)
    )


def test_an_interval_has_about_the_textbook_width(monkeypatch):
    monkeypatch.undo()
    assert estimate([0, 1] * 200) == pytest.approx((0.5, 0.451, 0.549), abs=0.01)

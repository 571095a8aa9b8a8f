"""Fit the model of what a question needs, and write it into the package. This takes no PyTorch."""

from functools import partial
from random import Random

import numpy as np
from sklearn.cluster import KMeans

from personagraph.models import choose_embedder, embed
from personagraph.models.embedders import Embed, normalize
from personagraph.models.questions.needs import FILE, blended, kernel
from personagraph.records.stored import Vectors
from training.corpus import load_corpus
from training.queries import corpus

# These were chosen on benchmarks/requests.txt.
CENTRES = 1200
PENALTY = 3.0
# Added to the statements' variances, in units of their mean, before those are evened out.
SHRINKAGE = 3.0
# Longer steps, or any for questions, lowered recall in benchmarks/tune_ranking.py.
ROUNDS_FOR_REQUESTS = 3
STEP = 0.1
SHARPNESS = 20
STATED_PAIRS = 5000


def answered_questions() -> list[list[str]]:
    """Each question, and a message that answers it."""
    pairs = [answer for answer, _ in corpus.written_pairs()]
    pairs += (pair for log in corpus.logs() for answers in log.answers.values() for pair in answers)
    questions = list(corpus.labelled_questions())
    pairs += corpus.stated_pairs(questions, load_corpus(None, []), STATED_PAIRS, Random(1))
    return [[pair.question, pair.message] for pair in pairs if pair.span]


def fit(lines: list[list[str]], embed: Embed, ordinary: Vectors, rounds: int) -> np.ndarray:
    """Kernel ridge regression, from each line's first text to the whitened mean of its others.

    Each further round moves the prediction away from the statements that it would retrieve instead.
    """
    questions, needed = embed([line[0] for line in lines]), [embed(line[1:]) for line in lines]
    statements, wanted = np.vstack([*needed, ordinary]), np.array([own.mean(axis=0) for own in needed])
    mean, covariance = statements.mean(axis=0), np.cov(statements.T)
    whitening = np.linalg.inv(covariance / covariance.diagonal().mean() + SHRINKAGE * np.eye(len(mean)))
    whitening -= np.outer(whitening @ mean, mean) / (mean @ mean)  # so that an average statement scores 0
    clusters = KMeans(CENTRES, init="random", n_init=1, max_iter=10, random_state=0)
    centres = normalize(clusters.fit(np.unique(questions, axis=0)).cluster_centers_)
    features = kernel(questions, centres).astype(float)
    solver = np.linalg.solve(features.T @ features + PENALTY * kernel(centres, centres), features.T)
    effects = solver @ (wanted - mean) @ whitening
    for _ in range(rounds):
        odds = np.exp(SHARPNESS * blended(features @ effects, questions).astype(np.float32) @ statements.T)
        retrieved = odds @ statements / odds.sum(axis=1, keepdims=True)
        effects += STEP * solver @ (wanted - retrieved) @ whitening
    return np.array([centres, effects / np.abs(effects).max()], np.float16)


def fit_needs(embed: Embed) -> np.ndarray:
    """Ordinary messages compete too, since a history has many that matter to nothing."""
    ordinary = embed([message for log in corpus.logs() for message in log.messages])
    for_requests = fit(list(corpus.lines_of("requests")), embed, ordinary, ROUNDS_FOR_REQUESTS)
    return np.array([fit(answered_questions(), embed, ordinary, 0), for_requests])


if __name__ == "__main__":
    np.save(FILE, fit_needs(partial(embed, choose_embedder(None))))

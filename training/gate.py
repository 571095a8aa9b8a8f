"""Fitting the gate that decides which sentences the network reads."""

from collections.abc import Sequence
from random import Random

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from personagraph.models.reader.gate import ALWAYS, FEATURES, gate_inputs
from training.augmentation import augmented
from training.corpus import Example

# The share of unseen sentences with a lasting statement that get through. Most others the network misses too.
RECALL = 0.985
REGULARIZATION = 0.2
# To miss a limit is worse than to miss anything else.
LIMIT_WEIGHT = 4


def fit_gate(examples: Sequence[Example]) -> np.ndarray:
    """A weight for each feature. The threshold goes into that of the one which every sentence has."""
    rows, states, lasting, weights = [], [], [], []
    for example in augmented(examples, Random(0)):
        for number, (start, end, features) in enumerate(gate_inputs(example.before, example.text)):
            labels = [x for x in example.labels if (number == 0 if x.in_before else start <= x.start < end)]
            if labels or not example.only_tastes:
                rows.append(features)
                states.append(bool(labels))
                lasting.append(any(not label.minor for label in labels))
                weights.append(LIMIT_WEIGHT if any(x.relation in ("avoid", "require") for x in labels) else 1)
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(rows), FEATURES))
    model = LogisticRegression(C=REGULARIZATION, solver="liblinear", fit_intercept=False)
    unseen = cross_val_predict(
        model,
        matrix,
        states,
        cv=StratifiedKFold(shuffle=True, random_state=0),
        method="decision_function",
        params={"sample_weight": weights},
    )
    fitted = model.fit(matrix, states, weights).coef_[0]
    fitted[ALWAYS] -= np.quantile(unseen[lasting], 1 - RECALL)
    return np.asarray(fitted, np.float32)

"""Fit the model that tells a follow-up from a message that stands alone. This takes no PyTorch."""

import json
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from personagraph.models.questions.follow_ups import FILE, features

EXAMPLES = Path(__file__).with_suffix(".tsv")
MIN_COUNT = 3


def main() -> None:
    lines = [line for line in EXAMPLES.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    found, labels = [features(line[2:]) for line in lines], [line[0] == "F" for line in lines]
    counts, vectorizer = Counter(name for own in found for name in own), DictVectorizer(sparse=False)
    matrix = vectorizer.fit_transform(
        [{name: 1 for name in own if counts[name] >= MIN_COUNT} for own in found]
    )
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    print(f"Right in 10-fold cross-validation: {cross_val_score(model, matrix, labels, cv=10).mean():.3f}")
    weights = model.fit(matrix, labels).coef_[0].round(2).tolist()
    FILE.write_text(json.dumps(dict(zip(vectorizer.feature_names_, weights, strict=True))), encoding="utf-8")


if __name__ == "__main__":
    main()

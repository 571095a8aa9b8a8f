"""Fit the model that guesses likes where no rule applies, on the training files of LAPS.

python benchmarks/fit_guesses.py LAPS_FOLDER
"""

import json
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score

from personagraph.evaluation.datasets.laps import load_laps
from personagraph.evaluation.preferences import overlap, word_set
from personagraph.extractors import RuleExtractor
from personagraph.extractors.english import guesses
from personagraph.extractors.english.candidates import find_candidates
from personagraph.extractors.english.questions import read_questions
from personagraph.extractors.english.stated import by_rule
from personagraph.models import Pipeline

RAREST_FEATURE = 10


def examples(file):
    """Each candidate's user, its features, and whether the user's labels have it as a like."""
    data = load_laps(file)
    docs = RuleExtractor(Pipeline()).parse(event["text"] for event in data.events)
    for before, event in pairwise(data.events):
        if event["role"] == "user" and (before["user"], before["session"]) == (
            event["user"],
            event["session"],
        ):
            doc, previous = docs[event["text"]], docs[before["text"]]
            asked = read_questions(previous)
            likes = [
                word_set(label.value) for label in data.labels[event["user"]] if label.polarity == "like"
            ]
            for target, features in find_candidates(doc, previous, asked, by_rule(doc, previous, asked)):
                yield (
                    event["user"],
                    set(features),
                    any(overlap(word_set(target.text), like) for like in likes),
                )


def main(folder):
    users, features, liked = zip(
        *(e for file in sorted(folder.glob("*_train.json")) for e in examples(file)), strict=True
    )
    counts = Counter(feature for own in features for feature in own)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        [{f: 1 for f in own if counts[f] >= RAREST_FEATURE} for own in features]
    ).toarray()
    model = LogisticRegression(C=0.5, max_iter=1000)
    auc = cross_val_score(model, matrix, liked, groups=users, cv=GroupKFold(5), scoring="roc_auc").mean()
    print(f"{len(liked):,} candidates, {matrix.shape[1]} features, AUC {auc:.3f} cross-validated by user")
    model.fit(matrix, liked)
    weights = {
        guesses.BIAS: model.intercept_[0],
        **dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True)),
    }
    rounded = {feature: round(float(weight), 3) for feature, weight in weights.items()}
    Path(str(guesses.WEIGHTS_FILE)).write_text(json.dumps(rounded, indent=0) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

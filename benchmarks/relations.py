"""Scores relations that are taught by five examples: python -m benchmarks.relations.

A model wrote relations.json. The constants were chosen on its first half, so the second half is the test.
The built-in relations are taught anew under other names, from the training examples. The reader has learnt
their wordings, so their figure is the higher one.
"""

import json
from collections import Counter
from pathlib import Path
from random import Random

from personagraph import Event, Relation, Turn
from personagraph.extractors.relations import RelationExtractor
from personagraph.models.reader import Reader
from personagraph.records.settings import MARKED_VALUE
from personagraph.text.terms import words
from training.corpus import Example, load_corpus

BUILT_IN = ("works_at", "lives_in", "speaks", "takes", "studies", "has_condition")
EXAMPLES = 5
POSITIVES = 40
UNRELATED = 200

Task = dict[str, list[str]]  # examples, positives and negatives


def count(reader: Reader, task: Task) -> Counter[str]:
    """A value is right if it shares half of its words with the marked one."""
    extractor, counts = (
        RelationExtractor(reader, [Relation("own", examples=task["examples"])]),
        Counter[str](),
    )
    for text in (*task["positives"], *task["negatives"]):
        (found,) = extractor.extract([Turn(Event(user="ana", text=MARKED_VALUE.sub(r"\1", text)))])
        gold = set(words(" ".join(MARKED_VALUE.findall(text))))
        values = [set(words(claim.value)) for claim in found.claims if not claim.withdrawn]
        is_right = any(2 * len(gold & value) >= max(len(gold), len(value)) for value in values)
        counts.update(wanted=bool(gold), found=len(values), right=is_right)
    return counts


def built_in_task(relation: str, corpus: list[Example]) -> Task:
    positives, negatives = [], []
    for example in corpus:
        labels = [label for label in example.labels if label.relation == relation]
        own, text = [x for x in labels if not (x.who or x.ended)], example.text
        if len(own) == 1:
            positives.append(f"{text[: own[0].start]}[{own[0].span}]{text[own[0].end :]}")
        elif not own:
            negatives.append(text)
    examples, tests = positives[:EXAMPLES], positives[EXAMPLES:][:POSITIVES]
    return {"examples": examples, "positives": tests, "negatives": negatives[:UNRELATED]}


def main() -> None:
    reader, written = Reader(), json.loads(Path(__file__).with_suffix(".json").read_bytes())
    corpus = [e for e in load_corpus(None, []) if len(e.text) < 120 and "[" not in e.text and not e.before]
    Random(0).shuffle(corpus)
    unrelated = [example.text for example in corpus[-UNRELATED:]]
    new = [{**task, "negatives": task["negatives"] + unrelated} for task in written]
    sets = {
        "New relations, first half": new[: len(new) // 2],
        "New relations, second half": new[len(new) // 2 :],
        "Built-in relations": [built_in_task(relation, corpus) for relation in BUILT_IN],
    }
    for name, tasks in sets.items():
        total = sum((count(reader, task) for task in tasks), Counter[str]())
        precision, recall = total["right"] / total["found"], total["right"] / total["wanted"]
        f1 = 2 * precision * recall / (precision + recall)
        print(
            f"{name}, {total['wanted']} values: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}"
        )


if __name__ == "__main__":
    main()

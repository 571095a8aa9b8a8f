"""Train the models for questions, write them into the package, and score them on what was held out."""

import argparse
from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from personagraph.models.questions import Question, find_answer, parse_question
from personagraph.models.questions.network import WEIGHTS, Outputs, Tokens
from training.corpus import load_corpus
from training.export import export
from training.loop import train
from training.queries import corpus
from training.queries.corpus import LabelledQuestion, Log, is_held_out
from training.queries.network import ENCODER_RATE, Network, Targets, pair_targets, question_targets

# How many of these are drawn for each epoch.
MIXED_PAIRS = 2800
STATED_PAIRS = 1200


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.queries", description=__doc__)
    parser.add_argument("--epochs", type=int, default=4)
    epochs = parser.parse_args().epochs

    questions, pairs, logs = (
        list(corpus.labelled_questions()),
        list(corpus.written_pairs()),
        list(corpus.logs()),
    )
    seen_questions = [question for question in questions if not is_held_out(question.text)]
    seen_logs = [log for log in logs if not is_held_out(log.messages[0])]
    requests = [question.text for question in seen_questions if question.labels.kind == "advice"]
    messages = load_corpus(None, [])
    print(f"Training on {len(seen_questions):,} questions, {len(pairs):,} pairs and {len(seen_logs)} logs")

    def epoch(random: Random) -> list[Targets]:
        written = [pair for log in seen_logs for pair in corpus.pairs_of_log(log, random)]
        written += corpus.mixed_pairs(pairs, MIXED_PAIRS, random)
        stated = corpus.stated_pairs(seen_questions, messages, STATED_PAIRS, random)
        return [
            *map(question_targets, corpus.varied_questions(seen_questions, random)),
            *map(pair_targets, [*corpus.varied_pairs(written, requests, random), *stated]),
        ]

    torch.manual_seed(0)
    train(network := Network(), epoch, epochs, ENCODER_RATE)
    export(network, list(Tokens._fields[:-1]), list(Outputs._fields), WEIGHTS / "questions.onnx")
    print(score_parser([question for question in questions if is_held_out(question.text)]))
    print(score_answers([log for log in logs if is_held_out(log.messages[0])]))


def score_parser(questions: Sequence[LabelledQuestion]) -> str:
    right = [
        [a == b for a, b in zip(parse_question(q.text)[:-1], q.labels[:-1], strict=True)] for q in questions
    ]
    shares = zip(Question._fields[:-1], np.mean(right, axis=0), strict=True)
    return f"Right, of {len(questions)} questions: " + ", ".join(
        f"{name} {share:.3f}" for name, share in shares
    )


def score_answers(logs: Sequence[Log]) -> str:
    answers = [(p, find_answer(*p[:2])) for log in logs for own in log.answers.values() for p in own]
    misses = [find_answer(*p[:2]) for log in logs for question in log.answers for p in log.misses(question)]
    shares = {
        "answers accepted": [read.probability > 0.5 for _, read in answers],
        "other messages accepted": [read.probability > 0.5 for read in misses],
        "exact spans": [read.span == pair.span for pair, read in answers if pair.span],
        "yes or no": [(read.yes > 0.5) == pair.yes for pair, read in answers if pair.yes is not None],
    }
    return f"Of {len(logs)} logs: " + ", ".join(
        f"{name} {np.mean(each):.3f}" for name, each in shares.items()
    )


if __name__ == "__main__":
    main()

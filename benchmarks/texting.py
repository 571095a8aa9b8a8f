"""Scores the reader on terse chat: python -m benchmarks.texting [READER].

A model wrote and labelled texting.txt without sight of the training data. Do not tune on it.
"""

import sys
from pathlib import Path

from personagraph.models.reader import Reader
from training.corpus import read_examples
from training.scoring import score


def main() -> None:
    reader = Reader(sys.argv[1] if sys.argv[1:] else None)
    print(score(reader, list(read_examples(Path(__file__).with_suffix(".txt")))))


if __name__ == "__main__":
    main()

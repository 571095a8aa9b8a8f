"""The question parser: what is asked for, of whom, and by which relation."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from personagraph.models.questions.network import run, tokenize
from personagraph.records.stored import Span
from personagraph.text.passages import is_question, sentences

Kind = Literal[
    "value", "list", "count", "time", "change", "whether", "about", "themes", "advice", "general", "keywords"
]

KINDS: tuple[Kind, ...] = get_args(Kind)
RELATIONS = (
    "",
    *"is_named is_aged is_a lives_in comes_from works_at works_as studies_at studies speaks".split(),
    *"has_person has_pet owns uses has_condition takes plans visited practises likes favourite".split(),
    *"dislikes avoids requires instructs bought did assistant".split(),
)
ANSWER_TYPES = ("", "person", "place", "title")
TAGS = ("", "subject", "focus")
LONG_TEXT = 200


class Question(NamedTuple):
    """A parsed question. training/queries/questions/README.md defines the labels.

    Attributes:
        relation: The relation that would hold the answer, or "".
        is_past: Whether a state is asked of the past.
        answer_type: The type of name that would answer, or "".
        subject: The words for whom or what it is about, or "" for the asker.
        focus: The words that narrow the answer, as "car" in "What car do I drive?".
        sureness: The probability of the relation.
    """

    kind: Kind = "keywords"
    relation: str = ""
    is_past: bool = False
    answer_type: str = ""
    subject: str = ""
    focus: str = ""
    sureness: float = 0

    @property
    def is_recall(self) -> bool:
        """Whether the answer would stand in the history."""
        return self.kind not in ("themes", "advice", "general", "keywords")


def parse_question(text: str) -> Question:
    """Of a long text that has questions in it, only those are read."""
    if len(text) > LONG_TEXT:
        text = " ".join(filter(is_question, (text[start:end] for start, end in sentences(text)))) or text
    if len((tokens := tokenize(text)).ids) <= 2:
        return Question()
    outputs = run(tokens)
    if not (bare := Question(KINDS[outputs.kinds.argmax()])).is_recall:
        return bare
    return bare._replace(
        relation=RELATIONS[outputs.relations.argmax()],
        is_past=bool(outputs.past.argmax()),
        answer_type=ANSWER_TYPES[outputs.answer_types.argmax()],
        subject=_best_span(text, tokens.words, outputs.tags[:, TAGS.index("subject")]),
        focus=_best_span(text, tokens.words, outputs.tags[:, TAGS.index("focus")]),
        sureness=float(outputs.relations.max()),
    )


def _best_span(text: str, words: list[Span], probabilities: np.ndarray) -> str:
    """The run of tokens whose probabilities exceed a half by most."""
    gains = np.append(0, (probabilities[1:-1] - 0.5).cumsum())
    runs = np.triu(gains - gains[:, None])
    start, end = np.unravel_index(runs.argmax(), runs.shape)
    return text[words[start + 1][0] : words[end][1]] if end > start else ""

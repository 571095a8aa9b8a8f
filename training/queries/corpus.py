"""The made-up questions, and the pairs of a question and a message that does or does not answer it."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from personagraph.models.questions import Question
from personagraph.models.questions.parser import KINDS
from personagraph.records.stored import Span
from personagraph.text.terms import terms
from training.corpus import Example

HERE = Path(__file__).parent
HELD_OUT_STRIDE = 20
SWAP_SHARE = 0.4
PLAIN_SHARE = 0.2
ASIDE_SHARE = 0.05
JOINED_SHARE = 0.3
NEGATIVES = 2
# The reader's relations that answer a question with no focus, by the question's relation.
STATED = {
    **{name: name for name in "is_named is_aged lives_in comes_from works_at works_as studies_at".split()},
    **{name: name for name in "studies speaks has_pet has_condition takes visited practises".split()},
    "avoids": "avoid",
}
SPAN = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}")


class LabelledQuestion(NamedTuple):
    """`marked` is the text with its brackets."""

    marked: str
    labels: Question

    @property
    def text(self) -> str:
        return re.sub(r"[\[\]{}]", "", self.marked)


class Pair(NamedTuple):
    """A message answers with a `span`, with a yes or a no, or not at all."""

    question: str
    message: str
    span: Span | None = None
    yes: bool | None = None

    @property
    def answers(self) -> bool:
        return self.span is not None or self.yes is not None


class Log(NamedTuple):
    """One person's messages, and for each of their questions the pairs that answer it."""

    messages: list[str]
    answers: dict[str, list[Pair]]

    def misses(self, question: str) -> list[Pair]:
        answering = {pair.message for pair in self.answers[question]}
        return [Pair(question, message) for message in self.messages if message not in answering]


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.lower().encode()) % HELD_OUT_STRIDE == 0


def lines_of(folder: str) -> Iterator[list[str]]:
    for file in sorted((HERE / folder).glob("*.txt")):
        yield from (line.split(" | ") for line in file.read_text(encoding="utf-8").splitlines())


def labelled_questions() -> Iterator[LabelledQuestion]:
    for kind, relation, answer, marked in lines_of("questions"):
        subject, focus = (next(filter(None, (m[n] for m in SPAN.finditer(marked))), "") for n in (1, 2))
        labels = KINDS[KINDS.index(kind)], relation.strip("~-"), relation.startswith("~"), answer.strip("-")
        yield LabelledQuestion(marked, Question(*labels, subject, focus))


def written_pairs() -> Iterator[tuple[Pair, Pair]]:
    """Each question with its answer, and with its near miss."""
    for question, marked, miss in lines_of("answers"):
        verdict, _, rest = marked.partition(": ")
        if verdict in ("yes", "no"):
            answer = Pair(question, rest, yes=verdict == "yes")
        else:
            answer = Pair(question, re.sub(r"[\[\]]", "", marked), (marked.index("["), marked.index("]") - 1))
        yield answer, Pair(question, miss)


def logs() -> Iterator[Log]:
    """Blocks of lines `1. MESSAGE`, and then of lines `? QUESTION | 1: ANSWER | ...`."""
    for file in sorted((HERE / "logs").glob("*.txt")):
        for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
            messages = dict(re.findall(r"(?m)^(\d+)\. (.+)", block))
            asked = (line.split(" | ") for line in re.findall(r"(?m)^\? (.+)", block))
            answers = {
                question: [
                    _pair(question, messages[n], words) for n, words in (e.split(": ", 1) for e in own)
                ]
                for question, *own in asked
            }
            yield Log(list(messages.values()), answers)


def _pair(question: str, message: str, words: str) -> Pair:
    if words in ("yes", "no"):
        return Pair(question, message, yes=words == "yes")
    return Pair(question, message, (start := message.index(words), start + len(words)))


def pairs_of_log(log: Log, random: Random) -> Iterator[Pair]:
    """Each answer, and some other messages: mostly those with the question's words, or with a like answer."""
    for question, answers in log.answers.items():
        misses, asked = log.misses(question), set(terms(question))
        alike = {p.message for other, own in log.answers.items() if other[:5] == question[:5] for p in own}
        weights = [
            1 + 8 * len(asked.intersection(terms(p.message))) + 3 * (p.message in alike) for p in misses
        ]
        yield from answers
        yield from dict.fromkeys(random.choices(misses, weights, k=NEGATIVES + (not answers)))


def mixed_pairs(pairs: Sequence[tuple[Pair, Pair]], count: int, random: Random) -> Iterator[Pair]:
    """As written, an answer lacks the question's words and a near miss has them, which would be a giveaway.

    So some answers are joined to their near miss, and half of the misses are another question's answer.
    """
    by_opening = defaultdict(list)
    for answer, _ in pairs:
        by_opening[answer.question[:6].lower()].append(answer)
    for answer, miss in random.sample(pairs, count):
        joined = f"{answer.message.rstrip('.')}. {miss.message}"
        yield answer._replace(message=joined) if random.random() < JOINED_SHARE else answer
        other = random.choice(by_opening[answer.question[:6].lower()])
        is_unrelated = set(terms(other.question)).isdisjoint(terms(answer.question))
        yield miss._replace(message=other.message) if is_unrelated and random.random() < 0.5 else miss


def varied_questions(questions: Sequence[LabelledQuestion], random: Random) -> Iterator[LabelledQuestion]:
    """Spans are swapped, so that no label depends on a noun, and some texts lose capitals and marks."""
    subjects, focuses = [q.labels.subject for q in questions if q.labels.subject], defaultdict(list)
    for labels in (q.labels for q in questions if q.labels.focus):
        focuses[labels[:4]].append(labels.focus)
    for marked, labels in questions:
        if labels.subject and labels.relation and random.random() < SWAP_SHARE:
            marked = marked.replace(f"[{labels.subject}]", f"[{random.choice(subjects)}]")
        if labels.focus and random.random() < SWAP_SHARE:
            marked = marked.replace(f"{{{labels.focus}}}", f"{{{random.choice(focuses[labels[:4]])}}}")
        yield LabelledQuestion(_plainer(marked, random), labels)


def varied_pairs(pairs: Iterable[Pair], requests: Sequence[str], random: Random) -> Iterator[Pair]:
    """Some messages go on to a request."""
    for pair in pairs:
        message = pair.message
        if random.random() < 0.5:  # so that a tidy or a careless style tells nothing
            message = message[0].upper() + message[1:] + "." * message[-1].isalnum()
        message += f" {random.choice(requests)}" * (random.random() < ASIDE_SHARE)
        yield pair._replace(question=_plainer(pair.question, random), message=message)


def stated_pairs(
    questions: Sequence[LabelledQuestion], messages: Sequence[Example], count: int, random: Random
) -> Iterator[Pair]:
    """Questions about a relation, asked of the reader's examples: of the right person and time, or not."""
    asking: dict[tuple[str, bool, bool], list[LabelledQuestion]] = defaultdict(list)
    for question in questions:
        kind, relation, is_past, _, subject, focus, _ = question.labels
        if kind in ("value", "list", "change") and relation in STATED and not focus:
            asking[STATED[relation], bool(subject), is_past and kind == "change"] += [question] * (
                kind == "change" or not is_past
            )
    stated = [
        (message, label)
        for message in messages
        for label in message.labels
        if label.relation in STATED.values() and not (label.minor or label.in_before or message.before)
    ]
    for message, label in random.sample(stated, count):
        relation, who = label.relation, label.who
        if (change := random.random()) < 0.2:
            who = None if who else random.choice(["sister", "brother", "boss", "mum", "neighbour", "son"])
        elif change < 0.4 and not who:
            relation = random.choice(list(STATED.values()))
        is_past = label.ended and random.random() < 0.5
        if not (choices := asking[relation, bool(who), is_past]):
            continue
        marked, labels = random.choice(choices)
        asked = LabelledQuestion(marked.replace(f"[{labels.subject}]", _referring(who or "")), labels)
        same = (each for each in message.labels if (each.relation, each.who) == (relation, who))
        spans = [(each.start, each.end) for each in same if each.ended == is_past]
        yield Pair(asked.text, message.text, (spans[0][0], spans[-1][1]) if spans else None)


def _referring(who: str) -> str:
    return who if who.istitle() else f"my {who}"


def _plainer(question: str, random: Random) -> str:
    question = question.lower() if random.random() < PLAIN_SHARE else question
    return question.rstrip("?.") if random.random() < PLAIN_SHARE else question

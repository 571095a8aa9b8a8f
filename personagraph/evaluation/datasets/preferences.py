"""Data sets of labelled preferences and interests: LAPS, PrefEval, and a reader of news articles."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.common import FIRST_DAY, Rows, read_json, read_records, session_events
from personagraph.records import Polarity
from personagraph.text.passages import sentences
from personagraph.text.terms import terms, words

POLARITIES: tuple[Polarity, ...] = ("like", "dislike")
PREFEVAL_USERS = 30
NEWS_READER = "reader"
ARTICLES_PER_SECTION = {
    "POLITICS": 120,
    "ENTERTAINMENT": 80,
    "WORLD NEWS": 60,
    "SPORTS": 40,
    "CRIME": 40,
    "STYLE & BEAUTY": 30,
    "FOOD & DRINK": 20,
    "TRAVEL": 10,
}


@dataclass(frozen=True, slots=True)
class Label:
    """A labelled value. It has no polarity if it is no like or dislike of the user's, such as a skill."""

    value: str
    polarity: Polarity | None


@dataclass(frozen=True, slots=True)
class LapsSet:
    events: Rows
    labels: dict[str, Sequence[Label]]  # by user


@dataclass(frozen=True, slots=True)
class PrefEvalQuestion:
    """A request, and the preference that its answer should respect."""

    user: str
    text: str
    preference: str
    evidence: str  # the id of the user's turn that shares most words with the preference
    sentence: str  # of all the user's, the one that shares most content words with it


@dataclass(frozen=True, slots=True)
class PrefEvalSet:
    events: Rows
    questions: Sequence[PrefEvalQuestion]


@dataclass(frozen=True, slots=True)
class NewsReaderSet:
    events: Rows
    sections: dict[str, str]  # by event id


def load_laps(path: Path) -> LapsSet:
    """LAPS (Joko et al., 2024): dialogues by crowd workers, who checked the preferences drawn from them.

    `path` is one of the data set's files, or a folder whose validation files are read.
    """
    files = sorted(path.glob("*_val.json")) if path.is_dir() else [path]
    workers = {f"{w['topic']}-{w['worker_id']}": w["sessions"] for file in files for w in read_json(file)}
    events = [event for user, sessions in workers.items() for event in _laps_events(user, sessions)]
    return LapsSet(events, {user: list(_laps_labels(sessions)) for user, sessions in workers.items()})


def _laps_events(user: str, sessions: list[Any]) -> Iterator[dict[str, Any]]:
    for number, session in enumerate(sessions):
        turns = (
            {"text": t["message"], "role": t["role"].lower()}
            for t in session["dialogue"]
            if t["message"].strip()
        )
        yield from session_events(user, f"s{number}", FIRST_DAY + timedelta(days=number), turns)


def _laps_labels(sessions: list[Any]) -> Iterator[Label]:
    for session in sessions:
        for category, values in session["preferences"].items():
            matches = (p for p in POLARITIES if category.endswith(f"_{p}") and "companion" not in category)
            polarity = next(matches, None)
            yield from (Label(str(value), polarity) for value in values)


def load_prefeval(path: Path, users: range = range(PREFEVAL_USERS)) -> PrefEvalSet:
    """PrefEval (Zhao et al., 2025), persona-driven: a preference mentioned in passing, and a later request.

    User i has conversation i of each topic, a day apart.
    """
    folder = nested if (nested := path / "implicit_preference" / "persona-driven").is_dir() else path
    events, questions = [], []
    for day, file in enumerate(sorted(folder.glob("*.json"))):
        for number, record in list(enumerate(read_json(file)))[users.start : users.stop]:
            turns = (
                {"role": role, "text": text}
                for pair in record["conversation"].values()
                for role, text in pair.items()
                if text and text.strip()
            )
            user, preference = str(number), record["preference"]
            session = list(session_events(user, file.stem, FIRST_DAY + timedelta(days=day), turns))
            evidence = _closest_user_turn(session, preference)
            events += session
            sentence = _closest_user_sentence(session, preference)
            questions.append(PrefEvalQuestion(user, record["question"], preference, evidence, sentence))
    return PrefEvalSet(events, questions)


def _closest_user_turn(session: Rows, text: str) -> str:
    turns, wanted = [turn for turn in session if turn["role"] == "user"], set(words(text))
    return str(max(turns, key=lambda turn: len(wanted.intersection(words(turn["text"]))))["id"])


def _closest_user_sentence(session: Rows, text: str) -> str:
    turns, wanted = [turn["text"] for turn in session if turn["role"] == "user"], set(terms(text))
    said = (turn[start:end] for turn in turns for start, end in sentences(turn))
    return str(max(said, key=lambda sentence: len(wanted.intersection(terms(sentence)))))


def load_news_reader(path: Path) -> NewsReaderSet:
    """The News Category Dataset (Misra) as one made-up reader's views. The sections are not ingested."""
    records, articles = read_records(path), []
    for section, count in ARTICLES_PER_SECTION.items():
        articles += [record for record in records if record["category"] == section][:count]
    random.Random(0).shuffle(articles)
    events = [
        {
            "user": NEWS_READER,
            "id": str(n),
            "kind": "view",
            "time": FIRST_DAY + timedelta(hours=n),
            "title": article["headline"],
            "text": article["short_description"],
        }
        for n, article in enumerate(articles)
    ]
    return NewsReaderSet(events, {str(n): article["category"] for n, article in enumerate(articles)})

"""Data sets of held-out behaviour to predict: MovieLens, news, Amazon reviews and LaMP."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from personagraph.evaluation.datasets.common import Rows, read_json, read_records
from personagraph.logs import read_table
from personagraph.records import InputError

OutputKind = Literal["label", "rating", "text"]

TRAIN_SHARE = 0.8
HEADLINE_AUTHORS = 20
NO_GENRES = "(no genres listed)"
# A LaMP task's output is the first of these fields that its profile entries have.
LAMP_OUTPUTS: dict[str, OutputKind] = {
    "category": "label",
    "tag": "label",
    "score": "rating",
    "title": "text",
    "text": "text",
}
LAMP_INPUTS = ("text", "description", "abstract")
LAMP_INSTRUCTION = re.compile(r"^.*?\b(article|description|review|paper|email|tweet[\w ]*): ", re.DOTALL)


@dataclass(frozen=True, slots=True)
class HeldOutSet:
    """Each user's earliest rows as `events`, and their later rows, which are not ingested, as `questions`."""

    events: Rows
    questions: Rows
    documents: Rows = ()


@dataclass(frozen=True, slots=True)
class HeadlineSet:
    """`events` also has `shared`, the articles of other authors, which every system may learn from."""

    events: Rows
    questions: Rows
    shared: Rows


@dataclass(frozen=True, slots=True)
class LampQuestion:
    user: str
    text: str
    output: str


@dataclass(frozen=True, slots=True)
class LampSet:
    events: Rows
    questions: Sequence[LampQuestion]
    kind: OutputKind


def split_by_time(rows: Iterable[Mapping[str, Any]], documents: Rows = ()) -> HeldOutSet:
    """Holds out each user's latest rows. Rows with equal times keep their order."""
    by_user = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["time"]):
        by_user[row["user"]].append(row)
    events, questions = [], []
    for history in by_user.values():
        cut = max(1, int(TRAIN_SHARE * len(history)))
        events += [{"id": str(number), **row} for number, row in enumerate(history[:cut])]
        questions += history[cut:]
    return HeldOutSet(events, questions, documents)


def load_movielens(folder: Path) -> HeldOutSet:
    """MovieLens (Harper and Konstan, 2015): a catalogue of films, and ratings of them."""
    films = [
        {
            "id": row.cells["movieId"],
            "title": row.cells["title"],
            "tags": [genre for genre in row.cells["genres"].split("|") if genre != NO_GENRES],
        }
        for row in read_table(folder / "movies.csv")
    ]
    ratings = [
        {
            "user": row.cells["userId"],
            "item": row.cells["movieId"],
            "value": float(row.cells["rating"]),
            "scale": (0.5, 5),
            "time": int(row.cells["timestamp"]),
        }
        for row in read_table(folder / "ratings.csv")
    ]
    return split_by_time(sorted(ratings, key=lambda rating: int(str(rating["item"]))), films)


def load_news_authors(path: Path) -> HeldOutSet:
    """The News Category Dataset (Misra) as a task like LaMP-2: the section of an author's next article."""
    return split_by_time(
        {**note, "text": f"{record['headline']}. {record['short_description']}", "label": record["category"]}
        for note, record in _signed_articles(path)
    )


def load_headlines(path: Path) -> HeadlineSet:
    """The News Category Dataset (Misra) as a task like LaMP-4: the headline for an article's description."""
    articles = [
        {**note, "title": record["headline"], "text": record["short_description"]}
        for note, record in _signed_articles(path)
    ]
    authors = dict(Counter(article["user"] for article in articles).most_common(HEADLINE_AUTHORS))
    articles = [article for article in articles if article["title"].strip() and article["text"].strip()]
    split = split_by_time(article for article in articles if article["user"] in authors)
    shared = [article for article in articles if not any(name in article["user"] for name in authors)]
    return HeadlineSet([*split.events, *shared], split.questions, shared)


def _signed_articles(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    """The start of a note for each record that has an author, and the record."""
    for record in reversed(read_records(path)):  # the file has the latest first
        if author := record["authors"].strip():
            yield {"user": author, "kind": "note", "time": record["date"]}, record


def load_reviews(path: Path) -> HeldOutSet:
    """Amazon reviews (Ni, Li and McAuley, 2019) as a task like LaMP-3: the rating that goes with a text.

    A text that its author has used before is dropped, since it would give its rating away.
    """
    firsts: dict[tuple[str, str], dict[str, Any]] = {}
    for record in sorted(read_records(path), key=lambda record: record["unixReviewTime"]):
        if text := record.get("reviewText", "").strip():
            firsts.setdefault((record["reviewerID"], text), record)
    return split_by_time(
        {
            "user": user,
            "text": text,
            "item": record["asin"],
            "value": record["overall"],
            "scale": (1, 5),
            "time": record["unixReviewTime"],
        }
        for (user, text), record in firsts.items()
    )


def load_lamp(path: Path) -> LampSet:
    """LaMP (Salemi et al., 2023), tasks 2 to 7: a user's earlier inputs and outputs, and one more input.

    `path` is a task's questions file. Its outputs file must be in the same folder.
    """
    outputs = read_json(path.with_name(path.name.replace("questions", "outputs")))
    if outputs["task"] == "LaMP_1":
        raise InputError(f"{path}: LaMP-1, a choice between two citations, is not supported.")
    golds = {gold["id"]: gold["output"] for gold in outputs["golds"]}
    records = [record for record in read_json(path) if record["profile"]]
    field = next(name for name in LAMP_OUTPUTS if name in records[0]["profile"][0])
    events = [_lamp_event(record["id"], entry, field) for record in records for entry in record["profile"]]
    questions = []
    for record in records:
        text = LAMP_INSTRUCTION.sub("", record["input"]).strip() or record["input"]
        questions.append(LampQuestion(record["id"], text, golds[record["id"]]))
    return LampSet(events, questions, LAMP_OUTPUTS[field])


def _lamp_event(user: str, entry: dict[str, Any], field: str) -> dict[str, Any]:
    text = next((entry[name] for name in (*LAMP_INPUTS, field) if str(entry.get(name, "")).strip()), None)
    return {
        "user": user,
        "id": entry["id"],
        "kind": "note",
        "title": entry.get("title"),
        "text": text,
        "output": entry[field],
    }
